"""SGNS updates by senseshift's own kernel."""

import itertools
import math

import numpy as np

from senseshift.change.models.sgns import fast_kernel
from senseshift.change.models.sgns.objective import Objective
from senseshift.change.models.sgns.simd import WIDTH
from senseshift.threads import in_threads

_ALIGNMENT = 64


class FastEngine:
    """Trains with the compiled kernel."""

    def __init__(self, objective: Objective, dim: int, workers: int, seed: int) -> None:
        self._objective, self._stride = objective, math.ceil(dim / WIDTH) * WIDTH
        self._keep = objective.keep_probabilities()
        self._noise = fast_kernel.alias_table(objective.noise_probabilities())
        self._states = [
            np.random.SeedSequence([seed, worker]).generate_state(1, np.uint64) for worker in range(workers)
        ]

    def hold(self, matrix: np.ndarray) -> np.ndarray:
        """Rows are aligned, and padded to whole vectors with zeros that stay zero."""
        size = len(matrix) * self._stride
        memory = np.zeros(size + _ALIGNMENT, np.float32)
        start = -memory.ctypes.data % _ALIGNMENT // memory.itemsize
        held = memory[start : start + size].reshape(len(matrix), self._stride)[:, : matrix.shape[1]]
        held[:] = matrix
        return held

    def train(
        self,
        tokens: np.ndarray,
        bounds: np.ndarray,
        vectors: np.ndarray,
        contexts: np.ndarray,
        rates: tuple[float, float],
    ) -> None:
        assert vectors.strides[0] == contexts.strides[0] == 4 * self._stride, "the matrices must come from `hold`"
        flat = [np.lib.stride_tricks.as_strided(one, (len(one) * self._stride,), (4,)) for one in (vectors, contexts)]
        objective = self._objective
        cuts = np.linspace(0, len(bounds) - 1, len(self._states) + 1).astype(int)
        shares = [
            (bounds[a : b + 1], state)
            for (a, b), state in zip(itertools.pairwise(cuts), self._states, strict=True)
            if a < b
        ]

        def work(share: tuple[np.ndarray, np.ndarray]) -> None:
            settings = self._stride, objective.window, objective.negative, self._keep, self._noise, rates
            fast_kernel.train(tokens, share[0], flat[0], flat[1], *settings, share[1])

        in_threads(work, shares, len(shares))
