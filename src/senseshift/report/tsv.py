"""Writes and reads a run's tables, in a form that is exact for scripts and harmless in a spreadsheet."""

import csv
from pathlib import Path

import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from senseshift.data.tabular.formulas import guarded, unguarded


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    """Save a data frame, without its index, as a UTF-8 file in the format of `as_tsv`."""
    path.write_text(as_tsv(frame), encoding="utf-8", newline="")


def as_tsv(frame: pd.DataFrame, header: bool = True, separator: str = "\t") -> str:
    """Return a data frame as delimited text, with standard quoting and unrounded numbers.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_tsv` takes off again.
    """
    cells = frame.apply(_exact).rename(columns=guarded)
    text = cells.to_csv(sep=separator, index=False, header=header, lineterminator="\n")
    if "\r" in text:  # minimal quoting can leave it bare, and it would end the row
        text = cells.to_csv(
            sep=separator, index=False, header=header, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
        )
    return text


def read_tsv(path: Path) -> pd.DataFrame:
    """Read a table that a run or a command wrote, and return it as a data frame of strings.

    Every cell is text, so that `null` and `1.2410` survive, and a missing value is "".

    Args:
        path: The TSV file.

    Example:
        >>> scores = read_tsv(Path("results/scores.tsv"))
        >>> pd.to_numeric(scores["score"]).max()
    """
    frame = pd.read_csv(path, sep="\t", dtype=str, na_filter=False, skip_blank_lines=False, encoding="utf-8")
    frame = frame.apply(lambda column: column.map(unguarded) if column.str.startswith("'").any() else column)
    return frame.rename(columns=unguarded)


def _exact(column: pd.Series) -> pd.Series:
    """Return a column in a form that reads back unchanged: floats in 64 bits, and formulas guarded."""
    if is_float_dtype(column):
        # The shortest spelling of a float32 can read back on the other side of a threshold.
        return column.astype("float64")
    if is_numeric_dtype(column) or all(guarded(cell) is cell for cell in column.unique().tolist()):
        return column
    return column.map(guarded)
