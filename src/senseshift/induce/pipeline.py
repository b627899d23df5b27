"""An induction job: sample, encode, cluster, name, evaluate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from senseshift.corpus.period import Period
from senseshift.corpus.reading import open_periods
from senseshift.corpus.reference import Reference
from senseshift.data.types import ChangeDataset, Gold
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError, did_you_mean, first_few
from senseshift.index.period import counts_side_by_side
from senseshift.induce.capacity import require_memory
from senseshift.induce.clustering import Clustering
from senseshift.induce.model import UseModel
from senseshift.induce.result import InduceResult, Word
from senseshift.induce.sampling import Sample, draw_sample
from senseshift.induce.senses import LEAST_USES, find_senses
from senseshift.stats.change_metrics import change_intervals, change_metrics
from senseshift.task import Checks, ModelJob
from senseshift.workspace import Workspace

_AGAINST_GOLD = ("ari", "bcubed_f1", "one_cluster_ari", "one_cluster_bcubed_f1")
_RANKING = ("spearman", "average_precision")
#: With fewer uses, a rare sense is easily missed.
_FEW_USES = 20


@dataclass(frozen=True)
class InduceJob(ModelJob):
    """Clusters the uses of each target into senses."""

    dataset: ChangeDataset
    model: UseModel
    clustering: Clustering
    max_uses: Annotated[int, Field(ge=LEAST_USES)] | Literal["auto"]
    #: A cluster with less of its word's uses is set aside.
    min_share: Annotated[float, Field(ge=0, le=0.5)]
    trainer: Hardware | None = None

    def check(self, workspace: Workspace) -> Checks:
        """Describe the sample, and refuse one that is too small to cluster or too large for the memory."""
        periods, sample = self._sample(workspace)
        notes = [*self.dataset.notes, *(note for period in periods for note in period.notes)]
        tables = {"Periods": pd.DataFrame([period.describe() for period in periods]), "Sample": _described(sample)}
        notes += _thinning(sample, periods) if self.max_uses == "auto" else []
        notes += _scarcity(self.dataset.targets, sample, periods)
        try:
            if all(len(uses) < LEAST_USES for uses in sample.words.values()):
                raise InputError(f"No target has the {LEAST_USES} uses that clustering needs. {notes[-1]}")
            require_memory(sample.words, self.clustering)
            notes += self.model.check(sample.words, Reference.of(periods), periods[0].has_text, workspace)
        except InputError as error:
            return Checks(tables, tuple(notes), str(error))
        return Checks(tables, tuple(notes))

    def execute(self, workspace: Workspace) -> InduceResult:
        periods, sample = self._sample(workspace)
        reference, words = Reference.of(periods), {}
        assert self.trainer
        for lemma, points in self.model.points(sample.words, reference, periods[0].has_text, self.trainer, workspace):
            found = find_senses(points, self.clustering, self.min_share, workspace.seed)
            uses, dates = sample.words[lemma], sample.dates[lemma]
            words[lemma] = Word.of(uses, dates, sample.periods, points, found, reference.counts)
        scores = pd.DataFrame(word.summary for word in words.values())
        scores = scores.sort_values("score", ascending=False, kind="stable", ignore_index=True)
        if self.dataset.gold.graded:
            scores["gold"] = scores["word"].map(self.dataset.gold.graded)
        ranked = [words[lemma] for lemma in scores["word"]]
        metrics = _metrics(scores, self.dataset.gold, workspace.seed)
        metrics["coverage"] = (scores["senses"] > 0).sum() / len(self.dataset.targets)
        if stabilities := [sense.stability for word in ranked for sense in word.senses]:
            metrics["stability_mean"] = float(np.mean(stabilities))
        return InduceResult(self.dataset.name, ranked, scores, metrics={k: float(v) for k, v in metrics.items()})

    def _sample(self, workspace: Workspace) -> tuple[list[Period], Sample]:
        if not self.dataset.targets:
            raise InputError("Name the words whose senses you want, as in 'dataset.targets=[gare,tout de suite]'.")
        periods = open_periods(self.dataset.periods, workspace.cache)
        return periods, draw_sample(periods, self.dataset.targets, self.max_uses, workspace.seed)


def _described(sample: Sample) -> pd.DataFrame:
    rows = []
    for word, uses in sample.words.items():
        dates = Counter(sample.dates[word])
        row = {"target": word, "uses": len(uses), "documents": len({use.document for use in uses} - {None})}
        rows.append(row | {f"in {period}": dates[period] for period in sample.periods})
    return pd.DataFrame(rows)


def _thinning(sample: Sample, periods: Sequence[Period]) -> list[str]:
    """Say which words of a table were too large to take whole. A corpus is always sampled."""
    if periods[0].has_text:
        return []
    rows = counts_side_by_side(periods).sum(axis=1)
    thinned = [
        f"{len(uses):,} of the {rows[word]:,} uses of {word}"
        for word, uses in sample.words.items()
        if len(uses) < rows[word]
    ]
    return [f"Only a sample gets senses: {first_few(thinned)}. max_uses sets its size."] if thinned else []


def _scarcity(targets: Sequence[str], sample: Sample, periods: Sequence[Period]) -> list[str]:
    sizes, notes = {word: len(uses) for word, uses in sample.words.items()}, []
    if few := [word for word, size in sizes.items() if LEAST_USES <= size < _FEW_USES]:
        notes.append(f"With under {_FEW_USES} uses, the senses of {first_few(few)} are a rough guess.")
    if rare := [word for word in targets if sizes.get(word, 0) < LEAST_USES]:
        known = {word for period in periods for word in period.frequencies.index} - {rare[0]}
        listed = first_few([f"{word} ×{sizes.get(word, 0)}" for word in rare])
        notes.append(f"Too few uses to get senses: {listed}.{did_you_mean(rare[0], known)}")
    return notes


def _metrics(scores: pd.DataFrame, gold: Gold, seed: int) -> dict[str, float]:
    """Each word counts once, however many uses it has."""
    metrics = {name: scores[name].mean() for name in _AGAINST_GOLD if name in scores}
    if changes := scores.set_index("word")["score"].dropna().to_dict():
        ranking = change_metrics(changes, {}, gold) | change_intervals(changes, {}, gold, seed)
        metrics |= {name: value for name, value in ranking.items() if name.startswith(_RANKING)}
        metrics["score_mean"] = scores["score"].mean()
    metrics |= {"words": len(scores), "uses": scores["uses"].sum(), "senses_mean": scores["senses"].mean()}
    return metrics | {"unassigned_share": scores["unassigned"].sum() / scores["uses"].sum()}
