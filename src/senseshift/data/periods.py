"""Periods, and the one rule by which documents and uses are assigned to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from senseshift.data.years import plain_date
from senseshift.errors import InputError, first_few

_ROUND_WIDTHS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000)
_MOST_PERIODS = 8
_PERIOD = re.compile(r"(-?\d{1,4})(?: ?- ?(-?\d{1,4}))?")
#: A name such as 2, 1850s, 1800-1849 or -400 to -201. Other words, such as BCE, might reverse the order.
_LEADING_NUMBER = re.compile(r"(-?\d{1,4})(?:s|(?: ?- ?| to )-?\d{1,4})?$")


@dataclass(frozen=True)
class YearSpan:
    """The years from the first to the last, both included."""

    first: int
    last: int

    def __contains__(self, year: int) -> bool:
        return self.first <= year <= self.last

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        return f"{self.first} to {self.last}" if self.first < 0 else f"{self.first}-{self.last}"


@dataclass(frozen=True)
class AssignedPeriods:
    """The period of each row of a table, and how the periods were chosen."""

    #: Each row's period, which is missing for a row in none. The categories are all periods, oldest first.
    column: pd.Categorical
    #: Whether the periods are those that the user typed, those that the data names, or round spans of years.
    basis: Literal["typed", "named", "round"]
    #: Sentences for the user about what was passed over.
    notes: tuple[str, ...] = ()


def assign_periods(
    table: pd.DataFrame, typed: Sequence[YearSpan] = (), has_own_periods: bool = False
) -> AssignedPeriods:
    """Assign each row of a table of documents or of uses to a period. The first of these that applies gives them:

    1. The `typed` periods, which must be in order. Rows go by their column `year`.
    2. With `has_own_periods`, the categories of the column `period`, such as the groupings of a usage graph.
    3. A column `period` with two or more names, in the order of their years, unless they overlap in years.
       A table with fewer than two different years counts as undated. Its periods go by their names if those are
       years or numbers, and otherwise in the order in which it names them.
    4. Up to eight round periods. An undated table then has none.
    """
    years = table["year"].astype(float).to_numpy()
    if typed:
        return AssignedPeriods(_by_year(years, typed), "typed")
    named = _named_periods(table)
    if has_own_periods:
        return AssignedPeriods(named, "named")

    known = pd.unique(years[~np.isnan(years)])
    is_dated = len(known) > 1
    notes: tuple[str, ...] = ()
    if len(named.categories) > 1:
        if not is_dated:
            return _in_order_of_names(named)
        spans = _spans_of(named, years)
        overlapping = [(one, other) for one, other in pairwise(spans) if spans[other].first <= spans[one].last]
        if not overlapping:
            # A period without any year stays where the table has it.
            dated = iter(spans)
            order = [next(dated) if name in spans else name for name in named.categories]
            return AssignedPeriods(named.reorder_categories(order), "named")
        one, other = overlapping[0]
        notes = (
            f"The column period is passed over for round periods, since {one} ({spans[one]}) and {other} "
            f"({spans[other]}) overlap in years. To group a table of uses by it, set dataset.columns.year=null.",
        )
    periods = round_periods(int(known.min()), int(known.max())) if is_dated else []
    return AssignedPeriods(_by_year(years, periods), "round", notes)


def _named_periods(table: pd.DataFrame) -> pd.Categorical:
    """Return a table's column `period`. Unless it has categories already, they stand as they first occur."""
    if "period" not in table:
        return pd.Categorical.from_codes(np.full(len(table), -1), [])
    if isinstance(table["period"].dtype, pd.CategoricalDtype):
        return table["period"].array
    return pd.Categorical.from_codes(*pd.factorize(table["period"]))


def _in_order_of_names(named: pd.Categorical) -> AssignedPeriods:
    """Order the periods of an undated table, whose rows may have been sorted in any way."""
    names = list(named.categories)
    numbers = [_LEADING_NUMBER.match(plain_date(str(name))) for name in names]
    starts = [int(number[1]) for number in numbers if number]
    if len(set(starts)) == len(names):
        return AssignedPeriods(named.reorder_categories([names[place] for place in np.argsort(starts)]), "named")
    note = f"Without years, the periods are taken in the order in which the data names them: {first_few(names)}."
    return AssignedPeriods(named, "named", (note,))


def _spans_of(named: pd.Categorical, years: np.ndarray) -> dict[str, YearSpan]:
    """Return the years that each named period covers, earliest first. Periods without years are left out."""
    extents = pd.Series(years).groupby(named, observed=True).agg(["min", "max"]).dropna().sort_values("min")
    return {name: YearSpan(int(first), int(last)) for name, first, last in extents.itertuples()}


def _by_year(years: np.ndarray, periods: Sequence[YearSpan]) -> pd.Categorical:
    codes = np.full(len(years), -1, np.int16)
    for code, period in enumerate(periods):
        codes[(period.first <= years) & (years <= period.last)] = code
    return pd.Categorical.from_codes(codes, list(map(str, periods)))


def parse_periods(spans: Sequence[str], key: str = "dataset.periods") -> list[YearSpan]:
    """Read typed periods such as 1790-1899, and return them oldest first. Errors name the setting `key`."""
    periods = []
    for span in spans:
        match = _PERIOD.fullmatch(plain_date(span))
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise InputError(
                f"{key}: {span} is not a period. Give its first and last year, as in 1790-1899 or -700--1."
            )
        periods.append(YearSpan(int(match[1]), int(match[2] or match[1])))
    periods.sort(key=lambda period: period.first)
    for earlier, later in pairwise(periods):
        if later.first <= earlier.last:
            raise InputError(f"{key}: {earlier} and {later} overlap, as both ends count. Move one end.")
    return periods


def round_periods(first: int, last: int) -> list[YearSpan]:
    """Cut the years from `first` to `last` into up to eight periods of one round width.

    The outer two end where the data does, so that one novel of 1920 does not stand for 1920-1939.
    """
    width = next(width for width in _ROUND_WIDTHS if last // width - first // width < _MOST_PERIODS)
    starts = range(first // width * width, last + 1, width)
    return [YearSpan(max(start, first), min(start + width - 1, last)) for start in starts]
