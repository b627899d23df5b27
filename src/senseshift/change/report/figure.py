"""Figure 1 of Kaiser et al.: all scores as a histogram, the targets as bars, and the threshold as a line."""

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

from senseshift.change.result import ChangeResult
from senseshift.report.render.figures import BLUE, GREEN, GREY, INK, RED, drawable, saved_figure

MOST_LABELS = 55
_DISCOVERIES = 15
# Line styles repeat what the colours say, for print and for readers who confuse red and green.
_BARS: dict[str, tuple[str, Literal["solid", "dashed"]]] = {
    "target, right": (GREEN, "solid"),
    "target, wrong": (RED, "dashed"),
    "target": (BLUE, "solid"),
    "top word": (BLUE, "solid"),
}


def draw_scores(result: ChangeResult, stem: Path) -> None:
    threshold, column = result.threshold.value, _column(result)
    scores = result.scores[column].dropna().to_numpy(dtype=float)
    has_line, marked = result.threshold.column == column, marked_words(result)
    with saved_figure(stem, 8.5, 4.6) as figure:
        axes = figure.subplots()
        edges = _fit_axis(axes, np.append(scores, threshold) if has_line else scores)
        # A figure travels without its page, so it says itself what its scores are.
        remarks = (
            ["in standard deviations"] if column == "size" else ["adjusted for frequency"] if result.is_adjusted else []
        )
        remarks += filter(None, [result.control.kind, "" if axes.get_xscale() == "linear" else "logarithmic scale"])
        title = "size of change" if column == "size" else "change score"
        axes.set_xlabel(f"{title} ({'; '.join(remarks)})" if remarks else title)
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
            label = f"{len(changed):,} changed" + ("" if has_line else f", at q ≤ {threshold:g}")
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


def marked_words(result: ChangeResult) -> pd.DataFrame:
    """`word score kind` of the scored targets, or else of the top discoveries, highest score first."""
    targets, discoveries = (
        rows.assign(score=rows[_column(result)])
        for rows in (result.scores[result.scores.is_target == 1], result.discoveries)
    )
    if targets.empty:
        return discoveries.dropna(subset="score").head(_DISCOVERIES)[["word", "score"]].assign(kind="top word")
    targets = targets.dropna(subset="score").sort_values("score", ascending=False, kind="stable")
    gold = result.gold.binary
    kinds = [
        "target" if word not in gold else "target, right" if bool(changed) == gold[word] else "target, wrong"
        for word, changed in zip(targets.word, targets.changed, strict=True)
    ]
    return targets[["word", "score"]].assign(kind=kinds)


def _column(result: ChangeResult) -> str:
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
    # Across, in shares of the plot's width; up, in inches from its top.
    inches = axes.figure.dpi_scale_trans + ScaledTranslation(0, 1, BboxTransformTo(axes.bbox))
    above = blended_transform_factory(axes.transAxes, inches)
    leaders = [[(bar, 0), (place, 0.34), (place, 0.39)] for bar, place in zip(bars, places, strict=True)]
    lines = LineCollection(leaders, colors=colours, linewidths=0.5, transform=above, clip_on=False)
    axes.add_collection(lines, autolim=False)
    for text, place, colour in zip(texts, places, colours, strict=True):
        axes.text(
            place, 0.43, text, transform=above, color=colour, size=8, rotation=90, rotation_mode="anchor", va="center"
        )
