"""Tells whether the two forms of a pair stand among the same words."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from senseshift.change.spellings.vocabulary import (
    LEAST_USES,
    Vocabulary,
    batches,
    commoner_and_rarer,
    is_replaced,
)
from senseshift.threads import in_threads

#: By the number of edits: the commoner form must be among so many words that best fit the contexts of the rarer.
_BEST_FITS = {1: 5, 2: 1}
#: The same as a share of all words, which is enough where each form has all but gone from the other's period.
_BEST_FITS_IF_REPLACED = {1: 0.03, 2: 0.0005}
#: Unless the variant has died out, it must also fit those contexts at least this share as well as it fits its own.
_OF_OWN_FIT = 0.55
#: The contexts are so many of the most frequent words. Each word's are smoothed with so many of the corpus's own.
_CONTEXT_WORDS = 4000
_SMOOTHING = 200
#: The contexts of words are counted in one reading of the text until they may fill so many cells.
_CELLS_A_READING = 12_000_000
#: So many words have their fit to some contexts worked out at once.
_FITS_AT_ONCE = 4096


class _Likelihoods(NamedTuple):
    """The log-likelihood of a context given a word, in two parts, with a row for each word."""

    #: What the word gains by having been seen in the context.
    for_seen: sparse.csr_array
    #: The part that is the same for all contexts.
    for_any: np.ndarray

    def fits(self, words: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """Return how well each of some words fits each column of counts of contexts."""
        return self.for_seen[words] @ contexts + np.outer(self.for_any[words], contexts.sum(axis=0))


class _Neighbours:
    """Counts what stands right before and right after words that have enough uses."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.words = np.flatnonzero(vocabulary.uses >= LEAST_USES)
        # Context words that shifted, old spellings among them, would make all words of one period alike.
        steady = vocabulary.words[self.words[~vocabulary.has_shifted[self.words]][:_CONTEXT_WORDS]]
        self._columns = [end.rows(steady) for end in vocabulary.ends]
        self._sentence_end = len(steady)
        self._width = 2 * (len(steady) + 1)
        totals = sum(in_threads(self._totals, range(len(vocabulary.ends)), vocabulary.threads), np.zeros(self._width))
        #: What each context is smoothed with.
        self.usual = (_SMOOTHING * (totals + 1) / (totals.sum() + 1)).astype(np.float32)

    def count(self, words: np.ndarray) -> sparse.csr_array:
        """Return the counts of some words' contexts. The rows of all other words are empty."""
        return self._vocabulary.count(words, self._cells, self._width, np.float32)

    def likelihoods(self, counts: sparse.csr_array) -> _Likelihoods:
        """Turn what `count` returned into the likelihood of each context."""
        gains = np.log1p(counts.data / self.usual[counts.indices])
        for_seen = sparse.csr_array((gains, counts.indices, counts.indptr), counts.shape)
        return _Likelihoods(for_seen, np.log(_SMOOTHING / (counts.sum(axis=1) + _SMOOTHING)))

    def readings(self) -> list[np.ndarray]:
        """Divide the words, most frequent first, into groups whose counts fit in memory."""
        cells = np.cumsum(np.minimum(2 * self._vocabulary.uses[self.words], self._width))
        return np.split(self.words, np.flatnonzero(np.diff(cells // _CELLS_A_READING)) + 1)

    def _totals(self, period: int) -> np.ndarray:
        """Return how often each context stands beside any of the words in a period."""
        positions = self._vocabulary.positions[period]
        totals = np.zeros(self._width)
        for _, columns in self._cells(period, np.where(positions < len(self.words), positions, -1)):
            # The two negative columns are those of words that are no contexts.
            totals += np.bincount(columns + 2, minlength=self._width + 2)[2:]
        return totals

    def _cells(self, period: int, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the rows and the columns that count the contexts of a period's words, given each word's row or -1."""
        columns = self._columns[period]
        is_wanted = rows >= 0
        for _, tokens, bounds in self._vocabulary.ends[period].blocks():
            places = np.flatnonzero(is_wanted.take(tokens))
            is_start = np.zeros(len(tokens) + 1, bool)
            is_start[bounds] = True
            own = rows.take(tokens.take(places))
            for side, (near, edge) in enumerate([(places - 1, places), (places + 1, places + 1)]):
                found = columns.take(tokens.take(near, mode="clip"))
                found[is_start.take(edge)] = self._sentence_end
                yield own, 2 * found + side


def alike_in_contexts(pairs: pd.DataFrame, vocabulary: Vocabulary) -> pd.DataFrame:
    """Keep the pairs whose commoner form fits the contexts of the rarer better than other words do, one a variant.

    A word's fit is the likelihood of those contexts, given its own. That is sharper than a cosine where uses are few.
    """
    if pairs.empty:
        return pairs
    neighbours = _Neighbours(vocabulary)
    commoner, rarer = commoner_and_rarer(pairs).T
    counts = neighbours.count(np.append(commoner, rarer))
    for_seen, for_any = neighbours.likelihoods(counts)
    # Each of the commoner form's own contexts is judged without itself.
    but_for_one = counts[commoner]
    but_for_one.data = np.log1p((but_for_one.data - 1) / neighbours.usual[but_for_one.indices])
    fit_to_own = _mean_over(counts[commoner], but_for_one) + for_any[commoner]
    fit_to_other = _mean_over(counts[rarer], for_seen[commoner]) + for_any[commoner]
    # A fit of 0 is that of the corpus as a whole, which any word without telling contexts has.
    has_died_out = vocabulary.new[pairs["variant"]] == 0
    pairs = pairs[fit_to_other > np.maximum(_OF_OWN_FIT * fit_to_own * ~has_died_out, 0)]
    if_replaced = pairs["edits"].map(_BEST_FITS_IF_REPLACED) * len(neighbours.words) * is_replaced(pairs, vocabulary)
    allowed = np.maximum(pairs["edits"].map(_BEST_FITS), if_replaced).to_numpy()
    ranks = _ranks_by_fit(commoner_and_rarer(pairs), allowed, counts, neighbours, vocabulary.threads)
    pairs = pairs.assign(rank=ranks)
    return pairs[pairs["rank"] <= allowed].sort_values(["edits", "rank", "standard"]).drop_duplicates("variant")


def _ranks_by_fit(
    forms: np.ndarray, allowed: np.ndarray, counts: sparse.csr_array, neighbours: _Neighbours, threads: int
) -> np.ndarray:
    """Return for each pair its commoner form's rank among all words, by their fit to the rarer form's contexts.

    Args:
        forms: A row for each pair, with the commoner form first.
        allowed: A pair is given up once its rank is beyond this, so such a rank may be too low.
        counts: The contexts of these forms.
        neighbours: Counts those of the other words.
        threads: How many threads may work on it.
    """
    of_forms = neighbours.likelihoods(counts)
    ranks = np.ones(len(forms), int)

    def rank(rivals: np.ndarray, of_rivals: _Likelihoods, pairs: np.ndarray) -> None:
        contexts = np.ascontiguousarray(counts[forms[pairs, 1]].toarray().T)
        own_fits = of_forms.fits(forms[pairs, 0], contexts).diagonal()
        for words in batches(rivals, _FITS_AT_ONCE):
            is_other = (words[:, None] != forms[pairs, 0]) & (words[:, None] != forms[pairs, 1])
            ranks[pairs] += ((of_rivals.fits(words, contexts) >= own_fits) & is_other).sum(axis=0)
            is_left = ranks[pairs] <= allowed[pairs]
            if not is_left.any():
                break
            pairs = pairs[is_left]
            own_fits = own_fits[is_left]
            contexts = contexts.compress(is_left, axis=1)

    for rivals in neighbours.readings():
        if len(left := np.flatnonzero(ranks <= allowed)):
            in_threads(
                partial(rank, rivals, neighbours.likelihoods(neighbours.count(rivals))), list(batches(left)), threads
            )
    return ranks


def _mean_over(contexts: sparse.csr_array, values: sparse.csr_array) -> np.ndarray:
    """Return for each row the mean of its `values`, weighted by its counts of contexts."""
    return contexts.multiply(values).sum(axis=1) / np.maximum(contexts.sum(axis=1), 1)
