"""The way back from an index's sentences to their text as it was written."""

import bisect
import itertools
import os
import struct
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from senseshift.corpus.writer import growing_npy
from senseshift.data.corpus.tokenise import has_break, mended, on_one_line
from senseshift.data.corpus.typography import typed_marks
from senseshift.data.types import Sentence, Usage
from senseshift.fingerprint import fingerprint

#: Where a sentence's text ends among all the text, and its line in its file.
_END_AND_LINE = struct.Struct("2q")
#: So many words are quoted on each side of a use, in a sentence that goes on longer.
_CONTEXT = 100


class Written(NamedTuple):
    """A sentence as it stands in its file."""

    #: The text, cut up so that every second piece is a word.
    pieces: list[str]
    #: The line on which it starts, from 1, or 0 if that is not known.
    line: int

    def spells(self, target: str, words: Sequence[str], first: int) -> bool:
        """Tell whether the `words` that start at position `first` have the target's punctuation, and no other."""
        before, *gaps, after = map(_marks, self.pieces[2 * first : 2 * (first + len(words)) + 1 : 2])
        inner = "".join(_marks(word) + gap for word, gap in zip(words, [*gaps, ""], strict=True))
        if not inner:
            return bool(target)
        opening, found, closing = _marks(target).partition(inner)
        return bool(found) and before.endswith(opening) and after.startswith(closing)

    def quote(self, words: Sequence[str], first: int, last: int) -> tuple[str, int, int, int | None]:
        """Quote the use at `words[first:last]`, where `words` are the sentence's words as they are counted.

        Return the sentence on one line, the use's start and end in it, and the use's line in the file.
        """
        pieces = self.pieces
        start = 2 * first + 1
        end = 2 * last
        # A word that is written with the one before, as in French du, has no text of its own.
        while start > 1 and not pieces[start]:
            start -= 2
        line = self.line + "".join(pieces[:start]).count("\n") if self.line else None
        # Only the quoted words are mended, since a sentence may be a whole chapter.
        opening = max(start - 2 * _CONTEXT, 0)
        skipped = opening // 2
        shift = 2 * skipped
        window = Written(pieces[shift : end + 2 * _CONTEXT + 1], self.line).mended(words[skipped : last + _CONTEXT])
        parts = (window[opening - shift : start - shift], window[start - shift : end - shift], window[end - shift :])
        left, target, right = on_one_line(Sentence.MARK.join(map("".join, parts))).split(Sentence.MARK)
        return left + target + right, len(left), len(left) + len(target), line

    def mended(self, words: Sequence[str]) -> list[str]:
        """Return the pieces with each word that a line's end broke made whole, with the hyphens that `words` have."""
        pieces = list(self.pieces)
        if has_break("".join(pieces[1::2])):
            for at, word in enumerate(words):
                solid = mended(pieces[2 * at + 1])
                pieces[2 * at + 1] = mended(pieces[2 * at + 1], keep_hyphens=word.count("-") > solid.count("-"))
        return pieces


def _marks(text: str) -> str:
    """Return a text with plain punctuation, without white space, and without the underscores that stand for italics."""
    return "".join(typed_marks(text).replace("_", "").split())


#: Gives a sentence of an index as it was written, by the sentence's number.
Source = Callable[[int], Written]
#: A source, its first sentence, and the one after its last.
Passage = tuple[Source, int, int]
#: Takes the marked text of some sentences in UTF-8, their bounds in it, and the line of each.
SourceWriter = Callable[[bytes, np.ndarray, np.ndarray], None]


@dataclass(frozen=True, kw_only=True)
class Quotation(Usage):
    """A use in an index. Its id is its word, its document's id and its place among that document's words, from 1."""

    #: The words before it and after it, as they are counted.
    before: Sequence[str] = field(compare=False)
    after: Sequence[str] = field(compare=False)
    #: The position of its document among the index's documents.
    document_row: int = field(compare=False)
    #: The position of its first token among the index's tokens.
    token: int = field(compare=False)

    def neighbours(self, count: int) -> list[str]:
        """Return up to `count` words from each side of the use, as they are counted."""
        return [*self.before[-count:], *self.after[:count]]


class _StoredBytes:
    """The bytes of an array that `growing_npy` has written."""

    def __init__(self, path: Path) -> None:
        self._path = path
        array = np.load(path, mmap_mode="r")
        self.size = array.nbytes
        self._header = path.stat().st_size - self.size
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    def __reduce__(self) -> tuple[object, ...]:
        """Have a copy open the file for itself."""
        return _StoredBytes, (self._path,)

    def read(self, start: int, end: int) -> bytes:
        return os.pread(self._descriptor, end - start, self._header + start)


class _StoredSource:
    """Reads sentences from disk. A mapped file would keep much memory busy for a few scattered quotations."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._texts = _StoredBytes(folder / "texts.npy")
        self._ends_and_lines = _StoredBytes(folder / "places.npy")
        self.sentence_count = self._ends_and_lines.size // _END_AND_LINE.size - 1

    def __call__(self, sentence: int) -> Written:
        rows = self._ends_and_lines.read(sentence * _END_AND_LINE.size, (sentence + 2) * _END_AND_LINE.size)
        (start, _), (end, line) = _END_AND_LINE.iter_unpack(rows)
        return Written(Sentence.pieces(self._texts.read(start, end).decode()), line)

    def pieces(self, first: int, last: int) -> list[list[str]]:
        """Return the pieces of the sentences from `first` up to `last`, which are read in one go."""
        rows = self._ends_and_lines.read(first * _END_AND_LINE.size, (last + 1) * _END_AND_LINE.size)
        ends = np.frombuffer(rows, np.int64)[::2]
        text = self._texts.read(ends[0], ends[-1])
        spans = itertools.pairwise((ends - ends[0]).tolist())
        return [Sentence.pieces(text[start:end].decode()) for start, end in spans]

    def fingerprint(self) -> str:
        """Identify the text for the cache. Its folder is named by a digest of all that it was read from."""
        return self._folder.name


class _JoinedSource:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._ends = list(itertools.accumulate(last - first for _, first, last in passages))

    def __call__(self, sentence: int) -> Written:
        passage = bisect.bisect(self._ends, sentence)
        source, _, last = self._passages[passage]
        return source(last - (self._ends[passage] - sentence))

    def passages(self, first: int, last: int) -> Iterator[Passage]:
        """Yield the passages of other sources that make up its sentences from `first` up to `last`."""
        while first < last:
            passage = bisect.bisect(self._ends, first)
            source, _, own_last = self._passages[passage]
            end = min(self._ends[passage], last)
            shift = own_last - self._ends[passage]
            yield source, first + shift, end + shift
            first = end

    def fingerprint(self) -> str:
        """Identify the text for the cache by its passages."""
        sources = {source: fingerprint(source) for source in {source for source, _, _ in self._passages}}
        return fingerprint([(sources[source], first, last) for source, first, last in self._passages])


def stored_source(folder: Path) -> Source:
    """Open the text that `source_writer` left in a folder of the cache. It stays on disk."""
    return _StoredSource(folder)


def joined_source(passages: Sequence[Passage]) -> Source:
    """Join passages of other sources into one."""
    return _JoinedSource(passages)


def origins(source: Source, first: int, last: int) -> Iterator[Passage]:
    """Yield the passages that some sentences of a source come from, in sources that are not themselves joined."""
    if isinstance(source, _JoinedSource):
        for passage in source.passages(first, last):
            yield from origins(*passage)
    else:
        yield source, first, last


def known_length(source: Source) -> int:
    """Return how many sentences a source has if it is a corpus's own, and otherwise 0."""
    return source.sentence_count if isinstance(source, _StoredSource) else 0


def written_words(source: Source, first: int, last: int) -> list[list[str]]:
    """Return the words of each of some sentences of a source, as they are written."""
    if isinstance(source, _StoredSource):
        return [pieces[1::2] for pieces in source.pieces(first, last)]
    return [source(sentence).pieces[1::2] for sentence in range(first, last)]


@contextmanager
def source_writer(folder: Path) -> Iterator[SourceWriter]:
    """Yield a function that writes the text and the lines of sentences into a folder."""
    with growing_npy(folder / "texts.npy", np.uint8) as texts, growing_npy(folder / "places.npy", np.int64) as places:
        size = 0

        def add(text: bytes, bounds: np.ndarray, lines: np.ndarray) -> None:
            nonlocal size
            places.write(np.column_stack([size + bounds[1:], lines]).astype(np.int64).tobytes())
            size += texts.write(text)

        places.write(_END_AND_LINE.pack(0, 0))
        yield add
