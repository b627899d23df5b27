"""Reads corpora with one token a line: vertical files and CoNLL-U."""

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

#: This matches a line that holds one tag, and captures its name with any slash before it.
TAG = re.compile(r"\s*<([/?!]?[A-Za-z][\w:.-]*)(?:\s[^\t]*)?/?>\s*")
#: This matches the start of a comment. With further columns after it, <!-- is a token.
COMMENT_START = re.compile(r"[ \t]*<!--(?![^ \n]*\t(?!.*-->))")
#: What taggers write where they know no lemma.
NO_LEMMA = ("", "_", "<unknown>")
_ATTRIBUTE = re.compile(r"""\b(id|title|year|date)=(["'])(.*?)\2""")
_CREDIT = re.compile(r"""\s(author|speaker|title)=(["'])(.*?)\2""")
_DATE = re.compile(r"""\s(?:(?:text|doc|pub)[_.]?)?(year|date|datefrom)=(["'])(.*?)\2""", re.IGNORECASE)
_NAMED_COLUMNS = re.compile(r"<!--.*positional-attributes:(.*)-->")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(.*))?")
_DOCUMENTS = ("doc", "text")
_SENTENCES = ("s", "p", "sentence", "paragraph")
_ENDS = _DOCUMENTS + _SENTENCES
# What a line may begin with if it is no token.
_SIGNS = {"", "<", "#", *filter(str.isspace, map(chr, range(0x3001)))}
_RANGE = re.compile(r"(\d{1,4})-(\d{1,4})")
# The dates of these tags are those of a whole collection, or those that the text speaks of.
_NOT_DOCUMENTS = ("corpus", "time", "date", "timex", "timex3", "ne", "name", "event")
_QUOTES = {"&quot;": '"', "&apos;": "'"}
_LONGEST_SENTENCE = 10_000


class Heading(NamedTuple):
    """Identifies and dates one of the documents inside a file."""

    #: The line on which it starts, or 0. It tells apart neighbours of one name.
    number: int
    name: str
    date: Date | None = None
    #: The author and the title, as a TEI header or a tag gives them. They are empty if it does not.
    author: str = ""
    title: str = ""


#: A sentence, after the document that it lies in.
Located = tuple[Heading, Sentence]


class _OpenSentence:
    """Collects the tokens of the sentence that is being read."""

    def __init__(self) -> None:
        self.words: list[str] = []
        #: For each word, its form and the space after it.
        self.pieces: list[str] = []
        self.line = 0

    def end(self) -> Sentence:
        """Return the sentence, and empty the lists in place, since the readers hold on to them."""
        words = plain_spaces(nfc("\0".join(self.words))).split("\0")
        sentence = Sentence(words, nfc(Sentence.MARK.join(["", *self.pieces[:-1], ""])), self.line)
        del self.words[:], self.pieces[:]
        return sentence


class _DocumentTracker:
    """Follows a vertical file's tags, to know which document the tokens lie in, and its date."""

    def __init__(self, name: str) -> None:
        self.document = Heading(0, name)
        self._name = name
        self._in_sentence = False
        #: The open tags that have a date, each with the document that it lies in.
        self._dated: list[tuple[str, Heading]] = []

    def see(self, tag: str, line: str, number: int) -> None:
        """Update `document` for the tag on line `number`. An end tag's name starts with a slash."""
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
        elif tag == name:  # a start tag
            label = nfc(unescape(" ".join(match[3] for match in _ATTRIBUTE.finditer(line)), _QUOTES))
            credits = {key: nfc(unescape(value, _QUOTES)).strip() for key, _, value in _CREDIT.findall(line)}
            author = credits.get("author") or credits.get("speaker", "")
            label = label or f"{self._name}, line {number}"
            self.document = Heading(number, label, date or inherited, author, credits.get("title", ""))


def _date_in(tag: str) -> Date | None:
    """Return the most exact date among a tag's attributes, or None if it has none."""
    written = {key.lower(): date for key, _, date in _DATE.findall(tag)}
    dates = [date for key in ("year", "date", "datefrom") if key in written and (date := Date.read(written[key]))]
    return min(dates, key=lambda date: (not date.years, len(date.years)), default=None)


def _token_runs(path: Path, encoding: str) -> Iterator[tuple[int, list[str], bool]]:
    """Yield a file's lines in runs, each after its first line's number and with whether it surely holds tokens.

    Any line that may be something else comes alone. Whole runs spare the readers a look at each line.
    """
    for number, lines in _numbered_blocks(path, encoding):
        done = 0
        for at in compress(count(), map(_SIGNS.__contains__, [line[:1] for line in lines])):
            if done < at:
                yield number + done, lines[done:at], True
            yield number + at, [lines[at]], False
            done = at + 1
        if done < len(lines):
            yield number + done, lines[done:], True


def _tokens_and_tags(path: Path, encoding: str) -> Iterator[tuple[int, list[str], str | None]]:
    """Yield a vertical file's runs of tokens and its tags, as their first line's number, their lines and a tag's name.

    Tokens have None for a name, and a blank line counts as </s>. Comments are left out.
    """
    open_comment = 0  # the line on which it began
    for number, lines, are_tokens in _token_runs(path, encoding):
        line = lines[0]
        if open_comment:
            end = next((at for at, one in enumerate(lines, 1) if "-->" in one or "<!--" in one), None)
            if end is None:
                continue
            if "<!--" in lines[end - 1]:
                break
            open_comment = 0
            if lines[end:]:
                yield number + end, lines[end:], None
        elif are_tokens:
            yield number, lines, None
        elif tag := TAG.fullmatch(line):
            yield number, lines, "/s" if tag[1] == "eos" else tag[1]
        elif COMMENT_START.match(line):
            open_comment = 0 if "-->" in line else number
        elif not line.startswith("# ") or "\t" in line:
            ends_sentence = line.split()[:1] in ([], ["<eos>"])
            yield number, lines, "/s" if ends_sentence else None
    if open_comment:
        raise InputError(f"{path}, line {open_comment}: a comment is never closed. Add -->, or write < as &lt;.")


def read_vertical(path: Path, encoding: str, name: str, column: int) -> Iterator[Located]:
    """Yield each sentence of a vertical file after its document, with the words of `column`, counted from 0.

    A blank line, <s> or <p> ends a sentence, and <doc> or <text> a document. `name` names the text that lies in no such
    document. A token without a lemma counts as its form.
    """
    tracker = _DocumentTracker(name)
    tokens = _OpenSentence()
    words = tokens.words
    pieces = tokens.pieces
    for first, lines, tag in _tokens_and_tags(path, encoding):
        document = tracker.document
        if tag:
            tracker.see(tag, lines[0], first)
            if tag == "g" and pieces:  # glue: no space stands here
                pieces[-1] = ""
            if words and (document is not tracker.document or tag.lstrip("/") in _ENDS):
                yield document, tokens.end()
            continue
        for number, line in enumerate(lines, first):
            cells = (unescape(line, _QUOTES) if "&" in line else line).split("\t")
            if len(cells) <= column:
                raise InputError(
                    f"{path}, line {number}: no lemma in tab-separated column {column + 1}. "
                    "Mend the line, or set dataset.lemma_column or dataset.layer=token."
                )
            form = cells[0].strip()
            word = cells[column]
            # Most words are all letters, and need no cleaning.
            if not word.isalpha():
                word = (lemma_in(word) or form) if column else form
            if word:
                if not words:
                    tokens.line = number
                words.append(word)
                pieces += (form, " ")
                if len(words) == _LONGEST_SENTENCE:
                    yield document, tokens.end()
    if words:
        yield tracker.document, tokens.end()


def vertical_headings(path: Path, encoding: str) -> Iterator[Heading]:
    """Yield the date, author and title of each document of a vertical file that has text."""
    tracker = _DocumentTracker("")
    last = None
    for number, lines, tag in _tokens_and_tags(path, encoding):
        if tag:
            tracker.see(tag, lines[0], number)
        elif tracker.document != last:
            last = tracker.document
            yield last


def named_columns(sample: str) -> list[str]:
    """Return the names that a comment by CWB or Korp gives a vertical file's columns, if there is one."""
    named = _NAMED_COLUMNS.search(sample)
    return [name.rstrip("/") for name in named[1].split()] if named else []


def lemma_in(cell: str) -> str:
    """Return the lemma in a tagger's cell, or "" if it has none. Of a set such as |hund|hunde|, the first counts."""
    cell = cell.strip()
    if "|" in cell and cell[0] == "|" == cell[-1]:
        cell = cell.split("|")[1]
    return "" if cell in NO_LEMMA else cell


def read_conllu(path: Path, encoding: str, name: str, lemmas: bool) -> Iterator[Located]:
    """Yield each sentence of a CoNLL-U file after its document, as lemmas or as forms.

    All sentences under the same `# newdoc id` are one document and come together, even if they stand apart. `name`
    names the text that has no such id.
    """
    last_starts = {}
    for first, lines in _numbered_blocks(path, encoding):
        for number, line in enumerate(lines, first):
            if "newdoc" in line and (new := _NEW_DOCUMENT.match(line)) and new[1]:
                last_starts[nfc(new[1]).strip()] = number
    return _grouped_by_document(_conllu_sentences(path, encoding, name, lemmas), last_starts)


def _numbered_blocks(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    number = 1
    for lines in read_line_blocks(path, encoding):
        yield number, lines
        number += len(lines)


def _grouped_by_document(located: Iterable[Located], last_starts: Mapping[str, int]) -> Iterator[Located]:
    """Reorder sentences so that each document's come together.

    `last_starts` has the line on which each document starts for the last time. Until an earlier document has passed
    that line, the sentences of later ones are held back.
    """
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
    """Yield each sentence of a CoNLL-U file after its document, in the order of the file."""
    document = Heading(0, name)
    tokens = _OpenSentence()
    words = tokens.words
    pieces = tokens.pieces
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
            form = cells[1].strip()
            gap = "" if "SpaceAfter=No" in cells[9] else " "
            word = cells[2] if lemmas else form
            # An empty node (1.1) is not in the text.
            if cells[0].isdecimal():
                if not word.isalpha():
                    word = (lemma_in(word) or form) if lemmas else form
                if word:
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
