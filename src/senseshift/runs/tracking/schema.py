"""Creating and upgrading a SQLite store's tables, so that an interruption leaves the store as it was.

MLflow migrates a store in place and step by step, and one that was stopped halfway never opens again. So MLflow
migrates a copy here. This file is the only one that uses MLflow's store classes, which are not its public interface.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from mlflow.store.db.utils import _all_tables_exist
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from sqlalchemy import URL, NullPool, create_engine

from senseshift.terminal import say


def prepare_tables(file: Path, artifacts: Path) -> None:
    """Give a store the tables that this MLflow needs, before MLflow opens it. Call it under the store's lock."""
    if file.exists() and _all_tables_exist(create_engine(_url(file), poolclass=NullPool)):
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        if file.exists():
            _upgrade(file, copy, artifacts)
        else:
            _migrate(copy, artifacts)
            Path(shutil.copy(copy, f"{file}.partial")).replace(file)


def _upgrade(file: Path, copy: Path, artifacts: Path) -> None:
    """Migrate a copy of an older store, and then write the copy back over it in one step."""
    say(f"Upgrading {file} for this version of MLflow. Older versions will no longer open it.")
    with closing(sqlite3.connect(file, timeout=60)) as original, closing(sqlite3.connect(copy)) as upgraded:
        # The lock is held to the end, since what another program wrote in the meantime would be lost.
        original.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        original.backup(upgraded)
        _migrate(copy, artifacts)
        # This is one transaction. Unlike a renamed file, it also reaches programs that have the store open.
        upgraded.backup(original)


def _migrate(file: Path, artifacts: Path) -> None:
    """Let MLflow create or migrate the tables in a file."""
    SqlAlchemyStore(str(_url(file)), artifacts.as_uri()).engine.dispose()


def _url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))
