"""Words that appear or vanish. They have no score, since one period has too few uses to compare."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from senseshift.corpus.units import documents_by_word, in_units
from senseshift.index.period import counts_side_by_side

_COLUMNS = ["word", "event", "count_old", "count_new", "documents_old", "documents_new", "q_value"]
#: The highest `q_value` of a word whose coming or going is more than chance.
BEYOND_CHANCE = 0.05
# With fewer uses, a period all but lacks a word.
_ABSENT = 5
# So many times rarer, allowing for the periods' sizes.
_RARER = 20


def turnover(periods: Sequence[Any], min_uses: int, least_uses: int) -> pd.DataFrame:
    """From the first period to the last. Those that are spread most widely come first.

    `q_value` is of Fisher's exact test on the units that hold the word, so it is high for the names of one book.
    """
    if not periods[0].has_text:
        return pd.DataFrame(columns=_COLUMNS)
    ends = periods[0], periods[-1]
    table = counts_side_by_side(ends).set_axis(_COLUMNS[2:4], axis=1)
    table = table[table.max(axis=1) >= min_uses].sort_index()
    counts, sizes = table.to_numpy(), np.array([len(end.tokens) for end in ends])
    expected = (counts / sizes)[:, ::-1] * sizes
    lacks = (counts < max(_ABSENT, least_uses)) & ((counts + 0.5) * _RARER <= expected) & (counts[:, ::-1] >= min_uses)
    table = table.assign(
        event=np.where(lacks[:, 0], "appeared", "vanished"),
        documents_old=documents_by_word(ends[0]).reindex(table.index, fill_value=0),
        documents_new=documents_by_word(ends[1]).reindex(table.index, fill_value=0),
        q_value=_q_values(ends, table.index),
        uses=-counts.sum(axis=1),
    )
    found = table[lacks.any(axis=1)].sort_values(["q_value", "uses"], kind="stable")
    return found.rename_axis("word").reset_index()[_COLUMNS]


def _q_values(ends: Sequence[Any], words: pd.Index) -> np.ndarray:
    ends = [in_units(end) for end in ends]
    old, new = (documents_by_word(end).reindex(words, fill_value=0).to_numpy() for end in ends)
    old_units, units = len(ends[0].documents), len(ends[0].documents) + len(ends[1].documents)
    # By the units that hold a word, and how many of those are old.
    held, held_old = np.ogrid[: units + 1, : old_units + 1]
    chances = scipy.stats.hypergeom.pmf(held_old, units, old_units, held)
    p_values = np.minimum(2 * np.minimum(chances.cumsum(axis=1), chances[:, ::-1].cumsum(axis=1)[:, ::-1]), 1)
    # A word in nearly all units, or in very few, could never pass, and so does not count against the others.
    could_pass = (np.where(chances > 0, p_values, 1).min(axis=1) <= BEYOND_CHANCE)[old + new]
    q_values = np.ones(len(words))
    q_values[could_pass] = scipy.stats.false_discovery_control(p_values[old + new, old][could_pass])
    return q_values
