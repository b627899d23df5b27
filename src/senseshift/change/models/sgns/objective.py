"""The objective of skip-gram with negative sampling, and what an engine must do to train it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Objective:
    """A vocabulary with its counts, and the settings of `Sgns` that say which pairs of words are trained."""

    words: list[str]
    counts: np.ndarray
    window: int
    negative: int
    negative_exponent: float
    sample: float

    def keep_probabilities(self) -> np.ndarray:
        """Return the chance that a token of each word is kept, under word2vec's subsampling of frequent words."""
        if not self.sample:
            return np.ones(len(self.counts))
        rarity = self.sample * self.counts.sum() / self.counts
        return np.minimum(np.sqrt(rarity) + rarity, 1.0)

    def noise_probabilities(self) -> np.ndarray:
        """Return the chance of each word to be drawn as a negative sample."""
        weights = self.counts**self.negative_exponent
        return weights / weights.sum()


class Engine(Protocol):
    """Updates word and context vectors from sentences. `Sgns` decides what is trained, and when."""

    def lay_out(self, matrix: np.ndarray) -> np.ndarray:
        """Return a copy of a matrix of vectors, laid out in memory as `train` needs it."""

    def train(
        self,
        tokens: np.ndarray,
        bounds: np.ndarray,
        vectors: np.ndarray,
        contexts: np.ndarray,
        rates: tuple[float, float],
    ) -> None:
        """Update both matrices in place from some sentences.

        Args:
            tokens: The sentences' words, as rows of the vocabulary.
            bounds: Where each sentence starts in `tokens`, and where the last one ends.
            vectors: The word vectors, from `lay_out`.
            contexts: The context vectors, from `lay_out`.
            rates: The learning rate at the first token and at the last.
        """


class LossProbe:
    """Measures the loss on a fixed sample of training pairs, drawn from some sentences.

    gensim's own running loss would not serve, since it stops growing at 2^27.
    """

    #: How many pairs are drawn. Those that cross the end of a sentence are dropped.
    _PAIRS = 4000

    def __init__(self, objective: Objective, tokens: np.ndarray, bounds: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        kept = rng.random(len(tokens)) < objective.keep_probabilities()[tokens]
        sentence = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[kept]
        tokens = tokens[kept]
        # The window's width is drawn for each word, so near neighbours pair more often.
        weights = np.arange(objective.window, 0, -1)
        centre = rng.integers(max(len(tokens), 1), size=self._PAIRS)
        other = centre + 1 + rng.choice(objective.window, self._PAIRS, p=weights / weights.sum())
        is_inside = other < len(tokens)
        centre = centre[is_inside]
        other = other[is_inside]
        together = sentence[centre] == sentence[other]
        self._centres = tokens[centre[together]]
        shape = (len(self._centres), objective.negative)
        noise = rng.choice(len(objective.words), shape, p=objective.noise_probabilities())
        self._contexts = np.column_stack([tokens[other[together]], noise])

    def loss(self, vectors: np.ndarray, contexts: np.ndarray) -> float:
        """Return the mean loss of a sampled pair with its negative samples, under these word and context vectors."""
        scores = np.einsum("pd,pkd->pk", vectors[self._centres], contexts[self._contexts])
        scores[:, 0] *= -1
        return float(np.logaddexp(0, scores).sum() / max(len(scores), 1))
