"""The options of the group `clustering`: ways to sort one word's uses into clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import affinity_propagation, k_means
from sklearn.metrics import silhouette_score

from senseshift.defaults import FROM_YAML, defaults_from

#: The label of a use that belongs to no cluster. Clusters are numbered from 0.
UNASSIGNED = -1
#: What `Consensus` takes for `cut="auto"` with an ordinary encoder.
_CUT = 0.37
#: What it takes with an encoder that was tuned on a dictionary's senses, which draws finer distinctions.
_TUNED_CUT = 0.55
#: The `style_gap` of texts that lie about 150 years apart. From there on, a split needs so many times the distance.
_WIDE_GAP = 0.025
_TIMES_AT_WIDE_GAP = 2.4
AtLeastTwo = Annotated[int, Field(ge=2)]


@dataclass(frozen=True)
class Points:
    """The uses of one word, as vectors to be clustered."""

    #: A vector of length 1 for each use.
    vectors: np.ndarray
    #: A number for each use's author, work or document. Uses that share one are not independent evidence of a sense.
    sources: np.ndarray
    #: The cosine distances between two uses of an ordinary word, taken from the reference sample. They set the scale.
    usual: np.ndarray
    #: Whether the vectors come from an encoder that was tuned on senses.
    is_tuned: bool = False
    #: How much of the distance between two uses of an ordinary word is owed to the style of their periods, as a share.
    style_gap: float = 0

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def similarities(self) -> np.ndarray:
        """Return the cosine similarity of every pair of uses, as a square matrix."""
        return self.vectors @ self.vectors.T

    @cached_property
    def distances(self) -> np.ndarray:
        """Return the cosine distance of every pair of uses, as an exactly symmetric matrix with a diagonal of 0."""
        upper_triangle = squareform(np.maximum(1 - self.similarities, 0), checks=False)
        return squareform(upper_triangle).astype(float)

    @cached_property
    def independent(self) -> np.ndarray:
        """Return a square matrix with 1 for each pair of uses from different documents, and 0 for the others."""
        return (self.sources[:, None] != self.sources).astype(np.float32)

    def likeness_to(self, members: np.ndarray) -> np.ndarray:
        """Return each use's mean similarity to some uses, given by their positions, but not to those of its own source.

        It needs no table of all pairs, so it also serves for more uses than can be clustered.
        """
        sums = np.zeros((self.sources.max() + 1, self.vectors.shape[1]), np.float32)
        np.add.at(sums, self.sources[members], self.vectors[members])
        others = len(members) - np.bincount(self.sources[members], minlength=len(sums))
        means = (sums.sum(axis=0) - sums) / np.maximum(others, 1)[:, None]
        return np.einsum("ij,ij->i", self.vectors, means[self.sources])

    def distances_to_rest(self, parts: np.ndarray) -> np.ndarray:
        """Return the distance between each of some masks of the uses and the rest, as `Consensus` measures it."""
        members = np.vstack([parts, ~parts]).astype(np.float32)
        sums = members @ (self.similarities * self.independent) @ members.T
        counts = members @ self.independent @ members.T
        return _group_distances(sums, counts).diagonal(len(parts))

    def take(self, rows: np.ndarray) -> "Points":
        """Return some of the uses, given by their positions."""
        return replace(self, vectors=self.vectors[rows], sources=self.sources[rows])


@dataclass(frozen=True)
class Draw:
    """A random subsample of a word's uses, with the clusters that were found in it."""

    #: The positions of the drawn uses among all of the word's uses.
    rows: np.ndarray
    #: The cluster of each drawn use.
    labels: np.ndarray


class Clustering:
    """Sorts a word's uses into clusters. Derive an option of `clustering` from it, and write `cluster`.

    Example::

        @dataclass(frozen=True)
        class Density(Clustering):
            radius: float

            def cluster(self, points, rows, seed):
                return sklearn.cluster.DBSCAN(self.radius, metric="cosine").fit_predict(points.vectors[rows])
    """

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        """Cluster some of a word's uses, and return a label for each: a number from 0, or `UNASSIGNED`.

        Args:
            points: All of the word's uses.
            rows: The positions of the uses to cluster. There are at least three.
            seed: The seed of whatever is random.
        """
        raise NotImplementedError

    def decide(self, points: Points, draws: Sequence[Draw], seed: int) -> np.ndarray:
        """Return the final label of every use. By default it clusters all uses once, and ignores the draws.

        Args:
            points: All of the word's uses.
            draws: What `cluster` found in the random subsamples that measure stability.
            seed: The seed of whatever is random.
        """
        return self.cluster(points, np.arange(len(points)), seed)

    def split_distance(self, points: Points) -> float | None:
        """Return how far apart a cluster's two parts must lie for the periods to split it, or None never to split."""
        return None


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/consensus")
class Consensus(Clustering):
    """Merges small groups while they resemble each other nearly as much as themselves, and lets the subsamples vote.

    Args:
        cut: Groups that are further apart stay apart, so a lower cut gives more senses. It is a share of the mean
            distance between two uses of an ordinary word. "auto" chooses by whether the encoder was tuned on senses.
        split: A part of a cluster that some periods all but lack is split off if it lies this share of `cut` from the
            rest, or further where the periods differ in style. With None, no cluster is split.
    """

    cut: PositiveFloat | Literal["auto"] = FROM_YAML
    split: PositiveFloat | None = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        """Split the uses into many small groups by Ward's method, merge the similar ones, and return the labels."""
        pairs = np.ix_(rows, rows)
        group_count = max(round(len(rows) ** 0.5), 2)
        groups = fcluster(ward_tree(points.distances[pairs]), group_count, "maxclust") - 1
        members = _one_hot(groups)
        independent = points.independent[pairs]
        sums = members.T @ (points.similarities[pairs] * independent) @ members
        counts = members.T @ independent @ members
        merged = _merge_groups(sums, counts, members.mean(axis=0), self.cut_for(points) * points.usual.mean())
        return np.unique(merged[groups], return_inverse=True)[1]

    def cut_for(self, points: Points) -> float:
        """Return `cut` as a number, choosing it by the points' encoder if it is "auto"."""
        if self.cut != "auto":
            return self.cut
        return _TUNED_CUT if points.is_tuned else _CUT

    def split_distance(self, points: Points) -> float | None:
        """Return the share `split` of the cut, or None if clusters are never split.

        Where all words differ between the periods, every turn of phrase is tied to one, so the dates say less and the
        distance must say more.
        """
        times = float(np.interp(points.style_gap, [0, _WIDE_GAP], [1, _TIMES_AT_WIDE_GAP]))
        return self.split and self.split * times * self.cut_for(points)

    def decide(self, points: Points, draws: Sequence[Draw], seed: int) -> np.ndarray:
        """Return a label for every use, such that uses stay together if most subsamples put them together."""
        times_apart = np.zeros((len(points), len(points)), np.float32)
        similarities = points.similarities * points.independent
        for draw in draws:
            # Every use, drawn or not, joins the cluster that it is most like in other documents than its own.
            members = _one_hot(draw.labels)
            sums = similarities[:, draw.rows] @ members
            counts = points.independent[:, draw.rows] @ members
            tightness = _tightness(members.T @ sums[draw.rows], members.T @ counts[draw.rows])
            likeness = np.where(counts > 0, sums / np.maximum(counts, 1) / tightness, -np.inf)
            labels = likeness.argmax(axis=1)
            times_apart += labels[:, None] != labels
        tree = linkage(squareform(times_apart / len(draws), checks=False), "average")
        return fcluster(tree, 0.5, "distance") - 1


def _merge_groups(sums: np.ndarray, counts: np.ndarray, shares: np.ndarray, cut: float) -> np.ndarray:
    """Merge the two nearest groups until none are within `cut`, and return the group that each one ends in.

    Two groups' distance is weighted by their shares of the uses, as in Ward's method but less, or set phrases would
    be senses.

    Args:
        sums: For each two groups, the sum of the similarities between their uses. It is overwritten.
        counts: For each two groups, how many similarities that sum has. It is overwritten.
        shares: Each group's share of the uses. It is overwritten.
        cut: The largest distance at which two groups merge.
    """
    ends_in = np.arange(len(sums))
    # It is infinite for the pairs that cannot merge: a group with itself, or with one that is gone.
    barred = np.diag(np.full(len(sums), np.inf))
    while True:
        weights = np.cbrt(4 * np.outer(shares, shares) / np.add.outer(shares, shares))  # 1 for two halves
        distances = weights * _group_distances(sums, counts) + barred
        kept, gone = divmod(distances.argmin(), len(sums))
        if distances[kept, gone] > cut:
            return ends_in
        for table in (sums, counts):
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
            table[gone] = 0
            table[:, gone] = 0
        shares[kept] += shares[gone]
        barred[gone] = np.inf
        barred[:, gone] = np.inf
        ends_in[ends_in == gone] = kept


def _group_distances(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the distance between each two groups: 1 less their mean similarity over that within them.

    Unlike the distance between their means, it is about 0 for two samples of one sense however small they are, and
    however varied the sense is.
    """
    tightness = _tightness(sums, counts)
    return 1 - sums / np.maximum(counts, 1) / np.outer(tightness, tightness)


def _tightness(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the root of the mean similarity within each group, from the sums and counts for each two groups.

    A group without pairs from different documents takes the mean of the others.
    """
    typical = sums.trace() / max(counts.trace(), 1)
    return np.sqrt(np.maximum((sums.diagonal() + typical) / (counts.diagonal() + 1), 0.01))


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/average_linkage")
class AverageLinkage(Clustering):
    """Merges clusters while the mean distance between their uses is small.

    Args:
        quantile: Merging stops at this quantile of the distances between two uses of an ordinary word. A lower one
            gives more senses.
    """

    quantile: Annotated[float, Field(gt=0, lt=1)] = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        """Return a label for each of `rows`, from cutting their average-linkage tree at the quantile's distance."""
        tree = linkage(squareform(points.distances[np.ix_(rows, rows)], checks=False), "average")
        return fcluster(tree, np.quantile(points.usual, self.quantile), "distance") - 1


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/ward")
class Ward(Clustering):
    """Clusters by Ward's method, with the number of clusters that has the best silhouette.

    Args:
        max_senses: The most clusters to try. The fewest is 2.
    """

    max_senses: AtLeastTwo = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        """Return a label for each of `rows`, from the cut of their Ward tree that has the best silhouette."""
        tree = ward_tree(points.distances[np.ix_(rows, rows)])
        return _best_by_silhouette(points, rows, self.max_senses, lambda count: fcluster(tree, count, "maxclust") - 1)


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/kmeans")
class KMeans(Clustering):
    """Clusters by k-means, with the k that has the best silhouette.

    Args:
        max_senses: The largest k to try. The smallest is 2.
    """

    max_senses: AtLeastTwo = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        """Run k-means on `rows` for each k, and return the labels that have the best silhouette."""
        vectors = points.vectors[rows]
        # k-means cannot find more clusters than there are different vectors.
        most = min(self.max_senses, len(np.unique(vectors[:, 0])))
        return _best_by_silhouette(points, rows, most, lambda count: k_means(vectors, count, random_state=seed)[1])


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/clustering/affinity_propagation")
class AffinityPropagation(Clustering):
    """Clusters by affinity propagation on cosine similarities, with their median as each use's preference.

    Args:
        damping: How much of its last value each message keeps, from 0.5 up to 1. More is slower but steadier.
    """

    damping: Annotated[float, Field(ge=0.5, lt=1)] = FROM_YAML

    def cluster(self, points: Points, rows: np.ndarray, seed: int) -> np.ndarray:
        """Return a label for each of `rows`, shared by the uses that affinity propagation gives one exemplar."""
        similarities = 1 - points.distances[np.ix_(rows, rows)]
        return np.asarray(affinity_propagation(similarities, damping=self.damping, random_state=seed)[1])


def _best_by_silhouette(
    points: Points, rows: np.ndarray, most: int, labels_for: Callable[[int], np.ndarray]
) -> np.ndarray:
    """Call `labels_for` with each number of clusters from 2 to `most`, and return the labels with the best silhouette.

    If no number splits the uses, they are one cluster.
    """
    distances = points.distances[np.ix_(rows, rows)]
    tried = [labels_for(count) for count in range(2, min(most, len(rows) - 1) + 1)]
    return max(
        (labels for labels in tried if labels.any()),
        key=lambda labels: silhouette_score(distances, labels, metric="precomputed"),
        default=np.zeros(len(rows), int),
    )


def ward_tree(distances: np.ndarray) -> np.ndarray:
    """Return the tree of Ward's method, as SciPy's linkage matrix, from a square matrix of cosine distances."""
    # Between unit vectors, the root of the cosine distance is Euclidean up to a factor.
    return linkage(np.sqrt(squareform(distances, checks=False)), "ward")


def _one_hot(labels: np.ndarray) -> np.ndarray:
    """Return a matrix of uses × clusters, with 1 where a use belongs to a cluster."""
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]
