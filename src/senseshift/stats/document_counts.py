"""A word's senses counted by document, and the intervals that such counts allow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from senseshift.stats.intervals import wilson_interval


@dataclass(frozen=True)
class DocumentCounts:
    """One word's uses, with a row for each document in each period and a column for each sense."""

    counts: np.ndarray
    #: Each row's period, as a number from 0.
    period: np.ndarray
    #: Each row's document, as a number. A document that spans periods has a row in each.
    document: np.ndarray
    #: How many periods there are, with or without uses.
    periods: int

    @classmethod
    def tally(
        cls, period: np.ndarray, document: np.ndarray, sense: np.ndarray, periods: int, senses: int
    ) -> "DocumentCounts":
        """Count uses, of which each has a number for its period, its document and its sense."""
        keys, row = np.unique(document.astype(np.int64) * periods + period, return_inverse=True)
        counts = np.bincount(row * senses + sense, minlength=len(keys) * senses).reshape(-1, senses)
        return cls(counts, keys % periods, keys // periods, periods)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of uses in each row."""
        return self.counts.sum(axis=1)

    def by_period(self, values: np.ndarray) -> np.ndarray:
        """Sum an array that has a row for each of these rows, so that it has a row for each period."""
        return (self.period == np.arange(self.periods)[:, None]).astype(int) @ values

    def documents(self) -> np.ndarray:
        """Return the number of documents that use the word in each period."""
        return np.bincount(self.period, minlength=self.periods)

    def weights(self, leaning: np.ndarray) -> np.ndarray:
        """Return how many independent uses each row is worth for each sense."""
        sizes = self.sizes[:, None]
        return sizes / (1 + leaning * (sizes - 1))

    def effective_uses(self, leaning: np.ndarray) -> np.ndarray:
        """Return how many independent uses each period is worth for each sense, by Kish's design effect."""
        uses = self.by_period(self.sizes)[:, None]
        pairs = self.by_period(self.sizes * (self.sizes - 1))[:, None]
        effective = uses / (1 + leaning * pairs / np.maximum(uses, 1))
        # A handful of leaning documents gives a skewed share, which costs about half a use.
        return effective - (1 - effective / np.maximum(uses, 1)) / 2 * (uses > 0)

    def intervals(self, shares: np.ndarray, leaning: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the 95% intervals of shares by period and sense. A period without uses has none."""
        effective = self.effective_uses(leaning)
        return wilson_interval(shares, np.where(effective > 0, effective, np.nan))


def number_documents(named: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Return a document for each use of one word, given its named document's number, or -1, and its year.

    If no use names one, each is its own. If only some do, the others of one year count as one, as they may well be.
    """
    if (named < 0).all():
        return np.arange(len(named))
    return np.where(named < 0, named.max() + 1 + np.unique(years, return_inverse=True)[1], named)
