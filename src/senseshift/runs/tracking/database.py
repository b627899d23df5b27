"""The tables of a SQLite store, without MLflow, whose import takes as long as all the rest of a reused job."""

import math
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

_INFO = ("run_id", "run_name", "experiment_id", "status", "start_time", "artifact_uri")
_COLUMNS = {"run_id": "run_uuid", "run_name": "name", "experiment_id": "CAST(experiment_id AS TEXT)"}
_DATA = {
    "tags": "value FROM tags",
    "params": "value FROM params",
    "metrics": "CASE WHEN is_nan THEN NULL ELSE value END FROM latest_metrics",
}


class Condition(NamedTuple):
    """One clause of a search for runs, in MLflow's terms."""

    kind: Literal["attributes", "tags", "params"]
    key: str
    operator: Literal["=", "!=", "LIKE", "IN"]
    #: Without quotes or backslashes. A sequence for IN.
    value: str | Sequence[str]

    @property
    def values(self) -> Sequence[str]:
        return [self.value] if isinstance(self.value, str) else self.value

    def __str__(self) -> str:
        values = ", ".join(f"'{value}'" for value in self.values)
        return f"{self.kind}.`{self.key}` {self.operator} {f'({values})' if self.operator == 'IN' else values}"


@dataclass(frozen=True)
class Database:
    """MLflow makes the file and its runs. This reads them, and writes only tags and paths."""

    file: Path

    def has_tables(self) -> bool:
        return bool(self._rows("SELECT 1 FROM sqlite_master WHERE name = 'logged_models'"))

    def experiments(self) -> list[Any]:
        """Deleted ones too."""
        fields = ("experiment_id", "name", "lifecycle_stage", "artifact_location")
        rows = self._rows(f"SELECT CAST(experiment_id AS TEXT), {', '.join(fields[1:])} FROM experiments")
        return [SimpleNamespace(**dict(zip(fields, row, strict=True))) for row in rows]

    def search_runs(self, experiments: Sequence[str], conditions: Sequence[Condition]) -> list[Any]:
        """With the `info` and `data` of MLflow's runs, as far as senseshift reads them."""
        clauses, values = ["lifecycle_stage = 'active'"], list[str]()
        for one in (Condition("attributes", "experiment_id", "IN", experiments), *conditions):
            test = f"{one.operator} ({', '.join('?' * len(one.values))})"
            if one.kind == "attributes":
                clauses.append(f"{_COLUMNS.get(one.key, one.key)} {test}")
            else:
                clauses.append(f"run_uuid IN (SELECT run_uuid FROM {one.kind} WHERE key = ? AND value {test})")
                values.append(one.key)
            values += one.values
        columns, runs = ", ".join(_COLUMNS.get(name, name) for name in _INFO), []
        with self._open() as database:
            database.execute("BEGIN")  # so that a run's status and its data are of one moment
            query = f"SELECT {columns} FROM runs WHERE {' AND '.join(clauses)} ORDER BY run_uuid"
            for row in database.execute(query, values).fetchall():
                data = {
                    kind: dict(database.execute(f"SELECT key, {rest} WHERE run_uuid = ? ORDER BY rowid", row[:1]))
                    for kind, rest in _DATA.items()
                }
                data["metrics"] = {name: math.nan if one is None else one for name, one in data["metrics"].items()}
                info = SimpleNamespace(**dict(zip(_INFO, row, strict=True)))
                runs.append(SimpleNamespace(info=info, data=SimpleNamespace(**data)))
        return runs

    def model_location(self, run_id: str) -> str | None:
        query = """SELECT artifact_location FROM inputs JOIN logged_models ON model_id = destination_id
            WHERE source_type = 'RUN_OUTPUT' AND source_id = ? AND lifecycle_stage = 'active' ORDER BY inputs.rowid"""
        return next((location for (location,) in self._rows(query, run_id)), None)

    def set_tags(self, run_id: str, tags: Mapping[str, str]) -> None:
        with self._open() as database:
            query = "INSERT OR REPLACE INTO tags (run_uuid, key, value) VALUES (?, ?, ?)"
            database.executemany(query, [(run_id, *tag) for tag in tags.items()])

    def artifact_locations(self, experiment_id: str) -> list[str]:
        """Return the URI of the files of each of an experiment's runs and models, deleted ones too."""
        query = """SELECT artifact_uri FROM runs WHERE experiment_id = ?
            UNION SELECT artifact_location FROM logged_models WHERE experiment_id = ?"""
        return [location for (location,) in self._rows(query, experiment_id, experiment_id) if location]

    def replace_artifact_root(self, experiment_id: str, old: str, new: str) -> None:
        """Change where an experiment, its runs and its models have their files."""
        with self._open() as database:
            for table, column in (("experiments", "location"), ("runs", "uri"), ("logged_models", "location")):
                change = f"artifact_{column} = replace(artifact_{column}, ?, ?)"
                database.execute(f"UPDATE {table} SET {change} WHERE experiment_id = ?", (old, new, experiment_id))

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self._open() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(f"{self.file.as_uri()}?mode=rw", timeout=60, uri=True)) as database, database:
            yield database
