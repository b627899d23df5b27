"""Confidence intervals."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

_NORMAL = 1.959963984540054  # the normal distribution's 97.5th percentile
#: The variance of accuracy between typical documents, which lie some 16 points from the mean.
_UNIT_VARIANCE = 0.025
#: That typical variance weighs as much as so many observed units.
_PRIOR_UNITS = 2


def bootstrap(
    size: int, statistics: Callable[[np.ndarray], Mapping[str, float]], resamples: int, seed: int
) -> dict[str, float]:
    """Resample `size` items, and return each statistic's 95% percentile interval as `<name>_low` and `_high`.

    `statistics` gets the positions of one resample's items, and returns its figures by name. One item gives no
    interval.
    """
    if size <= 1:
        return {}
    rng = np.random.default_rng(seed)
    draws = pd.DataFrame(statistics(rng.integers(size, size=size)) for _ in range(resamples))
    ends = {"low": 0.025, "high": 0.975}
    return {f"{name}_{end}": float(np.quantile(draws[name].dropna(), ends[end])) for name in draws for end in ends}


def accuracy_interval(correct: ArrayLike, units: ArrayLike, repeats: float = 1) -> dict[str, float]:
    """Return the 95% interval of accuracy, as `accuracy_micro_low` and `accuracy_micro_high`.

    `correct` has a 0 or 1 for each test, and `units` its sentence or document. `repeats` is how often each example was
    tested. One unit alone gives no interval.

    The interval is Wilson's, at the sample size that the spread between units implies. A few units may agree by luck,
    so their jackknife variance is pooled with that of `_PRIOR_UNITS` typical ones.
    """
    unit = np.unique(np.asarray(units), return_inverse=True)[1]
    right = np.bincount(unit, weights=np.asarray(correct, dtype=float)) / repeats
    sizes = np.bincount(unit) / repeats
    if len(sizes) < 2:
        return {}
    total = sizes.sum()
    accuracy = right.sum() / total
    weights = sizes / total
    variance = max(accuracy * (1 - accuracy), 1e-12)
    without_each = (right.sum() - right) / (total - sizes)
    # Both variances are in units of one test's, so each is the inverse of a sample size.
    observed = (1 - 1 / len(sizes)) * ((without_each - accuracy) ** 2).sum() / variance
    typical = (weights * (1 + (sizes - 1) * min(_UNIT_VARIANCE / variance, 1))).sum() / total
    degrees_of_freedom = max(1 / (weights**2).sum() - 1, 1)
    pooled = max(np.average([observed, typical], weights=[degrees_of_freedom, _PRIOR_UNITS]), 1 / total)
    low, high = wilson_interval(accuracy, 1 / pooled, scipy.stats.t.ppf(0.975, degrees_of_freedom + _PRIOR_UNITS))
    # With one or two errors Wilson's is too short, so it holds Clopper and Pearson's for independent examples.
    hits = right.sum()
    misses = total - right.sum()
    low = np.fmin(low, scipy.stats.beta.ppf(0.025, hits, misses + 1))
    high = np.fmax(high, scipy.stats.beta.ppf(0.975, hits + 1, misses))
    return {"accuracy_micro_low": float(low), "accuracy_micro_high": float(high)}


def wilson_interval(share: ArrayLike, size: ArrayLike, quantile: float = _NORMAL) -> tuple[np.ndarray, np.ndarray]:
    """Return the lower and upper ends of Wilson's interval for a share that was seen in `size` trials.

    It stays between 0 and 1 however small the sample. The default `quantile` makes it a 95% interval.
    """
    share = np.asarray(share, dtype=float)
    pull = quantile**2 / np.asarray(size, dtype=float)
    centre = share + pull / 2
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low = np.where(share == 0, 0, (centre - half) / (1 + pull))
    high = np.where(share == 1, 1, (centre + half) / (1 + pull))
    return low, high
