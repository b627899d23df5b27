"""Corpora with one token a line: vertical files and CoNLL-U."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import unescape

from senseshift.data.io.text import nfc, plain_spaces, read_lines
from senseshift.data.types import Sentence
from senseshift.data.years import parse_year
from senseshift.errors import InputError

TAG = re.compile(r"<([/?!]?[A-Za-z][\w:.-]*)(?:\s[^\t]*)?/?>\s*")
NO_LEMMA = ("", "_", "<unknown>")
_ATTRIBUTE = re.compile(r"""\b(id|title|year|date)=(["'])(.*?)\2""")
_DATE = re.compile(r"""\s(?:(?:text|doc|pub)[_.]?)?(year|date|datefrom)=(["'])(.*?)\2""", re.IGNORECASE)
_NAMED_COLUMNS = re.compile(r"<!--.*positional-attributes:(.*)-->")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(.*))?")
_DOCUMENTS, _SENTENCES = ("doc", "text"), ("s", "p", "sentence", "paragraph")
_QUOTES = {"&quot;": '"', "&apos;": "'"}
_LONGEST_SENTENCE = 10_000


class Heading(NamedTuple):
    """A document inside a file."""

    #: Tells apart neighbours of one name.
    number: int
    name: str
    year: int | None = None


Located = tuple[Heading, Sentence]


class _Tokens:
    """The sentence that is being read."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.pieces: list[str] = []
        self.line, self.gap = 0, " "

    def add(self, line: int, form: str, word: str) -> None:
        if word:
            self.line = self.line or line
            self.pieces += (self.gap, form)
            self.words.append(word)
            self.gap = " "

    def end(self, document: Heading) -> Iterator[Located]:
        if self.words:
            words = plain_spaces(nfc("\0".join(self.words))).split("\0")
            yield document, Sentence(words, nfc(Sentence.MARK.join(["", *self.pieces[1:], ""])), self.line)
        self.words, self.pieces, self.line = [], [], 0


class _Structure:
    """Follows a vertical file's tags."""

    def __init__(self, name: str) -> None:
        self.document = Heading(0, name)
        self._name = name
        #: The open tags that have a date, each with the document that it lies in.
        self._dated: list[tuple[str, Heading]] = []

    def see(self, tag: str, line: str, number: int) -> None:
        if self._dated and tag == f"/{self._dated[-1][0]}":
            self.document = self._dated.pop()[1]
        dates = {key.lower(): parse_year(date) for key, _, date in _DATE.findall(line)}
        year = next((dates[key] for key in ("year", "date", "datefrom") if dates.get(key) is not None), None)
        if year is None and tag not in _DOCUMENTS:
            return
        if self._dated and self._dated[-1][0] == tag:  # it was never closed
            self.document = self._dated.pop()[1]
        if year is not None:
            self._dated.append((tag, self.document))
        if tag in _SENTENCES:
            self.document = self.document._replace(year=year)
        else:
            label = nfc(unescape(" ".join(match[3] for match in _ATTRIBUTE.finditer(line)), _QUOTES))
            inherited = self.document.year if self._dated else None
            self.document = Heading(
                number, label or f"{self._name}, line {number}", inherited if year is None else year
            )


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, str, str | None]]:
    """Each line of a vertical file but its comments, with its number and the name of its tag."""
    in_comment = False
    for number, line in enumerate(read_lines(path, encoding), 1):
        if in_comment or line.startswith("<!--"):
            in_comment = "-->" not in line
        elif line.startswith("<"):
            tag = TAG.fullmatch(line)
            yield number, line, "/s" if line.split()[0] == "<eos>" else tag and tag[1]
        elif not line.startswith("# ") or "\t" in line:
            yield number, line, None


def read_vertical(path: Path, encoding: str, name: str, column: int) -> Iterator[Located]:
    """Words from `column`, counted from 0. A blank line, <s> or <p> ends a sentence; <doc> or <text> a document."""
    structure, tokens = _Structure(name), _Tokens()
    for number, line, tag in _lines(path, encoding):
        document = structure.document
        if tag:
            structure.see(tag, line, number)
            tokens.gap = "" if tag == "g" else tokens.gap
            if document is structure.document and tag.lstrip("/") not in _SENTENCES + _DOCUMENTS:
                continue
        elif line.strip():
            cells = (unescape(line, _QUOTES) if "&" in line else line).split("\t")
            if len(cells) <= column:
                raise InputError(
                    f"{path}, line {number}: no lemma in tab-separated column {column + 1}. "
                    "Mend the line, or set dataset.lemma_column or dataset.layer=token."
                )
            form = cells[0].strip()
            tokens.add(number, form, (column and lemma_in(cells[column])) or form)
            if len(tokens.words) < _LONGEST_SENTENCE:
                continue
        yield from tokens.end(document)
    yield from tokens.end(structure.document)


def vertical_years(path: Path, encoding: str) -> Iterator[int | None]:
    """The year of each document that has text."""
    structure, last = _Structure(""), None
    for number, line, tag in _lines(path, encoding):
        if tag:
            structure.see(tag, line, number)
        elif structure.document is not last and line.strip():
            if structure.document != last:
                yield structure.document.year
            last = structure.document


def named_columns(sample: str) -> list[str]:
    """As a comment of CWB's or Korp's gives them."""
    named = _NAMED_COLUMNS.search(sample)
    return [name.rstrip("/") for name in named[1].split()] if named else []


def lemma_in(cell: str) -> str:
    """Empty if it has none. Of a set such as |hund|hunde|, the first."""
    cell = cell.strip()
    if cell[:1] == "|" == cell[-1]:
        cell = cell.split("|")[1]
    return "" if cell in NO_LEMMA else cell


def read_conllu(path: Path, encoding: str, name: str, lemmas: bool) -> Iterator[Located]:
    document, tokens, written_to = Heading(0, name), _Tokens(), 0
    form = gap = ""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.startswith("#"):
            if new := _NEW_DOCUMENT.match(line):
                document = Heading(0, nfc(new[1] or "").strip() or f"{name}, line {number}")
        elif line.strip():
            cells = line.rstrip().split("\t")
            if len(cells) != 10:
                raise InputError(
                    f"{path}, line {number}: {len(cells)} tab-separated columns, where CoNLL-U has 10. "
                    "Mend the line, or set dataset.format."
                )
            # A range (1-2) is how its words are written together, and an empty node (1.1) is not in the text.
            last = cells[0].rpartition("-")[2]
            if last.isdecimal() and int(last) > written_to:
                form, gap = cells[1].strip(), "" if "SpaceAfter=No" in cells[9] else " "
                written_to = int(last) if "-" in cells[0] else 0
            if cells[0].isdecimal():
                tokens.add(number, form, (lemmas and lemma_in(cells[2])) or cells[1].strip())
                form, tokens.gap = "", "" if int(last) < written_to else gap
        if not line.strip() or len(tokens.words) >= _LONGEST_SENTENCE:
            written_to = 0
            yield from tokens.end(document)
    yield from tokens.end(document)
