"""Standardising an encoder's vectors, whose few huge dimensions would otherwise drown the rest."""

from collections.abc import Sequence

import numpy as np

# Added to each dimension's variance, as a share of the typical one, so that a tiny sample cannot blow one up.
_VARIANCE_FLOOR = 0.05


def centre_and_scale(vectors: np.ndarray, words: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's mean vector, and the spread around those means."""
    centre = np.array([vectors[np.equal(words, word)].mean(axis=0) for word in range(max(words) + 1)])
    variance = (vectors - centre[list(words)]).var(axis=0)
    return centre, np.sqrt(variance + (_VARIANCE_FLOOR * np.median(variance) or 1))
