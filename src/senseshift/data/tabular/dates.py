"""The years in a table's column of dates."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta

from senseshift.data.tabular.odd_rows import RowError
from senseshift.data.tabular.rows import Row
from senseshift.data.years import parse_year
from senseshift.errors import first_few

_SPREADSHEETS_DAY_ZERO = date(1899, 12, 31)
#: A bare number that lies within so many years of the column's other dates is a year.
_NEAR = 100
_USUAL_YEARS = range(1000, 2101)
#: A larger count of days would lie past the year 2099.
_LAST_DAY = 73_000


def unclear_date(row: Row, column: str) -> RowError:
    """Return the error for a cell that gives no year."""
    return row.error(
        f"no single year in the date {row[column][:40]!r}. Write it as 1850-03-01, 1850 or -700; "
        "in a spreadsheet, show it as a date with a four-digit year."
    )


def day_numbers(cells: Counter[str], name: str, notes: list[str]) -> Mapping[str, int]:
    """Return the years of the bare numbers that are a spreadsheet's count of days, in a column of full dates.

    A spreadsheet knows no day before 1900, so it keeps earlier dates as text and may turn later ones into numbers.
    """
    years = {cell: year for cell in cells if (year := parse_year(cell)) is not None}
    bare = [cell for cell in cells if cell.isdecimal() and cell[0] != "0" and len(cell) <= 5]
    full = [cell for cell in years if len(cell) >= 8 and cell[0].isdecimal()]
    if not full or 2 * sum(cells[cell] for cell in full) < sum(cells[cell] for cell in years):
        return {}
    first = min(years[cell] for cell in full)
    last = max(years[cell] for cell in full)
    days = {}
    doubtful = []
    for cell in bare:
        number = int(cell)
        if first - _NEAR <= number <= last + _NEAR or number > _LAST_DAY:
            continue
        # Spreadsheets count a 29 February 1900 that never was.
        year = (_SPREADSHEETS_DAY_ZERO + timedelta(number - (number > 59))).year
        if number not in _USUAL_YEARS and first - _NEAR <= year <= last + _NEAR:
            days[cell] = year
        elif cell in years:
            doubtful.append(cell)
    if days:
        read = first_few([f"{cell} as {year}" for cell, year in days.items()], 3)
        notes.append(
            f"{name} has bare numbers among its full dates, which are read as a spreadsheet's count of days: {read}. "
            "If one is a year, write it with four digits, as in 0368."
        )
    if doubtful:
        notes.append(
            f"{name} has bare numbers far from its full dates, which are read as years: {first_few(doubtful, 3)}. "
            "If they are a spreadsheet's count of days, show them as dates."
        )
    return days
