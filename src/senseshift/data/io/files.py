"""Finding the files that a path names."""

import glob
import os
import unicodedata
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
        root = path.parent
        found = [path]
    elif path.is_dir():
        root = path
        found = _matches(f"{glob.escape(str(path))}/**")
    elif glob.has_magic(str(path)):
        root = next(parent for parent in path.parents if not glob.has_magic(str(parent)))
        found = [file for match in _matches(str(path)) for file in _below(match)]
    else:
        raise _missing(path)
    named = {
        unicodedata.normalize("NFC", Path(os.path.relpath(file, root)).as_posix()): file
        for file in found
        if not file.is_dir() and (file == path or _is_visible(file))
    }
    if not named:
        raise InputError(f"No files in {path}. Check the path.")
    for name in named:
        if Path(name).suffix.lower() in COMPRESSED and (unpacked := name.rpartition(".")[0]) in named:
            raise InputError(f"{path} holds both {name} and {unpacked}, so their text would count twice. Keep one.")
    return {name: require_file(named[name]) for name in sorted(named)}


def _matches(pattern: str) -> list[Path]:
    # Unlike Path.glob, this follows linked folders and passes over names that start with a dot.
    return [Path(match) for match in glob.glob(pattern, recursive=True)]  # noqa: PTH207


def _below(match: Path) -> list[Path]:
    """Return everything inside a folder, at any depth, or else the file itself."""
    return _matches(f"{glob.escape(str(match))}/**") if match.is_dir() else [match]


def _is_visible(file: Path) -> bool:
    is_backup = file.name.startswith("~$") or file.name.endswith("~")
    return not is_backup and not any(part in _SYSTEM_FILES for part in file.parts)


def kind_of(path: Path) -> str:
    """Return a file's extension in lower case, without that of any compression: `.tsv` for `uses.TSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()
