"""Opening MLflow's store, and finding senseshift's runs in it."""

import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from senseshift.errors import InputError
from senseshift.runs.password import remember_password, without_password

_SQLITE = "sqlite:///"
_ARTIFACTS = "mlartifacts"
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
    def __init__(self, uri: str, create: bool = True) -> None:
        for name, value in _QUIET_AND_PROMPT.items():
            os.environ.setdefault(name, value)
        self.uri, self._file = uri, sqlite_file(uri)
        if self._file and not create and not self._file.exists():
            raise InputError(f"There are no runs here: {self._file} does not exist. Run a job, or set tracking.uri.")
        from mlflow import MlflowClient
        from mlflow.store.db import utils

        for name in ("mlflow", "alembic", "urllib3"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        utils.MAX_RETRY_COUNT = 3  # for a database that is down; ten take two minutes
        with self.guarded(), self._lock():
            if self._file and not self._file.exists():
                _create(self._file)
            self.client: Any = MlflowClient(uri)
            if self._file:
                _follow_move(self._file)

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

    def experiment_id(self, name: str) -> str:
        with self.guarded(), self._lock():
            if self.client.get_experiment_by_name(name) is None:
                folder = (self._file.parent if self._file else Path.cwd()) / _ARTIFACTS
                served = self.uri.startswith(("http", "databricks"))
                try:
                    self.client.create_experiment(name, None if served else folder.as_uri())
                except Exception:
                    if self.client.get_experiment_by_name(name) is None:  # else another machine was first
                        raise
            experiment = self.client.get_experiment_by_name(name)
        if experiment.lifecycle_stage != "active":
            raise InputError(f"The MLflow experiment {name} was deleted. Restore it, or set tracking.experiment=NAME.")
        return experiment.experiment_id

    def search(self, experiments: list[str] | None, condition: str = "") -> list[Any]:
        """Newest first, from all experiments unless some are given. Deleted runs are left out."""
        with self.guarded():
            if experiments is None:
                experiments = [one.experiment_id for one in self.client.search_experiments()]
            runs: list[Any] = []
            token = None
            while experiments:
                page = self.client.search_runs(experiments, condition, page_token=token)
                runs += page
                if not (token := page.token):
                    break
        return runs

    @contextmanager
    def _lock(self) -> Iterator[None]:
        # Processes that create the tables at once crash each other.
        if self._file is None:
            yield
            return
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._file}.lock"):
            yield


def _create(file: Path) -> None:
    """Aside, because a kill among the migrations leaves a database that never opens again."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with tempfile.TemporaryDirectory() as folder:
        SqlAlchemyStore(f"{_SQLITE}{folder}/new.db", (file.parent / _ARTIFACTS).as_uri()).engine.dispose()
        Path(shutil.copy(f"{folder}/new.db", f"{file}.partial")).replace(file)


def _follow_move(file: Path) -> None:
    """MLflow stores absolute paths, so a project folder that was moved or copied would lose its runs' files."""
    here = file.parent / _ARTIFACTS
    with closing(sqlite3.connect(file, timeout=60)) as database, database:
        rows = database.execute("SELECT experiment_id, artifact_location FROM experiments").fetchall()
        for experiment, old in rows:
            if not old or not old.startswith("file:") or not old.endswith(f"/{_ARTIFACTS}") or old == here.as_uri():
                continue
            runs = database.execute("SELECT run_uuid FROM runs WHERE experiment_id = ?", (experiment,)).fetchall()
            if any((here / run).is_dir() for (run,) in runs):
                values = {"old": old, "new": here.as_uri(), "id": experiment}
                database.execute("UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id", values)
                for table, column in (("runs", "artifact_uri"), ("logged_models", "artifact_location")):
                    change = f"{column} = replace({column}, :old, :new)"
                    database.execute(f"UPDATE {table} SET {change} WHERE experiment_id = :id", values)
