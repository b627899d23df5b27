"""The mean context of each word in each unit of text, in one space for all periods."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from senseshift.change.noise.permutation import unit_weights, weighted_mean
from senseshift.corpus.index import Index
from senseshift.index.cooccurrence import cooccurrences, positive_pmi
from senseshift.threads import in_threads, stop_if_cancelled
from senseshift.workspace import Workspace

#: Uses in all periods together, for a word to count as a context.
MIN_CONTEXT_COUNT = 5
_EMBEDDING_DIM, _EMBEDDING_WINDOW = 100, 2
# A context word of this relative frequency counts half.
_COMMON = 0.03
# The axes are fitted on a sample of the frequent words.
_FITTED, _FITTED_FROM = 2000, slice(100, 4100, 2)
_TOKENS_AT_ONCE, _VECTORS_AT_ONCE = 1 << 17, 1 << 20


def context_vectors(
    indexes: Sequence[Index], words: pd.Index, dim: int, window: int, workspace: Workspace
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For one run of `words` after another: words × units × dimensions, and the weights of the words' units.

    The words come most frequent first. The mean squared distance between two of them is about 1. Nothing here depends
    on which period a unit is of, so the units can be dealt out anew without doing it again.
    """
    counts = pooled_counts(indexes)
    counts = counts[counts >= MIN_CONTEXT_COUNT]
    embedding = _embedding(indexes, counts, workspace)
    context_rows = [index.rows(counts.index) for index in indexes]

    def averaged(these: pd.Index, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parts = []
        for index, contexts in zip(indexes, context_rows, strict=True):
            rows = index.rows(these), contexts
            parts += [(index, rows, first, last) for first, last in itertools.pairwise(index.document_bounds)]
        vectors, weights = (
            np.empty((len(these), len(parts), table.shape[1]), "f4"),
            np.empty((len(these), len(parts)), "f4"),
        )

        def fill(unit: int) -> None:
            sums, uses = _summed(*parts[unit], len(these), table, window)
            vectors[:, unit], weights[:, unit] = sums / np.maximum(uses, 1)[:, None], unit_weights(uses)

        in_threads(fill, range(len(parts)), workspace.threads)
        return vectors, weights

    # A word to the left and the same word to the right are different contexts.
    table = scipy.linalg.block_diag(embedding, embedding)
    axes, style = _axes_and_style(*averaged(words[_FITTED_FROM] if len(words) > _FITTED else words, table), dim)
    table, at_once = table @ axes, _VECTORS_AT_ONCE // len(style)
    for start in range(0, len(words), at_once):
        vectors, weights = averaged(words[start : start + at_once], table)
        vectors -= style @ axes
        yield vectors, weights
        del vectors  # or two runs would be in memory at once


def pooled_counts(indexes: Sequence[Index]) -> pd.Series:
    """Most frequent first."""
    counts = pd.concat([index.frequencies for index in indexes], axis=1).sum(axis=1).sort_index()
    return counts.sort_values(ascending=False, kind="stable")


def _embedding(indexes: Sequence[Index], counts: pd.Series, workspace: Workspace) -> np.ndarray:
    """A row for each context word, and a last one of zeros for rarer words and for the ends of sentences."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    together = sum(cooccurrences(index, counts.index.tolist(), _EMBEDDING_WINDOW, workspace) for index in indexes)
    dim = min(_EMBEDDING_DIM, len(counts))
    left, singular, _ = randomized_svd(positive_pmi(together, 0.75), dim, n_iter=2, random_state=workspace.seed)
    vectors = normalize(left * np.sqrt(singular))
    vectors = (
        normalize(vectors - vectors.mean(axis=0)) * (_COMMON / (_COMMON + counts / counts.sum())).to_numpy()[:, None]
    )
    return np.vstack([vectors, np.zeros(dim)]).astype(np.float32)


def _summed(
    index: Index, rows: tuple[np.ndarray, np.ndarray], first: int, last: int, words: int, table: np.ndarray, window: int
) -> tuple[np.ndarray, np.ndarray]:
    """Over some sentences: each word's summed context vectors, and its uses. `table` has the left ones first."""
    offsets, side = np.array([*range(-window, 0), *range(1, window + 1)]), len(table) // 2
    nearness, shift = np.abs(offsets).astype(np.float32) ** -0.5, np.where(offsets > 0, side, 0).astype(np.int32)
    sums, uses = np.zeros((words, table.shape[1]), np.float32), np.zeros(words, np.float32)
    starts = np.searchsorted(index.bounds, range(index.bounds[first], index.bounds[last], _TOKENS_AT_ONCE))
    for start, end in itertools.pairwise(np.unique([*starts, last])):
        stop_if_cancelled()
        bounds = index.bounds[start : end + 1]
        word, context = (row[index.tokens[bounds[0] : bounds[-1]]] for row in rows)
        # Sentences are set a window apart, so that none reaches into the next.
        places = np.arange(len(word)) + window * np.repeat(np.arange(1, len(bounds)), np.diff(bounds))
        text = np.full(len(word) + window * len(bounds), side - 1, np.int32)
        text[places] = context % side
        wanted = np.flatnonzero(word >= 0)
        count = np.bincount(word[wanted], minlength=words)
        near = text[places[wanted[np.argsort(word[wanted], kind="stable")], None] + offsets] + shift
        pointers = np.append(0, np.cumsum(count) * len(offsets)).astype(np.int32)
        sums += sparse.csr_array((np.tile(nearness, len(near)), near.ravel(), pointers), (words, len(table))) @ table
        uses += count
    return sums, uses


def _axes_and_style(vectors: np.ndarray, weights: np.ndarray, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """The axes are those on which words differ most from each other and least from unit to unit, stretched by that.

    A new meaning moves a word along them, and a book's names and habits move it along the others. A unit's style is
    what it adds to the contexts of all words alike, such as its spelling or its subject.
    """
    means = weighted_mean(vectors, weights)
    vectors -= means[:, None]
    style = weighted_mean(vectors.transpose(1, 0, 2), weights.T)
    vectors -= style
    vectors *= np.sqrt(weights)[..., None]
    rest = vectors.reshape(-1, vectors.shape[2])
    within, between = (rest.T @ rest).astype(float) / np.count_nonzero(weights), np.cov(means.T, bias=True)
    ridge = 1e-4 * (within.trace() + between.trace()) / len(within) + 1e-12
    ratios, axes = scipy.linalg.eigh(between, within + ridge * np.eye(len(within)))
    ratios, axes = np.maximum(ratios[::-1][:dim], 0), axes[:, ::-1][:, :dim]
    return (axes * np.sqrt(ratios / max(2 * ratios @ ratios, 1e-12))).astype(np.float32), style
