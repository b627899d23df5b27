"""One word's senses through time: as lines in one frame, or in a band each if they are many."""

import textwrap
from collections.abc import Mapping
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

# Okabe and Ito's, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^vP"
MOST_SENSES = 30
# Of a band's height, the part that stands for 0 to 100%.
_BAND = 0.72
_IN_BAND: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": 3.5}
_LABEL_CELLS = 30


def draw_timeline(
    word: str, panels: Mapping[str, pd.DataFrame], stem: Path, events: Mapping[str, str] | None = None
) -> None:
    """One panel for each labelling of the word's uses, by its title. `events` has a remark on some senses."""
    events, shares = events or {}, pd.concat(panels.values())
    senses = _chosen(shares, events)
    labels = ["\n".join([*_wrapped(sense), *events.get(sense, "").splitlines()]) for sense in senses]
    lines = [line for label in labels for line in label.splitlines()]
    in_bands, periods = len(senses) > len(_COLOURS), shares["period"].nunique()
    width = 1.5 + 0.085 * max(map(cell_len, lines), default=0) + len(panels) * min(max(4.2, 0.5 * periods), 9)
    band = max(0.42, 0.15 * max((label.count("\n") + 1 for label in labels), default=1))
    height = 1.6 + band * len(senses) if in_bands else max(3.9, 1 + 0.19 * len(lines))
    with saved_figure(stem, width, height) as figure:
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (title, own) in zip(row, panels.items(), strict=True):
            _panel(axes, own, senses, in_bands)
            axes.set_title(f"{drawable(word)}: {title}" if title else drawable(word), loc="left")
        if in_bands:
            row[0].set_yticks(_BAND / 2 - np.arange(len(senses)), labels, size=8)
            row[-1].set_ylabel("share of uses, from 0 to 100% in each band")
            row[-1].yaxis.set_label_position("right")
        else:
            row[0].set_ylabel("share of uses")
            keys = [Line2D([], [], **_style(number)) for number in range(len(senses))]
            figure.legend(keys, labels, loc="outside right upper")
        if any(map(_is_corrected, panels.values())):
            raw = Line2D([], [], color=INK, marker="x", markersize=4, linestyle="none", alpha=0.6)
            figure.legend([raw], ["before correcting for the model's errors"], loc="outside lower center", fontsize=8)


def _chosen(shares: pd.DataFrame, events: Mapping[str, str]) -> list[str]:
    """Commonest first. If they are too many, those with an event stay, and then those that reach the highest share."""
    by_sense = shares.groupby("sense").agg({"count": "sum", "share": "max"})
    by_sense["share"] += by_sense.index.isin(list(events))
    kept = by_sense.nlargest(max(MOST_SENSES, len(events)), "share").sort_index()
    return kept.sort_values("count", ascending=False, kind="stable").index.tolist()


def _wrapped(sense: str) -> list[str]:
    """In up to three lines. Japanese letters are twice as wide."""
    letters = _LABEL_CELLS * len(sense) // max(cell_len(sense), 1)
    return textwrap.wrap(drawable(sense, 3 * letters - 8), letters)


def _is_corrected(shares: pd.DataFrame) -> bool:
    return "raw_share" in shares and bool(((shares["share"] - shares["raw_share"]).abs() > 1e-4).any())


def _style(number: int) -> dict[str, Any]:
    return {"color": _COLOURS[number], "marker": _MARKERS[number], "markersize": 5}


def _panel(axes: Axes, shares: pd.DataFrame, senses: list[str], in_bands: bool) -> None:
    periods = shares.drop_duplicates("period").set_index("period")
    few, places = periods["too_few"].to_numpy(bool), np.arange(len(periods))
    for number, sense in enumerate(senses):
        own = shares[shares["sense"] == sense].set_index("period").reindex(periods.index)
        # A sense that this labelling never gave has a share of 0 wherever there are uses.
        own["share"] = own["share"].where(own["count"].notna() | (periods["uses"] == 0), 0)
        y = own.filter(["share", "low", "high", "raw_share"]).astype(float)
        if in_bands:
            x, y, style = places * 1.0, y * _BAND - number, _IN_BAND
            for place, share, top in zip(places, own["share"], y["share"], strict=True):
                if share >= 0.005:
                    axes.text(place + 0.04, top + 0.04, f"{share:.0%}", size=6.5, in_layout=False)
        else:
            x, style = places + (number - (len(senses) - 1) / 2) * 0.05, _style(number)
        share = y["share"].to_numpy()
        axes.plot(x, np.where(few, np.nan, share), linewidth=1.5, **style)
        axes.plot(x[few], share[few], linestyle="none", markerfacecolor="white", **style)
        axes.plot(x[~few], share[~few], linestyle=":", linewidth=0.8, color=style["color"])
        axes.vlines(x, y["low"], y["high"], colors=style["color"], linewidth=1, alpha=0.4)
        if _is_corrected(shares):
            axes.plot(x, y["raw_share"], "x", color=INK if in_bands else style["color"], markersize=4, alpha=0.6)
    names = readable_periods(periods.index)
    labels = [
        f"{drawable(names[period])}\n{row.uses:,} uses{', too few' if row.too_few else ''}"
        for period, row in periods.iterrows()
    ]
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if len(periods) > 4 else {}
    axes.set_xticks(places, labels, size=7.5, **slant)
    axes.set_xlim(-0.5, len(periods) - 0.5)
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
