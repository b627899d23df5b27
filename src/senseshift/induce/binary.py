"""Labels a word as changed if it gained or lost a sense, which a high score alone does not show."""

import math
from dataclasses import dataclass

import numpy as np

from senseshift.induce.clustering import UNASSIGNED
from senseshift.induce.events import contrast_p_values
from senseshift.induce.word import InducedWord

#: A sense that was gained or lost has at most this share of the uses at one end, since clustering misplaces some.
MOST_WHERE_MISSING = 0.1
#: At the other end, its share is at least so many times as large.
TIMES_AS_COMMON = 3
#: The share of unchanged words that may be labelled as changed by chance.
LEVEL = 0.02


@dataclass(frozen=True)
class BinaryChange:
    """The senses that a word has at only one of the two ends between which its score is measured."""

    #: The positions of the senses that the second end has and the first all but lacks.
    gained: tuple[int, ...] = ()
    #: The positions of those that the first has and the second all but lacks.
    lost: tuple[int, ...] = ()

    @property
    def changed(self) -> bool:
        """Whether the word gained or lost any sense."""
        return bool(self.gained or self.lost)


def binary_change(word: InducedWord) -> BinaryChange | None:
    """Return the senses that a word gained and lost, or None if it has too few uses or units to tell.

    The test permutes units, and allows for the word's number of senses. No other target has a part in it.
    """
    if not word.change:
        return None
    rows = np.flatnonzero(word.labels != UNASSIGNED)
    origins = word.origins.take(rows)
    sides = origins.sides_between(*word.change.periods)
    if sides is None:
        return None
    _, one_sided = contrast_p_values(np.eye(len(word.senses))[word.labels[rows]], origins.unit, sides)
    # Of two senses, one's test only repeats the other's.
    tests = 2 * (len(word.senses) if len(word.senses) > 2 else 1)
    if word.periods.by:
        # The two groups were picked for differing most.
        tests *= math.comb(len(word.periods.names), 2)
    is_sure = np.maximum(tests * one_sided, [sense.split_p_value for sense in word.senses]) <= LEVEL
    first, second = (word.counts[end].sum(axis=0) / word.counts[end].sum() for end in word.change.periods)

    def missing(here: np.ndarray, there: np.ndarray) -> tuple[int, ...]:
        is_missing = (here <= MOST_WHERE_MISSING) & (there >= TIMES_AS_COMMON * here)
        return tuple(np.flatnonzero(is_sure & is_missing).tolist())

    return BinaryChange(gained=missing(first, second), lost=missing(second, first))
