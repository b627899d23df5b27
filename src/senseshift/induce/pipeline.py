"""The job of `induce`, which samples each target's uses, encodes and clusters them, and evaluates the senses."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.reference import Reference
from senseshift.corpus.selecting import open_periods
from senseshift.data.types import ChangeDataset, Gold, Usage, UsageSample
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError, did_you_mean, first_few
from senseshift.index.period import counts_side_by_side
from senseshift.induce.capacity import require_memory
from senseshift.induce.clustering import Clustering
from senseshift.induce.model import UseModel
from senseshift.induce.result import InducedWord, InduceResult
from senseshift.induce.sampling import draw_sample, notes_on_cutting, uses_by_word
from senseshift.induce.senses import LEAST_USES, find_senses
from senseshift.stats.change_metrics import change_intervals, change_metrics
from senseshift.task import Checks, ModelJob
from senseshift.workspace import Workspace

#: The metrics that compare a word's clusters with its gold senses.
_AGAINST_GOLD = ("ari", "bcubed_f1", "one_cluster_ari", "one_cluster_bcubed_f1")
#: The metrics that compare the words' change scores with the gold.
_RANKING = ("spearman", "average_precision")
#: With fewer uses than this, a rare sense is easily missed.
_FEW_USES = 20


@dataclass(frozen=True)
class InduceJob(ModelJob):
    """Clusters the uses of each target into senses."""

    dataset: ChangeDataset
    model: UseModel
    clustering: Clustering
    #: The most uses of each word that are clustered. "auto" takes fewer of a corpus than of a table.
    max_uses: Annotated[int, Field(ge=LEAST_USES)] | Literal["auto"]
    #: A cluster with a smaller share of its word's uses is left unassigned.
    min_share: Annotated[float, Field(ge=0, le=0.5)]
    trainer: Hardware | None = None

    def check(self, workspace: Workspace) -> Checks:
        """Describe the sample, and refuse one that is too small to cluster or too large for the memory."""
        periods, sample = self._sample(workspace)
        sampled = uses_by_word(sample, self.dataset.targets)
        notes = [*self.dataset.notes, *(note for period in periods for note in period.notes)]
        notes += notes_on_cutting(periods)
        tables = {
            "Periods": pd.DataFrame([period.describe() for period in periods]),
            "Sample": _sample_table(sampled, _period_names(sample)),
        }
        if self.max_uses == "auto":
            notes += _notes_on_large_words(sampled, periods)
        notes += _notes_on_rare_words(self.dataset.targets, sampled, periods)
        try:
            if all(len(uses) < LEAST_USES for uses in sampled.values()):
                raise InputError(f"No target has the {LEAST_USES} uses that clustering needs. {notes[-1]}")
            require_memory(sampled, self.clustering)
            notes += self.model.check(sampled, Reference.of(periods), isinstance(periods[0], Index), workspace)
        except InputError as error:
            return Checks(tables, tuple(notes), str(error))
        return Checks(tables, tuple(notes))

    def execute(self, workspace: Workspace) -> InduceResult:
        """Find and name the senses of each target, score each word's change, and compare both with any gold."""
        periods, sample = self._sample(workspace)
        sampled = uses_by_word(sample, self.dataset.targets)
        reference = Reference.of(periods)
        words = {}
        assert self.trainer
        for lemma, points in self.model.points(
            sampled, reference, isinstance(periods[0], Index), self.trainer, workspace
        ):
            found = find_senses(points, self.clustering, self.min_share, workspace.seed)
            uses = sampled[lemma]
            dates = [use.period or "" for use in uses]
            words[lemma] = InducedWord.of(uses, dates, _period_names(sample), points, found, reference.counts)
        scores = pd.DataFrame(word.summary for word in words.values())
        scores = scores.sort_values("score", ascending=False, kind="stable", ignore_index=True)
        if self.dataset.gold.graded:
            scores["gold"] = scores["word"].map(self.dataset.gold.graded)
        ranked = [words[lemma] for lemma in scores["word"]]
        metrics = _metrics(scores, self.dataset.gold, workspace.seed)
        metrics["coverage"] = (scores["senses"] > 0).sum() / len(self.dataset.targets)
        if stabilities := [sense.stability for word in ranked for sense in word.senses]:
            metrics["stability_mean"] = float(np.mean(stabilities))
        metrics = {name: float(value) for name, value in metrics.items()}
        return InduceResult(self.dataset.name, ranked, scores, metrics=metrics)

    def _sample(self, workspace: Workspace) -> tuple[list[Period], list[UsageSample]]:
        """Open the dataset's periods, and return them with the uses that will be clustered."""
        if not self.dataset.targets:
            raise InputError("Name the words whose senses you want, as in 'dataset.targets=[gare,tout de suite]'.")
        periods = open_periods(self.dataset.periods, workspace.cache)
        return periods, draw_sample(periods, self.dataset.targets, self.max_uses, workspace.seed)


def _period_names(sample: Sequence[UsageSample]) -> list[str]:
    """Return the names of the sample's periods, oldest first."""
    return [period.name for period in sample if period.name]


def _sample_table(sampled: Mapping[str, Sequence[Usage]], periods: Sequence[str]) -> pd.DataFrame:
    """Return a row for each target, with its sampled uses, their documents, and its uses in each period."""
    rows = []
    for word, uses in sampled.items():
        dates = Counter(use.period for use in uses)
        row = {"target": word, "uses": len(uses), "documents": len({use.document for use in uses} - {None})}
        rows.append(row | {f"in {period}": dates[period] for period in periods})
    return pd.DataFrame(rows)


def _notes_on_large_words(sampled: Mapping[str, Sequence[Usage]], periods: Sequence[Period]) -> list[str]:
    """Return a note on a table's words that had too many uses to take whole. A corpus, always sampled, gets none."""
    if isinstance(periods[0], Index):
        return []
    rows = counts_side_by_side(periods).sum(axis=1)
    thinned = [
        f"{len(uses):,} of the {rows[word]:,} uses of {word}"
        for word, uses in sampled.items()
        if len(uses) < rows[word]
    ]
    return [f"Only a sample gets senses: {first_few(thinned)}. max_uses sets its size."] if thinned else []


def _notes_on_rare_words(
    targets: Sequence[str], sampled: Mapping[str, Sequence[Usage]], periods: Sequence[Period]
) -> list[str]:
    """Return notes on the targets that have few uses, or too few to be clustered."""
    sizes = {word: len(uses) for word, uses in sampled.items()}
    notes = []
    if few := [word for word, size in sizes.items() if LEAST_USES <= size < _FEW_USES]:
        notes.append(f"With under {_FEW_USES} uses, the senses of {first_few(few)} are a rough guess.")
    if rare := [word for word in targets if sizes.get(word, 0) < LEAST_USES]:
        known = {word for period in periods for word in period.frequencies.index} - {rare[0]}
        listed = first_few([f"{word} ×{sizes.get(word, 0)}" for word in rare])
        notes.append(f"Too few uses to get senses: {listed}.{did_you_mean(rare[0], known)}")
    return notes


def _metrics(scores: pd.DataFrame, gold: Gold, seed: int) -> dict[str, float]:
    """Return the run's metrics from its table of words. In a mean, each word counts once, however many uses it has."""
    metrics = {name: scores[name].mean() for name in _AGAINST_GOLD if name in scores}
    if changes := scores.set_index("word")["score"].dropna().to_dict():
        ranking = change_metrics(changes, {}, gold) | change_intervals(changes, {}, gold, seed)
        metrics |= {name: value for name, value in ranking.items() if name.startswith(_RANKING)}
        metrics["score_mean"] = scores["score"].mean()
    metrics |= {"words": len(scores), "uses": scores["uses"].sum(), "senses_mean": scores["senses"].mean()}
    return metrics | {"unassigned_share": scores["unassigned"].sum() / scores["uses"].sum()}
