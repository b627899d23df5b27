"""TEI: which of its elements are running text, and which of its dates is the work's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import regex

from senseshift.data.corpus.tagged import Heading, lemma_in
from senseshift.data.corpus.tokenise import ENDS_BROKEN, HYPHENS, UNSPACED
from senseshift.data.io import limits
from senseshift.data.io.text import nfc
from senseshift.data.io.xml import XmlReader
from senseshift.data.years import Date

_ROOT = regex.compile(
    r"(?s)\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)\s*)*+<(?:\w+:)?(?:TEI|teiCorpus)\b"
)
_WORKS = ("TEI", "TEI.2", "teiCorpus")
_NOT_TEXT = {"front", "back", "note", "speaker", "castList", "fw", "del", "figDesc", "desc", "rt", "index"}
_NOT_TEXT |= {"wit", "witDetail"}
_UNEDITED = {"sic", "orig", "abbr", "am", "rdg"}
_BLOCKS = {"text", "body", "p", "ab", "s", "u", "head", "lg", "sp", "stage", "item", "label", "cell", "trailer"}
_BLOCKS |= {"opener", "closer", "salute", "signed", "dateline", "byline", "epigraph", "argument", "figure"}
_BLOCKS |= {"div", *(f"div{level}" for level in range(8))}
_BREAKS = ("lb", "pb", "cb", "milestone")
_DATED = {"sourceDesc", "creation", "correspAction"}
_OF_OTHERS = {"author", "editor", "person", "persName", "title", "acquisition", "provenance", "adminInfo"}
_OF_OTHERS |= {"note", "notesStmt", "event", "listEvent", "listPerson", "listPlace", "listOrg"}
_OF_COPIES = regex.compile("digit|access|download|retriev|consult")
# Where a line's end would part no word.
_GAP = regex.compile(rf"(?<=\s)|(?=\s)|(?<=[{UNSPACED}、。」])(?=[{UNSPACED}「])")
_SAMPLE_CHARACTERS = 20_000


@dataclass
class Paragraph:
    """Running text between two block elements."""

    line: int
    text: str = ""
    #: The start, the end and the lemma of each <w>.
    words: list[tuple[int, int, str]] = field(default_factory=list)


class _Choice(NamedTuple):
    """An open <choice> or <app>, and how far the text had come before it."""

    depth: int
    paragraphs: int
    paragraph: Paragraph
    text: str
    words: int
    line: int
    #: Of the reading that it has had: 1 if that was unedited, 2 if it was the editor's.
    rank: int = 0


def is_tei(sample: str) -> bool:
    return bool(_ROOT.match(sample))


def read_tei(path: Path, encoding: str, name: str) -> Iterator[tuple[Heading, Paragraph]]:
    reader = _Reader(path, encoding, name)
    for _ in reader.blocks():
        if not reader.choices:
            yield from reader.paragraphs
            reader.paragraphs.clear()


def tei_dates(path: Path, encoding: str) -> Iterator[Date | None]:
    """The date of each work. A file of one work is read only as far as its text."""
    last = None
    for work, _ in read_tei(path, encoding, ""):
        if work != last:
            yield (last := work).date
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
        self.choices: list[_Choice] = []
        self._name = name
        #: The open works, each inside the <teiCorpus> before it.
        self._works = [Heading(0, name)]
        self._attributes: list[Mapping[str, str]] = []
        #: Each date of the header, after what ranks it.
        self._dates: list[tuple[bool, bool, tuple[int, ...], Date]] = []
        self._date = ""
        self._paragraph = Paragraph(0)
        #: The depth of the element that is being passed over.
        self._skipped = 0
        self._line = self._word_start = 0
        #: Whether a break has just come that ends no word; and the lemma of the <w> that it cut in two.
        self._joins, self._lemma = False, ""

    def opened(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._attributes.append(attributes)
        depth, paragraph = len(self.open_tags), self._paragraph
        if tag in _WORKS and depth > 1:
            title = attributes.get("id") or f"{self._name}, line {self.line}"
            self._works.append(Heading(self.line, title, self._works[-1].date))
        elif tag in ("date", "origDate"):
            self._date = ""
        if not self._in_text:
            return
        is_reading = self.open_tags[-2] == "choice" or tag in ("lem", "rdg")
        # An apparatus with `from` repeats text that stands elsewhere.
        if tag in _NOT_TEXT or (tag == "app" and "from" in attributes) or (is_reading and not self._chooses(tag)):
            self._skipped = depth
        elif tag in ("choice", "app"):
            so_far = len(self.paragraphs), paragraph, paragraph.text, len(paragraph.words), self._line
            self.choices.append(_Choice(depth, *so_far))
        elif tag in _BLOCKS:
            self._end_paragraph()
        elif tag in _BREAKS:
            self._break(tag, attributes.get("break"))
        elif tag in ("l", "gap", "space"):
            paragraph.text += " "
        elif tag == "w" and self.open_tags.count("w") == 1:
            self._start_word("join" in attributes)

    def _chooses(self, tag: str) -> bool:
        """The first edited reading counts, or else the first of all. So a better one takes back what was read."""
        rank = 1 if tag in _UNEDITED else 2
        if not self.choices or rank <= (before := self.choices[-1]).rank:
            return False
        self.choices[-1] = before._replace(rank=rank)
        self._paragraph, self._line = before.paragraph, before.line
        self._paragraph.text = before.text
        del self.paragraphs[before.paragraphs :], self._paragraph.words[before.words :]
        return True

    def _break(self, tag: str, ends_word: str | None) -> None:
        text = self._paragraph.text
        self._joins = self._joins or ends_word == "no"
        # After a hyphen it is a line's end as in plain text, where the corpus tells whether the hyphen belongs.
        if ENDS_BROKEN.match(text) or (tag == "lb" and not self._joins):
            self._paragraph.text += "\v"
        elif self._joins:
            self._paragraph.text = kept = text.rstrip()
            self._line -= text.count("\n", len(kept))
            self._word_start = min(self._word_start, len(kept))
        elif ends_word == "yes":
            self._paragraph.text += " "

    def _start_word(self, is_joined: bool) -> None:
        text, words = self._paragraph.text, self._paragraph.words
        if words and self._joins and text[words[-1][1] :].strip() in ("", *HYPHENS):
            self._word_start, _, self._lemma = words.pop()
            return
        touches = words and words[-1][1] == len(text) and text[-1].isalnum() and text[-1] < "\u0e00"
        self._paragraph.text += " " if touches and not is_joined else ""
        self._word_start, self._lemma = len(self._paragraph.text), ""

    def data(self, text: str) -> None:
        if "teiHeader" in self.open_tags:
            self._date = (self._date + text)[-200:]
        elif self._in_text and self.open_tags[-1] not in ("choice", "app", "rdgGrp", "subst"):
            self._add(text.lstrip() if self._joins else text)

    def closed(self, tag: str) -> None:
        attributes, depth = self._attributes.pop(), len(self.open_tags) + 1
        if self.choices and self.choices[-1].depth == depth:
            self.choices.pop()
        if self._skipped:
            self._skipped = 0 if self._skipped == depth else self._skipped
        elif tag in ("date", "origDate") and "teiHeader" in self.open_tags:
            self._add_date(attributes)
        elif tag == "teiHeader" and self._dates:
            self._works[-1], self._dates = self._works[-1]._replace(date=min(self._dates)[-1]), []
        elif tag in _WORKS and depth > 1:
            self._works.pop()
        elif tag in _BLOCKS:
            self._end_paragraph()
        elif tag == "w" and "w" not in self.open_tags:
            form = self._paragraph.text[self._word_start :]
            if any(map(str.isalnum, form)):
                start = self._word_start + len(form) - len(form.lstrip())
                lemma = self._lemma or lemma_in(attributes.get("lemma", "")).replace("@card@", "")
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
        # Lines that a note or a tag took up are put back, so that the lines of later words can be counted.
        last = paragraph.text[-1:]
        if first > self._line and (gap := _GAP.search(last + text, len(last))):
            at = gap.start() - len(last)
            text = text[:at] + "\n" * (first - self._line) + text[at:]
        self._line += text.count("\n")
        paragraph.text += nfc(text)
        self._joins = False
        if len(paragraph.text) > limits.FIELD:
            raise self.error(f"a paragraph is over the limit of {limits.FIELD:,} characters. Split it.")

    def _end_paragraph(self) -> None:
        if self._paragraph.text.strip():
            self.paragraphs.append((self._works[-1], self._paragraph))
        self._paragraph, self._word_start = Paragraph(0), 0
        self._joins = False

    def _add_date(self, attributes: Mapping[str, str]) -> None:
        around = (*self._attributes, attributes)
        kinds = " ".join(one.get(key, "") for one in around for key in ("type", "subtype")).lower()
        if _DATED.isdisjoint(self.open_tags) or not _OF_OTHERS.isdisjoint(self.open_tags) or _OF_COPIES.search(kinds):
            return
        keys = ("when", "when-iso", "from", "to", "notBefore", "notAfter")
        if date := Date.read(*(attributes[key] for key in keys if key in attributes)) or Date.read(self._date.strip()):
            self._dates.append(("first" not in kinds, not date.years, date.years, date))
