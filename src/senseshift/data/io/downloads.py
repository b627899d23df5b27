"""Public datasets, fetched once into the cache."""

import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import IO
from urllib.request import urlopen

from senseshift.cache import Cache
from senseshift.data.io import limits
from senseshift.data.io.files import require_folder
from senseshift.errors import InputError
from senseshift.terminal import progress


def dataset_folder(path: Path | None, name: str | None, addresses: Mapping[str, str], cache: Cache | None) -> Path:
    """The user's folder, or else the download that `name` picks from `addresses`."""
    if path is not None and name is not None:
        raise InputError("dataset.name chooses a download, so it has no effect beside dataset.path. Give only one.")
    if path is not None:
        return require_folder(path)
    if name is None or cache is None:
        raise InputError(f"Give the data's folder as dataset.path, or download it: dataset.name={'|'.join(addresses)}.")
    entry = cache.entry("downloads", addresses[name], partial(_download, addresses[name]))
    inside = [child for child in (entry / "data").iterdir() if not child.name.startswith((".", "__MACOSX"))]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else entry / "data"


def _download(address: str, folder: Path) -> None:
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            _fetch(address, file)
            _unpack(file, folder / "data")
    except (OSError, HTTPException, zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot download {address}: {error}.\nFetch and unpack it yourself, and give its folder as dataset.path."
        ) from error


def _fetch(address: str, file: IO[bytes]) -> None:
    with urlopen(address, timeout=60) as response, progress(f"Downloading {address}", response.length) as advance:
        while block := response.read(1 << 20):
            file.write(block)
            advance(len(block))
            if file.tell() > limits.ARCHIVE:
                raise ValueError(f"it is over the limit of {limits.ARCHIVE >> 30} GB")


def _unpack(file: IO[bytes], folder: Path) -> None:
    folder.mkdir()
    # Many archivers write UTF-8 names without saying so, and a word's folder must match its gold.
    with zipfile.ZipFile(file, metadata_encoding="utf-8") as archive:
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
