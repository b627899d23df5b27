"""Corpora with one token a line: vertical files and CoNLL-U."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, count
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import unescape

from senseshift.data.io.text import nfc, plain_spaces, read_line_blocks, read_lines
from senseshift.data.types import Sentence
from senseshift.data.years import Date
from senseshift.errors import InputError

TAG = re.compile(r"\s*<([/?!]?[A-Za-z][\w:.-]*)(?:\s[^\t]*)?/?>\s*")
#: With further columns, <!-- is a token.
COMMENT_START = re.compile(r"[ \t]*<!--(?![^ \n]*\t(?!.*-->))")
NO_LEMMA = ("", "_", "<unknown>")
_ATTRIBUTE = re.compile(r"""\b(id|title|year|date)=(["'])(.*?)\2""")
_DATE = re.compile(r"""\s(?:(?:text|doc|pub)[_.]?)?(year|date|datefrom)=(["'])(.*?)\2""", re.IGNORECASE)
_NAMED_COLUMNS = re.compile(r"<!--.*positional-attributes:(.*)-->")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(.*))?")
_DOCUMENTS, _SENTENCES = ("doc", "text"), ("s", "p", "sentence", "paragraph")
_ENDS = _DOCUMENTS + _SENTENCES
# What a line may begin with if it is no token.
_SIGNS = {"", "<", "#", *filter(str.isspace, map(chr, range(0x3001)))}
_RANGE = re.compile(r"(\d{1,4})-(\d{1,4})")
# Their dates are those of a whole collection, or those that the text speaks of.
_NOT_DOCUMENTS = ("corpus", "time", "date", "timex", "timex3", "ne", "name", "event")
_QUOTES = {"&quot;": '"', "&apos;": "'"}
_LONGEST_SENTENCE = 10_000


class Heading(NamedTuple):
    """A document inside a file."""

    #: Tells apart neighbours of one name.
    number: int
    name: str
    date: Date | None = None


Located = tuple[Heading, Sentence]


class _Tokens:
    """The sentence that is being read."""

    def __init__(self) -> None:
        self.words: list[str] = []
        #: For each word, its form and the space after it.
        self.pieces: list[str] = []
        self.line = 0

    def end(self) -> Sentence:
        words = plain_spaces(nfc("\0".join(self.words))).split("\0")
        sentence = Sentence(words, nfc(Sentence.MARK.join(["", *self.pieces[:-1], ""])), self.line)
        del self.words[:], self.pieces[:]
        return sentence


class _Structure:
    """Follows a vertical file's tags."""

    def __init__(self, name: str) -> None:
        self.document = Heading(0, name)
        self._name, self._in_sentence = name, False
        #: The open tags that have a date, each with the document that it lies in.
        self._dated: list[tuple[str, Heading]] = []

    def see(self, tag: str, line: str, number: int) -> None:
        if not line.strip():
            return
        name = tag.lstrip("/")
        is_innermost = bool(self._dated) and name == self._dated[-1][0]
        if is_innermost or name in _ENDS:
            self._in_sentence = tag in _SENTENCES and "/>" not in line
        elif self._in_sentence or name.lower() in _NOT_DOCUMENTS:
            return
        date = _date_in(line) if "=" in line else None
        if is_innermost:  # it is closed, or was never closed before the next
            self.document = self._dated.pop()[1]
        elif date is None and tag not in _DOCUMENTS:
            return
        inherited = self.document.date if self._dated else None
        if date:
            self._dated.append((tag, self.document))
        if tag in _SENTENCES:
            self.document = self.document._replace(date=date or self.document.date)
        elif tag == name:
            label = nfc(unescape(" ".join(match[3] for match in _ATTRIBUTE.finditer(line)), _QUOTES))
            self.document = Heading(number, label or f"{self._name}, line {number}", date or inherited)


def _date_in(tag: str) -> Date | None:
    written = {key.lower(): date for key, _, date in _DATE.findall(tag)}
    dates = [date for key in ("year", "date", "datefrom") if key in written and (date := Date.read(written[key]))]
    return min(dates, key=lambda date: (not date.years, len(date.years)), default=None)


def _runs(path: Path, encoding: str) -> Iterator[tuple[int, list[str], bool]]:
    """The lines, each run with its first number and whether it surely holds tokens. Any other line comes alone."""
    for number, lines in _numbered_blocks(path, encoding):
        done = 0
        for at in compress(count(), map(_SIGNS.__contains__, [line[:1] for line in lines])):
            if done < at:
                yield number + done, lines[done:at], True
            yield number + at, [lines[at]], False
            done = at + 1
        if done < len(lines):
            yield number + done, lines[done:], True


def _parts(path: Path, encoding: str) -> Iterator[tuple[int, list[str], str | None]]:
    """A vertical file's runs of tokens, and its tags with their names. A blank line is </s>. Comments are left out."""
    comment = 0  # the line on which an open one began
    for number, lines, are_tokens in _runs(path, encoding):
        line = lines[0]
        if comment:
            end = next((at for at, one in enumerate(lines, 1) if "-->" in one or "<!--" in one), None)
            if end and "<!--" in lines[end - 1]:
                break
            comment = 0 if end else comment
            if end and lines[end:]:
                yield number + end, lines[end:], None
        elif are_tokens:
            yield number, lines, None
        elif tag := TAG.fullmatch(line):
            yield number, lines, "/s" if tag[1] == "eos" else tag[1]
        elif COMMENT_START.match(line):
            comment = 0 if "-->" in line else number
        elif not line.startswith("# ") or "\t" in line:
            yield number, lines, "/s" if line.split()[:1] in ([], ["<eos>"]) else None
    if comment:
        raise InputError(f"{path}, line {comment}: a comment is never closed. Add -->, or write < as &lt;.")


def read_vertical(path: Path, encoding: str, name: str, column: int) -> Iterator[Located]:
    """Words from `column`, counted from 0. A blank line, <s> or <p> ends a sentence; <doc> or <text> a document."""
    structure, tokens = _Structure(name), _Tokens()
    words, pieces = tokens.words, tokens.pieces
    for first, lines, tag in _parts(path, encoding):
        document = structure.document
        if tag:
            structure.see(tag, lines[0], first)
            if tag == "g" and pieces:
                pieces[-1] = ""
            if words and (document is not structure.document or tag.lstrip("/") in _ENDS):
                yield document, tokens.end()
            continue
        for number, line in enumerate(lines, first):
            cells = (unescape(line, _QUOTES) if "&" in line else line).split("\t")
            if len(cells) <= column:
                raise InputError(
                    f"{path}, line {number}: no lemma in tab-separated column {column + 1}. "
                    "Mend the line, or set dataset.lemma_column or dataset.layer=token."
                )
            form, word = cells[0].strip(), cells[column]
            if word.isalpha() or (word := (column and lemma_in(word)) or form):
                if not words:
                    tokens.line = number
                words.append(word)
                pieces += (form, " ")
                if len(words) == _LONGEST_SENTENCE:
                    yield document, tokens.end()
    if words:
        yield structure.document, tokens.end()


def vertical_dates(path: Path, encoding: str) -> Iterator[Date | None]:
    """The date of each document that has text."""
    structure, last = _Structure(""), None
    for number, lines, tag in _parts(path, encoding):
        if tag:
            structure.see(tag, lines[0], number)
        elif structure.document != last:
            yield (last := structure.document).date


def named_columns(sample: str) -> list[str]:
    """As a comment of CWB's or Korp's gives them."""
    named = _NAMED_COLUMNS.search(sample)
    return [name.rstrip("/") for name in named[1].split()] if named else []


def lemma_in(cell: str) -> str:
    """Empty if it has none. Of a set such as |hund|hunde|, the first."""
    cell = cell.strip()
    if "|" in cell and cell[0] == "|" == cell[-1]:
        cell = cell.split("|")[1]
    return "" if cell in NO_LEMMA else cell


def read_conllu(path: Path, encoding: str, name: str, lemmas: bool) -> Iterator[Located]:
    """Yield the sentences by document. All that stand under one `# newdoc id` are one document."""
    last_starts = {}
    for first, lines in _numbered_blocks(path, encoding):
        for number in (number for number, line in enumerate(lines) if "newdoc" in line):
            if (new := _NEW_DOCUMENT.match(lines[number])) and new[1]:
                last_starts[nfc(new[1]).strip()] = first + number
    return _gathered(_conllu_sentences(path, encoding, name, lemmas), last_starts)


def _numbered_blocks(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    number = 1
    for lines in read_line_blocks(path, encoding):
        yield number, lines
        number += len(lines)


def _gathered(located: Iterable[Located], last_starts: Mapping[str, int]) -> Iterator[Located]:
    """Hold back the sentences of other documents while an earlier one will go on, by the line of its last start."""
    waiting: dict[Heading, list[Located]] = {}
    for document, sentence in located:
        waiting.setdefault(document, []).append((document, sentence))
        while True:
            earliest = next(iter(waiting))
            yield from waiting[earliest]
            waiting[earliest].clear()
            if earliest == document or last_starts.get(earliest.name, 0) > sentence.line:
                break
            del waiting[earliest]
    for held in waiting.values():
        yield from held


def _conllu_sentences(path: Path, encoding: str, name: str, lemmas: bool) -> Iterator[Located]:
    document, tokens = Heading(0, name), _Tokens()
    words, pieces = tokens.words, tokens.pieces
    # For the words of a range (1-2), last first: the form and the space that stand for each in the text.
    written: list[tuple[str, str]] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.startswith("#"):
            if new := _NEW_DOCUMENT.match(line):
                document = Heading(0, nfc(new[1] or "").strip() or f"{name}, line {number}")
        elif line := line.rstrip():
            cells = line.split("\t")
            if len(cells) != 10:
                raise InputError(
                    f"{path}, line {number}: {len(cells)} tab-separated columns, where CoNLL-U has 10. "
                    "Mend the line, or set dataset.format."
                )
            form, gap = cells[1].strip(), "" if "SpaceAfter=No" in cells[9] else " "
            word = cells[2] if lemmas else form
            # An empty node (1.1) is not in the text.
            if cells[0].isdecimal() and (word.isalpha() or (word := (lemmas and lemma_in(word)) or form)):
                if not words:
                    tokens.line = number
                words.append(word)
                pieces += written.pop() if written else (form, gap)
            elif span := _RANGE.fullmatch(cells[0]):
                written = [("", gap), *[("", "")] * (int(span[2]) - int(span[1]) - 1), (form, "")]
        if words and (not line or len(words) >= _LONGEST_SENTENCE):
            written = []
            yield document, tokens.end()
    if words:
        yield document, tokens.end()
