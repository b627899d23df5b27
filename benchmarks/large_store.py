"""`predict` and `report` among synthetic copies of one sweep's runs: python benchmarks/large_store.py [RUNS ...]"""

import sqlite3
import sys
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

from timing import measure

from senseshift.runs.tracking.tags import STARTED
from senseshift.terminal import print_table

JOB = ("wsd", "model=mfs", "dataset.examples=40")
COMMANDS = [("predict", "run=mine", "text=They asked for moneypeace."), ("report",)]


def fill(store: Path, size: int) -> None:
    """With older copies of its first runs, sweeps included, under other ids and names. MLflow would take minutes."""
    with closing(sqlite3.connect(store)) as database, database:
        runs = [run for (run,) in database.execute("SELECT run_uuid FROM runs ORDER BY rowid")]
        for number in range(len(runs), size):
            ids = {"old": runs[number % 4], "new": uuid.uuid4().hex}
            for table in ("runs", "tags", "params", "metrics", "latest_metrics"):
                columns = ", ".join(column[1] for column in database.execute(f"PRAGMA table_info({table})"))
                copied = columns.replace("run_uuid", ":new")
                database.execute(f"INSERT INTO {table} SELECT {copied} FROM {table} WHERE run_uuid = :old", ids)
            database.execute("UPDATE runs SET name = :new, start_time = 1 WHERE run_uuid = :new", ids)
            database.execute("DELETE FROM tags WHERE key LIKE 'senseshift.named.%' AND run_uuid = :new", ids)
            database.execute(f"UPDATE tags SET value = 1 WHERE key = '{STARTED}' AND run_uuid = :new", ids)


def main(sizes: list[int]) -> None:
    rows, first = [], {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(folder, "-m", "senseshift", *JOB, "-m", "seed=2,3")
        measure(folder, "-m", "senseshift", *JOB, "save_model=true", "tracking.name=mine")
        for size in sizes:
            fill(folder / "mlflow.db", size)
            for command in COMMANDS:
                seconds, cpu, _ = min(measure(folder, "-m", "senseshift", *command) for _ in range(2))
                least = first.setdefault(command, (seconds, cpu))
                rows.append([command[0], size, seconds, seconds / least[0], cpu, cpu / least[1]])
    print_table("In a large store, best of 2", ["", "runs", "seconds", "ratio", "CPU seconds", "ratio"], sorted(rows))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [200, 2000])
