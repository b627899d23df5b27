"""Finds the clusters of one word that count as senses, and measures how stable each is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from senseshift.data.types import Usage
from senseshift.data.units import ENOUGH_UNITS
from senseshift.errors import InputError
from senseshift.induce.clustering import UNASSIGNED, Clustering, Draw, Points
from senseshift.induce.periods import Origins, unit_of
from senseshift.induce.splitting import find_split

#: A word with fewer uses than this is not clustered.
LEAST_USES = 6
#: How many random subsamples are clustered to measure stability.
_DRAWS = 20
#: The share of a word's uses that each subsample holds.
_DRAWN_SHARE = 0.8
#: A cluster is no sense if one source has a larger share of its uses than this.
_MOST_FROM_ONE_SOURCE = 0.8


@dataclass(frozen=True)
class Clusters:
    """The clusters of one word that count as senses, numbered from the largest."""

    #: The cluster of each use, or `UNASSIGNED` if its cluster was too small or came from one document.
    labels: np.ndarray
    #: For each cluster, the mean over the subsamples of its best Jaccard overlap with a cluster there (Hennig 2007).
    stability: np.ndarray
    #: For each cluster that the periods split off, the p-value of their difference. Any other cluster has 0.
    split_p_values: np.ndarray


def sources_of(uses: Sequence[Usage]) -> np.ndarray:
    """Return a number for each use, shared by the uses of one unit. If units are few, documents or sentences serve."""
    for names in ([unit_of(use) for use in uses], [use.document for use in uses]):
        if len(set(names) - {None}) >= ENOUGH_UNITS:
            return pd.factorize(np.array([name or use.text for name, use in zip(names, uses, strict=True)], object))[0]
    return pd.factorize(np.array([use.text for use in uses], object))[0]


def find_senses(points: Points, clustering: Clustering, min_share: float, seed: int) -> Clusters:
    """Cluster a word's uses, and return the clusters that count as senses, each with its stability.

    A cluster counts if it has `min_share` of the uses, and does not come mostly from one source.
    """
    labels = np.full(len(points), UNASSIGNED)
    if len(points) < LEAST_USES:
        return Clusters(labels, np.empty(0), np.empty(0))
    rng = np.random.default_rng(seed)
    draws = []
    for _ in range(_DRAWS):
        rows = rng.permutation(len(points))[: round(_DRAWN_SHARE * len(points))]
        draws.append(Draw(rows, np.asarray(clustering.cluster(points, rows, seed))))
    found = np.asarray(clustering.decide(points, draws, seed))
    if found.shape != (len(points),):
        raise InputError(f"The clustering gave {found.size} labels for {len(points)} uses. It must give one for each.")
    sizes = pd.Series(found[found != UNASSIGNED]).value_counts(sort=False)
    for cluster in sizes.nlargest(len(found)).index:
        rows = np.flatnonzero(found == cluster)
        if _is_sense(points, rows, min_share):
            labels[rows] = labels.max() + 1
    stability = np.mean([_best_overlaps(labels, draw) for draw in draws], axis=0)
    return Clusters(labels, stability, np.zeros(len(stability)))


def split_by_period(
    clusters: Clusters, points: Points, origins: Origins, clustering: Clustering, min_share: float, seed: int
) -> Clusters:
    """Split from each cluster a part that some periods all but lack, and then search both parts likewise.

    Both parts must count as senses. A part's stability is that of its cluster, times how well it is found again there.
    """
    distance = clustering.split_distance(points)
    if distance is None:
        return clusters

    def parts_of(rows: np.ndarray, stability: float, p_value: float) -> list[tuple[np.ndarray, float, float]]:
        def is_sense(mask: np.ndarray) -> bool:
            return _is_sense(points, rows[mask], min_share)

        split = find_split(points.take(rows), origins.take(rows), distance, is_sense, seed)
        if split is None:
            return [(rows, stability, p_value)]
        halves = rows[~split.is_part], rows[split.is_part]
        return [
            part
            for half, own in zip(halves, split.stability, strict=True)
            for part in parts_of(half, stability * own, max(p_value, split.p_value))
        ]

    parts = []
    for cluster, stability in enumerate(clusters.stability):
        parts += parts_of(np.flatnonzero(clusters.labels == cluster), stability, 0.0)
    parts.sort(key=lambda part: -len(part[0]))
    labels = np.full(len(points), UNASSIGNED)
    for number, (rows, _, _) in enumerate(parts):
        labels[rows] = number
    return Clusters(labels, np.array([part[1] for part in parts]), np.array([part[2] for part in parts]))


def assign_rest(clusters: Clusters, points: Points) -> Clusters:
    """Give each use without a sense the one that it is most like. If the word has none, its uses make one.

    `points` may hold more uses than were clustered, after those that were.
    """
    if not len(clusters.stability):
        return Clusters(np.zeros(len(points), int), np.full(1, np.nan), np.zeros(1))
    likeness = []
    for sense in range(len(clusters.stability)):
        members = np.flatnonzero(clusters.labels == sense)
        to_sense = points.likeness_to(members)
        # Every use is fairly like a tight sense, which would otherwise draw in those of a varied one.
        likeness.append(to_sense / np.sqrt(max(to_sense[members].mean(), 0.01)))
    labels = np.pad(clusters.labels, (0, len(points) - len(clusters.labels)), constant_values=UNASSIGNED)
    return replace(clusters, labels=np.where(labels == UNASSIGNED, np.argmax(likeness, axis=0), labels))


def _is_sense(points: Points, rows: np.ndarray, min_share: float) -> bool:
    """Tell whether a cluster has `min_share` of the word's uses, and does not come mostly from one source."""
    is_spread = np.bincount(points.sources[rows]).max() <= _MOST_FROM_ONE_SOURCE * len(rows)
    return is_spread and len(rows) >= min_share * len(points)


def _best_overlaps(labels: np.ndarray, draw: Draw) -> np.ndarray:
    """Return each cluster's highest Jaccard overlap with any cluster of a subsample, over the drawn uses."""
    # Row 0 and column 0 count the unassigned uses.
    shared = np.zeros((labels.max() + 2, draw.labels.max() + 2))
    np.add.at(shared, (labels[draw.rows] + 1, draw.labels + 1), 1)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(either, 1))[1:, 1:].max(axis=1, initial=0)
