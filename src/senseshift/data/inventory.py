"""A dictionary of senses: which ones a word can have, whether or not an example shows them."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple


class Sense(NamedTuple):
    """One sense of one word."""

    lemma: str
    name: str
    #: Its part of speech, or empty if that is not known.
    pos: str = ""
    #: Its place among the senses of its word and part of speech, from 1. 0 if they have no order.
    rank: int = 0
    gloss: str = ""
    #: Whether it is known only from a row of examples. If no training example has such a sense, its very existence
    #: would give a test away.
    from_example: bool = False


class Inventory:
    """Looks up the senses that a dictionary gives each word. It is empty for data that has only examples.

    Args:
        senses: The senses of all words.
        irregular_forms: The forms that no rule gives, such as "bore" of "bear", by lemma and part of speech.
    """

    def __init__(
        self, senses: Iterable[Sense] = (), irregular_forms: Mapping[tuple[str, str], Sequence[str]] | None = None
    ) -> None:
        self.senses = sorted(senses)
        self.irregular_forms = irregular_forms or {}

    def __len__(self) -> int:
        return len(self.senses)

    def fingerprint(self) -> str:
        """Return a digest of all the senses and forms, which stands for the inventory in cache keys."""
        return self._digest

    def numbers(self, lemma: str, pos: str | None = None) -> list[int]:
        """Return the positions in `senses` of the senses that a word can have as this part of speech."""
        of_word = self._by_lemma.get(lemma, [])
        if not pos:
            return of_word
        matching = [number for number in of_word if self.senses[number].pos in (pos, "")]
        # A part of speech that none of the senses has excludes nothing.
        return matching or of_word

    def of(self, lemma: str, pos: str | None = None) -> list[Sense]:
        """Return the senses that a word can have as this part of speech."""
        return [self.senses[number] for number in self.numbers(lemma, pos)]

    def first(self, lemma: str, pos: str | None = None) -> str | None:
        """Return the name of the sense that the dictionary ranks first for a word, or None if it ranks none."""
        ranked = [sense for sense in self.of(lemma, pos) if sense.rank]
        return min(ranked, key=lambda sense: sense.rank).name if ranked else None

    def gloss(self, lemma: str, name: str) -> str:
        """Return the definition of a word's sense, or "" if there is none."""
        return next((sense.gloss for sense in self.of(lemma) if sense.name == name), "")

    @cached_property
    def has_glosses(self) -> bool:
        """Whether any sense has a definition."""
        return any(sense.gloss for sense in self.senses)

    @cached_property
    def _by_lemma(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, sense in enumerate(self.senses):
            numbers[sense.lemma].append(number)
        return dict(numbers)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(json.dumps([*self.senses, *sorted(self.irregular_forms.items())]).encode()).hexdigest()
