"""A run's tables on disk: exact for scripts, and harmless in a spreadsheet."""

import csv
import re
from pathlib import Path

import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

# A sign alone starts ordinary words ("-que"); calling a function or a program takes "(", "|" or "!".
# A formula behind apostrophes of its own gets one more, or reading could not tell it from an escaped one.
_FORMULA = re.compile(r"'*(?:=.|[-+@].*[(|!])", re.DOTALL)


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    path.write_text(as_tsv(frame), encoding="utf-8", newline="")


def as_tsv(frame: pd.DataFrame, header: bool = True) -> str:
    """With standard quoting. Text that a spreadsheet would run gets a leading apostrophe."""
    cells = frame.apply(_exact).rename(columns=_escape)
    text = cells.to_csv(sep="\t", index=False, header=header, lineterminator="\n")
    if "\r" in text:  # minimal quoting can leave it bare, and it would end the row
        text = cells.to_csv(sep="\t", index=False, header=header, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    return text


def read_tsv(path: Path) -> pd.DataFrame:
    """Read what `write_tsv` wrote. Every cell is text, so that `null` and `1.2410` survive; a missing value is ""."""
    frame = pd.read_csv(path, sep="\t", dtype=str, na_filter=False, skip_blank_lines=False, encoding="utf-8")
    frame = frame.apply(lambda column: column.map(_unescape) if column.str.startswith("'").any() else column)
    return frame.rename(columns=_unescape)


def _exact(column: pd.Series) -> pd.Series:
    if is_float_dtype(column):
        # The shortest spelling of a float32 can read back on the other side of a threshold.
        return column.astype("float64")
    if is_numeric_dtype(column) or not any(map(_is_formula, column.unique().tolist())):
        return column
    return column.map(_escape)


def _is_formula(cell: object) -> bool:
    return isinstance(cell, str) and bool(_FORMULA.match(cell))


def _escape(cell: object) -> object:
    return f"'{cell}" if _is_formula(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
