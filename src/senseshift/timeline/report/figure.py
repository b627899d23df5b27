"""One word's senses through time: as lines in one frame, or in a band each if they are many."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from rich.cells import cell_len

from senseshift.report.render.figures import BLUE, GREY, INK, drawable, saved_figure
from senseshift.report.render.periods import readable_periods
from senseshift.report.render.tables import counted

MOST_SENSES = 30
# Okabe and Ito's, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^vP"
#: Of a band's height, the part that stands for 0 to 100%.
_BAND = 0.72
_IN_BAND: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": 3.5}
_LABEL_CELLS = 30
#: The senses of one period stand so far apart, in periods, that their intervals do not cover each other.
_APART = 0.1
_LINE_WIDTH = 1.4


@dataclass(frozen=True)
class Place:
    """Where a point lies in a figure, as shares of its width from the left and of its height from the top."""

    #: The number of its panel, from 0.
    panel: int
    period: str
    sense: str
    x: float
    y: float


@dataclass(frozen=True)
class Axis:
    """What a figure's horizontal axis holds."""

    #: Whether it has periods in their order. Groups have none, so no line joins them.
    is_time: bool = True
    #: What is counted under each, beside the uses, and is the unit of the intervals.
    unit: str = "document"


def draw_timeline(
    word: str,
    panels: Mapping[str, pd.DataFrame],
    stem: Path,
    events: Mapping[str, str] | None = None,
    axis: Axis = Axis(),
) -> list[Place]:
    """Save a word's figure as PNG and PDF, and return where its points lie.

    `panels` has rows of `shares.tsv` for each labelling of the word's uses, by title. `events` has a remark on some
    senses. Periods without uses take no room.
    """
    events = events or {}
    shares = pd.concat(panels.values())
    has_uses = shares.groupby("period", sort=False)["uses"].max() > 0
    senses = _chosen(shares, events)
    labels = ["\n".join([*_wrapped(sense), *events.get(sense, "").splitlines()]) for sense in senses]
    in_bands = len(senses) > len(_COLOURS)
    with saved_figure(stem, *_size(labels, len(panels), has_uses.sum(), in_bands)) as figure:
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        points = []
        for axes, (title, own) in zip(row, panels.items(), strict=True):
            points.append(_draw_panel(axes, own, has_uses, senses, in_bands, axis))
            axes.set_title(f"{drawable(word)}: {title}" if title else drawable(word), loc="left")
        if in_bands:
            row[0].set_yticks(_BAND / 2 - np.arange(len(senses)), labels, size=8)
            row[-1].set_ylabel("share of uses, from 0 to 100% in each band")
            row[-1].yaxis.set_label_position("right")
        else:
            row[0].set_ylabel("share of uses")
            keys = [
                Line2D([], [], linestyle="-" if axis.is_time else "none", **_style(number))
                for number in range(len(senses))
            ]
            figure.legend(keys, labels, loc="outside right upper")
        figure.supxlabel(_explanation(shares[shares["uses"] > 0], axis.unit), size=7.5, x=0.01, ha="left")
    # Only now is the layout settled.
    places = []
    for panel, (axes, own_points) in enumerate(zip(row, points, strict=True)):
        to_figure = axes.transData + figure.transFigure.inverted()
        for (period, sense), point in own_points.items():
            x, y = to_figure.transform(point)
            places.append(Place(panel, period, sense, x, 1 - y))
    return places


def _size(labels: list[str], panels: int, periods: int, in_bands: bool) -> tuple[float, float]:
    """Return the figure's width and height in inches."""
    lines = [line for label in labels for line in label.splitlines()]
    width = 1.5 + 0.085 * max(map(cell_len, lines), default=0) + panels * min(max(4.2, 0.75 * periods), 9)
    if not in_bands:
        return width, max(4.3, 1.4 + 0.19 * len(lines))
    band = max(0.42, 0.15 * max(label.count("\n") + 1 for label in labels))
    return width, 2.1 + band * len(labels)


def _explanation(shares: pd.DataFrame, unit: str) -> str:
    """Say what the marks mean, so that the figure can stand in an article by itself."""
    if shares["documents"].any():
        lines = [f"Bars are 95% intervals, with {drawable(unit)}s as the unit."]
    else:
        lines = ["Bars are 95% intervals. No documents are named, so they assume that all uses are independent."]
    if _is_thin(shares).any():
        lines.append(f"Hollow marks rest on one {drawable(unit)}, or on too few uses.")
    if _is_corrected(shares):
        lines.append("Crosses are the shares before correcting for the model's errors.")
    if shares["withheld"].any():
        lines.append("A dashed bar has no corrected share, since the model cannot tell that sense from another.")
    return "\n".join(lines)


def _chosen(shares: pd.DataFrame, events: Mapping[str, str]) -> list[str]:
    """Return the senses to draw, commonest first. Of too many, those with an event or a high share stay."""
    by_sense = shares.groupby("sense").agg({"count": "sum", "raw_share": "max"})
    by_sense["claim"] = by_sense["raw_share"] + by_sense.index.isin(list(events))
    kept = by_sense.nlargest(max(MOST_SENSES, len(events)), "claim").sort_index()
    return kept.sort_values("count", ascending=False, kind="stable").index.tolist()


def _wrapped(sense: str) -> list[str]:
    """Break a sense's name into up to three lines. Japanese letters are twice as wide."""
    letters = _LABEL_CELLS * len(sense) // max(cell_len(sense), 1)
    return textwrap.wrap(drawable(sense, 3 * letters - 8), letters)


def _is_corrected(shares: pd.DataFrame) -> bool:
    return bool(((shares["share"] - shares["raw_share"]).abs() > 1e-4).any() or shares["withheld"].any())


def _is_thin(shares: pd.DataFrame) -> np.ndarray:
    return ((shares["too_few"] == 1) | (shares["documents"] == 1)).to_numpy()


def _style(number: int) -> dict[str, Any]:
    return {"color": _COLOURS[number], "marker": _MARKERS[number], "markersize": 5}


def _draw_panel(
    axes: Axes, shares: pd.DataFrame, has_uses: pd.Series, senses: list[str], in_bands: bool, axis: Axis
) -> dict[tuple[str, str], tuple[float, float]]:
    """Draw one labelling, and return the coordinates of its points by period and sense."""
    periods = shares.drop_duplicates("period").set_index("period").reindex(has_uses.index[has_uses])
    places = np.arange(len(periods))
    is_corrected = _is_corrected(shares)
    points = {}
    for number, sense in enumerate(senses):
        own = shares[shares["sense"] == sense].set_index("period").reindex(periods.index)
        # A sense that this labelling never gave has a share of 0 wherever there are uses.
        own["share"] = own["share"].where(own["count"].notna() | (periods["uses"] == 0), 0)
        y = own[["share", "low", "high", "raw_share"]].astype(float)
        if in_bands:
            x = places * 1.0
            y = y * _BAND - number
            for place, share, top in zip(places, own["share"], y["share"], strict=True):
                if share >= 0.005:
                    axes.text(place + 0.07, top + 0.04, f"{share:.0%}", size=6.5, in_layout=False)
        else:
            x = places + (number - (len(senses) - 1) / 2) * _APART
        style = _IN_BAND if in_bands else _style(number)
        _draw_sense(axes, x, y, _is_thin(periods), style, is_corrected)
        if axis.is_time:
            _join_periods(axes, x, y["share"].to_numpy(), _is_thin(periods), style["color"])
        for period, place, height in zip(periods.index, x, y["share"].fillna(y["raw_share"]), strict=True):
            if not np.isnan(height):
                points[period, sense] = place, height
    _label_periods(axes, periods, has_uses, axis)
    if in_bands:
        floors = -np.arange(len(senses))
        axes.barh(floors, len(periods), _BAND, -0.5, align="edge", color=GREY, alpha=0.16, zorder=0)
        axes.set_ylim(floors[-1] - 0.15, 1)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    else:
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    return points


def _draw_sense(
    axes: Axes, x: np.ndarray, y: pd.DataFrame, is_thin: np.ndarray, style: dict[str, Any], is_corrected: bool
) -> None:
    """Draw one sense's shares with their intervals. Those that rest on too little are hollow."""
    share = y["share"].to_numpy()
    colour = style["color"]
    dashes = np.where(np.isnan(share), "dashed", "solid").tolist()
    axes.vlines(x, y["low"], y["high"], colors=colour, linewidth=_LINE_WIDTH, linestyles=dashes)
    axes.plot(np.tile(x, 2), y[["low", "high"]].to_numpy().T.ravel(), "_", color=colour, markeredgewidth=_LINE_WIDTH)
    axes.plot(x[~is_thin], share[~is_thin], linestyle="none", **style)
    axes.plot(x[is_thin], share[is_thin], linestyle="none", markerfacecolor="white", **style)
    if is_corrected:
        axes.plot(x, y["raw_share"], "x", color=INK, markersize=4, alpha=0.6)


def _join_periods(axes: Axes, x: np.ndarray, share: np.ndarray, is_thin: np.ndarray, colour: str) -> None:
    """Draw a line through one sense's shares. It passes over the periods that rest on too little, as dots."""
    axes.plot(x[~is_thin], share[~is_thin], linestyle=":", linewidth=0.8, color=colour, zorder=1.9)
    axes.plot(x, np.where(is_thin, np.nan, share), linewidth=_LINE_WIDTH, color=colour, zorder=1.9)


def _label_periods(axes: Axes, periods: pd.DataFrame, has_uses: pd.Series, axis: Axis) -> None:
    """Write each period's name and size under it, and mark where empty periods were left out."""
    names = readable_periods(has_uses.index) if axis.is_time else {name: name for name in has_uses.index}
    is_crowded = len(periods) > 12 or max(cell_len(names[name]) for name in periods.index) * len(periods) > 80
    labels = []
    for row in periods.itertuples():
        sizes = [counted(row.uses, "use"), *([counted(row.documents, drawable(axis.unit))] if row.documents else [])]
        labels.append(drawable(names[row.Index]) + "\n" + (", " if is_crowded else "\n").join(sizes))
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(np.arange(len(periods)), labels, size=7, **slant)
    axes.set_xlim(-0.5, len(periods) - 0.5)
    for before_gap in np.flatnonzero(np.diff(np.flatnonzero(has_uses)) > 1) if axis.is_time else ():
        axes.text(before_gap + 0.5, 0, "//", transform=axes.get_xaxis_transform(), ha="center", va="center")
