"""Senses that a word gained or lost."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from senseshift.timeline.counts import WordCounts

# One label may be a slip.
_SLIPS = 1
_SIGNIFICANT = 0.05
#: One-sided, so that the share's 95% interval is above 0; and so low that no neighbouring period need confirm it.
_PRESENT, _SURELY_PRESENT = 0.025, 0.002
#: A larger corrected share is not absence, however wide its interval.
_MOST_IF_ABSENT = 0.1
_COUNTS = ["count_before", "uses_before", "count_after", "uses_after"]


def events_of(words: Sequence[WordCounts], min_uses: int) -> pd.DataFrame:
    """A sense is gained where it first stops being absent, and lost where it last does so, if chance is unlikely.

    A small period easily misses a sense, so the periods before and after the point are each pooled for the test.
    """
    rows = []
    for word in (word.with_at_least(min_uses) for word in words):
        periods, p_absent = len(word.periods), word.p_absent()
        without = {order: _periods_without(word.labelled[::order], p_absent[::order]) for order in (1, -1)}
        for sense, (event, order) in itertools.product(range(len(word.senses)), (("gained", 1), ("lost", -1))):
            if not 0 < (empty := without[order][sense]) < periods:
                continue
            sides = word.sides(empty, order)
            if (p := _p_value(sides, sense, periods)) < _SIGNIFICANT:
                before, after = list(zip(sides.raw[:, sense], sides.uses, strict=True))[::order]
                period = word.periods[empty if event == "gained" else -empty]
                high = sides.shares()[2][0, sense]
                rows.append((word.lemma, word.senses[sense], event, period, *before, *after, p, high))
    return pd.DataFrame(rows, columns=["lemma", "sense", "event", "period", *_COUNTS, "p_value", "absent_high"])


def _periods_without(labelled: np.ndarray, p_absent: np.ndarray) -> list[int]:
    """For each sense, how many periods pass before it shows, in labels or in more guesses than errors explain."""
    is_confirmed = p_absent < _PRESENT
    is_confirmed[:-1] &= p_absent[1:] < _PRESENT
    shows = is_confirmed | (p_absent < _SURELY_PRESENT) | (labelled.cumsum(axis=0) > _SLIPS)
    return (shows.cumsum(axis=0) == 0).sum(axis=0).tolist()


def _p_value(sides: WordCounts, sense: int, periods: int) -> float:
    """For a sense that seems absent from the first of two sides, and present in the second."""
    counts = sides.raw[:, sense]
    p = scipy.stats.fisher_exact(np.column_stack([counts, sides.uses - counts]), alternative="less").pvalue
    if not sides.guessed:
        return p
    without, within = sides.p_absent()[:, sense]
    is_hidden = any(one.counts[0].any() and not one.correction.recognised[sense] for one in sides.guessed)
    if is_hidden or without < _PRESENT or sides.corrected[0, sense] > _MOST_IF_ABSENT * sides.uses[0]:
        return 1
    # Errors could have put the cut between any two periods.
    return max(p * (periods - 1), 0 if sides.labelled[1, sense] > _SLIPS else within)
