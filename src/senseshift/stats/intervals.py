"""Confidence intervals."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

_NORMAL = 1.959963984540054  # the normal distribution's 97.5th percentile
#: The accuracy of a typical document lies some 16 points from the mean.
_UNIT_VARIANCE = 0.025
_PRIOR_UNITS = 2


def bootstrap(
    size: int, statistics: Callable[[np.ndarray], Mapping[str, float]], resamples: int, seed: int
) -> dict[str, float]:
    """95% percentile intervals as `<name>_low` and `<name>_high`. `statistics` gets each draw's positions."""
    rng = np.random.default_rng(seed)
    draws = pd.DataFrame(statistics(rng.integers(size, size=size)) for _ in range(resamples if size > 1 else 0))
    ends = {"low": 0.025, "high": 0.975}
    return {f"{name}_{end}": float(np.quantile(draws[name].dropna(), ends[end])) for name in draws for end in ends}


def accuracy_interval(correct: ArrayLike, units: ArrayLike, repeats: float = 1) -> dict[str, float]:
    """Wilson's interval at the sample size that the spread between units implies. One unit alone gives none.

    A few units may agree by luck, so their jackknife variance is pooled with that of `_PRIOR_UNITS` typical ones.
    `repeats` is how often each example was tested.
    """
    unit = np.unique(np.asarray(units), return_inverse=True)[1]
    right, sizes = np.bincount(unit, weights=np.asarray(correct, dtype=float)) / repeats, np.bincount(unit) / repeats
    if len(sizes) < 2:
        return {}
    total = sizes.sum()
    accuracy, weights = right.sum() / total, sizes / total
    spread = max(accuracy * (1 - accuracy), 1e-12)
    without_each = (right.sum() - right) / (total - sizes)
    # Both variances are in units of one test's, so each is the inverse of a sample size.
    observed = (1 - 1 / len(sizes)) * ((without_each - accuracy) ** 2).sum() / spread
    typical = (weights * (1 + (sizes - 1) * min(_UNIT_VARIANCE / spread, 1))).sum() / total
    freedom = max(1 / (weights**2).sum() - 1, 1)
    pooled = max(np.average([observed, typical], weights=[freedom, _PRIOR_UNITS]), 1 / total)
    low, high = wilson_interval(accuracy, 1 / pooled, scipy.stats.t.ppf(0.975, freedom + _PRIOR_UNITS))
    # With one or two errors Wilson's is too short, so it holds Clopper and Pearson's for independent examples.
    hits, misses = right.sum(), total - right.sum()
    low, high = (
        np.fmin(low, scipy.stats.beta.ppf(0.025, hits, misses + 1)),
        np.fmax(high, scipy.stats.beta.ppf(0.975, hits + 1, misses)),
    )
    return {"accuracy_micro_low": float(low), "accuracy_micro_high": float(high)}


def wilson_interval(share: ArrayLike, size: ArrayLike, quantile: float = _NORMAL) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of a share, which stays between 0 and 1 however small the sample."""
    share, pull = np.asarray(share, dtype=float), quantile**2 / np.asarray(size, dtype=float)
    centre, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.where(share == 0, 0, (centre - half) / (1 + pull)), np.where(share == 1, 1, (centre + half) / (1 + pull))
