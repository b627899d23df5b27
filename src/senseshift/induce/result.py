"""The result of `induce`: each word's senses, and the tables that are made of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from senseshift.data.labels.origin import INDUCED, TAGGED_COLUMNS
from senseshift.data.types import Usage
from senseshift.induce.clustering import UNASSIGNED, Points
from senseshift.induce.naming import name_senses
from senseshift.induce.senses import Clusters
from senseshift.stats.document_counts import DocumentCounts, number_documents
from senseshift.stats.leaning import estimate_leanings
from senseshift.stats.sense_metrics import cluster_metrics, jensen_shannon
from senseshift.task import Result

#: A word's change is measured between the first and the last period that have so many uses with a sense.
LEAST_IN_PERIOD = 5
#: How many typical uses show a sense.
_TYPICAL = 3
#: The columns of `shares.tsv`.
_SHARES = ["lemma", "period", "sense", "count", "uses", "share", "low", "high", "documents", "sense_documents"]


@dataclass(frozen=True)
class InducedSense:
    """One cluster of a word's uses, with its name and its most typical uses."""

    name: str
    uses: list[Usage]
    #: How well the cluster is found again in subsamples of the uses, from 0 to 1.
    stability: float
    #: The uses that are nearest to the cluster's centre, each from another document.
    typical: list[Usage]

    @property
    def forms(self) -> Counter[str]:
        """Count the sense's uses by the form in which the target is written."""
        return Counter(use.text[use.start : use.end] for use in self.uses)

    @property
    def documents(self) -> Counter[str]:
        """Count the sense's uses by the name of their document. Uses without one are left out."""
        return Counter(use.document for use in self.uses if use.document)


@dataclass(frozen=True)
class InducedWord:
    """One target, with its sampled uses and the senses that were found among them."""

    lemma: str
    uses: Sequence[Usage]
    #: The name of each use's period, or "" if it has none.
    dates: Sequence[str]
    #: The position of each use's sense in `senses`, or `UNASSIGNED`.
    labels: np.ndarray
    #: The x and y of each use in the word's picture.
    places: np.ndarray
    senses: list[InducedSense]
    #: The names of all periods, oldest first.
    periods: Sequence[str]

    @classmethod
    def of(
        cls,
        uses: Sequence[Usage],
        dates: Sequence[str],
        periods: Sequence[str],
        points: Points,
        found: Clusters,
        usual: Counter[str],
    ) -> "InducedWord":
        """Make a word from its clustered uses, by naming each cluster and choosing its typical uses.

        `usual` has the counts of words in ordinary text, against which the names are chosen.
        """
        senses = []
        for number, name in enumerate(name_senses(uses, found.labels, points.sources, usual)):
            rows = np.flatnonzero(found.labels == number)
            likeness = (points.similarities * points.independent)[np.ix_(rows, rows)].sum(axis=1)
            central = rows[np.argsort(-likeness, kind="stable")]
            _, first_of_each_source = np.unique(points.sources[central], return_index=True)
            typical = [uses[row] for row in central[np.sort(first_of_each_source)[:_TYPICAL]].tolist()]
            members = [uses[row] for row in rows.tolist()]
            senses.append(InducedSense(name, members, found.stability[number], typical))
        return cls(uses[0].lemma, uses, dates, found.labels, _principal_components(points.vectors), senses, periods)

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        """Return the number of uses of each sense, by the name of the period."""
        dates = np.array(self.dates)
        has_sense = self.labels != UNASSIGNED
        return {
            period: np.bincount(self.labels[has_sense & (dates == period)], minlength=len(self.senses))
            for period in self.periods
        }

    @cached_property
    def by_document(self) -> DocumentCounts:
        """Count the uses that have a sense and a period, by document and sense."""
        period = pd.Index(self.periods).get_indexer(self.dates)
        named = pd.factorize(np.array([use.document for use in self.uses], object))[0]
        document = number_documents(named, np.array([use.year for use in self.uses], float))
        counted = (period >= 0) & (self.labels != UNASSIGNED)
        return DocumentCounts.tally(
            period[counted], document[counted], self.labels[counted], len(self.periods), len(self.senses)
        )

    @property
    def has_documents(self) -> bool:
        """Tell whether any use names its document. If none does, each use counts as a document."""
        return any(use.document for use in self.uses)

    @cached_property
    def summary(self) -> dict[str, object]:
        """Return the word's row of `scores.tsv`: its change, its numbers of senses and uses, and its fit to any gold.

        Against gold, the unassigned uses count as one more cluster.
        """
        row: dict[str, object] = {"word": self.lemma, "score": np.nan, "old": None, "new": None}
        ends = [period for period, counts in self.counts.items() if counts.sum() >= LEAST_IN_PERIOD]
        if len(ends) > 1:
            row |= {"score": jensen_shannon(self.counts[ends[0]], self.counts[ends[-1]])}
            row |= {"old": ends[0], "new": ends[-1]}
        row |= {"senses": len(self.senses), "uses": len(self.uses), "unassigned": (self.labels == UNASSIGNED).sum()}
        rows = [number for number, use in enumerate(self.uses) if use.senses]
        if len(rows) > 1:
            gold = [self.uses[number].senses[0] for number in rows]
            row |= {"gold_senses": len(set(gold)), **cluster_metrics(gold, self.labels[rows])}
            row |= {f"one_cluster_{name}": value for name, value in cluster_metrics(gold, [0] * len(rows)).items()}
        return row


def _principal_components(vectors: np.ndarray) -> np.ndarray:
    """Return each vector's place on the first two principal components, which know nothing of the clusters."""
    if len(vectors) < 3:
        return np.zeros((len(vectors), 2))
    # For identical vectors, the share of variance that PCA explains is 0 / 0. It is not used here.
    with np.errstate(invalid="ignore"):
        return PCA(n_components=2, svd_solver="randomized", random_state=0).fit_transform(vectors)


@dataclass(frozen=True)
class InduceResult(Result):
    """The senses that an `induce` job found for each target."""

    #: The name of the dataset.
    dataset: str
    #: The targets with their senses. Those that changed most come first.
    words: list[InducedWord]
    #: The table of `scores.tsv`, with a row for each word, in the same order.
    scores: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the result's tables by file stem."""
        uses = []
        inventory = []
        for word in self.words:
            for use, period, label in zip(word.uses, word.dates, word.labels.tolist(), strict=True):
                name = None if label == UNASSIGNED else word.senses[label].name
                run = INDUCED if name else None
                span = (use.text[use.start : use.end], use.start, use.end)
                uses.append((use.id, use.lemma, name, None, *span, use.text, use.document, use.year, run, period))
            for sense in word.senses:
                forms = ", ".join(f"{form} ×{count}" for form, count in sense.forms.most_common(5))
                inventory.append(
                    (word.lemma, sense.name, len(sense.uses), len(sense.documents), sense.stability, forms)
                )
        return {
            "senses": pd.DataFrame(uses, columns=TAGGED_COLUMNS).astype({"probability": float, "year": "Int64"}),
            "inventory": pd.DataFrame(inventory, columns=["lemma", "sense", "uses", "documents", "stability", "forms"]),
            "shares": self._shares(),
            "scores": self.scores,
        }

    def _shares(self) -> pd.DataFrame:
        """Return each sense's share of each period, with an interval that counts documents."""
        words = [word for word in self.words if word.senses and word.periods]
        rows = []
        for word, leaning in zip(words, estimate_leanings([word.by_document for word in words]), strict=True):
            documents = word.by_document
            counts = documents.by_period(documents.counts)
            totals = counts.sum(axis=1)
            shares = counts / np.where(totals > 0, totals, np.nan)[:, None]
            low, high = documents.intervals(shares, leaning)
            in_period = documents.documents() * word.has_documents
            with_sense = documents.by_period(documents.counts > 0) * word.has_documents
            for sense, period in np.ndindex(len(word.senses), len(word.periods)):
                at = period, sense
                names = word.lemma, word.periods[period], word.senses[sense].name
                sizes = in_period[period], with_sense[at]
                rows.append((*names, counts[at], totals[period], shares[at], low[at], high[at], *sizes))
        return pd.DataFrame(rows, columns=_SHARES)
