"""The test of whether a sense's share differs between two sides: before and after a cut, or a group and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from senseshift.data.units import ENOUGH_UNITS
from senseshift.stats.document_counts import DocumentCounts
from senseshift.stats.permutation import permutation_p_values
from senseshift.timeline.word import Word

#: The share of the listed findings that may be chance.
FALSE_DISCOVERY_RATE = 0.05
#: A one-sided test at this level matches a 95% interval.
ONE_SIDED = 0.025
_WITHOUT_ONE_DOCUMENT = 0.05
#: A model's guesses cannot show a smaller change of a share.
_LEAST_CHANGE = 0.01


@dataclass(frozen=True)
class Findings:
    """The changes or differences that chance does not explain, and the words for which that cannot be told."""

    table: pd.DataFrame
    #: The words with too few authors or works on a side for a finding.
    untold: list[str]


@dataclass(frozen=True)
class Contrast:
    """The tests of all senses of a word between two sides, each of which pools some of its periods."""

    word: Word
    #: The numbers of each side's periods.
    first: Sequence[int]
    second: Sequence[int]
    #: How many documents, and how many uses, the side with fewer has.
    fewest_documents: int
    fewest_uses: int
    #: For each sense, 1 if it is commoner on the second side, and -1 if it is rarer.
    direction: np.ndarray
    #: One-sided, and not corrected for other tests. They are 1 if a side has under two documents.
    p_values: np.ndarray

    @classmethod
    def test(cls, word: Word, first: Sequence[int], second: Sequence[int]) -> "Contrast":
        """Test each sense by permuting the documents between the two sides."""
        sides = word.sides(first, second)
        documents = sides.by_document
        fewest = int(documents.documents().min())
        direction = np.ones(len(word.senses), int)
        p_values = np.ones(len(word.senses))
        if fewest > 1:
            direction, p_values = permutation_p_values(_surprises(documents, word.leaning), documents.period == 1)
        return cls(word, first, second, fewest, int(sides.totals.min()), direction, p_values)

    @cached_property
    def sides(self) -> Word:
        """The word with the sides as its two periods. It copies all uses, so only significant contrasts keep one."""
        return self.word.sides(self.first, self.second)

    @property
    def has_too_few_documents(self) -> bool:
        """Whether a side has too few authors or works for a finding. Uses that name none are only counted."""
        return self.word.has_documents and self.fewest_documents < ENOUGH_UNITS

    def p_value(self, sense: int, direction: int) -> float:
        """Return the p-value for a sense's differing in this direction."""
        return float(self.p_values[sense]) if self.direction[sense] == direction else 1.0

    def counts_of(self, sense: int, names: tuple[str, str]) -> dict[str, object]:
        """Return a sense's count, uses, share and documents on each side, under keys such as `count_<name>`."""
        sides = self.sides
        cells: dict[str, object] = {}
        for side, name in enumerate(names):
            cells[f"count_{name}"] = sides.raw[side, sense]
            cells[f"uses_{name}"] = sides.totals[side]
            cells[f"share_{name}"] = sides.shares[side, sense]
            cells[f"documents_{name}"] = sides.by_document.documents()[side] if sides.has_documents else None
        return cells

    def holds(self, sense: int) -> bool:
        """Return whether a sense's difference shows in its shares, and is neither one document's nor a model's."""
        shares = self.sides.shares[:, sense]
        if self.direction[sense] * (shares[1] - shares[0]) <= 0 or self.sides.is_withheld[:, sense].any():
            return False
        return self._holds_without_one_document(sense) and self._exceeds_errors(sense)

    def _holds_without_one_document(self, sense: int) -> bool:
        """Test the plain shares, which assume no model, without the document that speaks most for the difference."""
        sides = self.sides
        documents = self.sides.by_document
        towards_side = np.where(documents.period == 1, 1, -1) / documents.documents()[documents.period]
        support = self.direction[sense] * towards_side * _excesses(documents, sides.leaning)[:, sense]
        strongest = np.bincount(documents.document, support).argmax()
        rest = sides.uses.where(sides.uses.document != strongest).tally(2, len(sides.senses))
        if not rest.documents().all():
            return False
        direction, p = permutation_p_values(_excesses(rest, sides.leaning)[:, [sense]], rest.period == 1)
        return direction[0] == self.direction[sense] and p[0] < _WITHOUT_ONE_DOCUMENT

    def _exceeds_errors(self, sense: int) -> bool:
        """Check that the corrected shares differ too. The guesses of one sense also follow changes in the others."""
        if not self.sides.guesses:
            return True
        before, after = self.sides.plausible_shares()[..., sense].T
        return np.mean(self.direction[sense] * (after - before) < _LEAST_CHANGE) < ONE_SIDED


def testable_senses(word: Word) -> list[int]:
    """Return the senses that could give a finding. One that a single document has would only dilute the correction."""
    is_testable = (word.by_document.counts > 0).sum(axis=0) > 1
    return np.flatnonzero(is_testable).tolist() if np.count_nonzero(word.raw.sum(axis=0)) > 1 else []


def _surprises(documents: DocumentCounts, leaning: np.ndarray) -> np.ndarray:
    """Return how strongly each document speaks for a higher share of each sense: the beta-binomial model's score.

    Where documents lean, it matters more whether a document uses a sense at all than how often it does.
    """
    sizes = documents.sizes[:, None]
    usual = np.average(documents.counts / sizes, axis=0, weights=documents.weights(leaning)).clip(1e-9, 1 - 1e-9)
    concentration = 1 / leaning.clip(1e-3, 0.999) - 1

    def evidence(share: np.ndarray, count: np.ndarray) -> np.ndarray:
        return scipy.special.digamma(concentration * share + count) - scipy.special.digamma(concentration * share)

    return evidence(usual, documents.counts) - evidence(1 - usual, sizes - documents.counts)


def _excesses(documents: DocumentCounts, leaning: np.ndarray) -> np.ndarray:
    """Return how far each document's share of each sense lies from the mean, times the document's weight."""
    shares = documents.counts / documents.sizes[:, None]
    weights = documents.weights(leaning)
    return weights * (shares - np.average(shares, axis=0, weights=weights))
