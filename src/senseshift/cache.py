"""The cache of slow results on disk, which are keyed by the content of their inputs."""

import functools
import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from senseshift.file_list import FileList
from senseshift.fingerprint import fingerprint
from senseshift.terminal import say

_MANIFEST = "manifest.json"
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}(\.partial)?")
_DIGEST = re.compile(r"[0-9a-f]{64}")
#: An entry of fewer bytes is hashed again sooner than it is looked up.
_WORTH_A_RECORD = 1 << 22
_NUMERIC_LIBRARIES = ("numpy", "scipy", "scikit-learn", "gensim", "torch", "pytorch-lightning", "transformers")


@functools.cache
def library_versions() -> dict[str, str]:
    """Return the version of each installed library whose upgrade may move a number."""
    versions = {}
    for name in _NUMERIC_LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


@dataclass(frozen=True)
class Cache:
    """A folder of slow results, such as indexes and trained vectors, that jobs and processes share.

    Each entry is a folder `root/stage/key`. It appears whole or not at all, and is checked whenever it is read.
    """

    root: Path

    def entry(self, stage: str, inputs: object, build: Callable[[Path], None], resumes: bool = False) -> Path:
        """Return the folder that holds a result, and call `build` first if the folder is missing or damaged.

        A second process that asks meanwhile waits for the first.

        Args:
            stage: The kind of result, such as "embeddings". `senseshift cache` lists and clears entries by it.
            inputs: All that affects the result, including a class or function that stands for the code that
                computes it. It is digested by `fingerprint`.
            build: A function that writes the result's files into the folder that it is given.
            resumes: Whether `build` finds what an earlier call left in the folder when it failed or was killed.

        Example:
            folder = cache.entry("counts", (count_words, path), lambda folder: count_words(path, folder))
        """
        folder = self.root / stage / fingerprint(inputs, library_versions())
        with self.lock(folder.name):
            if not self._is_whole(folder):
                if folder.exists():
                    say(f"Rebuilding a damaged cache entry: {folder}")
                    shutil.rmtree(folder)
                self._build(folder, build, resumes)
        return folder

    def list_files(self, name: str, folder: str, paths: Sequence[str]) -> FileList:
        """List files as `FileList.below` does, without reading those unchanged since the last call with this `name`.

        That call may have been another process's.
        """
        record = self._record(name)
        try:
            known = dict(np.load(record).tolist())
        except (OSError, ValueError, TypeError, EOFError):
            known = {}
        files = FileList.below(folder, paths, known)
        if (found := files.digests_by_stamp()) != known:
            # The record only saves time, and one that is cut short does not load.
            with suppress(OSError), self.lock(f"digests-{name}"):
                record.parent.mkdir(exist_ok=True)
                np.save(record, np.fromiter(found.items(), "V16,V32"))
        return files

    @contextmanager
    def growing(self, stage: str, inputs: object) -> Iterator[Path]:
        """Take an entry's lock, and yield its folder, for a result that is added to and so never finished.

        `stage` and `inputs` are as for `entry`. Nothing checks the folder's files, and no library's version keys them.
        """
        folder = self.root / stage / f"{fingerprint(inputs)}.partial"
        with self.lock(folder.stem):
            folder.mkdir(parents=True, exist_ok=True)
            yield folder

    def lock(self, name: str) -> FileLock:
        """Return a named lock among all processes that share this cache. It ends with its holder, even a killed one."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / f"{name}.lock")

    @contextmanager
    def scratch(self, key: str) -> Iterator[Path]:
        """Take the key's lock, and yield an empty folder that is removed afterwards.

        What a killed process left there is removed at the key's next use.
        """
        folder = self.root / "scratch" / f"{key}.partial"
        with self.lock(key), _emptied(folder):
            yield folder

    def entries(self) -> Iterator[Path]:
        """Yield the folder of each entry, finished or not."""
        # Matching names and manifests keeps `clear` off a user's own files if the cache was pointed at their folder.
        for folder in sorted(self.root.glob("*/*")):
            if _ENTRY_NAME.fullmatch(folder.name) and folder.is_dir() and (folder.suffix or _has_manifest(folder)):
                yield folder

    def remove(self, folder: Path) -> bool:
        """Delete an entry unless a running job is building it, and tell whether it was deleted."""
        try:
            with self.lock(folder.stem).acquire(timeout=0):
                shutil.rmtree(folder)
                self._record(folder.stem).unlink(missing_ok=True)
        except Timeout:
            return False
        return True

    def forget_digests(self) -> None:
        """Delete all that `list_files` has recorded, so that each file is read again."""
        # Matching the names keeps this off a user's own files, as in `entries`.
        for record in self.root.glob("digests/*"):
            if _ENTRY_NAME.fullmatch(record.stem):
                record.unlink(missing_ok=True)

    def _record(self, name: str) -> Path:
        """Return the file in which `list_files` keeps what it found."""
        return self.root / "digests" / f"{name}.npy"

    def _build(self, folder: Path, build: Callable[[Path], None], resumes: bool) -> None:
        """Fill a folder under a temporary name, list its files' digests in a manifest, and then give it its name."""
        partial = folder.with_suffix(".partial")
        with nullcontext() if resumes else _emptied(partial):
            partial.mkdir(parents=True, exist_ok=True)
            build(partial)
            (partial / _MANIFEST).write_text(json.dumps(self._digests_in(partial)))
            partial.rename(folder)

    def _is_whole(self, folder: Path) -> bool:
        """Tell whether an entry's files are exactly those that its manifest lists."""
        try:
            return json.loads((folder / _MANIFEST).read_text()) == self._digests_in(folder)
        except (OSError, ValueError):
            return False

    def _digests_in(self, folder: Path) -> dict[str, str]:
        """Return the digest of each file in an entry, by its relative path."""
        found = (file for file in folder.rglob("*") if file.is_file() and file != folder / _MANIFEST)
        sizes = {file.relative_to(folder).as_posix(): file.stat().st_size for file in found}
        is_large = sum(sizes.values()) > _WORTH_A_RECORD
        listing = functools.partial(self.list_files, folder.stem) if is_large else FileList.below
        return dict(zip(sizes, listing(f"{folder}/", list(sizes)).digests(), strict=True))


@contextmanager
def _emptied(folder: Path) -> Iterator[Path]:
    """Yield a folder that is emptied before use and removed afterwards."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _has_manifest(folder: Path) -> bool:
    """Tell whether a folder has a manifest of the cache's own kind, which gives a digest for each file."""
    try:
        return all(map(_DIGEST.fullmatch, json.loads((folder / _MANIFEST).read_text()).values()))
    except (OSError, ValueError, TypeError, AttributeError):
        return False
