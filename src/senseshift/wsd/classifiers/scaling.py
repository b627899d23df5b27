"""Standardises an encoder's vectors, whose few huge dimensions would otherwise drown the rest."""

from collections.abc import Sequence

import numpy as np

#: Added to each dimension's variance, as a share of the typical one, so that a tiny sample cannot blow one up.
_VARIANCE_FLOOR = 0.05


def centre_and_scale(vectors: np.ndarray, words: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's mean vector, and each dimension's spread around those means.

    `words` gives the number of each vector's word, from 0.
    """
    by_word = np.split(np.argsort(words, kind="stable"), np.bincount(words).cumsum()[:-1])
    centre = np.array([vectors[rows].mean(axis=0) for rows in by_word])
    variance = (vectors - centre[list(words)]).var(axis=0)
    return centre, np.sqrt(variance + (_VARIANCE_FLOOR * np.median(variance) or 1))
