"""Scores predictions of change against the gold, joined by word."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from senseshift.data.types import Gold
from senseshift.stats.intervals import bootstrap

_WITH_INTERVALS = ("accuracy", "f1", "average_precision", "spearman")


def change_metrics(scores: Mapping[str, float], changed: Mapping[str, bool], gold: Gold) -> dict[str, float]:
    """Return those of accuracy, F1, average precision and Spearman's correlation that the gold allows.

    `scores` and `changed` are each word's graded and binary prediction. A gold word without a prediction counts as
    wrong in accuracy and F1, while the ranking metrics cover only scored words. A metric that is undefined for these
    words is left out.
    """
    return _metrics(_joined(scores, changed, gold))


def change_intervals(
    scores: Mapping[str, float], changed: Mapping[str, bool], gold: Gold, seed: int
) -> dict[str, float]:
    """Return the 95% intervals of `change_metrics`, named `<metric>_low` and `<metric>_high`.

    They are percentile intervals from resampling the gold words.
    """
    words = _joined(scores, changed, gold)
    intervals = bootstrap(len(words), lambda draw: _metrics(words[draw]), resamples=1000, seed=seed)
    return {name: end for name, end in intervals.items() if name.startswith(_WITH_INTERVALS)}


def year_metrics(
    dated: pd.DataFrame, true_years: Mapping[str, int], years_with_text: Sequence[int]
) -> dict[str, float]:
    """Return how well some words were dated, or nothing if there are none.

    `year_error` is the median error and `year_interval` the median width of the intervals, both as shares of the span.
    A year has no error if no text lies between it and the true one. `year_coverage` is the share of the intervals
    that hold the true year.

    Args:
        dated: A row for each word, with `year`, `year_low` and `year_high`.
        true_years: The first year of each word's new use.
        years_with_text: The years in which there is text, in rising order.
    """
    if dated.empty:
        return {}
    year, low, high = dated[["year", "year_low", "year_high"]].to_numpy(dtype=int).T
    truth = np.array([true_years[word] for word in dated.index])
    span = years_with_text[-1] - years_with_text[0]
    has_text_between = np.searchsorted(years_with_text, year) != np.searchsorted(years_with_text, truth)
    return {
        "year_error": float(np.median(np.abs(year - truth) * has_text_between) / span),
        "year_coverage": float(np.mean((low <= truth) & (truth <= high))),
        "year_interval": float(np.median(high - low) / span),
    }


def rank_correlation(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return Spearman's correlation of two lists of numbers, or None if one of them is constant."""
    ranks = np.array([scipy.stats.rankdata(first), scipy.stats.rankdata(second)])
    return float(np.corrcoef(ranks)[0, 1]) if ranks.size and np.ptp(ranks, axis=1).all() else None


def _joined(scores: Mapping[str, float], changed: Mapping[str, bool], gold: Gold) -> np.ndarray:
    """Return a row for each gold word: its gold label, gold grade, score and predicted label, or NaN for each."""
    columns = (gold.binary, gold.graded, scores, changed)
    rows = [[column.get(word, np.nan) for column in columns] for word in sorted({*gold.binary, *gold.graded})]
    return np.array(rows, dtype=float).reshape(-1, len(columns))


def _metrics(words: np.ndarray) -> dict[str, float]:
    """Compute the metrics from the rows that `_joined` gives."""
    label, grade, score, prediction = words.T
    has_label, has_grade, has_score = ~np.isnan(words.T[:3])
    metrics = {}
    if has_label.any():
        truth = label[has_label] == 1
        right = (label == prediction)[has_label]
        true_positives = (truth & right).sum()
        metrics["accuracy"] = right.mean()
        if true_positives or not right.all():
            metrics["f1"] = 2 * true_positives / (2 * true_positives + (~right).sum())
        metrics["unchanged_accuracy"] = 1 - truth.mean()
        metrics["majority_accuracy"] = max(truth.mean(), 1 - truth.mean())
    if (label[has_score] == 1).any():
        labelled = has_label & has_score
        metrics["average_precision"] = _average_precision(label[labelled] == 1, score[labelled])
    graded = has_grade & has_score
    correlation = rank_correlation(grade[graded], score[graded])
    if correlation is not None:
        metrics["spearman"] = correlation
    return {name: float(value) for name, value in metrics.items()}


def _average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """Return average precision as scikit-learn defines it, ties included.

    scikit-learn's own checks of its input would make the bootstrap slow.
    """
    changed_as_high = truth.sum() - np.searchsorted(np.sort(scores[truth]), scores[truth])
    all_as_high = len(scores) - np.searchsorted(np.sort(scores), scores[truth])
    return float(np.mean(changed_as_high / all_as_high))
