"""Works out the mean context of each word in each unit of text, in one space for all periods."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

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
#: So many axes, those on which words differ most, are checked for whether a few words alone make that difference.
_LEADING_AXES = 6
#: The share of the words, those nearest to the middle of an axis, that count as ordinary on it.
_ORDINARY_SHARE = 0.8
#: The variance on such an axis counts as at most so many times the square of the farthest ordinary word's distance.
_MOST_OVER_ORDINARY = 10
#: A word's contexts may scatter so many times as much as a typical word's.
_MOST_OVER_TYPICAL = 4
#: They may always scatter by this much, as those of a frequent word do if it takes on an unrelated meaning.
_HARMLESS_SCATTER = 0.6
#: How many tokens are read in one step, which bounds the memory.
_TOKENS_AT_ONCE = 1 << 17
#: How many vectors, of a word in a unit, a batch holds at most.
_VECTORS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Units:
    """Some texts whose documents are grouped into units."""

    indexes: Sequence[Index]
    #: The number of each document's unit, for the documents of one text after another.
    of_document: np.ndarray

    @classmethod
    def of_single_documents(cls, indexes: Sequence[Index]) -> "Units":
        """Make each document of some texts a unit."""
        return cls(indexes, np.arange(sum(len(index.documents) for index in indexes)))

    def __len__(self) -> int:
        return int(self.of_document.max()) + 1

    def fingerprint(self) -> object:
        """Identify the units for the cache, by their texts and by where those are divided."""
        return list(self.indexes), [index.document_bounds for index in self.indexes], self.of_document

    @cached_property
    def sentences(self) -> list[list[np.ndarray]]:
        """For each text and each unit, the numbers of that text's sentences in that unit."""
        ends = np.cumsum([len(index.documents) for index in self.indexes])
        found = []
        for index, units in zip(self.indexes, np.split(self.of_document, ends[:-1]), strict=True):
            of_sentence = np.repeat(units, np.diff(index.document_bounds))
            sizes = np.bincount(of_sentence, minlength=len(self))
            found.append(np.split(np.argsort(of_sentence, kind="stable"), np.cumsum(sizes)[:-1]))
        return found


@dataclass(frozen=True)
class ContextSpace:
    """Turns the words around a use into a vector. The mean squared distance between two words is about 1."""

    #: The words that count as contexts.
    contexts: pd.Index
    #: A vector for each context that stands to the left, and below them for each that stands to the right.
    table: np.ndarray
    #: How many words on each side make a use's context.
    window: int
    #: The words from which the axes and the units' styles are found.
    sample: pd.Index

    def batches(self, units: Units, words: pd.Index, threads: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield what `mean_contexts` returns for one batch of words after another, ready to be compared.

        The units' styles are taken out, and a word whose contexts scatter wildly is reined in.
        """
        vectors, uses = self.mean_contexts(units, self.sample, threads)
        weights = unit_weights(uses)
        _, style = _take_out_means_and_style(vectors, weights)
        most_scatter = max(_MOST_OVER_TYPICAL * np.median(_scatter(vectors, weights)), _HARMLESS_SCATTER)
        del vectors
        batch_size = _VECTORS_AT_ONCE // len(units)
        for start in range(0, len(words), batch_size):
            vectors, uses = self.mean_contexts(units, words[start : start + batch_size], threads)
            vectors -= style
            _rein_in(vectors, unit_weights(uses), most_scatter)
            yield vectors, uses
            del vectors  # or two batches would be in memory at once

    def mean_contexts(self, units: Units, words: pd.Index, threads: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each word's mean context in each unit, as words × units × dimensions, and its uses there."""
        vectors = np.zeros((len(words), len(units), self.table.shape[1]), np.float32)
        uses = np.zeros((len(words), len(units)), np.float32)
        texts = [
            (index, index.rows(words), index.rows(self.contexts), sentences)
            for index, sentences in zip(units.indexes, units.sentences, strict=True)
        ]

        def fill(unit: int) -> None:
            sums = np.zeros_like(vectors[:, unit])
            for index, word_rows, context_rows, sentences in texts:
                for tokens, bounds in _in_blocks(index, sentences[unit]):
                    near, counts = self._count_contexts(word_rows[tokens], context_rows[tokens], bounds, len(words))
                    sums += near @ self.table
                    uses[:, unit] += counts
            vectors[:, unit] = sums / np.maximum(uses[:, unit], 1)[:, None]

        in_threads(fill, range(len(units)), threads)
        return vectors, uses

    def _count_contexts(
        self, word: np.ndarray, context: np.ndarray, bounds: np.ndarray, word_count: int
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """Count each word's contexts in some sentences, as words × rows of `table`, and its uses there.

        A nearer context counts more.

        Args:
            word: For each token, its word's row in the result, or -1 if it is not wanted.
            context: For each token, its row in either half of `table`, or -1 if it is too rare.
            bounds: Where the sentences lie among the tokens.
            word_count: The number of rows in the result.
        """
        window = self.window
        half = len(self.table) // 2
        offsets = np.array([*range(-window, 0), *range(1, window + 1)])
        nearness = np.abs(offsets).astype(np.float32) ** -0.5
        to_own_half = np.where(offsets > 0, half, 0).astype(np.int32)
        # Sentences are set a window apart, so that none reaches into the next. A half's last row is the one of zeros.
        places = np.arange(len(word)) + window * np.repeat(np.arange(1, len(bounds)), np.diff(bounds))
        text = np.full(len(word) + window * len(bounds), half - 1, np.int32)
        text[places] = context % half
        wanted = np.flatnonzero(word >= 0)
        uses = np.bincount(word[wanted], minlength=word_count)
        by_word = wanted[np.argsort(word[wanted], kind="stable")]
        near = text[places[by_word, None] + offsets] + to_own_half
        pointers = np.append(0, np.cumsum(uses) * len(offsets)).astype(np.int32)
        shape = (word_count, len(self.table))
        return sparse.csr_array((np.tile(nearness, len(near)), near.ravel(), pointers), shape), uses


def fit_context_space(units: Units, words: pd.Index, dim: int, window: int, workspace: Workspace) -> ContextSpace:
    """Learn the space in which the words' contexts are compared. It is cached.

    Nothing here depends on a unit's period or year, so the units can be permuted without doing it again.

    Args:
        units: The texts and their units.
        words: The words that will be compared, most frequent first.
        dim: The number of dimensions of a mean context.
        window: How many words on each side make a use's context.
        workspace: The job's cache, seed and threads.
    """
    counts = pooled_counts(units.indexes)
    counts = counts[counts >= MIN_CONTEXT_COUNT]
    sample = words[_FITTED_SAMPLE] if len(words) > _MOST_FITTED else words

    def build(folder: Path) -> None:
        embedding = _embed_context_words(units.indexes, counts, workspace)
        # A word to the left and the same word to the right are different contexts.
        table = scipy.linalg.block_diag(embedding, embedding)
        vectors, uses = ContextSpace(counts.index, table, window, sample).mean_contexts(
            units, sample, workspace.threads
        )
        np.save(folder / "table.npy", table @ _axes(vectors, unit_weights(uses), dim))

    key = (fit_context_space, units, sample.tolist(), dim, window, workspace.seed)
    table = np.load(workspace.cache.entry("contexts", key, build) / "table.npy")
    return ContextSpace(counts.index, table, window, sample)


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


def _in_blocks(index: Index, sentences: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some sentences of a text in blocks of bounded size, each as its tokens and its sentences' bounds."""
    ends = np.cumsum(index.bounds[sentences + 1] - index.bounds[sentences])
    starts = np.flatnonzero(np.diff(ends // _TOKENS_AT_ONCE, prepend=-1))
    for start, end in itertools.pairwise([*starts, len(sentences)]):
        stop_if_cancelled()
        yield index.gather(sentences[start:end])


def _take_out_means_and_style(vectors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Subtract from `vectors` each word's mean and then each unit's style, and return those two.

    A unit's style is what it adds to the contexts of all words alike, such as its spelling or its subject.
    """
    means = weighted_mean(vectors, weights)
    vectors -= means[:, None]
    style = weighted_mean(vectors.transpose(1, 0, 2), weights.T)
    vectors -= style
    return means, style


def _scatter(residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return how far each word's units lie from its mean, squared. The weights make it alike at any frequency."""
    squares = np.einsum("wud,wud->wu", residuals, residuals)
    return (weights * squares).sum(axis=1) / np.maximum(np.count_nonzero(weights, axis=1) - 1, 1)


def _rein_in(vectors: np.ndarray, weights: np.ndarray, most_scatter: float) -> None:
    """Draw the units of each word that scatters by more than `most_scatter` towards its mean, the more the wilder.

    Such a word stands in text that the space does not fit, such as a passage in another language. A size counts in
    the spread of ordinary words, so that its mere noise would pass for a vast change. Its p-value stays as it is.
    """
    means = weighted_mean(vectors, weights)[:, None]
    vectors -= means
    vectors *= (most_scatter / np.maximum(_scatter(vectors, weights), most_scatter))[:, None, None]
    vectors += means


def _axes(vectors: np.ndarray, weights: np.ndarray, dim: int) -> np.ndarray:
    """Return `dim` axes to project contexts onto. It overwrites `vectors`.

    The axes are those on which words differ most from each other and least from unit to unit, stretched by that ratio.
    A new meaning moves a word along them, and a book's names and habits move it along the others.
    """
    means, _ = _take_out_means_and_style(vectors, weights)
    vectors *= np.sqrt(weights)[..., None]
    residuals = vectors.reshape(-1, vectors.shape[2])
    within = (residuals.T @ residuals).astype(float) / np.count_nonzero(weights)
    between = np.cov(means.T, bias=True)
    ridge = 1e-4 * (within.trace() + between.trace()) / len(within) + 1e-12
    ratios, axes = scipy.linalg.eigh(between, within + ridge * np.eye(len(within)))
    # `eigh` puts the largest ratios last.
    ratios = np.maximum(ratios[::-1][:dim], 1e-12)
    axes = axes[:, ::-1][:, :dim]
    # The few words of passages in another language lie so far from all others that their axis would outweigh the
    # rest together. So one of the leading axes counts only as far as ordinary words differ on it too.
    places = means @ axes
    ordinary = np.quantile(np.square(places - np.median(places, axis=0)), _ORDINARY_SHARE, axis=0)
    spreads = np.minimum(ratios, np.maximum(_MOST_OVER_ORDINARY * ordinary, ratios[:_LEADING_AXES][-1]))
    return (axes * spreads / np.sqrt(ratios * max(2 * spreads @ spreads, 1e-12))).astype(np.float32)
