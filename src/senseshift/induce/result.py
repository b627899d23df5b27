"""What an induction found, word by word and as tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from senseshift.data.labels.origin import INDUCED, TAGGED_COLUMNS
from senseshift.data.types import Usage
from senseshift.induce.clustering import UNASSIGNED, Points
from senseshift.induce.naming import name_senses
from senseshift.induce.senses import Senses
from senseshift.stats.document_counts import DocumentCounts, number_documents
from senseshift.stats.leaning import estimate_leanings
from senseshift.stats.sense_metrics import cluster_metrics, jensen_shannon
from senseshift.task import Result

#: A period with fewer uses that have a sense is no end of a word's change.
LEAST_IN_PERIOD = 5
_TYPICAL = 3
_SHARES = ["lemma", "period", "sense", "count", "uses", "share", "low", "high", "documents", "sense_documents"]


@dataclass(frozen=True)
class Sense:
    """One cluster, as a reader meets it."""

    name: str
    uses: list[Usage]
    stability: float
    #: Those nearest to its centre, from different documents.
    typical: list[Usage]

    @property
    def forms(self) -> Counter[str]:
        return Counter(use.text[use.start : use.end] for use in self.uses)

    @property
    def documents(self) -> Counter[str]:
        return Counter(use.document for use in self.uses if use.document)


@dataclass(frozen=True)
class Word:
    """One target with its senses."""

    lemma: str
    uses: Sequence[Usage]
    #: For each use: its period, its place among `senses` or `UNASSIGNED`, and its place in a plane.
    dates: Sequence[str]
    labels: np.ndarray
    places: np.ndarray
    senses: list[Sense]
    periods: Sequence[str]

    @classmethod
    def of(
        cls,
        uses: Sequence[Usage],
        dates: Sequence[str],
        periods: Sequence[str],
        points: Points,
        found: Senses,
        usual: Counter[str],
    ) -> "Word":
        senses = []
        for number, name in enumerate(name_senses(uses, found.labels, points.sources, usual)):
            rows = np.flatnonzero(found.labels == number)
            likeness = (points.similarities * points.independent)[np.ix_(rows, rows)].sum(axis=1)
            central = rows[np.argsort(-likeness, kind="stable")]
            typical = central[np.sort(np.unique(points.sources[central], return_index=True)[1])[:_TYPICAL]]
            members, shown = ([uses[row] for row in some.tolist()] for some in (rows, typical))
            senses.append(Sense(name, members, found.stability[number], shown))
        return cls(uses[0].lemma, uses, dates, found.labels, _plane(points.vectors), senses, periods)

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        """By period, the uses of each sense."""
        dates, has_sense = np.array(self.dates), self.labels != UNASSIGNED
        return {
            period: np.bincount(self.labels[has_sense & (dates == period)], minlength=len(self.senses))
            for period in self.periods
        }

    @cached_property
    def by_document(self) -> DocumentCounts:
        """The uses that have a sense and a period, counted by document."""
        period = pd.Index(self.periods).get_indexer(self.dates)
        named = pd.factorize(np.array([use.document for use in self.uses], object))[0]
        document = number_documents(named, np.array([use.year for use in self.uses], float))
        counted = (period >= 0) & (self.labels != UNASSIGNED)
        sizes = len(self.periods), len(self.senses)
        return DocumentCounts.tally(period[counted], document[counted], self.labels[counted], *sizes)

    @property
    def has_documents(self) -> bool:
        """Whether its uses name their documents. If not, each use counts as one."""
        return any(use.document for use in self.uses)

    @cached_property
    def summary(self) -> dict[str, object]:
        """Its row of `scores.tsv`. Against gold, the unassigned uses count as one more cluster."""
        row: dict[str, object] = {"word": self.lemma, "score": np.nan, "old": None, "new": None}
        if len(ends := [period for period, counts in self.counts.items() if counts.sum() >= LEAST_IN_PERIOD]) > 1:
            row |= {"score": jensen_shannon(self.counts[ends[0]], self.counts[ends[-1]])}
            row |= {"old": ends[0], "new": ends[-1]}
        row |= {"senses": len(self.senses), "uses": len(self.uses), "unassigned": (self.labels == UNASSIGNED).sum()}
        if len(rows := [number for number, use in enumerate(self.uses) if use.senses]) > 1:
            gold = [self.uses[number].senses[0] for number in rows]
            row |= {"gold_senses": len(set(gold)), **cluster_metrics(gold, self.labels[rows])}
            row |= {f"one_cluster_{name}": value for name, value in cluster_metrics(gold, [0] * len(rows)).items()}
        return row


def _plane(vectors: np.ndarray) -> np.ndarray:
    """The first two principal components, which know nothing of the clusters."""
    from sklearn.utils.extmath import randomized_svd

    if len(vectors) < 3:
        return np.zeros((len(vectors), 2))
    left, values, _ = randomized_svd(vectors - vectors.mean(axis=0), 2, random_state=0)
    return left * values


@dataclass(frozen=True)
class InduceResult(Result):
    """The senses of each target."""

    dataset: str
    #: Those that changed most come first.
    words: list[Word]
    scores: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the result's tables by file stem."""
        uses, inventory = [], []
        for word in self.words:
            for use, period, label in zip(word.uses, word.dates, word.labels.tolist(), strict=True):
                name, run = (None, None) if label == UNASSIGNED else (word.senses[label].name, INDUCED)
                place = use.text[use.start : use.end], use.start, use.end, use.text, use.document, use.year
                uses.append((use.id, use.lemma, name, None, *place, run, period))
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
