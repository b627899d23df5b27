"""Draws Figure 1 of Kaiser et al. (2020): the scores as a histogram, targets as bars, and the threshold as a line."""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter
from matplotlib.transforms import BboxTransformTo, ScaledTranslation, blended_transform_factory
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from senseshift.change.report.terms import terms_of
from senseshift.change.result import ChangeResult
from senseshift.report.render.figures import BLUE, GREEN, GREY, INK, RED, drawable, saved_figure

#: The most words that are named above the plot.
MOST_LABELS = 55
#: How many of the top words get a bar if there are no targets.
_DISCOVERIES = 15
#: The colour and the style of each kind of bar. Styles serve in print, and for readers who confuse red and green.
_BARS: dict[str, tuple[str, Literal["solid", "dashed"]]] = {
    "target, right": (GREEN, "solid"),
    "target, wrong": (RED, "dashed"),
    "target": (BLUE, "solid"),
    "top word": (BLUE, "solid"),
}


def draw_scores(result: ChangeResult, stem: Path) -> None:
    """Draw the histogram of a result's scores with its targets and threshold, into image files named by `stem`."""
    threshold = result.threshold.value
    column = _column(result)
    scores = result.scores[column].dropna().to_numpy(dtype=float)
    has_line = result.threshold.column == column
    marked = marked_words(result)
    with saved_figure(stem, 8.5, 4.6) as figure:
        axes = figure.subplots()
        edges = _fit_axis(axes, np.append(scores, threshold) if has_line else scores)
        axes.set_xlabel(_axis_title(result, is_logarithmic=axes.get_xscale() != "linear"))
        counts = np.histogram(scores, edges)[0]
        axes.stairs(counts, edges, fill=True, color=GREY, label=f"all {len(scores):,} scored words")
        for kind, (colour, style) in _BARS.items():
            if len(bars := marked.score[marked.kind == kind]):
                span = axes.get_xaxis_transform()
                axes.vlines(bars, 0, 1, transform=span, colors=colour, linestyles=style, linewidth=0.9, label=kind)
        named = marked.head(MOST_LABELS).itertuples(index=False)
        labels = [(score, drawable(word, 18), _BARS[kind][0]) for word, score, kind in named]
        if "q_value" in result.scores:
            changed = result.scores[column][result.scores.changed == 1].to_numpy(dtype=float)
            label = f"{len(changed):,} {terms_of(result).changed_plural}" + (
                "" if has_line else f", at q ≤ {threshold:g}"
            )
            axes.stairs(np.histogram(changed, edges)[0], edges, fill=True, color=INK, label=label)
        if has_line:
            line = "least size" if column == "size" else "threshold"
            axes.axvline(threshold, color=INK, linewidth=2, label=f"{line}, {threshold:.3g}")
            labels.append((threshold, line.upper(), INK))
        if labels:
            _label(axes, labels)
        axes.set_ylabel("words")
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        figure.legend(loc="outside lower center", ncols=5)


def _axis_title(result: ChangeResult, is_logarithmic: bool) -> str:
    """Return the title of the score axis. A figure travels without its page, so it says itself what its scores are."""
    change = terms_of(result).change
    title = f"{change} score"
    remarks = []
    if _column(result) == "size":
        title = f"size of {change}"
        if result.threshold.level is None:
            remarks.append("in standard deviations")
    elif result.is_adjusted:
        remarks.append("adjusted for frequency")
    if result.by:
        remarks.append(drawable(f"{result.periods[0]} against {result.periods[-1]}", 40))
    if result.control.kind:
        remarks.append(result.control.kind)
    if is_logarithmic:
        remarks.append("logarithmic scale")
    return f"{title} ({'; '.join(remarks)})" if remarks else title


def marked_words(result: ChangeResult) -> pd.DataFrame:
    """Return the words that get a bar in the figure: the scored targets, or without targets the top discoveries.

    The table has the columns `word`, `score` (the value that is plotted) and `kind` (the bar's entry in the legend).
    """
    column = _column(result)
    targets = result.scores[result.scores.is_target == 1]
    targets = targets.assign(score=targets[column])
    if targets.empty:
        discoveries = result.discoveries.assign(score=result.discoveries[column])
        return discoveries.dropna(subset="score").head(_DISCOVERIES)[["word", "score"]].assign(kind="top word")
    targets = targets.dropna(subset="score").sort_values("score", ascending=False, kind="stable")
    kinds = []
    for word, changed in zip(targets.word, targets.changed, strict=True):
        if word not in result.gold.binary:
            kinds.append("target")
        elif bool(changed) == result.gold.binary[word]:
            kinds.append("target, right")
        else:
            kinds.append("target, wrong")
    return targets[["word", "score"]].assign(kind=kinds)


def _column(result: ChangeResult) -> str:
    """Name the column that the figure plots: `size` if the threshold cuts that, and otherwise `score`."""
    return "size" if result.threshold.column == "size" else "score"


def _fit_axis(axes: Axes, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Set the score axis to hold `values`, and return bin edges that look evenly spaced on it."""
    positive = values[values > 0]
    # Frequency differences span orders of magnitude: on a linear axis, nearly all would share one bin.
    if values.min() >= 0 and len(positive) and positive.max() > 50 * np.median(positive):
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(np.quantile(positive, 0.05))))
        axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    scale = axes.xaxis.get_transform()
    low, high = scale.transform(np.array([values.min(), values.max()]))
    margin = 0.02 * ((high - low) or abs(high) or 1)
    bins = int(np.clip(2 * np.sqrt(len(values)), 10, 80))
    edges = scale.inverted().transform(np.linspace(low - margin, high + margin, bins + 1))
    axes.set_xlim(edges[0], edges[-1])
    return edges


def _label(axes: Axes, labels: list[tuple[float, str, str]]) -> None:
    """Write each `(score, text, colour)` above the plot, as near its bar as its neighbours allow."""
    scores, texts, colours = zip(*sorted(labels, key=lambda label: label[0]), strict=True)
    bars = (axes.transScale + axes.transLimits).transform([(score, 0) for score in scores])[:, 0]
    steps = np.arange(len(bars)) / max(len(bars), 50)
    places = np.clip(isotonic_regression(bars - steps).x, 0.005, 0.995 - steps[-1]) + steps
    # Places are measured across in shares of the plot's width, and up in inches from its top.
    inches = axes.figure.dpi_scale_trans + ScaledTranslation(0, 1, BboxTransformTo(axes.bbox))
    above = blended_transform_factory(axes.transAxes, inches)
    leaders = [[(bar, 0), (place, 0.34), (place, 0.39)] for bar, place in zip(bars, places, strict=True)]
    lines = LineCollection(leaders, colors=colours, linewidths=0.5, transform=above, clip_on=False)
    axes.add_collection(lines, autolim=False)
    for text, place, colour in zip(texts, places, colours, strict=True):
        axes.text(
            place, 0.43, text, transform=above, color=colour, size=8, rotation=90, rotation_mode="anchor", va="center"
        )
