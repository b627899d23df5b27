"""Tests of whether two systems differ on the same items."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_RESAMPLES = 9999


def paired_p(first: ArrayLike, second: ArrayLike, units: ArrayLike | None = None) -> float:
    """Two-sided p-value for equal accuracy, from each item's score under each system.

    Items of one unit (a sentence, a document, an example tested in several trials) are not independent, so a
    unit's differences change sign together. With one 0-or-1 item per unit, this is McNemar's exact test.
    """
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    if units is not None:
        differences = np.bincount(np.unique(np.asarray(units), return_inverse=True)[1], weights=differences)
    differences = differences[np.abs(differences) > 1e-12]
    if len(differences) == 0:
        return 1.0
    if np.allclose(np.abs(differences), abs(differences[0])):
        return float(stats.binomtest(int((differences > 0).sum()), len(differences)).pvalue)
    test = stats.permutation_test(
        (differences,),
        np.sum,
        permutation_type="samples",
        n_resamples=_RESAMPLES,
        batch=200,
        random_state=np.random.default_rng(0),
    )
    return float(test.pvalue)


def chi_square_p(right_first: int, right_second: int, total: int) -> float:
    """Komiya et al.'s test: chi-square on the pooled 2×2 table of right and wrong. It ignores the pairing."""
    if right_first == right_second:
        return 1.0
    table = [[right_first, total - right_first], [right_second, total - right_second]]
    return float(stats.chi2_contingency(table, correction=False).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which bounds the chance of any false finding among the tests."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0).tolist()
