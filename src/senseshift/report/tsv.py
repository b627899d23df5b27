"""A run's tables on disk: exact for scripts, and harmless in a spreadsheet."""

import csv
from pathlib import Path

import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from senseshift.data.tabular.formulas import guarded, unguarded


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    path.write_text(as_tsv(frame), encoding="utf-8", newline="")


def as_tsv(frame: pd.DataFrame, header: bool = True, separator: str = "\t") -> str:
    """With standard quoting. Text that a spreadsheet would run gets a leading apostrophe."""
    cells = frame.apply(_exact).rename(columns=guarded)
    text = cells.to_csv(sep=separator, index=False, header=header, lineterminator="\n")
    if "\r" in text:  # minimal quoting can leave it bare, and it would end the row
        text = cells.to_csv(
            sep=separator, index=False, header=header, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
        )
    return text


def read_tsv(path: Path) -> pd.DataFrame:
    """Read what `write_tsv` wrote. Every cell is text, so that `null` and `1.2410` survive; a missing value is ""."""
    frame = pd.read_csv(path, sep="\t", dtype=str, na_filter=False, skip_blank_lines=False, encoding="utf-8")
    frame = frame.apply(lambda column: column.map(unguarded) if column.str.startswith("'").any() else column)
    return frame.rename(columns=unguarded)


def _exact(column: pd.Series) -> pd.Series:
    if is_float_dtype(column):
        # The shortest spelling of a float32 can read back on the other side of a threshold.
        return column.astype("float64")
    if is_numeric_dtype(column) or all(guarded(cell) is cell for cell in column.unique().tolist()):
        return column
    return column.map(guarded)
