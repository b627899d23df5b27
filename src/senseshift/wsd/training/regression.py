"""One word's logistic regression: on character n-grams, which need no word splitter and forgive inflection and
spelling, and if given on the encoder's vector and the document."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy
from safetensors.numpy import load_file, save_file
from scipy import sparse

from senseshift.data.types import Usage
from senseshift.wsd.model import Guess
from senseshift.wsd.training.scaling import centre_and_scale

# Up to here, it is quicker to solve in the span of the examples, which gives the same weights.
_MOST_FOR_SPAN = 2500
# Characters on each side of the target, and each view's share of the squared length. The widest is "the sentence".
VIEWS = {1: 0.4, 2: 0.4, 4: 0.2, 12: 0.3, 40: 0.5, 1000: 1.0}
_LENGTHS = (1, 5)


def plain(text: str) -> str:
    """Without case or accents, which editions of old texts write inconsistently. Kana keep their voicing marks."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return unicodedata.normalize("NFC", "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f"))


@dataclass(frozen=True)
class NgramCounts:
    """Counts alone, so one word's examples can be counted once for all folds."""

    #: For each view, the n-grams that the columns stand for.
    ngrams: list[list[str]]
    counts: sparse.csr_array

    @classmethod
    def of(cls, usages: Sequence[Usage], ngrams: list[list[str]] | None = None) -> "NgramCounts":
        from sklearn.feature_extraction.text import CountVectorizer

        parts = [
            [plain(part) for part in (u.text[: u.start], u.text[u.start : u.end], u.text[u.end :])] for u in usages
        ]
        found, blocks = [], []
        for view, width in enumerate(VIEWS):
            known = ngrams[view] if ngrams else None
            counter = CountVectorizer(analyzer="char", ngram_range=_LENGTHS, lowercase=False, vocabulary=known)
            # The marks tie an n-gram to its side of the target.
            blocks.append(
                counter.fit_transform(f"{left[-width:]}\2{word}\3{right[:width]}" for left, word, right in parts)
            )
            found.append(counter.get_feature_names_out().tolist())
        return cls(found, sparse.csr_array(sparse.hstack(blocks)))

    def idf(self, rows: np.ndarray) -> np.ndarray:
        """0 for an n-gram that these rows lack, so that nothing is learned from the others."""
        uses = np.bincount(self.counts[rows].indices, minlength=self.counts.shape[1])
        return np.where(uses > 0, np.log((1 + len(rows)) / (1 + uses)) + 1, 0)

    def tf_idf(self, rows: np.ndarray, idf: np.ndarray) -> sparse.csr_array:
        from sklearn.preprocessing import normalize

        weighted = self.counts[rows].astype(float)
        weighted.data = (1 + np.log(weighted.data)) * idf[weighted.indices]
        ends = np.cumsum([len(view) for view in self.ngrams])
        views = (weighted[:, end - len(view) : end] for end, view in zip(ends, self.ngrams, strict=True))
        scaled = [normalize(view) * share**0.5 for view, share in zip(views, VIEWS.values(), strict=True)]
        return sparse.csr_array(sparse.hstack(scaled))


@dataclass(frozen=True)
class WordExamples:
    """One word's uses. `vectors` has no columns for a model without an encoder."""

    usages: Sequence[Usage]
    ngrams: NgramCounts
    vectors: np.ndarray


@dataclass(frozen=True)
class Regression:
    """One word's fitted weights."""

    senses: list[str]
    documents: list[str]
    #: `idf`, `centre`, `scale`, `document_scale`, and once fitted `weights` and `bias`.
    arrays: dict[str, np.ndarray]

    @classmethod
    def fit(
        cls, examples: WordExamples, rows: np.ndarray, c: float, encoder_share: float, document_share: float
    ) -> "Regression":
        train = [examples.usages[row] for row in rows]
        senses, labels = np.unique(np.array([usage.senses[0] for usage in train], dtype=object), return_inverse=True)
        documents = sorted({usage.document for usage in train if usage.document and document_share})
        width = examples.vectors.shape[1]
        centre, scale = (
            centre_and_scale(examples.vectors[rows], [0] * len(rows)) if width else (np.zeros((1, 0)), np.ones(0))
        )
        arrays = {
            "idf": examples.ngrams.idf(rows),
            "centre": centre[0],
            "scale": scale * np.sqrt(width / encoder_share) if width else scale,
            "document_scale": np.array([document_share**0.5]),
        }
        regression = cls(senses.tolist(), documents, arrays)
        arrays["weights"], arrays["bias"] = _solve(*regression._features(examples, rows), labels, c)
        return regression

    def guess(self, examples: WordExamples, rows: np.ndarray) -> list[Guess]:
        ngrams, others = self._features(examples, rows)
        weights = self.arrays["weights"]
        scores = ngrams @ weights[: ngrams.shape[1]] + others @ weights[ngrams.shape[1] :] + self.arrays["bias"]
        return [Guess(self.senses[row.argmax()], float(row.max())) for row in scipy.special.softmax(scores, axis=1)]

    def save(self, file: Path, ngrams: list[list[str]]) -> None:
        # As a tensor, because the header of a safetensors file has a size limit.
        labels = np.frombuffer(json.dumps([self.senses, self.documents, ngrams], ensure_ascii=False).encode(), np.uint8)
        save_file(
            {name: np.ascontiguousarray(array, np.float32) for name, array in self.arrays.items()} | {"labels": labels},
            file,
        )

    @classmethod
    def load(cls, file: Path) -> tuple["Regression", list[list[str]]]:
        arrays = load_file(file)
        senses, documents, ngrams = json.loads(arrays.pop("labels").tobytes())
        return cls(senses, documents, arrays), ngrams

    def _features(self, examples: WordExamples, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        arrays = self.arrays
        own = np.array([examples.usages[row].document for row in rows], dtype=object)
        documents = (own[:, None] == np.array(self.documents, dtype=object)) * arrays["document_scale"]
        vectors = (examples.vectors[rows] - arrays["centre"]) / arrays["scale"]
        return examples.ngrams.tf_idf(rows, arrays["idf"]), np.hstack([vectors, documents])


def _solve(ngrams: sparse.csr_array, others: np.ndarray, labels: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Features × senses, and each sense's bias."""
    from sklearn.linear_model import LogisticRegression

    if not labels.any():
        return np.zeros((ngrams.shape[1] + others.shape[1], 1)), np.zeros(1)
    solver = LogisticRegression(C=c, max_iter=2000, tol=1e-5)
    if len(labels) > _MOST_FOR_SPAN:
        weights = solver.fit(sparse.hstack([ngrams, sparse.csr_array(others)], format="csr"), labels).coef_.T
    else:
        gram = (ngrams @ ngrams.T).toarray() + others @ others.T
        root = np.linalg.cholesky(gram + 1e-8 * np.eye(len(gram)))
        per_example = np.linalg.solve(root.T, solver.fit(root, labels).coef_.T)
        weights = np.vstack([ngrams.T @ per_example, others.T @ per_example])
    if weights.shape[1] > 1:
        return weights, solver.intercept_
    return np.hstack([np.zeros_like(weights), weights]), np.array([0, *solver.intercept_])
