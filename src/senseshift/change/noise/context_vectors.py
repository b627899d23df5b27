"""Works out the mean context of each word in each unit of text, in one space for all periods."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import scipy
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from senseshift.change.noise.permutation import unit_weights, weighted_mean
from senseshift.corpus.grouped import GroupedText
from senseshift.index.cooccurrence import count_cooccurrences, positive_pmi
from senseshift.index.period import pooled_counts
from senseshift.memory import return_freed_memory
from senseshift.threads import in_threads, limited_threads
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
#: The embedding is learnt from at most about so many tokens. More would cost much time and memory, and add little.
_MOST_EMBEDDED = 12_000_000
#: How many vectors, of a word in a unit, a batch holds at most.
_VECTORS_AT_ONCE = 1 << 20
#: How many of them one thread works on in one step, so that they stay in the processor's cache.
_VECTORS_IN_STEP = 1 << 13
#: At most so many threads gather contexts. Each steps through the whole text, so more would only wait for each other.
_MOST_READERS = 8

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Units:
    """Some grouped texts, whose groups are joined into units."""

    texts: Sequence[GroupedText]
    #: The number of each group's unit, for the groups of one text after another.
    of_group: np.ndarray

    @classmethod
    def of_single_groups(cls, texts: Sequence[GroupedText]) -> "Units":
        """Make each group of some texts a unit."""
        return cls(texts, np.arange(sum(len(text.documents) for text in texts)))

    def __len__(self) -> int:
        return int(self.of_group.max()) + 1

    def fingerprint(self) -> object:
        """Identify the units for the cache, by their texts and by where those are divided."""
        return list(self.texts), self.of_group

    def dealt(self, hands: int) -> list[list[np.ndarray]]:
        """Deal the units into some hands with about as much text each.

        For each hand and each text, it returns each group's unit if the hand has that, and otherwise -1. A last -1
        stands for the text that is in no group.
        """
        sizes = np.bincount(self.of_group, np.concatenate([text.sizes for text in self.texts]))
        hand_of_unit = np.argsort(np.argsort(-sizes)) % hands
        by_text = np.split(self.of_group, np.cumsum([len(text.documents) for text in self.texts])[:-1])
        return [
            [np.append(np.where(hand_of_unit[units] == hand, units, -1), -1) for units in by_text]
            for hand in range(min(hands, len(sizes)))
        ]


@dataclass(frozen=True)
class ContextSpace:
    """Turns the words around a use into a vector. The mean squared distance between two words is about 1."""

    #: The words that count as contexts.
    contexts: pd.Index
    #: For each context, its vector to the left of a use and that to the right. A last row of zeros stands for none.
    table: np.ndarray
    #: How many words on each side make a use's context.
    window: int
    #: The words from which the axes and the units' styles are found.
    sample: pd.Index

    def summarised(
        self, summarise: Callable[[np.ndarray, np.ndarray], Answer], units: Units, words: pd.Index, threads: int
    ) -> Iterator[Answer]:
        """Yield a function's answers for a few words after another, given what `mean_contexts` returns for them.

        The units' styles are taken out first, and a word whose contexts scatter wildly is reined in.
        """
        vectors, uses = self.mean_contexts(units, self.sample, threads)
        weights = unit_weights(uses)
        _, style = _take_out_means_and_style(vectors, weights)
        most_scatter = max(_MOST_OVER_TYPICAL * np.median(_scatter(vectors, weights)), _HARMLESS_SCATTER)
        del vectors

        def of_step(step: tuple[np.ndarray, np.ndarray]) -> Answer:
            vectors, uses = step
            vectors = np.subtract(vectors, style, order="C")
            _rein_in(vectors, unit_weights(uses), most_scatter)
            return summarise(vectors, uses)

        def of_batch(batch: pd.Index) -> list[Answer]:
            cuts = range(0, len(batch), _VECTORS_IN_STEP // len(units) + 1)[1:]
            vectors, uses = self.mean_contexts(units, batch, threads)
            return in_threads(of_step, list(zip(np.split(vectors, cuts), np.split(uses, cuts), strict=True)), threads)

        batch_size = _VECTORS_AT_ONCE // len(units)
        for start in range(0, len(words), batch_size):
            # The threads are at work already, and would only wait for each other's turn with the library's own.
            with limited_threads(1):
                answers = of_batch(words[start : start + batch_size])
            yield from answers
        return_freed_memory()

    def mean_contexts(self, units: Units, words: pd.Index, threads: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each word's mean context in each unit, as words × units × dimensions, and its uses there.

        A nearer context counts more.
        """
        from senseshift.corpus.kernels import add_contexts
        from senseshift.simd import aligned_zeros

        table = self._padded_table
        # A unit's sums lie together in memory, since its text does.
        sums = aligned_zeros(len(units), len(words), table.shape[2])
        uses = np.zeros((len(units), len(words)), np.int32)
        nearness = np.abs([*range(-self.window, 0), *range(1, self.window + 1)]).astype(np.float32) ** -0.5
        # The -1 of a word that is no context becomes the last row, which is of zeros.
        rows = [(text.rows(words), text.rows(self.contexts) % (len(self.contexts) + 1)) for text in units.texts]

        def fill(hand: list[np.ndarray]) -> None:
            for text, own_rows, unit_of_group in zip(units.texts, rows, hand, strict=True):
                for tokens, bounds, edges, groups in text.blocks():
                    add_contexts(tokens, bounds, edges, unit_of_group[groups], *own_rows, table, nearness, sums, uses)
            for unit in np.setdiff1d(np.concatenate(hand), -1):
                sums[unit] /= np.maximum(uses[unit], 1).astype(np.float32)[:, None]

        in_threads(fill, units.dealt(min(threads, _MOST_READERS)), threads)
        return sums.transpose(1, 0, 2)[..., : self.table.shape[2]], uses.T.astype(np.float32, order="C")

    @cached_property
    def _padded_table(self) -> np.ndarray:
        """The table, with zeros that fill up its dimensions to a number that the compiled loop can take."""
        from senseshift.corpus.kernels import DIMENSIONS_AT_ONCE
        from senseshift.simd import aligned_zeros

        dim = self.table.shape[2]
        padded = aligned_zeros(len(self.table), 2, dim + -dim % DIMENSIONS_AT_ONCE)
        padded[..., :dim] = self.table
        return padded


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
    sample = words[_FITTED_SAMPLE] if len(words) > _MOST_FITTED else words

    def build(folder: Path) -> None:
        contexts, embedding = _embed_context_words(units.texts, workspace)
        return_freed_memory()
        # A word to the left and the same word to the right are different contexts.
        zeros = np.zeros_like(embedding)
        table = np.hstack([embedding, zeros, zeros, embedding]).reshape(len(embedding), 2, -1)
        vectors, uses = ContextSpace(contexts, table, window, sample).mean_contexts(units, sample, workspace.threads)
        (folder / "contexts.json").write_text(json.dumps(contexts.tolist()))
        np.save(folder / "table.npy", np.tensordot(table, _axes(vectors, unit_weights(uses), dim), 1))

    key = (fit_context_space, units, sample.tolist(), dim, window, workspace.seed)
    # The SVD magnifies rounding, which would differ with the number of the library's threads. They gain little here.
    with limited_threads(1):
        folder = workspace.cache.entry("contexts", key, build)
    contexts = pd.Index(json.loads((folder / "contexts.json").read_text()), dtype=object)
    return ContextSpace(contexts, np.load(folder / "table.npy"), window, sample)


def _embed_context_words(texts: Sequence[GroupedText], workspace: Workspace) -> tuple[pd.Index, np.ndarray]:
    """Return the words that count as contexts, and their vectors, by PPMI and SVD over all periods.

    Those of common words are shorter. A last row of zeros stands for rarer words and for the ends of sentences.
    """
    shares = _shares_to_embed(np.array([text.sizes.sum() for text in texts]))
    expected = [text.frequencies * share for text, share in zip(texts, shares, strict=True)]
    counts = pooled_counts(expected, MIN_CONTEXT_COUNT)

    def count(number: int) -> sparse.csr_array:
        text = texts[number]
        return count_cooccurrences(text.sample(shares[number]), text.rows(counts.index), len(counts), _EMBEDDING_WINDOW)

    together: sparse.csr_array = sum(in_threads(count, range(len(texts)), workspace.threads))
    together = positive_pmi(together + together.T, 0.75)
    dim = min(_EMBEDDING_DIM, len(counts))
    left, singular, _ = randomized_svd(together, dim, n_iter=2, random_state=workspace.seed)
    vectors = normalize(left * np.sqrt(singular))
    vectors = normalize(vectors - vectors.mean(axis=0))
    lengths = (_COMMON / (_COMMON + counts / counts.sum())).to_numpy()
    return counts.index, np.vstack([vectors * lengths[:, None], np.zeros(dim)]).astype(np.float32)


def _shares_to_embed(sizes: np.ndarray) -> np.ndarray:
    """Return the share of each text from which the embedding is learnt, given the texts' numbers of tokens.

    If all of them are too much, the largest are cut down to one size, so that a small period keeps its own words.
    """
    ordered = np.sort(sizes)
    # These are the sizes that fill the limit if none of the texts, the smallest, the two smallest ... are left whole.
    levels = (_MOST_EMBEDDED - (np.cumsum(ordered) - ordered)) / np.arange(len(sizes), 0, -1)
    return np.minimum(levels.max() / sizes, 1)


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
    residuals = vectors - weighted_mean(vectors, weights)[:, None]
    scatter = _scatter(residuals, weights)
    is_wild = scatter > most_scatter
    vectors[is_wild] -= (1 - most_scatter / scatter[is_wild, None, None]) * residuals[is_wild]


def _axes(vectors: np.ndarray, weights: np.ndarray, dim: int) -> np.ndarray:
    """Return `dim` axes to project contexts onto. It overwrites `vectors`.

    The axes are those on which words differ most from each other and least from unit to unit, stretched by that ratio.
    A new meaning moves a word along them, and a book's names and habits move it along the others.
    """
    means, _ = _take_out_means_and_style(vectors, weights)
    vectors *= np.sqrt(weights)[..., None]
    residuals = vectors.transpose(1, 0, 2).reshape(-1, vectors.shape[2])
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
