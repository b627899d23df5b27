"""A change job: index, score, threshold, evaluate."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from senseshift.change.alignment import Alignment
from senseshift.change.checks import look_at, look_at_vectors
from senseshift.change.controls import CONTROL_DEAL, Control, NoControl, Planted, Shuffled
from senseshift.change.evaluation import evaluate
from senseshift.change.evidence import gather_evidence
from senseshift.change.index import Index, index_corpus
from senseshift.change.measures import Measure
from senseshift.change.misfits import data_misfit, refuse_mixed_parts
from senseshift.change.model import ChangeModel
from senseshift.change.pretrained_vectors import Vectors
from senseshift.change.result import ChangeResult
from senseshift.change.scoring import Scored, Scorer, with_counts
from senseshift.change.shuffling import has_documents, shuffled
from senseshift.change.thresholds import Scores, Threshold
from senseshift.change.trajectories import with_trajectories
from senseshift.change.uses import Period
from senseshift.data.checks import Checks
from senseshift.data.types import ChangeDataset, Gold, UsageSample
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.workspace import Workspace

_FEW_TARGETS = 10
_COLUMNS = ["score", "changed", "is_target", "count_old", "count_new"]


@dataclass(frozen=True)
class ChangeJob:
    dataset: ChangeDataset
    model: ChangeModel
    threshold: Callable[[Scores], Threshold | float]
    control: Control
    #: Words with fewer uses in either period are scored, but not listed as discoveries.
    min_uses: NonNegativeInt
    adjust: Literal["none", "frequency"]
    alignment: Alignment | None = None
    measure: Measure | None = None
    trainer: Hardware | None = None

    def check(self, workspace: Workspace) -> Checks:
        refuse_mixed_parts(self._scorer, self.threshold, self.control)
        periods = self._periods(workspace)
        checks = look_at(self.dataset, periods, self.model.least_uses(), self.min_uses)
        notes = list(checks.notes)
        if misfit := data_misfit(self._scorer, self.control, periods, self.dataset.targets):
            return replace(checks, fault=misfit)
        if isinstance(self.model, Vectors):
            checks = replace(
                checks, tables={**checks.tables, **look_at_vectors(self.model.spaces, self.dataset.targets)}
            )
        try:
            notes += self._rehearse(periods, workspace)
        except InputError as error:
            return replace(checks, fault=str(error))
        indexes = [period for period in periods if isinstance(period, Index)]
        if indexes and not isinstance(self.control, NoControl) and not has_documents(indexes):
            notes.append("A period has too few documents to shuffle, so the control deals out long passages instead.")
        if indexes and self.model.by_use:
            notes.append("The encoder reads the corpus's tokens, with the case, punctuation and lemmas that they have.")
        if self.model.by_use and 0 < len(self.dataset.targets) < _FEW_TARGETS:
            notes.append("A threshold drawn from so few targets means little. Read the scores, or add stable words.")
        return replace(checks, notes=tuple(notes))

    def execute(self, workspace: Workspace) -> ChangeResult:
        real = periods = self._periods(workspace)
        targets, gold, scorer = self.dataset.targets, self.dataset.gold, self._scorer
        if isinstance(self.control, Planted):
            periods, gold = self.control.plant(real, workspace)
            targets = tuple(gold.binary)

        @functools.cache
        def score_deal(number: int) -> Scored:
            return scorer.score(shuffled(real, number, workspace), targets, workspace)

        scored = scorer.score(periods, targets, workspace)
        scores = Scores(
            self._flagged(scored.table, targets),
            self.model.by_use,
            workspace.seed,
            lambda number: score_deal(number).table,
        )
        found = self.threshold(scores)
        threshold = found if isinstance(found, Threshold) else Threshold(float(found), "a rule of the user's own")
        if not np.isfinite(threshold.value):
            raise InputError(f"The threshold came out as {threshold.value}. Choose another rule.")
        if isinstance(self.control, Shuffled):
            periods, gold = shuffled(real, CONTROL_DEAL, workspace), Gold()
            scored = score_deal(CONTROL_DEAL).on_scale_of(scored)
        table = threshold.decide(self._flagged(scored.table, targets))
        table = with_trajectories(table, periods, adjusted=self.adjust != "none")
        metrics = {"threshold": float(threshold.value)} | evaluate(table, targets, gold, self.control, workspace.seed)
        rows = _rows(table, targets, periods)
        discoveries = rows[rows["word"].isin(table.index[table["is_frequent"]])]
        return ChangeResult(
            dataset=self.dataset.name,
            periods=(periods[0].name, periods[-1].name),
            scores=rows,
            discoveries=discoveries,
            min_uses=self.min_uses,
            population=threshold.population,
            gold=gold,
            metrics=metrics,
            evidence=gather_evidence(rows, discoveries, periods, scored.spaces, self.min_uses, workspace.seed),
            folds="" if periods is real else fingerprint(periods, vars(gold)),
        )

    def _rehearse(self, real: Sequence[Period], workspace: Workspace) -> list[str]:
        """Every step but the training, so that what would fail after it fails now. Returns the model's notes."""
        periods, targets, scorer = real, self.dataset.targets, self._scorer
        if isinstance(self.control, Planted):
            periods, gold = self.control.plant(real, workspace)
            targets = tuple(gold.binary)

        def outline_deal(number: int) -> pd.DataFrame:
            return scorer.outline(shuffled(real, number, workspace), targets)

        outline = self._flagged(scorer.outline(periods, targets), targets)
        if isinstance(self.control, Shuffled):
            outline_deal(CONTROL_DEAL)
        # A user's own rule may be slow, or need real scores.
        if getattr(self.threshold, "func", self.threshold).__module__.startswith("senseshift."):
            self.threshold(Scores(outline, self.model.by_use, workspace.seed, outline_deal))
        return self.model.check(periods, targets, workspace, **scorer.groups())

    @property
    def _scorer(self) -> Scorer:
        return Scorer(self.model, self.alignment, self.measure, self.trainer, self.adjust)

    def _periods(self, workspace: Workspace) -> list[Period]:
        return [
            period if isinstance(period, UsageSample) else index_corpus(period, workspace.cache)
            for period in self.dataset.periods
        ]

    def _flagged(self, table: pd.DataFrame, targets: Sequence[str]) -> pd.DataFrame:
        rare = table[["count_old", "count_new"]].min(axis=1) < self.min_uses
        return table.assign(is_target=table.index.isin(targets), is_frequent=~rare)


def _rows(table: pd.DataFrame, targets: Sequence[str], periods: Sequence[Period]) -> pd.DataFrame:
    """Highest score first, then the targets that could not be scored."""
    table = table.sort_index().sort_values("score", ascending=False, kind="stable")
    table = with_counts(table.reindex([*table.index, *(word for word in targets if word not in table.index)]), periods)
    table["is_target"] = table.index.isin(targets)
    hidden = ["is_frequent", "distance"] if table["distance"].equals(table["score"]) else ["is_frequent"]
    table = table[[*_COLUMNS, *table.columns.drop([*_COLUMNS, *hidden])]]
    return table.astype(dict.fromkeys(_COLUMNS[1:], "Int64")).rename_axis("word").reset_index()
