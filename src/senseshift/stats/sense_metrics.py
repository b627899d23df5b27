"""Compares two divisions of a word's uses among senses."""

import numpy as np
import scipy
from numpy.typing import ArrayLike


def cluster_metrics(gold: ArrayLike, found: ArrayLike) -> dict[str, float]:
    """Return how well clusters match gold senses, as the adjusted Rand index `ari` and the BCubed F1 `bcubed_f1`.

    Both arguments have a label for each use.
    """
    # A timeline needs only the distance below, and would wait a second for this.
    from sklearn.metrics.cluster import adjusted_rand_score, contingency_matrix

    senses = np.unique(np.asarray(gold), return_inverse=True)[1]
    clusters = np.unique(np.asarray(found), return_inverse=True)[1]
    shared = contingency_matrix(senses, clusters)
    precision = (shared**2 / shared.sum(axis=0, keepdims=True)).sum() / shared.sum()
    recall = (shared**2 / shared.sum(axis=1, keepdims=True)).sum() / shared.sum()
    return {"ari": adjusted_rand_score(senses, clusters), "bcubed_f1": 2 * precision * recall / (precision + recall)}


def jensen_shannon(first: ArrayLike, second: ArrayLike) -> float:
    """Return the Jensen-Shannon distance between two lists of counts or shares.

    It is in base 2, so it is 0 for the same shares, and 1 where no class is in both.
    """
    # Rounding can leave equal shares a tiny negative divergence, whose root is NaN.
    with np.errstate(invalid="ignore"):
        distance = scipy.spatial.distance.jensenshannon(np.asarray(first, float), np.asarray(second, float), base=2)
    return float(np.nan_to_num(distance))
