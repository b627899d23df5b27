"""Opening an MLflow store, and searching it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

import mlflow
from filelock import FileLock
from mlflow.entities import Run, RunTag
from mlflow.exceptions import MlflowException
from sqlalchemy import NullPool, create_engine

from senseshift import host
from senseshift.errors import InputError
from senseshift.runs.tracking.password import remember_password, without_password
from senseshift.runs.tracking.relocation import ARTIFACTS, local_path, relocate
from senseshift.runs.tracking.schema import prepare_tables

_SQLITE = "sqlite:///"
_DATABASE_SERVERS = ("postgresql", "mysql", "mssql")
# Servers limit how many one search may name.
_IDS_AT_ONCE = 100
_MLFLOW_DEFAULTS = {
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # the URL holds the password
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # By default a dead server is retried for four minutes at every call.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}


class TrackingError(InputError):
    """The store cannot be reached or written."""


class Condition(NamedTuple):
    """One clause of a search for runs. As text, it is in the syntax of MLflow's filters."""

    kind: Literal["attributes", "tags", "params"]
    key: str
    operator: Literal["=", "!=", "LIKE", "IN"]
    #: The text to compare with, or several texts for IN. It must hold no quote and no backslash.
    value: str | Sequence[str]

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return f"{self.kind}.`{self.key}` {self.operator} '{self.value}'"
        listed = ", ".join(f"'{value}'" for value in self.value)
        return f"{self.kind}.`{self.key}` {self.operator} ({listed})"


def tracking_uri(configured: str | None) -> str:
    """Return the URI of the store to use: the configured one, else MLFLOW_TRACKING_URI, else `mlflow.db` here.

    The path of a SQLite file becomes an absolute `sqlite:///` URI.
    """
    uri = str(configured or os.environ.get("MLFLOW_TRACKING_URI") or "mlflow.db")
    remember_password(uri)
    if file := sqlite_file(uri):
        _, mark, options = uri.partition("?")
        return _sqlite_uri(file.expanduser().resolve()) + mark + options
    if uri.endswith((".db", ".sqlite")) and "://" not in uri:
        return _sqlite_uri(Path(uri).expanduser().resolve())
    if uri.startswith("file:") or ("://" not in uri and not uri.startswith("databricks")):
        raise InputError(f"MLflow no longer keeps runs in a plain folder such as {uri}. Use tracking.uri=runs.db.")
    return uri


def sqlite_file(uri: str) -> Path | None:
    """Return the file that SQLAlchemy opens for a URI, or None if the store is not SQLite."""
    return Path(unquote(uri.removeprefix(_SQLITE).partition("?")[0])) if uri.startswith(_SQLITE) else None


def _sqlite_uri(file: Path) -> str:
    """Return a file's URI, with the two characters escaped that SQLAlchemy would not take as part of a path."""
    return _SQLITE + str(file).replace("%", "%25").replace("?", "%3F")


class Store:
    """An open MLflow store: a SQLite file, a database server or a tracking server.

    Opening a SQLite file upgrades its tables safely if they are older than this MLflow, and mends its paths if it was
    moved. A missing file is created, unless `create` is false.
    """

    def __init__(self, uri: str, create: bool = True) -> None:
        for name, value in _MLFLOW_DEFAULTS.items():
            os.environ.setdefault(name, value)
        host.silence("mlflow", "alembic", "urllib3")
        self.uri = uri
        self._file = sqlite_file(uri)
        self._folder = self._file.parent if self._file else Path.cwd()
        #: False for a read-only SQLite store, of which a temporary copy is opened.
        self.is_writable = True
        if self._file and not create:
            if not self._file.exists():
                raise InputError(
                    f"There are no runs here: {self._file} does not exist. Run a job, or set tracking.uri."
                )
            self.is_writable = os.access(self._file, os.W_OK) and os.access(self._folder, os.W_OK)
        if self._file and not self.is_writable:
            # Even reading takes a lock, and may have tables to upgrade or paths to mend.
            self._copy = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._file = Path(shutil.copyfile(self._file, Path(self._copy.name, self._file.name)))
            self.uri = _sqlite_uri(self._file)
        #: MLflow's own client. Call it inside `guarded`.
        self.client = self._connect()

    def _connect(self) -> mlflow.MlflowClient:
        """Make the store ready for this version of MLflow and for this folder, and return a client of it."""
        with self.guarded(), self._lock():
            if self._file:
                prepare_tables(self._file, self._folder / ARTIFACTS)
                relocate(self._file, self._folder / ARTIFACTS, may_copy=self.is_writable)
            if self.uri.startswith(_DATABASE_SERVERS):  # MLflow would try one that is down for two minutes
                create_engine(self.uri, poolclass=NullPool).connect().close()
            return mlflow.MlflowClient(self.uri)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn any error inside the block into a `TrackingError` that is free of the store's password.

        MLflow passes on the errors of whichever driver it uses, and they may quote the URI.
        """
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            cause = " ".join(without_password(str(error)).split())[:240]
            raise TrackingError(f"Cannot use the MLflow store {without_password(self.uri)}: {cause}") from None

    def find_experiment(self, name: str) -> str | None:
        """Return the id of the experiment with this name, or None if there is none. A deleted one is refused."""
        with self.guarded():
            experiment = self.client.get_experiment_by_name(name)
        if experiment and experiment.lifecycle_stage != "active":
            raise InputError(f"The MLflow experiment {name} was deleted. Restore it, or set tracking.experiment=NAME.")
        return experiment and experiment.experiment_id

    def experiment_id(self, name: str) -> str:
        """Return the id of the experiment with this name, which is created if need be."""
        if found := self.find_experiment(name):
            return found
        is_served = self.uri.startswith(("http", "databricks"))
        with self.guarded(), self._lock():
            try:
                location = None if is_served else (self._folder / ARTIFACTS).as_uri()
                return self.find_experiment(name) or self.client.create_experiment(name, location)
            except Exception:
                if found := self.find_experiment(name):  # another machine was first
                    return found
                raise

    def experiments(self) -> dict[str, str]:
        """Return the id of each experiment that was not deleted, by its name."""
        with self.guarded():
            found = _all_pages(self.client.search_experiments)
        return {one.name: one.experiment_id for one in found}

    def search(self, experiments: list[str] | None, *conditions: Condition) -> list[Run]:
        """Return the runs that meet all conditions, newest first, without those that were deleted.

        `experiments` are the ids of the experiments to search, or None for all.
        """
        if experiments is None:
            experiments = list(self.experiments().values())
        query = " and ".join(map(str, conditions))
        with self.guarded():
            runs = [run for ids in in_batches(experiments) for run in _all_pages(self.client.search_runs, ids, query)]
        return sorted(runs, key=lambda run: -run.info.start_time)

    def set_tags(self, run_id: str, tags: Mapping[str, str]) -> None:
        """Set several tags of a run in one call."""
        self.client.log_batch(run_id, tags=[RunTag(*tag) for tag in tags.items()])

    def download(self, run: Run, name: str, folder: Path) -> Path:
        """Copy one of a run's files into a folder, under the same path, and return the copy."""
        with self.guarded():
            # The client remembers a run's folder for the whole process, even after the store has moved.
            if source := local_path(run.info.artifact_uri):
                if not (source / name).is_file():
                    raise TrackingError(
                        f"The run {run.info.run_id[:8]} has lost its file {source / name}. Repeat its command."
                    )
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                return Path(shutil.copyfile(source / name, folder / name))
            return Path(self.client.download_artifacts(run.info.run_id, name, str(folder)))

    def upload(self, run: Run, folder: Path) -> None:
        """Add a folder's files to a run's."""
        with self.guarded():
            if target := local_path(run.info.artifact_uri):
                target.mkdir(parents=True, exist_ok=True)
                for file in folder.iterdir():
                    shutil.copyfile(file, target / file.name)
            else:
                self.client.log_artifacts(run.info.run_id, str(folder))

    def model_location(self, run_id: str) -> str | None:
        """Return the URI of the model that a run logged, or None if it logged none or the model was deleted."""
        outputs = self.client.get_run(run_id).outputs
        if not (outputs and outputs.model_outputs):
            return None
        try:
            return self.client.get_logged_model(outputs.model_outputs[0].model_id).artifact_location
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None

    @contextmanager
    def _lock(self) -> Iterator[None]:
        # Processes that create the tables at once crash each other.
        if self._file is None:
            yield
            return
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._file}.lock"):
            yield


def require_finished(run: Run) -> None:
    """Refuse a run that failed, was interrupted or is still running, since it has no results."""
    if run.info.status != "FINISHED":
        raise InputError(
            f"The run {run.info.run_id[:8]} ({run.info.run_name}) is {run.info.status}, so it has no results. "
            "Repeat its command, or give another run's id."
        )


def in_batches(ids: list[str]) -> list[list[str]]:
    """Split ids into lists that are short enough for one search."""
    return [ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE)]


def _all_pages(search: Callable[..., Any], *arguments: Any) -> list[Any]:
    """Call one of the client's searches for page after page, and return all that it finds."""
    pages = [search(*arguments)]
    while pages[-1].token:
        pages.append(search(*arguments, page_token=pages[-1].token))
    return [item for page in pages for item in page]
