"""Distances between the periods. Row i of `old` and of `new` is the same word; each gives one score a row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import PositiveInt

from senseshift.change.nearest import nearest, similarities
from senseshift.defaults import FROM_YAML, defaults_from

Measure = Callable[[Any, Any], np.ndarray]

_ROWS_AT_ONCE = 16


def cosine(old: Any, new: Any) -> np.ndarray:
    from sklearn.metrics.pairwise import paired_cosine_distances

    return paired_cosine_distances(old.astype(float), new.astype(float))


def euclidean(old: Any, new: Any) -> np.ndarray:
    from sklearn.metrics.pairwise import paired_euclidean_distances

    return paired_euclidean_distances(old.astype(float), new.astype(float))


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/measure/neighbourhood")
class Neighbourhood:
    """Compare a word's similarities to its k nearest neighbours of either period (Hamilton et al. 2016)."""

    k: PositiveInt = FROM_YAML

    def __call__(self, old: Any, new: Any) -> np.ndarray:
        from sklearn.preprocessing import normalize

        units, size = [normalize(vectors.astype(np.float32)) for vectors in (old, new)], old.shape[0]
        if size < 2:
            return np.zeros(size)
        near = np.sort(np.hstack([nearest(unit, min(self.k, size - 1)) for unit in units]))
        profiles = np.empty((2, *near.shape), np.float32)
        for start in range(0, size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            columns = np.arange(near[rows].size).reshape(near[rows].shape)
            for profile, unit in zip(profiles, units, strict=True):
                profile[rows] = np.take_along_axis(similarities(unit[rows], unit[near[rows].ravel()]), columns, 1)
        # A neighbour in both periods counts once.
        return cosine(*profiles * (np.diff(near, prepend=-1) > 0))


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
