"""One word's logistic regression: on character n-grams, and if given on the encoder's vector and the document."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy
from safetensors.numpy import load_file, save_file
from scipy import sparse

from senseshift.data.types import Usage
from senseshift.wsd.classifiers.ngrams import NgramCounts
from senseshift.wsd.classifiers.scaling import centre_and_scale
from senseshift.wsd.model import Guess

#: Up to so many examples, it is quicker to solve in the span of the examples, which gives the same weights.
_MOST_FOR_SPAN = 2500
#: The n-grams that more than this share of the examples have are multiplied sooner as a dense matrix.
_DENSE_SHARE = 0.05
#: A prior so wide that it leaves the bias as free as the fit does.
_BIAS_VARIANCE = 1000


@dataclass(frozen=True)
class WordExamples:
    """One word's uses, with their n-grams and vectors. `vectors` has no columns for a model without an encoder."""

    usages: Sequence[Usage]
    ngrams: NgramCounts
    vectors: np.ndarray


@dataclass(frozen=True)
class Regression:
    """One word's fitted logistic regression."""

    senses: list[str]
    documents: list[str]
    #: The features' scaling (`idf`, `centre`, `scale`, `document_scale`) and, once fitted, `weights` and `bias`.
    arrays: dict[str, np.ndarray]

    @classmethod
    def fit(
        cls, examples: WordExamples, rows: np.ndarray, c: float, encoder_share: float, document_share: float
    ) -> "Regression":
        """Fit on some rows of a word's examples. `Hybrid` explains `c` and the two shares."""
        train = [examples.usages[row] for row in rows]
        senses, labels = np.unique(np.array([usage.senses[0] for usage in train], dtype=object), return_inverse=True)
        documents = sorted({usage.document for usage in train if usage.document and document_share})
        width = examples.vectors.shape[1]
        centre = np.zeros((1, 0))
        scale = np.ones(0)
        if width:
            centre, spread = centre_and_scale(examples.vectors[rows], [0] * len(rows))
            scale = spread * np.sqrt(width / encoder_share)
        arrays = {
            "idf": examples.ngrams.idf(rows),
            "centre": centre[0],
            "scale": scale,
            "document_scale": np.array([document_share**0.5]),
        }
        regression = cls(senses.tolist(), documents, arrays)
        arrays["weights"], arrays["bias"] = _solve(*regression._features(examples, rows), labels, c)
        return regression

    def guess(self, examples: WordExamples, rows: np.ndarray) -> list[Guess]:
        """Return the likeliest sense of each of these rows, with its probability."""
        return self._likeliest(self._scores(*self._features(examples, rows)))

    def guess_left_out(self, examples: WordExamples, rows: np.ndarray, c: float) -> list[Guess]:
        """Guess each of the rows that it was fitted on, with this `c`, as a fit without that row would.

        This is approximate leave-one-out: for each sense, one Newton step from the fit to the one that lacks the row.
        """
        features = self._features(examples, rows)
        scores = self._scores(*features)
        probabilities = scipy.special.softmax(scores, axis=1)
        labels = np.array([self.senses.index(examples.usages[row].senses[0]) for row in rows])
        covariance = c * _gram(*features) + _BIAS_VARIANCE
        # Of two senses, only the second has weights.
        for sense in range(0 if len(self.senses) > 2 else 1, len(self.senses)):
            own = probabilities[:, sense]
            curvature = own * (1 - own)
            variance = np.linalg.solve(np.eye(len(rows)) + covariance * curvature, covariance).diagonal()
            scores[:, sense] += variance * (own - (labels == sense)) / (1 - variance * curvature)
        return self._likeliest(scores)

    def save(self, file: Path, ngrams: Sequence[Sequence[str]]) -> None:
        """Write the weights into a safetensors file, with the n-grams that their rows stand for."""
        # As a tensor, because the header of a safetensors file has a size limit.
        labels = np.frombuffer(json.dumps([self.senses, self.documents, ngrams], ensure_ascii=False).encode(), np.uint8)
        arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in self.arrays.items()}
        save_file(arrays | {"labels": labels}, file)

    @classmethod
    def load(cls, file: Path) -> tuple["Regression", list[list[str]]]:
        """Read what `save` wrote, and return the regression and its n-grams."""
        arrays = load_file(file)
        senses, documents, ngrams = json.loads(arrays.pop("labels").tobytes())
        return cls(senses, documents, arrays), ngrams

    def _scores(self, ngrams: sparse.csr_array, others: np.ndarray) -> np.ndarray:
        """Return the scores of uses with these features, as uses × senses."""
        weights = self.arrays["weights"]
        return ngrams @ weights[: ngrams.shape[1]] + others @ weights[ngrams.shape[1] :] + self.arrays["bias"]

    def _likeliest(self, scores: np.ndarray) -> list[Guess]:
        """Return the sense with the highest score in each row, with its probability."""
        return [Guess(self.senses[row.argmax()], float(row.max())) for row in scipy.special.softmax(scores, axis=1)]

    def _features(self, examples: WordExamples, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """Return the rows' sparse n-gram features, and their dense ones: the vector and the document."""
        arrays = self.arrays
        own = np.array([examples.usages[row].document for row in rows], dtype=object)
        documents = (own[:, None] == np.array(self.documents, dtype=object)) * arrays["document_scale"]
        vectors = (examples.vectors[rows] - arrays["centre"]) / arrays["scale"]
        return examples.ngrams.tf_idf(rows, arrays["idf"]), np.hstack([vectors, documents])


def _gram(ngrams: sparse.csr_array, others: np.ndarray) -> np.ndarray:
    """Return the inner product of each two examples' features."""
    by_column = ngrams.tocsc()
    is_common = np.diff(by_column.indptr) > _DENSE_SHARE * len(others)
    rare = by_column[:, ~is_common]
    dense = np.hstack([by_column[:, is_common].toarray(), others])
    gram = dense @ dense.T
    gram += (rare @ rare.T).toarray()
    return gram


def _solve(ngrams: sparse.csr_array, others: np.ndarray, labels: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Fit a logistic regression, and return its weights, as features × senses, and each sense's bias."""
    from sklearn.linear_model import LogisticRegression

    if not labels.any():
        return np.zeros((ngrams.shape[1] + others.shape[1], 1)), np.zeros(1)
    solver = LogisticRegression(C=c, max_iter=2000, tol=1e-5)
    if len(labels) > _MOST_FOR_SPAN:
        weights = solver.fit(sparse.hstack([ngrams, sparse.csr_array(others)], format="csr"), labels).coef_.T
    else:
        root = np.linalg.cholesky(_gram(ngrams, others) + 1e-8 * np.eye(len(labels)))
        per_example = np.linalg.solve(root.T, solver.fit(root, labels).coef_.T)
        weights = np.vstack([ngrams.T @ per_example, others.T @ per_example])
    if weights.shape[1] > 1:
        return weights, solver.intercept_
    # For two senses, scikit-learn gives only the second one's weights.
    return np.hstack([np.zeros_like(weights), weights]), np.array([0, *solver.intercept_])
