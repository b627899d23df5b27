"""Finding the files that a path names."""

import glob
import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from senseshift.errors import InputError, did_you_mean

COMPRESSED = (".gz", ".bz2", ".xz")
_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini")


def require_file(path: Path) -> Path:
    """Return the path if it is a file, and otherwise raise an error that says what is wrong with it."""
    if path.is_file():
        return path
    raise InputError(f"{path} is a folder. Name one file.") if path.is_dir() else _missing(path)


def require_folder(path: Path) -> Path:
    """Return the path if it is a folder, and otherwise raise an error that says what is wrong with it."""
    if path.is_file():
        raise InputError(f"{path} is a file. Name the dataset's folder; unpack it first if it is an archive.")
    if not path.is_dir():
        raise _missing(path)
    return path


def _missing(path: Path) -> InputError:
    neighbours = [file.name for file in path.parent.glob("*")]
    return InputError(f"{path} does not exist.{did_you_mean(path.name, neighbours) or ' Check the path.'}")


def find_files(path: Path) -> dict[str, Path]:
    """Return the files that a file, folder or glob names, sorted and keyed by their path below it.

    Hidden files, backups and the operating system's own files are left out. Finding none is an error.
    """
    if path.is_file():
        found = {path.name: path}
    elif path.is_dir():
        found = dict(_files_below(path, ""))
    elif glob.has_magic(str(path)):
        root = next(parent for parent in path.parents if not glob.has_magic(str(parent)))
        found = {}
        # Unlike Path.glob, this follows linked folders and passes over names that start with a dot.
        for match in map(Path, glob.glob(str(path), recursive=True)):  # noqa: PTH207
            name = Path(os.path.relpath(match, root)).as_posix()
            if any(part in _SYSTEM_FILES for part in match.parts):
                continue
            if match.is_dir():
                found.update(_files_below(match, "" if name == "." else f"{name}/"))
            elif not _is_backup(match.name):
                found[name] = require_file(match)
    else:
        raise _missing(path)
    named = {unicodedata.normalize("NFC", name): file for name, file in found.items()}
    if not named:
        raise InputError(f"No files in {path}. Check the path.")
    for name in named:
        if name.lower().endswith(COMPRESSED) and (unpacked := name.rpartition(".")[0]) in named:
            raise InputError(f"{path} holds both {name} and {unpacked}, so their text would count twice. Keep one.")
    return {name: named[name] for name in sorted(named)}


def _files_below(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    """Yield each visible file at any depth in a folder or a linked one, after its path below that and a `prefix`."""
    entries = []
    with suppress(OSError):  # such as lost+found
        entries = list(os.scandir(folder))
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _SYSTEM_FILES:
            continue
        inside = folder / entry.name
        is_plain_file = entry.is_file(follow_symlinks=False)
        if not is_plain_file and inside.is_dir():
            yield from _files_below(inside, f"{prefix}{entry.name}/")
        elif not _is_backup(entry.name):
            yield prefix + entry.name, inside if is_plain_file else require_file(inside)


def _is_backup(name: str) -> bool:
    return name.startswith("~$") or name.endswith("~")


def kind_of(path: Path) -> str:
    """Return a file's extension in lower case, without that of any compression: `.tsv` for `uses.TSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()
