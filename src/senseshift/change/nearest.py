"""Every word's nearest neighbours, found exactly, in memory that grows only with the number of words."""

import itertools
from typing import Any

import numpy as np

from senseshift.threads import stop_if_cancelled

_TILE = 768


def similarities(some: Any, others: Any) -> np.ndarray:
    """Between dense or sparse unit vectors."""
    products = some @ others.T
    return products if isinstance(products, np.ndarray) else products.toarray()


def nearest(units: Any, k: int) -> np.ndarray:
    """For each row, the positions of the `k` most similar others, in no order."""
    size = units.shape[0]
    cuts = np.linspace(0, size, max(size // max(_TILE, k + 1), 1) + 1).astype(int)
    parts = list(itertools.starmap(slice, itertools.pairwise(cuts)))
    best, places = np.empty((size, k), units.dtype), np.empty((size, k), int)
    for part in parts:
        tile = similarities(units[part], units[part])
        np.fill_diagonal(tile, -np.inf)
        top = np.argpartition(-tile, k - 1)[:, :k]
        best[part], places[part] = np.take_along_axis(tile, top, 1), top + part.start
    # Similarity is symmetric, so each tile serves its rows and its columns.
    for rows, columns in itertools.combinations(parts, 2):
        stop_if_cancelled()
        tile = similarities(units[rows], units[columns])
        _improve(best[rows], places[rows], tile, columns.start)
        _improve(best[columns], places[columns], tile.T, rows.start)
    return places


def _improve(best: np.ndarray, places: np.ndarray, tile: np.ndarray, offset: int) -> None:
    """Few cells beat a row's worst neighbour so far, and only they are ranked."""
    rows, columns = np.divmod(np.flatnonzero(tile > best.min(axis=1, keepdims=True)), tile.shape[1])
    k, slots = best.shape[1], np.arange(len(rows)) - np.searchsorted(rows, rows)
    room = (0, 0), (0, slots.max(initial=0) + 1)
    values, found = np.pad(best, room, constant_values=-np.inf), np.pad(places, room)
    values[rows, k + slots], found[rows, k + slots] = tile[rows, columns], columns + offset
    top = np.argpartition(-values, k - 1)[:, :k]
    best[:], places[:] = np.take_along_axis(values, top, 1), np.take_along_axis(found, top, 1)
