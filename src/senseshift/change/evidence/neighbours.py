"""Finds a word's nearest neighbours in a model's vectors, and places them in a picture."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from senseshift.change.evidence.records import PicturePoint
from senseshift.change.space import Space

#: How many neighbours are shown for a word in each period.
_NEIGHBOURS = 8
#: The most uses of a word in a period that its picture shows.
_PICTURED_USES = 100
#: The neighbours of so many words are found in one step, which bounds the memory.
_WORDS_AT_ONCE = 100


def nearest_neighbours(space: Space, counts: pd.Series, words: Sequence[str], min_uses: int) -> dict[str, list[str]]:
    """Return each word's nearest neighbours in a space by cosine, or nothing if its rows are not single vectors.

    `counts` has the uses of the space's words. Those with under `min_uses` are mostly not taken as neighbours.
    """
    words = [word for word in words if word in space.vocabulary]
    if space.vectors.ndim != 2 or not words:
        return {}
    # The nearest neighbours of anything are rare words with poor vectors, so those are left out.
    counts = counts.reindex(space.vocabulary)
    candidates = space.vocabulary[~(counts < min(min_uses, counts.median()))]
    vectors = normalize(space.select(candidates))
    last = min(_NEIGHBOURS, len(candidates) - 1)
    found = {}
    for start in range(0, len(words), _WORDS_AT_ONCE):
        batch = words[start : start + _WORDS_AT_ONCE]
        distances = -_dense(normalize(space.select(batch)) @ vectors.T)
        nearest = np.argpartition(distances, range(last + 1), axis=1)[:, : last + 1]
        for word, row in zip(batch, nearest, strict=True):
            found[word] = [near for near in candidates[row] if near != word][:_NEIGHBOURS]
    return found


def picture_of(word: str, spaces: Sequence[Space], neighbours: Sequence[list[str]]) -> list[PicturePoint]:
    """Place a word and its neighbours, or its uses, from two periods on their first two principal components."""
    if not all(word in space.vocabulary for space in spaces):
        return []
    labels = []
    blocks = []
    for period, (space, near) in enumerate(zip(spaces, neighbours, strict=True)):
        if space.vectors.dtype == object:
            vectors = normalize(space.select([word])[0])
            shown = vectors[:: math.ceil(len(vectors) / _PICTURED_USES)]
            labels += [(period, word)] + [(period, "")] * len(shown)
            blocks += [vectors.mean(axis=0, keepdims=True), shown]
        elif near:
            labels += [(period, label) for label in [word, *near]]
            blocks.append(normalize(_dense(space.select([word, *near]))))
    if not blocks or blocks[0].shape[1] < 2:
        return []
    # For identical vectors, the share of variance that PCA explains is 0 / 0. It is not used here.
    with np.errstate(invalid="ignore"):
        plane = PCA(n_components=2, svd_solver="full").fit_transform(np.vstack(blocks))
    return [
        PicturePoint(label, period, float(x), float(y)) for (period, label), (x, y) in zip(labels, plane, strict=True)
    ]


def _dense(matrix: np.ndarray | sparse.sparray) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
