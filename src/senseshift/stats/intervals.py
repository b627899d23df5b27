"""Confidence intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest

_RESAMPLES = 2000


def accuracy_interval(correct: ArrayLike, units: ArrayLike, seed: int) -> tuple[float, float] | None:
    """The 95% percentile interval of accuracy, resampling whole units. One unit alone gives no interval."""
    unit = np.unique(np.asarray(units), return_inverse=True)[1]
    right, total = np.bincount(unit, weights=np.asarray(correct, dtype=float)), np.bincount(unit)
    if len(total) < 2:
        return None
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(total), size=len(total)) for _ in range(_RESAMPLES))
    low, high = np.quantile([right[draw].sum() / total[draw].sum() for draw in draws], [0.025, 0.975])
    return float(low), float(high)


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share, which stays between 0 and 1 however small the sample."""
    interval = binomtest(int(count), total).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)
