"""Tells a document's format from its beginning."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import regex

from senseshift.data.corpus.sentences import Format
from senseshift.data.corpus.tagged import COMMENT_START, NO_LEMMA, TAG, named_columns
from senseshift.data.corpus.tokenise import UNSPACED
from senseshift.data.io.files import kind_of
from senseshift.data.types import Sentence
from senseshift.errors import InputError

_UNSPACED = regex.compile(f"[{UNSPACED}]+")
# All scripts without spaces lie in these ranges, which are ten times quicker to look for.
_EASTERN = re.compile("[\u0e00-\u19ff\u2e80-\U0010ffff]")
_CONLLU = regex.compile(r"\d[\d.-]*(?:(?:\t[^\t]*){9}\s*|(?: +\S+){5} +(?:\d+|_)(?: +\S+){3}\s*)")
_SPACED_COLUMNS = regex.compile(r"\s*\S+ +[A-Z][A-Z\d$:]+(?: +\S+)?\s*")
_STRUCTURE = regex.compile(r"(?m)^[ \t]*<(?:s|sentence|doc|text|eos)(?: [^<>]*)?>\s*$|^<!-- *#vrt")
_DOCUMENT_START = regex.compile(r"""(?i)\s*(?:<\?xml|<!doctype|<html|<tei|\{\\rtf|%pdf-|\[?\s*\{\s*"\w+"\s*:)""")
_COMMENT = regex.compile(rf"(?m)^{COMMENT_START.pattern}(?s:.*?)-->")
_MARKUP = regex.compile(r"</?[a-z][\w:]*(?: [^<>\n]{0,200})?/?>|&(?:[a-z]{2,8}|#\d+);")


def format_of(name: str, sample: str) -> Format:
    """Return "conllu", "vertical" or "raw" for the file `name` that begins with `sample`.

    A table, or markup such as HTML, is refused, since its other parts would count as words.
    """
    lines = _token_lines(sample)
    if not lines:
        return _raw_unless_markup(name, sample)
    if _CONLLU.fullmatch(lines[0]) and ("\t" in lines[0] or all(map(_CONLLU.fullmatch, lines))):
        return "conllu"
    if _is_table(name, lines):
        raise table_error(name)
    if is_vertical(sample):
        return "vertical"
    if len(lines) >= 20 and sum(bool(_SPACED_COLUMNS.fullmatch(line)) for line in lines) > 0.8 * len(lines):
        raise InputError(
            f"{name} looks like vertical text with spaces between its columns. "
            "Separate them with tabs, or set dataset.format=raw."
        )
    return _raw_unless_markup(name, sample)


def is_vertical(sample: str) -> bool:
    """Say whether a file that begins with `sample` has one token a line."""
    lines = _token_lines(sample)
    # Multiword tokens have a space or two; a numbered sentence has more.
    rows = [line.strip().split("\t") for line in lines]
    token_rows = sum(len(row) > 1 and all(len(cell.split()) < 4 for cell in row[:2]) for row in rows)
    if token_rows > 0.8 * len(lines):
        return True
    is_one_column = bool(lines) and all(len(line.split(maxsplit=1)) == 1 for line in lines)
    return is_one_column and (bool(_STRUCTURE.search(sample)) or (len(lines) >= 20 and not _UNSPACED.search(sample)))


def _is_table(name: str, lines: list[str]) -> bool:
    """Say whether the lines are those of a table, with a column of prose among others."""
    rows = [line.strip().split("\t") for line in lines]
    prose = sum(len(row) > 1 and any(len(cell.split()) > 3 or is_unspaced(cell[10:]) for cell in row) for row in rows)
    has_header = len(rows[0]) > 1 and "text" in (cell.strip('" ').lower() for cell in rows[0])
    return 2 * prose >= len(rows) and (has_header or kind_of(Path(name)) == ".tsv")


def table_error(name: str) -> InputError:
    """Return the error for a table that was given as running text."""
    return InputError(
        f"{name} is a table, whose other columns would count as words. Give it as the path of dataset=dated, "
        "leave it out by a glob, or set dataset.format to read it as it is."
    )


def _raw_unless_markup(name: str, sample: str) -> Format:
    if _DOCUMENT_START.match(sample):
        raise InputError(
            f"{name} is XML other than TEI, HTML, RTF, PDF or JSON, whose markup would count as words. Export its "
            "plain text, use dataset=dated for a table, or set dataset.format=raw to read it as it is."
        )
    return "raw"


def _token_lines(sample: str) -> list[str]:
    """Return a sample's whole lines that are neither blank, nor tags, nor comments."""
    sample = _COMMENT.sub("", sample) if "<!--" in sample else sample
    lines = [line for line in sample.split("\n") if line.strip() and line[0] != "#" and not TAG.fullmatch(line)]
    return lines[:-1] or lines  # the sample may stop inside its last line


def lemma_column_of(name: str, sample: str, format: Format) -> int | None:
    """Return the column, from 1, that holds the lemmas of a tagged file, or None if there is none.

    Programs differ on whether tags or lemmas come first, so this looks for the column that begins as the tokens do. If
    that is not clear, the file is refused.
    """
    if named := named_columns(sample):
        return named.index("lemma") + 1 if "lemma" in named else None
    rows = [[cell.strip() for cell in line.split("\t")] for line in _token_lines(sample)]
    third = [row[2] for row in rows if len(row) > 2 and row[2] not in NO_LEMMA]
    if format == "conllu":
        return 3 if third or not any(len(row) == 10 for row in rows) else None
    words = [row for row in rows if row[0][:1].isalpha()]
    matches = Counter(n for row in words for n, cell in enumerate(row[1:], 2) if _stem(cell) == _stem(row[0]))
    alike = sorted(column for column, count in matches.items() if count > 0.4 * len(words))
    if 3 in alike:
        return 3
    if len(alike) == 1:
        return alike[0]
    if alike or 2 * sum(map(str.isupper, third)) > len(third):
        raise InputError(
            f"{name}: it is not clear which column holds the lemmas. Set dataset.lemma_column, or dataset.layer=token."
        )
    return 3 if third else None


def _stem(word: str) -> str:
    """Return a word's first two letters or digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", word.casefold())))[:2]


def is_numbered(sample: str) -> bool:
    """Say whether the first of several columns counts the tokens, where a vertical file has the tokens themselves."""
    lines = _token_lines(sample)
    return sum("\t" in line and line.partition("\t")[0].strip().isdigit() for line in lines) > 0.8 * len(lines)


def is_unspaced(sample: str) -> bool:
    """Say whether a text is mostly in a script without spaces, such as Japanese, and not yet split into words."""
    if not _EASTERN.search(sample):
        return False
    # Neither indentation nor a run of spaces parts more words than one space.
    lines = [" ".join(line.replace("\u3000", "").split()) for line in sample.split("\n")]
    size = sum(map(len, _UNSPACED.findall(sample)))
    return size > sum(map(len, lines)) / 2 and size > 6 * sum(line.count(" ") for line in lines)


def markup_in(sentence: Sentence) -> str | None:
    """Return the first tag or entity in a sentence's text, unless it counts as a word. Otherwise return None."""
    found = _MARKUP.search(sentence.text)
    return found[0][:40] if found and found[0] not in sentence else None
