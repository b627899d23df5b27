"""Finding stored runs by what users call them, and reading them back."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from senseshift.errors import InputError, did_you_mean
from senseshift.report.comparison.rows import RunRecord, varied_settings
from senseshift.report.tsv import read_tsv
from senseshift.runs.run_files import MANIFEST, read_manifest
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking.database import Condition
from senseshift.runs.tracking.links import table_page
from senseshift.runs.tracking.store import Store, in_batches, require_finished
from senseshift.runs.tracking.tags import (
    DATA,
    ERROR,
    FOLDER,
    FOLDS,
    MEMBER,
    SOURCE,
    STARTED,
    SWEEP,
    TASK,
    TRIAL,
    name_tag,
    named_at,
)
from senseshift.task import Job, Task
from senseshift.terminal import say

#: Or the start of one.
_ID = re.compile(r"[0-9a-f]{6,}")


def job_runs(store: Store, *conditions: Condition, experiments: list[str] | None = None) -> list[Any]:
    """Newest first."""
    return store.search(experiments, Condition("tags", TASK, "!=", ""), *conditions)


def runs_by_id(store: Store, ids: Sequence[str]) -> list[Any]:
    """Newest first, without those that the store lacks."""
    batches = in_batches(list(filter(_ID.fullmatch, ids)))
    runs = [run for some in batches for run in job_runs(store, Condition("attributes", "run_id", "IN", some))]
    return sorted(runs, key=lambda run: -run.info.start_time)


def find_run(store: Store, name: str, job: type[Job] = Job) -> Any:
    """Return the run that has a name, if possible one of this kind of job, or else the run with that id or its start.

    Among runs of one name, that of the last command counts. One that was renamed in MLflow comes after all others.
    """
    named = job_runs(store, Condition("tags", name_tag(name), "!=", ""))
    named += job_runs(store, Condition("attributes", "run_name", "LIKE", _pattern(name)))
    if named := [run for run in named if named_at(run, name)]:
        found = max(
            named, key=lambda run: (issubclass(task_of(run).job, job), _has_kept(run, name), named_at(run, name))
        )
        if found.info.run_name != name:
            say(f"Taking the run {found.info.run_id[:8]} for {name}. It is now called {found.info.run_name}.")
        return found
    by_id = job_runs(store, Condition("attributes", "run_id", "LIKE", f"{name}%")) if _ID.fullmatch(name) else []
    if len(by_id) > 1:
        raise InputError(f"Several runs have an id that starts with {name}. Give more of it.")
    if not by_id:
        hint = did_you_mean(name, {run.info.run_name for run in job_runs(store)})
        raise InputError(f"There is no run {name}.{hint or ' `senseshift ui` shows their ids and names.'}")
    return by_id[0]


def _has_kept(run: Any, name: str) -> bool:
    """Tell whether nobody has renamed a run away from a name. Only commands leave a tag with the name they give."""
    return run.info.run_name == name or name_tag(run.info.run_name) in run.data.tags


def find_sweep(store: Store, name: str | None) -> Any:
    """The latest sweep, or the latest with this name, id or folder."""
    sweeps = sorted(
        store.search(None, Condition("tags", SWEEP, "!=", "")), key=lambda run: -int(run.data.tags.get(STARTED, 0))
    )
    if not sweeps:
        raise InputError("There is no sweep yet. Run one with -m, or name runs with experiment=NAME or runs=[ID,ID].")
    for run in sweeps:
        by_id = name and _ID.fullmatch(name) and run.info.run_id.startswith(name)
        if not name or by_id or name == run.info.run_name or str(Path(name).resolve()) == run.data.tags.get(FOLDER):
            return run
    names = list(dict.fromkeys(run.info.run_name for run in sweeps))
    raise InputError(f"There is no sweep {name}. The latest are: {'; '.join(names[:5])}.")


def members(sweep: Any) -> list[str]:
    """The id of each job's run, or "" for a job that has none."""
    return [run_id for key, run_id in sweep.data.tags.items() if key.startswith(MEMBER)]


def in_experiment(store: Store, name: str) -> list[Any]:
    """Those of an MLflow experiment, or else those that were started with `experiment=name`."""
    names = store.experiments()
    found = job_runs(store, experiments=[names[name]]) if name in names else []
    if not found:
        alike = job_runs(store, Condition("params", "experiment", "LIKE", _pattern(name)))
        found = [run for run in alike if run.data.params["experiment"] == name]
    if not found:
        raise InputError(f"There are no runs in an experiment {name}.{did_you_mean(name, names.keys() - {name})}")
    return found


def _pattern(name: str) -> str:
    """It finds the name and perhaps others. In a query, a quote in the name would be syntax."""
    return re.sub(r"[^\w=. -]", "_", name)


def experiment_pages(store: Store) -> dict[str, str]:
    """By name, the one last used first: its runs table, with the headline metrics and the settings that vary."""
    by_experiment = defaultdict(list)
    for run in job_runs(store):
        by_experiment[run.info.experiment_id].append(run)
    names, pages = {number: name for name, number in store.experiments().items()}, {}
    for number, runs in by_experiment.items():
        metrics = task_of(runs[0]).shown(["plot"], [run.data.metrics for run in runs])
        ascending = bool(metrics) and not next(iter(metrics.values())).higher_is_better
        varied = varied_settings([run.data.params for run in runs])
        pages[names[number]] = table_page(store, number, "senseshift", list(metrics), varied, ascending)
    return pages


def read_run_table(store: Store, run: Any, name: str) -> pd.DataFrame | None:
    """With every cell as text. None if the run has no such file."""
    require_finished(run)
    with store.guarded(), tempfile.TemporaryDirectory() as folder:
        store.download(run, MANIFEST, Path(folder))
        if name not in read_manifest(Path(folder))["files"]:
            return None
        return read_tsv(store.download(run, name, Path(folder)))


def without_result(run: Any) -> str:
    """Why a run has nothing for a report, if it has not."""
    if run.info.status == "FINISHED":
        return run.data.tags.get(TRIAL, "")
    if run.info.status == "FAILED":
        return f"It failed. {' '.join(run.data.tags.get(ERROR, '').split())[:300]}".strip()
    return "It was interrupted." if run.info.status == "KILLED" else "It has not ended."


def task_of(run: Any) -> Task:
    return load_task(run.data.tags[TASK])


def read_record(store: Store, run: Any) -> RunRecord:
    tags, task = run.data.tags, task_of(run)
    outcomes = read_run_table(store, run, task.outcomes.file) if task.outcomes else None
    names = run.info.run_id, run.info.run_name, task
    return RunRecord(*names, run.data.params, final_metrics(run), tags[DATA], tags[FOLDS], tags[SOURCE], outcomes)


def final_metrics(run: Any) -> dict[str, float]:
    return {name: value for name, value in run.data.metrics.items() if not name.startswith("curve/")}
