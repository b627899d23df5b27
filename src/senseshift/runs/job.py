"""A job's life cycle: reuse it or run it, and leave its run with a true status."""

import json
import math
import os
import tempfile
import traceback
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from threadpoolctl import threadpool_limits

from senseshift.errors import InputError
from senseshift.runs.identity import data_digest, job_identity
from senseshift.runs.interrupts import INTERRUPTS, is_requeue
from senseshift.runs.models import NAME, write_mlflow_model
from senseshift.runs.output_files import copy_keeping, write_keeping
from senseshift.runs.password import without_password
from senseshift.runs.plan import Job, Options
from senseshift.runs.run_files import (
    ERROR,
    clear_earlier,
    fetch_files,
    publish,
    write_json,
    write_manifest,
    write_provenance,
)
from senseshift.runs.targets import locate
from senseshift.runs.tasks import TASKS
from senseshift.runs.tracking import DATA, FOLDS, IDENTITY, SOURCE, Tracker
from senseshift.terminal import say
from senseshift.workspace import Workspace

Status = Literal["finished", "reused", "untracked", "failed", "interrupted", "not started"]


@dataclass(frozen=True)
class Outcome:
    status: Status
    folder: str = ""
    run_id: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    error: str = ""

    @property
    def succeeded(self) -> bool:
        return self.status in ("finished", "reused")


def run_job(job: Job, tracker: Tracker, workspace: Workspace, folder: Path, options: Options) -> Outcome:
    """Raises only when interrupted. A second process with the same settings waits here, then reuses the run."""
    try:
        with workspace.cache.scratch(job.settings.key) as staging:
            tracker.close_abandoned()
            try:
                clear_earlier(folder)
                status = _reuse_or_run(job, tracker, workspace, staging, folder, options)
            except BaseException as error:
                if isinstance(error, INTERRUPTS) or is_requeue(error):
                    tracker.end("KILLED")
                    raise
                return _fail(error, tracker, folder)
    except OSError as error:
        return _fail(error, tracker, folder)
    metrics = json.loads((folder / "metrics.json").read_text(encoding="utf-8"))
    if tracker.lost:
        advice = f"The results are in {folder}. Repeat the command to get them into MLflow."
        return Outcome("untracked", str(folder), tracker.run_id, metrics, f"{tracker.lost}\n{advice}")
    return Outcome(status, str(folder), tracker.run_id, metrics)


def _reuse_or_run(
    job: Job, tracker: Tracker, workspace: Workspace, staging: Path, folder: Path, options: Options
) -> Status:
    settings = job.settings
    workspace = replace(workspace, seed=settings.seed, on_curve=tracker.log_curve)
    pipeline = settings.job(workspace.cache, tracker.uri)
    identity = job_identity(settings, pipeline)
    earlier = None if options.force else tracker.finished(identity)
    if earlier and fetch_files(tracker.store.client, earlier, staging):
        # First, so that a failure here is not written on the finished run.
        publish(staging, folder)
        say(f"Reused the finished run {earlier[:8]}, with the same settings, data and code. force=true runs it again.")
        tracker.reuse(earlier, bool(options.name and not tracker.parent_id))
        return "reused"
    with threadpool_limits(workspace.threads):
        checks = pipeline.check(workspace)
    for note in checks.notes:
        say(f"Note: {note}")
    if checks.fault:
        raise InputError(checks.fault)
    tracker.start()
    digest = data_digest(pipeline.dataset)
    tracker.tag({IDENTITY: identity, DATA: digest, SOURCE: settings.source()})
    tracker.tag({"device": pipeline.trainer.name(workspace.slot) if "trainer" in settings.values else "cpu"})
    tracker.log_dataset(pipeline.dataset.name, digest, pipeline.dataset.files)
    write_provenance(staging, job, pipeline.dataset, digest, checks)
    with threadpool_limits(workspace.threads):
        result = pipeline.execute(workspace)
    metrics = {name: value for name, value in result.metrics.items() if math.isfinite(value)}
    locate(TASKS[settings.task].writer)(result, checks, settings.params, job.command, staging)
    write_json(staging / "metrics.json", metrics)
    write_manifest(staging, settings.task)
    publish(staging, folder)
    tracker.tag({FOLDS: result.folds, **_remarks(result)})
    tracker.log_metrics(metrics)
    tracker.log_files(staging)
    if save := getattr(result, "save", None):
        write_mlflow_model(save, staging / NAME)
        tracker.log_model(staging / NAME)
        if tracker.lost:
            copy_keeping(staging / NAME, folder / NAME)
    tracker.end("FINISHED")
    return "finished"


def _remarks(result: Any) -> dict[str, str]:
    return {"threshold_population": result.population} if hasattr(result, "population") else {}


def _fail(error: BaseException, tracker: Tracker, folder: Path) -> Outcome:
    message, details = describe(error), without_password("".join(traceback.format_exception(error)))
    if tracker.parent_id:  # a sweep accounts for every job, but a lone one that was refused leaves no run
        tracker.start()
    # The disk may be full.
    with suppress(OSError), tempfile.TemporaryDirectory() as staging:
        Path(staging, ERROR).write_text(details, encoding="utf-8", errors="backslashreplace")
        if tracker.run_id:
            tracker.tag({"error": message[:2000]})
            tracker.log_files(Path(staging))
        with Path(staging, ERROR).open("rb") as content:
            write_keeping(content, folder / ERROR)
        if not isinstance(error, InputError | OSError):
            message += f"\nThe traceback is in {folder / ERROR}."
    tracker.end("FAILED")
    if os.environ.get("HYDRA_FULL_ERROR") == "1":
        say(details)
    return Outcome("failed", str(folder), tracker.run_id, error=message)


def describe(error: BaseException) -> str:
    """The cause, without a traceback."""
    if isinstance(error, InputError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    elif isinstance(error, SystemExit):
        text = f"The job's code called sys.exit({error.code!r}) before it was done."
    else:
        text = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    return without_password(text)
