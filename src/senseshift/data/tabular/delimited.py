"""CSV and TSV files as numbered rows of cells."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, repeat
from operator import add
from pathlib import Path

from senseshift import host
from senseshift.data.io import limits
from senseshift.data.io.text import read_blocks, read_lines
from senseshift.data.tabular.cells import Cells
from senseshift.errors import InputError

DELIMITERS = "\t;,|"


def split_line(line: str, delimiter: str) -> list[str]:
    """Split one line into its cells, forgiving faulty quotation marks. This serves to find a header."""
    host.change(csv.field_size_limit, limits.FIELD, csv.field_size_limit())
    return next(csv.reader([line[: limits.FIELD]], delimiter=delimiter, skipinitialspace=True))


def delimited_cells(path: Path, encoding: str, delimiter: str, first: int, quoted: bool | None) -> Iterator[Cells]:
    """Yield the line number and cells of each row of a CSV or TSV file, from its header on line `first`.

    `quoted` says whether quotation marks enclose cells or are part of the text. With None they enclose cells, except in
    a TSV file whose own marks show otherwise.
    """
    host.change(csv.field_size_limit, limits.FIELD, csv.field_size_limit())
    if quoted is None:
        has_marks = delimiter == "\t" and any('"' in block for block in read_blocks(path, encoding))
        quoted = not has_marks or _uses_quoting(_lines(path, encoding, first))
    lines = _lines(path, encoding, first)
    header = next(lines, "")
    reader = csv.reader(
        chain([header], lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=delimiter != "\t" and f"{delimiter} " in header,
        strict=True,
    )
    number = first
    try:
        for cells in reader:
            following = first + reader.line_num
            if following > number + 1 and _are_rows(delimiter.join(cells), header, delimiter):
                raise csv.Error
            yield number, cells
            number = following
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{path}, line {number}: a cell is over the limit of {limits.FIELD:,} characters. "
                "Split it, or close its quotation mark."
            ) from error
        raise InputError(
            f"{path}, line {number}: a quotation mark opens a cell but does not close it at its end. "
            'Put the whole cell in quotation marks and double those inside it: "a ""b"" c".'
        ) from error


def _lines(path: Path, encoding: str, first: int) -> Iterator[str]:
    """Return a file's lines from line `first` on, each with the line end that the csv module expects."""
    return map(add, islice(read_lines(path, encoding), first - 1, None), repeat("\n"))


def _are_rows(record: str, header: str, delimiter: str) -> bool:
    """Say whether the lines of one record are really whole rows that two stray quotation marks have joined."""
    lines = [line for line in record.split("\n") if line.strip()]
    # Commas abound in prose, so there only an exact count is a sign.
    return len(lines) > 1 and all(line.count(delimiter) == header.count(delimiter) > 1 for line in lines)


def _uses_quoting(lines: Iterator[str]) -> bool:
    """Say whether a TSV file's quotation marks are CSV quoting or part of its text. The first clear sign decides."""
    header = next(lines, "")
    if '"' in header:
        return True
    # These note a comma in an unquoted cell, and quotation marks around a cell that needs none.
    bare_comma = False
    needless = False
    for line in lines:
        if '"' not in line:
            bare_comma = bare_comma or "," in line
            continue
        try:
            cells = next(csv.reader(chain([line], lines), delimiter="\t", strict=True))
        except csv.Error:
            return False
        tabs = header.count("\t")
        # A row such as the token " with the lemma " is whole only if read without quoting.
        if len(cells) <= tabs == line.count("\t"):
            return False
        # Two stray quotation marks may have joined rows, unless the first line is no row by itself.
        if any("\t" in cell and "\n" in cell for cell in cells):
            return line.count("\t") < tabs == len(cells) - 1
        for cell in cells:
            enclosed = '"' + cell.replace('"', '""') + '"' in line
            if "\n" in cell or "\t" in cell:
                return True
            if '"' in cell:
                return enclosed
            needless = needless or (enclosed and bool(cell) and "," not in cell and ";" not in cell)
    # Only whole cells stand in quotation marks. Excel does that, but to cells with a comma, and to all of them.
    return not (bare_comma or needless)
