"""Periods' names as historians write them. Files keep the signed years, which scripts can parse."""

import re
from collections.abc import Iterable

_YEARS = re.compile(r"(-?\d{1,4})(?:(?:-| to )(-?\d{1,4}))?")


def readable_periods(names: Iterable[str]) -> dict[str, str]:
    """Return how each period's name is shown, by that name: "-400 to -201" becomes "400–201 BCE".

    Eras are named only if some period starts before the common era. Otherwise all names stay as they are.
    """
    matches = {name: _YEARS.fullmatch(name) for name in names}
    if not any(match and name.startswith("-") for name, match in matches.items()):
        return {name: name for name in matches}
    return {
        name: _with_eras(int(match[1]), int(match[2] or match[1])) if match else name for name, match in matches.items()
    }


def readable_years(first: int, last: int, with_eras: bool) -> str:
    """Write a year or a span of years, as in 1850, 1850–1860 or, `with_eras`, 44 BCE."""
    if with_eras or first < 0:
        return _with_eras(first, last)
    return str(first) if first == last else f"{first}–{last}"


def _with_eras(first: int, last: int) -> str:
    era = "BCE" if last < 0 else "CE"
    if first == last:
        return f"{abs(last)} {era}"
    if first < 0 <= last:
        return f"{-first} BCE–{last} CE"
    return f"{abs(first)}–{abs(last)} {era}"
