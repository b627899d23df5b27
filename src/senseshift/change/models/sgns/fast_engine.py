"""The engine that makes the SGNS updates with senseshift's own compiled kernel."""

import itertools
import math

import numpy as np

from senseshift.change.models.sgns import fast_kernel
from senseshift.change.models.sgns.objective import Objective
from senseshift.simd import WIDTH, aligned_zeros
from senseshift.threads import in_threads


class FastEngine:
    """Trains with the compiled kernel, in `workers` threads that each have their own random numbers."""

    def __init__(self, objective: Objective, dim: int, workers: int, seed: int) -> None:
        self._objective = objective
        self._stride = math.ceil(dim / WIDTH) * WIDTH
        self._keep = objective.keep_probabilities()
        self._noise = fast_kernel.alias_table(objective.noise_probabilities())
        self._states = [
            np.random.SeedSequence([seed, worker]).generate_state(1, np.uint64) for worker in range(workers)
        ]

    def lay_out(self, matrix: np.ndarray) -> np.ndarray:
        """Return a copy of a matrix whose rows are aligned in memory, and padded with zeros to whole SIMD vectors."""
        copy = aligned_zeros(len(matrix), self._stride)[:, : matrix.shape[1]]
        copy[:] = matrix
        return copy

    def train(
        self,
        tokens: np.ndarray,
        bounds: np.ndarray,
        vectors: np.ndarray,
        contexts: np.ndarray,
        rates: tuple[float, float],
    ) -> None:
        """Update both matrices in place by one pass over some sentences. `Engine.train` describes the arguments."""
        assert vectors.strides[0] == contexts.strides[0] == 4 * self._stride, "the matrices must come from `lay_out`"
        cuts = np.linspace(0, len(bounds) - 1, len(self._states) + 1).astype(int)
        shares = [
            (bounds[first : last + 1], state)
            for (first, last), state in zip(itertools.pairwise(cuts), self._states, strict=True)
            if first < last
        ]

        def work(share: tuple[np.ndarray, np.ndarray]) -> None:
            own_bounds, state = share
            fast_kernel.train(
                tokens,
                own_bounds,
                self._flat(vectors),
                self._flat(contexts),
                self._stride,
                self._objective.window,
                self._objective.negative,
                self._keep,
                self._noise,
                rates,
                state,
            )

        in_threads(work, shares, len(shares))

    def _flat(self, matrix: np.ndarray) -> np.ndarray:
        """Return a view of a matrix from `lay_out` as one row, with its padding."""
        return np.lib.stride_tricks.as_strided(matrix, (len(matrix) * self._stride,), (matrix.itemsize,))
