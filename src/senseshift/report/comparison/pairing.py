"""Tests between the rows of a table, on one data set or over several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from senseshift.errors import InputError
from senseshift.stats.paired import chi_square_p, holm, paired_p, sign_flip_p
from senseshift.stats.rankings import Rankings, ranking_test
from senseshift.task import Outcomes

DATA_DIFFER = "their data differ"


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
    #: How many times the run divided its examples anew, and tested them again.
    trials: int
    items: NDArray[np.uint64]
    units: NDArray[np.uint64]
    #: For each item, a hash that it has whatever its fold, by which it is known again in another column of a table.
    identities: NDArray[np.uint64]
    correct: NDArray[np.int64]
    #: For each metric that is tested word by word, the `gold` and the `score` of the words that have both.
    scored: Mapping[str, pd.DataFrame]


#: The answers of two rows' runs on one data set.
Meeting = tuple[Sequence[Answers], Sequence[Answers]]
#: The answers of two runs that met the same data and folds, for each seed.
_Seeds = list[tuple[Answers, Answers]]


@dataclass(frozen=True)
class PairedTest:
    """The result of testing whether two rows differ in one metric."""

    #: The first row's figure less the second's, on the items that both answered, as a mean over the paired seeds and
    #: then over the data sets.
    difference: float
    #: How many seeds were paired, in the data set that has fewest.
    seeds: int
    #: How many items both rows answered, as a mean over the seeds.
    shared: int
    #: How many items only one of them answered.
    unshared: int
    p: float
    chi_square_p: float | None = None
    #: Over how many data sets the rows were tested.
    sets: int = 1


@dataclass(frozen=True)
class UnpairedTest:
    """The chi-square test of two rows' accuracy on the same data, where their answers cannot be paired."""

    difference: float
    #: How many items each row answered, as a mean over its seeds.
    sizes: tuple[int, int]
    chi_square_p: float


@dataclass(frozen=True)
class MetricTests:
    """All tests of one metric. Each mapping's keys are the positions of two rows."""

    tests: Mapping[tuple[int, int], PairedTest] = field(default_factory=dict)
    #: Each test's p after Holm's correction for all these tests.
    holm: Mapping[tuple[int, int], float] = field(default_factory=dict)
    #: For each pair that has no paired test, the reason.
    untested: Mapping[tuple[int, int], str] = field(default_factory=dict)
    #: The chi-square tests of those among them that can have one.
    unpaired: Mapping[tuple[int, int], UnpairedTest] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Mapping[tuple[int, int], PairedTest | str]) -> "MetricTests":
        """Sort the results of `paired_test` into tests and reasons, and correct the tests' p-values together."""
        tests = {pair: result for pair, result in results.items() if isinstance(result, PairedTest)}
        untested = {pair: result for pair, result in results.items() if isinstance(result, str)}
        corrected = dict(zip(tests, holm([test.p for test in tests.values()]), strict=True)) if tests else {}
        return cls(tests, corrected, untested)


class _SharedItems(NamedTuple):
    """The items that two runs both answered."""

    #: Whether each run got each of them right.
    first: NDArray[np.int64]
    second: NDArray[np.int64]
    units: NDArray[np.uint64]
    identities: NDArray[np.uint64]
    #: How many other items only one of the runs answered.
    unshared: int


def read_answers(
    table: pd.DataFrame, outcomes: Outcomes, seed: str | None, data: str, folds: str, trials: int
) -> Answers:
    """Turn a run's table of outcomes, as `read_tsv` gives it, into answers that can be paired.

    `outcomes` says which columns name an item and its unit. A table that repeats an item is refused.
    """
    judged = table[table.correct != ""] if outcomes.accuracy else table.assign(correct="").head(0)
    item = outcomes.item
    # A word is the same in every data set, but an example's id holds only in its own.
    identity = judged[item] if item == [outcomes.unit] else judged[item[:1]].assign(data=data)
    items, units, identities = (
        pd.util.hash_pandas_object(columns, index=False).to_numpy()
        for columns in (judged[item], judged[outcomes.unit], identity)
    )
    order = np.argsort(items)
    if len(pd.unique(items)) < len(items):
        raise InputError(f"A run's results repeat the same {' and '.join(item)}. Run it again with force=true.")
    correct = judged.correct.astype(float).to_numpy(dtype=np.int64)
    scored = {}
    for metric, (gold, score) in outcomes.by_word.items():
        if {gold, score} <= set(table):
            both = table[(table[gold] != "") & (table[score] != "")].set_index(item)
            scored[metric] = pd.DataFrame({"gold": both[gold].map(float), "score": both[score].map(float)})
    return Answers(seed, data, folds, trials, items[order], units[order], identities[order], correct[order], scored)


def paired_test(meetings: Sequence[Meeting], outcomes: Outcomes, metric: str) -> PairedTest | str:
    """Test two rows seed by seed, in their mean over some data sets, or give the reason why they cannot be tested."""
    sets = []
    for first, second in meetings:
        pairs = [(a, b) for a in first for b in second if a.data == b.data]
        if not pairs:
            return DATA_DIFFER
        same_seed = [(a, b) for a, b in pairs if a.seed == b.seed or None in (a.seed, b.seed)]
        if not same_seed:
            return "they have no seed in common"
        same_folds = [(a, b) for a, b in same_seed if a.folds == b.folds]
        if not same_folds:
            return f"their {outcomes.folds_are} differ"
        sets.append(same_folds)
    return _accuracy_test(sets) if metric == outcomes.accuracy else _word_test(sets, outcomes, metric)


def unpaired_test(first: Sequence[Answers], second: Sequence[Answers]) -> UnpairedTest:
    """Test two rows' accuracy by chi-square, each on all of its own items, whatever its folds and seeds."""
    shares = [float(np.mean([run.correct.mean() for run in row])) for row in (first, second)]
    sizes = [float(np.mean([len(run.correct) for run in row])) for row in (first, second)]
    # Seeds and trials test the same examples again, so the table has the size of one of them.
    totals = [sizes[0] / first[0].trials, sizes[1] / second[0].trials]
    rights = [round(share * total) for share, total in zip(shares, totals, strict=True)]
    p = chi_square_p(rights[0], rights[1], round(totals[0]), round(totals[1]))
    return UnpairedTest(shares[0] - shares[1], (round(sizes[0]), round(sizes[1])), p)


def _word_test(sets: Sequence[_Seeds], outcomes: Outcomes, metric: str) -> PairedTest | str:
    """Test a metric on the words that both rows scored, or say why that cannot be done."""
    rankings = []
    weights = []
    sizes = []
    for pairs in sets:
        counts = []
        for first, second in pairs:
            one = first.scored.get(metric)
            other = second.scored.get(metric)
            if one is None or other is None:
                return "the scores of one of them were not recorded"
            both = one.join(other["score"].rename("other"), how="inner").sort_index()
            if both["gold"].nunique() > (1 if metric in outcomes.rankings else 0):
                rankings.append(Rankings(both.index.to_numpy(), *both.to_numpy().T))
                counts.append((len(both), len(one) + len(other) - 2 * len(both)))
        if not counts:
            return "the words that both scored do not differ in their gold"
        weights += [1 / len(counts)] * len(counts)
        sizes.append((len(counts), *np.mean(counts, axis=0)))
    seeds, shared, unshared = np.transpose(sizes)
    difference, p = ranking_test("mean" if metric in outcomes.means else metric, rankings, weights)
    return PairedTest(
        difference, int(seeds.min()), round(shared.sum()), int(np.ceil(unshared.sum())), p, sets=len(sets)
    )


def _accuracy_test(sets: Sequence[_Seeds]) -> PairedTest | str:
    """Test accuracy on the items that both rows answered, or say why that cannot be done."""
    shared = [[items for a, b in pairs if len((items := _shared_items(a, b)).first)] for pairs in sets]
    if not all(shared):
        return "they have no test example in common"
    differences = [np.mean([(seed.first - seed.second).mean() for seed in seeds]) for seeds in shared]
    total = sum(np.mean([len(seed.first) for seed in seeds]) for seeds in shared)
    unshared = sum(np.mean([seed.unshared for seed in seeds]) for seeds in shared)
    chi_square = None
    if len(sets) > 1:
        p = sign_flip_p(_leads_by_unit(shared))
    else:
        # More seeds or trials bring no more examples: a unit's differences are pooled, and chi-square sees one of each.
        columns = zip(*((seed.first, seed.second, seed.units) for seed in shared[0]), strict=True)
        first, second, units = map(np.concatenate, columns)
        p = paired_p(first, second, units)
        repeats = len(shared[0]) * sets[0][0][0].trials
        chi_square = chi_square_p(*(round(count / repeats) for count in (first.sum(), second.sum(), len(first))))
    seeds = min(map(len, shared))
    return PairedTest(
        float(np.mean(differences)), seeds, round(total), int(np.ceil(unshared)), p, chi_square, len(sets)
    )


def _shared_items(a: Answers, b: Answers) -> _SharedItems:
    """Join two runs' answers by item."""
    shared, in_a, in_b = np.intersect1d(a.items, b.items, assume_unique=True, return_indices=True)
    unshared = len(a.items) + len(b.items) - 2 * len(shared)
    return _SharedItems(a.correct[in_a], b.correct[in_b], a.units[in_a], a.identities[in_a], unshared)


def _leads_by_unit(sets: Sequence[Sequence[_SharedItems]]) -> np.ndarray:
    """Return what each unit adds to the first row's lead in accuracy, summed over the data sets.

    Two columns of a table may hold the same items, as two protocols on one corpus do. Units that share an item are
    not independent, and so count as one.
    """
    items = pd.concat(
        pd.DataFrame({"set": number, "unit": seed.units, "identity": seed.identities}).assign(
            lead=(seed.first - seed.second) / (len(seed.first) * len(seeds))
        )
        for number, seeds in enumerate(sets)
        for seed in seeds
    )
    units = items.groupby(["set", "unit"]).ngroup().to_numpy()
    identities = items.groupby("identity").ngroup().to_numpy() + units.max() + 1
    links = scipy.sparse.coo_array((np.ones(len(items)), (units, identities)), shape=(identities.max() + 1,) * 2)
    _, joined = scipy.sparse.csgraph.connected_components(links, directed=False)
    return np.bincount(joined[units], weights=items["lead"])
