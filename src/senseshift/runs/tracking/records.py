"""Finding stored runs by what users call them, and reading them back."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from mlflow.entities import Run

from senseshift.errors import InputError, did_you_mean
from senseshift.report.comparison.rows import RunRecord
from senseshift.report.comparison.settings import varied_settings
from senseshift.report.tsv import read_tsv
from senseshift.runs.run_files import MANIFEST, read_manifest
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking.links import table_page
from senseshift.runs.tracking.store import Condition, Store, in_batches, require_finished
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

#: A run's id, or its first six or more characters.
_ID = re.compile(r"[0-9a-f]{6,}")


def job_runs(store: Store, *conditions: Condition, experiments: list[str] | None = None) -> list[Run]:
    """Return the runs that jobs made and that meet the conditions, newest first. Sweeps' parent runs are left out."""
    return store.search(experiments, Condition("tags", TASK, "!=", ""), *conditions)


def runs_by_id(store: Store, ids: Sequence[str]) -> list[Run]:
    """Return the jobs' runs that have these whole ids, newest first. An id that the store lacks is passed over."""
    batches = in_batches(list(filter(_ID.fullmatch, ids)))
    runs = [run for some in batches for run in job_runs(store, Condition("attributes", "run_id", "IN", some))]
    return sorted(runs, key=lambda run: -run.info.start_time)


def find_run(store: Store, name: str, job: type[Job] = Job) -> Run:
    """Return the run that has a name, if possible one of this kind of job, or else the run with that id or its start.

    Among runs of one name, that of the last command counts. One that was renamed in MLflow comes after all others.
    """
    named = job_runs(store, Condition("tags", name_tag(name), "!=", ""))
    named += job_runs(store, Condition("attributes", "run_name", "LIKE", _like_pattern(name)))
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


def _has_kept(run: Run, name: str) -> bool:
    """Tell whether nobody has renamed a run away from a name. Only commands leave a tag with the name they give."""
    return run.info.run_name == name or name_tag(run.info.run_name) in run.data.tags


def find_sweep(store: Store, name: str | None) -> Run:
    """Return the parent run of the latest sweep with this name, id or folder, or with no name that of the latest."""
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


def members(sweep: Run) -> list[str]:
    """Return the run id of each job of a sweep, given its parent run. A job that has no run gives an empty string."""
    return [run_id for key, run_id in sweep.data.tags.items() if key.startswith(MEMBER)]


def in_experiment(store: Store, name: str) -> list[Run]:
    """Return the jobs' runs in an MLflow experiment, or else those that were started with `experiment=name`."""
    names = store.experiments()
    found = job_runs(store, experiments=[names[name]]) if name in names else []
    if not found:
        alike = job_runs(store, Condition("params", "experiment", "LIKE", _like_pattern(name)))
        found = [run for run in alike if run.data.params["experiment"] == name]
    if not found:
        raise InputError(f"There are no runs in an experiment {name}.{did_you_mean(name, names.keys() - {name})}")
    return found


def _like_pattern(name: str) -> str:
    """Return a LIKE pattern that matches a name, and perhaps others. A quote in the name itself would be syntax."""
    return re.sub(r"[^\w=. -]", "_", name)


def experiment_pages(store: Store) -> dict[str, str]:
    """Return a link to each experiment's table of runs in MLflow, by its name, with the one last used first.

    Each table shows the task's headline metrics, and the settings that vary between the runs.
    """
    by_experiment = defaultdict(list)
    for run in job_runs(store):
        by_experiment[run.info.experiment_id].append(run)
    names = {number: name for name, number in store.experiments().items()}
    pages = {}
    for number, runs in by_experiment.items():
        metrics = task_of(runs[0]).shown(["plot"], [run.data.metrics for run in runs])
        ascending = bool(metrics) and not next(iter(metrics.values())).higher_is_better
        varied = varied_settings([run.data.params for run in runs])
        pages[names[number]] = table_page(store, number, "senseshift", list(metrics), varied, ascending)
    return pages


def read_run_table(store: Store, run: Run, name: str) -> pd.DataFrame | None:
    """Read one of a finished run's TSV files, with every cell as text. Return None if the run has no such file."""
    require_finished(run)
    with store.guarded(), tempfile.TemporaryDirectory() as folder:
        store.download(run, MANIFEST, Path(folder))
        if name not in read_manifest(Path(folder))["files"]:
            return None
        return read_tsv(store.download(run, name, Path(folder)))


def without_result(run: Run) -> str:
    """Return a sentence that says why a run has no result to report, or an empty string if it has one."""
    if run.info.status == "FINISHED":
        return run.data.tags.get(TRIAL, "")
    if run.info.status == "FAILED":
        return f"It failed. {' '.join(run.data.tags.get(ERROR, '').split())[:300]}".strip()
    return "It was interrupted." if run.info.status == "KILLED" else "It has not ended."


def task_of(run: Run) -> Task:
    """Return the record of the task that made a run."""
    return load_task(run.data.tags[TASK])


def read_record(store: Store, run: Run) -> RunRecord:
    """Read all that a comparison needs of a run: its settings, metrics, digests, and right and wrong answers."""
    tags = run.data.tags
    task = task_of(run)
    outcomes = read_run_table(store, run, task.outcomes.file) if task.outcomes else None
    names = run.info.run_id, run.info.run_name, task
    digests = tags[DATA], tags[FOLDS], tags[SOURCE]
    with store.guarded(), tempfile.TemporaryDirectory() as folder:
        dataset = json.loads(store.download(run, "data.json", Path(folder)).read_bytes())["name"]
    return RunRecord(*names, run.data.params, final_metrics(run), *digests, outcomes, dataset)


def final_metrics(run: Run) -> dict[str, float]:
    """Return a run's metrics without its training curves."""
    return {name: value for name, value in run.data.metrics.items() if not name.startswith("curve/")}
