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
    """Collects the sentences of an `Index`, and writes them in large blocks. `index_writer` makes one."""

    def __init__(self, tokens: BinaryIO, bounds: BinaryIO) -> None:
        self.words: list[str] = []
        self.counts = np.zeros(0, dtype=np.int64)
        self.document_bounds = [0]
        self._files = tokens, bounds
        self._tokens = array("i")
        self._bounds = array("q", [0])
        self._tokens_written = 0
        self._sentences = 0

    def add_sentence(self, tokens: Iterable[int]) -> None:
        """Add one sentence, whose tokens are positions in `words`."""
        self._tokens.fromlist(list(tokens))  # faster than extend
        self._bounds.append(self._tokens_written + len(self._tokens))
        self._sentences += 1
        if len(self._tokens) > _BUFFER:
            self.flush()

    def add_sentences(self, tokens: np.ndarray, bounds: np.ndarray) -> None:
        """Add several sentences, of which sentence i is `tokens[bounds[i] : bounds[i + 1]]`."""
        self._bounds.extend((bounds[1:] + self.size).tolist())
        self._tokens.frombytes(tokens.astype(np.int32).tobytes())
        self._sentences += len(bounds) - 1
        if len(self._tokens) > _BUFFER:
            self.flush()

    @property
    def size(self) -> int:
        """How many tokens have been added."""
        return self._tokens_written + len(self._tokens)

    def end_document(self) -> bool:
        """Make a document of the sentences since the last one, and return whether there were any."""
        if self._sentences == self.document_bounds[-1]:
            return False
        self.document_bounds.append(self._sentences)
        return True

    def flush(self) -> None:
        """Count the words of the sentences that are waiting, and write them to disk."""
        counts = np.bincount(np.array(self._tokens), minlength=max(len(self.counts), len(self.words)))
        counts[: len(self.counts)] += self.counts
        self.counts = counts
        self._tokens_written += len(self._tokens)
        for buffer, file in zip((self._tokens, self._bounds), self._files, strict=True):
            file.write(buffer)
            del buffer[:]


@contextmanager
def index_writer(folder: Path) -> Iterator[IndexWriter]:
    """Yield a writer of an index into a folder. Add sentences, end each document, and set `words` before leaving."""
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
