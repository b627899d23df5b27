"""The job of `induce`, which samples each target's uses, encodes and clusters them, and evaluates the senses."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.reference import Reference
from senseshift.corpus.selecting import open_periods
from senseshift.corpus.units import notes_on_units, unit_name
from senseshift.corpus.words.found import FoundWords, find_words
from senseshift.data.readers.unlabelled_uses import TableOfUses
from senseshift.data.types import ChangeDataset, Gold, Usage, UsageSample
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError, did_you_mean, first_few
from senseshift.index.period import counts_side_by_side
from senseshift.induce.binary import binary_change
from senseshift.induce.capacity import require_memory
from senseshift.induce.clustering import Clustering, Points
from senseshift.induce.events import find_events
from senseshift.induce.model import UseModel
from senseshift.induce.periods import Origins, Periods, unit_of
from senseshift.induce.result import InduceResult
from senseshift.induce.sampling import draw_sample, notes_on_cutting, periods_of, uses_beyond, uses_by_word
from senseshift.induce.senses import LEAST_USES, assign_rest, find_senses, sources_of, split_by_period
from senseshift.induce.word import InducedWord
from senseshift.stats.change_metrics import change_intervals, change_metrics
from senseshift.task import Checks, ModelJob
from senseshift.workspace import Workspace

#: The metrics that compare a word's clusters with its gold senses.
_AGAINST_GOLD = ("ari", "bcubed_f1", "one_cluster_ari", "one_cluster_bcubed_f1")
#: With fewer uses than this, a rare sense is easily missed.
_FEW_USES = 20
#: How often the senses are shuffled among the uses, for the Spearman that their number alone earns.
_SHUFFLES = 100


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
    #: Whether each use that is left without a sense gets the nearest, as do a table's or a graph's beyond `max_uses`.
    assign_all: bool = False
    trainer: Hardware | None = None

    def check(self, workspace: Workspace) -> Checks:
        """Describe the sample, and refuse one that is too small to cluster or too large for the memory."""
        found, periods, sampled = self.sample(workspace)
        texts = found.unmerged
        notes = [*self.dataset.notes, *(note for period in texts for note in period.notes), *found.notes]
        notes += [*notes_on_units(texts), *notes_on_cutting(texts)]
        described = pd.DataFrame([period.describe() for period in texts])
        tables = {"Groups": described.rename(columns={"period": "group"})} if periods.by else {"Periods": described}
        tables["Sample"] = _sample_table(sampled, periods.names)
        if self.assign_all:
            notes += _notes_on_further_uses(self._further_uses(found, sampled, workspace), texts)
        elif self.max_uses == "auto":
            notes += _notes_on_large_words(sampled, texts)
        notes += _notes_on_rare_words(found.targets, sampled, texts)
        try:
            if all(len(uses) < (1 if self.assign_all else LEAST_USES) for uses in sampled.values()):
                raise InputError(f"No target has the {LEAST_USES} uses that clustering needs. {notes[-1]}")
            require_memory(sampled, self.clustering)
            notes += self.model.check(sampled, Reference.of(texts), isinstance(texts[0], Index), workspace)
        except InputError as error:
            return Checks(tables, tuple(notes), str(error))
        return Checks(tables, tuple(notes))

    def execute(self, workspace: Workspace) -> InduceResult:
        """Find and name the senses of each target, score and test their changes, and compare them with any gold."""
        found, periods, sampled = self.sample(workspace)
        texts = found.unmerged
        reference = Reference.of(texts)
        assert self.trainer
        further = self._further_uses(found, sampled, workspace) if self.assign_all else {}
        # A word whose uses are all outside the periods has no sample, and one of them stands in for it.
        sampled |= {word: [uses.pop(0)] for word, uses in further.items() if word not in sampled}
        encoded = self.model.points(sampled, reference, isinstance(texts[0], Index), self.trainer, workspace, further)
        words = {
            lemma: self.induce(sampled[lemma], periods, points, reference, workspace.seed, further.get(lemma, ()))
            for lemma, points in encoded
        }
        scores = pd.DataFrame(word.summary for word in words.values())
        scores = scores.sort_values("score", ascending=False, kind="stable", ignore_index=True)
        binary = {lemma: label for lemma in scores["word"] if (label := binary_change(words[lemma]))}
        changed = scores["word"].map({lemma: int(label.changed) for lemma, label in binary.items()})
        # As in `change`, a word with a score and too few units to test is not changed.
        scores.insert(2, "changed", changed.fillna(0).where(scores["score"].notna()).astype("Int64"))
        if found.gold.graded:
            scores["gold"] = scores["word"].map(found.gold.graded)
        ranked = [words[lemma] for lemma in scores["word"]]
        events = find_events(ranked)
        metrics = _metrics(scores, found.gold, workspace.seed)
        metrics["coverage"] = (scores["senses"] > 0).sum() / len(found.targets)
        metrics["words_with_event"] = len({event.lemma for event in events})
        stabilities = pd.Series([sense.stability for word in ranked for sense in word.senses], dtype=float)
        if stabilities.notna().any():
            metrics["stability_mean"] = stabilities.mean()
        if "spearman" in metrics:
            metrics["shuffled_spearman"] = shuffled_spearman(ranked, found.gold, workspace.seed)
        return InduceResult(
            dataset=self.dataset.name,
            periods=periods,
            units=_name_units(texts, sampled),
            words=ranked,
            scores=scores,
            events=events,
            binary=binary,
            forms=found.forms,
            likely_forms=found.likely,
            metrics={name: float(value) for name, value in metrics.items()},
        )

    def induce(
        self,
        uses: Sequence[Usage],
        periods: Periods,
        points: Points,
        reference: Reference,
        seed: int,
        further: Sequence[Usage] = (),
    ) -> InducedWord:
        """Cluster one word's encoded uses, split the clusters whose periods differ, and name the senses.

        `points` holds the `further` uses too, which are not clustered but join the senses afterwards.
        """
        sample = replace(points, vectors=points.vectors[: len(uses)], sources=sources_of(uses))
        clusters = find_senses(sample, self.clustering, self.min_share, seed)
        clusters = split_by_period(clusters, sample, Origins.of(uses, periods), self.clustering, self.min_share, seed)
        if self.assign_all:
            clusters = assign_rest(clusters, points)
        every = [*uses, *further]
        return InducedWord.of(every, Origins.of(every, periods), points, clusters, reference.counts)

    def sample(self, workspace: Workspace) -> tuple[FoundWords, Periods, dict[str, list[Usage]]]:
        """Find the targets in the dataset, and return them with the periods and with the uses to cluster, by word."""
        if not self.dataset.targets:
            raise InputError("Name the words whose senses you want, as in 'dataset.targets=[gare,tout de suite]'.")
        found = find_words(self.dataset, open_periods(self.dataset.periods, workspace.cache), workspace.cache)
        sample = draw_sample(found.unmerged, found.targets, self.max_uses, workspace.seed)
        return found, periods_of(found.unmerged, sample, self.dataset.by), uses_by_word(sample, found.targets)

    def _further_uses(
        self, found: FoundWords, sampled: Mapping[str, Sequence[Usage]], workspace: Workspace
    ) -> dict[str, list[Usage]]:
        """Return the uses of a table or a usage graph that the sample lacks, by word. A corpus gives none."""
        if isinstance(found.unmerged[0], Index):
            return {}
        samples = uses_beyond(sampled, found.unmerged, workspace.seed)
        if isinstance(self.dataset, TableOfUses):
            left_out = UsageSample("", self.dataset.left_out)
            # Like the others, they take the name of the target whose form they are.
            renamed = find_words(self.dataset, [*found.texts, left_out], workspace.cache).unmerged[-1]
            samples.append(UsageSample("", tuple(renamed.uses(found.targets, None, workspace.seed))))
        return uses_by_word(samples, found.targets)


def _name_units(texts: Sequence[Period], sampled: Mapping[str, Sequence[Usage]]) -> str:
    """Return what the tests count, in the plural. A table's reader names its larger units in the checks."""
    uses = (use for own in sampled.values() for use in own)
    if isinstance(texts[0], Index) or all(unit_of(use) == use.document for use in uses):
        return unit_name(texts)
    return "sources"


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


def _notes_on_further_uses(further: Mapping[str, Sequence[Usage]], periods: Sequence[Period]) -> list[str]:
    """Return a note on which uses `assign_all` gives a sense besides those that are clustered."""
    if isinstance(periods[0], Index):
        return ["Of a corpus, assign_all gives a sense to the sampled uses. For all uses, run it on a concordance."]
    count = sum(map(len, further.values()))
    return [f"Uses that are not clustered, and get the nearest sense: {count:,}."] if count else []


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
        notes.append(f"Too few uses to tell senses apart: {listed}.{did_you_mean(rare[0], known)}")
    return notes


def _metrics(scores: pd.DataFrame, gold: Gold, seed: int) -> dict[str, float]:
    """Return the run's metrics from its table of words. In a mean, each word counts once, however many uses it has."""
    metrics = {name: scores[name].mean() for name in _AGAINST_GOLD if name in scores}
    if changes := scores.set_index("word")["score"].dropna().to_dict():
        changed = scores.set_index("word")["changed"].dropna().astype(bool).to_dict()
        metrics |= change_metrics(changes, changed, gold) | change_intervals(changes, changed, gold, seed)
        metrics |= {"score_mean": scores["score"].mean(), "changed_share": np.mean(list(changed.values()))}
    metrics |= {"words": len(scores), "uses": scores["uses"].sum(), "senses_mean": scores["senses"].mean()}
    return metrics | {"unassigned_share": scores["unassigned"].sum() / scores["uses"].sum()}


def shuffled_spearman(words: Sequence[InducedWord], gold: Gold, seed: int) -> float:
    """Return the mean Spearman that the scores get when each word's senses are shuffled among its uses.

    A word with more senses scores higher by chance, and also tends to have changed more. This is what that earns.
    """
    rng = np.random.default_rng(seed)
    correlations = []
    for _ in range(_SHUFFLES):
        changes = {word.lemma: word.shuffled(rng).change for word in words}
        scores = {lemma: change.score for lemma, change in changes.items() if change}
        correlations.append(change_metrics(scores, {}, gold).get("spearman", 0))
    return float(np.mean(correlations))
