"""What skip-gram with negative sampling optimises, apart from any engine that does the updates."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Objective:
    """A vocabulary, and the settings that say which pairs are trained."""

    words: list[str]
    counts: np.ndarray
    window: int
    negative: int
    negative_exponent: float
    sample: float

    def keep_probabilities(self) -> np.ndarray:
        """word2vec's subsampling of frequent words."""
        if not self.sample:
            return np.ones(len(self.counts))
        rarity = self.sample * self.counts.sum() / self.counts
        return np.minimum(np.sqrt(rarity) + rarity, 1.0)

    def noise_probabilities(self) -> np.ndarray:
        weights = self.counts**self.negative_exponent
        return weights / weights.sum()


class Engine(Protocol):
    """What makes the updates."""

    def hold(self, matrix: np.ndarray) -> np.ndarray:
        """A copy in the layout that `train` needs."""

    def train(
        self,
        tokens: np.ndarray,
        bounds: np.ndarray,
        vectors: np.ndarray,
        contexts: np.ndarray,
        rates: tuple[float, float],
    ) -> None:
        """Update both matrices in place from some sentences, as the learning rate falls from one rate to the other."""


class LossProbe:
    """The objective on a fixed sample of training pairs. gensim's own running loss stops growing at 2^27."""

    _PAIRS = 4000

    def __init__(self, objective: Objective, tokens: np.ndarray, bounds: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        kept = rng.random(len(tokens)) < objective.keep_probabilities()[tokens]
        sentence, tokens = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[kept], tokens[kept]
        # The window's width is drawn for each word, so near neighbours pair more often.
        weights = np.arange(objective.window, 0, -1)
        centre = rng.integers(max(len(tokens), 1), size=self._PAIRS)
        other = centre + 1 + rng.choice(objective.window, self._PAIRS, p=weights / weights.sum())
        centre, other = centre[other < len(tokens)], other[other < len(tokens)]
        together = sentence[centre] == sentence[other]
        self._centres = tokens[centre[together]]
        shape = (len(self._centres), objective.negative)
        noise = rng.choice(len(objective.words), shape, p=objective.noise_probabilities())
        self._contexts = np.column_stack([tokens[other[together]], noise])

    def loss(self, vectors: np.ndarray, contexts: np.ndarray) -> float:
        """Per pair, with its negatives."""
        scores = np.einsum("pd,pkd->pk", vectors[self._centres], contexts[self._contexts])
        scores[:, 0] *= -1
        return float(np.logaddexp(0, scores).sum() / max(len(scores), 1))
