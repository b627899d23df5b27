"""Paired tests of accuracy between the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from senseshift.errors import InputError
from senseshift.stats.paired import chi_square_p, paired_p
from senseshift.task import Outcomes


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
    """Whether two rows differ in accuracy."""

    #: The first row's accuracy less the second's, on the items that both answered, as a mean over the paired seeds.
    difference: float
    seeds: int
    #: Per seed, on average: how many items both answered, and how many only one did.
    shared: int
    unshared: int
    p: float
    chi_square_p: float


def read_answers(table: pd.DataFrame, outcomes: Outcomes, seed: str | None, data: str, folds: str) -> Answers:
    judged, item, unit = table[table.correct != ""], outcomes.item, outcomes.unit
    items = pd.util.hash_pandas_object(judged[item], index=False).to_numpy()
    units = pd.util.hash_pandas_object(judged[unit], index=False).to_numpy()
    order = np.argsort(items)
    if len(pd.unique(items)) < len(items):
        raise InputError(f"A run's results repeat the same {' and '.join(item)}. Run it again with force=true.")
    correct = judged.correct.astype(float).to_numpy(dtype=np.int64)
    return Answers(seed, data, folds, items[order], units[order], correct[order])


def paired_test(first: Sequence[Answers], second: Sequence[Answers], outcomes: Outcomes) -> PairedTest | str:
    """Test two rows seed by seed, or give the reason why they cannot be tested."""
    pairs = [(a, b) for a in first for b in second if a.data == b.data]
    if not pairs:
        return "their data differ"
    same_seed = [(a, b) for a, b in pairs if a.seed == b.seed or None in (a.seed, b.seed)]
    if not same_seed:
        return "they have no seed in common"
    pairs = [(a, b) for a, b in same_seed if a.folds == b.folds]
    if not pairs:
        return f"their {outcomes.folds_are} differ"
    firsts, seconds, units, counts = [], [], [], []
    for a, b in pairs:
        shared, in_a, in_b = np.intersect1d(a.items, b.items, assume_unique=True, return_indices=True)
        if len(shared):
            firsts.append(a.correct[in_a])
            seconds.append(b.correct[in_b])
            units.append(a.units[in_a])
            unshared = len(a.items) + len(b.items) - 2 * len(shared)
            counts.append((a.correct[in_a].sum(), b.correct[in_b].sum(), len(shared), unshared))
    if not counts:
        return "they have no test example in common"
    # More seeds bring no more examples: a unit's differences are pooled, and the chi-square test sees one mean seed.
    right_first, right_second, total, unshared = np.mean(counts, axis=0)
    return PairedTest(
        difference=float(np.mean([(one - other).mean() for one, other in zip(firsts, seconds, strict=True)])),
        seeds=len(counts),
        shared=round(total),
        unshared=int(np.ceil(unshared)),
        p=paired_p(np.concatenate(firsts), np.concatenate(seconds), np.concatenate(units)),
        chi_square_p=chi_square_p(round(right_first), round(right_second), round(total)),
    )
