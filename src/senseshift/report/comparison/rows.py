"""Turns runs into the rows of one table: averaged over seeds only, beside their baselines, and tested in pairs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import isfinite
from statistics import mean

import pandas as pd

from senseshift.errors import InputError, did_you_mean
from senseshift.report.comparison.pairing import (
    DATA_DIFFER,
    Answers,
    MetricTests,
    PairedTest,
    paired_test,
    read_answers,
    unpaired_test,
)
from senseshift.report.comparison.settings import (
    describes_task,
    follows_from,
    natural_order,
    short_fingerprints,
    varied_settings,
    with_short_paths,
)
from senseshift.stats.paired import sign_flip_p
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
    #: The name of the data set, as its reader gave it.
    dataset: str = ""

    @property
    def size(self) -> int | None:
        """The run's limit on the training examples of a word, or None if it had none."""
        typed = self.params.get(self.task.size_setting, "null")
        return None if typed == "null" else int(float(typed))

    def answers(self, table: pd.DataFrame, outcomes: Outcomes, seed: str | None) -> Answers:
        """Read the run's table of outcomes, or a baseline's that was made from it, for pairing."""
        trials = int(float(self.params.get(outcomes.trials_setting, 1)))
        return read_answers(table, outcomes, seed, self.data, self.folds, trials)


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
    #: The name of the metric by which a row is called best, or None if none is better for being high or low.
    headline: str | None
    #: Runs left out for repeating an earlier one's settings, data and source.
    repeats: list[RunRecord]
    #: For each job that was asked for and has no result, why.
    missing: Sequence[str]

    @property
    def names(self) -> list[str]:
        """Each row's labels in one line, as in "sgns, 300"."""
        return [", ".join(row.settings[key] for key in self.columns if key in row.settings) for row in self.rows]

    def metric(self, name: str) -> Metric:
        """Return how to show a metric, which need not be among the table's columns."""
        return self.metrics.get(name) or self.task.metrics[name]

    @cached_property
    def families(self) -> dict[str, MetricTests]:
        """The tests between all rival rows, for each shown metric that has a paired test, or else for accuracy."""
        outcomes = self.outcomes
        recorded = {name for row in self.rows if not row.is_baseline for name in row.metrics}
        testable = [outcomes.accuracy, *(name for name in outcomes.by_word if name in recorded)]
        names = [name for name in self.metrics if name in testable] or [outcomes.accuracy]
        return {name: _test_all_pairs(self.rows, outcomes, name) for name in names if name}

    @property
    def accuracy_tests(self) -> MetricTests:
        """The paired tests of the task's accuracy, which are empty if it was not tested."""
        return self.families.get(self.outcomes.accuracy, MetricTests())


def compare(runs: Sequence[RunRecord], metrics: Sequence[str] = (), missing: Sequence[str] = ()) -> Comparison:
    """Group the runs of one task into a table's rows, and add their baselines.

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
    rows = [row for row in rows if not row.is_baseline or row.metrics.keys() & shown.keys()]
    return Comparison(task, outcomes, columns, rows, shown, _headline(task, runs, shown, metrics), repeats, missing)


def compare_rows(
    cells: Sequence[tuple[ComparisonRow, ComparisonRow]], outcomes: Outcomes, metric: str
) -> PairedTest | str:
    """Test two methods in one metric, given their rows on each of some data sets, or say why that cannot be done."""
    rows = [row for pair in cells for row in pair]
    if not all(metric in row.metrics for row in rows):
        return "there are no gold labels to be right or wrong about" if metric == outcomes.accuracy else "one lacks it"
    if metric != outcomes.accuracy and metric not in outcomes.by_word:
        return _test_by_set(cells, metric)
    if not all(row.answers for row in rows):
        return "the answers of one of them were not recorded"
    return paired_test([(first.answers, second.answers) for first, second in cells], outcomes, metric)


def _test_by_set(cells: Sequence[tuple[ComparisonRow, ComparisonRow]], metric: str) -> PairedTest | str:
    """Test a metric that is known only for whole runs, with each data set as one unit."""
    leads: defaultdict[str, float] = defaultdict(float)
    for first, second in cells:
        if first.runs[0].data != second.runs[0].data:
            return DATA_DIFFER
        leads[first.runs[0].data] += (mean(first.metrics[metric]) - mean(second.metrics[metric])) / len(cells)
    if len(leads) < 2:
        return "this metric is known only for whole runs"
    seeds = min(len(row.metrics[metric]) for pair in cells for row in pair)
    return PairedTest(sum(leads.values()), seeds, 0, 0, sign_flip_p(list(leads.values())), sets=len(cells))


def _test_all_pairs(rows: Sequence[ComparisonRow], outcomes: Outcomes, metric: str) -> MetricTests:
    """Test all rival rows in one metric. Two models on the same data get the chi-square test even if not paired."""
    # A baseline ranks nothing, and the most frequent document names no senses.
    places = [
        place
        for place, row in enumerate(rows)
        if row.is_shown and (not row.is_baseline or (metric in row.metrics and metric not in outcomes.rankings))
    ]
    pairs = [(a, b) for a, b in combinations(places, 2) if _are_rivals(rows[a], rows[b])]
    family = MetricTests.of({(a, b): compare_rows([(rows[a], rows[b])], outcomes, metric) for a, b in pairs})
    if not (outcomes.chi_square and metric == outcomes.accuracy):
        return family
    models = {place for place in places if rows[place].answers and not rows[place].is_baseline}
    unpaired = {
        (a, b): unpaired_test(rows[a].answers, rows[b].answers)
        for a, b in family.untested
        if {a, b} <= models and rows[a].runs[0].data == rows[b].runs[0].data
    }
    return replace(family, unpaired=unpaired)


def _headline(task: Task, runs: Sequence[RunRecord], shown: Mapping[str, Metric], chosen: Sequence[str]) -> str | None:
    """Name the metric by which a row is called best: the user's first, the runs' own objective, or the task's first."""
    names = [name for name, metric in shown.items() if metric.higher_is_better is not None]
    if not chosen:
        objectives = {task.job.objective_among(run.metrics) for run in runs}
        names = [name for name in names if {name} == objectives] or [n for n in names if shown[n].place == "plot"]
    return next(iter(names), None)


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
        metric = task.metrics.get(name, Metric(higher_is_better=None))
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
    params = with_short_paths([run.params for run in runs])
    for run, its_params, its_data, its_source in zip(runs, params, data, sources, strict=True):
        # Older runs say where a built-in class lived.
        settings = {
            key: value
            for key, value in its_params.items()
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
    answers = [run.answers(run.outcomes, outcomes, run.params.get("seed")) for run in runs if run.outcomes is not None]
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
        answers = [run.answers(b.outcomes, outcomes, None) for run, b in sources if b.outcomes is not None]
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


def _are_rivals(first: ComparisonRow, second: ComparisonRow) -> bool:
    """Say whether a test between two rows would mean anything.

    Baselines of different blocks are no rivals, nor are a baseline and a row of another training size.
    """
    if first.is_baseline and second.is_baseline:
        return first.block == second.block
    return not (first.is_baseline or second.is_baseline) or first.runs[0].size == second.runs[0].size
