"""The files that a command reads, which no output may replace."""

import glob
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path


class Inputs:
    """Files, folders and globs that are read. `file in inputs` tells whether a file is among them, by any path."""

    def __init__(self, paths: Iterable[str | Path | None] = ()) -> None:
        self.paths = [Path(path).expanduser() for path in paths if path]

    def __contains__(self, file: Path) -> bool:
        identity = _identity(file)
        return identity is not None and identity in self._identities

    @cached_property
    def _identities(self) -> set[tuple[int, int] | None]:
        # Listed only when an output is in the way, since a corpus may have very many files.
        return {_identity(file) for path in set(self.paths) for file in _named_by(path)}


def _named_by(path: Path) -> Iterator[Path]:
    """Yield all that a reader might take for a path. Unlike `find_files`, this refuses nothing."""
    matches = [path] if _identity(path) else _matches(str(path))
    for match in matches:
        yield match
        yield from _matches(f"{glob.escape(str(match))}/**")


def _matches(pattern: str) -> list[Path]:
    # As the readers do, this follows linked folders and passes over names that start with a dot.
    return [Path(match) for match in glob.glob(pattern, recursive=True)]  # noqa: PTH207


def _identity(file: Path) -> tuple[int, int] | None:
    """Return what all paths and links to one file share, or None if there is no such file."""
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
