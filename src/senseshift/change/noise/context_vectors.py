"""Works out the mean context of each word in each unit of text, in one space for all periods."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from senseshift.change.noise.permutation import unit_weights, weighted_mean
from senseshift.corpus.index import Index
from senseshift.index.cooccurrence import cooccurrences, positive_pmi
from senseshift.threads import in_threads, stop_if_cancelled
from senseshift.workspace import Workspace

#: How many uses a word needs in all periods together to count as a context.
MIN_CONTEXT_COUNT = 5
#: The dimensions of the embedding that stands for a context word.
_EMBEDDING_DIM = 100
#: The words on each side from which that embedding is learnt.
_EMBEDDING_WINDOW = 2
#: A context word of this relative frequency counts half.
_COMMON = 0.03
#: With more words than this, the axes are fitted on a sample.
_MOST_FITTED = 2000
#: That sample, by rank in frequency. It leaves out the commonest words.
_FITTED_SAMPLE = slice(100, 4100, 2)
#: How many tokens are read in one step, which bounds the memory.
_TOKENS_AT_ONCE = 1 << 17
#: How many vectors, of a word in a unit, a batch holds at most.
_VECTORS_AT_ONCE = 1 << 20


def context_vectors(
    indexes: Sequence[Index], words: pd.Index, dim: int, window: int, workspace: Workspace
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, for one batch of words after another, their mean context in each unit and the weight of each.

    The contexts are words × units × dimensions, and the weights words × units. The mean squared distance between two
    words is about 1. Nothing here depends on a unit's period, so the units can be permuted without doing it again.

    Args:
        indexes: The periods, with their units as their documents.
        words: The words, most frequent first.
        dim: The number of dimensions of a mean context.
        window: How many words on each side make a use's context.
        workspace: The job's cache, seed and threads.
    """
    counts = pooled_counts(indexes)
    counts = counts[counts >= MIN_CONTEXT_COUNT]
    embedding = _embed_context_words(indexes, counts, workspace)
    context_rows = [index.rows(counts.index) for index in indexes]

    def mean_contexts(batch: pd.Index, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units = []
        for index, contexts in zip(indexes, context_rows, strict=True):
            word_rows = index.rows(batch)
            units += [(index, word_rows, contexts, bounds) for bounds in itertools.pairwise(index.document_bounds)]
        vectors = np.empty((len(batch), len(units), table.shape[1]), np.float32)
        weights = np.empty((len(batch), len(units)), np.float32)

        def fill(unit: int) -> None:
            sums, uses = _sum_contexts(*units[unit], len(batch), table, window)
            vectors[:, unit] = sums / np.maximum(uses, 1)[:, None]
            weights[:, unit] = unit_weights(uses)

        in_threads(fill, range(len(units)), workspace.threads)
        return vectors, weights

    # A word to the left and the same word to the right are different contexts.
    table = scipy.linalg.block_diag(embedding, embedding)
    fitted = words[_FITTED_SAMPLE] if len(words) > _MOST_FITTED else words
    axes, style = _axes_and_style(*mean_contexts(fitted, table), dim)
    table = table @ axes
    batch_size = _VECTORS_AT_ONCE // len(style)
    for start in range(0, len(words), batch_size):
        vectors, weights = mean_contexts(words[start : start + batch_size], table)
        vectors -= style @ axes
        yield vectors, weights
        del vectors  # or two batches would be in memory at once


def pooled_counts(indexes: Sequence[Index]) -> pd.Series:
    """Return each word's uses in all periods together, most frequent first."""
    counts = pd.concat([index.frequencies for index in indexes], axis=1).sum(axis=1).sort_index()
    return counts.sort_values(ascending=False, kind="stable")


def _embed_context_words(indexes: Sequence[Index], counts: pd.Series, workspace: Workspace) -> np.ndarray:
    """Return a vector for each word of `counts`, by PPMI and SVD over all periods, and shorter for common words.

    A last row of zeros stands for rarer words and for the ends of sentences.
    """
    together = sum(cooccurrences(index, counts.index.tolist(), _EMBEDDING_WINDOW, workspace) for index in indexes)
    dim = min(_EMBEDDING_DIM, len(counts))
    left, singular, _ = randomized_svd(positive_pmi(together, 0.75), dim, n_iter=2, random_state=workspace.seed)
    vectors = normalize(left * np.sqrt(singular))
    vectors = normalize(vectors - vectors.mean(axis=0))
    lengths = (_COMMON / (_COMMON + counts / counts.sum())).to_numpy()
    return np.vstack([vectors * lengths[:, None], np.zeros(dim)]).astype(np.float32)


def _sum_contexts(
    index: Index,
    word_rows: np.ndarray,
    context_rows: np.ndarray,
    sentences: tuple[int, int],
    word_count: int,
    table: np.ndarray,
    window: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return for each word the sum of the vectors of the words around it in some sentences, and its uses there.

    Args:
        index: The text.
        word_rows: For each word of the index, its row in the result, or -1 if it is not wanted.
        context_rows: For each word of the index, its row in either half of `table`, or -1 if it is too rare.
        sentences: The number of the first sentence, and of the one after the last.
        word_count: The number of rows in the result.
        table: The vectors of context words that stand to the left, and below them of those to the right.
        window: How many words on each side count. Nearer ones count more.
    """
    first, last = sentences
    half = len(table) // 2
    offsets = np.array([*range(-window, 0), *range(1, window + 1)])
    nearness = np.abs(offsets).astype(np.float32) ** -0.5
    to_own_half = np.where(offsets > 0, half, 0).astype(np.int32)
    sums = np.zeros((word_count, table.shape[1]), np.float32)
    uses = np.zeros(word_count, np.float32)
    starts = np.searchsorted(index.bounds, range(index.bounds[first], index.bounds[last], _TOKENS_AT_ONCE))
    for start, end in itertools.pairwise(np.unique([*starts, last])):
        stop_if_cancelled()
        bounds = index.bounds[start : end + 1]
        tokens = index.tokens[bounds[0] : bounds[-1]]
        word = word_rows[tokens]
        # Sentences are set a window apart, so that none reaches into the next. A half's last row is the one of zeros.
        places = np.arange(len(word)) + window * np.repeat(np.arange(1, len(bounds)), np.diff(bounds))
        text = np.full(len(word) + window * len(bounds), half - 1, np.int32)
        text[places] = context_rows[tokens] % half
        wanted = np.flatnonzero(word >= 0)
        count = np.bincount(word[wanted], minlength=word_count)
        by_word = wanted[np.argsort(word[wanted], kind="stable")]
        near = text[places[by_word, None] + offsets] + to_own_half
        pointers = np.append(0, np.cumsum(count) * len(offsets)).astype(np.int32)
        cooccurring = sparse.csr_array((np.tile(nearness, len(near)), near.ravel(), pointers), (word_count, len(table)))
        sums += cooccurring @ table
        uses += count
    return sums, uses


def _axes_and_style(vectors: np.ndarray, weights: np.ndarray, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `dim` axes to project contexts onto, and each unit's style to subtract. It overwrites `vectors`.

    The axes are those on which words differ most from each other and least from unit to unit, stretched by that ratio.
    A new meaning moves a word along them, and a book's names and habits move it along the others. A unit's style is
    what it adds to the contexts of all words alike, such as its spelling or its subject.
    """
    means = weighted_mean(vectors, weights)
    vectors -= means[:, None]
    style = weighted_mean(vectors.transpose(1, 0, 2), weights.T)
    vectors -= style
    vectors *= np.sqrt(weights)[..., None]
    residuals = vectors.reshape(-1, vectors.shape[2])
    within = (residuals.T @ residuals).astype(float) / np.count_nonzero(weights)
    between = np.cov(means.T, bias=True)
    ridge = 1e-4 * (within.trace() + between.trace()) / len(within) + 1e-12
    ratios, axes = scipy.linalg.eigh(between, within + ridge * np.eye(len(within)))
    # `eigh` puts the largest ratios last.
    ratios = np.maximum(ratios[::-1][:dim], 0)
    axes = axes[:, ::-1][:, :dim]
    return (axes * np.sqrt(ratios / max(2 * ratios @ ratios, 1e-12))).astype(np.float32), style
