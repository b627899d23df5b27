"""Lays out the curve of a word's drift through the years. `drawings.html` and the tables of words draw it as SVG."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from senseshift.change.report.terms import Terms

# All lengths are in the units of the SVG.
_LEFT = 52
_RIGHT = 424
_TOP = 22
_BOTTOM = 140
#: The plot shows the drift from so far under 0 to so far over 1. What lies beyond is drawn at the edge.
_OVERSHOOT = 0.6
#: The same curve, small enough for a table's cell.
_SMALL = Markup(
    '<svg class="spark" width="72" height="24" viewBox="{} {} {} {}" preserveAspectRatio="none" role="img" '
    'aria-label="Drift through the years"><polyline points="{}"/></svg>'
)


@dataclass(frozen=True)
class Point:
    """A stretch of years at its place in the plot."""

    x: int
    y: int
    #: The heights of the ends of its interval, which are `y` if it has none.
    low: int
    high: int


@dataclass(frozen=True)
class Curve:
    """All that is drawn of one word's drift."""

    points: list[Point]
    #: Where the word's year lies across the plot, and the two ends of its interval.
    year: int
    year_low: int
    year_high: int
    #: The labels of the axis of years, each with its place.
    ticks: list[tuple[int, str]]
    #: The heights of a drift of 0 and of 1.
    levels: tuple[int, int]
    #: The plot's left, top, right and bottom edge.
    frame: tuple[int, int, int, int] = (_LEFT, _TOP, _RIGHT, _BOTTOM)

    @property
    def line(self) -> str:
        """The points as SVG lists them."""
        return " ".join(f"{point.x},{point.y}" for point in self.points)

    @property
    def small(self) -> Markup:
        """The line alone, as an SVG for a table's cell."""
        return _SMALL.format(_LEFT, _TOP, _RIGHT - _LEFT, _BOTTOM - _TOP, self.line)


def curves(drift: pd.DataFrame | None, scores: pd.DataFrame, terms: Terms) -> dict[str, Curve]:
    """Return the curve of each dated word, by word. All have the same axes, so that they can be compared.

    Args:
        drift: The table of `drift.tsv`, if the run has one.
        scores: The table of `scores.tsv`, which has the words' years.
        terms: How the run writes years.
    """
    if drift is None or drift.empty:
        return {}
    span = [drift["first_year"].min(), drift["last_year"].max()]

    def across(years: pd.Series | np.ndarray) -> list[int]:
        return np.interp(np.asarray(years, dtype=float), span, [_LEFT, _RIGHT]).round().astype(int).tolist()

    def up(values: pd.Series | np.ndarray) -> list[int]:
        heights = np.interp(np.asarray(values, dtype=float), [-_OVERSHOOT, 1 + _OVERSHOOT], [_BOTTOM, _TOP])
        return heights.round().astype(int).tolist()

    years = np.asarray(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(*span))
    years = years[(years >= span[0]) & (years <= span[1])]
    ticks = list(zip(across(years), map(terms.years, years), strict=True))
    earlier, later = up(np.array([0, 1]))

    drift = drift.dropna(subset="drift")
    columns = zip(
        drift["word"],
        across((drift["first_year"] + drift["last_year"]) / 2),
        up(drift["drift"]),
        up(drift["drift_low"].fillna(drift["drift"])),
        up(drift["drift_high"].fillna(drift["drift"])),
        strict=True,
    )
    points: dict[str, list[Point]] = {}
    for word, *place in columns:
        points.setdefault(word, []).append(Point(*place))
    dated = scores.dropna(subset="year").set_index("word")[["year", "year_low", "year_high"]]
    found = {}
    for word, own_years in zip(dated.index, dated.to_numpy(dtype=float), strict=True):
        if word in points:
            year, low, high = across(own_years)
            found[word] = Curve(points[word], year, low, high, ticks, (earlier, later))
    return found
