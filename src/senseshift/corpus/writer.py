"""Writing an index to disk as its text streams by."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from senseshift.fingerprint import fingerprint, path_digest

_BUFFER = 1 << 20
_ARRAYS = ("bounds.npy", "tokens.npy")


class IndexWriter:
    """Writes the sentences of an `Index` as they come. `index_writer` makes one."""

    def __init__(self, tokens: BinaryIO, bounds: BinaryIO) -> None:
        self.words: list[str] = []
        self.document_bounds = [0]
        #: How many tokens have been added.
        self.size = 0
        self._tokens = tokens
        self._bounds = bounds
        self._bounds.write(np.zeros(1, np.int64).data)
        #: How often each word has been used. It may be longer than the vocabulary.
        self._counts = np.zeros(0, np.int64)
        self._sentences = 0

    def add_sentences(self, tokens: np.ndarray, bounds: np.ndarray) -> None:
        """Add some sentences, of which sentence i is `tokens[bounds[i] : bounds[i + 1]]`.

        The tokens are positions in `words`.
        """
        self._bounds.write((bounds[1:].astype(np.int64) + self.size).data)
        self._tokens.write(np.ascontiguousarray(tokens, np.int32).data)
        if (highest := tokens.max(initial=0)) >= len(self._counts):
            self._counts = np.pad(self._counts, (0, highest + 1))
        np.add.at(self._counts, tokens, 1)
        self.size += len(tokens)
        self._sentences += len(bounds) - 1

    def end_document(self) -> None:
        """Make a document of the sentences since the last one, if there were any."""
        if self._sentences > self.document_bounds[-1]:
            self.document_bounds.append(self._sentences)

    @property
    def counts(self) -> np.ndarray:
        """How often each of `words` has been used."""
        return np.pad(self._counts, (0, len(self.words)))[: len(self.words)]


@contextmanager
def index_writer(folder: Path) -> Iterator[IndexWriter]:
    """Yield a writer of an index into a folder. Add sentences, end each document, and set `words` before leaving."""
    with (
        growing_npy(folder / "tokens.npy", np.int32) as tokens,
        growing_npy(folder / "bounds.npy", np.int64) as bounds,
    ):
        writer = IndexWriter(tokens, bounds)
        yield writer
    stored = {
        "words": writer.words,
        "counts": writer.counts.tolist(),
        "document_bounds": writer.document_bounds,
        "digest": fingerprint(writer.words, fingerprint([(name, path_digest(folder / name)) for name in _ARRAYS])),
    }
    (folder / "index.json").write_text(json.dumps(stored))


@contextmanager
def growing_npy(path: Path, dtype: type) -> Iterator[BinaryIO]:
    """Yield a file to which the bytes of a one-dimensional array are written, and which NumPy can then load."""
    # NumPy pads an npy header so that it can be rewritten in place once the length is known.
    header = np.lib.format.header_data_from_array_1_0(np.zeros(0, dtype))
    with path.open("wb", buffering=_BUFFER) as file:
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()
        yield file
        length = (file.tell() - start) // np.dtype(dtype).itemsize
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, {**header, "shape": (length,)})
