"""The job of `change`, which scores each word, labels it by a threshold, and compares both with any gold."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from senseshift.change.alignment import Alignment
from senseshift.change.checks import check_data
from senseshift.change.controls import Control, Material, Planted
from senseshift.change.evidence.gathering import gather_evidence
from senseshift.change.listing import ranked, words_with_evidence
from senseshift.change.measures import Measure
from senseshift.change.model import ChangeModel
from senseshift.change.noise.testing import run_permutation_test
from senseshift.change.result import ChangeResult
from senseshift.change.scoring import ScoredWords, WordScorer, with_counts, with_trajectories
from senseshift.change.space import Space
from senseshift.change.thresholds import Rule, Scores, Threshold
from senseshift.change.turnover import turnover
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.rewriting import with_phrases
from senseshift.corpus.selecting import open_periods
from senseshift.corpus.shuffling import shuffled
from senseshift.corpus.units import has_documents
from senseshift.data.types import ChangeDataset, Gold
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.index.period import counts_side_by_side
from senseshift.stats.change_metrics import change_intervals, change_metrics, rank_correlation
from senseshift.task import Checks, ModelJob
from senseshift.workspace import Workspace

#: The first columns of `scores.tsv`.
_COLUMNS = ["score", "changed", "is_target", "count_old", "count_new"]
#: The metric that a search raises on planted change.
_OBJECTIVE = "average_precision"


@dataclass(frozen=True)
class ChangeJob(ModelJob):
    """Scores each word's change from the first period to the last, and labels it."""

    dataset: ChangeDataset
    model: ChangeModel
    threshold: Callable[[Scores], Threshold | float]
    control: Control
    #: Words with fewer uses in either period are scored, but not listed as discoveries.
    min_uses: NonNegativeInt
    #: With "frequency", a score says how far a word's distance lies above those of words of like frequency.
    adjust: Literal["none", "frequency"]
    alignment: Alignment | None = None
    measure: Measure | None = None
    trainer: Hardware | None = None

    def check(self, workspace: Workspace) -> Checks:
        """Describe the data, and find whatever would stop the job, without training."""
        if len(self.dataset.periods) < 2:
            raise InputError("dataset.periods needs two periods or more, as in [1790-1899,1900-2026].")
        scorer = self._scorer()
        real = self._real_material(workspace)
        periods = _with_target_phrases(real, workspace).periods
        checks = check_data(self.dataset, periods, self.model.least_uses(), self.min_uses)
        checks = replace(checks, tables={**checks.tables, **self.model.describe(real.targets)})
        # Take every step but the training, so that what would fail after it fails now.
        try:
            prepared, rescored = self._apply_control(real, workspace)
            outline = scorer.outline(prepared.periods, prepared.targets)
            if rescored:
                scorer.outline(rescored.periods, rescored.targets)
            if isinstance(self.threshold, Rule):
                self.threshold.check(self._scores_for_rule(outline, real, prepared.targets, scorer.outline, workspace))
            notes = self.model.check(prepared.periods, prepared.targets, workspace, **scorer.groups)
        except InputError as error:
            return replace(checks, fault=str(error))
        if self.control.kind and isinstance(real.periods[0], Index) and not all(map(has_documents, real.periods)):
            notes.append("A period has too few documents to shuffle, so a shuffle deals out long passages instead.")
        _, notes_on_judgments = self._judgments()
        return replace(checks, notes=(*checks.notes, *notes, *notes_on_judgments))

    def objective(self, workspace: Workspace) -> str:
        """Name the metric that a search may raise. Only a job on planted change has one, and others are refused."""
        if not isinstance(self.control, Planted):
            raise InputError("A search must not choose settings by the gold, which is test data. Add control=planted.")
        return _OBJECTIVE

    @staticmethod
    def objective_among(metrics: Mapping[str, float]) -> str | None:
        """Name the objective of a job on planted change, the only kind that knows its false discovery rate."""
        return _OBJECTIVE if {_OBJECTIVE, "false_discovery_rate"} <= metrics.keys() else None

    def execute(self, workspace: Workspace) -> ChangeResult:
        """Train the model, score and label each word, evaluate against the gold, and gather the page's evidence."""
        scorer = self._scorer()
        real = self._real_material(workspace)
        prepared, rescored = self._apply_control(real, workspace)

        def table_of(periods: Sequence[Period], targets: Sequence[str]) -> pd.DataFrame:
            return scorer.score(periods, targets, workspace).table

        def for_rule(scored: ScoredWords, material: Material) -> Scores:
            table = _with_documents(scored.table, material.periods)
            scores = self._scores_for_rule(table, real, material.targets, table_of, workspace)
            test = functools.partial(
                run_permutation_test, material.periods, scored.spaces, scored.table.index, self.model.by_use, workspace
            )
            return replace(scores, permutation_test=functools.cache(test))

        judgments, _ = self._judgments()
        scored = scorer.score(prepared.periods, prepared.targets, workspace)
        scores = for_rule(scored, prepared)
        threshold = self._find_threshold(scores)
        if rescored:
            scored = scorer.score(rescored.periods, rescored.targets, workspace).on_scale_of(scored)
            scores = for_rule(scored, rescored)
        periods, targets, gold = rescored or prepared
        table = with_trajectories(threshold.decide(scores), periods, adjusted=self.adjust != "none")
        metrics = {"threshold": threshold.value} | _evaluate(table, targets, gold, workspace.seed)
        if judgments:
            metrics |= _pair_metrics(scored.spaces, judgments)
        rows = _scores_table(table.drop(columns="distance") if self.adjust == "none" else table, targets, periods)
        discoveries = ranked(rows[rows["word"].isin(table.index[table["is_frequent"]])])
        turned = turnover(periods, self.min_uses, self.model.least_uses())
        listed = words_with_evidence(rows, discoveries, turned)
        return ChangeResult(
            dataset=self.dataset.name,
            periods=tuple(period.name for period in periods),
            scores=rows,
            discoveries=discoveries,
            min_uses=self.min_uses,
            threshold=threshold,
            gold=gold,
            control=self.control,
            turnover=turned if isinstance(periods[0], Index) else None,
            is_adjusted=self.adjust != "none",
            trainings=self.model.trainings(),
            evidence=gather_evidence(listed, periods, scored.spaces, self.min_uses, workspace.seed),
            counts=counts_side_by_side(periods),
            metrics={name: float(value) for name, value in (metrics | self.control.metrics(table, gold)).items()},
            folds=fingerprint(periods, vars(gold)) if self.control.kind else "",
            tags={"threshold_population": threshold.population, "threshold_test": threshold.units or "none"},
        )

    def _scorer(self) -> WordScorer:
        return WordScorer(self.model, self.alignment, self.measure, self.trainer, self.adjust)

    def _find_threshold(self, scores: Scores) -> Threshold:
        """Apply the job's rule to the scores, and return its cut. A user's rule may give a plain number."""
        found = self.threshold(scores)
        threshold = found if isinstance(found, Threshold) else Threshold(float(found), "a rule of the user's own")
        if not np.isfinite(threshold.value):
            raise InputError(f"The threshold came out as {threshold.value}. Choose another rule.")
        return threshold

    def _judgments(self) -> tuple[Mapping[tuple[str, str], float], list[str]]:
        """Return people's judgments of pairs of uses, if this job can be compared with them, and notes for the user.

        Nobody asked for that comparison, so a file that cannot be read gives a note and stops nothing.
        """
        if not self.model.by_use or self.control.kind:
            return {}, []
        try:
            return self.dataset.judgments(), []
        except InputError as error:
            return {}, [f"There is no pair_spearman. {error}"]

    def _real_material(self, workspace: Workspace) -> Material:
        """Open the dataset's periods, and return them with its targets and gold, unaltered by the control."""
        return Material(open_periods(self.dataset.periods, workspace.cache), self.dataset.targets, self.dataset.gold)

    def _apply_control(self, real: Material, workspace: Workspace) -> tuple[Material, Material | None]:
        """Return the material that sets the threshold, and any other that the control has it judge instead."""
        if self.control.kind:
            self._require_training()
        prepared = self.control.prepare(real, workspace)
        rescored = self.control.rescore(real, workspace)
        if self.control.kind and (rescored or prepared) is real:
            raise InputError("This control alters nothing. Write its method prepare or rescore.")
        return _with_target_phrases(prepared, workspace), rescored and _with_target_phrases(rescored, workspace)

    def _scores_for_rule(
        self,
        table: pd.DataFrame,
        real: Material,
        targets: Sequence[str],
        score: Callable[..., Any],
        workspace: Workspace,
    ) -> Scores:
        """Wrap a table of scores for a threshold's rule. `score` makes such a table if the rule asks for a shuffle."""

        @functools.cache
        def of_shuffle(number: int) -> pd.DataFrame:
            self._require_training()
            return score(with_phrases(shuffled(real.periods, number, workspace), targets, workspace.cache), targets)

        return Scores(self._with_flags(table, targets), self.model.by_use, workspace.seed, of_shuffle)

    def _require_training(self) -> None:
        """Raise an `InputError` if the model does not learn from the text, so that altering it would do nothing."""
        if not self.model.reads_periods:
            raise InputError("Controls and threshold=calibrated train on altered text, which model=vectors cannot do.")

    def _with_flags(self, table: pd.DataFrame, targets: Sequence[str]) -> pd.DataFrame:
        """Return a table of words with the columns `is_target` and `is_frequent`."""
        rare = table[["count_old", "count_new"]].min(axis=1) < self.min_uses
        return table.assign(is_target=table.index.isin(targets), is_frequent=~rare)


def _with_target_phrases(material: Material, workspace: Workspace) -> Material:
    """Return the material with each target of several words joined into one token of its text."""
    return material._replace(periods=with_phrases(material.periods, material.targets, workspace.cache))


def _evaluate(table: pd.DataFrame, targets: Sequence[str], gold: Gold, seed: int) -> dict[str, float]:
    """Return the metrics of a table of labelled words: against the gold, and of the scores themselves."""
    scores = table["score"].to_dict()
    changed = table["changed"].to_dict()
    metrics = {
        "coverage": sum(word in scores for word in targets) / len(targets) if targets else 1.0,
        **change_metrics(scores, changed, gold),
        **change_intervals(scores, changed, gold, seed),
        "scored_words": len(table),
        "changed_share": table["changed"].mean(),
        "score_mean": table["score"].mean(),
        "score_std": table["score"].std(ddof=0),
    }
    frequency = (table["count_old"] + table["count_new"]).dropna()
    if (correlation := rank_correlation(table["score"][frequency.index], frequency)) is not None:
        metrics["frequency_spearman"] = correlation
    return metrics


def _pair_metrics(spaces: Sequence[Space], judgments: Mapping[tuple[str, str], float]) -> dict[str, float]:
    """Return how well the cosine of two uses ranks the pairs that people judged, over all words, and their number."""
    vectors = {
        name: vector / max(np.linalg.norm(vector), 1e-12)
        for space in spaces
        for names, uses in zip(space.ids or (), space.vectors, strict=False)
        for name, vector in zip(names, uses, strict=True)
    }
    pairs = [pair for pair in judgments if pair[0] in vectors and pair[1] in vectors]
    cosines = [vectors[one] @ vectors[other] for one, other in pairs]
    correlation = rank_correlation(cosines, [judgments[pair] for pair in pairs])
    return {} if correlation is None else {"pair_spearman": correlation, "judged_pairs": len(pairs)}


def _with_documents(table: pd.DataFrame, periods: Sequence[Period]) -> pd.DataFrame:
    """Return a table of words with the number of documents that hold each in the first and the last period."""
    for name, period in (("documents_old", periods[0]), ("documents_new", periods[-1])):
        documents = period.document_frequencies.astype("Int64")
        table = table.assign(**{name: documents.reindex(table.index, fill_value=0 if len(documents) else None)})
    return table


def _scores_table(table: pd.DataFrame, targets: Sequence[str], periods: Sequence[Period]) -> pd.DataFrame:
    """Return the table of `scores.tsv`: the labelled words by falling score, then the targets that have no score."""
    table = table.sort_index().sort_values("score", ascending=False, kind="stable")
    unscored = [word for word in targets if word not in table.index]
    table = with_counts(table.reindex([*table.index, *unscored]), periods)
    table = _with_documents(table, periods).assign(is_target=table.index.isin(targets))
    table = table[[*_COLUMNS, *table.columns.drop([*_COLUMNS, "is_frequent"])]]
    return table.astype(dict.fromkeys(_COLUMNS[1:], "Int64")).rename_axis("word").reset_index()
