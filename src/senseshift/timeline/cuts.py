"""The test of a cut: whether a sense's share differs between all documents before a period and all from it on."""

from dataclasses import dataclass

import numpy as np
import scipy

from senseshift.stats.document_counts import DocumentCounts
from senseshift.stats.permutation import permutation_p_values
from senseshift.timeline.word import Word

#: A one-sided test at this level matches a 95% interval.
ONE_SIDED = 0.025
_WITHOUT_ONE_DOCUMENT = 0.05
#: A model's guesses cannot show a smaller change of a share.
_LEAST_CHANGE = 0.01


@dataclass(frozen=True)
class Cut:
    """The tests of all senses of a word at one cut."""

    #: The word with two periods: before the cut, and after it.
    sides: Word
    #: For each sense, 1 if it is commoner after the cut, and -1 if it is rarer.
    direction: np.ndarray
    #: One-sided, and not corrected for other tests.
    p_values: np.ndarray

    @classmethod
    def test(cls, sides: Word) -> "Cut":
        """Test each sense by permuting the documents between the two sides."""
        documents = sides.by_document
        return cls(sides, *permutation_p_values(_surprises(documents, sides.leaning), documents.period == 1))

    def p_value(self, sense: int, direction: int) -> float:
        """Return the p-value for a sense's having moved in this direction."""
        return float(self.p_values[sense]) if self.direction[sense] == direction else 1.0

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
