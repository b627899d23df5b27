"""Mending the paths in a SQLite store that was moved or copied.

MLflow stores the absolute path of each run's files, and has no call to change it. A moved store would lose its
files, and a copied one would write into the original's folder.
"""

import functools
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from senseshift.terminal import say

#: The folder beside a SQLite store that holds its runs' files.
ARTIFACTS = "mlartifacts"
# MLflow's own first experiment has a numbered folder below the others'.
_LOCATION = re.compile(rf"(file:.*/{ARTIFACTS})(/\d+)?")


def local_path(location: str) -> Path | None:
    """Return the path of an artifact's URI, or None if a server or a bucket holds it."""
    if location.startswith("file:"):
        return Path(url2pathname(urlsplit(location).path))
    return Path(location) if location.startswith("/") else None


def relocate(file: Path, here: Path, may_copy: bool) -> None:
    """Point the experiments of the store in `file` to the artifact folder `here`. Call it under the store's lock.

    With `may_copy`, the files that a copied store still shares with its original are fetched first.
    """
    for experiment_id, root in _other_roots(file, here).items():
        there = local_path(root)
        assert there
        locations = [one for one in _artifact_locations(file, experiment_id) if one.startswith(f"{root}/")]
        names = [url2pathname(location.removeprefix(f"{root}/")) for location in locations]
        if may_copy and _has_store(there.parent, file.name):
            _fetch([name for name in names if (there / name).is_dir() and not (here / name).exists()], there, here)
        elif names and not any((here / name).is_dir() for name in names):
            _note_once(file, there)
            continue
        _replace_root(file, experiment_id, root, here.as_uri())


def _other_roots(file: Path, here: Path) -> dict[str, str]:
    """Return the URI of each `mlartifacts` other than `here`, by the id of the experiment that points to it."""
    with _transaction(file) as database:
        rows = database.execute("SELECT experiment_id, artifact_location FROM experiments").fetchall()
    matches = {str(experiment_id): _LOCATION.fullmatch(location or "") for experiment_id, location in rows}
    return {experiment_id: match[1] for experiment_id, match in matches.items() if match and match[1] != here.as_uri()}


def _artifact_locations(file: Path, experiment_id: str) -> list[str]:
    """Return the URI of the files of each of an experiment's runs and models, deleted ones too."""
    query = """SELECT artifact_uri FROM runs WHERE experiment_id = ?
        UNION SELECT artifact_location FROM logged_models WHERE experiment_id = ?"""
    with _transaction(file) as database:
        return [location for (location,) in database.execute(query, (experiment_id, experiment_id)) if location]


def _replace_root(file: Path, experiment_id: str, old: str, new: str) -> None:
    """Change where an experiment, its runs and its models have their files."""
    with _transaction(file) as database:
        for table, column in (("experiments", "location"), ("runs", "uri"), ("logged_models", "location")):
            change = f"artifact_{column} = replace(artifact_{column}, ?, ?)"
            database.execute(f"UPDATE {table} SET {change} WHERE experiment_id = ?", (old, new, experiment_id))


@contextmanager
def _transaction(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file, timeout=60)) as database, database:
        yield database


def _has_store(folder: Path, name: str) -> bool:
    """Tell whether the original store is still in its place, perhaps under another name than its copy's."""
    return (folder / name).is_file() or any(folder.glob("*.db")) or any(folder.glob("*.sqlite"))


def _fetch(names: list[str], there: Path, here: Path) -> None:
    """Copy the named folders of runs and models from the original's artifact folder to the copy's."""
    if names:
        say(f"This store is a copy. Its runs' files are being copied from {there}, so that it leaves those alone.")
    for name in names:
        # A folder that was cut short must not pass for a whole one.
        partial = shutil.copytree(there / name, here / f"{name}.partial", dirs_exist_ok=True)
        partial.rename(here / name)


@functools.cache
def _note_once(file: Path, there: Path) -> None:
    say(f"Note: the files of the runs in {file.name} are in {there}, and not beside it.")
