"""Writes a table for a person to fill in, as TSV, CSV or xlsx."""

import re
from pathlib import Path
from typing import IO, Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from senseshift.data.tabular.formulas import guarded
from senseshift.errors import InputError
from senseshift.report.tsv import as_tsv

# These are Excel's limits.
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
# Excel would read _x000D_ as a carriage return.
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = {"text": 50, "left": 50, "right": 50, "document": 24, "lemma": 14, "sense": 28, "target": 14, "period": 12}
_TOP = Alignment(vertical="top")
_WRAPPED = Alignment(vertical="top", wrap_text=True)
#: The two contexts are set towards the target.
_KEYWORD_IN_CONTEXT = {
    "left": Alignment(horizontal="right", vertical="top", wrap_text=True),
    "target": Alignment(horizontal="center", vertical="top"),
    "right": _WRAPPED,
}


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
    """Write the table as an xlsx workbook to label in, and refuse a table that Excel could not hold.

    The contexts are wrapped, the header has a filter, and each word's senses are offered in the column `sense`.
    """
    if len(table) > _SHEET_ROWS or table["text"].map(len).gt(_CELL_CHARACTERS).any():
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows and {_CELL_CHARACTERS:,} characters in a cell. Write TSV, or sample."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("uses")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(table.shape[1])}{len(table) + 1}"
    for number, name in enumerate(table, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 10)
    # Where the two contexts are there to read, the whole text would only make each row taller.
    alignments = _KEYWORD_IN_CONTEXT if {"left", "right"} <= set(table) else {"text": _WRAPPED}

    sheet.append([_cell(sheet, name) for name in table])
    for row in table.itertuples(index=False):
        sheet.append([_cell(sheet, value, alignments.get(name, _TOP)) for name, value in zip(table, row, strict=True)])
    _offer_senses(book, sheet, table)
    book.save(file)


def _cell(sheet: Any, value: Any, alignment: Alignment = _TOP) -> Any:
    """Return a value as a cell of the sheet. Text stays text, and a missing value is an empty cell."""
    if isinstance(value, str):
        written = str(guarded(value)) if value.startswith("'") else value
        cell = WriteOnlyCell(sheet, _ESCAPE.sub("_x005F_", written))
        # The cell is typed as text, so that nothing is a formula, and a sense that is typed as 1.10 or 1-2 stays so.
        cell.data_type = "s"
        cell.number_format = "@"
    else:
        cell = WriteOnlyCell(sheet, None if pd.isna(value) else value)
    cell.alignment = alignment
    return cell


def _offer_senses(book: Workbook, sheet: Any, table: pd.DataFrame) -> None:
    """List each word's senses on a second sheet, and give the column `sense` a drop-down of its row's word.

    The list is looked up by the row's lemma, so it holds however the rows are sorted. Any other sense can be typed.
    """
    senses = table.loc[table["sense"].fillna("") != "", ["lemma", "sense"]].drop_duplicates()
    if senses.empty:
        return
    listed = book.create_sheet("senses")
    listed.column_dimensions["A"].width = _WIDTHS["lemma"]
    listed.column_dimensions["B"].width = _WIDTHS["sense"]
    # With the headers lemma and sense, the readers would take this sheet for a second table of uses.
    listed.append(["senses of", "to pick from"])
    for row in senses.sort_values(["lemma", "sense"]).itertuples(index=False):
        listed.append([_cell(listed, value) for value in row])

    lemma = f"${get_column_letter(table.columns.get_loc('lemma') + 1)}2"
    choices = f"OFFSET(senses!$B$1,MATCH({lemma},senses!$A:$A,0)-1,0,COUNTIF(senses!$A:$A,{lemma}),1)"
    validation = DataValidation(type="list", formula1=choices, allow_blank=True, showErrorMessage=False)
    column = get_column_letter(table.columns.get_loc("sense") + 1)
    validation.add(f"{column}2:{column}{len(table) + 1}")
    sheet.data_validations.append(validation)
