"""Character n-grams of a use, which need no word splitter and forgive inflection and spelling."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from senseshift.data.types import Usage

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
        weighted = self.counts[rows].astype(float)
        weighted.data = (1 + np.log(weighted.data)) * idf[weighted.indices]
        ends = np.cumsum([len(view) for view in self.ngrams])
        views = (weighted[:, end - len(view) : end] for end, view in zip(ends, self.ngrams, strict=True))
        scaled = [normalize(view) * share**0.5 for view, share in zip(views, VIEWS.values(), strict=True)]
        return sparse.csr_array(sparse.hstack(scaled))
