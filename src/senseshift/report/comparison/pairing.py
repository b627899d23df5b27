"""Paired tests between the rows of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from senseshift.errors import InputError
from senseshift.stats.paired import chi_square_p, holm, paired_p
from senseshift.stats.rankings import Rankings, ranking_test
from senseshift.task import Outcomes


@dataclass(frozen=True)
class Answers:
    """Which items one run got right.

    Items and units are hashes of their names, which join much faster than text. A unit is what was held out whole.
    """

    #: The run's seed, or None if the answers depend on no seed, given the data and the folds.
    seed: str | None
    #: These are the fingerprints of the run's data, and of how it was split.
    data: str
    folds: str
    items: NDArray[np.uint64]
    units: NDArray[np.uint64]
    correct: NDArray[np.int64]
    #: For each ranking metric, the `gold` and the `score` of the items that have both, indexed by item.
    scored: Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class PairedTest:
    """The result of testing whether two rows differ in one metric."""

    #: The first row's figure less the second's, on the items that both answered, as a mean over the paired seeds.
    difference: float
    seeds: int
    #: How many items both rows answered, as a mean over the seeds.
    shared: int
    #: How many items only one of them answered.
    unshared: int
    p: float
    chi_square_p: float | None = None


@dataclass(frozen=True)
class MetricTests:
    """All paired tests of one metric. Each mapping's keys are the positions of two rows."""

    tests: Mapping[tuple[int, int], PairedTest] = field(default_factory=dict)
    #: Each test's p after Holm's correction for all these tests.
    holm: Mapping[tuple[int, int], float] = field(default_factory=dict)
    #: For each pair that could not be tested, the reason.
    untested: Mapping[tuple[int, int], str] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Mapping[tuple[int, int], PairedTest | str]) -> "MetricTests":
        """Sort the results of `paired_test` into tests and reasons, and correct the tests' p-values together."""
        tests = {pair: result for pair, result in results.items() if isinstance(result, PairedTest)}
        untested = {pair: result for pair, result in results.items() if isinstance(result, str)}
        corrected = dict(zip(tests, holm([test.p for test in tests.values()]), strict=True)) if tests else {}
        return cls(tests, corrected, untested)


def read_answers(table: pd.DataFrame, outcomes: Outcomes, seed: str | None, data: str, folds: str) -> Answers:
    """Turn a run's table of outcomes, as `read_tsv` gives it, into answers that can be paired.

    `outcomes` says which columns name an item and its unit. A table that repeats an item is refused.
    """
    judged = table[table.correct != ""]
    item = outcomes.item
    unit = outcomes.unit
    items = pd.util.hash_pandas_object(judged[item], index=False).to_numpy()
    units = pd.util.hash_pandas_object(judged[unit], index=False).to_numpy()
    order = np.argsort(items)
    if len(pd.unique(items)) < len(items):
        raise InputError(f"A run's results repeat the same {' and '.join(item)}. Run it again with force=true.")
    correct = judged.correct.astype(float).to_numpy(dtype=np.int64)
    scored = {}
    for metric, gold in outcomes.rankings.items():
        if {gold, "score"} <= set(table):
            both = table[(table[gold] != "") & (table["score"] != "")].set_index(item)
            scored[metric] = pd.DataFrame({"gold": both[gold].map(float), "score": both["score"].map(float)})
    return Answers(seed, data, folds, items[order], units[order], correct[order], scored)


def paired_test(
    first: Sequence[Answers], second: Sequence[Answers], outcomes: Outcomes, metric: str
) -> PairedTest | str:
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
    return _ranking_test(pairs, metric) if metric in outcomes.rankings else _accuracy_test(pairs)


def _ranking_test(pairs: Sequence[tuple[Answers, Answers]], metric: str) -> PairedTest | str:
    """Test a ranking metric on the words that both rows scored, or say why that cannot be done."""
    seeds = []
    counts = []
    for first, second in pairs:
        one = first.scored.get(metric)
        other = second.scored.get(metric)
        if one is None or other is None:
            return "the scores of one of them were not recorded"
        both = one.join(other["score"].rename("other"), how="inner").sort_index()
        if both["gold"].nunique() > 1:
            seeds.append(Rankings(both.index.to_numpy(), *both.to_numpy().T))
            counts.append((len(both), len(one) + len(other) - 2 * len(both)))
    if not seeds:
        return "the words that both scored do not differ in their gold"
    shared, unshared = np.mean(counts, axis=0)
    difference, p = ranking_test(metric, seeds)
    return PairedTest(difference, len(seeds), round(shared), int(np.ceil(unshared)), p)


def _accuracy_test(pairs: Sequence[tuple[Answers, Answers]]) -> PairedTest | str:
    """Test accuracy on the items that both rows answered, or say why that cannot be done."""
    firsts = []
    seconds = []
    units = []
    counts = []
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
