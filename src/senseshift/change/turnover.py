"""Finds the words that appear or vanish. They have no score, since one period has too few uses to compare."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.units import in_units
from senseshift.index.period import counts_side_by_side

#: The highest `q_value` of a word whose coming or going is more than chance.
BEYOND_CHANCE = 0.05
#: The columns of `turnover.tsv`.
_COLUMNS = ["word", "event", "count_old", "count_new", "documents_old", "documents_new", "q_value"]
#: A period lacks a word only if it has fewer uses than this.
_ABSENT = 5
#: The word must also be so many times rarer there than in the other period, allowing for their sizes.
_RARER = 20


def turnover(periods: Sequence[Period], min_uses: int, least_uses: int, spellings: pd.DataFrame) -> pd.DataFrame:
    """Return a table of the words that appear or vanish from the first period to the last, the surest first.

    `q_value` is of Fisher's exact test on the units that hold the word, so it is high for the names of one book.

    Args:
        periods: The periods, oldest first. Without running text, the table is empty.
        min_uses: How many uses a word needs in the period that has it.
        least_uses: How many uses the model needs to score a word. A period with fewer may count as lacking it.
        spellings: The table of `find_spellings`. A word that is only spelt anew neither appears nor vanishes.
    """
    if not isinstance(periods[0], Index):
        return pd.DataFrame(columns=_COLUMNS)
    ends = running_text([periods[0], periods[-1]])
    table = counts_side_by_side(ends).set_axis(["count_old", "count_new"], axis=1)
    table = table[table.max(axis=1) >= min_uses].sort_index()
    table = table.drop([*spellings["variant"], *spellings["standard"]], errors="ignore")
    counts = table.to_numpy()
    sizes = np.array([len(end.tokens) for end in ends])
    # These are the uses that each period would have if the word were as frequent there as in the other.
    expected = (counts / sizes)[:, ::-1] * sizes
    is_rare = (counts < max(_ABSENT, least_uses)) & ((counts + 0.5) * _RARER <= expected)
    lacks = is_rare & (counts[:, ::-1] >= min_uses)
    table = table.assign(
        event=np.where(lacks[:, 0], "appeared", "vanished"),
        documents_old=ends[0].document_frequencies.reindex(table.index, fill_value=0),
        documents_new=ends[1].document_frequencies.reindex(table.index, fill_value=0),
        q_value=_q_values(ends, table.index),
        uses=counts.sum(axis=1),
    )
    found = table[lacks.any(axis=1)].sort_values(["q_value", "uses"], ascending=[True, False], kind="stable")
    return found.rename_axis("word").reset_index()[_COLUMNS]


def _q_values(ends: Sequence[Index], words: pd.Index) -> np.ndarray:
    """Test whether each word stands in a larger share of one period's units than of the other's, and return q-values.

    The test is Fisher's exact one, two-sided. Units are documents, pools of them, or long passages.
    """
    texts = [in_units(end) for end in ends]
    old = texts[0].document_frequencies.reindex(words, fill_value=0).to_numpy()
    new = texts[1].document_frequencies.reindex(words, fill_value=0).to_numpy()
    old_units = len(texts[0].documents)
    units = old_units + len(texts[1].documents)
    # These tables have a row for each number of units that hold a word, and a column for how many of those are old.
    held, held_old = np.ogrid[: units + 1, : old_units + 1]
    chances = scipy.stats.hypergeom.pmf(held_old, units, old_units, held)
    lower_tail = chances.cumsum(axis=1)
    upper_tail = chances[:, ::-1].cumsum(axis=1)[:, ::-1]
    p_values = np.minimum(2 * np.minimum(lower_tail, upper_tail), 1)
    # A word in nearly all units, or in very few, could never pass, and so does not count against the others.
    could_pass = (np.where(chances > 0, p_values, 1).min(axis=1) <= BEYOND_CHANCE)[old + new]
    q_values = np.ones(len(words))
    q_values[could_pass] = scipy.stats.false_discovery_control(p_values[old + new, old][could_pass])
    return q_values
