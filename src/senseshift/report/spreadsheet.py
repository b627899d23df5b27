"""Writes a table for a person to fill in, as TSV, CSV or xlsx."""

import re
from pathlib import Path
from typing import IO, Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from senseshift.data.tabular.formulas import guarded
from senseshift.errors import InputError
from senseshift.report.tsv import as_tsv

# These are Excel's limits.
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
# Excel would read _x000D_ as a carriage return.
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = {"text": 80, "left": 40, "right": 40, "document": 24, "lemma": 14, "sense": 18, "target": 14, "period": 12}


def require_spreadsheet(path: Path) -> None:
    """Refuse an output path that is a folder, or that does not end in .tsv, .csv or .xlsx."""
    if path.suffix.lower() not in (".tsv", ".csv", ".xlsx") or path.is_dir():
        raise InputError(f"The output {path} must be a file that ends in .tsv, .csv or .xlsx.")


def write_spreadsheet(table: pd.DataFrame, suffix: str, file: IO[bytes]) -> None:
    """Write a table of uses to an open file, in the format that `suffix` names, such as ".xlsx"."""
    if suffix.lower() == ".xlsx":
        _write_workbook(table, file)
    elif suffix.lower() == ".csv":
        file.write(as_tsv(table, separator=",").encode("utf-8-sig"))  # without the mark, Excel guesses another encoding
    else:
        file.write(as_tsv(table).encode())


def _write_workbook(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write the table as an xlsx workbook of one sheet, and refuse a table that Excel could not hold."""

    if len(table) > _SHEET_ROWS or table["text"].map(len).gt(_CELL_CHARACTERS).any():
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows and {_CELL_CHARACTERS:,} characters in a cell. Write TSV, or sample."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("uses")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(table, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 8)

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else int(value)
        written = str(guarded(value)) if value.startswith("'") else value
        text = WriteOnlyCell(sheet, _ESCAPE.sub("_x005F_", written))
        # The cell is typed as text, so that nothing is a formula, and a sense that is typed as 1.10 or 1-2 stays so.
        text.data_type = "s"
        text.number_format = "@"
        return text

    sheet.append(list(table))
    for row in table.itertuples(index=False):
        sheet.append(list(map(cell, row)))
    book.save(file)
