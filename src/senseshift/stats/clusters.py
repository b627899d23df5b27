"""Clusters against annotated senses."""

import numpy as np
from numpy.typing import ArrayLike


def cluster_metrics(gold: ArrayLike, found: ArrayLike) -> dict[str, float]:
    """The adjusted Rand index, and the harmonic mean of BCubed precision and recall."""
    from sklearn.metrics.cluster import adjusted_rand_score, contingency_matrix

    gold, found = (np.unique(np.asarray(labels), return_inverse=True)[1] for labels in (gold, found))
    shared = contingency_matrix(gold, found)
    precision, recall = ((shared**2 / shared.sum(axis=axis, keepdims=True)).sum() / shared.sum() for axis in (0, 1))
    return {"ari": adjusted_rand_score(gold, found), "bcubed_f1": 2 * precision * recall / (precision + recall)}
