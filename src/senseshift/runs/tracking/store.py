"""Opening MLflow's store, and finding senseshift's runs in it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from senseshift import host
from senseshift.errors import InputError
from senseshift.runs.tracking.password import remember_password, without_password

_SQLITE = "sqlite:///"
_DATABASE_SERVERS = ("postgresql", "mysql", "mssql")
_ARTIFACTS = "mlartifacts"
# Servers limit how many one search may name.
_EXPERIMENTS_AT_ONCE = 100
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
    if uri.startswith(_SQLITE) or (uri.endswith((".db", ".sqlite")) and "://" not in uri):
        return _SQLITE + str(Path(uri.removeprefix(_SQLITE)).expanduser().resolve())
    if uri.startswith("file:") or ("://" not in uri and not uri.startswith("databricks")):
        raise InputError(f"MLflow no longer keeps runs in a plain folder such as {uri}. Use tracking.uri=runs.db.")
    return uri


def sqlite_file(uri: str) -> Path | None:
    return Path(uri.removeprefix(_SQLITE)) if uri.startswith(_SQLITE) else None


class Store:
    """An MLflow store, opened."""

    def __init__(self, uri: str, create: bool = True) -> None:
        for name, value in _QUIET_AND_PROMPT.items():
            os.environ.setdefault(name, value)
        self.uri, self._file = uri, sqlite_file(uri)
        if self._file and not create and not self._file.exists():
            raise InputError(f"There are no runs here: {self._file} does not exist. Run a job, or set tracking.uri.")
        from mlflow import MlflowClient
        from mlflow.entities import ViewType
        from sqlalchemy import NullPool, create_engine

        host.silence("mlflow", "alembic", "urllib3")
        self._folder = self._file.parent if self._file else Path.cwd()
        self.is_writable = (
            create or not self._file or all(os.access(one, os.W_OK) for one in (self._file, self._folder))
        )
        if self._file and not self.is_writable:
            # Even reading takes a lock, and may have paths to mend.
            self._copy = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._file = Path(shutil.copyfile(self._file, Path(self._copy.name, self._file.name)))
            self.uri = f"{_SQLITE}{self._file}"
        with self.guarded(), self._lock():
            if self._file and not self._file.exists():
                _create(self._file)
            if uri.startswith(_DATABASE_SERVERS):  # MLflow would try one that is down for two minutes
                create_engine(uri, poolclass=NullPool).connect().close()
            self.client: Any = MlflowClient(self.uri)
            if self._file:
                for experiment in _all_pages(self.client.search_experiments, ViewType.ALL):
                    _follow_move(
                        self._file,
                        self._folder / _ARTIFACTS,
                        experiment.experiment_id,
                        experiment.artifact_location or "",
                    )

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
            experiment = self.client.get_experiment_by_name(name)
        if experiment and experiment.lifecycle_stage != "active":
            raise InputError(f"The MLflow experiment {name} was deleted. Restore it, or set tracking.experiment=NAME.")
        return experiment and experiment.experiment_id

    def experiment_id(self, name: str) -> str:
        """Creates the experiment if need be."""
        served = self.uri.startswith(("http", "databricks"))
        with self.guarded(), self._lock():
            try:
                location = None if served else (self._folder / _ARTIFACTS).as_uri()
                return self.find_experiment(name) or self.client.create_experiment(name, location)
            except Exception:
                if found := self.find_experiment(name):  # another machine was first
                    return found
                raise

    def experiments(self) -> dict[str, str]:
        """Ids by name."""
        with self.guarded():
            return {one.name: one.experiment_id for one in _all_pages(self.client.search_experiments)}

    def search(self, experiments: list[str] | None, condition: str = "") -> list[Any]:
        """Newest first, from all experiments unless some are given. Deleted runs are left out."""
        ids, runs = list(self.experiments().values()) if experiments is None else experiments, []
        with self.guarded():
            for start in range(0, len(ids), _EXPERIMENTS_AT_ONCE):
                runs += _all_pages(self.client.search_runs, ids[start : start + _EXPERIMENTS_AT_ONCE], condition)
        return sorted(runs, key=lambda run: -run.info.start_time)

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


def _all_pages(search: Callable[..., Any], *arguments: Any) -> list[Any]:
    pages = [search(*arguments)]
    while pages[-1].token:
        pages.append(search(*arguments, page_token=pages[-1].token))
    return [item for page in pages for item in page]


def _create(file: Path) -> None:
    """Aside, because a kill among the migrations leaves a database that never opens again."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with tempfile.TemporaryDirectory() as folder:
        SqlAlchemyStore(f"{_SQLITE}{folder}/new.db", (file.parent / _ARTIFACTS).as_uri()).engine.dispose()
        Path(shutil.copy(f"{folder}/new.db", f"{file}.partial")).replace(file)


def _follow_move(file: Path, here: Path, experiment: str, old: str) -> None:
    """MLflow stores absolute paths, and has no call to change them. A project that was moved would lose its files."""
    if not old.startswith("file:") or not old.endswith(f"/{_ARTIFACTS}") or old == here.as_uri():
        return
    with closing(sqlite3.connect(file, timeout=60)) as database, database:
        runs = database.execute("SELECT run_uuid FROM runs WHERE experiment_id = ?", (experiment,)).fetchall()
        if not runs or any((here / run).is_dir() for (run,) in runs):
            values = {"old": old, "new": here.as_uri(), "id": experiment}
            for table, column in (("experiments", "location"), ("runs", "uri"), ("logged_models", "location")):
                change = f"artifact_{column} = replace(artifact_{column}, :old, :new)"
                database.execute(f"UPDATE {table} SET {change} WHERE experiment_id = :id", values)
