"""Loose strings as a text that can be indexed, and the way back from its tokens to places in the strings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from senseshift.corpus.index import Index
from senseshift.data.corpus.sentences import Layout
from senseshift.data.corpus.tokenise import word_spans
from senseshift.data.types import Document, Sentence

#: Turns into spaces the characters that would count as a line's end or as the edge of a word.
_UNPRINTED = str.maketrans("\n\v\0", "   ")


@dataclass(frozen=True)
class Strings:
    """Some strings as one document. A sentence's line is its string's number, and its text runs on from the last."""

    name: str
    texts: Sequence[str]
    layout: Layout

    def documents(self) -> Iterator[Document]:
        """Yield the one document."""
        yield Document(self.name, self._sentences())

    def _sentences(self) -> Iterator[Sentence]:
        for number, text in enumerate(self.texts, 1):
            text = text.translate(_UNPRINTED)
            done = 0
            for sentence in self.layout.in_paragraph(number, text):
                start = text.index(sentence.text, done)
                yield Sentence(sentence, text[done:start] + sentence.marked, number)
                done = start + len(sentence.text)


def place_in_strings(index: Index, start: int, end: int) -> tuple[int, int, int]:
    """Return which of the indexed `Strings` holds `tokens[start:end]`, and their start and end in it."""
    sentence = int(np.searchsorted(index.bounds, start, side="right")) - 1
    pieces, number = index.source(sentence)
    spans = word_spans(pieces)[start - index.bounds[sentence] : end - index.bounds[sentence]]
    offset = 0
    while sentence and (earlier := index.source(sentence - 1)).line == number:
        offset += sum(map(len, earlier.pieces))
        sentence -= 1
    return number - 1, offset + spans[0][0], offset + spans[-1][1]
