"""senseshift from Python: the same jobs as the command line, tracked in the same store."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from senseshift import host
from senseshift.commands.concordance import make_concordance
from senseshift.commands.predict import hardware_of, tag
from senseshift.commands.report import make_report
from senseshift.data.tabular.frames import frame_file
from senseshift.errors import InputError
from senseshift.report.comparison.files import frame_of
from senseshift.report.comparison.tables import tests_frame
from senseshift.report.comparison.verdict import verdict
from senseshift.report.tsv import read_tsv
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.keywords import Overrides, as_arguments
from senseshift.runs.interrupts import Interrupted, interruptible
from senseshift.runs.launch.sweep import launch_plan
from senseshift.runs.plan import make_plan
from senseshift.runs.preflight import check_jobs
from senseshift.runs.tasks import TASKS, load_task
from senseshift.runs.tracking.records import (
    final_metrics,
    find_run,
    in_experiment,
    job_runs,
    read_run_table,
    task_of,
    without_result,
)
from senseshift.runs.tracking.store import Store, tracking_uri
from senseshift.runs.tracking.tags import TASK
from senseshift.task import Task

__all__ = [
    "InputError",
    "Report",
    "Run",
    "check",
    "concordance",
    "load_runs",
    "load_table",
    "predict",
    "report",
    "run",
    "sweep",
]


@dataclass(frozen=True)
class Run:
    """The run of a finished job, with its settings, its metrics and its tables."""

    #: The id of the run in MLflow.
    id: str
    name: str
    #: The job's settings as text, by dotted key.
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    #: The folder of the run's files, such as `report.html`.
    folder: Path
    #: The name of the task, such as "wsd".
    task: str

    def table(self, name: str) -> pd.DataFrame:
        """Read one of the run's tables, such as "scores" or "predictions", as a data frame."""
        file = self.folder / f"{name.removesuffix('.tsv')}.tsv"
        if not file.exists():
            raise InputError(
                f"The run has no table {name}, only {', '.join(f.stem for f in self.folder.glob('*.tsv'))}."
            )
        return _with_numbers(read_tsv(file), file.stem, load_task(self.task))


@dataclass(frozen=True)
class Report:
    """Several runs compared, as `senseshift report` writes them."""

    #: One sentence that says which row is best, and whether that is beyond chance.
    verdict: str
    #: The content of `table.csv`.
    table: pd.DataFrame
    #: The content of `tests.csv`.
    tests: pd.DataFrame
    #: The folder of the report's files, such as `table.tex`.
    folder: Path


def run(task: str, *overrides: Overrides, config_dir: str | Path | None = None, **settings: Any) -> Run:
    """Run one job of a task, or reuse its finished run, and return that run.

    Args:
        task: "change", "wsd", "induce" or "timeline".
        *overrides: Strings as you would type them, such as "model.dim=100"; dicts of dotted keys, whose values are
            taken as they are; or a data frame, which stands for `dataset=table` with that table.
        config_dir: A folder of your own config files, as with `--config-dir`.
        **settings: The task's settings and groups, which win over `overrides`. A group takes the name of an option,
            or a dict of settings in which "name" picks the option. If the option has a setting called `name`, pick
            it with "option" instead: `dataset={"option": "wug", "name": "dwug_en"}`. Dicts may be nested, and a data
            frame may stand for a table's path, or for `dataset` itself.

    Raises:
        InputError: If a setting or a file is bad, or the job fails.

    Example:
        run = api.run("wsd", model="ngram", dataset={"name": "table", "path": "uses.tsv"}, seed=3)
        print(run.metrics["accuracy_micro"], run.table("predictions").head())
    """
    return _execute(task, overrides, settings, config_dir, multirun=False)[0]


def sweep(task: str, *overrides: Overrides, config_dir: str | Path | None = None, **settings: Any) -> list[Run]:
    """Run a job for each combination of values, as `-m` does, and return their runs in order.

    Args:
        task: "change", "wsd", "induce" or "timeline".
        *overrides: As for `run`. A string sweeps over values with commas, as in "model.dim=50,100". A list in a dict
            is always one value.
        config_dir: A folder of your own config files, as with `--config-dir`.
        **settings: As for `run`, except that a list or a range gives values to try in turn. A setting that takes a
            list itself, such as a dataset's `targets`, gets the list as one value, and is swept by a list of lists.

    Raises:
        InputError: If a setting or a file is bad. If a job fails, this is raised after the others have run.

    Example:
        runs = api.sweep("change", model={"name": "sgns", "dim": [50, 100]}, seed=range(1, 4))
        print([(run.name, run.metrics["threshold"]) for run in runs])
    """
    return _execute(task, overrides, settings, config_dir, multirun=True)


@host.restoring()
def check(
    task: str, *overrides: Overrides, config_dir: str | Path | None = None, **settings: Any
) -> dict[str, pd.DataFrame]:
    """Read and check a job's data without training, as `dry_run=true` does, and return the tables by title.

    The table "Notes" holds the remarks on the data and, last, any reason why the job could not run.

    Args:
        task: "change", "wsd", "induce" or "timeline".
        *overrides: As for `run`.
        config_dir: A folder of your own config files, as with `--config-dir`.
        **settings: As for `run`.

    Example:
        tables = api.check("change", dataset={"name": "corpora", "old": "1900.txt", "new": "2000.txt"})
        print(tables["Periods"])
    """
    composer = _composer(task, config_dir)
    [(_, checks)] = check_jobs(make_plan(composer, _arguments(composer, overrides, settings), multirun=False))
    if checks.fault and not checks.tables:
        raise InputError(checks.fault)
    return {**checks.tables, "Notes": pd.DataFrame({"note": [*checks.notes, *filter(None, [checks.fault])]})}


@host.restoring()
def concordance(
    *overrides: Overrides,
    sample: int | None = None,
    sort: str | None = None,
    output: str | Path | None = None,
    config_dir: str | Path | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Return the uses of a dataset's targets in context, with one use a row. It makes no run.

    The data frame's `attrs["per_million"]` has each word's frequency in a million words, by word and then by period.

    Args:
        *overrides: As for `run`, but only those of `dataset`, `seed` and `cache_dir`.
        sample: The most uses of each word in each period, spread over documents. None gives all.
        sort: "left" or "right", to sort each word's uses by the words on that side.
        output: A .tsv, .csv or .xlsx file to which the uses are also written.
        config_dir: A folder of your own config files, as with `--config-dir`.
        **settings: `dataset`, `seed` and `cache_dir`, as for `run`. The dataset is any of the task "change".

    Example:
        uses = api.concordance(dataset={"name": "dated", "path": "novels", "targets": ["gare"]}, sample=20)
    """
    arguments = _arguments(_composer("change", config_dir), overrides, settings)
    return make_concordance(arguments, sample, output, config_dir, sort)


@host.restoring()
def load_runs(experiment: str | None = None, *, uri: str | None = None) -> pd.DataFrame:
    """Return a data frame of the finished runs, newest first, without those that were cut short as trials.

    Its columns are `id`, `name`, `task`, the settings as text, and the metrics. A metric that has a setting's name gets
    `_value` after it.

    Args:
        experiment: An MLflow experiment, or a preset that runs were started with. None gives all runs.
        uri: The MLflow store. By default it is MLFLOW_TRACKING_URI, or else `mlflow.db` in the working folder.

    Example:
        api.load_runs("wsd")[["model", "accuracy_micro"]]
    """
    store = Store(tracking_uri(uri), create=False)
    runs = in_experiment(store, experiment) if experiment else job_runs(store)
    rows = []
    for one in (one for one in runs if not without_result(one)):
        # `threshold` is both a setting and a metric.
        metrics = {
            f"{name}_value" if name in one.data.params else name: value for name, value in final_metrics(one).items()
        }
        rows.append(
            {
                "id": one.info.run_id,
                "name": one.info.run_name,
                "task": one.data.tags[TASK],
                **one.data.params,
                **metrics,
            }
        )
    return pd.DataFrame(rows)


@host.restoring()
def load_table(run: str | Run, name: str, *, uri: str | None = None) -> pd.DataFrame:
    """Read one of a stored run's tables as a data frame.

    Args:
        run: A `Run`, or a run's id or name.
        name: The table's name, such as "scores" or "predictions".
        uri: The MLflow store, as for `load_runs`.

    Example:
        api.load_table("my baseline", "predictions")
    """
    store = Store(tracking_uri(uri), create=False)
    found = find_run(store, _id(run))
    name = name.removesuffix(".tsv")
    table = read_run_table(store, found, f"{name}.tsv")
    if table is None:
        raise InputError(f"The run {_id(run)} has no table {name}.")
    return _with_numbers(table, name, task_of(found))


@host.restoring()
def report(
    runs: Iterable[str | Run] | None = None,
    *,
    sweep: str | None = None,
    experiment: str | None = None,
    metrics: str | Iterable[str] = (),
    rows: str | Iterable[str] = (),
    columns: str | Iterable[str] = (),
    output: str | Path | None = None,
    uri: str | None = None,
) -> Report:
    """Compare runs of one task, write the files of `senseshift report`, and return the table with its tests.

    Args:
        runs: `Run`s, or their ids or names. Without `runs`, `sweep` and `experiment`, the latest sweep is taken.
        sweep: A sweep's name, id or folder.
        experiment: An MLflow experiment, or a preset that runs were started with.
        metrics: The metrics to show, in place of the task's usual ones. The first says which row is best.
        rows: For a table of methods by data sets, the settings whose values make its rows.
        columns: The settings whose values make its columns. With `rows`, the default is "dataset".
        output: The folder to write. By default it is one under `reports/`.
        uri: The MLflow store, as for `load_runs`.

    Example:
        found = api.report(runs, rows="measure", columns="dataset", metrics=["spearman"])
        print(found.verdict, found.table)
    """
    named = None if runs is None else [_id(one) for one in ([runs] if isinstance(runs, str | Run) else runs)]
    table, folder = make_report(
        sweep, experiment, named, _listed(metrics), _listed(rows), _listed(columns), output, uri
    )
    return Report(verdict(table), frame_of(table), tests_frame(table), folder)


@host.restoring()
def predict(
    run: str | Run,
    text: str | Iterable[str] | pd.DataFrame | None = None,
    *,
    path: str | Path | None = None,
    accelerator: str = "auto",
    devices: int | str | list[int] = "auto",
    **options: Any,
) -> pd.DataFrame:
    """Find a saved WSD model's words in new text, and return a data frame of their uses with the predicted senses.

    Args:
        run: A `Run` that had `save_model=true`, or its id or name.
        text: A string, a list of strings, or a data frame with one use a row.
        path: In place of `text`, a table, or a corpus as a file, a folder, a zip or a glob.
        accelerator: "cpu", "gpu", "cuda" or "mps". By default a GPU is used if there is one.
        devices: The GPU to use, as in `[2]`.
        **options: `columns`, `sheet`, `encoding`, `metadata`, `encoder`, `targets`, `layer`, `language`, `lowercase`,
            `spelling`, `format`, `wrapped` and `lemma_column`, as for `senseshift predict`, and `uri`.

    Example:
        api.predict(run, ["She sat on the bank.", "The bank raised its rates."])
    """
    if (text is None) == (path is None):
        raise InputError("Give either a text or a path.")
    if not isinstance(text, Iterable | None):
        raise InputError(f"text takes a string, a list of them or a data frame, not a {type(text).__name__}.")
    hardware = hardware_of(accelerator, devices)
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(text, pd.DataFrame):
            path = frame_file(text, Path(scratch))
            text = None
        with tag(_id(run), path, text, hardware=hardware, **options) as chunks:
            return pd.concat(chunks, ignore_index=True)


@host.restoring()
def _execute(
    task: str,
    overrides: tuple[Overrides, ...],
    settings: Mapping[str, Any],
    config_dir: str | Path | None,
    multirun: bool,
) -> list[Run]:
    """Run the jobs of a call, and return their runs. It raises if any did not succeed."""
    composer = _composer(task, config_dir)
    plan = make_plan(composer, _arguments(composer, overrides, settings, multirun), multirun)
    if plan.options.dry_run:
        raise InputError("A dry run gives no Run. Call check() instead.")
    try:
        with interruptible():
            launched = launch_plan(composer, plan)
            if launched.stop:
                raise launched.stop
    except Interrupted:
        raise KeyboardInterrupt from None
    if failures := [f"{one.label}: {one.error}" for one in launched.jobs if not one.succeeded]:
        raise InputError("\n".join(failures))
    return [Run(str(one.run_id), one.name, one.params, one.metrics, Path(one.folder), task) for one in launched.jobs]


def _composer(task: str, config_dir: str | Path | None) -> Composer:
    if task not in TASKS:
        raise InputError(f"There is no task {task}. Choose from {', '.join(TASKS)}.")
    return Composer(task, config_dir)


def _arguments(
    composer: Composer, overrides: tuple[Overrides, ...], settings: Mapping[str, Any], sweeping: bool = False
) -> list[str]:
    """Return a call's overrides and keywords as command-line arguments. A `Run` stands for its id."""
    settings = {key: _with_ids(value) for key, value in settings.items()}
    return as_arguments(composer, overrides, settings, sweeping)


def _with_ids(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_with_ids(item) for item in value]
    return value.id if isinstance(value, Run) else value


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _id(run: str | Run) -> str:
    return run.id if isinstance(run, Run) else run


def _with_numbers(table: pd.DataFrame, stem: str, task: Task) -> pd.DataFrame:
    """Convert the columns of a table that hold only numbers, except those that the task declares to be text."""
    for name in (name for name in table if {name, f"{stem}.{name}"}.isdisjoint(task.text_columns)):
        numbers = pd.to_numeric(table[name].replace("", None), errors="coerce")
        if numbers.notna().equals(table[name] != ""):
            # pandas' own parser may miss the last digit.
            table[name] = numbers if numbers.dtype.kind == "i" else table[name].replace("", "nan").map(float)
    return table
