"""The small model that is fitted again after each label, to find the uses that are worth asking about."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize

from senseshift.data.types import Usage
from senseshift.encoder.uses import Scale, UseVectors
from senseshift.wsd.classifiers.ngrams import NgramCounts

# The weights of the three views of a use, and the strength of the regularisation.
_NGRAMS = 0.4
_TARGET = 0.5
_CONTEXT = 0.1
_RIDGE = 0.3
#: More examples of one sense would make each fit slower, and hardly better.
_MOST_EXAMPLES = 200


class Similarities:
    """How alike a word's uses are, by the character n-grams around them and, once there are any, by their vectors.

    Only labelled uses are compared with the others, and each just once, so a new label costs one row.
    """

    def __init__(self, ngrams: sparse.csr_array, vectors: np.ndarray) -> None:
        self._ngrams = ngrams
        self._vectors = vectors
        self._rows: dict[int, np.ndarray] = {}

    @classmethod
    def of_ngrams(cls, uses: Sequence[Usage]) -> "Similarities":
        """Compare uses by their n-grams alone, which needs no encoder."""
        counts = NgramCounts.of(uses)
        every = np.arange(len(uses))
        ngrams = normalize(counts.tf_idf(every, counts.idf(every))).astype(np.float32)
        return cls(ngrams, np.zeros((len(uses), 0), np.float32))

    def with_vectors(self, encoded: UseVectors) -> "Similarities":
        """Return the similarities of the same uses, by an encoder's vectors as well."""
        target = normalize(Scale.of(encoded.target)(encoded.target)) * _TARGET**0.5
        context = normalize(Scale.of(encoded.context)(encoded.context)) * _CONTEXT**0.5
        return Similarities(self._ngrams * _NGRAMS**0.5, np.hstack([target, context]))

    def to(self, positions: Sequence[int]) -> np.ndarray:
        """Return the similarity of each of these uses (a row) to each of the word's uses (a column)."""
        for position in positions:
            if position not in self._rows:
                by_ngrams = self._ngrams @ self._ngrams[[position]].toarray()[0]
                self._rows[position] = by_ngrams + self._vectors @ self._vectors[position]
        return np.array([self._rows[position] for position in positions])


@dataclass(frozen=True)
class Guesses:
    """What the model makes of each of a word's uses."""

    #: The answers that it has learned, which are senses and perhaps `NOT_THIS_WORD`.
    answers: list[str]
    #: How well each use (a row) fits each answer (a column). They are not probabilities.
    scores: np.ndarray
    #: Each use's similarity to the labelled use that is most like it.
    familiarity: np.ndarray

    def best(self, position: int) -> str:
        """Return the likeliest answer for a use."""
        return self.answers[self.scores[position].argmax()]

    def lead_of(self, answer: str) -> np.ndarray:
        """Return how far an answer scores above the best other one for each use. Where it leads, that is above 0."""
        column = self.answers.index(answer)
        return self.scores[:, column] - np.delete(self.scores, column, axis=1).max(axis=1, initial=0)


def fit_guesses(similarities: Similarities, answers: Mapping[int, str]) -> Guesses:
    """Fit a kernel ridge classifier to the answers, which are given by position, and apply it to all uses.

    It has a closed form, so that a fit takes milliseconds.
    """
    examples = _examples(answers)
    names, classes = np.unique([answers[position] for position in examples], return_inverse=True)
    kernel = similarities.to(examples)
    model = KernelRidge(alpha=_RIDGE, kernel="precomputed")
    model.fit(kernel[:, examples], np.eye(len(names), dtype=np.float32)[classes])
    return Guesses(names.tolist(), model.predict(kernel.T), kernel.max(axis=0))


def _examples(answers: Mapping[int, str]) -> list[int]:
    """Return the positions to train on, which are a limited number for each answer."""
    taken: Counter[str] = Counter()
    examples = []
    for position, answer in sorted(answers.items()):
        taken[answer] += 1
        if taken[answer] <= _MOST_EXAMPLES:
            examples.append(position)
    return examples
