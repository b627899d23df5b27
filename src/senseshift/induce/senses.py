"""Finds the clusters of one word that count as senses, and measures how stable each is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.induce.clustering import UNASSIGNED, Clustering, Draw, Points

#: A word with fewer uses than this is not clustered.
LEAST_USES = 6
#: How many random subsamples are clustered to measure stability.
_DRAWS = 20
#: The share of a word's uses that each subsample holds.
_DRAWN_SHARE = 0.8
#: In fewer documents than this, a sense may well be confined to one, so each sentence counts as a source of its own.
_ENOUGH_DOCUMENTS = 5
#: A cluster is no sense if one source has a larger share of its uses than this.
_MOST_FROM_ONE_SOURCE = 0.8


@dataclass(frozen=True)
class Clusters:
    """The clusters of one word that count as senses, numbered from the largest."""

    #: The cluster of each use, or `UNASSIGNED` if its cluster was too small or came from one document.
    labels: np.ndarray
    #: For each cluster, the mean over the subsamples of its best Jaccard overlap with a cluster there (Hennig 2007).
    stability: np.ndarray


def sources_of(uses: Sequence[Usage]) -> np.ndarray:
    """Return a number for each use, shared by uses from one document, or from one sentence if documents are few."""
    has_documents = len({use.document for use in uses} - {None}) >= _ENOUGH_DOCUMENTS
    sources = [use.document if has_documents and use.document else use.text for use in uses]
    return pd.factorize(np.array(sources, dtype=object))[0]


def find_senses(points: Points, clustering: Clustering, min_share: float, seed: int) -> Clusters:
    """Cluster a word's uses, and return the clusters that count as senses, each with its stability.

    A cluster counts if it has `min_share` of the uses, and does not come mostly from one source.
    """
    labels = np.full(len(points), UNASSIGNED)
    if len(points) < LEAST_USES:
        return Clusters(labels, np.empty(0))
    rng = np.random.default_rng(seed)
    draws = []
    for _ in range(_DRAWS):
        rows = rng.permutation(len(points))[: round(_DRAWN_SHARE * len(points))]
        draws.append(Draw(rows, np.asarray(clustering.cluster(points, rows, seed))))
    found = np.asarray(clustering.decide(points, draws, seed))
    if found.shape != (len(points),):
        raise InputError(f"The clustering gave {found.size} labels for {len(points)} uses. It must give one for each.")
    sizes = pd.Series(found[found != UNASSIGNED]).value_counts(sort=False)
    for cluster, size in sizes.nlargest(len(found)).items():
        is_member = found == cluster
        is_spread = np.bincount(points.sources[is_member]).max() <= _MOST_FROM_ONE_SOURCE * size
        if is_spread and size >= min_share * len(points):
            labels[is_member] = labels.max() + 1
    return Clusters(labels, np.mean([_best_overlaps(labels, draw) for draw in draws], axis=0))


def _best_overlaps(labels: np.ndarray, draw: Draw) -> np.ndarray:
    """Return each cluster's highest Jaccard overlap with any cluster of a subsample, over the drawn uses."""
    # Row 0 and column 0 count the unassigned uses.
    shared = np.zeros((labels.max() + 2, draw.labels.max() + 2))
    np.add.at(shared, (labels[draw.rows] + 1, draw.labels + 1), 1)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(either, 1))[1:, 1:].max(axis=1, initial=0)
