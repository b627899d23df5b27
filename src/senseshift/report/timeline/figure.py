"""One word's senses through time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from senseshift.report.render.figures import drawable, saved_figure

# Okabe and Ito's, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#22262b")
_MARKERS = "osD^vPX"
MOST_SENSES = len(_COLOURS)


def draw_timeline(word: str, panels: Mapping[str, pd.DataFrame], stem: Path) -> None:
    """One panel for each labelling of the word's uses, by its title."""
    totals = pd.concat(panels.values()).groupby("sense")["count"].sum()
    senses = totals.sort_values(ascending=False, kind="stable").index[:MOST_SENSES].tolist()
    with saved_figure(stem, 3 + 4 * len(panels), 3.9) as figure:
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (title, shares) in zip(row, panels.items(), strict=True):
            _panel(axes, shares, senses)
            axes.set_title(f"{drawable(word)}: {title}" if title else drawable(word), loc="left")
        row[0].set_ylabel("share of uses")
        figure.legend(
            row[0].lines[: 3 * len(senses) : 3],
            [drawable(sense, 30) for sense in senses],
            loc="outside lower center",
            ncols=4,
        )


def _panel(axes: Axes, shares: pd.DataFrame, senses: list[str]) -> None:
    periods = shares.drop_duplicates("period").set_index("period")
    few, places = periods["too_few"].to_numpy(bool), np.arange(len(periods))
    for number, sense in enumerate(senses):
        own = shares[shares["sense"] == sense].set_index("period").reindex(periods.index)
        # A sense that this labelling never gave has a share of 0 wherever there are uses.
        share = own["share"].where(own["count"].notna() | (periods["uses"] == 0), 0).to_numpy(float)
        x = places + (number - (len(senses) - 1) / 2) * 0.05
        style: Any = {"color": _COLOURS[number], "marker": _MARKERS[number], "markersize": 5}
        axes.plot(x, np.where(few, np.nan, share), linewidth=1.5, **style)
        axes.plot(x[few], share[few], linestyle="none", markerfacecolor="white", **style)
        axes.plot(x[~few], share[~few], linestyle=":", linewidth=0.8, color=_COLOURS[number])
        axes.vlines(x, own["low"], own["high"], colors=_COLOURS[number], linewidth=1, alpha=0.4)
    labels = [f"{period}\n{row.uses:,} uses{', too few' if row.too_few else ''}" for period, row in periods.iterrows()]
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if len(periods) > 4 else {}
    axes.set_xticks(places, labels, size=7.5, **slant)
    axes.set(ylim=(-0.03, 1.03), xlim=(-0.5, len(periods) - 0.5))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
