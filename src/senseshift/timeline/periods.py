"""Which period each use belongs to."""

from collections.abc import Sequence

import pandas as pd

from senseshift.data.dated_uses import DatedUses
from senseshift.data.years import Period, parse_periods
from senseshift.errors import InputError

_ROUND_WIDTHS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000)
_MOST_PERIODS = 8


def periods_of(dataset: DatedUses, spans: Sequence[str] | None) -> pd.Categorical:
    """Missing for a use that is in none."""
    if dataset.groupings and not spans:
        by_id = {use: name for name, ids in dataset.groupings.items() for use in ids}
        return pd.Categorical([by_id.get(usage.id) for usage in dataset.usages], list(dataset.groupings), ordered=True)
    years = {usage.year for usage in dataset.usages if usage.year is not None}
    if len(years) < 2:
        raise InputError(
            f"A timeline needs uses from two years or more, and {dataset.name} has {len(years)}. Check its years."
        )
    periods = parse_periods(spans, "periods") if spans else _round_periods(min(years), max(years))
    by_year = {year: next((str(period) for period in periods if year in period), None) for year in years}
    if len(set(by_year.values()) - {None}) < 2:
        raise InputError(f"Fewer than two of the periods have uses. The years run from {min(years)} to {max(years)}.")
    names = [None if usage.year is None else by_year[usage.year] for usage in dataset.usages]
    return pd.Categorical(names, list(map(str, periods)), ordered=True)


def _round_periods(first: int, last: int) -> list[Period]:
    width = next(width for width in _ROUND_WIDTHS if last // width - first // width < _MOST_PERIODS)
    return [Period(start, start + width - 1) for start in range(first // width * width, last + 1, width)]
