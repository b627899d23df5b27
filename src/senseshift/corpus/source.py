"""The way back from an index's sentences to their text as it was written."""

import struct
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

_PLACE = struct.Struct("3q")
_NO_YEAR = -(2**15)
# Words kept on each side of a use, in a sentence that goes on longer.
_CONTEXT = 100


class Written(NamedTuple):
    """A sentence in its file."""

    #: Its text, cut up so that every second piece is a word.
    pieces: list[str]
    line: int
    year: int | None

    def spells(self, target: str, words: Sequence[str], first: int) -> bool:
        """Whether these words, from the `first` on, have the target's punctuation and no other between them."""
        before, *gaps, after = map(_marks, self.pieces[2 * first : 2 * (first + len(words)) + 1 : 2])
        inner = "".join(_marks(word) + gap for word, gap in zip(words, [*gaps, ""], strict=True))
        opening, found, closing = _marks(target).partition(inner) if inner else ("", target, "")
        return bool(found) and before.endswith(opening) and after.startswith(closing)

    def quote(self, words: Sequence[str], first: int, last: int) -> tuple[str, int, int, int | None]:
        """The sentence on one line; there, the start and end of its `words` from `first` up to `last`; their line."""
        pieces, start, end = list(self.pieces), 2 * first + 1, 2 * last
        while start > 1 and not pieces[start]:  # a word that is written with the one before, as in French du
            start -= 2
        line = self.line + "".join(pieces[:start]).count("\n") if self.line else None
        if has_break("".join(pieces[1::2])):
            for at, word in enumerate(words):
                solid = mended(pieces[2 * at + 1])
                pieces[2 * at + 1] = mended(pieces[2 * at + 1], keep_hyphens=word.count("-") > solid.count("-"))
        parts = (pieces[max(start - 2 * _CONTEXT, 0) : start], pieces[start:end], pieces[end : end + 2 * _CONTEXT + 1])
        left, target, right = on_one_line(Sentence.MARK.join(map("".join, parts))).split(Sentence.MARK)
        return left + target + right, len(left), len(left) + len(target), line


def _marks(text: str) -> str:
    """Without white space, and without the underscores that plain text has for italics."""
    return "".join(typed_marks(text).replace("_", "").split())


#: By the sentence's number.
Source = Callable[[int], Written]


@dataclass(frozen=True)
class Quotation(Usage):
    """A use in an index, which knows the words around it as they are counted."""

    before: Sequence[str] = field(default=(), compare=False)
    after: Sequence[str] = field(default=(), compare=False)

    def neighbours(self, count: int) -> list[str]:
        return [*self.before[-count:], *self.after[:count]]


def stored_source(folder: Path) -> Source:
    texts = memoryview(np.load(folder / "texts.npy", mmap_mode="r"))
    # For each sentence: where its text ends, its line and its year.
    places = np.asarray(np.load(folder / "places.npy", mmap_mode="r"))

    def written(sentence: int) -> Written:
        start, _, _, end, line, year = places[3 * sentence : 3 * sentence + 6].tolist()
        return Written(Sentence.pieces(str(texts[start:end], "utf-8")), line, None if year == _NO_YEAR else year)

    return written


@contextmanager
def source_writer(folder: Path) -> Iterator[Callable[[Sentence, int | None], None]]:
    """Yields a function that takes each sentence and its year."""
    with growing_npy(folder / "texts.npy", np.uint8) as texts, growing_npy(folder / "places.npy", np.int64) as places:
        size = 0

        def add(sentence: Sentence, year: int | None) -> None:
            nonlocal size
            size += texts.write(sentence.marked.encode())
            places.write(_PLACE.pack(size, sentence.line, _NO_YEAR if year is None else year))

        places.write(_PLACE.pack(0, 0, 0))
        yield add
