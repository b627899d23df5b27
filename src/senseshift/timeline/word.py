"""One word's senses through time: their counts, their shares and how sure those are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from senseshift.stats.document_counts import DocumentCounts
from senseshift.timeline.correction import draw_shares, to_shares

#: A share is withheld if a model that cannot tell the sense gave more than this part of the period's senses.
_MOST_GUESSED = 0.2


@dataclass(frozen=True)
class NumberedUses:
    """A word's uses as parallel arrays of numbers."""

    period: np.ndarray
    #: The author, work or document that the use hangs together with.
    document: np.ndarray
    sense: np.ndarray
    #: NaN where it is unknown.
    year: np.ndarray

    def where(self, is_kept: np.ndarray) -> "NumberedUses":
        """Return some of the uses."""
        return NumberedUses(self.period[is_kept], self.document[is_kept], self.sense[is_kept], self.year[is_kept])

    def by_period(self, periods: int, senses: int) -> np.ndarray:
        """Count the uses by period and sense."""
        return np.bincount(self.period * senses + self.sense, minlength=periods * senses).reshape(periods, senses)

    def tally(self, periods: int, senses: int) -> DocumentCounts:
        """Count the uses by period, document and sense."""
        return DocumentCounts.tally(self.period, self.document, self.sense, periods, senses)


@dataclass(frozen=True)
class Guesses:
    """The uses whose senses a model guessed, as counts that are corrected for its errors."""

    #: By period and sense.
    estimate: np.ndarray
    #: Plausible counts, with the draws on a first axis.
    draws: np.ndarray
    #: Whether the model fails to tell each sense (a row) from each other sense (a column).
    confused: np.ndarray
    #: How many examples of each sense it was tested on.
    examples: np.ndarray


@dataclass(frozen=True)
class Word:
    """One word of a timeline. Its arrays have a row for each period and a column for each sense."""

    lemma: str
    periods: list[str]
    senses: list[str]
    uses: NumberedUses
    #: The senses that are taken as right.
    labelled: np.ndarray
    #: How strongly documents lean to each sense.
    leaning: np.ndarray
    #: Without documents, each use counts as one.
    has_documents: bool
    guesses: Guesses | None = None

    @cached_property
    def raw(self) -> np.ndarray:
        """The counts of the senses as they were given, guesses included."""
        return self.uses.by_period(len(self.periods), len(self.senses))

    @cached_property
    def totals(self) -> np.ndarray:
        """The number of uses in each period."""
        return self.raw.sum(axis=1)

    @cached_property
    def by_document(self) -> DocumentCounts:
        """The uses of each sense in each document."""
        return self.uses.tally(len(self.periods), len(self.senses))

    @cached_property
    def corrected(self) -> np.ndarray:
        """The counts with the models' errors undone."""
        return self.labelled + self.guesses.estimate if self.guesses else self.labelled

    @cached_property
    def shares(self) -> np.ndarray:
        """The corrected shares. A period without uses has none."""
        return (self.corrected / np.where(self.totals > 0, self.totals, np.nan)[:, None]).clip(0, 1)

    @cached_property
    def is_withheld(self) -> np.ndarray:
        """Whether each share rests on guesses that cannot tell its sense from another."""
        if not self.guesses:
            return np.zeros(self.raw.shape, bool)
        is_guessed = self.totals - self.labelled.sum(axis=1) > _MOST_GUESSED * self.totals
        return is_guessed[:, None] & self.guesses.confused.any(axis=1)

    @cached_property
    def intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper ends of the shares' 95% intervals."""
        low, high = self.by_document.intervals(self.shares, self.leaning)
        if not self.guesses:
            return low, high
        least, most = np.quantile(self.plausible_shares(), [0.025, 0.975], axis=0)
        # Guesses never tell more than as many labels would.
        is_guessed = (self.labelled.sum(axis=1) < self.totals)[:, None]
        return np.where(is_guessed, np.minimum(low, least), low), np.where(is_guessed, np.maximum(high, most), high)

    def plausible_shares(self) -> np.ndarray:
        """Draw shares that allow for the models' errors and for the choice of documents, with draws on a first axis."""
        assert self.guesses
        totals = self.totals.clip(1)[:, None]
        worth = self.by_document.effective_uses(self.leaning).mean(axis=1, keepdims=True) / totals
        labelled = draw_shares(self.labelled * worth, np.random.default_rng(1))
        return (labelled * self.labelled.sum(axis=1, keepdims=True) + self.guesses.draws) / totals

    def sides(self, first: Sequence[int], second: Sequence[int]) -> "Word":
        """Return the word with two periods, of which each pools the periods with these numbers."""

        def summed(counts: np.ndarray) -> np.ndarray:
            return np.stack([counts[..., list(side), :].sum(axis=-2) for side in (first, second)], axis=-2)

        uses = self.uses.where(np.isin(self.uses.period, [*first, *second]))
        guesses = self.guesses
        if guesses:
            guesses = replace(guesses, estimate=summed(guesses.estimate), draws=summed(guesses.draws))
        return replace(
            self,
            periods=["first", "second"],
            uses=replace(uses, period=np.isin(uses.period, second).astype(int)),
            labelled=summed(self.labelled),
            guesses=guesses,
        )

    def withheld_share(self) -> np.ndarray:
        """Return the part of each period's uses that belongs to senses whose shares are withheld."""
        return (to_shares(self.corrected) * self.is_withheld).sum(axis=1)
