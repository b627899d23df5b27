"""Predictions of change against gold, joined by word."""

from collections.abc import Mapping

import numpy as np
import scipy
from numpy.typing import ArrayLike

from senseshift.data.types import Gold
from senseshift.stats.intervals import bootstrap

_WITH_INTERVALS = ("accuracy", "f1", "average_precision", "spearman")


def change_metrics(scores: Mapping[str, float], changed: Mapping[str, bool], gold: Gold) -> dict[str, float]:
    """The metrics that the gold allows. One that is undefined for these words is left out.

    A gold word without a prediction counts as wrong in accuracy and F1. The ranking metrics cover scored words.
    """
    return _metrics(_joined(scores, changed, gold))


def change_intervals(
    scores: Mapping[str, float], changed: Mapping[str, bool], gold: Gold, seed: int
) -> dict[str, float]:
    """95% percentile intervals from resampling the gold words, as `<metric>_low` and `<metric>_high`."""
    words = _joined(scores, changed, gold)
    intervals = bootstrap(len(words), lambda draw: _metrics(words[draw]), 1000, seed)
    return {name: end for name, end in intervals.items() if name.startswith(_WITH_INTERVALS)}


def rank_correlation(first: ArrayLike, second: ArrayLike) -> float | None:
    """Spearman's, or None where one side is constant."""
    ranks = np.array([scipy.stats.rankdata(first), scipy.stats.rankdata(second)])
    return float(np.corrcoef(ranks)[0, 1]) if ranks.size and np.ptp(ranks, axis=1).all() else None


def _joined(scores: Mapping[str, float], changed: Mapping[str, bool], gold: Gold) -> np.ndarray:
    """One row per gold word, with NaN for what it lacks."""
    columns = (gold.binary, gold.graded, scores, changed)
    rows = [[column.get(word, np.nan) for column in columns] for word in sorted({*gold.binary, *gold.graded})]
    return np.array(rows, dtype=float).reshape(-1, len(columns))


def _metrics(words: np.ndarray) -> dict[str, float]:
    label, grade, score, prediction = words.T
    has_label, has_grade, has_score = ~np.isnan(words.T[:3])
    metrics = {}
    if has_label.any():
        truth, right = label[has_label] == 1, (label == prediction)[has_label]
        found = (truth & right).sum()
        metrics["accuracy"] = right.mean()
        if found or not right.all():
            metrics["f1"] = 2 * found / (2 * found + (~right).sum())
        metrics["unchanged_accuracy"] = 1 - truth.mean()
        metrics["majority_accuracy"] = max(truth.mean(), 1 - truth.mean())
    if (label[has_score] == 1).any():
        metrics["average_precision"] = _average_precision(
            label[has_label & has_score] == 1, score[has_label & has_score]
        )
    if (correlation := rank_correlation(grade[has_grade & has_score], score[has_grade & has_score])) is not None:
        metrics["spearman"] = correlation
    return {name: float(value) for name, value in metrics.items()}


def _average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """scikit-learn's definition, ties included, without the input checks that would make the bootstrap slow."""
    changed_as_high = truth.sum() - np.searchsorted(np.sort(scores[truth]), scores[truth])
    all_as_high = len(scores) - np.searchsorted(np.sort(scores), scores[truth])
    return float(np.mean(changed_as_high / all_as_high))
