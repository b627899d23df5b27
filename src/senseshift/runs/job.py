"""A job's life cycle: read its data, reuse its run or make one, and leave that run with a true status."""

import json
import math
import os
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from senseshift.errors import InputError
from senseshift.output_files import Inputs, OutputFolder
from senseshift.runs.building import build_job, job_identity
from senseshift.runs.config.settings import Settings
from senseshift.runs.inputs import named_inputs, read_inputs
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.job_folder import JobFolder
from senseshift.runs.launch.submitit_jobs import is_requeue
from senseshift.runs.ledger import EndedJob, Status
from senseshift.runs.plan import Options, PlannedJob
from senseshift.runs.run_files import (
    ERROR,
    METRICS,
    fetch_files,
    read_summary,
    write_json,
    write_manifest,
    write_provenance,
)
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking import descriptions as markdown
from senseshift.runs.tracking.models import NAME, write_mlflow_model
from senseshift.runs.tracking.password import without_password
from senseshift.runs.tracking.tags import DATA, DESCRIPTION, FOLDS, IDENTITY, SOURCE
from senseshift.runs.tracking.tracker import Tracker
from senseshift.task import Checks, Job
from senseshift.terminal import say, signs_of_life
from senseshift.threads import limited_threads
from senseshift.workspace import Workspace

#: The most paragraphs of a verdict that a run's description shows. The run's page has them all.
_MOST_PARAGRAPHS = 6


@dataclass(frozen=True)
class JobRunner:
    """Takes one planned job from its settings to its results in a folder and in MLflow.

    A job's files are first gathered in a staging folder in the cache, and reach the user's folder only when whole.
    """

    planned: PlannedJob
    tracker: Tracker
    workspace: Workspace
    folder: JobFolder
    options: Options
    #: The settings of the command's other jobs, whose inputs this job's results must not replace.
    others: Sequence[Settings]

    def run(self) -> EndedJob:
        """Reuse the job's finished run or make a new one, and return how the job ended.

        It raises only when interrupted. A second process with the same settings waits here, and then reuses the run.
        """
        planned = self.planned
        try:
            with (
                signs_of_life(f"Running {planned.name}"),
                self.workspace.cache.scratch(planned.settings.key) as staging,
            ):
                self.tracker.close_abandoned()
                # The run is ended while the lock is held, or a waiting process would take it for abandoned.
                try:
                    return self._reuse_or_execute(staging)
                except BaseException as error:
                    if isinstance(error, INTERRUPTS) or is_requeue(error):
                        self.tracker.end("KILLED")
                        raise
                    return self._fail(error)
        except OSError as error:
            return self._fail(error)

    def _reuse_or_execute(self, staging: Path) -> EndedJob:
        """Read the job's data, and then reuse the finished run with its identity or else execute it."""
        workspace = replace(self.workspace, seed=self.planned.settings.seed)
        job = self._build_and_claim_folder()
        objective = objective_of(job, workspace, self.options)
        identity = job_identity(self.planned.settings, job)
        earlier = None if self.options.force else self.tracker.finished(identity)
        if earlier and fetch_files(self.tracker.store, earlier, staging):
            ended = self._reuse(earlier.info.run_id, earlier.info.run_name, staging)
        else:
            ended = self._execute(job, identity, workspace, staging)
        if self.tracker.lost:
            advice = f"The results are in {self.folder.path}. Repeat the command to get them into MLflow."
            return replace(ended, status="untracked", error=f"{self.tracker.lost}\n{advice}")
        if objective and objective not in ended.metrics:
            return replace(ended, status="failed", error=f"The job gave no {objective} to go by.")
        return replace(ended, objective=objective)

    def _build_and_claim_folder(self) -> Job:
        """Read the job's data, and only then clear its folder, since the data may lie there."""
        settings = self.planned.settings
        # In a folder without results there is nothing to clear, which spares a large sweep the look at all its jobs.
        others = self.others if self.folder.was_used else ()
        try:
            job = build_job(settings, self.workspace.cache, self.tracker.uri, self.options.last_dataset)
        except (Exception, SystemExit):
            self.folder.claim(Inputs(named_inputs([settings, *others])))
            raise
        unread = [other for other in others if other.values["dataset"] != settings.values["dataset"]]
        self.folder.claim(read_inputs(settings, job.dataset, unread))
        return job

    def _reuse(self, run_id: str, run_name: str, staging: Path) -> EndedJob:
        """Give the user the files of a finished run, which have been fetched into `staging`."""
        # This comes before the run is adopted, so that a failure here is not written on the finished run.
        self.folder.publish(staging)
        say(f"Reused the finished run {run_id[:8]}, with the same settings, data and code. force=true runs it again.")
        is_named_by_user = bool(self.options.name) and not self.tracker.parent_id
        self.tracker.reuse(run_id, is_named_by_user and run_name != self.planned.name)
        metrics = json.loads((staging / METRICS).read_text(encoding="utf-8"))
        return self._ended("reused", metrics=metrics, summary=read_summary(staging))

    def _execute(self, job: Job, identity: str, workspace: Workspace, staging: Path) -> EndedJob:
        """Check the job, open its run, compute its result, and write that to the user's folder and to MLflow."""
        settings = self.planned.settings
        tracker = self.tracker
        task = load_task(settings.task)
        workspace = replace(workspace, on_curve=tracker.log_curve, on_epoch=tracker.log_epoch, folder=staging)

        checks = self._check(job, workspace)
        self._start_run(job, identity, checks, staging)
        with limited_threads(workspace.threads):
            result = job.execute(workspace)

        metrics = {name: value for name, value in result.metrics.items() if math.isfinite(value)}
        summary = task.summarise(result)
        # The folders that are there already hold a trainer's checkpoints and logs, which only MLflow keeps.
        from_training = set(staging.iterdir())
        task.write(result, checks, settings.params, self.planned.command, staging)
        write_json(staging / METRICS, metrics)
        write_manifest(staging, settings.task, summary, set(staging.glob("*/")) - from_training)
        self.folder.publish(staging)

        verdict = [*filter(None, [checks.trial]), *summary.verdict][:_MOST_PARAGRAPHS]
        description = markdown.joined(*map(markdown.text, verdict), markdown.code(self.planned.command))
        tracker.tag({FOLDS: result.folds, DESCRIPTION: description, **result.tags})
        tracker.log_metrics(metrics)
        tracker.log_files(staging)
        if result.save:
            write_mlflow_model(result.save, staging / NAME)
            tracker.log_model(staging / NAME)
            if tracker.lost:
                OutputFolder(self.folder.path / NAME).copy_folder(staging / NAME)
        tracker.end("FINISHED")
        return self._ended("finished", metrics=metrics, summary=summary)

    def _check(self, job: Job, workspace: Workspace) -> Checks:
        """Look at the job's data, say what that found, and refuse a job that cannot run."""
        with limited_threads(workspace.threads):
            checks = replace(job.check(workspace), trial=self.planned.settings.trial)
        for note in checks.notes:
            say(f"Note: {note}")
        if checks.fault:
            raise InputError(checks.fault)
        return checks

    def _start_run(self, job: Job, identity: str, checks: Checks, staging: Path) -> None:
        """Open the job's run, and record all that is known of the job before it trains."""
        self.tracker.start()
        digest = job.dataset.digest
        tags = {IDENTITY: identity, DATA: digest, SOURCE: self.planned.settings.source_digest()}
        hardware = {"device": job.device(self.workspace.slot), "precision": job.precision()}
        self.tracker.tag(tags | {name: value for name, value in hardware.items() if value})
        self.tracker.log_dataset(job.dataset.name, digest, job.dataset.files)
        write_provenance(staging, self.planned, job.dataset, digest, checks)

    def _fail(self, error: BaseException) -> EndedJob:
        """Mark the job's run as failed, and leave the traceback in it and in the job's folder."""
        tracker = self.tracker
        message = describe(error)
        details = without_password("".join(traceback.format_exception(error)))
        if tracker.parent_id:  # a sweep accounts for every job, but a lone one that was refused leaves no run
            tracker.start()
        # The disk may be full.
        with suppress(OSError), tempfile.TemporaryDirectory() as staging:
            Path(staging, ERROR).write_text(details, encoding="utf-8", errors="backslashreplace")
            if tracker.run_id:
                tracker.log_failure(message)
                tracker.log_files(Path(staging))
            if self.folder.write_error(Path(staging, ERROR)) and not isinstance(error, InputError | OSError):
                message += f"\nThe traceback is in {self.folder.path / ERROR}."
        tracker.end("FAILED")
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            say(details)
        return self._ended("failed", error=message)

    def _ended(self, status: Status, **findings: Any) -> EndedJob:
        return EndedJob.of(self.planned, status, folder=str(self.folder.path), run_id=self.tracker.run_id, **findings)


def objective_of(job: Job, workspace: Workspace, options: Options) -> str | None:
    """Return the name of the metric that a sweeper is to raise, or None if none is wanted.

    An objective that the user typed is refused unless it is the task's own, which sees no test data.
    """
    if not (options.is_search or options.objective):
        return None
    name = job.objective(workspace)
    if options.objective not in (None, name):
        raise InputError(
            f"objective={options.objective} is refused: settings chosen on test data would flatter the result. "
            f"This task's objective is {name}."
        )
    return name


def describe(error: BaseException) -> str:
    """Return an error's cause as a short message for the user, without a traceback or a password."""
    if isinstance(error, InputError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    elif isinstance(error, SystemExit):
        text = f"The job's code called sys.exit({error.code!r}) before it was done."
    else:
        text = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    return without_password(text)
