"""The options of the group `clustering`. Each gives a word's uses a number from 0, or -1 for none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from senseshift.defaults import FROM_YAML, defaults_from

UNASSIGNED = -1
#: An encoder that was tuned on a dictionary's senses draws finer distinctions, and so needs the higher cut.
_CUT, _TUNED_CUT = 0.37, 0.55
AtLeastTwo = Annotated[int, Field(ge=2)]


@dataclass(frozen=True)
class Points:
    """The uses of one word."""

    #: Of unit length.
    vectors: np.ndarray
    #: A number for each use's document. Uses that share one are no independent witnesses of a sense.
    sources: np.ndarray
    #: Cosine distances between two uses of one word, in the reference sample.
    usual: np.ndarray
    #: Whether the encoder was tuned on senses.
    is_tuned: bool = False

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def similarities(self) -> np.ndarray:
        return self.vectors @ self.vectors.T

    @cached_property
    def distances(self) -> np.ndarray:
        from scipy.spatial.distance import squareform

        return squareform(squareform(np.maximum(1 - self.similarities, 0), checks=False)).astype(float)

    @cached_property
    def independent(self) -> np.ndarray:
        """1 for each pair of uses from different documents."""
        return (self.sources[:, None] != self.sources).astype(np.float32)


@dataclass(frozen=True)
class Draw:
    """The clusters of a random part of the uses."""

    rows: np.ndarray
    labels: np.ndarray


class Clustering:
    """An option of the group `clustering`. Only `cluster` must be written."""

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        """A label for each of `rows`, of which there are at least three."""
        raise NotImplementedError

    def decide(self, points: Points, draws: Sequence[Draw], seed: int) -> np.ndarray:
        """A label for every use. The `draws` were made to measure stability."""
        return self.cluster(points, np.arange(len(points)), seed)


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/consensus")
class Consensus(Clustering):
    """Merges small groups while they resemble each other nearly as much as themselves, and lets the draws vote."""

    #: As a share of the mean distance between two uses of an ordinary word.
    cut: PositiveFloat | Literal["auto"] = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        from scipy.cluster.hierarchy import fcluster

        pairs = np.ix_(rows, rows)
        groups = fcluster(_ward(points.distances[pairs]), max(round(len(rows) ** 0.5), 2), "maxclust") - 1
        members, independent = _members(groups), points.independent[pairs]
        sums, counts = (members.T @ one @ members for one in (points.similarities[pairs] * independent, independent))
        cut = (_TUNED_CUT if points.is_tuned else _CUT) if self.cut == "auto" else self.cut
        merged = _merged(sums, counts, members.mean(axis=0), cut * points.usual.mean())
        return np.unique(merged[groups], return_inverse=True)[1]

    def decide(self, points: Points, draws: Sequence[Draw], seed: int) -> np.ndarray:
        """Uses stay together if most draws put them together."""
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.spatial.distance import squareform

        apart, similarities = np.zeros((len(points),) * 2, np.float32), points.similarities * points.independent
        for draw in draws:
            # Every use, drawn or not, joins the cluster that it is most like in other documents than its own.
            members = _members(draw.labels)
            sums, counts = (one[:, draw.rows] @ members for one in (similarities, points.independent))
            tightness = _tightness(*(members.T @ one[draw.rows] for one in (sums, counts)))
            labels = np.where(counts > 0, sums / np.maximum(counts, 1) / tightness, -np.inf).argmax(axis=1)
            apart += labels[:, None] != labels
        return fcluster(linkage(squareform(apart / len(draws), checks=False), "average"), 0.5, "distance") - 1


def _merged(sums: np.ndarray, counts: np.ndarray, shares: np.ndarray, cut: float) -> np.ndarray:
    """The group that each ends in, given the sum and the number of the similarities between any two groups.

    Two groups' distance is 1 less their mean similarity over that within them. Unlike the distance between their
    means, it is about 0 for two samples of one sense however small they are, and however varied the sense is.
    It is then weighted by their `shares` of the uses, as in Ward's method but less, or set phrases would be senses.
    """
    homes, closed = np.arange(len(sums)), np.diag(np.full(len(sums), np.inf))
    while True:
        tightness = _tightness(sums, counts)
        weights = np.cbrt(4 * np.outer(shares, shares) / np.add.outer(shares, shares))  # 1 for two halves
        distances = weights * (1 - sums / np.maximum(counts, 1) / np.outer(tightness, tightness)) + closed
        kept, gone = divmod(distances.argmin(), len(sums))
        if distances[kept, gone] > cut:
            return homes
        for table in (sums, counts):
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
            table[gone] = table[:, gone] = 0
        shares[kept] += shares[gone]
        closed[gone] = closed[:, gone] = np.inf
        homes[homes == gone] = kept


def _tightness(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The root of the mean similarity within each group. A group without independent pairs takes the others'."""
    typical = sums.trace() / max(counts.trace(), 1)
    return np.sqrt(np.maximum((sums.diagonal() + typical) / (counts.diagonal() + 1), 0.01))


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/average_linkage")
class AverageLinkage(Clustering):
    """Merges uses while their mean distance is under a quantile of the reference sample's."""

    quantile: Annotated[float, Field(gt=0, lt=1)] = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.spatial.distance import squareform

        tree = linkage(squareform(points.distances[np.ix_(rows, rows)], checks=False), "average")
        return fcluster(tree, np.quantile(points.usual, self.quantile), "distance") - 1


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/ward")
class Ward(Clustering):
    """Ward's method, with the number of clusters that has the best silhouette."""

    max_senses: AtLeastTwo = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        from scipy.cluster.hierarchy import fcluster

        tree = _ward(points.distances[np.ix_(rows, rows)])
        return _by_silhouette(points, rows, self.max_senses, lambda count: fcluster(tree, count, "maxclust") - 1)


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/kmeans")
class KMeans(Clustering):
    """k-means, with the k that has the best silhouette."""

    max_senses: AtLeastTwo = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        from sklearn.cluster import k_means

        vectors = points.vectors[rows]
        most = min(self.max_senses, len(np.unique(vectors[:, 0])))
        return _by_silhouette(points, rows, most, lambda count: k_means(vectors, count, random_state=seed)[1])


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/affinity_propagation")
class AffinityPropagation(Clustering):
    """Affinity propagation on cosine similarities, with their median as each use's preference."""

    damping: Annotated[float, Field(ge=0.5, lt=1)] = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        from sklearn.cluster import affinity_propagation

        similarities = 1 - points.distances[np.ix_(rows, rows)]
        return np.asarray(affinity_propagation(similarities, damping=self.damping, random_state=seed)[1])


def _by_silhouette(points: Points, rows: np.ndarray, most: int, labels_for: Callable[[int], np.ndarray]) -> np.ndarray:
    from sklearn.metrics import silhouette_score

    distances = points.distances[np.ix_(rows, rows)]
    tried: Iterable[np.ndarray] = map(labels_for, range(2, min(most, len(rows) - 1) + 1))
    return max(
        (labels for labels in tried if labels.any()),
        key=lambda labels: silhouette_score(distances, labels, metric="precomputed"),
        default=np.zeros(len(rows), int),
    )


def _ward(distances: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    # Between unit vectors, the root of the cosine distance is Euclidean up to a factor.
    return linkage(np.sqrt(squareform(distances, checks=False)), "ward")


def _members(labels: np.ndarray) -> np.ndarray:
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]
