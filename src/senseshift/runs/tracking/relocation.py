"""Mending the paths in a SQLite store that was moved or copied.

MLflow stores the absolute path of each run's files, and has no call to change it. A moved store would lose its
files, and a copied one would write into the original's folder.
"""

import functools
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from senseshift.runs.tracking.database import Database
from senseshift.terminal import say

ARTIFACTS = "mlartifacts"
# MLflow's own first experiment has a numbered folder below the others'.
_LOCATION = re.compile(rf"(file:.*/{ARTIFACTS})(/\d+)?")


def local_path(location: str) -> Path | None:
    """Return the path of an artifact's URI, or None if a server or a bucket holds it."""
    if location.startswith("file:"):
        return Path(url2pathname(urlsplit(location).path))
    return Path(location) if location.startswith("/") else None


def other_roots(database: Database, here: Path) -> dict[str, str]:
    """Return the URI of each `mlartifacts` other than `here`, by the id of the experiment that points to it."""
    matches = {one.experiment_id: _LOCATION.fullmatch(one.artifact_location or "") for one in database.experiments()}
    return {number: match[1] for number, match in matches.items() if match and match[1] != here.as_uri()}


def relocate(database: Database, here: Path, may_copy: bool) -> None:
    """Point the store's experiments to `here`, and first fetch the files that a copy still shares with its original."""
    for number, root in other_roots(database, here).items():
        there = local_path(root)
        assert there
        locations = [one for one in database.artifact_locations(number) if one.startswith(f"{root}/")]
        names = [url2pathname(location.removeprefix(f"{root}/")) for location in locations]
        if may_copy and _has_store(there.parent, database.file.name):
            _fetch([name for name in names if (there / name).is_dir() and not (here / name).exists()], there, here)
        elif names and not any((here / name).is_dir() for name in names):
            _note_once(database.file, there)
            continue
        database.replace_artifact_root(number, root, here.as_uri())


def _has_store(folder: Path, name: str) -> bool:
    """Tell whether the original store is still in its place, perhaps under another name than its copy's."""
    return (folder / name).is_file() or any(folder.glob("*.db")) or any(folder.glob("*.sqlite"))


def _fetch(names: list[str], there: Path, here: Path) -> None:
    if names:
        say(f"This store is a copy. Its runs' files are being copied from {there}, so that it leaves those alone.")
    for name in names:
        # A folder that was cut short must not pass for a whole one.
        partial = shutil.copytree(there / name, here / f"{name}.partial", dirs_exist_ok=True)
        partial.rename(here / name)


@functools.cache
def _note_once(file: Path, there: Path) -> None:
    say(f"Note: the files of the runs in {file.name} are in {there}, and not beside it.")
