"""Public datasets, fetched once into the cache."""

import tempfile
from collections.abc import Mapping
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import IO
from urllib.request import urlopen

from senseshift.cache import Cache
from senseshift.data.io import limits
from senseshift.data.io.archives import DAMAGED, top_folder, unpack
from senseshift.data.io.files import require_folder
from senseshift.errors import InputError
from senseshift.terminal import progress


def dataset_folder(path: Path | None, name: str | None, addresses: Mapping[str, str], cache: Cache | None) -> Path:
    """Return a dataset's folder: the user's `path`, or else the download that `name` picks from `addresses`.

    A download is fetched and unpacked only once, into the cache.
    """
    if path is not None and name is not None:
        raise InputError("dataset.name chooses a download, so it has no effect beside dataset.path. Give only one.")
    if path is not None:
        return require_folder(path)
    if name is None or cache is None:
        raise InputError(f"Give the data's folder as dataset.path, or download it: dataset.name={'|'.join(addresses)}.")
    address = addresses[name]
    entry = cache.entry("downloads", address, partial(_download, address))
    return top_folder(entry / "data")


def _download(address: str, folder: Path) -> None:
    """Fetch a zip archive, and unpack it into the subfolder `data`."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            _fetch(address, file)
            unpack(file, folder / "data")
    except (OSError, HTTPException, *DAMAGED) as error:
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
