"""Many files, each with its size and the digest of its content, looked at once and held in little memory."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, overload

import numpy as np

from senseshift.fingerprint import file_digest, fingerprint, path_digest, remember_digests, remembered_digest, stamp_of
from senseshift.workers.stream import in_processes

#: What is held of each file. Its path is its folder, which many files share, followed by its path below that.
_ROW = np.dtype([("folder", object), ("below", object), ("size", np.int64), ("stamp", "V16"), ("digest", "V32")])
#: This stands for the stamp of a file that was written too lately to have one.
_NO_STAMP = bytes(16)
#: The digests of at most so many files are also remembered by their paths, for `fingerprint`.
_MOST_REMEMBERED = 2000
#: To open a file takes about as long as to hash so many bytes.
_OPENING = 40_000
#: So many bytes are one task, and so many are worth a further process.
_BYTES_A_TASK = 1 << 26
_BYTES_A_WORKER = 1 << 29
#: The disk is asked ahead for the beginnings of so many files, and for so many bytes of each.
_FILES_AHEAD = 256
_BYTES_AHEAD = 1 << 17


class FileList(Sequence[Path]):
    """Some files, with the sizes and the content that they had when they were listed.

    A corpus may have a million files. A `Path` for each would fill the memory, and each new look would take seconds.
    """

    def __init__(self, rows: np.ndarray) -> None:
        self._rows = rows

    @classmethod
    def below(cls, folder: str, paths: Sequence[str], known: Mapping[bytes, bytes] | None = None) -> "FileList":
        """Look at some files, and read those whose digests are not known.

        Args:
            folder: What comes before each of the paths. It ends with a slash, or is empty.
            paths: The files' paths below the folder.
            known: What `digests_by_stamp` gave for an earlier list, in any process.
        """
        rows = np.zeros(len(paths), _ROW)
        rows["folder"].fill(folder)
        rows["below"] = paths
        files = cls(rows)
        files._look(known or {})
        return files

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "FileList":
        """Return some files as a list, looking at them unless they are one already."""
        return paths if isinstance(paths, FileList) else cls.below("", list(map(str, paths)))

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, where: int) -> Path: ...

    @overload
    def __getitem__(self, where: slice | np.ndarray) -> "FileList": ...

    def __getitem__(self, where: Any) -> "Path | FileList":
        """Return one file by its position, or a list of those that a slice or an array picks."""
        rows = self._rows[where]
        return FileList(rows) if rows.ndim else Path(rows["folder"] + rows["below"])

    def __iter__(self) -> Iterator[Path]:
        return map(Path, self.paths())

    def __add__(self, more: Iterable[Path]) -> "FileList":
        return FileList(np.concatenate([self._rows, FileList.of(more)._rows]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FileList | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def paths(self) -> Iterator[str]:
        """Yield each file's path as text, which is much quicker than as a `Path`."""
        return map(str.__add__, self._rows["folder"], self._rows["below"])

    def read_ahead(self) -> Iterator[str]:
        """Yield the `paths` of files that are to be read in turn, and have the system fetch the next ones meanwhile.

        Short files come from a disk several times as fast if they are asked for together.
        """
        for start in range(0, len(self), _FILES_AHEAD):
            batch = self[start : start + _FILES_AHEAD]
            paths = list(batch.paths())
            # A pipe has no size, and must not be opened twice.
            for path in compress(paths, batch.sizes):
                _ask_for(path)
            yield from paths

    @property
    def sizes(self) -> np.ndarray:
        """The number of bytes in each file."""
        return self._rows["size"]

    def digests(self) -> Iterator[str]:
        """Yield each file's SHA-256, as `path_digest` gives it."""
        return map(bytes.hex, map(bytes, self._rows["digest"]))

    def digests_by_stamp(self) -> dict[bytes, bytes]:
        """Return the digest of each file that has a stamp, by which a later look can tell that it is unchanged."""
        digests = dict(zip(self._rows["stamp"].tolist(), self._rows["digest"].tolist(), strict=True))
        digests.pop(_NO_STAMP, None)
        return digests

    def fingerprint(self) -> str:
        """Identify the files for the cache by their names and their content, wherever they lie."""
        return self._fingerprint

    @cached_property
    def _fingerprint(self) -> str:
        names = "/".join(path.rpartition("/")[2] for path in self._rows["below"])
        return fingerprint(names, self._rows["digest"])

    def changed(self) -> "FileList":
        """Look at the files again, and return those that have other content now. One that is gone is an `OSError`."""
        again = FileList(self._rows.copy())
        again._look(self.digests_by_stamp())
        return self[again._rows["digest"] != self._rows["digest"]]

    def _look(self, known: Mapping[bytes, bytes]) -> None:
        """Fill in each file's size, stamp and digest."""
        rows = self._rows
        sizes = []
        stamps = []
        for path in self.paths():
            status = os.stat(path)  # noqa: PTH116 (a Path takes three times as long)
            sizes.append(status.st_size)
            stamps.append(stamp_of(path, status))
        digests = [known.get(stamp) or remembered_digest(stamp) for stamp in stamps]
        rows["size"] = sizes
        rows["stamp"] = stamps
        rows["digest"] = digests
        is_unknown = np.array([not digest for digest in digests], bool)
        rows["digest"][is_unknown] = self[is_unknown]._read_digests()
        if len(rows) <= _MOST_REMEMBERED:
            remember_digests(self.digests_by_stamp())

    def _read_digests(self) -> list[bytes]:
        """Read the files, side by side if they are many, and return their digests."""
        done = np.cumsum(self.sizes + _OPENING)
        tasks = np.split(self._rows, np.flatnonzero(np.diff(done // _BYTES_A_TASK)) + 1)
        digests: list[bytes] = []
        workers = min(int(done.max(initial=0)) // _BYTES_A_WORKER, len(tasks) - 1)
        in_processes(_read_each, map(FileList, tasks), digests.extend, workers)
        return digests


def _read_each(files: FileList) -> list[bytes]:
    return [bytes.fromhex(file_digest(path)) for path in files.read_ahead()]


def _ask_for(path: str) -> None:
    """Tell the system that a file will soon be read. Any fault is left for that reading to report."""
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError), io.FileIO(path) as file:
            os.posix_fadvise(file.fileno(), 0, _BYTES_AHEAD, os.POSIX_FADV_WILLNEED)


def joined(files: Iterable[Path], more: Iterable[Path]) -> Sequence[Path]:
    """Return some files and then more. A `FileList` stays one, so that its files are not looked at again."""
    return files + more if isinstance(files, FileList) else (*files, *more)


def digests_of(files: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """Yield each path as text, with its `path_digest`. Those of a `FileList` are as they were when it was made."""
    if isinstance(files, FileList):
        return zip(files.paths(), files.digests(), strict=True)
    return ((str(file), path_digest(file)) for file in files)


class NamedFiles(Mapping[str, Path]):
    """The files of a corpus by the names that their documents get, in reading order."""

    def __init__(self, names: Sequence[str], files: FileList) -> None:
        self.names = names
        self.files = files

    @classmethod
    def of(cls, files: Mapping[str, Path]) -> "NamedFiles":
        """Return a mapping of files as one of this kind, looking at the files unless it is one already."""
        return files if isinstance(files, NamedFiles) else cls(list(files), FileList.of(files.values()))

    @classmethod
    def union(cls, parts: Sequence["NamedFiles"]) -> "NamedFiles":
        """Return the files of one part after another. A name that recurs counts where it first stands."""
        names = [name for part in parts for name in part.names]
        joined = cls(names, sum((part.files for part in parts), FileList.of([])))
        first: dict[str, int] = {}
        return joined.where(first.setdefault(name, position) == position for position, name in enumerate(names))

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> Path:
        return self.files[self._positions[name]]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def pairs(self) -> Iterator[tuple[str, Path]]:
        """Yield each name with its file, as `items` does, but without looking the names up."""
        return zip(self.names, self.files, strict=True)

    def read_ahead(self) -> Iterator[tuple[str, Path]]:
        """Yield the `pairs` of files that are to be read in turn, as `FileList.read_ahead` does."""
        return zip(self.names, map(Path, self.files.read_ahead()), strict=True)

    def where(self, is_chosen: Iterable[bool]) -> "NamedFiles":
        """Return the chosen files, given for each whether it is chosen."""
        chosen = np.fromiter(is_chosen, bool, len(self))
        return self if chosen.all() else NamedFiles(list(compress(self.names, chosen)), self.files[chosen])

    def without(self, file: Path) -> "NamedFiles":
        """Return all but one file, by whatever path or link that is named."""
        has_its_size = self.files.sizes == file.stat().st_size
        return self.where(not (may_be and self.files[at].samefile(file)) for at, may_be in enumerate(has_its_size))

    def part(self, run: slice) -> "NamedFiles":
        """Return a run of the files."""
        return NamedFiles(self.names[run], self.files[run])

    def fingerprint(self) -> str:
        """Identify the files for the cache by these names and their own, and by their content."""
        return fingerprint("\0".join(self.names), self.files)
