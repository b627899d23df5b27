"""Writing an index to disk as its text streams by."""

import json
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from senseshift.fingerprint import fingerprint, path_digest

_BUFFER = 1 << 20
_ARRAYS = ("bounds.npy", "tokens.npy")


class IndexWriter:
    """Collects sentences, and writes them in large blocks."""

    def __init__(self, tokens: BinaryIO, bounds: BinaryIO) -> None:
        self.words: list[str] = []
        self.counts = np.zeros(0, dtype=np.int64)
        self.documents: list[str] = []
        self.document_bounds = [0]
        self._files = tokens, bounds
        self._tokens, self._bounds = array("i"), array("q", [0])
        self._written = self._sentences = 0

    def add_sentence(self, ids: Iterable[int]) -> None:
        self._tokens.fromlist(list(ids))  # faster than extend
        self._bounds.append(self._written + len(self._tokens))
        self._sentences += 1
        if len(self._tokens) > _BUFFER:
            self.flush()

    def add_sentences(self, ids: np.ndarray, bounds: np.ndarray) -> None:
        self._bounds.extend((bounds[1:] + self.size).tolist())
        self._tokens.frombytes(ids.astype(np.int32).tobytes())
        self._sentences += len(bounds) - 1
        if len(self._tokens) > _BUFFER:
            self.flush()

    @property
    def size(self) -> int:
        return self._written + len(self._tokens)

    def end_document(self, name: str) -> None:
        if self._sentences > self.document_bounds[-1]:
            self.documents.append(name)
            self.document_bounds.append(self._sentences)

    def flush(self) -> None:
        counts = np.bincount(np.array(self._tokens), minlength=max(len(self.counts), len(self.words)))
        counts[: len(self.counts)] += self.counts
        self.counts = counts
        self._written += len(self._tokens)
        for buffer, file in zip((self._tokens, self._bounds), self._files, strict=True):
            file.write(buffer)
            del buffer[:]


@contextmanager
def index_writer(folder: Path) -> Iterator[IndexWriter]:
    """Add sentences, end each document, and set `words` before leaving."""
    with (
        growing_npy(folder / "tokens.npy", np.int32) as tokens,
        growing_npy(folder / "bounds.npy", np.int64) as bounds,
    ):
        writer = IndexWriter(tokens, bounds)
        yield writer
        writer.flush()
    stored = {
        "words": writer.words,
        "counts": writer.counts.tolist(),
        "documents": writer.documents,
        "document_bounds": writer.document_bounds,
        "digest": fingerprint(writer.words, fingerprint([(name, path_digest(folder / name)) for name in _ARRAYS])),
    }
    (folder / "index.json").write_text(json.dumps(stored))


@contextmanager
def growing_npy(path: Path, dtype: type) -> Iterator[BinaryIO]:
    # NumPy pads an npy header so that it can be rewritten in place once the length is known.
    header = np.lib.format.header_data_from_array_1_0(np.zeros(0, dtype))
    with path.open("wb", buffering=_BUFFER) as file:
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()
        yield file
        length = (file.tell() - start) // np.dtype(dtype).itemsize
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, {**header, "shape": (length,)})
