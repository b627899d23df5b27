"""Turns runs into the rows of one table: averaged over seeds only, beside their baselines, and tested in pairs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isfinite
from statistics import mean

import pandas as pd

from senseshift.errors import InputError, did_you_mean
from senseshift.report.comparison.pairing import Answers, MetricTests, PairedTest, paired_test, read_answers
from senseshift.report.comparison.settings import (
    describes_task,
    follows_from,
    natural_order,
    short_fingerprints,
    varied_settings,
)
from senseshift.task import Baseline, Metric, Outcomes, Task

#: Which GPU a job took, and who watched it, are no part of a result.
_INCIDENTAL = ("trainer.devices", "trainer.profiler", "trainer.enable_progress_bar", "trainer.enable_model_summary")

_NO_OUTCOMES = Outcomes("", [], "", "", "Items", "", "")


@dataclass(frozen=True)
class RunRecord:
    """What a comparison needs of a stored run."""

    id: str
    name: str
    task: Task
    #: The flat settings that the run used, `seed` included. One that it did not use is absent.
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    #: The fingerprint of the data's content, gold included.
    data: str
    #: The fingerprint of the division into train, dev and test, or for `change` of a control's text and gold.
    folds: str
    #: The fingerprint of the code that ran.
    source: str
    #: The task's file of right and wrong answers, as `read_tsv` gives it.
    outcomes: pd.DataFrame | None

    @property
    def size(self) -> int | None:
        """The run's limit on the training examples of a word, or None if it had none."""
        typed = self.params.get(self.task.size_setting, "null")
        return None if typed == "null" else int(float(typed))


@dataclass(frozen=True)
class ComparisonRow:
    """One row of the table: the runs that differ only in their seed, or a baseline."""

    #: All settings but the seed, with the fingerprints as `data` and `source`. A baseline's name is its `model`.
    settings: Mapping[str, str]
    #: A run for each seed. A baseline's are the runs that it was read from, one for each set of folds.
    runs: tuple[RunRecord, ...]
    #: Each metric's value in each of the runs that has it.
    metrics: Mapping[str, list[float]]
    answers: tuple[Answers, ...]
    is_baseline: bool
    #: Rows of one block met the same data and folds, and share their baselines.
    block: int
    #: Whether a model and a baseline are the same, as `model=mfs` and MFS are. Only the CSV then shows the baseline.
    has_twin: bool = False

    @property
    def is_shown(self) -> bool:
        """Whether readers see the row. A baseline is hidden if it is among the models anyway."""
        return not (self.is_baseline and self.has_twin)

    def interval(self, metric: str) -> list[float]:
        """Return the two ends of a metric's interval if the row is one run that recorded it, and otherwise nothing."""
        ends = [value for end in ("low", "high") for value in self.metrics.get(f"{metric}_{end}", ())]
        return ends if len(self.runs) == 1 and len(ends) == 2 else []


@dataclass(frozen=True)
class Comparison:
    """The rows of a table, and the tests between them."""

    task: Task
    outcomes: Outcomes
    #: The settings that label the rows.
    columns: list[str]
    rows: list[ComparisonRow]
    #: The table's columns of figures.
    metrics: dict[str, Metric]
    #: The paired tests, by the name of their metric.
    families: Mapping[str, MetricTests]
    #: Runs left out for repeating an earlier one's settings, data and source.
    repeats: list[RunRecord]
    #: For each job that was asked for and has no result, why.
    missing: Sequence[str]

    @property
    def accuracy_tests(self) -> MetricTests:
        """The paired tests of the task's accuracy, which are empty if it was not tested."""
        return self.families.get(self.outcomes.accuracy, MetricTests())


def compare(runs: Sequence[RunRecord], metrics: Sequence[str] = (), missing: Sequence[str] = ()) -> Comparison:
    """Group the runs of one task into a table's rows, add their baselines, and test the rows in pairs.

    Args:
        runs: The finished runs. Of those with the same settings, seed, data and source, the first counts.
        metrics: The metrics to show, in place of the task's usual ones.
        missing: For each job that was asked for and has no result, a sentence that says why.
    """
    if not runs:
        if missing:
            raise InputError("\n".join(["No job has a result to report.", *missing[:5]]))
        raise InputError("There are no finished runs to compare. Run `senseshift change` or `senseshift wsd` first.")
    task = runs[0].task
    if other := next((run for run in runs if run.task is not task), None):
        raise InputError(
            f"A table holds one task, and {runs[0].name} ({task.title}) and {other.name} ({other.task.title}) are "
            "of two. Choose runs of one task with sweep=NAME or runs=[ID,ID]."
        )
    outcomes = task.outcomes or _NO_OUTCOMES
    if not (task.outcomes or any(metric.heading and metric.place == "plot" for metric in task.metrics.values())):
        raise InputError(f"{task.title} have no table to compare. Read each one's report.html, or name other runs.")
    groups, repeats = _group_by_settings(runs)
    columns = _label_columns([settings for settings, _ in groups])
    groups.sort(key=lambda group: [natural_order(group[0].get(key)) for key in columns])
    blocks = defaultdict(list)
    for settings, seeds in groups:
        conditions = (settings["data"], frozenset(run.folds for run in seeds), seeds[0].size)
        blocks[conditions].append((settings, seeds))
    rows = []
    for block, members in enumerate(blocks.values()):
        models = [_model_row(settings, seeds, block, outcomes) for settings, seeds in members]
        baselines = _baseline_rows(models, outcomes)
        rows += [replace(model, has_twin=any(_is_twin(one, model) for one in baselines)) for model in models]
        rows += [replace(one, has_twin=any(_is_twin(one, model) for model in models)) for one in baselines]
    shown = _chosen_metrics(task, rows, metrics) if metrics else _usual_metrics(task, rows)
    families = _test_all_pairs(rows, shown, outcomes) if task.outcomes else {}
    return Comparison(task, outcomes, columns, rows, shown, families, repeats, missing)


def _test_all_pairs(rows: Sequence[ComparisonRow], shown: Iterable[str], outcomes: Outcomes) -> dict[str, MetricTests]:
    """Test all rival rows in each shown metric that has a paired test, or in accuracy if none has."""
    places = [place for place, row in enumerate(rows) if row.is_shown]
    pairs = [(a, b) for a, b in combinations(places, 2) if _are_rivals(rows[a], rows[b], outcomes)]
    # A baseline ranks nothing, so it is tested only in accuracy.
    model_pairs = [(a, b) for a, b in pairs if not (rows[a].is_baseline or rows[b].is_baseline)]
    rankings = {name for row in rows if not row.is_baseline for name in row.metrics if name in outcomes.rankings}
    testable = [name for name in shown if name in (outcomes.accuracy, *rankings)] or [outcomes.accuracy]
    families = {}
    for name in testable:
        tested = pairs if name == outcomes.accuracy else model_pairs
        families[name] = MetricTests.of({(a, b): _test_rows(rows[a], rows[b], outcomes, name) for a, b in tested})
    return families


def _usual_metrics(task: Task, rows: Sequence[ComparisonRow]) -> dict[str, Metric]:
    """Return those of the task's metrics that say something about these rows."""
    means = [{name: mean(values) for name, values in row.metrics.items()} for row in rows]

    def is_varied(name: str) -> bool:
        found = [(own[name], row.block) for own, row in zip(means, rows, strict=True) if name in own]
        values, blocks = zip(*found, strict=True)
        return not follows_from(values, blocks)

    shown = task.shown(["plot", "table"], means)
    return {name: metric for name, metric in shown.items() if not metric.if_varied or is_varied(name)}


def _chosen_metrics(task: Task, rows: Sequence[ComparisonRow], names: Sequence[str]) -> dict[str, Metric]:
    """Return how to show the metrics that the user named, and refuse one that no row has."""
    recorded = sorted({name for row in rows for name in row.metrics})
    chosen = {}
    for name in names:
        if name not in recorded:
            hint = did_you_mean(name, recorded) or f" They have {', '.join(recorded)}."
            raise InputError(f"These runs have no metric {name}.{hint}")
        metric = task.metrics.get(name, Metric())
        chosen[name] = replace(
            metric, heading=metric.heading or name, place=metric.place if metric.place == "table" else "plot"
        )
    return chosen


def _group_by_settings(
    runs: Sequence[RunRecord],
) -> tuple[list[tuple[dict[str, str], list[RunRecord]]], list[RunRecord]]:
    """Return each distinct set of settings with its runs in order of seed, and the runs that repeat one."""
    groups: defaultdict[frozenset[tuple[str, str]], dict[str | None, RunRecord]] = defaultdict(dict)
    repeats = []
    data = short_fingerprints([run.data for run in runs])
    sources = short_fingerprints([run.source for run in runs])
    for run, its_data, its_source in zip(runs, data, sources, strict=True):
        # Older runs say where a built-in class lived.
        settings = {
            key: value
            for key, value in run.params.items()
            if key not in _INCIDENTAL and not (key.endswith("._target_") and value.startswith("senseshift."))
        }
        settings |= {"data": its_data, "source": its_source}
        seed = settings.pop("seed", None)
        seeds = groups[frozenset(settings.items())]
        if seed in seeds:
            repeats.append(run)
        seeds.setdefault(seed, run)
    grouped = [
        (dict(settings), [seeds[seed] for seed in sorted(seeds, key=natural_order)])
        for settings, seeds in groups.items()
    ]
    return grouped, repeats


def _label_columns(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """Return the settings that label the rows: `model`, and all that tell the rows apart."""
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


def _model_row(settings: Mapping[str, str], runs: Sequence[RunRecord], block: int, outcomes: Outcomes) -> ComparisonRow:
    answers = [
        read_answers(run.outcomes, outcomes, run.params.get("seed"), run.data, run.folds)
        for run in runs
        if run.outcomes is not None
    ]
    metrics = _by_metric([run.metrics for run in runs])
    return ComparisonRow(settings, tuple(runs), metrics, tuple(answers), is_baseline=False, block=block)


def _baseline_rows(models: Sequence[ComparisonRow], outcomes: Outcomes) -> list[ComparisonRow]:
    """Return a row for each baseline that the runs of one block recorded."""
    shared = frozenset.intersection(*(frozenset(row.settings.items()) for row in models))
    settings = {key: value for key, value in shared if describes_task(key) or key == "data"}
    found: defaultdict[str, dict[str, tuple[RunRecord, Baseline]]] = defaultdict(dict)
    runs = [run for row in models for run in row.runs]
    # Where some models dropped examples, the run that kept most of them speaks for the baselines.
    for run in sorted(runs, key=lambda run: 0 if run.outcomes is None else -len(run.outcomes)):
        for name, baseline in run.task.baselines(run.metrics, run.outcomes).items():
            found[name].setdefault(run.folds, (run, baseline))
    rows = []
    for name, by_folds in found.items():
        sources = by_folds.values()
        answers = [
            read_answers(b.outcomes, outcomes, None, run.data, run.folds)
            for run, b in sources
            if b.outcomes is not None
        ]
        metrics = _by_metric([baseline.metrics for _, baseline in sources])
        origins = tuple(run for run, _ in sources)
        named = {**settings, "model": name}
        rows.append(ComparisonRow(named, origins, metrics, tuple(answers), is_baseline=True, block=models[0].block))
    return rows


def _is_twin(baseline: ComparisonRow, model: ComparisonRow) -> bool:
    """Say whether a model is the baseline itself, by its name and its figures.

    Another model that happens to do as well is no twin.
    """
    is_named = baseline.settings["model"].casefold().split()[0] == model.settings.get("model", "").casefold()
    return is_named and all(set(model.metrics.get(name, ())) == set(own) for name, own in baseline.metrics.items())


def _by_metric(runs: Sequence[Mapping[str, float]]) -> dict[str, list[float]]:
    """Collect each metric's finite values from several runs."""
    values = defaultdict(list)
    for metrics in runs:
        for name, value in metrics.items():
            if isfinite(value):
                values[name].append(value)
    return dict(values)


def _are_rivals(first: ComparisonRow, second: ComparisonRow, outcomes: Outcomes) -> bool:
    """Say whether a test between two rows would mean anything.

    Baselines of different blocks are no rivals, nor are a baseline and a row of another training size. The most
    frequent document names no senses, and so has no rival.
    """
    if first.is_baseline and second.is_baseline and first.block != second.block:
        return False
    if (first.is_baseline or second.is_baseline) and first.runs[0].size != second.runs[0].size:
        return False
    return all(not row.is_baseline or outcomes.accuracy in row.metrics for row in (first, second))


def _test_rows(first: ComparisonRow, second: ComparisonRow, outcomes: Outcomes, metric: str) -> PairedTest | str:
    """Test two rows in one metric, or give the reason why they cannot be tested."""
    if not all(metric in row.metrics for row in (first, second)):
        return "there are no gold labels to be right or wrong about" if metric == outcomes.accuracy else "one lacks it"
    if not (first.answers and second.answers):
        return "the answers of one of them were not recorded"
    return paired_test(first.answers, second.answers, outcomes, metric)
