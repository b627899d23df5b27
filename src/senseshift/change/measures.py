"""The options of `measure`: distances between a word's old and new vectors.

A measure takes the old and the new matrix, in which row i is the same word, and returns one score for each row.
Under a model of uses, a word's row is the mean of its uses, unless the measure is a `UseMeasure`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import PositiveInt
from sklearn.metrics.pairwise import cosine_distances, paired_cosine_distances, paired_euclidean_distances
from sklearn.preprocessing import normalize

from senseshift.change.nearest import nearest, similarities
from senseshift.defaults import FROM_YAML, defaults_from

Measure = Callable[[Any, Any], np.ndarray]

#: How many words' similarities to their neighbours are worked out in one product.
_ROWS_AT_ONCE = 16


def cosine(old: Any, new: Any) -> np.ndarray:
    """Return the cosine distance between each row of `old` and the same row of `new`."""
    return paired_cosine_distances(old.astype(float), new.astype(float))


def euclidean(old: Any, new: Any) -> np.ndarray:
    """Return the Euclidean distance between each row of `old` and the same row of `new`."""
    return paired_euclidean_distances(old.astype(float), new.astype(float))


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/measure/neighbourhood")
class Neighbourhood:
    """Measures how much a word's similarities to its nearest neighbours changed (Hamilton et al. 2016).

    Args:
        k: How many neighbours are taken from each period.
    """

    k: PositiveInt = FROM_YAML

    def __call__(self, old: Any, new: Any) -> np.ndarray:
        """Return for each row the cosine distance between its old and its new similarities to its neighbours."""
        size = old.shape[0]
        if size < 2:
            return np.zeros(size)
        periods = [normalize(vectors.astype(np.float32)) for vectors in (old, new)]
        neighbours = np.sort(np.hstack([nearest(vectors, min(self.k, size - 1)) for vectors in periods]))
        profiles = np.empty((2, *neighbours.shape), np.float32)
        for start in range(0, size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            own_columns = np.arange(neighbours[rows].size).reshape(neighbours[rows].shape)
            for profile, vectors in zip(profiles, periods, strict=True):
                to_all_neighbours = similarities(vectors[rows], vectors[neighbours[rows].ravel()])
                profile[rows] = np.take_along_axis(to_all_neighbours, own_columns, 1)
        # A word that is a neighbour in both periods counts once.
        profiles *= np.diff(neighbours, prepend=-1) > 0
        return cosine(profiles[0], profiles[1])


class UseMeasure:
    """The base of measures for which a word's row is a matrix, with one vector for each use of the word.

    Example::

        class Farthest(UseMeasure):
            def __call__(self, old, new):
                return [cosine_distances(one, other).min(axis=0).max() for one, other in zip(old, new)]
    """


class Apd(UseMeasure):
    """Measures change by the average pairwise distance (APD) between a word's old and new uses."""

    def __call__(self, old: Any, new: Any) -> np.ndarray:
        """Return for each word the mean cosine distance over all pairs of an old and a new use."""
        pairs = zip(old, new, strict=True)
        return np.array([cosine_distances(old_uses, new_uses).mean(dtype=float) for old_uses, new_uses in pairs])


class Prt(UseMeasure):
    """Measures change by the distance between a word's old and new prototype (PRT), which is the mean of its uses."""

    def __call__(self, old: Any, new: Any) -> np.ndarray:
        """Return for each word the cosine distance between the mean of its old uses and that of its new ones."""
        return cosine(_prototypes(old), _prototypes(new))


def fits_rows(measure: Measure, by_use: bool) -> bool:
    """Tell whether a measure suits a model of uses, which has no vocabulary to find neighbours in, or one of words."""
    return not isinstance(measure, Neighbourhood if by_use else UseMeasure)


def distances_by(measure: Measure, old: Any, new: Any) -> np.ndarray:
    """Return a measure's score for each word. One that expects a single vector gets the mean of a word's uses."""
    if old.dtype == object and not isinstance(measure, UseMeasure):
        return measure(_prototypes(old), _prototypes(new))
    return measure(old, new)


def _prototypes(rows: Any) -> np.ndarray:
    """Return the mean vector of each word's uses."""
    return np.array([uses.mean(axis=0) for uses in rows])
