"""What readers return. All words and texts in these types are in Unicode NFC."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np
import pandas as pd

from senseshift.data.citation import cite
from senseshift.data.inventory import Inventory
from senseshift.data.sampling import draw_uses
from senseshift.data.years import Date
from senseshift.file_list import digests_of
from senseshift.fingerprint import fingerprint


class Sentence(list[str]):
    """A sentence's words as they are counted, with the text that they were read from."""

    __slots__ = ("compounds", "line", "marked")
    #: The character that sets words off in `marked`. No text file can hold it.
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
    def of_words(cls, words: Sequence[str]) -> "Sentence":
        """Make a sentence of bare words. Its text is those words with spaces between them."""
        return cls(words, " ".join(cls.MARK + word + cls.MARK for word in words))

    @classmethod
    def pieces(cls, marked: str) -> list[str]:
        """Cut a sentence's marked text into pieces, of which every second one is a word."""
        return marked.split(cls.MARK) if cls.MARK in marked else re.split(r"(\S+)", marked)

    @property
    def text(self) -> str:
        """The sentence as it was written."""
        return self.marked.replace(self.MARK, "")


@dataclass(frozen=True)
class Document:
    """One text of a corpus, such as a novel or a letter.

    Example:
        >>> Document("entry 1", [["it", "rained"], ["we", "stayed", "in"]], 1850, metadata={"author": "Anne"})
    """

    name: str
    #: Each sentence as a list of words, which is quoted with spaces between them unless it is a `Sentence`.
    #: They are read once, before the next document is asked for, so they may come from a generator.
    sentences: Iterable[list[str]]
    year: int | None = None
    _: KW_ONLY
    #: What else is known of it, such as its `author` and `title`, by column.
    metadata: Mapping[str, str] = field(default_factory=dict)
    #: The name of its file within the corpus, if it comes from one.
    file: str = ""
    #: The date that it gives itself in that file.
    date: Date | None = None


class Texts(Protocol):
    """Documents that are streamed from disk: those of one period, or of a whole corpus.

    Make it a dataclass whose fields hold its files as `Path`s and every setting that shapes its tokens:
    the cache keys it by those fields, the files' content and the class's source.
    """

    @property
    def name(self) -> str:
        """What tables and messages call these texts."""

    def documents(self) -> Iterator[Document]:
        """Yield the documents, in the same order each time."""


@dataclass(frozen=True)
class Usage:
    """One use of a word, at `text[start:end]`.

    Example:
        >>> Usage("1", "bank", "She rowed to the bank.", 17, 21, senses=("river",), document="diary", year=1850)
    """

    #: Tells it from the other uses of its dataset.
    id: str
    #: The word that it is a use of.
    lemma: str
    #: The sentence or passage in which it stands.
    text: str
    start: int
    end: int
    #: The right answers, any of which counts. The first is the one trained on. Empty if unlabelled.
    senses: tuple[str, ...] = ()
    #: The name of the text that it comes from. Uses of one document do not count as independent.
    document: str | None = None
    year: int | None = None
    #: "train", "dev" or "test", if the data brings its own split.
    split: str | None = None
    #: Its line in its corpus's file, from 1.
    line: int | None = None
    #: The name of its period, as its table gives it or as it was drawn.
    period: str | None = field(default=None, kw_only=True)
    #: Its part of speech, which narrows the senses that it can have.
    pos: str | None = field(default=None, kw_only=True)
    #: The test set that it belongs to, where one file holds several.
    subset: str | None = field(default=None, kw_only=True)
    #: Where each token of `text` starts, if the data came divided into tokens.
    token_starts: tuple[int, ...] = field(default=(), kw_only=True)
    #: Whether its lemma is only the likeliest for its form, so that a model which reads the context may choose another.
    is_lemma_guessed: bool = field(default=False, kw_only=True)
    #: What else is known of it or of its document, such as the `author` and the `title`, by column.
    metadata: Mapping[str, str] = field(default_factory=dict, kw_only=True, compare=False)

    @property
    def citation(self) -> str:
        """Its source as a reader would cite it: author, title, year and line, as far as they are known."""
        return cite(self.metadata.get("author"), self.metadata.get("title"), self.document, self.year, self.line)

    def tokens(self, start: int = 0, end: int | None = None) -> list[str]:
        """Return the data's own tokens that start in `text[start:end]`. There are none if it came as plain text."""
        end = len(self.text) if end is None else end
        spans = pairwise([*self.token_starts, len(self.text)])
        return [token for left, right in spans if start <= left < end and (token := self.text[left:right].strip())]

    def neighbours(self, count: int) -> list[str]:
        """Return up to `count` words from each side of the use."""
        return self.text[: self.start].split()[-count:] + self.text[self.end :].split()[:count]

    @property
    def digest(self) -> str:
        """A digest of its word and its text, which is the same in any file, whatever its id, label or spacing there."""
        return use_digest(self.lemma, self.text, self.start, self.end)


@dataclass(frozen=True)
class UsageSample:
    """One period of a dataset that holds only sampled uses of its targets, and no running text.

    Example:
        >>> UsageSample("1800-1899", (Usage("1", "bank", "She rowed to the bank.", 17, 21),))
    """

    name: str
    usages: tuple[Usage, ...]
    #: The period's uses of the dataset's words that are no targets. They only show what its language is like.
    others: tuple[Usage, ...] = field(default=(), kw_only=True)

    #: What the user should know of its text. Only running text has any such notes.
    notes: ClassVar[tuple[str, ...]] = ()

    @cached_property
    def frequencies(self) -> pd.Series:
        """How many uses each word has, by word."""
        counts = Counter(usage.lemma for usage in self.usages)
        return pd.Series(list(counts.values()), index=pd.Index(list(counts), dtype=object), dtype=int)

    @cached_property
    def document_frequencies(self) -> pd.Series:
        """In how many documents each word occurs, by word. It is empty if the uses name no documents."""
        pairs = {(usage.lemma, usage.document) for usage in self.usages if usage.document}
        return pd.Series([word for word, _ in pairs], dtype=object).value_counts()

    def describe(self) -> dict[str, object]:
        """Return the period's name and sizes, as a row for a table of periods."""
        return {"period": self.name, "uses": len(self.usages), "words": len(self.frequencies)}

    def uses(self, words: Sequence[str], limit: int | None, seed: int, spread: bool = False) -> list[Usage]:
        """Return up to `limit` uses of each word, drawn at random and in the sample's order.

        With `spread`, they are taken evenly from the documents. A word's uses do not depend on the other words.
        """
        by_word = defaultdict(list)
        for usage in self.usages:
            by_word[usage.lemma].append(usage)
        drawn: list[Usage] = []
        for word in words:
            documents = np.array([usage.document or "" for usage in by_word[word]])
            drawn += (by_word[word][position] for position in draw_uses(word, documents, limit, seed, spread))
        return drawn


@dataclass(frozen=True)
class Gold:
    """What people have judged about the targets."""

    #: Whether each word changed.
    binary: Mapping[str, bool] = field(default_factory=dict)
    #: How much each word changed; higher is more.
    graded: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class ChangeDataset:
    """The periods to compare and the words to look at, which a reader for `change` or `induce` returns.

    Example:
        >>> periods = tuple(FileCorpus(file.stem, {file.name: file}, Layout("raw")) for file in (old, new))
        >>> ChangeDataset("letters", periods, targets=("bank",), files=(old, new))
    """

    #: The dataset's name in tables and pages.
    name: str
    #: The periods, oldest first: each one's texts, or each one's sample of uses if there is no running text.
    periods: tuple[Texts, ...] | tuple[UsageSample, ...]
    #: The words to score, spelled as the corpus's tokens are, with every word of the gold among them.
    #: With none, a run looks for changed words in the whole vocabulary.
    targets: tuple[str, ...] = ()
    gold: Gold = field(default_factory=Gold)
    #: Every file that was or will be read.
    files: Sequence[Path] = ()
    #: Sentences for the user about what the reader decided or left out.
    notes: tuple[str, ...] = ()
    #: Reads how related people found pairs of uses, by the uses' ids.
    judgments: Callable[[], Mapping[tuple[str, str], float]] = dict
    #: The column of metadata whose values stand in place of periods, if groups are compared and not times.
    by: str | None = None
    #: The values by which its documents or uses were selected, by column.
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: A file of spellings that count as other words, for running text. It is among `files`.
    spelling: Path | None = None
    #: The targets by their spelling in the user's list, which may differ from the corpus's in case or typography.
    as_listed: Mapping[str, str] = field(default_factory=dict)
    #: The language by which a shared task names its answer files, such as "latin", if the data is of such a task.
    language: str = ""

    @property
    def digest(self) -> str:
        """A digest of the files, selection, periods, targets and gold, by which runs on one dataset are paired."""
        files = [digest for _, digest in digests_of(self.files)]
        periods = [period.name for period in self.periods]
        # Stored runs are paired by this, so a dataset that is neither selected nor grouped adds nothing to it.
        selection = [self.where, self.by] if self.where or self.by else []
        return fingerprint(files, periods, sorted(self.targets), vars(self.gold), *selection)


@dataclass(frozen=True)
class WsdDataset:
    """Uses of words that are labelled with their senses, which a reader for `wsd` returns.

    Example:
        >>> WsdDataset("banks", (Usage("1", "bank", "She rowed to the bank.", 17, 21, ("river",)),), files=(path,))
    """

    #: The dataset's name in tables and pages.
    name: str
    #: The uses, each with a sense and a unique id.
    usages: tuple[Usage, ...]
    #: How many examples were left out, by reason.
    dropped: Mapping[str, int] = field(default_factory=dict)
    #: Every file that was read.
    files: tuple[Path, ...] = ()
    #: Sentences for the user about what the reader decided or left out.
    notes: tuple[str, ...] = ()
    #: Whether its test or dev examples came in files of their own, so that no protocol may mix them with the others.
    needs_given_split: bool = False
    #: The senses that each word can have, with their glosses, if the data lists them.
    inventory: Inventory = field(default_factory=Inventory)
    #: Whether it is scored as all-words sets are: by F1, with a dev part that may lie inside the test part.
    is_all_words: bool = False
    #: How many of its senses a program gave, with no person to check them.
    unchecked: int = 0
    #: The column of metadata by whose values the results are also given, if any.
    by: str | None = None
    #: What hangs together in a table, such as "author". Each use names its own in its metadata, under `unit`.
    unit: str | None = None
    #: What a reader must know of the data before any result, such as that its words are made up.
    description: str = ""

    @property
    def digest(self) -> str:
        """A digest of the uses, by which runs on the same data find each other."""
        return digest_of(self.usages)

    def fingerprint(self) -> object:
        """Return what tells a job on this dataset from a job on another."""
        # As text, the usages are described ten times sooner than field by field.
        return vars(self) | {"usages": repr(self.usages)}


def use_digest(lemma: str, text: str, start: int, end: int) -> str:
    """Return the `digest` that a use of this word at this place in this text has."""
    parts = (lemma, text[:start], text[start:end], text[end:])
    # Printable text has no white space but the plain one, which is much faster to remove.
    if text.isprintable() and lemma.isprintable():
        solid = "\t".join(parts).encode().translate(None, b" ")
    else:
        solid = "\t".join("".join(part.split()) for part in parts).encode()
    return hashlib.sha256(solid).hexdigest()[:16]


def digest_of(usages: Iterable[Usage]) -> str:
    """Return a digest of some uses, with their order, ids, texts, senses, documents, years and splits."""
    # Stored runs are paired by this, so a new field of `Usage` must not enter it.
    return fingerprint([(u.id, u.lemma, u.text, u.start, u.end, u.senses, u.document, u.year, u.split) for u in usages])
