"""Maps how sure a model is of a sense to how often it is then right."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

_BINS = 10
# The slope stays above 0, so that uses keep their order of confidence.
_LEAST_SLOPE = 0.01


@dataclass(frozen=True)
class Calibration:
    """Corrects the predicted sense's probability by Platt scaling. It never changes which sense is predicted.

    Call it with a model's probabilities to get the corrected ones.
    """

    slope: float
    intercept: float
    #: What a probability of exactly 1 becomes. Such a probability mostly marks a word of one sense,
    #: and would bend the map.
    certain: float

    @classmethod
    def fit(cls, probabilities: ArrayLike, correct: ArrayLike) -> "Calibration":
        """Fit the map to held-out guesses, given their probabilities and whether each was right.

        With few guesses, the map stays near the identity.
        """
        sure = np.asarray(probabilities, dtype=float)
        right = np.asarray(correct, dtype=float)
        is_certain = sure >= 1
        inputs = np.column_stack([_log_odds(sure), np.ones(len(sure))])[~is_certain]
        targets = right[~is_certain]
        identity = np.array([1.0, 0.0])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            # The logistic loss and its gradient, with a penalty for leaving the identity.
            scores = inputs @ weights
            away = weights - identity
            value = np.logaddexp(0, scores).sum() - targets @ scores + away @ away
            return value, inputs.T @ (scipy.special.expit(scores) - targets) + 2 * away

        slope, intercept = scipy.optimize.minimize(
            loss, identity, jac=True, bounds=[(_LEAST_SLOPE, None), (None, None)]
        ).x
        highest = scipy.special.expit(slope * inputs[:, 0].max() + intercept) if len(inputs) else 0
        # One imagined guess, as good as the surest of the others, smooths the accuracy of the certain ones.
        accuracy_when_certain = (right[is_certain].sum() + highest) / (is_certain.sum() + 1)
        certain = max(accuracy_when_certain, highest) if len(sure) else 1
        return cls(float(slope), float(intercept), float(certain))

    def __call__(self, probabilities: ArrayLike) -> np.ndarray:
        """Return the corrected probabilities."""
        sure = np.asarray(probabilities, dtype=float)
        mapped = scipy.special.expit(self.slope * _log_odds(sure) + self.intercept)
        return np.where(sure >= 1, self.certain, mapped)


def calibration_error(probabilities: ArrayLike, correct: ArrayLike) -> float:
    """Return the mean gap between the guesses' probability and their accuracy, over ten equal bins."""
    sure = np.asarray(probabilities, dtype=float)
    right = np.asarray(correct, dtype=float)
    bins = np.minimum((sure * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, weights=sure - right)).sum() / len(sure))


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    return scipy.special.logit(np.clip(probabilities, 1e-6, 1 - 1e-6))
