"""Draws the rows of a comparison as a plot, with a panel for each metric."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from senseshift.report.comparison.notes import incompleteness
from senseshift.report.comparison.rows import Comparison
from senseshift.report.comparison.tables import row_names
from senseshift.report.render.figures import BLUE, GREY, INK, RED, drawable, saved_figure
from senseshift.task import Metric

_BASELINE = "#6b727a"


def draw_ablation(comparison: Comparison, stem: Path) -> None:
    """Plot each row's figures, with a panel for each metric, and save the plot at `stem` as PNG and PDF."""
    metrics = {name: one for name, one in comparison.metrics.items() if one.place == "plot"} or comparison.metrics
    names = [
        drawable(name, 56) for name, row in zip(row_names(comparison), comparison.rows, strict=True) if row.is_shown
    ]
    comparison = replace(comparison, rows=[row for row in comparison.rows if row.is_shown])
    panels = max(len(metrics), 1)
    width = 0.4 + 0.075 * max(map(len, names)) + max(2.2 * panels, 4.5)
    with saved_figure(stem, width, 1.1 + 0.24 * len(names)) as figure:
        axes = figure.subplots(1, panels, squeeze=False)[0]
        for panel, (name, metric) in zip(axes, metrics.items(), strict=False):
            _panel(panel, comparison, name, metric)
        beside = axes[0].get_yaxis_transform()
        for place, (name, row) in enumerate(zip(names, comparison.rows, strict=True)):
            colour = _BASELINE if row.is_baseline else INK
            axes[0].annotate(name, (0, place), (-4, 0), beside, "offset points", ha="right", va="center", color=colour)
        if warning := incompleteness(comparison):
            figure.suptitle(warning, color=RED, size=10)
        legend = {}
        if any(len(row.runs) > 1 for row in comparison.rows):
            legend["mean ± standard deviation"] = Line2D([], [], color=BLUE, marker="o")
            legend["one seed"] = Line2D([], [], color=INK, marker="|", linestyle="")
        if any(row.is_baseline for row in comparison.rows):
            legend["baseline"] = Line2D([], [], color=_BASELINE, marker="D", markersize=5, linestyle="")
        if legend:
            figure.legend(list(legend.values()), list(legend), loc="outside lower center", ncols=3)


def _panel(axes: Axes, comparison: Comparison, name: str, metric: Metric) -> None:
    """Draw one metric: each row's mean and standard deviation, and a tick for each of its seeds."""
    rows = comparison.rows
    values = {
        place: metric.scale * np.array(row.metrics[name]) for place, row in enumerate(rows) if name in row.metrics
    }
    across = axes.get_yaxis_transform()
    axes.hlines(range(len(rows)), 0, 1, transform=across, colors="#eceef0", linewidth=0.6)
    new_blocks = [place - 0.5 for place in range(1, len(rows)) if rows[place].block != rows[place - 1].block]
    axes.hlines(new_blocks, 0, 1, transform=across, colors=GREY, linewidth=0.8)
    for is_baseline, colour, marker in ((False, BLUE, "o"), (True, _BASELINE, "D")):
        places = [place for place in values if rows[place].is_baseline == is_baseline]
        means = np.array([values[place].mean() for place in places])
        spreads = np.array([values[place].std(ddof=1) if len(values[place]) > 1 else 0 for place in places])
        axes.hlines(places, means - spreads, means + spreads, colors=colour, linewidth=1.5)
        axes.plot(means, places, marker, color=colour, markersize=5)
    seeds = [(value, place) for place, found in values.items() if len(found) > 1 for value in found]
    axes.plot([value for value, _ in seeds], [place for _, place in seeds], "|", color=INK, markersize=7, mew=0.7)
    axes.set(ylim=(len(rows) - 0.4, -0.6), yticks=[])
    axes.set_title(metric.heading, size=10)
    axes.margins(x=0.12)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.grid(axis="x")
    axes.spines["left"].set_color(GREY)
