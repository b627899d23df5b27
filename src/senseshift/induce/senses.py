"""From one word's points to its senses, and how firm each is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.induce.clustering import UNASSIGNED, Clustering, Draw, Points

#: A word with fewer uses is not clustered.
LEAST_USES = 6
_DRAWS, _DRAWN = 20, 0.8
#: In fewer documents, a sense may well be confined to one, so each sentence counts as a source of its own.
_ENOUGH_DOCUMENTS = 5
_MOST_FROM_ONE_SOURCE = 0.8


@dataclass(frozen=True)
class Senses:
    """The clusters of one word, numbered from the largest."""

    #: For each use. `UNASSIGNED` if its cluster was too small, or came from one document.
    labels: np.ndarray
    #: For each sense: the mean over the draws of its best Jaccard overlap with a cluster there (Hennig 2007).
    stability: np.ndarray


def sources_of(uses: Sequence[Usage]) -> np.ndarray:
    has_documents = len({use.document for use in uses} - {None}) >= _ENOUGH_DOCUMENTS
    return pd.factorize(np.array([(has_documents and use.document) or use.text for use in uses], dtype=object))[0]


def find_senses(points: Points, clustering: Clustering, min_share: float, seed: int) -> Senses:
    if len(points) < LEAST_USES:
        return Senses(np.full(len(points), UNASSIGNED), np.empty(0))
    rng = np.random.default_rng(seed)
    parts = (rng.permutation(len(points))[: round(_DRAWN * len(points))] for _ in range(_DRAWS))
    draws = [Draw(rows, np.asarray(clustering.cluster(points, rows, seed))) for rows in parts]
    found = np.asarray(clustering.decide(points, draws, seed))
    if found.shape != (len(points),):
        raise InputError(f"The clustering gave {found.size} labels for {len(points)} uses. It must give one for each.")
    labels = np.full(len(points), UNASSIGNED)
    for cluster, size in pd.Series(found[found != UNASSIGNED]).value_counts(sort=False).nlargest(len(found)).items():
        is_member = found == cluster
        is_spread = np.bincount(points.sources[is_member]).max() <= _MOST_FROM_ONE_SOURCE * size
        if is_spread and size >= min_share * len(points):
            labels[is_member] = labels.max() + 1
    return Senses(labels, np.mean([_overlaps(labels, draw) for draw in draws], axis=0))


def _overlaps(labels: np.ndarray, draw: Draw) -> np.ndarray:
    shared = np.zeros((labels.max() + 2, draw.labels.max() + 2))
    np.add.at(shared, (labels[draw.rows] + 1, draw.labels + 1), 1)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(either, 1))[1:, 1:].max(axis=1, initial=0)
