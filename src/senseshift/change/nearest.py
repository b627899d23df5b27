"""Finds every word's nearest neighbours exactly, in memory that grows only with the number of words."""

import itertools
from typing import Any

import numpy as np

from senseshift.threads import stop_if_cancelled

#: Similarities are worked out in square tiles of about so many words a side.
_TILE = 768


def similarities(some: Any, others: Any) -> np.ndarray:
    """Return the dense matrix of cosine similarities between two sets of unit vectors, which may be sparse."""
    products = some @ others.T
    return products if isinstance(products, np.ndarray) else products.toarray()


def nearest(vectors: Any, k: int) -> np.ndarray:
    """Return for each unit vector the row numbers of the `k` most similar others, in no order."""
    size = vectors.shape[0]
    part_count = max(size // max(_TILE, k + 1), 1)
    cuts = np.linspace(0, size, part_count + 1).astype(int)
    parts = list(itertools.starmap(slice, itertools.pairwise(cuts)))
    best = np.empty((size, k), vectors.dtype)
    neighbours = np.empty((size, k), int)
    for part in parts:
        tile = similarities(vectors[part], vectors[part])
        np.fill_diagonal(tile, -np.inf)
        top = np.argpartition(-tile, k - 1)[:, :k]
        best[part] = np.take_along_axis(tile, top, 1)
        neighbours[part] = top + part.start
    # Similarity is symmetric, so each tile serves its rows and its columns.
    for rows, columns in itertools.combinations(parts, 2):
        stop_if_cancelled()
        tile = similarities(vectors[rows], vectors[columns])
        _take_nearer(best[rows], neighbours[rows], tile, columns.start)
        _take_nearer(best[columns], neighbours[columns], tile.T, rows.start)
    return neighbours


def _take_nearer(best: np.ndarray, neighbours: np.ndarray, tile: np.ndarray, offset: int) -> None:
    """Replace, in place, each row's neighbours so far by any nearer ones in a tile of similarities.

    Args:
        best: Each row's similarities to its neighbours so far.
        neighbours: The row numbers of those neighbours.
        tile: Each row's similarities to further words.
        offset: The row number of the word in the tile's first column.
    """
    k = best.shape[1]
    # Few cells beat their row's worst neighbour so far, and only they are ranked.
    rows, columns = np.divmod(np.flatnonzero(tile > best.min(axis=1, keepdims=True)), tile.shape[1])
    place_in_row = np.arange(len(rows)) - np.searchsorted(rows, rows)
    extra_columns = ((0, 0), (0, place_in_row.max(initial=0) + 1))
    values = np.pad(best, extra_columns, constant_values=-np.inf)
    candidates = np.pad(neighbours, extra_columns)
    values[rows, k + place_in_row] = tile[rows, columns]
    candidates[rows, k + place_in_row] = columns + offset
    top = np.argpartition(-values, k - 1)[:, :k]
    best[:] = np.take_along_axis(values, top, 1)
    neighbours[:] = np.take_along_axis(candidates, top, 1)
