"""Runs the permutation test that fits a job: on a model's similarities of uses, or on the running text."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from senseshift.change.dating.search import search_contexts
from senseshift.change.frequency_effect import MIN_WORDS
from senseshift.change.noise.contexts import compare_contexts, units_by_word
from senseshift.change.noise.permutation import MIN_UNITS
from senseshift.change.noise.uses import ORDINARY_WORDS, OWN_USES, compare_uses
from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.units import in_units, unit_name
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class PermutationTest:
    """The outcome of testing whether each word's contexts differ between the first period and the last."""

    #: Each word's p-value. It is missing for a word in too few units.
    p_values: pd.Series
    #: What was permuted: "authors", "works" and the like, or if a period lacks them "passages" or "uses".
    units: str
    #: For a model of uses, the size of each word's change, which depends on no other target.
    sizes: pd.Series | None = None
    #: What those sizes are measured against: `ORDINARY_WORDS` or `OWN_USES`.
    sized_by: str = ""


def run_permutation_test(
    periods: Sequence[Period],
    spaces: Sequence[Space],
    words: pd.Index,
    by_use: bool,
    min_uses: int,
    workspace: Workspace,
) -> PermutationTest | None:
    """Test whether each word differs between the first period and the last, or return None if the data allows no test.

    Args:
        periods: The periods, oldest first, or the one span whose years are searched.
        spaces: The model's space for each period.
        words: The words to test.
        by_use: Whether the spaces hold each use. Those are then tested, and otherwise the text's contexts.
        min_uses: The job's setting of that name, with which a search shares its work with the model's.
        workspace: The job's cache, seed and threads.
    """
    first_and_last = [periods[0], periods[-1]]
    if by_use:
        compared = compare_uses(first_and_last, [spaces[0], spaces[-1]], words, workspace.seed)
        sized_by = OWN_USES if spaces[0].ordinary_distance is None else ORDINARY_WORDS
        return PermutationTest(compared["p_value"], unit_name(first_and_last), compared["size"], sized_by)
    if not isinstance(periods[0], Index):
        return None
    if len(periods) == 1:
        found = search_contexts(periods[0], min_uses, workspace).p_values.reindex(words)
        return PermutationTest(found, unit_name(periods)) if found.count() >= MIN_WORDS else None
    ends = [in_units(end) for end in running_text(first_and_last)]
    if (units_by_word(ends).reindex(words) >= MIN_UNITS).all(axis=1).sum() < MIN_WORDS:
        return None
    return PermutationTest(compare_contexts(ends, workspace).p_values.reindex(words), unit_name(first_and_last))
