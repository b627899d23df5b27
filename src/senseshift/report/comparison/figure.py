"""Draws the rows of a comparison as a plot, with a panel for each metric."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import mean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from senseshift.report.comparison.grid import Grid
from senseshift.report.comparison.notes import incompleteness
from senseshift.report.comparison.rows import Comparison
from senseshift.report.comparison.tables import row_names
from senseshift.report.render.figures import BLUE, GREY, INK, RED, drawable, saved_figure
from senseshift.task import Metric

_BASELINE = "#6b727a"
_MARKERS = "os^vPX<>"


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


def draw_grid(grid: Grid, stem: Path) -> None:
    """Plot each method's figure on each data set and their mean, with a panel for each metric, as PNG and PDF."""
    metrics = {name: one for name, one in grid.metrics.items() if one.place == "plot"} or grid.metrics
    names = [drawable(name, 56) for name in grid.names]
    headings = [drawable(heading, 40) for heading in grid.headings]
    panels = max(len(metrics), 1)
    width = 1.2 + 0.075 * (max(map(len, names)) + max(map(len, headings))) + max(2.2 * panels, 4.5)
    height = max(1.1 + 0.3 * len(names), 0.6 + 0.22 * len(headings))
    with saved_figure(stem, width, height) as figure:
        axes = figure.subplots(1, panels, squeeze=False, sharey=True)[0]
        for panel, (name, metric) in zip(axes, metrics.items(), strict=False):
            for column, marker in zip(range(len(headings)), cycle(_MARKERS)):
                cells = (row.cells.get(column) for row in grid.rows)
                figures = [cell.metrics.get(name, []) if cell else [] for cell in cells]
                panel.plot(_scaled_means(figures, metric), range(len(names)), marker, markersize=5, alpha=0.8)
            means = _scaled_means([grid.means(row, name) for row in grid.rows], metric)
            panel.plot(means, range(len(names)), "|", color=INK, markersize=14, mew=2)
            panel.grid(axis="y")
            _style_panel(panel, metric)
        axes[0].set_yticks(range(len(names)), names)
        axes[0].set_ylim(len(names) - 0.4, -0.6)
        if warning := incompleteness(grid.comparison):
            figure.suptitle(warning, color=RED, size=10)
        if metrics:
            figure.legend(axes[0].get_lines(), [*headings, "Mean"], loc="outside right center")


def _scaled_means(rows: list[list[float]], metric: Metric) -> list[float]:
    return [metric.scale * mean(values) if values else np.nan for values in rows]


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
    _style_panel(axes, metric)


def _style_panel(axes: Axes, metric: Metric) -> None:
    """Give a panel its title, and the ticks and lines of its scale."""
    axes.set_title(metric.heading, size=10)
    axes.margins(x=0.12)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.grid(axis="x")
    axes.spines["left"].set_color(GREY)
