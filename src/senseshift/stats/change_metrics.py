"""Predictions of change against gold, joined by word."""

from collections.abc import Mapping

from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, f1_score

from senseshift.data.types import Gold


def change_metrics(scores: Mapping[str, float], changed: Mapping[str, bool], gold: Gold) -> dict[str, float]:
    """The metrics that the gold allows. One that is undefined for these words is left out.

    A gold word without a prediction counts as wrong in accuracy and F1. The ranking metrics cover scored words.
    """
    metrics = {}
    if gold.binary:
        truth = list(gold.binary.values())
        predicted = [changed.get(word, not label) for word, label in gold.binary.items()]
        share_changed = sum(truth) / len(truth)
        metrics["accuracy"] = sum(a == b for a, b in zip(truth, predicted, strict=True)) / len(truth)
        if any(truth) or any(predicted):
            metrics["f1"] = f1_score(truth, predicted)
        metrics["unchanged_accuracy"] = 1 - share_changed
        metrics["majority_accuracy"] = max(share_changed, 1 - share_changed)
    labels, values = _joined(gold.binary, scores)
    if any(labels):
        metrics["average_precision"] = average_precision_score(labels, values)
    grades, values = _joined(gold.graded, scores)
    if len(set(grades)) > 1 and len(set(values)) > 1:
        metrics["spearman"] = spearmanr(grades, values).statistic
    return {name: float(value) for name, value in metrics.items()}


def _joined(gold: Mapping[str, float], scores: Mapping[str, float]) -> tuple[list[float], list[float]]:
    words = [word for word in gold if word in scores]
    return [gold[word] for word in words], [scores[word] for word in words]
