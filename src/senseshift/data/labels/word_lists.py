"""Lists of words, alone or with a value each."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from senseshift.data.io import limits
from senseshift.data.io.files import kind_of
from senseshift.data.io.text import nfc, plain_spaces, read_lines
from senseshift.data.tabular.cells import WORKBOOKS, Cells, open_sheets, sheet_cells
from senseshift.data.tabular.delimited import split_line
from senseshift.errors import InputError

#: What the word column of a list is called, when it has a header.
WORD_HEADERS = frozenset(("word", "words", "lemma", "lemmas", "target", "targets", "term"))
_TITLE_LINES = 10


def read_word_list(path: Path, encoding: str = "utf-8") -> list[str]:
    """Return the words of a file with one word a line, in NFC, in order, and each once.

    Only a spreadsheet (csv, tsv or xlsx) may have a header, and further columns.
    """
    is_spreadsheet = kind_of(path) in (".csv", ".tsv", *WORKBOOKS)
    rows = read_list(path, encoding, "\t;," if kind_of(path) == ".csv" else "\t")
    if is_spreadsheet:
        rows = _word_column(path, rows)
    for number, cells in rows:
        if len(filled(cells)) > 1:
            raise InputError(
                f"{path}, line {number}: {len(filled(cells))} columns. A word list has one word a line, "
                "or is a csv, tsv or xlsx table with a column called word."
            )
        if len(filled(cells)[0]) > limits.WORD:
            raise InputError(f"{path}, line {number}: a word is over the limit of {limits.WORD:,} characters.")
    words = [word for _, cells in rows for word in filled(cells)]
    if not words:
        raise InputError(f"{path} holds no words. Put one word on each line.")
    return list(dict.fromkeys(words))


def _word_column(path: Path, rows: list[Cells]) -> list[Cells]:
    """Return the column of words if the rows have a header, and otherwise the rows as they are.

    Only a title may stand above the header, so that the word "term" in a list hides no word before it.
    """
    for index, (number, cells) in enumerate(rows):
        if columns := [i for i, cell in enumerate(cells) if cell.lower() in WORD_HEADERS]:
            if index >= _TITLE_LINES:
                raise InputError(
                    f"{path}, line {number}: a header must be in the first {_TITLE_LINES} rows. Move it up."
                )
            return under_header(path, rows[index:], columns[:1])
        title = " ".join(filled(cells))
        if " " not in title or title[0].islower():
            break
    return rows


def under_header(path: Path, rows: Sequence[Cells], columns: Sequence[int]) -> list[Cells]:
    """Return the given columns of the rows below the first, without the rows that are empty in all of them."""
    (_, header), *entries = rows
    for number, cells in entries:
        if filled(cells[len(header) :]):
            raise InputError(
                f"{path}, line {number}: {len(cells)} cells under {len(header)} headers. "
                "Quote any cell that holds the separator."
            )
    chosen = [(number, [cells[i] for i in columns if i < len(cells)]) for number, cells in entries]
    return [(number, cells) for number, cells in chosen if any(cells)]


def filled(cells: Sequence[str]) -> list[str]:
    """Return the cells that are not empty."""
    return [cell for cell in cells if cell]


def read_list(path: Path, encoding: str, delimiters: str) -> list[Cells]:
    """Return the line number and cells of each row that is not empty, trimmed and in NFC.

    Of a workbook, the first sheet is read. Text is split at the first of `delimiters` that half of its lines hold.
    """
    if kind_of(path) in WORKBOOKS:
        with open_sheets(path) as sheets:
            rows = [row for sheet in islice(sheets.values(), 1) for row in sheet_cells(path, sheet)]
    else:
        lines = [(n, plain_spaces(line)) for n, line in enumerate(read_lines(path, encoding), 1) if line.strip()]
        common = (mark for mark in delimiters if 2 * sum(mark in line.strip() for _, line in lines) >= len(lines))
        delimiter = next(common, delimiters[0])
        rows = [(number, _split(line, delimiter)) for number, line in lines]
    trimmed = [(number, [nfc(plain_spaces(cell).strip()) for cell in cells]) for number, cells in rows]
    return [(number, cells) for number, cells in trimmed if any(cells)]


def _split(line: str, delimiter: str) -> list[str]:
    # A lone quotation mark is a word in a stop list.
    return line.split(delimiter) if line.count('"') % 2 else split_line(line, delimiter)
