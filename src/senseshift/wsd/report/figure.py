"""The figure that shows each word's accuracy beside that of its most frequent sense."""

from math import ceil
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from senseshift.report.render.figures import BLUE, GREY, INK, RED, drawable, saved_figure

MOST_WORDS = 80


def draw_accuracy_by_word(words: pd.DataFrame, tests: pd.Series, stem: Path) -> None:
    """Plot the accuracy of the most tested words, best first, and save it at `stem` as PNG and PDF.

    `tests` has each word's number of tests. Many words are shown in two columns.
    """
    words = words.dropna(subset="accuracy").join(tests.rename("tests"), on="lemma").nlargest(MOST_WORDS, "tests")
    words = words.sort_values("accuracy", ascending=False, kind="stable")
    columns = 1 if len(words) <= 24 else 2
    height = max(ceil(len(words) / columns), 1)
    with saved_figure(stem, 8.5, 1.0 + 0.2 * height) as figure:
        for index, axes in enumerate(figure.subplots(1, columns, squeeze=False)[0]):
            _panel(axes, words.iloc[index * height : (index + 1) * height], height)
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)


def _panel(axes: Axes, words: pd.DataFrame, height: int) -> None:
    """Draw one column of words. A red line marks a word on which a baseline beats the model."""
    rows = range(len(words))
    axes.hlines(rows, 0, 1, colors="#eceef0", linewidth=0.6)
    stronger = words.filter(["mfs", "mfs_document"]).max(axis=1)
    colours = [RED if worse else GREY for worse in words.accuracy < stronger]
    axes.hlines(rows, stronger, words.accuracy, colors=colours, linewidth=2)
    axes.plot(words.accuracy, rows, "o", color=BLUE, markersize=5.5, label="model")
    axes.plot(words.mfs, rows, "|", color=INK, markersize=9, markeredgewidth=1.5, label="most frequent sense")
    if "mfs_document" in words:
        axes.plot(words.mfs_document, rows, "x", color=INK, markersize=5, label="the same in each work")
    for row, lemma in enumerate(words.lemma):
        # Plain text draws several times faster than tick labels.
        axes.text(-0.02, row, drawable(lemma), transform=axes.get_yaxis_transform(), ha="right", va="center")
    axes.set(xlim=(-0.02, 1.02), ylim=(height - 0.4, -0.6), yticks=[], xlabel="accuracy")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    axes.spines["left"].set_visible(False)
