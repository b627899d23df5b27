"""senseshift from Python: the same jobs as the command line, tracked in the same store."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from senseshift import host
from senseshift.commands.concordance import make_concordance
from senseshift.commands.predict import hardware_of, tag
from senseshift.data.tabular.frames import frame_file
from senseshift.errors import InputError
from senseshift.output_files import write_output
from senseshift.report.tsv import read_tsv
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import as_text
from senseshift.runs.config.overrides import quoted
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

__all__ = ["InputError", "Run", "check", "concordance", "load_runs", "load_table", "predict", "run", "sweep"]

Overrides: TypeAlias = str | Mapping[str, Any] | pd.DataFrame
#: Data frames are kept as files, so that a run's command repeats it.
_FRAMES = Path("outputs", "frames")


@dataclass(frozen=True)
class Run:
    """A finished job."""

    id: str
    name: str
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    folder: Path
    task: str

    def table(self, name: str) -> pd.DataFrame:
        """One of the run's tables, such as "scores" or "predictions"."""
        file = self.folder / f"{name.removesuffix('.tsv')}.tsv"
        if not file.exists():
            raise InputError(
                f"The run has no table {name}, only {', '.join(f.stem for f in self.folder.glob('*.tsv'))}."
            )
        return _typed(read_tsv(file), file.stem, load_task(self.task))


def run(task: str, *overrides: Overrides, config_dir: str | Path | None = None) -> Run:
    """Run one job of a task, such as "wsd". Overrides are "key=value" strings, dicts of values, or the data frame."""
    return _execute(task, overrides, config_dir, multirun=False)[0]


def sweep(task: str, *overrides: Overrides, config_dir: str | Path | None = None) -> list[Run]:
    """As with -m: "model.dim=50,100" is two jobs. Raises after all have run, if any failed."""
    return _execute(task, overrides, config_dir, multirun=True)


@host.restoring()
def check(task: str, *overrides: Overrides, config_dir: str | Path | None = None) -> dict[str, pd.DataFrame]:
    """The tables of `dry_run=true`, by title."""
    plan = make_plan(_composer(task, config_dir), _arguments(overrides), False)
    [(_, checks)] = check_jobs(plan)
    if checks.fault and not checks.tables:
        raise InputError(checks.fault)
    return {**checks.tables, "Notes": pd.DataFrame({"note": [*checks.notes, *filter(None, [checks.fault])]})}


@host.restoring()
def concordance(
    *overrides: Overrides,
    sample: int | None = None,
    output: str | Path | None = None,
    config_dir: str | Path | None = None,
) -> pd.DataFrame:
    """The uses of `dataset.targets`, or up to `sample` of each in each period. `output` is a TSV, CSV or xlsx file."""
    return make_concordance(_arguments(overrides), sample, output, config_dir)


@host.restoring()
def load_runs(experiment: str | None = None, *, uri: str | None = None) -> pd.DataFrame:
    """One row for each finished run but trials, newest first: `id`, `name`, `task`, settings as text, and metrics."""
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
    """A stored run's table. The run is given by its id or name."""
    store = Store(tracking_uri(uri), create=False)
    found, name = find_run(store, _id(run)), name.removesuffix(".tsv")
    table = read_run_table(store, found, f"{name}.tsv")
    if table is None:
        raise InputError(f"The run {_id(run)} has no table {name}.")
    return _typed(table, name, task_of(found))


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
    """Tag texts, a data frame, or the files at `path`. Options: columns, sheet, encoding, metadata, encoder, uri."""
    if (text is None) == (path is None):
        raise InputError("Give either a text or a path.")
    if not isinstance(text, Iterable | None):
        raise InputError(f"text takes a string, a list of them or a data frame, not a {type(text).__name__}.")
    hardware = hardware_of(accelerator, devices)
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(text, pd.DataFrame):
            text, path = None, frame_file(text, Path(scratch))
        with tag(_id(run), path, text, hardware=hardware, **options) as chunks:
            return pd.concat(chunks, ignore_index=True)


@host.restoring()
def _execute(task: str, overrides: tuple[Overrides, ...], config_dir: str | Path | None, multirun: bool) -> list[Run]:
    composer = _composer(task, config_dir)
    plan = make_plan(composer, _arguments(overrides), multirun)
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


def _arguments(overrides: tuple[Overrides, ...]) -> list[str]:
    arguments, has_frame = [], False
    for one in overrides:
        if isinstance(one, str):
            arguments.append(one)
            continue
        values = {"dataset.path": one} if isinstance(one, pd.DataFrame) else one
        has_frame |= any(isinstance(value, pd.DataFrame) for value in values.values())
        arguments += [f"{key}={_literal(value)}" for key, value in values.items()]
    if has_frame and not any(argument.startswith("dataset=") for argument in arguments):
        arguments.insert(0, "dataset=table")
    return arguments


def _literal(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        value = _stored(value)
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_literal, value))}]"
    if not isinstance(value, str | Path):
        return as_text(value)
    is_plain = str(value).isidentifier() and str(value).lower() not in ("null", "true", "false", "nan", "inf")
    return str(value) if is_plain else quoted(str(value))


def _stored(frame: pd.DataFrame) -> Path:
    """Write a data frame to the file that a run's command will name, and return that."""
    with tempfile.TemporaryDirectory() as scratch:
        file = frame_file(frame, Path(scratch))
        with file.open("rb") as content:
            write_output(content, _FRAMES / file.name)
    return _FRAMES / file.name


def _id(run: str | Run) -> str:
    return run.id if isinstance(run, Run) else run


def _typed(table: pd.DataFrame, stem: str, task: Task) -> pd.DataFrame:
    for name in (name for name in table if {name, f"{stem}.{name}"}.isdisjoint(task.text_columns)):
        numbers = pd.to_numeric(table[name].replace("", None), errors="coerce")
        if numbers.notna().equals(table[name] != ""):
            # pandas' own parser may miss the last digit.
            table[name] = numbers if numbers.dtype.kind == "i" else table[name].replace("", "nan").map(float)
    return table
