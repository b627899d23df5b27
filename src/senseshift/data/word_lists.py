"""Lists of words, alone or with a value each."""

from itertools import islice
from pathlib import Path

from senseshift.data.cells import WORKBOOKS, Cells, open_sheets, sheet_cells
from senseshift.data.delimited import split_line
from senseshift.data.files import kind_of
from senseshift.data.text import nfc, read_lines
from senseshift.errors import InputError

#: What the word column of a list is called, when it has a header.
WORD_HEADERS = frozenset(("word", "words", "lemma", "lemmas", "target", "targets", "term"))


def read_word_list(path: Path, encoding: str = "utf-8") -> list[str]:
    """One word a line, in NFC and in order, each once. Only a spreadsheet (csv, tsv, xlsx) may have a header."""
    is_spreadsheet = kind_of(path) in (".csv", ".tsv", *WORKBOOKS)
    rows = read_list(path, encoding, "\t;," if kind_of(path) == ".csv" else "\t")
    for number, cells in rows:
        if len(cells) > 1:
            raise InputError(f"{path}, line {number}: {len(cells)} columns. A word list has one word a line.")
    words = [cells[0] for _, cells in rows]
    if is_spreadsheet and words and words[0].lower() in WORD_HEADERS:
        del words[0]
    if not words:
        raise InputError(f"{path} holds no words. Put one word on each line.")
    return list(dict.fromkeys(words))


def read_list(path: Path, encoding: str, delimiters: str) -> list[Cells]:
    """The filled cells of each filled row, trimmed and in NFC. The delimiter is the first that most lines hold."""
    if kind_of(path) in WORKBOOKS:
        with open_sheets(path) as sheets:
            rows = [row for sheet in islice(sheets.values(), 1) for row in sheet_cells(path, sheet)]
    else:
        lines = [(number, line) for number, line in enumerate(read_lines(path, encoding), 1) if line.strip()]
        common = (mark for mark in delimiters if 2 * sum(mark in line.strip() for _, line in lines) >= len(lines))
        delimiter = next(common, delimiters[0])
        rows = [(number, _split(line, delimiter)) for number, line in lines]
    filled = [(number, [nfc(cell.strip()) for cell in cells if cell.strip()]) for number, cells in rows]
    return [(number, cells) for number, cells in filled if cells]


def _split(line: str, delimiter: str) -> list[str]:
    # A lone quotation mark is a word in a stop list.
    return line.split(delimiter) if line.count('"') % 2 else split_line(line, delimiter)
