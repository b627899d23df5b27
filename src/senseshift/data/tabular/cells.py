"""Reads xlsx, Parquet and JSON as numbered rows of text cells. Nothing is retyped: 1.2410 and NA stay as written."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from senseshift.data.io import limits
from senseshift.data.io.files import require_file
from senseshift.data.io.text import read_blocks, read_lines, read_sample
from senseshift.errors import InputError

#: A row's line number and cells.
Cells = tuple[int, list[str]]

WORKBOOKS = (".xlsx", ".xlsm")
JSON_LINES = (".jsonl", ".ndjson", ".json")
#: The extensions of files that are tables, including those that are refused with advice.
TABLES = (".csv", ".tsv", ".parquet", ".xls", ".ods", ".numbers", *WORKBOOKS, *JSON_LINES)
#: This stands for a value that is not text, such as a list. No text file can hold it.
NOT_TEXT = "\0"
_SURROGATE = re.compile("[\ud800-\udfff]")
# How Excel writes control characters, a carriage return above all, and the underscore of text that looks like one.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F]|005F)_")
_BETWEEN_RECORDS = re.compile(r"\s*,?\s*")
_PADDED_NUMBER = re.compile(r"(0+)(?:\.(0+))?")


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Any]]:
    """Open an xlsx workbook, and yield its visible sheets by name, for `sheet_cells` to read."""

    # Like pyarrow below, this is imported late so that the models, and the GPU benchmark, run without it.
    import openpyxl

    try:
        with zipfile.ZipFile(require_file(path)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK:
                raise InputError(f"{path} unpacks to over {limits.WORKBOOK >> 30} GB, the limit. Save it as CSV.")
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, TypeError, ValueError, SyntaxError, zlib.error) as error:
        raise InputError(f"{path} is not a readable xlsx workbook. Save it again as xlsx or CSV.") from error
    try:
        yield {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}
    finally:
        book.close()


def sheet_cells(path: Path, sheet: Any) -> Iterator[Cells]:
    """Yield each row of a sheet with its number, from 1, and its cells as text."""
    sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    try:
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [_shown(cell) for cell in row]
    except (zipfile.BadZipFile, IndexError, ValueError, SyntaxError, zlib.error) as error:
        raise InputError(f"{path}: sheet {sheet.title} is damaged. Save it again as xlsx or CSV.") from error


def _shown(cell: Any) -> str:
    """Return a sheet's cell as text. A number keeps the zeros that its format shows, but is never rounded."""
    if type(cell.value) in (int, float) and (padded := _PADDED_NUMBER.fullmatch(cell.number_format or "")):
        width = len(padded[0])
        decimals = len(padded[2] or "")
        shown = f"{cell.value:0{width}.{decimals}f}"
        if float(shown) == cell.value:
            return shown
    if isinstance(cell.value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), cell.value)
    return _text(cell.value)


def _text(value: object) -> str:
    """Return a typed value as text: "" if it is missing, and `NOT_TEXT` for a list, an object or broken Unicode."""
    if value is None or value != value:  # only NaN differs from itself
        return ""
    if isinstance(value, list | dict) or (isinstance(value, str) and _SURROGATE.search(value)):
        return NOT_TEXT
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, bytes):
        return value.decode()
    return str(value).lower() if isinstance(value, bool) else str(value)


def parquet_cells(path: Path) -> Iterator[Cells]:
    """Yield the rows of a Parquet file as text, numbered from 1, after its header as row 0."""

    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(require_file(path)) as file:
            yield 0, file.schema_arrow.names
            batches = ([column.to_pylist() for column in batch.columns] for batch in file.iter_batches(batch_size=256))
            rows = (row for batch in batches for row in zip(*batch, strict=True))
            for number, row in enumerate(rows, 1):
                yield number, [_text(value) for value in row]
    except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
        raise InputError(f"{path} is not a readable Parquet file of text. Write it again.") from error


def json_cells(path: Path, encoding: str) -> Iterator[Cells]:
    """Yield the rows of JSON Lines, or of one array of objects.

    The header, row 0, has the keys of all records, since a record may leave out the empty ones.
    """
    records = _in_array if re.match(r"\s*\[\s*\{", read_sample(path, encoding)) else _on_lines
    header = list({key: None for _, record in records(path, encoding) for key in record})
    yield 0, header
    for number, record in records(path, encoding):
        yield number, [_text(record.get(key)) for key in header]


def _in_array(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Yield each object of a JSON array, with the line on which it starts."""
    text = ""
    for block in read_blocks(path, encoding):
        text += block
        if len(text) > limits.LINE:
            raise InputError(
                f"{path} is one array over the limit of {limits.LINE:,} characters. Save it as JSON Lines."
            )
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    text = text.rstrip()
    number = 1
    start = 0
    end = text.index("[") + 1
    while (between := _BETWEEN_RECORDS.match(text, end)) and text[between.end() : between.end() + 2] != "]":
        number += text.count("\n", start, between.end())
        start = between.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: not a JSON object. The file must be one whole array of objects.")
        yield number, record


def _on_lines(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Yield each object of a JSON Lines file, with its line."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: not a JSON object. JSON Lines has one whole object a line.")
        yield number, record
