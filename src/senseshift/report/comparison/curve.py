"""Draws the rows of a comparison as learning curves."""

from collections import defaultdict
from math import ceil
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from matplotlib.axes import Axes

from senseshift.report.comparison.rows import Comparison, ComparisonRow
from senseshift.report.render.figures import drawable, saved_figure

_MARKERS = "osD^vPX"


def draw_learning_curve(comparison: Comparison, stem: Path) -> Path | None:
    """Plot accuracy by training size, with a line for each other setting, and return the PNG's path.

    If the rows do not differ in training size, nothing is drawn and the result is None.
    """
    task = comparison.task
    accuracy = comparison.outcomes.accuracy
    rows = [row for row in comparison.rows if accuracy in row.metrics and row.is_shown]
    sizes = {row.runs[0].size for row in rows}
    if len(sizes) < 2:
        return None
    limits = sorted(size for size in sizes if size)
    places: dict[int | None, int] = {size: size for size in limits}
    if None in sizes:
        # Runs on all the data stand to the right of the largest limit.
        places[None] = 3 * limits[-1]
    lines: defaultdict[str, dict[int, ComparisonRow]] = defaultdict(dict)
    for row in rows:
        named = (row.settings[key] for key in comparison.columns if key in row.settings and key != task.size_setting)
        label = drawable(", ".join(named), 48)
        lines[label][places[row.runs[0].size]] = row
    with saved_figure(stem, 6 + 0.075 * max(map(len, lines)), max(3.6, 0.25 * len(lines))) as figure:
        axes = figure.subplots()
        for number, points in enumerate(lines.values()):
            _line(axes, dict(sorted(points.items())), accuracy, task.metrics[accuracy].scale, number)
        axes.set(xscale="log", xlabel="training examples a word", ylabel=task.metrics[accuracy].heading)
        axes.set_xticks(list(places.values()), [str(size or "all") for size in places])
        axes.minorticks_off()
        axes.grid(axis="y")
        handles: list[Any] = axes.containers
        figure.legend(handles, list(lines), loc="outside right upper", ncols=ceil(len(lines) / 40))
        if any(len(row.runs) > 1 for row in rows):
            axes.set_title("mean ± standard deviation over seeds", loc="left", size=8)
    return stem.with_suffix(".png")


def _line(axes: Axes, points: dict[int, ComparisonRow], metric: str, scale: int, number: int) -> None:
    """Draw one curve through its rows' means, with the standard deviation over seeds as error bars."""
    values = [[scale * value for value in row.metrics[metric]] for row in points.values()]
    spreads = [stdev(own) if len(own) > 1 else 0 for own in values]
    is_baseline = next(iter(points.values())).is_baseline
    axes.errorbar(
        list(points),
        list(map(mean, values)),
        spreads,
        color="#6b727a" if is_baseline else None,
        linestyle=":" if is_baseline else "-",
        marker=_MARKERS[number % len(_MARKERS)],
        markersize=5,
    )
