"""Tables and numbers as a reader sees them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from senseshift.task import SHOWN_ROWS


@dataclass(frozen=True)
class Table:
    """A table whose cells are formatted as text, and so ready to be shown."""

    header: list[str]
    rows: list[list[str]]
    #: Whether each column holds numbers, which are set flush right.
    numeric: list[bool]
    #: How many further rows there were no room for.
    left_out: int = 0
    #: The positions of the rows that have a line above them.
    rules: frozenset[int] = frozenset()
    #: The row and the column of each cell that is set in bold.
    bold: frozenset[tuple[int, int]] = frozenset()


def readable(frame: pd.DataFrame, *, shares: Collection[str] = (), limit: int = SHOWN_ROWS) -> Table:
    """Format the first `limit` rows of a data frame for display. The columns in `shares` become percentages."""
    shown = frame.head(limit)
    columns = []
    numeric = []
    for name, column in shown.items():
        is_numeric = is_numeric_dtype(column) and not is_bool_dtype(column)
        formatted: Callable[[Any], str]
        if name in shares:
            formatted = percent
        elif is_numeric:
            formatted = _number_format(column.dropna())
        else:
            formatted = _any_cell
        numeric.append(is_numeric)
        columns.append(
            ["" if missing else formatted(cell) for cell, missing in zip(column, column.isna(), strict=True)]
        )
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Table([str(name).replace("_", " ") for name in frame.columns], rows, numeric, len(frame) - len(shown))


def number(value: float) -> str:
    """Format a whole number with commas, a tiny one to three significant digits, and others to three decimals."""
    if float(value).is_integer():
        return f"{value:,.0f}"
    return f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.3g}"


def counted(count: float, noun: str) -> str:
    """Return a number with its noun, as in "1 use" or "1,200 uses"."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Format a share from 0 to 1 as a percentage with two decimals, as in "12.50%"."""
    return f"{share:.2%}"


def rough_percent(share: float) -> str:
    """Format a share from 0 to 1 as a whole percentage. One that would round to 0 is "<1%"."""
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def p_value(p: float) -> str:
    """Format a p-value to three decimals, or as "< 0.001"."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _number_format(values: pd.Series) -> Callable[[float], str]:
    """Return one formatter for a whole column of numbers, so that its digits line up."""
    if (values % 1 == 0).all():
        return "{:,.0f}".format if (values.abs() >= 10_000).any() else "{:.0f}".format  # a year takes no comma
    return "{:.3f}".format if values[values != 0].abs().median() >= 0.01 else "{:.2e}".format


def _any_cell(cell: object) -> str:
    """Format a cell of a column that is not numeric. Text is returned as it is, so that markup stays markup."""
    if isinstance(cell, str):
        return cell
    return number(cell) if isinstance(cell, float) and not cell.is_integer() else str(cell)
