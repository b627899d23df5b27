"""A job's life cycle: reuse it or run it, and leave its run with a true status."""

import json
import math
import os
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from hydra.core.utils import JobReturn

from senseshift.errors import InputError
from senseshift.output_files import Inputs, OutputFolder
from senseshift.report.render.verdict import verdict_of
from senseshift.runs.building import build_job, job_identity
from senseshift.runs.config.settings import Settings
from senseshift.runs.inputs import named_inputs, read_inputs
from senseshift.runs.interrupts import INTERRUPTS, is_requeue
from senseshift.runs.job_folder import JobFolder
from senseshift.runs.plan import Options, PlannedJob
from senseshift.runs.run_files import ERROR, fetch_files, write_json, write_manifest, write_provenance
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking import descriptions as markdown
from senseshift.runs.tracking.models import NAME, write_mlflow_model
from senseshift.runs.tracking.password import without_password
from senseshift.runs.tracking.tags import DATA, DESCRIPTION, FOLDS, IDENTITY, SOURCE
from senseshift.runs.tracking.tracker import Tracker
from senseshift.task import Job
from senseshift.terminal import say, signs_of_life
from senseshift.threads import limited_threads
from senseshift.workspace import Workspace

Status = Literal["finished", "reused", "untracked", "failed", "interrupted", "not started"]


@dataclass(frozen=True)
class Ending:
    """How a job ended."""

    status: Status
    folder: str = ""
    run_id: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    error: str = ""
    #: The metric that a sweeper goes by, if one was asked for.
    objective: str | None = None
    #: Of the job, which a search makes known only by running it.
    key: str = ""
    name: str = ""
    label: str = ""
    command: str = ""
    params: dict[str, str] = field(default_factory=dict)
    trial: bool = False

    def of(self, job: PlannedJob) -> "Ending":
        settings = job.settings
        return replace(
            self,
            key=settings.key,
            name=job.name,
            label=job.label,
            command=job.command,
            params=settings.params,
            trial=bool(settings.trial),
        )

    def __float__(self) -> float:
        """What a sweeper reads."""
        return self.metrics.get(self.objective or "", math.nan)

    @property
    def shown_status(self) -> str:
        return f"{self.status} trial" if self.trial and self.succeeded else self.status

    @property
    def succeeded(self) -> bool:
        return self.status in ("finished", "reused")


class JobFailed(Exception):
    """Tells Hydra of a job that did not succeed. Its one argument is the `Ending`."""

    def __str__(self) -> str:
        return self.args[0].error


def ending_of(returned: JobReturn) -> Ending:
    value = returned._return_value  # the public one prints a line of its own for a failure
    if isinstance(value, JobFailed):
        return value.args[0]
    return Ending("failed", error=describe(value)) if isinstance(value, Exception) else value


def carry_out(
    job: PlannedJob,
    tracker: Tracker,
    workspace: Workspace,
    folder: JobFolder,
    options: Options,
    others: Sequence[Settings],
) -> Ending:
    """Reuse a job or run it, and return how it ended. `others` are the command's other jobs, whose inputs must stay.

    It raises only when interrupted. A second process with the same settings waits here, then reuses the run.
    """
    try:
        with signs_of_life(f"Running {job.name}"), workspace.cache.scratch(job.settings.key) as staging:
            tracker.close_abandoned()
            try:
                workspace = replace(workspace, seed=job.settings.seed)
                pipeline = _build_and_claim(job.settings, others, workspace, tracker.uri, folder)
                objective = objective_of(pipeline, workspace, options)
                status = _reuse_or_run(job, pipeline, tracker, workspace, staging, folder, options)
            except BaseException as error:
                if isinstance(error, INTERRUPTS) or is_requeue(error):
                    tracker.end("KILLED")
                    raise
                return _fail(error, tracker, folder)
    except OSError as error:
        return _fail(error, tracker, folder)
    metrics = json.loads((folder.path / "metrics.json").read_text(encoding="utf-8"))
    if tracker.lost:
        advice = f"The results are in {folder.path}. Repeat the command to get them into MLflow."
        return Ending("untracked", str(folder.path), tracker.run_id, metrics, f"{tracker.lost}\n{advice}")
    if objective and objective not in metrics:
        return Ending("failed", str(folder.path), tracker.run_id, metrics, f"The job gave no {objective} to go by.")
    return Ending(status, str(folder.path), tracker.run_id, metrics, objective=objective)


def _build_and_claim(
    settings: Settings, others: Sequence[Settings], workspace: Workspace, uri: str, folder: JobFolder
) -> Job:
    """Read the job's data, and only then clear its folder, since the data may lie there."""
    # In a folder without results there is nothing to clear, which spares a large sweep the look at all its jobs.
    others = others if folder.was_used else ()
    try:
        pipeline = build_job(settings, workspace.cache, uri)
    except (Exception, SystemExit):
        folder.claim(Inputs(named_inputs([settings, *others])))
        raise
    unread = [other for other in others if other.values["dataset"] != settings.values["dataset"]]
    folder.claim(Inputs([*read_inputs(settings, pipeline.dataset), *named_inputs(unread)]))
    return pipeline


def objective_of(pipeline: Job, workspace: Workspace, options: Options) -> str | None:
    if not (options.is_search or options.objective):
        return None
    name = pipeline.objective(workspace)
    if options.objective not in (None, name):
        raise InputError(
            f"objective={options.objective} is refused: settings chosen on test data would flatter the result. "
            f"This task's objective is {name}."
        )
    return name


def _reuse_or_run(
    job: PlannedJob,
    pipeline: Job,
    tracker: Tracker,
    workspace: Workspace,
    staging: Path,
    folder: JobFolder,
    options: Options,
) -> Status:
    settings = job.settings
    workspace = replace(workspace, on_curve=tracker.log_curve, on_epoch=tracker.log_epoch, folder=staging)
    identity = job_identity(settings, pipeline)
    earlier = None if options.force else tracker.finished(identity)
    if earlier and fetch_files(tracker.store, earlier, staging):
        # First, so that a failure here is not written on the finished run.
        folder.publish(staging)
        run_id = earlier.info.run_id
        say(f"Reused the finished run {run_id[:8]}, with the same settings, data and code. force=true runs it again.")
        tracker.reuse(run_id, bool(options.name and not tracker.parent_id) and earlier.info.run_name != job.name)
        return "reused"
    with limited_threads(workspace.threads):
        checks = replace(pipeline.check(workspace), trial=settings.trial)
    for note in checks.notes:
        say(f"Note: {note}")
    if checks.fault:
        raise InputError(checks.fault)
    tracker.start()
    digest = pipeline.dataset.digest
    hardware = {"device": pipeline.device(workspace.slot), "precision": pipeline.precision()}
    hardware_tags = {name: value for name, value in hardware.items() if value}
    tracker.tag({IDENTITY: identity, DATA: digest, SOURCE: settings.source_digest(), **hardware_tags})
    tracker.log_dataset(pipeline.dataset.name, digest, pipeline.dataset.files)
    write_provenance(staging, job, pipeline.dataset, digest, checks)
    with limited_threads(workspace.threads):
        result = pipeline.execute(workspace)
    metrics = {name: value for name, value in result.metrics.items() if math.isfinite(value)}
    load_task(settings.task).write(result, checks, settings.params, job.command, staging)
    write_json(staging / "metrics.json", metrics)
    write_manifest(staging, settings.task)
    folder.publish(staging)
    verdict = markdown.joined(*map(markdown.text, verdict_of(staging / "report.html")), markdown.code(job.command))
    tracker.tag({FOLDS: result.folds, DESCRIPTION: verdict, **result.tags})
    tracker.log_metrics(metrics)
    tracker.log_files(staging)
    if result.save:
        write_mlflow_model(result.save, staging / NAME)
        tracker.log_model(staging / NAME)
        if tracker.lost:
            OutputFolder(folder.path / NAME).copy_folder(staging / NAME)
    tracker.end("FINISHED")
    return "finished"


def _fail(error: BaseException, tracker: Tracker, folder: JobFolder) -> Ending:
    message, details = describe(error), without_password("".join(traceback.format_exception(error)))
    if tracker.parent_id:  # a sweep accounts for every job, but a lone one that was refused leaves no run
        tracker.start()
    # The disk may be full.
    with suppress(OSError), tempfile.TemporaryDirectory() as staging:
        Path(staging, ERROR).write_text(details, encoding="utf-8", errors="backslashreplace")
        if tracker.run_id:
            tracker.log_failure(message)
            tracker.log_files(Path(staging))
        if folder.write_error(Path(staging, ERROR)) and not isinstance(error, InputError | OSError):
            message += f"\nThe traceback is in {folder.path / ERROR}."
    tracker.end("FAILED")
    if os.environ.get("HYDRA_FULL_ERROR") == "1":
        say(details)
    return Ending("failed", str(folder.path), tracker.run_id, error=message)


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
