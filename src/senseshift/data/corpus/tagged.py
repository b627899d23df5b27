"""Corpora with one token a line: vertical files and CoNLL-U."""

import re
from collections.abc import Iterator
from pathlib import Path

from senseshift.data.io.text import nfc, read_lines
from senseshift.errors import InputError

#: A sentence with its document's number and name. The number tells apart neighbours of one name.
Located = tuple[tuple[int, str], list[str]]

TAG = re.compile(r"<([/?!]?[A-Za-z][\w:.-]*)(?:\s[^\t]*)?/?>\s*")
_ATTRIBUTE = re.compile(r"""\b(id|title|year|date)=(["'])(.*?)\2""")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(.*))?")
NO_LEMMA = ("", "_", "<unknown>")
_LONGEST_SENTENCE = 10_000


def read_vertical(path: Path, encoding: str, name: str, column: int) -> Iterator[Located]:
    """Words from `column`, counted from 0. A blank line, <s> or <p> ends a sentence; <doc> or <text> a document."""
    document, words = (0, name), list[str]()
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.startswith("# ") and "\t" not in line:
            continue
        tag = TAG.fullmatch(line) if line.startswith("<") else None
        if tag is None and line.strip():
            cells = line.split("\t")
            if len(cells) <= column:
                raise InputError(
                    f"{path}, line {number}: no lemma in tab-separated column {column + 1}. "
                    "Mend the line, or set dataset.lemma_column or dataset.layer=token."
                )
            if word := _word(cells[0], cells[column]):
                words.append(word)
            if len(words) < _LONGEST_SENTENCE:
                continue
        elif tag and tag[1].lstrip("/") not in ("s", "p", "sentence", "doc", "text"):
            continue
        if words:
            yield document, words
            words = []
        if tag and tag[1] in ("doc", "text"):
            label = " ".join(match[3] for match in _ATTRIBUTE.finditer(line))
            document = (number, nfc(label) or f"{name}, line {number}")
    if words:
        yield document, words


def read_conllu(path: Path, encoding: str, name: str, lemmas: bool) -> Iterator[Located]:
    document, words = (0, name), list[str]()
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.startswith("#"):
            if new := _NEW_DOCUMENT.match(line):
                document = (number, nfc(new[1] or "").strip() or f"{name}, line {number}")
        elif line.strip():
            cells = line.rstrip().split("\t")
            if len(cells) != 10:
                raise InputError(
                    f"{path}, line {number}: {len(cells)} tab-separated columns, where CoNLL-U has 10. "
                    "Mend the line, or set dataset.format."
                )
            # A range (1-2) repeats the words that follow it, and an empty node (1.1) is not in the text.
            if cells[0].isdigit() and (word := _word(cells[1], cells[2 if lemmas else 1])):
                words.append(word)
        if words and (not line.strip() or len(words) >= _LONGEST_SENTENCE):
            yield document, words
            words = []
    if words:
        yield document, words


def _word(token: str, lemma: str) -> str:
    lemma = lemma.strip()
    return nfc(token.strip() if lemma in NO_LEMMA else lemma)
