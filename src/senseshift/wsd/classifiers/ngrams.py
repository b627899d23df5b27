"""Character n-grams around a target, which need no word splitter and forgive inflection and spelling."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from senseshift.data.types import Usage

#: A view is a window of so many characters on each side of the target. Each has a share of the features' squared
#: length. The widest stands for the sentence.
VIEWS = {1: 0.4, 2: 0.4, 4: 0.2, 12: 0.3, 40: 0.5, 1000: 1.0}
#: The most characters in an n-gram.
_LONGEST = 5
_ACCENTS = re.compile("[\u0300-\u036f]")
_SPACES = re.compile(r"\s\s+")


def plain(text: str) -> str:
    """Remove case and accents, which editions of old texts write inconsistently. Kana keep their voicing marks."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())))


@dataclass(frozen=True)
class NgramCounts:
    """How often each n-gram occurs in each view of some uses, as a matrix of uses × n-grams.

    The counts are not weighted, so one word's examples can be counted once for all folds.
    """

    #: For each view, the n-grams that the columns stand for.
    ngrams: Sequence[Sequence[str]]
    counts: sparse.csr_array

    @classmethod
    def of(cls, usages: Sequence[Usage], ngrams: Sequence[Sequence[str]] | None = None) -> "NgramCounts":
        """Count the n-grams of some uses: all that occur, or only the `ngrams` that are given for each view."""
        parts = [
            [plain(part) for part in (u.text[: u.start], u.text[u.start : u.end], u.text[u.end :])] for u in usages
        ]
        found = []
        blocks = []
        for view, width in enumerate(VIEWS):
            # The marks tie an n-gram to its side of the target.
            own, counts = count_ngrams([f"{left[-width:]}\2{word}\3{right[:width]}" for left, word, right in parts])
            found.append(ngrams[view] if ngrams else own)
            blocks.append(_in_columns(ngrams[view], own, counts) if ngrams else counts)
        return cls(found, sparse.hstack(blocks, format="csr"))

    def idf(self, rows: np.ndarray) -> np.ndarray:
        """Return each n-gram's inverse document frequency among some rows.

        It is 0 for an n-gram that these rows lack, so that nothing is learned from the other rows.
        """
        uses = np.bincount(self.counts[rows].indices, minlength=self.counts.shape[1])
        return np.where(uses > 0, np.log((1 + len(rows)) / (1 + uses)) + 1, 0)

    def tf_idf(self, rows: np.ndarray, idf: np.ndarray) -> sparse.csr_array:
        """Return some rows' log counts, weighted by `idf`, with each view scaled to its share of the length."""
        weighted = self.counts[rows]
        values = (1 + np.log(weighted.data)) * idf[weighted.indices]
        views = np.repeat(np.arange(len(VIEWS)), [len(view) for view in self.ngrams])
        block = np.repeat(np.arange(len(rows)) * len(VIEWS), np.diff(weighted.indptr)) + views[weighted.indices]
        squares = np.bincount(block, values**2, len(rows) * len(VIEWS))
        scales = np.sqrt(np.tile(list(VIEWS.values()), len(rows)) / np.where(squares > 0, squares, 1))
        weighted.data = values * scales[block]
        return weighted


def count_ngrams(texts: Sequence[str]) -> tuple[list[str], sparse.csr_array]:
    """Return the character n-grams of some texts, and a matrix of their counts in each text.

    It finds what scikit-learn's `CountVectorizer` does, with one sort in place of its loops.
    """
    texts = [_SPACES.sub(" ", text) for text in texts]
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in texts])
    whole = "".join(texts)
    letters = np.frombuffer(whole.encode("utf-32-le", "surrogatepass"), np.int32)
    # Each letter starts a window. Letters count from 1, since 0 fills it up past the end of its text.
    places = np.arange(len(letters)) + owners * _LONGEST
    padded = np.zeros(len(letters) + len(texts) * _LONGEST, np.int32)
    padded[places] = letters + 1
    windows = sliding_window_view(padded, _LONGEST)[places]
    order = np.lexsort(windows.T[::-1])
    windows = windows[order]
    # Once sorted, a window's first n letters are a new n-gram if they differ from those of the window before.
    is_real = windows > 0
    is_new = np.logical_or.accumulate(np.diff(windows, axis=0, prepend=0) != 0, axis=1) & is_real
    columns = np.maximum.accumulate(is_new.cumsum(dtype=np.int32).reshape(windows.shape) * is_new)[is_real] - 1
    first, last = np.nonzero(is_new)
    rows = np.repeat(owners[order], is_real.sum(axis=1))
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(texts), len(first)))
    spans = zip(order[first].tolist(), (order[first] + last + 1).tolist(), strict=True)
    return [whole[start:end] for start, end in spans], counts


def _in_columns(wanted: Sequence[str], own: Sequence[str], counts: sparse.csr_array) -> sparse.csr_array:
    """Rearrange counts whose columns are the n-grams `own` into one column for each of `wanted`."""
    place = {ngram: column for column, ngram in enumerate(wanted)}
    columns = np.array([place.get(ngram, -1) for ngram in own])
    cells = counts.tocoo()
    kept = columns[cells.col] >= 0
    return sparse.csr_array(
        (cells.data[kept], (cells.row[kept], columns[cells.col[kept]])), (counts.shape[0], len(wanted))
    )
