"""The job of `change`, which scores each word, labels it by a threshold, and compares both with any gold."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from senseshift.cache import Cache
from senseshift.change import findings
from senseshift.change.alignment import Alignment
from senseshift.change.answers import SharedTaskAnswers
from senseshift.change.checks import check_data
from senseshift.change.controls import Control, Material, Planted, without_history
from senseshift.change.dating.search import require_years_to_search, too_few_works_to_search
from senseshift.change.dating.sides import outer_thirds
from senseshift.change.dating.years import Dates, date_words, year_between
from senseshift.change.evidence.gathering import gather_evidence
from senseshift.change.listing import words_with_evidence
from senseshift.change.measures import Measure
from senseshift.change.model import ChangeModel
from senseshift.change.noise.testing import run_permutation_test
from senseshift.change.pairs.table import pair_metrics, pairs_table
from senseshift.change.result import ChangeResult
from senseshift.change.scoring import ScoredWords, WordScorer, with_trajectories
from senseshift.change.spellings.finding import find_spellings
from senseshift.change.thresholds import Rule, Scores, Threshold
from senseshift.change.turnover import turnover
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.selecting import dated_part, open_periods
from senseshift.corpus.units import is_undivided, too_few_works
from senseshift.corpus.words.found import FoundWords, find_words
from senseshift.data.periods import YearSpan
from senseshift.data.types import ChangeDataset, Gold
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.stats.change_metrics import change_intervals, change_metrics, rank_correlation
from senseshift.task import Checks, ModelJob
from senseshift.workspace import Workspace

#: What stands for the periods in a search over years, where each word has its own two sides.
_SIDES = ("before", "after")
#: The metric that a search raises on planted change.
_OBJECTIVE = "average_precision"


class LabelledWords(NamedTuple):
    """What a job has decided about the words, before it makes its tables and gathers evidence."""

    #: What was judged.
    material: Material
    scored: ScoredWords
    threshold: Threshold
    #: A row for each scored word, with `changed` and, if the job dates, the changed words' years.
    table: pd.DataFrame
    dates: Dates | None
    #: Whether the works were too few for the threshold's test, so that no word is flagged.
    too_few_works: bool


@dataclass(frozen=True)
class ChangeJob(ModelJob):
    """Scores each word's change from the first period to the last, labels it, and dates it if it can.

    A dataset with only one period is a span of years, which is searched for the year at which each word differs most.
    """

    dataset: ChangeDataset
    model: ChangeModel
    threshold: Callable[[Scores], Threshold | float]
    control: Control
    #: Words with fewer uses in the first or the last period, or on a side of their year, are no discoveries.
    min_uses: NonNegativeInt
    #: With "frequency", a score says how far a word's distance lies above those of words of like frequency.
    adjust: Literal["none", "frequency"]
    alignment: Alignment | None = None
    measure: Measure | None = None
    trainer: Hardware | None = None
    #: The most pairs of a word's uses that a pair scorer judges to compare two periods.
    max_pairs: PositiveInt | None = None

    def check(self, workspace: Workspace) -> Checks:
        """Describe the data, and find whatever would stop the job, without training."""
        scorer = self._scorer()
        found = self._checked[workspace.cache] = self.find_words(workspace)
        dataset = replace(self.dataset, targets=found.targets, gold=found.gold)
        checks = check_data(dataset, found.periods, self.model.least_uses(), self.min_uses)
        tables = {**checks.tables, **self.model.describe(found.targets)}
        checks = replace(checks, tables=tables, notes=(*checks.notes, *found.notes))
        # Take every step but the training, so that what would fail after it fails now.
        try:
            prepared, rescored = self._apply_control(found, workspace)
            outline = scorer.outline(prepared.periods, prepared.targets)
            if rescored:
                scorer.outline(rescored.periods, rescored.targets)
            if isinstance(self.threshold, Rule):
                self.threshold.check(self._scores_for_rule(outline, found, prepared.targets, scorer.outline, workspace))
            notes = self.model.check(prepared.periods, prepared.targets, workspace, **scorer.groups)
        except InputError as error:
            return replace(checks, fault=str(error))
        if self.control.kind and isinstance(found.periods[0], Index) and any(map(is_undivided, found.periods)):
            notes.append("Some of the text is not divided into works, so a shuffle deals out long passages instead.")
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
        """Train the model, label and date each word, evaluate against the gold, and gather the page's evidence."""
        found = self._checked.pop(workspace.cache, None) or self.find_words(workspace)
        material, scored, threshold, table, dates, has_too_few_works = self.label(found, workspace)
        periods, targets, gold = material
        metrics = {"threshold": threshold.value} | _evaluate(table, targets, gold, workspace.seed)
        pairs = pairs_table(scored.spaces, [period.name for period in periods], self._judgments()[0])
        if pairs is not None:
            metrics |= pair_metrics(pairs)
        metrics |= self.control.metrics(table, gold)

        # This needs the most memory, so it comes before the table of every word.
        is_search = len(periods) == 1
        ends = outer_thirds(running_text(periods)[0], workspace.cache) if is_search else [periods[0], periods[-1]]
        spellings, turned = self._spellings_and_turnover(ends, targets, workspace)

        if self.adjust == "none":
            table = table.drop(columns="distance")
        scores_all_words = self.model.reads_periods and not self.model.by_use
        words = findings.every_word(table, periods, targets, self.min_uses, scores_all_words)
        scores = findings.scores_table(words)
        discoveries = findings.discoveries_among(scores, self.min_uses)
        respelt = () if spellings is None else {*spellings["variant"], *spellings["standard"]} - set(targets)
        listed = words_with_evidence(scores, discoveries, turned)
        split_years = words["split_year"][listed].to_dict() if is_search else None
        has_forms = bool(found.targets) and tuple(targets) == found.targets and not found.forms.empty
        return ChangeResult(
            dataset=self.dataset.name,
            periods=_SIDES if is_search else tuple(period.name for period in periods),
            by=self.dataset.by,
            searched=_years_of(*running_text(periods)) if is_search else None,
            scores=scores,
            discoveries=discoveries,
            vocabulary=findings.vocabulary_table(words),
            candidates=findings.candidates_among(
                findings.with_changed_targets(discoveries, scores), threshold.value, respelt
            ),
            drift=dates.drift if dates else None,
            pairs=pairs,
            min_uses=self.min_uses,
            threshold=threshold,
            too_few_works=has_too_few_works,
            gold=gold,
            control=self.control,
            forms=found.forms if has_forms else None,
            likely_forms=found.likely if has_forms else None,
            as_typed=found.as_typed,
            standards=found.spelling.standards,
            spellings=spellings,
            turnover=turned,
            turnover_periods=tuple(end.name for end in ends),
            answers=None if self.control.kind else SharedTaskAnswers.of(self.dataset, found, scores),
            is_adjusted=self.adjust != "none",
            trainings=self.model.trainings(),
            evidence=gather_evidence(listed, periods, scored.spaces, self.min_uses, workspace.seed, split_years),
            metrics={name: float(value) for name, value in metrics.items()},
            folds=_digest_of(material) if self.control.kind else "",
            tags={"threshold_population": threshold.population, "threshold_test": threshold.units or "none"},
        )

    def find_words(self, workspace: Workspace) -> FoundWords:
        """Open the dataset's periods, apply its spellings, and find its targets. A span keeps only its dated texts."""
        is_search = len(self.dataset.periods) < 2
        if is_search and self.dataset.by:
            raise InputError(f"dataset.by={self.dataset.by} needs two groups or more in dataset.periods.")
        if is_search and not (self.dataset.periods and self.model.can_search):
            raise InputError(
                "This model needs two periods or more, as in dataset.periods=[1790-1899,1900-2026]. To search dated "
                "texts for the year of each change without periods, use experiment=change_best."
            )
        periods = open_periods(self.dataset.periods, workspace.cache)
        if is_search:
            periods = [dated_part(span, workspace.cache) for span in running_text(periods)]
            require_years_to_search(*running_text(periods))
        return find_words(self.dataset, periods, workspace.cache)

    def label(self, found: FoundWords, workspace: Workspace) -> LabelledWords:
        """Score, label and date the words of what `find_words` returned, as the control has altered it."""
        scorer = self._scorer()

        def table_of(periods: Sequence[Period], targets: Sequence[str]) -> pd.DataFrame:
            return scorer.score(periods, targets, workspace).table

        def for_rule(scored: ScoredWords, material: Material) -> Scores:
            table = findings.with_documents(scored.table, material.periods)
            scores = self._scores_for_rule(table, found, material.targets, table_of, workspace)
            arguments = (material.periods, scored.spaces, table.index, self.model.by_use, self.min_uses, workspace)
            return replace(scores, permutation_test=functools.cache(lambda: run_permutation_test(*arguments)))

        prepared, rescored = self._apply_control(found, workspace)
        scored = scorer.score(prepared.periods, prepared.targets, workspace)
        scores = for_rule(scored, prepared)
        threshold = self._find_threshold(scores)
        if rescored:
            scored = scorer.score(rescored.periods, rescored.targets, workspace).on_scale_of(scored)
            scores = for_rule(scored, rescored)
        material = rescored or prepared
        table = with_trajectories(threshold.decide(scores), material.periods, adjusted=self.adjust != "none")
        has_too_few_works = (threshold.is_test or threshold.stands_in) and _has_too_few_works(material.periods)
        if threshold.is_test or has_too_few_works:
            table = findings.without_unsound_flags(table, material.targets, has_too_few_works)
        if dates := self._date(table[table["changed"]], material.periods, threshold, workspace):
            table = table.join(dates.years)
        return LabelledWords(material, scored, threshold, table, dates, has_too_few_works)

    def _date(
        self, changed: pd.DataFrame, periods: Sequence[Period], threshold: Threshold, workspace: Workspace
    ) -> Dates | None:
        """Date the changed words, or return None if this job dates nothing.

        Dating follows a word's mean contexts, so it fits only a job whose model or whose test compared those.
        """
        if len(periods) == 1:
            return date_words(changed["split_year"], running_text(periods), workspace)
        compares_contexts = self.model.can_search or (threshold.units and not self.model.by_use)
        if self.dataset.by or not compares_contexts or (year := year_between(periods)) is None:
            return None
        return date_words(pd.Series(year, changed.index), running_text(periods), workspace)

    def _spellings_and_turnover(
        self, ends: Sequence[Period], targets: Sequence[str], workspace: Workspace
    ) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
        """Return the spellings that gave way to others, and the words that appear or vanish. Both need running text."""
        if not isinstance(ends[0], Index):
            return None, None
        spellings = find_spellings(ends, workspace, over_time=self.dataset.by is None)
        turned = turnover(ends, self.min_uses, self.model.least_uses(), spellings)
        if any(map(too_few_works, ends)):
            turned = turned.assign(q_value=np.nan)
        is_number = findings.has_digits(pd.Index(turned["word"]), targets).to_numpy()
        return spellings, turned[~is_number].reset_index(drop=True)

    @functools.cached_property
    def _checked(self) -> dict[Cache, FoundWords]:
        """What `check` has opened and counted, for `execute` to take over. In a large corpus, that takes long."""
        return {}

    def _scorer(self) -> WordScorer:
        return WordScorer(
            self.model, self.alignment, self.measure, self.trainer, self.adjust, self.min_uses, self.max_pairs
        )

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

    def _apply_control(self, found: FoundWords, workspace: Workspace) -> tuple[Material, Material | None]:
        """Return the material that sets the threshold, and any other that the control has it judge instead."""

        def merged(material: Material) -> Material:
            return material._replace(periods=found.merged(material.periods, material.targets))

        if self.control.kind:
            self._require_training()
        if self.dataset.by and isinstance(self.control, Planted) and self.control.year is not None:
            raise InputError("dataset.by compares groups, so nothing can be planted at control.year. Leave it out.")
        real = Material(found.unmerged, found.targets, found.gold)
        prepared = self.control.prepare(real, workspace)
        rescored = self.control.rescore(real, workspace)
        if self.control.kind and (rescored or prepared) is real:
            raise InputError("This control alters nothing. Write its method prepare or rescore.")
        return merged(prepared), rescored and merged(rescored)

    def _scores_for_rule(
        self,
        table: pd.DataFrame,
        found: FoundWords,
        targets: Sequence[str],
        score: Callable[..., Any],
        workspace: Workspace,
    ) -> Scores:
        """Wrap a table of scores for a threshold's rule. `score` makes such a table if the rule asks for a shuffle."""

        @functools.cache
        def of_shuffle(number: int) -> pd.DataFrame:
            self._require_training()
            return score(found.merged(without_history(found.unmerged, number, workspace), targets), targets)

        return Scores(findings.with_flags(table, targets, self.min_uses), self.model.by_use, workspace.seed, of_shuffle)

    def _require_training(self) -> None:
        """Raise an `InputError` if the model does not learn from the text, so that altering it would do nothing."""
        if not self.model.reads_periods:
            raise InputError("Controls and threshold=calibrated train on altered text, which model=vectors cannot do.")


def _has_too_few_works(periods: Sequence[Period]) -> bool:
    """Tell whether the first or the last period, or a side of every year of a span, has too few works for a test."""
    if len(periods) == 1:
        return too_few_works_to_search(*running_text(periods))
    return too_few_works(periods[0]) or too_few_works(periods[-1])


def _years_of(span: Index) -> YearSpan:
    """Return the years from a text's first document to its last."""
    return YearSpan(int(span.documents["year"].min()), int(span.documents["year"].max()))


def _digest_of(material: Material) -> str:
    """Return a digest of what a control has made. That of a span covers its years, which are all that is shuffled."""
    years = [span.documents["year"] for span in running_text(material.periods)] if len(material.periods) == 1 else []
    return fingerprint(material.periods, vars(material.gold), *years)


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
