"""Distances between the periods. Row i of `old` and of `new` is the same word; each gives one score a row."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import PositiveInt

Measure = Callable[[Any, Any], np.ndarray]

_ROWS_AT_ONCE = 500


def cosine(old: Any, new: Any) -> np.ndarray:
    from sklearn.metrics.pairwise import paired_cosine_distances

    return paired_cosine_distances(old.astype(float), new.astype(float))


def euclidean(old: Any, new: Any) -> np.ndarray:
    from sklearn.metrics.pairwise import paired_euclidean_distances

    return paired_euclidean_distances(old.astype(float), new.astype(float))


def neighbourhood(old: Any, new: Any, *, k: PositiveInt) -> np.ndarray:
    """Compare a word's similarities to its k nearest neighbours of either period (Hamilton et al. 2016)."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import safe_sparse_dot

    units = [normalize(vectors.astype(np.float32)) for vectors in (old, new)]
    size = old.shape[0]
    k = min(k, size - 1)
    scores = []
    for start in range(0, size, _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, size))
        similarities = [safe_sparse_dot(unit[rows], unit.T, dense_output=True) for unit in units]
        near = np.zeros((len(rows), size), dtype=bool)
        for similarity in similarities:
            similarity[np.arange(len(rows)), rows] = -2  # a word is not its own neighbour
            np.put_along_axis(near, np.argpartition(-similarity, k - 1, axis=1)[:, :k], True, axis=1)
        scores.append(cosine(*(similarity * near for similarity in similarities)))
    return np.concatenate(scores)


class UseMeasure:
    """A measure whose rows are matrices, with one vector for each use of the word."""


class Apd(UseMeasure):
    """Average pairwise distance between the two periods' uses."""

    def __call__(self, old: Any, new: Any) -> np.ndarray:
        from sklearn.metrics.pairwise import cosine_distances

        return np.array([cosine_distances(a, b).mean(dtype=float) for a, b in zip(old, new, strict=True)])


class Prt(UseMeasure):
    """Distance between the periods' prototypes, which are the means of their uses."""

    def __call__(self, old: Any, new: Any) -> np.ndarray:
        return cosine(*(np.array([uses.mean(axis=0) for uses in period]) for period in (old, new)))
