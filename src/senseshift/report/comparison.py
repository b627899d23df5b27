"""Runs as the rows of one table: averaged over seeds only, beside their baselines, and tested in pairs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isfinite

import pandas as pd

from senseshift.errors import InputError
from senseshift.report.baselines import Baseline, change_baselines, wsd_baselines
from senseshift.report.pairing import Answers, PairedTest, paired_test, read_answers
from senseshift.report.varied_settings import (
    describes_task,
    follows_from,
    natural_order,
    short_fingerprints,
    varied_settings,
)
from senseshift.stats.paired import holm


@dataclass(frozen=True)
class RunRecord:
    id: str
    name: str
    #: "change" or "wsd".
    task: str
    #: The flat settings that the run used, `seed` included. One that it did not use is absent.
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    #: Fingerprints: of the data's content, gold included; of the assignment of examples to train, dev and test
    #: (for change, of a control's text and gold); and of the code that ran.
    data: str
    folds: str
    source: str
    #: `read_tsv` of `predictions.tsv` (wsd) or `gold.tsv` (change).
    outcomes: pd.DataFrame | None


@dataclass(frozen=True)
class Row:
    #: All but the seed, with the fingerprints as `data` and `source`. A baseline's name is its `model`.
    settings: Mapping[str, str]
    #: One for each seed. A baseline's are the runs that it was read from, one for each set of folds.
    runs: tuple[RunRecord, ...]
    #: Each metric's value in each of the runs that has it.
    metrics: Mapping[str, list[float]]
    answers: tuple[Answers, ...]
    is_baseline: bool
    #: Rows of one block met the same data and folds, and share their baselines.
    block: int


@dataclass(frozen=True)
class Comparison:
    task: str
    #: The settings that label the rows.
    columns: list[str]
    rows: list[Row]
    #: These three are keyed by a pair of places in `rows`. `holm` corrects each test's p for all the tests.
    tests: Mapping[tuple[int, int], PairedTest]
    holm: Mapping[tuple[int, int], float]
    untested: Mapping[tuple[int, int], str]
    #: Runs left out for repeating an earlier one's settings, data and source.
    repeats: list[RunRecord]


def compare(runs: Sequence[RunRecord]) -> Comparison:
    """Of runs with the same settings, seed, data and source, the first counts."""
    if not runs:
        raise InputError("There are no finished runs to compare. Run `senseshift change` or `senseshift wsd` first.")
    if other := next((run for run in runs if run.task != runs[0].task), None):
        raise InputError(
            f"{runs[0].name} is a {runs[0].task} run and {other.name} is a {other.task} run, and one table holds "
            "one task. Choose runs of one task with sweep=NAME or runs=[ID,ID]."
        )
    groups, repeats = _by_settings(runs)
    columns = _columns([settings for settings, _ in groups])
    groups.sort(key=lambda group: [natural_order(group[0].get(key)) for key in columns])
    blocks = defaultdict(list)
    for settings, seeds in groups:
        blocks[settings["data"], frozenset(run.folds for run in seeds)].append((settings, seeds))
    rows = []
    for block, members in enumerate(blocks.values()):
        models = [_model_row(settings, seeds, block) for settings, seeds in members]
        rows += [*models, *_baseline_rows(models)]
    results = {
        (a, b): _test(rows[a], rows[b]) for a, b in combinations(range(len(rows)), 2) if _rivals(rows[a], rows[b])
    }
    tests = {pair: result for pair, result in results.items() if isinstance(result, PairedTest)}
    untested = {pair: result for pair, result in results.items() if isinstance(result, str)}
    corrected = dict(zip(tests, holm([test.p for test in tests.values()]), strict=True)) if tests else {}
    return Comparison(runs[0].task, columns, rows, tests, corrected, untested, repeats)


def _by_settings(runs: Sequence[RunRecord]) -> tuple[list[tuple[dict[str, str], list[RunRecord]]], list[RunRecord]]:
    groups: defaultdict[frozenset[tuple[str, str]], dict[str | None, RunRecord]] = defaultdict(dict)
    repeats = []
    data, sources = short_fingerprints([run.data for run in runs]), short_fingerprints([run.source for run in runs])
    for run, its_data, its_source in zip(runs, data, sources, strict=True):
        settings = {**run.params, "data": its_data, "source": its_source}
        settings.pop("trainer.devices", None)  # which GPU a job took is no part of its result
        seed = settings.pop("seed", None)
        seeds = groups[frozenset(settings.items())]
        if seed in seeds:
            repeats.append(run)
        seeds.setdefault(seed, run)
    return [
        (dict(settings), [seeds[seed] for seed in sorted(seeds, key=natural_order)])
        for settings, seeds in groups.items()
    ], repeats


def _columns(rows: Sequence[Mapping[str, str]]) -> list[str]:
    params = [{key: value for key, value in row.items() if key not in ("data", "source")} for row in rows]
    columns = varied_settings(params)
    if "model" not in columns:  # it also names the baselines
        columns.insert(sum(map(describes_task, columns)), "model")
    # A fingerprint gets a column where the settings hide that it differs, as after an edit to a corpus or to the code.
    tasks = [tuple(row.get(key) for key in columns if describes_task(key)) for row in rows]
    if not follows_from([row["data"] for row in rows], tasks):
        columns.append("data")
    if not follows_from([row["source"] for row in rows], [row.get("model") for row in rows]):
        columns.append("source")
    return columns


def _model_row(settings: Mapping[str, str], runs: Sequence[RunRecord], block: int) -> Row:
    answers = [
        read_answers(run.outcomes, run.params.get("seed"), run.data, run.folds)
        for run in runs
        if run.outcomes is not None
    ]
    return Row(settings, tuple(runs), _by_metric([run.metrics for run in runs]), tuple(answers), False, block)


def _baseline_rows(models: Sequence[Row]) -> list[Row]:
    shared = frozenset.intersection(*(frozenset(row.settings.items()) for row in models))
    settings = {key: value for key, value in shared if describes_task(key) or key == "data"}
    found: defaultdict[str, dict[str, tuple[RunRecord, Baseline]]] = defaultdict(dict)
    runs = [run for row in models for run in row.runs]
    # Where some models dropped examples, the run that kept most of them speaks for the baselines.
    for run in sorted(runs, key=lambda run: 0 if run.outcomes is None else -len(run.outcomes)):
        read = change_baselines if run.task == "change" else wsd_baselines
        for name, baseline in read(run.metrics, run.outcomes).items():
            found[name].setdefault(run.folds, (run, baseline))
    rows = []
    for name, by_folds in found.items():
        sources = by_folds.values()
        answers = [read_answers(b.outcomes, None, run.data, run.folds) for run, b in sources if b.outcomes is not None]
        metrics = _by_metric([baseline.metrics for _, baseline in sources])
        origins = tuple(run for run, _ in sources)
        rows.append(Row({**settings, "model": name}, origins, metrics, tuple(answers), True, models[0].block))
    return rows


def _by_metric(runs: Sequence[Mapping[str, float]]) -> dict[str, list[float]]:
    values = defaultdict(list)
    for metrics in runs:
        for name, value in metrics.items():
            if isfinite(value):
                values[name].append(value)
    return dict(values)


def _rivals(first: Row, second: Row) -> bool:
    """A baseline is no rival of itself in another block, and the most frequent document names no senses."""
    if first.is_baseline and second.is_baseline and first.block != second.block:
        return False
    return all(not row.is_baseline or {"accuracy", "accuracy_micro"} & set(row.metrics) for row in (first, second))


def _test(first: Row, second: Row) -> PairedTest | str:
    if not all({"accuracy", "accuracy_micro"} & set(row.metrics) for row in (first, second)):
        return "there are no gold labels to be right or wrong about"
    if not (first.answers and second.answers):
        return "the answers of one of them were not recorded"
    return paired_test(first.answers, second.answers, first.runs[0].task)
