"""A corpus in parts, which can be read side by side and take little memory each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from senseshift.data.corpus.sentences import Prose
from senseshift.data.types import Document, Sentence

Item = TypeVar("Item")

#: A part has about so many characters.
PART = 4_000_000
#: To open a document takes about as long as to read so many characters.
OPENING = 2000
#: A worker takes half a second to start, so each needs so many characters ahead to be worth starting.
_CHARACTERS_A_WORKER = 12_000_000
#: A paragraph, and a word that is held by itself, take the memory of about so many characters.
_PARAGRAPH = 20
_HELD_WORD = 20


class Part(NamedTuple):
    """Some documents in a row, of which the first and the last need not be whole. It can be sent to a worker."""

    documents: Callable[[], Iterable[Document]]
    #: Whether its first document began in the part before.
    continues: bool = False


def workers_for(characters: int) -> int:
    """Return how many worker processes are worth starting to read so many characters."""
    return characters // _CHARACTERS_A_WORKER


def in_groups(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Yield the items in lists that are each about a part's size. A larger item comes alone."""
    group: list[Item] = []
    total = 0
    for item in items:
        size = size_of(item)
        if group and total + size > PART:
            yield group
            group = []
            total = 0
        group.append(item)
        total += size
    if group:
        yield group


def in_runs(sizes: np.ndarray) -> Iterator[slice]:
    """Yield the groups of `in_groups` as slices, given the items' sizes."""
    for group in in_groups(range(len(sizes)), sizes.item):
        yield slice(group[0], group[-1] + 1)


def in_parts(documents: Iterable[Document]) -> Iterator[Part]:
    """Read documents, and yield them in parts that hold their text. Prose is cut between its paragraphs."""
    held: list[Document] = []
    size = 0
    continues = False
    for document in documents:
        pieces = _hold(document, held)
        for piece, length in _pieces_of(document):
            if size > PART:
                yield Part(partial(iter, held), continues)
                held = []
                pieces = _hold(document, held)
                size = 0
                continues = True
            pieces.append(piece)
            size += length
        # A user's reader may fill in a document's metadata as it reads it, and use the same mapping for the next.
        held[-1] = replace(held[-1], metadata=dict(document.metadata))
    if held:
        yield Part(partial(iter, held), continues)


def _hold(document: Document, held: list[Document]) -> list[Any]:
    """Add a document to `held` without its text, and return the list to which the pieces of that are to be added."""
    pieces: list[Any] = []
    source = document.sentences
    held.append(replace(document, sentences=Prose(source.layout, pieces) if isinstance(source, Prose) else pieces))
    return pieces


def _pieces_of(document: Document) -> Iterator[tuple[object, int]]:
    """Yield a document's paragraphs, or else its sentences, each with about the characters that it is worth."""
    if isinstance(document.sentences, Prose):
        return ((one, len(one[1]) + _PARAGRAPH + _HELD_WORD * len(one[2])) for one in document.sentences.paragraphs)
    # A user's reader may use the same list for the next sentence.
    sentences = (one if isinstance(one, Sentence) else Sentence.of_words(one) for one in document.sentences if one)
    return ((sentence, _HELD_WORD * len(sentence)) for sentence in sentences)
