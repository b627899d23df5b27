"""SGNS updates by gensim: the reference."""

import itertools

import numpy as np
from gensim.models import Word2Vec

from senseshift.change.models.sgns.objective import Objective


class GensimEngine:
    """Trains with gensim."""

    def __init__(self, objective: Objective, dim: int, workers: int, seed: int) -> None:
        self._words = np.array(objective.words, dtype=object)
        self._model = Word2Vec(
            sg=1,  # the default is CBOW
            vector_size=dim,
            window=objective.window,
            negative=objective.negative,
            ns_exponent=objective.negative_exponent,
            sample=objective.sample,
            min_count=1,
            sorted_vocab=0,  # rows must stay in the order of `words`
            workers=workers,
            seed=seed,
        )
        self._model.build_vocab_from_freq(dict(zip(objective.words, objective.counts.tolist(), strict=True)))
        self._model.lifecycle_events = None

    def hold(self, matrix: np.ndarray) -> np.ndarray:
        return matrix.copy()

    def train(
        self,
        tokens: np.ndarray,
        bounds: np.ndarray,
        vectors: np.ndarray,
        contexts: np.ndarray,
        rates: tuple[float, float],
    ) -> None:
        words = self._words[tokens].tolist()
        sentences = [words[start:end] for start, end in itertools.pairwise(bounds.tolist())]
        self._model.wv.vectors, self._model.syn1neg = vectors, contexts
        # gensim warns whenever a call starts above the rate at which the last one ended.
        self._model.min_alpha_yet_reached = float("inf")
        self._model.train(sentences, total_words=len(words), epochs=1, start_alpha=rates[0], end_alpha=rates[1])
