"""A newer MLflow's upgrade of a store happens whole or not at all."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from mlflow.store.db.utils import _all_tables_exist, _get_alembic_config
from mlflow.store.tracking.dbmodels.initial_models import Base
from sqlalchemy import Engine, NullPool, create_engine, event

from tests.runs.jobs import MFS, jobs, statuses, store


def write_older_store(file):
    """With MLflow's own migrations, up to the last one before that which adds the newest tables."""
    uri = f"sqlite:///{file}"
    config = _get_alembic_config(uri)
    revisions = ScriptDirectory.from_config(config).walk_revisions()
    newest = next(one for one in revisions if "create_table(" in Path(one.path).read_text())
    Base.metadata.create_all(create_engine(uri, poolclass=NullPool))
    command.upgrade(config, newest.down_revision)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("INSERT INTO experiments (experiment_id, name, lifecycle_stage) VALUES (7, 'old', 'active')")


def test_an_interrupted_upgrade_leaves_the_store_as_it_was(senseshift, project):
    def press_ctrl_c(connection, cursor, statement, *more):
        if "CREATE TABLE" in statement:
            raise KeyboardInterrupt

    file = project / "older.db"
    write_older_store(file)
    before = file.read_bytes()
    event.listen(Engine, "after_cursor_execute", press_ctrl_c)
    try:
        assert senseshift(*MFS, "tracking.uri=older.db").code == 130
    finally:
        event.remove(Engine, "after_cursor_execute", press_ctrl_c)
    assert file.read_bytes() == before

    ended = senseshift(*MFS, "tracking.uri=older.db")
    assert (ended.code, ended.err.count("Upgrading")) == (0, 1), ended.err
    assert statuses(jobs(f"sqlite:///{file}")) == ["FINISHED"]
    assert store(f"sqlite:///{file}").experiments()["old"] == "7"


def test_the_ui_upgrades_a_store_before_mlflows_server_sees_it(senseshift, project, monkeypatch):
    def start_server(*arguments, **options):
        assert _all_tables_exist(create_engine(f"sqlite:///{file}", poolclass=NullPool))
        raise SystemExit("started")

    file = project / "older.db"
    write_older_store(file)
    monkeypatch.setattr(subprocess, "Popen", start_server)
    with pytest.raises(SystemExit, match="started"):
        senseshift("ui", "tracking.uri=older.db")
