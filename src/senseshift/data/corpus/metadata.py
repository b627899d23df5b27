"""A table of metadata, with a row for each of a corpus's files."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from senseshift.cache import Cache
from senseshift.data.corpus.survey import corpus_files
from senseshift.data.io.files import kind_of, require_file
from senseshift.data.tabular.cells import WORKBOOKS
from senseshift.data.tabular.dates import day_numbers, unclear_date
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_whole_rows
from senseshift.data.years import is_no_date, parse_year
from senseshift.errors import InputError, first_few
from senseshift.file_list import NamedFiles

#: The headers that a column of authors may have, best first.
AUTHOR_HEADERS = ["author", "author name", "speaker", "speaker name"]
_COLUMNS = Columns(
    {
        "file": ["file", "filename", "path", "document", "name", "id"],
        "date": ["date", "year", "first edition", "reference year"],
        "first edition": ["first edition"],
        "author": AUTHOR_HEADERS,
        "title": ["title"],
    },
    ["file", "date"],
)
#: The columns of documents that mean something to senseshift, each with the headers that are spelt as its name.
_KNOWN = Columns({"author": ["author", "author name"], "title": ["title"], "period": ["period"], "work": ["work"]}, [])


@dataclass(frozen=True)
class Metadata:
    """What a table says of a corpus's files. Each mapping goes by the file's name."""

    #: The corpus's files, without the table itself.
    files: NamedFiles
    #: The year of each file that the table dates.
    years: dict[str, int]
    #: All cells in the row of each file that the table lists, by their headers.
    cells: dict[str, dict[str, str]]
    #: Those of the files that take in others by XInclude, if that is known.
    including: frozenset[Path] | None = None

    @property
    def undated(self) -> NamedFiles:
        """The files that the table does not date."""
        return self.files.where(name not in self.years for name in self.files)


def describe_files(
    path: Path,
    table: Path | None,
    columns: Mapping[str, str | None] | None,
    sheet: str | None,
    encoding: str,
    cache: Cache | None,
    notes: list[str],
) -> Metadata:
    """Return the files that lie at `path` with what a `table` of metadata says of them, if there is one."""
    files, including = corpus_files(path, cache)
    headers = typed_headers(columns)
    if table is not None:
        return replace(read_metadata(table, files, headers, sheet, encoding, notes), including=including)
    if sheet is not None or headers:
        raise InputError(f"dataset.columns and dataset.sheet are for a table, not for {path}. Leave them out.")
    return Metadata(files, {}, {}, including)


def typed_headers(columns: Mapping[str, str | None] | None) -> dict[str, str | None]:
    """Return those of the setting `columns` that the user changed."""
    return {column: header for column, header in (columns or {}).items() if column != header}


def read_metadata(
    path: Path,
    files: NamedFiles,
    columns: Mapping[str, str | None],
    sheet: str | None,
    encoding: str,
    notes: list[str],
) -> Metadata:
    """Read a table of metadata, match its rows with the files, and add to `notes` what the user should know.

    The table may name a file without its folders or its ending. `encoding` is that of the corpus's texts.
    """
    files = files.without(require_file(path))
    if kind_of(path) in (*WORKBOOKS, ".parquet"):
        encoding = "utf-8"
    try:
        table, odd = _read_rows(path, _COLUMNS.renamed(columns), encoding, sheet)
    except InputError:
        # Dates are optional. They are asked for first, since they tell the table from a workbook's other sheets.
        table, odd = _read_rows(path, replace(_COLUMNS, required=["file"]).renamed(columns), encoding, sheet)
    days = day_numbers(Counter(row["date"] for row, _ in table), path.name, notes)
    rows_by_name = defaultdict(list)
    for row, whole_row in table:
        rows_by_name[row["file"].replace("\\", "/").removeprefix("./")].append((row, whole_row))

    years = {}
    cells = {}
    reprinted = []
    resolved = lru_cache(1 << 10)(Path.resolve)
    for name, file in files.pairs():
        matches = next((rows_by_name[one] for one in _spellings(name, file, resolved) if one in rows_by_name), None)
        if not matches:
            continue
        rows = [row for row, _ in matches]
        cells[name] = as_metadata(*matches[0])
        found = set(_years_in(rows, days, odd))
        if len(found) > 1:
            raise rows[-1].error(f"{name} already has another year. Keep one, or give each file with its folder.")
        if found:
            years[name] = found.pop()
        if any(parse_year(row["first edition"]) not in (None, years.get(name)) for row in rows):
            reprinted.append(name)

    if odd.left_out:
        # Rows that date none of these files are not checked, so they say nothing of whether the table is sound.
        replace(odd, rows=max(len(years), len(cells) - len(odd.left_out)) + len(odd.left_out)).check()
    notes += odd.notes()
    if not cells:
        raise InputError(
            f"{path} lists none of the files. It names {first_few(list(rows_by_name), 3)}, and they are called "
            f"{first_few(list(files), 3)}. Name its column of file names with dataset.columns.file=..."
        )
    if reprinted and "date" not in columns:
        notes.append(
            f"{path.name} dates the files by its column date or year. Its first edition differs for "
            f"{first_few(reprinted, 3)}: to take that, name its header with dataset.columns.date=..."
        )
    if unlisted := [name for name in files if name not in cells]:
        notes.append(f"{path.name} has no row for {first_few(unlisted, 3)}, so only the file or its name describes it.")
    if "date" not in table[0][0].cells:
        notes.append(
            f"{path.name} has no column date or year, so the files or their names give the years. "
            "Name any other header with dataset.columns.date=..."
        )
    elif lacking := [name for name in cells if name not in years]:
        notes.append(f"{path.name} has no date for {first_few(lacking, 3)}, so the file or its name gives the year.")
    return Metadata(files, years, cells)


def _read_rows(
    path: Path, columns: Columns, encoding: str, sheet: str | None
) -> tuple[list[tuple[Row, dict[str, str]]], OddRows]:
    odd = OddRows(path)
    return list(read_whole_rows(path, columns, encoding, sheet, odd)), odd


def as_metadata(row: Row, cells: Mapping[str, str]) -> dict[str, str]:
    """Return all `cells` of a row by header, and its `author` and `title` under those names, whatever their headers."""
    headers = list(cells)
    known = {headers[positions[0]]: column for column, positions in _known_columns(tuple(headers)).items()}
    metadata = {known.get(header, header): cell for header, cell in cells.items()}
    return metadata | {"author": row["author"], "title": row["title"]}


@lru_cache(8)
def _known_columns(headers: tuple[str, ...]) -> dict[str, list[int]]:
    return _KNOWN.locate(headers)


def _spellings(name: str, file: Path, resolved: Callable[[Path], Path]) -> Iterator[str]:
    """Yield each way in which a table may name a file, longest first. `resolved` resolves a path."""
    folder = resolved(file).parent if file.is_symlink() else resolved(file.parent)
    steps = name.split("/")
    parts = [*folder.parts[1 : max(len(folder.parts) + 1 - len(steps), 0)], *steps]
    paths = ["/".join(parts[first:]) for first in range(len(parts))]
    for spelling in (f"/{paths[0]}", *paths):
        for _ in range(3):  # a.txt.gz, a.txt, a
            yield spelling
            spelling = os.path.splitext(spelling)[0]  # noqa: PTH122 (a Path takes ten times as long)


def _years_in(rows: Iterable[Row], days: Mapping[str, int], odd: OddRows) -> Iterator[int]:
    """Yield the year of each row that has one, and count in `odd` the rows whose date is unclear."""
    for row in rows:
        if (year := days.get(row["date"]) or parse_year(row["date"])) is not None:
            yield year
        elif not is_no_date(row["date"]):
            odd.leave_out(unclear_date(row, "date"))
