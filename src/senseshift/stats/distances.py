"""Distances between distributions."""

import numpy as np
import scipy
from numpy.typing import ArrayLike


def jensen_shannon(first: ArrayLike, second: ArrayLike) -> float:
    """Between counts or shares, in base 2: 0 for the same shares, and 1 for no class in common."""
    # Rounding can leave equal shares a tiny negative divergence, whose root is NaN.
    with np.errstate(invalid="ignore"):
        return float(
            np.nan_to_num(
                scipy.spatial.distance.jensenshannon(np.asarray(first, float), np.asarray(second, float), base=2)
            )
        )
