"""The evidence for a word, as a result holds it."""

from dataclasses import dataclass

from senseshift.data.types import Usage


@dataclass(frozen=True)
class Collocate:
    """A context word or a phrase that is typical of a word's uses in one period."""

    text: str
    #: The share of the word's uses in that period that have it, from 0 to 1.
    share: float
    #: The share of its uses in the other periods that have it.
    share_elsewhere: float


@dataclass(frozen=True)
class Example:
    """A use that shows what is typical of its period."""

    usage: Usage
    #: Where the typical words stand in its text, each as a start and an end.
    spans: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class PeriodEvidence:
    """What a word was like in one period, or on one side of its year."""

    #: The words whose vectors are nearest to it, nearest first.
    neighbours: list[str]
    #: The words that stand near it in this period more than in the others, the most telling first.
    collocates: list[Collocate]
    #: The same for the words right before and after it, each together with the word.
    phrases: list[Collocate]
    #: A few of its uses that are rich in those.
    examples: list[Example]
    #: How often it is used, or None if the data does not tell.
    uses: int | None = None
    #: In how many documents it is used, or None if the data names none.
    documents: int | None = None
    #: Its uses in a million tokens, or None without running text.
    per_million: float | None = None


@dataclass(frozen=True)
class PicturePoint:
    """A dot in the picture of a word's move."""

    #: The word itself, a neighbour, or "" for one use of the word.
    label: str
    #: The dot's period: 0 for the old one and 1 for the new.
    period: int
    x: float
    y: float


@dataclass(frozen=True)
class WordEvidence:
    """What a reader needs to judge one word's change."""

    word: str
    #: What the word was like in each period, oldest first.
    sides: list[PeriodEvidence]
    #: The dots of its picture, from the first period and the last. There are none for a model without vectors.
    picture: list[PicturePoint]
