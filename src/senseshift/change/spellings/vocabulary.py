"""The words of two periods with their counts, and what those say of a pair of words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np
import pandas as pd
from scipy import sparse

from senseshift.corpus.index import Index, runs_within
from senseshift.index.cooccurrence import count_pairs
from senseshift.index.period import pooled_counts
from senseshift.memory import return_freed_memory
from senseshift.threads import in_threads

#: A word has shifted if it is so many times more frequent in one period than in the other.
SHIFT = 3
#: It has all but gone from a period if it is so many times rarer there.
GONE = 8
#: To be judged by their own uses, both forms need so many uses, and the one that shifted needs twice as many.
LEAST_USES = 5
#: A period with fewer documents is cut into so many passages, and the documents of one with more are pooled.
_LEAST_DOCUMENTS = 5
_MOST_DOCUMENTS = 1000
#: So many words are compared with the vocabulary at once, which bounds the memory.
_AT_ONCE = 256

#: Takes a period's number and the row of each of its words, or -1, and yields the rows and the columns of cells.
Cells = Callable[[int, np.ndarray], Iterable[tuple[np.ndarray, np.ndarray]]]


@dataclass(frozen=True)
class Vocabulary:
    """The words of the first period and the last, with their counts. A pair names its forms by their positions."""

    ends: Sequence[Index]
    #: The words, most frequent first.
    words: pd.Index
    #: Each word's uses in the first period and in the last.
    old: np.ndarray
    new: np.ndarray
    #: How many threads may work on it.
    threads: int

    @classmethod
    def of(cls, ends: Sequence[Index], threads: int) -> "Vocabulary":
        """Count the words of two periods."""
        words = pooled_counts([end.frequencies for end in ends], 1).index
        old, new = (end.frequencies.reindex(words, fill_value=0).to_numpy() for end in ends)
        return cls(ends, words, old, new, threads)

    @cached_property
    def uses(self) -> np.ndarray:
        """Each word's uses in both periods together."""
        return self.old + self.new

    @cached_property
    def growth(self) -> np.ndarray:
        """How many times more frequent each word is in the last period than in the first."""
        late_share = self.new.sum() / self.uses.sum()
        # The added use keeps the ratio finite, and modest for rare words.
        return (self.new / late_share + 1) / (self.old / (1 - late_share) + 1)

    @cached_property
    def has_shifted(self) -> np.ndarray:
        """Whether each word is far more frequent in one period than in the other."""
        return (self.growth >= SHIFT) | (self.growth <= 1 / SHIFT)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of tokens in each document, with the first period's documents first."""
        return np.concatenate([np.diff(_document_bounds(end)) for end in self.ends])

    @cached_property
    def in_period(self) -> np.ndarray:
        """A row for each document and a column for each period, which is 1 where the document belongs."""
        return np.repeat(np.eye(2), [len(_document_bounds(end)) - 1 for end in self.ends], axis=0)

    @cached_property
    def could_be_usual(self) -> np.ndarray:
        """Whether each word has enough uses to be the commoner form of a pair whose documents are compared."""
        return self.uses * (SHIFT + 1) >= len(self.sizes)

    @cached_property
    def positions(self) -> list[np.ndarray]:
        """For each period, the position in `words` of each of its own words, or -1 for one that it does not use."""
        return [end.rows(self.words) for end in self.ends]

    def by_document(self, wanted: np.ndarray) -> sparse.csr_array:
        """Count the uses of the `wanted` words in each document. The rows of all other words are empty."""
        bounds = list(map(_document_bounds, self.ends))

        def cells(period: int, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
            earlier = sum(len(own) - 1 for own in bounds[:period])
            for offset, tokens, _ in self.ends[period].blocks():
                first, edges = runs_within(bounds[period], offset, len(tokens))
                documents = np.arange(len(edges) - 1, dtype=np.int32) + earlier + first
                yield rows.take(tokens), np.repeat(documents, np.diff(edges))

        return self.count(wanted, cells, len(self.sizes), np.int32)

    def count(self, wanted: np.ndarray, cells: Cells, columns: int, dtype: type) -> sparse.csr_array:
        """Read both periods, and count their `cells` in a matrix with a row for each word.

        Only the rows of the `wanted` words are filled, since those of all would take gigabytes in a large corpus.
        """
        wanted = np.unique(wanted).astype(int)
        # The last is for the -1 of a word that is not used.
        rows = np.full(len(self.words) + 1, -1, np.int32)
        rows[wanted] = np.arange(len(wanted))

        def in_period(period: int) -> sparse.csr_array:
            own = cells(period, rows[self.positions[period]]) if len(wanted) else ()
            return count_pairs(own, (len(wanted), columns), dtype)

        counts = reduce(add, in_threads(in_period, range(len(self.ends)), self.threads))
        return_freed_memory()
        pointers = counts.indptr[np.searchsorted(wanted, np.arange(len(self.words) + 1))]
        return sparse.csr_array((counts.data, counts.indices, pointers), (len(self.words), columns))


def is_replaced(pairs: pd.DataFrame, vocabulary: Vocabulary) -> np.ndarray:
    """Tell for each pair whether either form has all but gone from the other's period."""
    return (vocabulary.growth[pairs["variant"]] <= 1 / GONE) & (vocabulary.growth[pairs["standard"]] >= GONE)


def commoner_and_rarer(pairs: pd.DataFrame) -> np.ndarray:
    """Return a row for each pair, with its commoner form first."""
    return np.sort(pairs[["variant", "standard"]].to_numpy(), axis=1)


def batches(rows: np.ndarray, size: int = _AT_ONCE) -> Iterator[np.ndarray]:
    """Yield an array in parts that are small enough to work on at once."""
    for start in range(0, len(rows), size):
        yield rows[start : start + size]


def _document_bounds(index: Index) -> np.ndarray:
    """Return where a period's documents lie among its tokens, after cutting very few or pooling very many."""
    bounds = index.token_bounds
    if len(bounds) <= _LEAST_DOCUMENTS:
        return np.linspace(0, len(index.tokens), _LEAST_DOCUMENTS + 1).astype(int)
    return bounds[np.linspace(0, len(bounds) - 1, min(len(bounds), _MOST_DOCUMENTS + 1)).round().astype(int)]
