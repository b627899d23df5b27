"""A dictionary of senses: which ones a word can have, whether or not an example shows them."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple


class Sense(NamedTuple):
    """One sense of one word."""

    lemma: str
    name: str
    #: Empty if it is not known.
    pos: str = ""
    #: Its place among the senses of its word and part of speech, from 1. 0 if they have no order.
    rank: int = 0
    gloss: str = ""
    #: Known only from a row of examples. If no training example has it, its very existence would give a test away.
    from_example: bool = False


class Inventory:
    """Senses by word. It is empty for data that has only examples."""

    def __init__(self, senses: Iterable[Sense] = ()) -> None:
        self.senses = sorted(senses)

    def __len__(self) -> int:
        return len(self.senses)

    def fingerprint(self) -> str:
        return self._digest

    def numbers(self, lemma: str, pos: str | None = None) -> list[int]:
        """The places in `senses` of those that a use can have. A part of speech that none has rules out nothing."""
        own = self._by_lemma.get(lemma, [])
        return [number for number in own if self.senses[number].pos in (pos, "")] or own if pos else own

    def of(self, lemma: str, pos: str | None = None) -> list[Sense]:
        return [self.senses[number] for number in self.numbers(lemma, pos)]

    def first(self, lemma: str, pos: str | None = None) -> str | None:
        ranked = [sense for sense in self.of(lemma, pos) if sense.rank]
        return min(ranked, key=lambda sense: sense.rank).name if ranked else None

    def gloss(self, lemma: str, name: str) -> str:
        return next((sense.gloss for sense in self.of(lemma) if sense.name == name), "")

    @cached_property
    def has_glosses(self) -> bool:
        return any(sense.gloss for sense in self.senses)

    @cached_property
    def _by_lemma(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, sense in enumerate(self.senses):
            numbers[sense.lemma].append(number)
        return dict(numbers)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(json.dumps(self.senses).encode()).hexdigest()
