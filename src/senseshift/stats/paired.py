"""Tests of whether two systems differ on the same items."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import scipy
from numpy.typing import ArrayLike

_BATCH = 1000
_MOST_DRAWS = 20_000
# After so many draws as extreme as the real one, p is known to within a tenth of itself (Besag and Clifford 1991).
_ENOUGH = 200
#: For so few units, all their signs are tried.
_MOST_ENUMERATED = 14


def paired_p(first: ArrayLike, second: ArrayLike, units: ArrayLike | None = None) -> float:
    """Return the exact two-sided p-value for equal accuracy, from whether each item is right under each system.

    Items of one unit (a sentence, a document, an example tested in several trials) are not independent, so a
    unit's differences change sign together. With one item per unit, this is McNemar's exact test.
    """
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    if (differences % 1 != 0).any():
        raise ValueError("The exact paired test needs whole-number scores, such as 0 for wrong and 1 for right.")
    if units is not None:
        differences = np.bincount(np.unique(np.asarray(units), return_inverse=True)[1], weights=differences)
    gains = differences[differences > 0].sum()
    losses = -differences[differences < 0].sum()
    if gains == losses:
        return 1.0
    sizes, counts = np.unique(np.abs(differences[differences != 0]).astype(int), return_counts=True)
    return min(2 * _chance_of_at_most(int(min(gains, losses)), sizes, counts), 1.0)


def _chance_of_at_most(total: int, sizes: np.ndarray, counts: np.ndarray) -> float:
    """Return the chance that fair coins that show heads are together worth at most `total`.

    `counts[i]` of the coins are worth `sizes[i]` each, and `total` is below the mean.
    """
    # An FFT loses chances below 1e-16. So bias the coins until `total` is typical, and undo the bias afterwards.
    bias = scipy.optimize.brentq(lambda b: (counts * sizes) @ scipy.special.expit(b * sizes) - max(total, 0.25), -50, 0)
    length = 1 << (2 * total + 1).bit_length()
    chances = np.ones(1)
    for size, count in zip(sizes, counts, strict=True):
        # Convolve with the distribution of what the coins of this size are worth.
        heads = np.arange(min(count, total // size) + 1)
        of_size = np.zeros(total + 1)
        of_size[heads * size] = np.exp(scipy.stats.binom.logpmf(heads, count, scipy.special.expit(bias * size)))
        chances = np.fft.irfft(np.fft.rfft(chances, length) * np.fft.rfft(of_size, length))[: total + 1]
    scale = np.exp(counts @ (np.logaddexp(0, bias * sizes) - np.log(2)) - bias * total)
    return float(scale * (chances @ np.exp(bias * np.arange(total, -1, -1))))


def sign_flip_p(leads: ArrayLike) -> float:
    """Return the two-sided p-value for a sum of 0, from what each independent unit adds to one system's lead."""
    leads = np.round(np.asarray(leads, dtype=float), 14)
    leads = leads[leads != 0]
    if len(leads) <= _MOST_ENUMERATED:
        sums = np.array(list(product([1.0, -1.0], repeat=len(leads)))) @ leads
        return float(np.mean(np.abs(sums) >= abs(leads.sum()) - 1e-9))
    # Most units add one of a few amounts, so it is enough to draw how many of each keep their sign.
    sizes, counts = np.unique(np.abs(leads), return_counts=True)

    def draw(rng: np.random.Generator, draws: int) -> np.ndarray:
        positive = rng.binomial(counts, 0.5, (draws, len(sizes)))
        return (2 * positive - counts) @ sizes

    return drawn_p(leads.sum(), draw)


def drawn_p(lead: float, draw: Callable[[np.random.Generator, int], np.ndarray]) -> float:
    """Return the two-sided p-value of a lead, given a function that draws so many leads as chance would give them."""
    rng = np.random.default_rng(0)
    draws = 0
    as_extreme = 0
    while draws < _MOST_DRAWS and as_extreme < _ENOUGH:
        as_extreme += int((np.abs(draw(rng, _BATCH)) >= abs(lead) - 1e-9).sum())
        draws += _BATCH
    return (as_extreme + 1) / (draws + 1)


def chi_square_p(right_first: int, right_second: int, total: int, total_second: int | None = None) -> float:
    """Return the p-value of a chi-square test on two systems' numbers of right answers, each out of `total`.

    This is Komiya et al.'s test, on the pooled 2×2 table of right and wrong. It ignores the pairing, so the second
    system may have met other examples, and `total_second` of them.
    """
    total_second = total if total_second is None else total_second
    if right_first * total_second == right_second * total:
        return 1.0
    table = [[right_first, total - right_first], [right_second, total_second - right_second]]
    return float(scipy.stats.chi2_contingency(table, correction=False).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values after Holm's correction, which bounds the chance of any false finding among the tests."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0).tolist()
