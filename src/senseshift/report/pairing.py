"""Paired tests of accuracy between the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.signal import fftconvolve
from scipy.stats import binom

from senseshift.errors import InputError
from senseshift.stats.paired import chi_square_p


@dataclass(frozen=True)
class Answers:
    """What one run got right. Items and units are hashes of their names, which join much faster than text."""

    #: None if the answers depend on no seed, given the data and the folds.
    seed: str | None
    data: str
    folds: str
    items: NDArray[np.uint64]
    units: NDArray[np.uint64]
    correct: NDArray[np.int64]


@dataclass(frozen=True)
class PairedTest:
    #: The first row's accuracy less the second's, on the items that both answered, as a mean over the paired seeds.
    difference: float
    seeds: int
    #: Per seed, on average: how many items both answered, and how many only one did.
    shared: int
    unshared: int
    p: float
    chi_square_p: float


def read_answers(outcomes: pd.DataFrame, seed: str | None, data: str, folds: str) -> Answers:
    """The answers in `predictions.tsv` or `gold.tsv`."""
    judged = outcomes[outcomes.correct != ""]
    item, unit = (["id", "fold"], "unit") if "id" in outcomes else (["word"], "word")
    items = pd.util.hash_pandas_object(judged[item], index=False).to_numpy()
    units = pd.util.hash_pandas_object(judged[unit], index=False).to_numpy()
    order = np.argsort(items)
    if len(pd.unique(items)) < len(items):
        raise InputError(f"A run's results repeat the same {' and '.join(item)}. Run it again with force=true.")
    correct = judged.correct.astype(float).to_numpy(dtype=np.int64)
    return Answers(seed, data, folds, items[order], units[order], correct[order])


def paired_test(first: Sequence[Answers], second: Sequence[Answers]) -> PairedTest | str:
    """Test two rows seed by seed, or give the reason why they cannot be tested."""
    pairs = [(a, b) for a in first for b in second if a.data == b.data]
    if not pairs:
        return "their data differ"
    same_seed = [(a, b) for a, b in pairs if a.seed == b.seed or None in (a.seed, b.seed)]
    if not same_seed:
        return "they have no seed in common"
    pairs = [(a, b) for a, b in same_seed if a.folds == b.folds]
    if not pairs:
        return "their folds differ"
    differences, units, counts = [], [], []
    for a, b in pairs:
        shared, in_a, in_b = np.intersect1d(a.items, b.items, assume_unique=True, return_indices=True)
        if len(shared):
            differences.append(a.correct[in_a] - b.correct[in_b])
            units.append(a.units[in_a])
            unshared = len(a.items) + len(b.items) - 2 * len(shared)
            counts.append((a.correct[in_a].sum(), b.correct[in_b].sum(), len(shared), unshared))
    if not counts:
        return "they have no test example in common"
    # More seeds bring no more examples: a unit's differences are pooled, and the chi-square test sees one mean seed.
    by_unit = np.bincount(pd.factorize(np.concatenate(units))[0], weights=np.concatenate(differences))
    right_first, right_second, total, unshared = np.mean(counts, axis=0)
    return PairedTest(
        difference=float(np.mean([seed.mean() for seed in differences])),
        seeds=len(counts),
        shared=round(total),
        unshared=int(np.ceil(unshared)),
        p=sign_flip_p(by_unit.astype(np.int64)),
        chi_square_p=chi_square_p(round(right_first), round(right_second), round(total)),
    )


def sign_flip_p(differences: NDArray[np.int64]) -> float:
    """The exact two-sided p-value that `stats.paired.paired_p` estimates by resampling, for whole-number differences.

    Resampling takes seconds for each pair of large runs, and its smallest p-value, once corrected for a few hundred
    pairs, is above 0.05.
    """
    smaller_side = min(differences[differences > 0].sum(), -differences[differences < 0].sum())
    # The chance of each total of the positive differences under random signs, up to the one observed.
    chances = np.ones(1)
    for size, count in zip(*np.unique(np.abs(differences[differences != 0]), return_counts=True), strict=True):
        of_size = np.zeros(size * count + 1)
        of_size[::size] = binom.pmf(np.arange(count + 1), count, 0.5)
        chances = fftconvolve(chances, of_size[: smaller_side + 1])[: smaller_side + 1]
    return float(np.clip(2 * chances.sum(), 0, 1))
