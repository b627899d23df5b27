"""Confidence intervals."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import binomtest


def bootstrap(
    size: int, statistics: Callable[[np.ndarray], Mapping[str, float]], resamples: int, seed: int
) -> dict[str, float]:
    """95% percentile intervals as `<name>_low` and `<name>_high`. `statistics` gets each draw's positions."""
    rng = np.random.default_rng(seed)
    draws = pd.DataFrame(statistics(rng.integers(size, size=size)) for _ in range(resamples if size > 1 else 0))
    ends = {"low": 0.025, "high": 0.975}
    return {f"{name}_{end}": float(np.quantile(draws[name].dropna(), ends[end])) for name in draws for end in ends}


def accuracy_interval(correct: ArrayLike, units: ArrayLike, seed: int) -> dict[str, float]:
    """From resampling whole units. One unit alone gives no interval."""
    unit = np.unique(np.asarray(units), return_inverse=True)[1]
    right, total = np.bincount(unit, weights=np.asarray(correct, dtype=float)), np.bincount(unit)
    return bootstrap(len(total), lambda draw: {"accuracy_micro": right[draw].sum() / total[draw].sum()}, 2000, seed)


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share, which stays between 0 and 1 however small the sample."""
    interval = binomtest(int(count), total).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)
