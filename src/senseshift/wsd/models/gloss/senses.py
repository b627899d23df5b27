"""The senses that the model chooses among, and what it knows of each."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, starmap
from pathlib import Path

from senseshift.data.inventory import Inventory, Sense
from senseshift.data.types import Usage

#: The hierarchy of the Word List by Semantic Principles, whose codes look like 1.2410.
WLSP = "wlsp"
_WLSP_CODE = re.compile(r"[1-4]\.?\d{4}")
#: The lemma under which all codes of a hierarchy stand, for a word that has no senses of its own.
_ANY_WORD = ""


class SenseTable:
    """The senses of a dictionary and of the training examples, numbered as in `inventory`.

    Args:
        senses: The senses, which the inventory sorts.
        counts: How many training examples each sense has, in that sorted order.
        hierarchy: `WLSP`, the sign between the levels of a code, or None if senses are not codes.
    """

    def __init__(self, senses: Iterable[Sense], counts: Iterable[int], hierarchy: str | None) -> None:
        self.inventory = Inventory(senses)
        self.counts = list(counts)
        self.hierarchy = hierarchy

    @classmethod
    def of(cls, dictionary: Iterable[Sense], train: Sequence[Usage], hierarchy: str | None) -> "SenseTable":
        """Join a dictionary's senses with those of the training examples, and count the examples of each."""
        counts = Counter((use.lemma, use.senses[0]) for use in train)
        tags: dict[tuple[str, str], set[str]] = {label: set() for label in counts}
        for use in train:
            tags[use.lemma, use.senses[0]].add(use.pos or "")
        # A sense has a part of speech only if all its examples agree on one.
        senses = {label: Sense(*label, own.pop() if len(own) == 1 else "") for label, own in tags.items()}
        # A gloss that came with a tested example would give its sense away.
        senses |= {sense[:2]: sense for sense in dictionary if not sense.from_example or sense[:2] in counts}
        if hierarchy == "auto":
            hierarchy = WLSP if all(_WLSP_CODE.fullmatch(name) for _, name in counts) else None
        for _, name in list(counts) if hierarchy else ():
            senses[_ANY_WORD, name] = Sense(_ANY_WORD, name)
            counts[_ANY_WORD, name] += 1
        return cls(senses.values(), (counts[label] for label in sorted(senses)), hierarchy)

    def save(self, file: Path) -> None:
        """Write the senses, their counts and the hierarchy as JSON."""
        stored = {"senses": self.inventory.senses, "counts": self.counts, "hierarchy": self.hierarchy}
        file.write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, file: Path) -> "SenseTable":
        """Read what `save` wrote."""
        stored = json.loads(file.read_text(encoding="utf-8"))
        return cls(starmap(Sense, stored["senses"]), stored["counts"], stored["hierarchy"])

    def candidates(self, lemma: str, pos: str | None = None) -> list[int]:
        """Return the numbers of a word's senses. A word without any gets all codes of the hierarchy, if any."""
        return self.inventory.numbers(lemma, pos) or self.inventory.numbers(_ANY_WORD)

    @cached_property
    def glosses(self) -> dict[str, int]:
        """Number the distinct glosses from 1."""
        return _numbered(sense.gloss for sense in self.inventory.senses if sense.gloss)

    @cached_property
    def learned(self) -> dict[str, int]:
        """Number from 1 the codes, and the senses without a gloss, for which a vector is learned."""
        seen = (sense for sense, count in zip(self.inventory.senses, self.counts, strict=True) if count)
        return _numbered(name for sense in seen for name in self._levels(sense))

    @cached_property
    def parts(self) -> list[tuple[int, ...]]:
        """List for each sense the vectors that sum to its own: a number in `glosses`, then those in `learned`.

        The number 0 stands for no vector.
        """
        return [
            (self.glosses.get(sense.gloss, 0), *(self.learned.get(name, 0) for name in self._levels(sense)))
            for sense in self.inventory.senses
        ]

    def _levels(self, sense: Sense) -> list[str]:
        """Return the names of a sense's learned vectors: its code and those above it, which all words share."""
        if self.hierarchy == WLSP:
            return [sense.name.replace(".", "")[:length] for length in (1, 2, 3, 5)]
        if self.hierarchy:
            return list(accumulate(sense.name.split(self.hierarchy), lambda above, level: f"{above}\t{level}"))
        return [] if sense.gloss else [f"{sense.lemma}\t{sense.name}"]


def _numbered(names: Iterable[str]) -> dict[str, int]:
    """Number the distinct names from 1, in alphabetical order."""
    return {name: number for number, name in enumerate(sorted(set(names)), 1)}
