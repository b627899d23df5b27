"""Digests of data, settings and source code, which key the cache and identify jobs."""

import ast
import dataclasses
import functools
import hashlib
import inspect
import io
import json
import os
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

# Small files that were just written are hashed every time: two edits within one clock tick would look like none.
_REMEMBER_ABOVE_BYTES = 1 << 22
_REMEMBER_AFTER_SECONDS = 0.1
# Some file systems count whole seconds, or even every second one.
_REMEMBER_AFTER_WHOLE_SECONDS = 3

#: The digests of files that this process has met, by the files' stamps.
_remembered: dict[bytes, bytes] = {}


def fingerprint(*values: object) -> str:
    """Return one digest of any values, which changes when their content does.

    A path counts by its name and its file's content, and an object by its class's source and its fields. An object with
    a `fingerprint()` method counts by what that returns.
    """
    return hashlib.sha256(json.dumps(_describe(values)).encode()).hexdigest()[:32]


def path_digest(path: Path) -> str:
    """Return the SHA-256 of a file, or a digest of the names and the content of a folder's visible files.

    A file is read once by a process for as long as it stays unchanged, so the jobs of a sweep do not read it again.
    """
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        files = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file()]
        visible = [file for file in files if not any(part.startswith(".") for part in file.parts)]
        return fingerprint([(file.as_posix(), path_digest(path / file)) for file in visible])
    stamp = stamp_of(str(path), status)
    digest = remembered_digest(stamp) or bytes.fromhex(file_digest(path))
    if stamp:
        remember_digests({stamp: digest})
    return digest.hex()


def stamp_of(path: str, status: os.stat_result) -> bytes:
    """Return 16 bytes that change whenever a file does, or none if it was written too lately for that to be sure."""
    wait = _REMEMBER_AFTER_SECONDS if status.st_ctime_ns % 10**9 else _REMEMBER_AFTER_WHOLE_SECONDS
    if status.st_size < _REMEMBER_ABOVE_BYTES and time.time() - status.st_ctime < wait:
        return b""
    # No program can set the ctime back, as it can the mtime.
    stamp = f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {path}"
    return hashlib.blake2s(os.fsencode(stamp), digest_size=16).digest()


def remember_digests(digests: Mapping[bytes, bytes]) -> None:
    """Spare this process the reading of some files for as long as they stay unchanged, given digests by stamps."""
    _remembered.update(digests)


def remembered_digest(stamp: bytes) -> bytes:
    """Return the digest of the file with this stamp if this process knows it, and otherwise no bytes."""
    return _remembered.get(stamp, b"")


def file_digest(path: str | Path) -> str:
    """Read a file, and return its SHA-256."""
    digest = hashlib.sha256()
    # hashlib.file_digest clears a large buffer for each file, which takes longer than to hash a short text.
    with io.FileIO(path) as file:
        while block := file.read(1 << 16):
            digest.update(block)
    return digest.hexdigest()


def _describe(value: object) -> object:
    """Return a value as data that JSON can hold, and that is equal only for equal values."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if isinstance(value, Path):
        return [value.name, path_digest(value)]
    if isinstance(value, set | frozenset):
        return sorted(json.dumps(_describe(item)) for item in value)
    if isinstance(value, Mapping) and not hasattr(value, "fingerprint"):
        return sorted([str(key), _describe(item)] for key, item in value.items())
    # A user's own class may hold these, and their fields do not show their content.
    if hasattr(type(value), "__torch_function__"):
        return _describe(value.tolist())  # type: ignore[attr-defined]
    if hasattr(type(value), "to_csv"):
        return value.to_csv()  # type: ignore[attr-defined]
    if isinstance(value, np.ndarray) and value.dtype == object:
        return _describe(value.tolist())
    if isinstance(value, np.ndarray | np.generic):
        return [str(value.dtype), value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()]
    if isinstance(value, functools.partial):
        return _describe([value.func, value.args, value.keywords])
    if inspect.ismethod(value):
        return _describe([value.__self__, value.__name__])
    if inspect.isclass(value):
        return [value.__qualname__, [source_digest(base.__module__) for base in value.__mro__]]
    if inspect.isfunction(value):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__qualname__, source_digest(value.__module__), _describe(captured)]
    if hasattr(value, "fingerprint"):
        return _describe(value.fingerprint())
    if dataclasses.is_dataclass(value):
        return _describe([type(value), {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}])
    if hasattr(value, "__dict__"):
        return _describe([type(value), vars(value)])
    return repr(value)


@functools.cache
def source_digest(module: str) -> str:
    """Return a digest of a module's source, and of all that it imports from its own package or from beside it."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or module.partition(".")[0] in sys.stdlib_module_names:
        return module
    start = Path(file)
    root = start.parents[module.count(".") + (start.name == "__init__.py")]
    package = module.partition(".")[0]
    seen = {start}
    todo = [start]
    while todo:
        for found in _imported_files(todo.pop(), root):
            if found not in seen and not _is_other_library(found, root, package):
                seen.add(found)
                todo.append(found)
    return fingerprint(sorted(file_digest(path) for path in seen))


def _is_other_library(file: Path, root: Path, package: str) -> bool:
    """Tell whether a file belongs to a library that is installed beside a package. Those count by their versions."""
    if not file.is_relative_to(root):
        return True
    top = file.relative_to(root).parts[0]
    # A system's own packages may have no records, but then lie in a folder with such a name.
    return top != package and (root.name.endswith("-packages") or top in _installed_in(root))


@functools.cache
def _installed_in(folder: Path) -> set[str]:
    """Return the names of the folders and files that an installer has put into a folder, as `pip --target` does."""
    records = [record.read_text(encoding="utf-8") for record in folder.glob("*.dist-info/RECORD")]
    return {line.partition(",")[0].partition("/")[0] for record in records for line in record.splitlines()}


@functools.cache
def _imported_files(file: Path, root: Path) -> list[Path]:
    """Return the Python files below `root` that a file imports."""
    stems = _imported_stems(file, root) if file.suffix == ".py" else ()
    return [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]


def _imported_stems(file: Path, root: Path) -> Iterator[Path]:
    """Yield each path, without a suffix, that an import statement in a file may refer to."""
    # Read from the source, since heavy modules are imported only inside the functions that need them.
    nodes: list[ast.AST] = [ast.parse(file.read_bytes())]
    for node in nodes:
        # No expression holds an import, and they are most of the tree.
        nodes += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
        if isinstance(node, ast.Import):
            yield from (root.joinpath(*alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[node.level - 1] if node.level else root
            stem = base.joinpath(*(node.module or "").split("."))
            yield stem
            yield from (stem / alias.name for alias in node.names)
