"""Results on disk, keyed by the content of their inputs."""

import functools
import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from senseshift.fingerprint import fingerprint, path_digest
from senseshift.terminal import say

Value = TypeVar("Value")

_MANIFEST = "manifest.json"
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}(\.partial)?")
_DIGEST = re.compile(r"[0-9a-f]{64}")
_NUMERIC_LIBRARIES = ("numpy", "scipy", "scikit-learn", "gensim", "torch", "pytorch-lightning", "transformers")


@functools.cache
def library_versions() -> dict[str, str]:
    """Versions of the libraries whose upgrade may move a number."""
    versions = {}
    for name in _NUMERIC_LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


@dataclass(frozen=True)
class Cache:
    """Entries are folders `root/stage/key`. Each appears whole or not at all, and is checked when read."""

    root: Path

    def entry(self, stage: str, inputs: object, build: Callable[[Path], None], resumes: bool = False) -> Path:
        """The folder that `build` fills from `inputs`, built first if it is missing or damaged.

        `inputs` must hold all that affects the result, including a class or function that stands for the
        stage's source: see `fingerprint`. A second process that asks meanwhile waits for the first.
        With `resumes`, `build` finds what an earlier call left in the folder when it failed or was killed.
        """
        folder = self.root / stage / fingerprint(inputs, library_versions())
        with self.lock(folder.name):
            if not _is_whole(folder):
                if folder.exists():
                    say(f"Rebuilding a damaged cache entry: {folder}")
                    shutil.rmtree(folder)
                _build(folder, build, resumes)
        return folder

    def kept(self, name: str, key: object, make: Callable[[], Value]) -> Value:
        """In memory, for a command's next job: what `make` gave last under this name, if its key was the same."""
        if name not in self._memory or self._memory[name][0] != key:
            self._memory.pop(name, None)
            self._memory[name] = key, make()
        return self._memory[name][1]

    @functools.cached_property
    def _memory(self) -> dict[str, tuple[object, Any]]:
        return {}

    def __reduce__(self) -> tuple[object, ...]:
        return Cache, (self.root,)

    def lock(self, name: str) -> FileLock:
        """A lock among all processes that share this cache. It ends with its holder, even a killed one."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / f"{name}.lock")

    @contextmanager
    def scratch(self, key: str) -> Iterator[Path]:
        """An empty folder, under the key's lock. What a killed process left there goes with the next use."""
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
        """Delete an entry, unless a running job is building it."""
        try:
            with self.lock(folder.stem).acquire(timeout=0):
                shutil.rmtree(folder)
        except Timeout:
            return False
        return True


def _build(folder: Path, build: Callable[[Path], None], resumes: bool) -> None:
    partial = folder.with_suffix(".partial")
    with nullcontext() if resumes else _emptied(partial):
        partial.mkdir(parents=True, exist_ok=True)
        build(partial)
        (partial / _MANIFEST).write_text(json.dumps(_digests(partial)))
        partial.rename(folder)


@contextmanager
def _emptied(folder: Path) -> Iterator[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _digests(folder: Path) -> dict[str, str]:
    files = (file for file in folder.rglob("*") if file.is_file() and file != folder / _MANIFEST)
    return {file.relative_to(folder).as_posix(): path_digest(file) for file in files}


def _has_manifest(folder: Path) -> bool:
    """Tell whether a folder has a manifest of the cache's own kind, which gives a digest for each file."""
    try:
        return all(map(_DIGEST.fullmatch, json.loads((folder / _MANIFEST).read_text()).values()))
    except (OSError, ValueError, TypeError, AttributeError):
        return False


def _is_whole(folder: Path) -> bool:
    try:
        return json.loads((folder / _MANIFEST).read_text()) == _digests(folder)
    except (OSError, ValueError):
        return False
