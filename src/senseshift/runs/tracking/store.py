"""Opening MLflow's store, and finding senseshift's runs in it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from filelock import FileLock

from senseshift import host
from senseshift.errors import InputError
from senseshift.runs.tracking.database import Condition, Database
from senseshift.runs.tracking.password import remember_password, without_password
from senseshift.runs.tracking.relocation import ARTIFACTS, local_path, other_roots, relocate

_SQLITE = "sqlite:///"
_DATABASE_SERVERS = ("postgresql", "mysql", "mssql")
# Servers limit how many one search may name.
_IDS_AT_ONCE = 100
_QUIET_AND_PROMPT = {
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # the URL holds the password
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_CONFIGURE_LOGGING": "false",
    # By default a dead server is retried for four minutes at every call.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}


class TrackingError(InputError):
    """The store cannot be reached or written."""


def tracking_uri(configured: str | None) -> str:
    """`tracking.uri`, else MLFLOW_TRACKING_URI, else `mlflow.db` here. A SQLite path is made absolute."""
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
    """Escape the two characters that SQLAlchemy would not take as part of a path."""
    return _SQLITE + str(file).replace("%", "%25").replace("?", "%3F")


class Store:
    """An MLflow store, opened. A file is read directly, and MLflow is imported only to log to it."""

    def __init__(self, uri: str, create: bool = True) -> None:
        for name, value in _QUIET_AND_PROMPT.items():
            os.environ.setdefault(name, value)
        self.uri, self._file = uri, sqlite_file(uri)
        if self._file and not create and not self._file.exists():
            raise InputError(f"There are no runs here: {self._file} does not exist. Run a job, or set tracking.uri.")
        self._folder = self._file.parent if self._file else Path.cwd()
        self.is_writable = (
            create or not self._file or all(os.access(one, os.W_OK) for one in (self._file, self._folder))
        )
        if self._file and not self.is_writable:
            # Even reading takes a lock, and may have paths to mend.
            self._copy = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._file = Path(shutil.copyfile(self._file, Path(self._copy.name, self._file.name)))
            self.uri = _sqlite_uri(self._file)
        self._client: Any = None
        self._database = Database(self._file) if self._file else None
        with self.guarded():
            if not (self._database and self._database.file.exists() and self._database.has_tables()):
                self.connect()
            if self._database and other_roots(self._database, self._folder / ARTIFACTS):
                with self._lock():
                    relocate(self._database, self._folder / ARTIFACTS, may_copy=self.is_writable)

    @property
    def client(self) -> Any:
        return self.connect()

    def connect(self) -> Any:
        """MLflow's client. It refuses a store that it cannot log to, such as one of another version."""
        if self._client is None:
            from mlflow import MlflowClient
            from sqlalchemy import NullPool, create_engine

            from senseshift.runs.tracking.schema import prepare_tables

            host.silence("mlflow", "alembic", "urllib3")
            with self.guarded(), self._lock():
                if self._file:
                    prepare_tables(self._file, self._folder / ARTIFACTS)
                if self.uri.startswith(_DATABASE_SERVERS):  # MLflow would try one that is down for two minutes
                    create_engine(self.uri, poolclass=NullPool).connect().close()
                self._client = MlflowClient(self.uri)
        return self._client

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """MLflow passes on the errors of whichever driver it uses, and they may quote the password."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            cause = " ".join(without_password(str(error)).split())[:240]
            raise TrackingError(f"Cannot use the MLflow store {without_password(self.uri)}: {cause}") from None

    def find_experiment(self, name: str) -> str | None:
        with self.guarded():
            if self._database:
                experiment = next((one for one in self._database.experiments() if one.name == name), None)
            else:
                experiment = self.client.get_experiment_by_name(name)
        if experiment and experiment.lifecycle_stage != "active":
            raise InputError(f"The MLflow experiment {name} was deleted. Restore it, or set tracking.experiment=NAME.")
        return experiment and experiment.experiment_id

    def experiment_id(self, name: str) -> str:
        """Creates the experiment if need be."""
        if found := self.find_experiment(name):
            return found
        client, served = self.client, self.uri.startswith(("http", "databricks"))
        with self.guarded(), self._lock():
            try:
                location = None if served else (self._folder / ARTIFACTS).as_uri()
                return self.find_experiment(name) or client.create_experiment(name, location)
            except Exception:
                if found := self.find_experiment(name):  # another machine was first
                    return found
                raise

    def experiments(self) -> dict[str, str]:
        """Ids by name."""
        with self.guarded():
            found = self._database.experiments() if self._database else _all_pages(self.client.search_experiments)
        return {one.name: one.experiment_id for one in found if one.lifecycle_stage == "active"}

    def search(self, experiments: list[str] | None, *conditions: Condition) -> list[Any]:
        """Newest first, from all experiments unless some are given. Deleted runs are left out."""
        ids, runs = list(self.experiments().values()) if experiments is None else experiments, []
        with self.guarded():
            for some in in_batches(ids):
                if self._database:
                    runs += self._database.search_runs(some, conditions)
                else:
                    runs += _all_pages(self.client.search_runs, some, " and ".join(map(str, conditions)))
        return sorted(runs, key=lambda run: -run.info.start_time)

    def set_tags(self, run_id: str, tags: Mapping[str, str]) -> None:
        if self._database:
            self._database.set_tags(run_id, tags)
            return
        from mlflow.entities import RunTag

        self.client.log_batch(run_id, tags=[RunTag(*tag) for tag in tags.items()])

    def download(self, run: Any, name: str, folder: Path) -> Path:
        """Copy one of a run's files into a folder, and return the copy."""
        with self.guarded():
            if source := local_path(run.info.artifact_uri):
                if not (source / name).is_file():
                    raise TrackingError(
                        f"The run {run.info.run_id[:8]} has lost its file {source / name}. Repeat its command."
                    )
                return Path(shutil.copyfile(source / name, folder / Path(name).name))
            return Path(self.client.download_artifacts(run.info.run_id, name, str(folder)))

    def upload(self, run: Any, folder: Path) -> None:
        """Add a folder's files to a run's."""
        with self.guarded():
            if target := local_path(run.info.artifact_uri):
                target.mkdir(parents=True, exist_ok=True)
                for file in folder.iterdir():
                    shutil.copyfile(file, target / file.name)
            else:
                self.client.log_artifacts(run.info.run_id, str(folder))

    def model_location(self, run_id: str) -> str | None:
        """None if the run logged no model, or it was deleted."""
        if self._database:
            return self._database.model_location(run_id)
        from mlflow.exceptions import MlflowException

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


def require_finished(run: Any) -> None:
    if run.info.status != "FINISHED":
        raise InputError(
            f"The run {run.info.run_id[:8]} ({run.info.run_name}) is {run.info.status}, so it has no results. "
            "Repeat its command, or give another run's id."
        )


def in_batches(ids: list[str]) -> list[list[str]]:
    return [ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE)]


def _all_pages(search: Callable[..., Any], *arguments: Any) -> list[Any]:
    pages = [search(*arguments)]
    while pages[-1].token:
        pages.append(search(*arguments, page_token=pages[-1].token))
    return [item for page in pages for item in page]
