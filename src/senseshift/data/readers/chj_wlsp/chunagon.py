"""Restoring the masked text of CHJ-WLSP from a licensed user's Chunagon search exports."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from senseshift.data.io.text import nfc
from senseshift.data.labels.spans import Span
from senseshift.data.readers.chj_wlsp.tokens import Token, sentences, token_starts, work_of
from senseshift.data.tabular.rows import Columns, read_rows

_COLUMNS = Columns(
    {
        "sample": ["サンプル ID"],
        "start": ["開始位置"],
        "key": ["キー"],
        "lemma": ["語彙素"],
        "left": ["前文脈"],
        "right": ["後文脈"],
    },
    ["sample", "start", "key", "lemma"],
)


@dataclass(frozen=True, slots=True)
class Hit:
    """One row of a Chunagon export."""

    surface: str
    lemma: str
    #: In the contexts to the left and right, words are separated by |, and sentences by #.
    left: str
    right: str

    def in_context(self, sample: str) -> tuple[Span, tuple[int, ...]] | None:
        """Return the word in as much of its sentence as the export shows, and where that text's tokens start.

        An export that shows no context gives None.
        """
        if not (self.left or self.right):
            return None
        # The made-up sense tells the word from any like it in the context, and keeps it from counting as a blank.
        key = Token(self.surface, self.left.rstrip("|").endswith("#"), wlsp="key")
        for sentence in sentences([*_words(self.left), key, *_words(self.right)], work_of(sample)):
            if key in sentence:
                surfaces = [token.surface for token in sentence]
                index = sentence.index(key)
                span = Span.between("".join(surfaces[:index]), key.surface, "".join(surfaces[index + 1 :]))
                return span, token_starts(sentence)
        return None


def _words(context: str) -> Iterator[Token]:
    return (Token(word, "#" in marks) for marks, word in re.findall(r"([|#]*)([^|#]+)", context))


def read_hits(files: Iterable[Path], encoding: str) -> dict[tuple[str, int], Hit]:
    """Return the rows of Chunagon exports by their sample and position.

    A position for which the exports give two different words is left out.
    """
    hits: dict[tuple[str, int], Hit] = {}
    disputed = set()
    for file in files:
        for row in read_rows(file, _COLUMNS, encoding):
            if not (row["start"].isdecimal() and len(row["start"]) < 10):
                raise row.error(f"開始位置 is {row['start'][:40]!r}, not a whole number. Export the search again.")
            key, left, right = (nfc(row.cells.get(column, "")).strip(" ") for column in ("key", "left", "right"))
            hit = Hit(key.strip("|#") or key, row["lemma"], left, right)
            place = (row["sample"], int(row["start"]))
            earlier = hits.setdefault(place, hit)
            if (earlier.surface, earlier.lemma) != (hit.surface, hit.lemma):
                disputed.add(place)
    return {place: hit for place, hit in hits.items() if place not in disputed}


def restore(sample: str, tokens: Sequence[Token], hits: Mapping[tuple[str, int], Hit]) -> list[Token]:
    """Return a sample's tokens with each masked word replaced by the exports' word at its position, if any."""
    # Where the mask keeps each word's length, that exposes a position that has slipped onto another word.
    keeps_length = len({len(token.surface) for token in tokens if token.is_masked}) > 1
    restored = []
    for token in tokens:
        hit = hits.get((sample, token.position))
        if hit and token.is_masked and not (keeps_length and len(hit.surface) != len(token.surface)):
            token = replace(token, surface=hit.surface, lemma=hit.lemma)
        restored.append(token)
    return restored
