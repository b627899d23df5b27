"""Zip archives, unpacked once into the cache."""

import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO

import regex

from senseshift.cache import Cache
from senseshift.data.io import limits
from senseshift.data.years import years_in_name
from senseshift.errors import InputError

#: The exceptions by which an archive that cannot be unpacked shows itself.
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)
# Western names can pass for CP932 too, but then give a lone kanji inside a word: Gr批e for Größe.
_JAPANESE = r"[\p{Han}\p{Hiragana}\u30a1-\u30fc]"
_JAPANESE_WORD = regex.compile(rf"{_JAPANESE}{{2}}|(?<![A-Za-z]){_JAPANESE}(?![A-Za-z])")


def unzipped(path: Path, cache: Cache | None) -> Path:
    """Unpack a zip archive into the cache, once, and return the folder of its files.

    Any other path is returned as it is, and so is every path if there is no cache.
    """
    if cache is None or path.suffix.lower() != ".zip" or not path.is_file():
        return path
    try:
        unpacked = cache.entry("archives", path, lambda folder: unpack(path, folder / "data")) / "data"
    except DAMAGED as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Unpack it yourself, and give its folder.") from error
    top = top_folder(unpacked)
    # A folder such as 1850 gives its files their year, so its name must stay part of theirs.
    dates_its_files = years_in_name(top.name, short=False) and not any(map(str.isalpha, top.name))
    return unpacked if dates_its_files else top


def top_folder(unpacked: Path) -> Path:
    """Return the one folder that holds all of an unpacked archive, or `unpacked` itself if there is none."""
    inside = [child for child in unpacked.iterdir() if not child.name.startswith((".", "__MACOSX"))]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else unpacked


def unpack(file: IO[bytes] | Path, folder: Path) -> None:
    """Unpack a zip archive into a new folder. One that cannot be unpacked whole and safely raises one of `DAMAGED`."""
    folder.mkdir()
    with _opened(file) as archive:
        members = archive.infolist()
        # zipfile reads no more than a member's declared size, so the sum can be trusted.
        if len(members) > limits.ARCHIVE_FILES or sum(member.file_size for member in members) > limits.ARCHIVE:
            raise ValueError(
                f"it unpacks to over the limit of {limits.ARCHIVE >> 30} GB or {limits.ARCHIVE_FILES:,} files"
            )
        checksums: dict[str, int] = {}
        for member in members:
            if checksums.setdefault(member.filename, member.CRC) != member.CRC:
                raise ValueError(f"it holds two different files called {member.filename}, and one would be lost")
            if not (folder / member.filename).resolve().is_relative_to(folder.resolve()):
                raise ValueError(f"its file {member.filename} would land outside its folder")
        archive.extractall(folder)


def _opened(file: IO[bytes] | Path) -> zipfile.ZipFile:
    """Open an archive, whose names are often in UTF-8, or in CP932 from Japanese Windows, without saying so."""
    with suppress(UnicodeDecodeError):
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    with suppress(UnicodeDecodeError), zipfile.ZipFile(file, metadata_encoding="cp932") as archive:
        if any(map(_JAPANESE_WORD.search, archive.namelist())):
            return zipfile.ZipFile(file, metadata_encoding="cp932")
    return zipfile.ZipFile(file)
