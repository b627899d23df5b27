"""Finding the files that a path names."""

import glob
import os
import unicodedata
from collections.abc import Iterator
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
    folder, paths = find_paths(path)
    return {name: folder / below for name, below in paths.items()}


def find_paths(path: Path) -> tuple[Path, dict[str, str]]:
    """Return the files of `find_files` as their common folder, and the path below it that each name stands for."""
    if path.is_file():
        folder = path.parent
        found = {path.name: path.name}
    elif path.is_dir():
        folder = path
        found = {below: below for below in _files_below(path, "")}
    elif glob.has_magic(str(path)):
        folder = next(parent for parent in path.parents if not glob.has_magic(str(parent)))
        found = {os.path.normpath(below): below for below in _files_matching(path, folder)}
    else:
        raise _missing(path)
    named = {unicodedata.normalize("NFC", name): below for name, below in found.items()}
    if not named:
        raise InputError(f"No files in {path}. Check the path.")
    for name in named:
        if name.lower().endswith(COMPRESSED) and (unpacked := name.rpartition(".")[0]) in named:
            raise InputError(f"{path} holds both {name} and {unpacked}, so their text would count twice. Keep one.")
    return folder, {name: named[name] for name in sorted(named)}


def _files_matching(pattern: Path, folder: Path) -> Iterator[str]:
    """Yield the path below a folder of each visible file that a glob matches, or that lies in a folder that it does."""
    # Unlike Path.glob, this follows linked folders and passes over names that start with a dot.
    for match in map(Path, glob.iglob(str(pattern), recursive=True)):  # noqa: PTH207
        below = match.relative_to(folder).as_posix()
        if any(part in _SYSTEM_FILES for part in match.parts):
            continue
        if match.is_dir():
            yield from _files_below(match, "" if below == "." else f"{below}/")
        elif not _is_backup(match.name):
            require_file(match)
            yield below


def _files_below(folder: Path, prefix: str) -> Iterator[str]:
    """Yield the path of each visible file at any depth in a folder or a linked one, below that and after a `prefix`."""
    try:
        entries = os.scandir(folder)
    except OSError:  # such as lost+found
        return
    with entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _SYSTEM_FILES:
                continue
            is_plain_file = entry.is_file(follow_symlinks=False)
            if not is_plain_file and (folder / entry.name).is_dir():
                yield from _files_below(folder / entry.name, f"{prefix}{entry.name}/")
            elif not _is_backup(entry.name):
                if not is_plain_file:
                    require_file(folder / entry.name)
                yield prefix + entry.name


def _is_backup(name: str) -> bool:
    return name.startswith("~$") or name.endswith("~")


def kind_of(path: Path) -> str:
    """Return a file's extension in lower case, without that of any compression: `.tsv` for `uses.TSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()
