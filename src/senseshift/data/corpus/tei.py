"""TEI: which of its elements are running text, and which of its dates is the work's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from senseshift.data.corpus.tagged import Heading, lemma_in
from senseshift.data.io import limits
from senseshift.data.io.text import nfc
from senseshift.data.io.xml import XmlReader
from senseshift.data.years import parse_year, single_year

_ROOT = re.compile(
    r"(?s)\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)\s*)*+<(?:\w+:)?(?:TEI|teiCorpus)\b"
)
_WORKS = ("TEI", "TEI.2")
_NOT_TEXT = {"front", "back", "note", "speaker", "castList", "fw", "del", "figDesc", "desc", "rdg", "rt", "index"}
_UNEDITED = {"sic", "orig", "abbr", "am"}
_BLOCKS = {"text", "body", "p", "ab", "s", "u", "head", "lg", "sp", "stage", "item", "label", "cell", "trailer"}
_BLOCKS |= {"opener", "closer", "salute", "signed", "dateline", "byline", "epigraph", "argument", "figure"}
_BLOCKS |= {"div", *(f"div{level}" for level in range(8))}
_BREAKS = ("lb", "pb", "cb", "milestone")
_DATED = {"sourceDesc", "creation", "correspAction"}
_OF_OTHERS = {"author", "editor", "person", "persName", "title", "acquisition", "provenance", "adminInfo"}
_SAMPLE_CHARACTERS = 20_000


@dataclass
class Paragraph:
    """Running text between two block elements."""

    line: int
    text: str = ""
    #: The start, the end and the lemma of each <w>.
    words: list[tuple[int, int, str]] = field(default_factory=list)


def is_tei(sample: str) -> bool:
    return bool(_ROOT.match(sample))


def read_tei(path: Path, encoding: str, name: str) -> Iterator[tuple[Heading, Paragraph]]:
    reader = _Reader(path, encoding, name)
    for _ in reader.blocks():
        yield from reader.paragraphs
        reader.paragraphs.clear()


def tei_years(path: Path, encoding: str) -> Iterator[int | None]:
    """The year of each work. A file of one work is read only as far as its text."""
    last = None
    for work, _ in read_tei(path, encoding, ""):
        if work != last:
            yield (last := work).year
        if not work.number:
            return


def tei_sample(path: Path, encoding: str) -> tuple[str, bool]:
    """The beginning of its text, and whether that has lemmas."""
    sample, has_lemmas = "", False
    for _, paragraph in read_tei(path, encoding, ""):
        sample += paragraph.text + "\n"
        has_lemmas = has_lemmas or any(lemma for *_, lemma in paragraph.words)
        if len(sample) > _SAMPLE_CHARACTERS:
            break
    return sample, has_lemmas


class _Reader(XmlReader):
    def __init__(self, path: Path, encoding: str, name: str) -> None:
        super().__init__(path, encoding)
        self.paragraphs: list[tuple[Heading, Paragraph]] = []
        self._name, self._work = name, Heading(0, name)
        self._attributes: list[Mapping[str, str]] = []
        #: Each date of the header, after whether it is not that of a first edition.
        self._dates: list[tuple[bool, int]] = []
        self._date = ""
        self._paragraph = Paragraph(0)
        #: The depth of the element that is being passed over, and those of each <choice> that has had its reading.
        self._skipped, self._chosen = 0, set[int]()
        self._line = self._word_start = 0
        self._joins = False

    def opened(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._attributes.append(attributes)
        depth = len(self.open_tags)
        if tag in _WORKS:
            title = attributes.get("id") or f"{self._name}, line {self.line}"
            self._work, self._dates = Heading(self.line, title) if depth > 1 else self._work, []
        elif tag in ("date", "origDate"):
            self._date = ""
        if not self._in_text:
            return
        is_reading = self.open_tags[-2] == "choice"
        if tag in _NOT_TEXT or (is_reading and (tag in _UNEDITED or depth - 1 in self._chosen)):
            self._skipped = depth
        elif is_reading:
            self._chosen.add(depth - 1)
        elif tag in _BLOCKS:
            self._end_paragraph()
        elif tag in _BREAKS and attributes.get("break") == "no":
            self._paragraph.text, self._joins = self._paragraph.text.rstrip().rstrip("-¬\xad⸗‐"), True
        elif tag in ("lb", "l", "gap", "space") or attributes.get("break") == "yes":
            self._paragraph.text += "\v" if tag == "lb" else " "
        if tag == "w" and self.open_tags.count("w") == 1:
            text, words = self._paragraph.text, self._paragraph.words
            touches = words and words[-1][1] == len(text) and text[-1].isalnum() and text[-1] < "\u0e00"
            self._paragraph.text += " " if touches and "join" not in attributes else ""
            self._word_start = len(self._paragraph.text)

    def data(self, text: str) -> None:
        if "teiHeader" in self.open_tags:
            self._date = (self._date + text)[-200:]
        elif self._in_text and self.open_tags[-1] not in ("choice", "app", "subst"):
            self._add(text.lstrip() if self._joins else text)

    def closed(self, tag: str) -> None:
        attributes, depth = self._attributes.pop(), len(self.open_tags) + 1
        self._chosen.discard(depth)
        if self._skipped:
            self._skipped = 0 if self._skipped == depth else self._skipped
        elif tag in ("date", "origDate") and "teiHeader" in self.open_tags:
            self._add_date(attributes)
        elif tag == "teiHeader" and self._dates:
            self._work = self._work._replace(year=min(self._dates)[1])
        elif tag in _BLOCKS:
            self._end_paragraph()
        elif tag == "w" and "w" not in self.open_tags:
            form = self._paragraph.text[self._word_start :]
            if any(map(str.isalnum, form)):
                start = self._word_start + len(form) - len(form.lstrip())
                lemma = lemma_in(attributes.get("lemma", "")).replace("@card@", "")
                self._paragraph.words.append((start, start + len(form.strip()), lemma))

    @property
    def _in_text(self) -> bool:
        return not self._skipped and "text" in self.open_tags

    def _add(self, text: str) -> None:
        paragraph = self._paragraph
        if not text or (text.isspace() and not paragraph.text):
            return
        first = self.line - text.count("\n")  # the parser stands at the text's end
        if not paragraph.line:
            paragraph.line = self._line = first
        if first > self._line and " " in text:  # lines that a note or a tag took up
            text = text.replace(" ", "\n" * (first - self._line), 1)
        self._line += text.count("\n")
        paragraph.text += nfc(text)
        self._joins = False
        if len(paragraph.text) > limits.FIELD:
            raise self.error(f"a paragraph is over the limit of {limits.FIELD:,} characters. Split it.")

    def _end_paragraph(self) -> None:
        if self._paragraph.text.strip():
            self.paragraphs.append((self._work, self._paragraph))
        self._paragraph, self._word_start = Paragraph(0), 0

    def _add_date(self, attributes: Mapping[str, str]) -> None:
        kinds = " ".join(one.get("type", "") for one in (*self._attributes, attributes)).lower()
        if _DATED.isdisjoint(self.open_tags) or not _OF_OTHERS.isdisjoint(self.open_tags) or "digital" in kinds:
            return
        given = [
            attributes[key] for key in ("when", "when-iso", "from", "to", "notBefore", "notAfter") if key in attributes
        ]
        year = single_year({year for date in given or [self._date] if (year := parse_year(date)) is not None})
        if year is not None:
            self._dates.append(("first" not in kinds, year))
