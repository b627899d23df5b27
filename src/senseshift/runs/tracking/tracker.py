"""Logging one job to its MLflow run. A store that drops out stops the logging, and never the job."""

import functools
import getpass
import json
import math
import re
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run

from senseshift.fingerprint import fingerprint
from senseshift.runs.plan import PlannedJob
from senseshift.runs.run_files import write_settings
from senseshift.runs.tracking import descriptions as markdown
from senseshift.runs.tracking.models import log_model, model_digest
from senseshift.runs.tracking.store import Condition, Store, TrackingError
from senseshift.runs.tracking.tags import DESCRIPTION, ERROR, IDENTITY, MEMBER, MODEL, SETTINGS, TASK, TRIAL, name_tag

_PARENT = "mlflow.parentRunId"
_LONGEST_PARAM = 6000
_SECONDS_BETWEEN_CURVES = 2


def _unless_lost(method: Callable[..., Any]) -> Callable[..., Any]:
    """Make a method of `Tracker` do nothing once the store has failed, and note a failure instead of raising it."""

    @functools.wraps(method)
    def guarded(self: "Tracker", *arguments: Any) -> Any:
        if self.lost is None:
            try:
                with self.store.guarded():
                    return method(self, *arguments)
            except TrackingError as error:
                self.lost = str(error)
        return None

    return guarded


class Tracker:
    """Logs one job to its run, in an experiment and, if the job belongs to a sweep, under that sweep's parent run."""

    def __init__(self, uri: str, experiment_id: str, parent_id: str | None, job: PlannedJob) -> None:
        self.uri = uri
        self._experiment = experiment_id
        self.parent_id = parent_id
        self._job = job
        self.run_id: str | None = None
        #: Whether this job began the run and has yet to end it. A reused run's status is not this job's to change.
        self._is_open = False
        #: Why the run is incomplete, once a call has failed.
        self.lost: str | None = None
        # Periods train in threads, and each reports its curve.
        self._waiting_lock = threading.Lock()
        self._sending_lock = threading.Lock()
        #: The points of curves that have yet to be sent, each as its name, its value and its step.
        self._waiting: list[tuple[str, float, int]] = []
        self._timer: threading.Timer | None = None
        self._epochs = 0
        #: For each metric's key in MLflow, the name that it stands for.
        self._names: dict[str, str] = {}

    @functools.cached_property
    def store(self) -> Store:
        """The MLflow store, which is opened on first use."""
        return Store(self.uri)

    @_unless_lost
    def close_abandoned(self) -> None:
        """Mark as KILLED any run of this job that a dead process left RUNNING. Call it with the job's lock held."""
        close_abandoned(self.store, self._experiment, self._job.settings.key, "KILLED")

    @_unless_lost
    def finished(self, identity: str) -> Run | None:
        """Return the finished run with this identity that the job can reuse, or None."""
        return finished_run(self.store, self._experiment, identity)

    @_unless_lost
    def reuse(self, run_id: str, rename: bool) -> None:
        """Take a finished run as this job's. It can then be found by both names, and with `rename` it shows the new
        one.
        """
        self._adopt(run_id)
        if rename:
            self.store.client.set_tag(self.run_id, "mlflow.runName", self._job.name)

    def _adopt(self, run_id: str) -> None:
        """Make a run this job's, and put it under the job's sweep. Earlier sweeps still list it as a member."""
        self.run_id = run_id
        self.store.set_tags(run_id, {name_tag(self._job.name): str(time.time_ns())})
        if self.parent_id:
            self.store.set_tags(run_id, {_PARENT: self.parent_id})
            self.store.set_tags(self.parent_id, {MEMBER + self._job.settings.key: run_id})

    @_unless_lost
    def start(self) -> None:
        """Open the run. It has its command and its config from the start, since a job may die without a word."""
        if self.run_id:
            return
        job = self._job
        settings = job.settings
        tags = {TASK: settings.task, SETTINGS: settings.key, "mlflow.source.name": f"senseshift {settings.task}"}
        tags[DESCRIPTION] = self._command_markdown()
        if settings.trial:
            tags[TRIAL] = settings.trial
        with suppress(KeyError, OSError):  # a container's user may have no name
            tags["mlflow.user"] = getpass.getuser()
        run = self.store.client.create_run(self._experiment, tags=tags, run_name=job.name)
        self._is_open = True
        self._adopt(run.info.run_id)
        params = [Param(safe_key(key), _short_param(value)) for key, value in settings.tracked_params().items()]
        self.store.client.log_batch(self.run_id, params=params)
        with tempfile.TemporaryDirectory() as folder:
            write_settings(Path(folder), job)
            self.log_files(Path(folder))

    def log_failure(self, error: str) -> None:
        """Put the error on the run's page, above the command."""
        self.tag(_failure_tags(error, self._command_markdown()))

    def _command_markdown(self) -> str:
        return markdown.joined(markdown.code(self._job.command))

    @_unless_lost
    def tag(self, tags: Mapping[str, str]) -> None:
        """Set tags on the job's run."""
        self.store.set_tags(str(self.run_id), tags)

    @_unless_lost
    def log_dataset(self, name: str, digest: str, files: Sequence[Path]) -> None:
        """Record the dataset as the run's input, with its file, or with the folder of its files."""
        place = ""
        if files:
            place = str(files[0].resolve().parent if len(files) > 1 else files[0].resolve())
        source = json.dumps({"uri": place})
        self.store.client.log_inputs(self.run_id, [DatasetInput(Dataset(name[:500], digest, "local", source), [])])

    def log_curve(self, name: str, values: Sequence[float]) -> None:
        """Log a finished training curve, which has one value for each epoch, as the metric `curve/NAME`."""
        self._send_soon([(f"curve/{name}", value, epoch) for epoch, value in enumerate(values, start=1)])

    def log_epoch(self, figures: Mapping[str, float]) -> None:
        """Log the figures of an epoch that just ended. All of the job's fits follow each other on one axis."""
        self._epochs += 1
        self._send_soon([(f"curve/current_fit/{name}", value, self._epochs) for name, value in figures.items()])

    def _send_soon(self, points: Sequence[tuple[str, float, int]]) -> None:
        """Queue points to be sent within seconds, together, since each call costs as much as twenty points."""
        with self._waiting_lock:
            self._waiting += points
            if self._timer is None:
                self._timer = threading.Timer(_SECONDS_BETWEEN_CURVES, self.log_metrics, [{}])
                self._timer.daemon = True
                self._timer.start()

    def log_metrics(self, metrics: Mapping[str, float]) -> None:
        """Log final metrics now, along with any queued points. Training goes on while a slow store takes them."""
        with self._sending_lock:
            with self._waiting_lock:
                points = self._waiting
                self._waiting = []
                if self._timer:
                    self._timer.cancel()
                self._timer = None
            if points := [*points, *((name, value, 0) for name, value in metrics.items())]:
                self._log(points)

    @_unless_lost
    def _log(self, points: Sequence[tuple[str, float, int]]) -> None:
        now = int(time.time() * 1000)
        metrics = [Metric(self._key(name), value, now, step) for name, value, step in points if math.isfinite(value)]
        self.store.client.log_batch(self.run_id, metrics=metrics)

    def _key(self, name: str) -> str:
        """Return a metric's key. A curve's heads a chart, so it gets no mark unless another curve reads the same."""
        key = _with_allowed_characters(name.replace(", ", " ")) if name.startswith("curve/") else safe_key(name)
        return key if self._names.setdefault(key, name) == name else f"{key} {fingerprint(name)[:4]}"

    @_unless_lost
    def log_files(self, folder: Path) -> None:
        """Upload a folder's files as the run's artifacts."""
        self.store.client.log_artifacts(self.run_id, str(folder))

    @_unless_lost
    def log_model(self, folder: Path) -> None:
        """Upload a folder in MLflow's model format as the run's model."""
        log_model(self.store, self._experiment, str(self.run_id), folder)

    def end(self, status: str) -> None:
        """End the run with one of MLflow's statuses, if this job started it. One that missed part of its record is
        FAILED.
        """
        self.log_metrics({})
        if self._is_open:
            self._is_open = False
            try:
                with self.store.guarded():
                    self.store.client.set_terminated(self.run_id, "FAILED" if self.lost else status)
            except TrackingError as error:
                self.lost = self.lost or str(error)


def close_abandoned(store: Store, experiment_id: str, key: str, status: str, error: str = "") -> None:
    """Give a status, and any error, to the runs with this settings key that are still RUNNING.

    Call it with the job's lock held, since no live process then has a run with these settings.
    """
    for run in _runs_with(store, experiment_id, SETTINGS, key, "RUNNING"):
        with store.guarded():
            store.client.set_terminated(run.info.run_id, status)
            if error:
                store.set_tags(run.info.run_id, _failure_tags(error, run.data.tags.get(DESCRIPTION, "")))


def _failure_tags(error: str, description: str) -> dict[str, str]:
    headline = f"**This job failed.** {markdown.code(error[:2000])}"
    return {ERROR: error[:2000], DESCRIPTION: markdown.joined(headline, description)}


def finished_run(store: Store, experiment_id: str, identity: str) -> Run | None:
    """Return the newest finished run that has this identity and still has any model that it saved, or None."""
    for run in _runs_with(store, experiment_id, IDENTITY, identity, "FINISHED"):
        with store.guarded():
            if MODEL not in run.data.tags or run.data.tags[MODEL] == model_digest(store, run.info.run_id):
                return run
    return None


def _runs_with(store: Store, experiment_id: str, tag: str, value: str, status: str) -> list[Run]:
    conditions = Condition("tags", tag, "=", value), Condition("attributes", "status", "=", status)
    return store.search([experiment_id], *conditions)


def safe_key(name: str) -> str:
    """Return a key that MLflow accepts. One that had to change gets a mark, which keeps it unique."""
    safe = _with_allowed_characters(name)
    return safe if safe == name else f"{safe} {fingerprint(name)[:4]}"


def _with_allowed_characters(name: str) -> str:
    """Replace the characters that MLflow refuses in a key. It would lose a whole batch over one apostrophe."""
    parts = (re.sub(r"[^\w.\- ]|^\.+|^$", "_", part) for part in name.split("/"))
    return "/".join(parts)[:240]


def _short_param(value: str) -> str:
    """Cut a param's value to the length that MLflow keeps. A digest at its end keeps two long values apart."""
    return value if len(value) <= _LONGEST_PARAM else f"{value[: _LONGEST_PARAM - 40]}… {fingerprint(value)}"
