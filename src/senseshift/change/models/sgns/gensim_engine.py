"""The engine that makes the SGNS updates with gensim.

This is the one file of `change` that uses attributes which gensim does not document, `syn1neg` and
`min_alpha_yet_reached`. They are why pyproject.toml has an upper bound on gensim.
"""

import itertools

import numpy as np
from gensim.models import Word2Vec

from senseshift.change.models.sgns.objective import Objective


class GensimEngine:
    """Trains with gensim's `Word2Vec`, on matrices that the caller owns. It is the reference for the fast engine."""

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

    def lay_out(self, matrix: np.ndarray) -> np.ndarray:
        """Return a plain copy of a matrix, which is all that gensim needs."""
        return matrix.copy()

    def train(
        self,
        tokens: np.ndarray,
        bounds: np.ndarray,
        vectors: np.ndarray,
        contexts: np.ndarray,
        rates: tuple[float, float],
    ) -> None:
        """Update both matrices in place by one pass over some sentences. `Engine.train` describes the arguments."""
        words = self._words[tokens].tolist()
        sentences = [words[start:end] for start, end in itertools.pairwise(bounds.tolist())]
        self._model.wv.vectors = vectors
        self._model.syn1neg = contexts
        # gensim warns whenever a call starts above the rate at which the last one ended.
        self._model.min_alpha_yet_reached = float("inf")
        self._model.train(sentences, total_words=len(words), epochs=1, start_alpha=rates[0], end_alpha=rates[1])
