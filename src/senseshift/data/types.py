"""What readers return. All words and texts in these types are in Unicode NFC."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from senseshift.data.inventory import Inventory
from senseshift.fingerprint import fingerprint, path_digest


class Sentence(list[str]):
    """A sentence's words as they are counted, with the text that they were read from."""

    __slots__ = ("compounds", "line", "marked")
    #: No text file can hold it.
    MARK = "\0"

    def __init__(
        self, words: Iterable[str], marked: str, line: int = 0, compounds: Iterable[tuple[int, str]] = ()
    ) -> None:
        self.extend(words)
        #: The text as written, with `MARK` before and after each word, or with none if white space parts them all.
        self.marked = marked
        #: Where it starts in its file, from 1. 0 if that is not known.
        self.line = line
        #: For each word that a line's end broke: its place, and its spelling if the hyphen is its own.
        self.compounds = compounds

    @classmethod
    def pieces(cls, marked: str) -> list[str]:
        """The text, cut up so that every second piece is a word."""
        return marked.split(cls.MARK) if cls.MARK in marked else re.split(r"(\S+)", marked)

    @property
    def text(self) -> str:
        return self.marked.replace(self.MARK, "")


@dataclass(frozen=True)
class Document:
    """One text of a corpus."""

    name: str
    #: Read once, lazily, before the next document is asked for. A plain list of words is quoted with spaces.
    sentences: Iterable[list[str]]
    year: int | None = None


class Corpus(Protocol):
    """The text of one period, streamed from disk.

    Make it a dataclass whose fields hold its files as `Path`s and every setting that shapes its tokens:
    the cache keys it by those fields, the files' content and the class's source.
    """

    @property
    def name(self) -> str: ...

    def documents(self) -> Iterator[Document]: ...


@dataclass(frozen=True)
class Usage:
    """One use of a word, at `text[start:end]`."""

    id: str
    lemma: str
    text: str
    start: int
    end: int
    #: The right answers, any of which counts. The first is the one trained on. Empty if unlabelled.
    senses: tuple[str, ...] = ()
    document: str | None = None
    year: int | None = None
    #: "train", "dev" or "test", if the data brings its own split.
    split: str | None = None
    #: In its corpus's file, from 1.
    line: int | None = None
    #: As its table names it, which a timeline takes where there are no years.
    period: str | None = field(default=None, kw_only=True)
    #: Its part of speech, which narrows the senses that it can have.
    pos: str | None = field(default=None, kw_only=True)
    #: The test set that it belongs to, where one file holds several.
    subset: str | None = field(default=None, kw_only=True)

    def neighbours(self, count: int) -> list[str]:
        """So many words on each side."""
        return self.text[: self.start].split()[-count:] + self.text[self.end :].split()[:count]

    @property
    def digest(self) -> str:
        """The same for this use in any file, whatever its id, its label or its spacing there."""
        parts = (self.lemma, self.text[: self.start], self.text[self.start : self.end], self.text[self.end :])
        # Printable text has no white space but the plain one, which is much faster to remove.
        if self.text.isprintable() and self.lemma.isprintable():
            solid = "\t".join(parts).encode().translate(None, b" ")
        else:
            solid = "\t".join("".join(part.split()) for part in parts).encode()
        return hashlib.sha256(solid).hexdigest()[:16]


@dataclass(frozen=True)
class UsageSample:
    """One period of a dataset that holds only sampled uses of its targets, and no running text."""

    name: str
    usages: tuple[Usage, ...]


@dataclass(frozen=True)
class Gold:
    """What people have judged about the targets."""

    #: Whether each word changed.
    binary: Mapping[str, bool] = field(default_factory=dict)
    #: How much each word changed; higher is more.
    graded: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class ChangeDataset:
    """The periods to compare, and the words to look at."""

    name: str
    #: Oldest first.
    periods: tuple[Corpus, ...] | tuple[UsageSample, ...]
    #: Spelled as the corpus's tokens are. Includes every word of the gold. Empty means discovery.
    targets: tuple[str, ...] = ()
    gold: Gold = field(default_factory=Gold)
    #: Every file that was or will be read.
    files: tuple[Path, ...] = ()
    #: Sentences for the user about what the reader decided or left out.
    notes: tuple[str, ...] = ()
    #: Reads how related people found pairs of uses, by the uses' ids.
    judgments: Callable[[], Mapping[tuple[str, str], float]] = dict

    @property
    def digest(self) -> str:
        files, periods = list(map(path_digest, self.files)), [period.name for period in self.periods]
        return fingerprint(files, periods, sorted(self.targets), vars(self.gold))


@dataclass(frozen=True)
class WsdDataset:
    """Uses of words, labelled with their senses."""

    name: str
    #: All labelled, with unique ids.
    usages: tuple[Usage, ...]
    #: How many examples were left out, by reason.
    dropped: Mapping[str, int] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    #: Its test or dev examples came in files of their own, so no protocol may mix them with the others.
    needs_given_split: bool = False
    inventory: Inventory = field(default_factory=Inventory)
    #: Whether it is scored as all-words sets are: by F1, with a dev part that may lie inside the test part.
    is_all_words: bool = False

    @property
    def digest(self) -> str:
        return digest_of(self.usages)

    def fingerprint(self) -> object:
        # As text, the usages are described ten times sooner than field by field.
        return vars(self) | {"usages": repr(self.usages)}


def digest_of(usages: Iterable[Usage]) -> str:
    # Stored runs are paired by this, so a new field of `Usage` must not enter it.
    return fingerprint([(u.id, u.lemma, u.text, u.start, u.end, u.senses, u.document, u.year, u.split) for u in usages])
