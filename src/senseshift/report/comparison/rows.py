"""Runs as the rows of one table: averaged over seeds only, beside their baselines, and tested in pairs."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isfinite
from statistics import mean

import pandas as pd

from senseshift.errors import InputError, did_you_mean
from senseshift.report.comparison.pairing import Answers, Family, PairedTest, paired_test, read_answers
from senseshift.task import Baseline, Metric, Outcomes, Task

#: The groups that say what was tested, in place of how. They lead the table, and its baselines share them.
_TASK_GROUPS = ("dataset", "control", "protocol")
_LEADING = (*_TASK_GROUPS, "model")
#: Which GPU a job took, and who watched it, are no part of a result.
_INCIDENTAL = ("trainer.devices", "trainer.profiler", "trainer.enable_progress_bar", "trainer.enable_model_summary")
#: A run from before a setting existed ran with one of these.
_OFF = (None, "null", "none", "false")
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
    #: Fingerprints: of the data's content, gold included; of the assignment of examples to train, dev and test
    #: (for change, of a control's text and gold); and of the code that ran.
    data: str
    folds: str
    source: str
    #: `read_tsv` of the task's file of outcomes.
    outcomes: pd.DataFrame | None

    @property
    def size(self) -> int | None:
        """Its limit on the training data."""
        typed = self.params.get(self.task.size_setting, "null")
        return None if typed == "null" else int(float(typed))


@dataclass(frozen=True)
class ComparisonRow:
    """One setting's runs, or a baseline."""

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
    #: Whether a model and a baseline are the same, as `model=mfs` and MFS are. Only the CSV then shows the baseline.
    has_twin: bool = False

    @property
    def is_shown(self) -> bool:
        return not (self.is_baseline and self.has_twin)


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
    #: By metric.
    families: Mapping[str, Family]
    #: Runs left out for repeating an earlier one's settings, data and source.
    repeats: list[RunRecord]
    #: For each job that was asked for and has no result, why.
    missing: Sequence[str]

    @property
    def accuracy(self) -> Family:
        return self.families.get(self.outcomes.accuracy, Family())


def compare(runs: Sequence[RunRecord], metrics: Sequence[str] = (), missing: Sequence[str] = ()) -> Comparison:
    """Of runs with the same settings, seed, data and source, the first counts. `metrics` replace the task's own."""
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
    groups, repeats = _by_settings(runs)
    columns = _columns([settings for settings, _ in groups])
    groups.sort(key=lambda group: [natural_order(group[0].get(key)) for key in columns])
    blocks = defaultdict(list)
    for settings, seeds in groups:
        blocks[settings["data"], frozenset(run.folds for run in seeds), seeds[0].size].append((settings, seeds))
    rows = []
    for block, members in enumerate(blocks.values()):
        models = [_model_row(settings, seeds, block, outcomes) for settings, seeds in members]
        baselines = _baseline_rows(models, outcomes)
        rows += [replace(model, has_twin=any(_is_twin(one, model) for one in baselines)) for model in models]
        rows += [replace(one, has_twin=any(_is_twin(one, model) for model in models)) for one in baselines]
    shown = _chosen_metrics(task, rows, metrics) if metrics else _usual_metrics(task, rows)
    places = [place for place, row in enumerate(rows) if row.is_shown]
    pairs = [(a, b) for a, b in combinations(places, 2) if _rivals(rows[a], rows[b], outcomes)]
    families = {}
    rankings = {name for row in rows if not row.is_baseline for name in row.metrics if name in outcomes.rankings}
    testable = [name for name in shown if name in (outcomes.accuracy, *rankings)] or [outcomes.accuracy]
    for name in testable if task.outcomes else ():
        # A baseline ranks nothing.
        rivals = [p for p in pairs if name == outcomes.accuracy or not any(rows[place].is_baseline for place in p)]
        families[name] = Family.of({(a, b): _test(rows[a], rows[b], outcomes, name) for a, b in rivals})
    return Comparison(task, outcomes, columns, rows, shown, families, repeats, missing)


def _usual_metrics(task: Task, rows: Sequence[ComparisonRow]) -> dict[str, Metric]:
    means = [{name: mean(values) for name, values in row.metrics.items()} for row in rows]

    def is_varied(name: str) -> bool:
        having = [(own[name], row.block) for own, row in zip(means, rows, strict=True) if name in own]
        return not follows_from(*zip(*having, strict=True))

    shown = task.shown(["plot", "table"], means)
    return {name: metric for name, metric in shown.items() if not metric.if_varied or is_varied(name)}


def _chosen_metrics(task: Task, rows: Sequence[ComparisonRow], names: Sequence[str]) -> dict[str, Metric]:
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


def _by_settings(runs: Sequence[RunRecord]) -> tuple[list[tuple[dict[str, str], list[RunRecord]]], list[RunRecord]]:
    groups: defaultdict[frozenset[tuple[str, str]], dict[str | None, RunRecord]] = defaultdict(dict)
    repeats = []
    data, sources = short_fingerprints([run.data for run in runs]), short_fingerprints([run.source for run in runs])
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


def _model_row(settings: Mapping[str, str], runs: Sequence[RunRecord], block: int, outcomes: Outcomes) -> ComparisonRow:
    answers = [
        read_answers(run.outcomes, outcomes, run.params.get("seed"), run.data, run.folds)
        for run in runs
        if run.outcomes is not None
    ]
    return ComparisonRow(settings, tuple(runs), _by_metric([run.metrics for run in runs]), tuple(answers), False, block)


def _baseline_rows(models: Sequence[ComparisonRow], outcomes: Outcomes) -> list[ComparisonRow]:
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
        rows.append(ComparisonRow({**settings, "model": name}, origins, metrics, tuple(answers), True, models[0].block))
    return rows


def _is_twin(baseline: ComparisonRow, model: ComparisonRow) -> bool:
    """Another model that happens to do as well is no twin."""
    is_named = baseline.settings["model"].casefold().split()[0] == model.settings.get("model", "").casefold()
    return is_named and all(set(model.metrics.get(name, ())) == set(own) for name, own in baseline.metrics.items())


def _by_metric(runs: Sequence[Mapping[str, float]]) -> dict[str, list[float]]:
    values = defaultdict(list)
    for metrics in runs:
        for name, value in metrics.items():
            if isfinite(value):
                values[name].append(value)
    return dict(values)


def _rivals(first: ComparisonRow, second: ComparisonRow, outcomes: Outcomes) -> bool:
    """A baseline is no rival of itself in another block, and the most frequent document names no senses."""
    if first.is_baseline and second.is_baseline and first.block != second.block:
        return False
    if (first.is_baseline or second.is_baseline) and first.runs[0].size != second.runs[0].size:
        return False
    return all(not row.is_baseline or outcomes.accuracy in row.metrics for row in (first, second))


def _test(first: ComparisonRow, second: ComparisonRow, outcomes: Outcomes, metric: str) -> PairedTest | str:
    if not all(metric in row.metrics for row in (first, second)):
        return "there are no gold labels to be right or wrong about" if metric == outcomes.accuracy else "one lacks it"
    if not (first.answers and second.answers):
        return "the answers of one of them were not recorded"
    return paired_test(first.answers, second.answers, outcomes, metric)


def varied_settings(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """The settings that differ between rows, in a table's order, less those that merely follow from an option."""
    values = {key: [row.get(key) for row in rows] for key in sorted({key for row in rows for key in row}, key=_place)}
    varied = [key for key in values if len({None if _is_off(key, value) else value for value in values[key]}) > 1]
    columns = []
    for index, key in enumerate(varied):
        options = [earlier for earlier in varied[:index] if "." not in earlier]
        # A setting with two values is a choice, and only its own group's option can explain it. Otherwise a
        # threshold that was changed along with the model would vanish, and the model would get the credit.
        if len(set(values[key]) - {None}) > 1:
            options = [option for option in options if option == group_of(key)]
        if not any(follows_from(values[key], values[option]) for option in options):
            columns.append(key)
    return columns


def _is_off(key: str, value: str | None) -> bool:
    """A column under its own name is not renamed. One that is null is not read, which is a choice."""
    return value in (None, key.rpartition(".")[2]) if ".columns." in key else value in _OFF


def follows_from(effects: Sequence[Hashable], causes: Sequence[Hashable]) -> bool:
    """Whether rows with the same cause always have the same effect."""
    return len(set(zip(causes, effects, strict=True))) == len(set(causes))


def group_of(key: str) -> str:
    return key.partition(".")[0]


def describes_task(key: str) -> bool:
    return group_of(key) in _TASK_GROUPS


def short_fingerprints(fingerprints: Sequence[str]) -> list[str]:
    """Their first eight characters, or as many more as tell them apart."""
    length = 8
    while len({fingerprint[:length] for fingerprint in fingerprints}) < len(set(fingerprints)):
        length += 1
    return [fingerprint[:length] for fingerprint in fingerprints]


def natural_order(value: str | None) -> tuple[float, str]:
    """A sort key that puts 50 before 300, and numbers before words."""
    try:
        return (float(value or "-inf"), "")
    except ValueError:
        return (float("inf"), value or "")


def _place(key: str) -> tuple[int, list[str]]:
    group = group_of(key)
    return (_LEADING.index(group) if group in _LEADING else len(_LEADING), key.split("."))
