"""Bootstrap intervals."""

import numpy as np
from numpy.typing import ArrayLike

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
