"""The rows of a table under their header, whatever its format."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from senseshift.data.io import limits
from senseshift.data.io.files import kind_of
from senseshift.data.io.text import nfc, plain_spaces, read_lines
from senseshift.data.tabular.cells import (
    JSON_LINES,
    NOT_TEXT,
    WORKBOOKS,
    Cells,
    json_cells,
    open_sheets,
    parquet_cells,
    sheet_cells,
)
from senseshift.data.tabular.delimited import DELIMITERS, delimited_cells, split_line
from senseshift.data.tabular.formulas import unguarded
from senseshift.data.tabular.odd_rows import OddRows, RowError
from senseshift.errors import InputError, did_you_mean

# The columns of running text stay as written, with their no-break spaces.
_RUNNING_TEXT = ("text", "context", "left", "right")
_EXCEL_ERRORS = frozenset(("#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!"))


@dataclass(slots=True)
class Row:
    """One row of a user's table."""

    path: Path
    line: int
    #: The cells as written, for the columns that the table has.
    cells: Mapping[str, str]
    #: Those of the columns that only describe the row, such as its author.
    described_by: Collection[str] = ()

    def __getitem__(self, column: str) -> str:
        """Return a column's cell, trimmed, unguarded and in NFC, or "" if the table lacks the column."""
        cell = self.cells.get(column, "")
        if cell.isascii() and "'" not in cell:
            return cell.strip()
        cell = nfc(unguarded(cell).strip())
        return cell if column in _RUNNING_TEXT else plain_spaces(cell)

    @property
    def metadata(self) -> dict[str, str]:
        """The cells that describe the row, by column. Those that are empty or hold no text are left out."""
        cells = ((column, self[column]) for column in self.described_by)
        return {column: cell for column, cell in cells if cell and cell != NOT_TEXT and cell not in _EXCEL_ERRORS}

    def error(self, message: str) -> RowError:
        """Return an error that names the file and this row."""
        unit = "row" if kind_of(self.path) in (*WORKBOOKS, ".parquet") else "line"
        return RowError(f"{self.path}, {unit} {self.line}: {message}", self.line, message)


class Body(NamedTuple):
    """What follows a table's header."""

    #: The position of each column that was found.
    positions: dict[str, int]
    #: Those of the columns that only describe a row.
    described_by: tuple[str, ...]
    #: The rows, each with a cell under every header.
    rows: Iterator[Cells]


@dataclass(frozen=True)
class Columns:
    """The columns that a reader wants from a table."""

    #: For each column, the headers that it may have, best first.
    headers: Mapping[str, Sequence[str]]
    #: The columns that the table must have.
    required: Sequence[str]
    #: Whether dataset.columns can change the headers.
    settable: bool = False
    #: The columns that only describe a row, and so cannot make it faulty. If there are any, every header that the
    #: reader does not know becomes such a column too.
    descriptive: Collection[str] = ()

    def renamed(self, typed: Mapping[str, str | None] | None) -> "Columns":
        """Return these columns with the headers that the user typed as `dataset.columns`.

        A column that is given another header must exist, and one that is given none is not read.
        """
        headers = dict(self.headers)
        required = list(self.required)
        for column, header in (typed or {}).items():
            if column not in self.headers:
                hint = did_you_mean(column, self.headers) or f" There are {', '.join(self.headers)}."
                raise InputError(f"dataset.columns.{column} is not a column of this dataset.{hint}")
            if not header and column in required:
                raise InputError(f"dataset.columns.{column} is needed. Give it a header.")
            if not header:
                headers[column] = []
            elif header != column:
                headers[column] = [header]
                required.append(column)
        return replace(self, headers=headers, required=list(dict.fromkeys(required)), settable=True)

    def locate(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Return the positions in a header row of each column that it has.

        Case, spaces, hyphens and underscores do not matter. A column has several positions if its header is repeated.
        """
        folded = [_fold_header(cell) for cell in header]
        positions = {}
        for column, names in self.headers.items():
            if name := next((name for name in names if _fold_header(name) in folded), None):
                positions[column] = [i for i, cell in enumerate(folded) if cell == _fold_header(name)]
        return positions

    def missing(self, header: Sequence[str]) -> list[str]:
        """Return the required columns that a header row lacks."""
        found = self.locate(header)
        return [column for column in self.required if column not in found]


def _fold_header(header: str) -> str:
    return "".join(nfc(header).casefold().replace("_", " ").replace("-", " ").split())


def read_rows(
    path: Path,
    columns: Columns,
    encoding: str,
    sheet: str | None = None,
    quoted: bool | None = None,
    odd: OddRows | None = None,
) -> Iterator[Row]:
    """Stream the rows below the header, passing over empty ones.

    A row with a cell too many or a spreadsheet's error is refused, unless there is `odd`, which counts all rows.
    """
    return _rows(path, columns, _from_header(path, columns, encoding, sheet, quoted), odd)


def read_whole_rows(
    path: Path, columns: Columns, encoding: str, sheet: str | None, odd: OddRows, without: str = ""
) -> Iterator[tuple[Row, dict[str, str]]]:
    """Stream the same rows as `read_rows`, each with all of its cells by their headers, but the column `without`.

    Only the wanted columns can make a row faulty. Of two other columns with one header, the first counts.
    """
    table = _from_header(path, columns, encoding, sheet, None)
    header = next(table)
    positions, _, rows = _body(path, columns, chain([header], table), odd)
    every_position: dict[str, int] = {}
    for position, name in enumerate(header[1]):
        if name.strip() and position != positions.get(without):
            every_position.setdefault(nfc(name.strip()), position)
    for number, cells in rows:
        whole = Row(path, number, {name: cells[at] for name, at in every_position.items() if cells[at] != NOT_TEXT})
        wanted = Row(path, number, {column: cells[at] for column, at in positions.items()})
        yield wanted, {name: whole[name] for name in every_position}


def read_body(
    path: Path, columns: Columns, encoding: str, sheet: str | None = None, odd: OddRows | None = None
) -> Body:
    """Return each column's position, and the rows of `read_rows` as plain lists, which are faster to read."""
    return _body(path, columns, _from_header(path, columns, encoding, sheet, None), odd)


def _from_header(
    path: Path, columns: Columns, encoding: str, sheet: str | None, quoted: bool | None
) -> Iterator[Cells]:
    """Return a table's rows from its header on, in whichever format its extension names."""
    kind = kind_of(path)
    if kind in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {kind} files are not read. Save it as xlsx or CSV.")
    if sheet is not None and kind not in WORKBOOKS:
        raise InputError(f"dataset.sheet has no effect on {path}, which is no xlsx workbook. Leave it out.")
    if encoding != "utf-8" and kind in (*WORKBOOKS, ".parquet"):
        raise InputError(f"dataset.encoding has no effect on {path}, which records its own. Leave it out.")
    if kind in WORKBOOKS:
        return _sheet_from_header(path, columns, sheet)
    if kind == ".parquet":
        return parquet_cells(path)
    if kind in JSON_LINES:
        return json_cells(path, encoding)
    top = list(islice(read_lines(path, encoding), limits.TITLE_LINES))
    # Each line is tried with each delimiter, and the first reading that has the required columns is the header.
    readings = [(n, mark, split_line(line, mark)) for n, line in enumerate(top, 1) for mark in DELIMITERS]
    best = _header_among(path, columns, [cells for *_, cells in readings])
    number, delimiter, _ = readings[best]
    return delimited_cells(path, encoding, delimiter, number, quoted)


def _sheet_from_header(path: Path, columns: Columns, name: str | None) -> Iterator[Cells]:
    """Yield the rows of the named sheet, or else of the only one with these columns, from its header on."""
    with open_sheets(path) as sheets:
        if name is not None and name not in sheets:
            raise InputError(f"{path} has no sheet {name}. Set dataset.sheet to one of {', '.join(sheets)}.")
        tops = {
            title: [cells for _, cells in islice(sheet_cells(path, sheet), limits.TITLE_LINES)]
            for title, sheet in sheets.items()
            if name in (None, title)
        }
        # This refuses a workbook in which no sheet has the header.
        _header_among(path, columns, [cells for top in tops.values() for cells in top])
        fitting = [title for title, top in tops.items() if not all(map(columns.missing, top))]
        if len(fitting) > 1:
            raise InputError(f"{path} has this table on sheets {', '.join(fitting)}. Choose one with dataset.sheet.")
        first = _header_among(path, columns, tops[fitting[0]])
        yield from islice(sheet_cells(path, sheets[fitting[0]]), first, None)


def _header_among(path: Path, columns: Columns, candidates: Sequence[Sequence[str]]) -> int:
    """Return the index of the first candidate row that has every required column, or say which is missing."""
    for index, cells in enumerate(candidates):
        if not columns.missing(cells):
            return index
    filled = [[cell.strip() for cell in cells if cell.strip()] for cells in candidates]
    if not any(filled):
        raise InputError(f"{path} is empty. Check the path.")
    likeliest = max(filled, key=lambda cells: (len(columns.locate(cells)), len(cells) > 1, bool(cells)))
    column = columns.missing(likeliest)[0]
    fix = f"Name the right header with dataset.columns.{column}=..." if columns.settable else "Check the file."
    raise InputError(f"{path} has no column {columns.headers[column][0]}, only: {', '.join(likeliest)[:200]}. {fix}")


def _rows(path: Path, columns: Columns, table: Iterator[Cells], odd: OddRows | None) -> Iterator[Row]:
    positions, described_by, rows = _body(path, columns, table, odd)
    places = positions.items()
    for number, cells in rows:
        yield Row(path, number, {column: cells[place] for column, place in places}, described_by)


def _body(path: Path, columns: Columns, table: Iterator[Cells], odd: OddRows | None) -> Body:
    """Take the header off a table's rows, and return each column's position with the rows that follow."""
    number, header = next(table)
    _header_among(path, columns, [header])
    positions = {}
    descriptive = {}
    for column, (position, *others) in columns.locate(header).items():
        if column in columns.descriptive:
            descriptive[column] = position
        elif others:
            raise Row(path, number, {}).error(f"two columns are called {header[position].strip()}. Rename one.")
        else:
            positions[column] = position
    if columns.descriptive:
        taken = {*positions.values(), *descriptive.values()}
        for position, cell in enumerate(header):
            name = nfc(unguarded(cell).strip())
            if name and position not in taken and _fold_header(name) not in columns.headers:
                descriptive.setdefault(name, position)
    return Body(positions | descriptive, tuple(descriptive), _filled_rows(path, header, positions, table, odd))


def _filled_rows(
    path: Path, header: list[str], positions: Mapping[str, int], table: Iterator[Cells], odd: OddRows | None
) -> Iterator[Cells]:
    """Yield the rows that are neither empty, nor a repeated header, nor faulty, padded to the header's width."""
    width = len(header)
    is_sheet = kind_of(path) in WORKBOOKS
    for number, cells in table:
        if cells == header or not (joined := "".join(cells)).strip():
            continue
        if odd:
            odd.rows += 1
        # Only such a row can have a fault.
        if len(cells) != width or "#" in joined or NOT_TEXT in joined or len(joined) > limits.FIELD:
            cells += [""] * (width - len(cells))
            row = Row(path, number, {column: cells[place] for column, place in positions.items()})
            fault = _fault_in_cells(row)
            if not is_sheet and any(map(str.strip, cells[width:])):
                fault = row.error(f"{len(cells)} cells under {width} headers. Quote any cell that holds the separator.")
            if fault:
                if not odd:
                    raise fault
                odd.leave_out(fault)
                continue
        yield number, cells


def _fault_in_cells(row: Row) -> RowError | None:
    """Return the error for a cell that holds no text, if there is one. A cell over the limit raises at once."""
    if not _EXCEL_ERRORS.isdisjoint(row.cells.values()):
        return row.error("a cell holds a spreadsheet's error, such as #NAME?, in place of its text. Restore it.")
    for column, cell in row.cells.items():
        if cell == NOT_TEXT:
            return row.error(f"the {column} is a list, an object or broken Unicode. Make it one string.")
        if len(cell) > limits.FIELD:
            raise row.error(f"a cell is over the limit of {limits.FIELD:,} characters. Split it.")
    return None
