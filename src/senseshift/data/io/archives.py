"""Zip archives, unpacked once into the cache."""

import zipfile
import zlib
from pathlib import Path
from typing import IO

from senseshift.cache import Cache
from senseshift.data.io import limits
from senseshift.data.years import years_in_name
from senseshift.errors import InputError

DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


def unzipped(path: Path, cache: Cache | None) -> Path:
    """The folder of a zip archive's files. Any other path is returned as it is."""
    if cache is None or path.suffix.lower() != ".zip" or not path.is_file():
        return path
    try:
        unpacked = cache.entry("archives", path, lambda folder: unpack(path, folder / "data")) / "data"
    except DAMAGED as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Unpack it yourself, and give its folder.") from error
    top = top_folder(unpacked)
    dates_its_files = years_in_name(top.name, short=False) and not any(map(str.isalpha, top.name))
    return unpacked if dates_its_files else top


def top_folder(unpacked: Path) -> Path:
    inside = [child for child in unpacked.iterdir() if not child.name.startswith((".", "__MACOSX"))]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else unpacked


def unpack(file: IO[bytes] | Path, folder: Path) -> None:
    folder.mkdir()
    try:
        # Many archivers write UTF-8 names without saying so, and a word's folder must match its gold.
        archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(file)
    with archive:
        members = archive.infolist()
        # zipfile reads no more than a member's declared size, so the sum can be trusted.
        if len(members) > limits.ARCHIVE_FILES or sum(member.file_size for member in members) > limits.ARCHIVE:
            raise ValueError(
                f"it unpacks to over the limit of {limits.ARCHIVE >> 30} GB or {limits.ARCHIVE_FILES:,} files"
            )
        for member in members:
            if not (folder / member.filename).resolve().is_relative_to(folder.resolve()):
                raise ValueError(f"its file {member.filename} would land outside its folder")
        archive.extractall(folder)
