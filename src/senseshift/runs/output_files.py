"""Writing among a user's own files, none of which may be lost."""

import filecmp
import itertools
import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO

from senseshift.fingerprint import file_digest
from senseshift.terminal import say

_WRITTEN = ".senseshift_written.json"


def write_keeping(content: IO[bytes], target: Path) -> None:
    """The file appears whole or not at all. One that held something else is kept under another name."""
    partial = target.with_name(f".{target.name}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("wb") as file:
            shutil.copyfileobj(content, file)
        if target.is_file() and target.stat().st_size and not filecmp.cmp(target, partial, shallow=False):
            names = (target.with_stem(f"{target.stem}.old{number}") for number in itertools.count(1))
            kept = target.rename(next(name for name in names if not name.exists()))
            say(f"The earlier {target.name} is kept as {kept.name}.")
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def copy_keeping(source: Path, folder: Path) -> None:
    """Copy a folder's files. Only those that an earlier call wrote, and nobody has edited, are replaced."""
    earlier = {}
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads((folder / _WRITTEN).read_text())
    files = {file.relative_to(source).as_posix(): file for file in sorted(source.rglob("*")) if file.is_file()}
    for name, file in files.items():
        if (folder / name).is_file() and file_digest(folder / name) == earlier.get(name):
            (folder / name).unlink()
        with file.open("rb") as content:
            write_keeping(content, folder / name)
    (folder / _WRITTEN).write_text(json.dumps({name: file_digest(file) for name, file in files.items()}))
