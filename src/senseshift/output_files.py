"""The one way in which senseshift writes among a user's own files.

It removes or replaces only a file that it wrote and that nobody has changed. Any other file that is in the way is
kept under a new name, and an input is never touched.
"""

import filecmp
import glob
import io
import itertools
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from senseshift.errors import InputError
from senseshift.fingerprint import file_digest
from senseshift.terminal import say

#: The file in which a folder lists what senseshift wrote there.
RECORD = ".senseshift_written.json"


class Inputs:
    """The files, folders and globs that a command reads, and that no output may replace.

    `file in inputs` tells whether a file is among them, by whatever path or link it is named.
    """

    def __init__(self, *groups: Collection[str | Path | None]) -> None:
        self._groups = groups

    def __contains__(self, file: Path) -> bool:
        identity = _identity(file)
        return identity is not None and identity in self._identities

    @cached_property
    def _identities(self) -> set[tuple[int, int] | None]:
        # Listed only when an output is in the way, since a corpus may have very many files.
        paths = (Path(path).expanduser() for group in self._groups for path in group if path)
        return {_identity(file) for path in paths for file in _named_by(path)}


class OutputFolder:
    """A folder that senseshift writes into, and that may hold the user's files too.

    The file `record` in the folder holds the digest of each file that was written. Without a record, no earlier file
    counts as senseshift's own. Files are named by their paths below the folder.
    """

    def __init__(self, path: Path, inputs: Inputs | None = None, record: str | None = RECORD) -> None:
        self.path = path
        self.inputs = inputs or Inputs()
        self._record = path / record if record else None
        #: The digest that each file had when it was written.
        self.written: dict[str, str] = {}
        if self._record:
            with suppress(OSError, ValueError, TypeError):
                self.written = dict(json.loads(self._record.read_bytes()))

    def write(self, name: str, content: IO[bytes]) -> None:
        """Write a file, which appears whole or not at all."""
        target = self.path / name
        require_replaceable(target, self.inputs)
        with _replacing(target) as partial:
            with partial.open("wb") as file:
                shutil.copyfileobj(content, file)
            if not _adds_nothing(target, partial):
                self._keep_if_changed([name])
            # Recorded first: after a kill between the two steps, the earlier file is only kept without need.
            self.written[name] = file_digest(partial)
            self._save_record()

    def write_text(self, name: str, text: str) -> None:
        """Write a file in UTF-8."""
        self.write(name, io.BytesIO(text.encode(errors="backslashreplace")))

    def copy(self, file: Path, name: str) -> None:
        """Write a copy of a file."""
        with file.open("rb") as content:
            self.write(name, content)

    def copy_folder(self, source: Path) -> None:
        """Write copies of all the files below a folder."""
        for file in sorted(source.rglob("*")):
            if file.is_file():
                self.copy(file, file.relative_to(source).as_posix())

    def clear(self, names: Iterable[str]) -> None:
        """Free these names by deleting unchanged files of senseshift's and renaming the others. Inputs stay."""
        freed = [name for name in dict.fromkeys(names) if self.path / name not in self.inputs]
        self._keep_if_changed(freed)
        for name in freed:
            if self._is_unchanged(name):
                (self.path / name).unlink()
        if self.written.keys() & freed:
            self.written = {name: digest for name, digest in self.written.items() if name not in freed}
            self._save_record()

    def _is_unchanged(self, name: str) -> bool:
        """Tell whether a file is still exactly as senseshift wrote it."""
        file = self.path / name
        # senseshift makes no links, so somebody else put this one here.
        if name not in self.written or file.is_symlink() or not file.is_file():
            return False
        return file_digest(file) == self.written[name]

    def _keep_if_changed(self, names: Iterable[str]) -> None:
        """Rename the files that senseshift did not write as they now are, and say so."""
        kept = {}
        for name in names:
            file = self.path / name
            if (file.is_file() or file.is_symlink()) and not self._is_unchanged(name):
                numbered = (file.with_stem(f"{file.stem}.old{number}") for number in itertools.count(1))
                kept[name] = file.rename(next(free for free in numbered if not os.path.lexists(free)))
        if len(kept) == 1:
            [(name, file)] = kept.items()
            say(f"The earlier {name} is kept as {file.name}.")
        elif kept:
            listed = ", ".join(file.relative_to(self.path).as_posix() for file in kept.values())
            say(f"Earlier files in {self.path} may hold your edits, so they are kept as {listed}.")

    def _save_record(self) -> None:
        if self._record:
            with _replacing(self._record) as partial:
                partial.write_text(json.dumps(self.written, indent=1))


def write_output(content: IO[bytes], target: Path, inputs: Inputs | None = None) -> None:
    """Write one file that the user named. It leaves no record, so an earlier file that differs is always kept."""
    OutputFolder(target.parent, inputs, record=None).write(target.name, content)


def require_replaceable(target: Path, inputs: Inputs) -> None:
    """Refuse an output that is an input, or that is no ordinary file. Call it before long work, to refuse early."""
    if target.exists() and not target.is_file():
        raise InputError(f"The output {target} exists, and is not an ordinary file. Choose another name.")
    if target in inputs:
        raise InputError(f"The output {target} would be read as input. Put it elsewhere.")


def _adds_nothing(earlier: Path, new: Path) -> bool:
    """Tell whether the earlier file is empty or the same as the new one, so that keeping it would save nothing."""
    if earlier.is_symlink() or not earlier.is_file():
        return False
    filecmp.clear_cache()  # it goes by sizes and dates, which two quick edits can share
    return not earlier.stat().st_size or filecmp.cmp(earlier, new, shallow=False)


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside the target, and move the file that was written there over the target."""
    partial = target.with_name(f".{target.name}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _named_by(path: Path) -> Iterator[Path]:
    """Yield all that a reader might take for a path. Unlike `find_files`, this refuses nothing."""
    matches = [path] if _identity(path) else _matches(str(path))
    for match in matches:
        yield match
        if os.path.isdir(match):  # noqa: PTH112 (unlike Path.is_dir, it raises nothing)
            yield from _matches(f"{glob.escape(str(match))}/**")


def _matches(pattern: str) -> list[Path]:
    """Return the paths that match a glob."""
    # As the readers do, this follows linked folders and passes over names that start with a dot.
    return [Path(match) for match in glob.glob(pattern, recursive=True)]  # noqa: PTH207


def _identity(file: Path) -> tuple[int, int] | None:
    """Return what all paths and links to one file share, or None if there is no such file."""
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
