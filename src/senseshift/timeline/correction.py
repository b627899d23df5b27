"""Adjusted counts: the true shares that would have given a model's guesses, by how it erred on held-out examples."""

import numpy as np
from scipy.optimize import nnls
from scipy.stats import hypergeom

DRAWS = 4000
_SIGNIFICANT = 0.05
# A period's share of the senses that the model cannot see is known about as well as from so many uses.
_PRIOR_USES = 5


class Correction:
    """Undoes one model's errors on one word. Counts are arrays of periods × senses.

    The senses that the model did not learn to recognise form one class, within which nothing can be corrected.
    """

    def __init__(self, confusion: np.ndarray) -> None:
        """`confusion` counts the held-out examples by right sense and by predicted sense."""
        self.recognised = recognised_in(confusion)
        classes = np.eye(len(confusion))[:, self.recognised]
        self._classes = classes if self.recognised.all() else np.column_stack([classes, ~self.recognised])
        self._confusion = self._classes.T @ confusion @ self._classes
        self._tests = confusion.sum(axis=1)
        #: The classes that the guesses tell of: all, or all but the last.
        self._solved = int(self.recognised.any() and recognised_in(self._confusion)[-1]) + len(self._confusion) - 1

    def adjusted(self, counts: np.ndarray) -> np.ndarray:
        """The counts without errors: none negative, and with each period's total."""
        guessed, solved = counts @ self._classes, self._solved
        rates = _rows_to_one(self._confusion)
        found = guessed.copy()
        for seen, own in zip(guessed, found, strict=True):
            if solved and (total := seen[:solved].sum()):
                weights = 1 / np.sqrt(seen + 1)
                fit = nnls((rates[:solved] * weights).T, (seen - seen[solved:] @ rates[solved:]) * weights)[0]
                own[:solved] = total * fit / fit.sum() if fit.any() else seen[:solved]
        within = _rows_to_one((counts + 1e-9 * self._tests) * ~self.recognised) + self.recognised
        return (found @ self._classes.T * within).round(6)

    def draws(self, counts: np.ndarray) -> np.ndarray:
        """Draws × periods × senses of plausible counts, given the chance in the guesses and in the tests.

        They are not cut off at 0, where an absent sense would pile up. A sense that is not recognised has its class's.
        """
        rng, solved = np.random.default_rng(0), self._solved
        guessed, totals = counts @ self._classes, counts.sum(axis=1, keepdims=True)
        if not solved:
            return np.broadcast_to(totals, (DRAWS, *counts.shape))
        rates, seen = _plausible_shares(self._confusion, rng), _plausible_shares(guessed, rng)
        unseen = np.zeros((DRAWS, len(counts), 0))
        if solved < len(self._confusion):
            usual = np.maximum(_rows_to_one(guessed)[:, -1:], self._confusion[-1].sum() / self._tests.sum())
            usual = usual.clip(1e-6, 1 - 1e-6)
            unseen = rng.beta(_PRIOR_USES * usual, _PRIOR_USES * (1 - usual), (DRAWS, *usual.shape))
        shares = (seen - unseen @ rates[:, solved:])[..., :solved] @ np.linalg.inv(rates[:, :solved, :solved])
        return np.concatenate([shares, unseen], axis=2) @ self._classes.T * totals


def recognised_in(confusion: np.ndarray) -> np.ndarray:
    """Whether each sense was guessed for its own examples more often than for the others, by Fisher's exact test."""
    tests, guesses = confusion.sum(axis=1), confusion.sum(axis=0)
    is_only = (tests > 0) & (confusion.diagonal() == tests.sum())
    return is_only | (hypergeom.sf(confusion.diagonal() - 1, tests.sum(), tests, guesses) < _SIGNIFICANT)


def _plausible_shares(counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Dirichlet draws of each row. Each adds one use of a random class, as a mid-p interval does."""
    added = np.eye(counts.shape[1])[rng.integers(counts.shape[1], size=(DRAWS, len(counts)))]
    return _rows_to_one(rng.standard_gamma(counts + added))


def _rows_to_one(values: np.ndarray) -> np.ndarray:
    totals = values.sum(axis=-1, keepdims=True)
    return values / np.where(totals > 0, totals, 1)
