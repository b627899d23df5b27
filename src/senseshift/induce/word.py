"""One word's induced senses, with their counts by period and the word's change."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sklearn.decomposition import PCA

from senseshift.data.types import Usage
from senseshift.induce.clustering import UNASSIGNED, Points
from senseshift.induce.naming import name_senses
from senseshift.induce.periods import Origins, Periods, unit_of
from senseshift.induce.senses import Clusters
from senseshift.stats.document_counts import DocumentCounts
from senseshift.stats.sense_metrics import cluster_metrics, jensen_shannon

#: A word's change is measured between periods that have so many uses with a sense.
LEAST_IN_PERIOD = 5
#: Round periods are taken together at each end until they have so many, since the shares of fewer are mostly chance.
ENOUGH_AT_AN_END = 15
#: A sense is shown by so many typical uses at least, which its periods share among them.
_TYPICAL = 4


@dataclass(frozen=True)
class InducedSense:
    """One cluster of a word's uses, with its name and its most typical uses."""

    name: str
    uses: list[Usage]
    #: How well the cluster is found again in subsamples of the uses, from 0 to 1. It is NaN if nothing was clustered.
    stability: float
    #: The uses that are nearest to the cluster's centre in each period that has any, period by period.
    typical: list[Usage]
    #: If the periods split it from another sense, the p-value of their difference there. Otherwise it is 0.
    split_p_value: float = 0

    @property
    def forms(self) -> Counter[str]:
        """Count the sense's uses by the form in which the target is written."""
        return Counter(use.text[use.start : use.end] for use in self.uses)

    @property
    def documents(self) -> Counter[str]:
        """Count the sense's uses by the name of their document. Uses without one are left out."""
        return Counter(use.document for use in self.uses if use.document)


@dataclass(frozen=True)
class Change:
    """The Jensen-Shannon distance between a word's shares in two periods or groups, with the names of those."""

    score: float
    first: str
    second: str
    #: The numbers of the periods that each of the two names stands for.
    periods: tuple[list[int], list[int]]


@dataclass(frozen=True)
class InducedWord:
    """One target, with its sampled uses and the senses that were found among them."""

    lemma: str
    uses: Sequence[Usage]
    origins: Origins
    #: The position of each use's sense in `senses`, or `UNASSIGNED`.
    labels: np.ndarray
    #: The x and y of each use in the word's picture.
    places: np.ndarray
    senses: list[InducedSense]

    @classmethod
    def of(
        cls, uses: Sequence[Usage], origins: Origins, points: Points, found: Clusters, usual: Counter[str]
    ) -> "InducedWord":
        """Make a word from its clustered uses, by naming each cluster and choosing its typical uses.

        `usual` has the counts of words in ordinary text, against which the names are chosen.
        """
        senses = []
        for number, name in enumerate(name_senses(uses, found.labels, points.sources, usual)):
            rows = np.flatnonzero(found.labels == number)
            members = [uses[row] for row in rows.tolist()]
            typical = [uses[row] for row in _typical_rows(points, rows, origins.period)]
            senses.append(InducedSense(name, members, found.stability[number], typical, found.split_p_values[number]))
        return cls(uses[0].lemma, uses, origins, found.labels, _principal_components(points.vectors), senses)

    def shuffled(self, rng: np.random.Generator) -> "InducedWord":
        """Return the word with its senses dealt out at random among the uses that have one, to be scored again."""
        labels = self.labels.copy()
        labels[labels != UNASSIGNED] = rng.permutation(labels[labels != UNASSIGNED])
        return replace(self, labels=labels)

    @property
    def periods(self) -> Periods:
        """The periods or groups of the whole sample, with or without uses of this word."""
        return self.origins.periods

    @cached_property
    def by_unit(self) -> DocumentCounts:
        """Count the uses that have a sense and a period, by unit and sense."""
        is_counted = (self.origins.period >= 0) & (self.labels != UNASSIGNED)
        counted = self.origins.period[is_counted], self.origins.unit[is_counted], self.labels[is_counted]
        return DocumentCounts.tally(*counted, len(self.periods.names), max(len(self.senses), 1))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of uses, as periods × senses."""
        return self.by_unit.by_period(self.by_unit.counts)

    @property
    def has_units(self) -> bool:
        """Tell whether any use names its author, work or document. If none does, each use counts on its own."""
        return any(map(unit_of, self.uses))

    @cached_property
    def change(self) -> Change | None:
        """The distance between the word's first and last period, or the largest between two groups, if there is one."""
        changes = [
            Change(
                jensen_shannon(self.counts[first].sum(axis=0), self.counts[second].sum(axis=0)),
                self.periods.name_of(first),
                self.periods.name_of(second),
                (first, second),
            )
            for first, second in _compared(self.counts.sum(axis=1), self.periods)
        ]
        return max(changes, key=lambda change: change.score, default=None)

    @cached_property
    def summary(self) -> dict[str, object]:
        """Return the word's row of `scores.tsv`: its change, its numbers of senses and uses, and its fit to any gold.

        Against gold, the unassigned uses count as one more cluster.
        """
        first, second = ("group", "other_group") if self.periods.by else ("old", "new")
        row: dict[str, object] = {"word": self.lemma, "score": np.nan, first: None, second: None}
        if self.change:
            row |= {"score": self.change.score, first: self.change.first, second: self.change.second}
        row |= {"senses": len(self.senses), "uses": len(self.uses), "unassigned": (self.labels == UNASSIGNED).sum()}
        rows = [number for number, use in enumerate(self.uses) if use.senses]
        if len(rows) > 1:
            gold = [self.uses[number].senses[0] for number in rows]
            row |= {"gold_senses": len(set(gold)), **cluster_metrics(gold, self.labels[rows])}
            row |= {f"one_cluster_{name}": value for name, value in cluster_metrics(gold, [0] * len(rows)).items()}
        return row


def _compared(totals: np.ndarray, periods: Periods) -> list[tuple[list[int], list[int]]]:
    """Return the pairs of periods, or of runs of them, between which a word with so many uses in each is measured."""
    if periods.are_round:
        return _pooled_ends(totals)
    filled = [[number] for number in np.flatnonzero(totals >= LEAST_IN_PERIOD).tolist()]
    if periods.by:
        return list(itertools.combinations(filled, 2))
    return [(filled[0], filled[-1])] if len(filled) > 1 else []


def _pooled_ends(totals: np.ndarray) -> list[tuple[list[int], list[int]]]:
    """Return the fewest first and last periods that have enough uses, or as many as both ends can have at once."""
    used = np.flatnonzero(totals)
    from_start = totals[used].cumsum()
    from_end = totals[used][::-1].cumsum()
    wanted = min(np.minimum(from_start, totals.sum() - from_start).max(initial=0), ENOUGH_AT_AN_END)
    if wanted < LEAST_IN_PERIOD:
        return []
    return [(used[: from_start.searchsorted(wanted) + 1].tolist(), used[-from_end.searchsorted(wanted) - 1 :].tolist())]


def _typical_rows(points: Points, rows: np.ndarray, period: np.ndarray) -> list[int]:
    """Return the positions of a sense's most central uses in each period that has any, each from another source."""
    central = rows[np.argsort(-points.likeness_to(rows)[rows], kind="stable")]
    periods = np.unique(period[rows])
    from_each = math.ceil(_TYPICAL / len(periods))
    typical = []
    for number in periods:
        own = central[period[central] == number]
        _, first_of_each_source = np.unique(points.sources[own], return_index=True)
        typical += own[np.sort(first_of_each_source)[:from_each]].tolist()
    return typical


def _principal_components(vectors: np.ndarray) -> np.ndarray:
    """Return each vector's place on the first two principal components, which know nothing of the clusters."""
    if len(vectors) < 3:
        return np.zeros((len(vectors), 2))
    # For identical vectors, the share of variance that PCA explains is 0 / 0. It is not used here.
    with np.errstate(invalid="ignore"):
        return PCA(n_components=2, svd_solver="randomized", random_state=0).fit_transform(vectors)
