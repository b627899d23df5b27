"""A timeline job: date, label, count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from senseshift.data.labels.origin import INDUCED, UNNAMED
from senseshift.data.labels.senses import check_senses
from senseshift.data.readers.dated_uses import DatedUses
from senseshift.data.types import WsdDataset
from senseshift.data.years import parse_periods, round_periods
from senseshift.errors import InputError, first_few
from senseshift.stats.change_metrics import rank_correlation
from senseshift.task import Checks, Job, Result
from senseshift.terminal import say
from senseshift.timeline.counts import count_words
from senseshift.timeline.events import events_of
from senseshift.timeline.labels import Labeller
from senseshift.timeline.shares import agreement_of, distances_of, shares_of
from senseshift.timeline.sources import cautions_of, source_of
from senseshift.workspace import Workspace

#: The columns that follow from who gave a use its sense.
_GIVEN = ["sense", "label", "run"]


@dataclass(frozen=True)
class TimelineResult(Result):
    """Each sense's share in each period, and how far each word moved."""

    dataset: str
    #: Who gave the senses, and what to bear in mind about them.
    source: str
    cautions: Sequence[str]
    min_uses: int
    #: How many words to draw.
    figures: int
    #: By file stem: `shares`, `scores`, `steps` and `events`.
    tables: Mapping[str, pd.DataFrame]
    #: Whether some senses are a model's guesses, and the shares allow for its errors.
    is_corrected: bool
    #: Whether a model labelled uses that the data labels too. There are then also `annotated_shares` and `agreement`.
    is_compared: bool


@dataclass(frozen=True)
class TimelineJob(Job):
    """Counts the senses of dated uses, period by period."""

    dataset: DatedUses | WsdDataset
    periods: list[str] | None
    #: A word's periods with fewer uses are marked, and left out of its distances.
    min_uses: PositiveInt
    #: Finds the runs that the data names, and the one that was typed, which labels the uses.
    run: Labeller
    #: How many words to draw: those that moved most.
    figures: NonNegativeInt

    def check(self, workspace: Workspace) -> Checks:
        uses, notes = self._uses, list(self.dataset.notes)
        if undated := int(uses["period"].isna().sum()):
            notes.append(f"{undated} of {len(uses)} uses have no year or are in no period, and are left out.")
        fault = None
        if self.run.run:
            self.run.check(self._dated)
        else:
            for run in _runs_of(uses):
                self.run.tested(run)
            if unlabelled := int(uses["sense"].isna().sum()):
                notes.append(f"{unlabelled} of {len(uses)} uses have no sense, and are left out.")
            if uses.dropna(subset=["sense", "period"]).empty:
                fault = (
                    "No dated use has a sense. Name the column with dataset.columns.sense, or give a model with run=ID."
                )
        lemmas = sorted(uses["lemma"].unique())
        counts = uses.groupby(["lemma", "period"], observed=False).size().unstack()
        counts = counts.reindex(index=lemmas, columns=list(uses["period"].cat.categories))
        if scarce := counts.index[(counts >= self.min_uses).sum(axis=1) < 2].tolist():
            notes.append(
                f"No distance for {first_few(scarce)}: that needs two periods with {self.min_uses} uses. "
                "Give wider periods, as in periods=[1800-1899,1900-1999], or lower min_uses."
            )
        return Checks({"Uses": counts.rename_axis(columns=None).reset_index()}, tuple(notes), fault)

    def execute(self, workspace: Workspace) -> TimelineResult:
        given = self._uses.dropna(subset="period")
        annotated = given[given["run"].isna()].dropna(subset="sense")
        uses, by_model, parts = given, given[:0], {}
        if self.run.run:
            senses, parts[self.run.run] = self.run.senses(self._dated)
            by_model = given.assign(sense=senses, label=None, run=self.run.run).astype(
                dict.fromkeys(_GIVEN, "category")
            )
            uses = by_model
        # With every use annotated, the model has nothing to add, and is shown alone so that it can be judged.
        if len(annotated) < len(given):
            uses = self._with_answers(_overwritten(uses, annotated[_GIVEN]))
        metrics = {"coverage": uses["sense"].notna().mean()}
        if self.run.run and (left_out := int(uses["sense"].isna().sum())):
            say(
                f"Note: {left_out} of {len(uses)} uses are left out. The run trained on them without testing them, "
                "or does not know their word, or needed save_model=true."
            )
        if (uses := uses.dropna(subset="sense")).empty:
            raise InputError("The run labels none of these uses. Check that it knows their words.")
        models = {run: self.run.tested(run) for run in sorted({*_runs_of(uses), *_runs_of(by_model)})}
        confusions = {run: model.confusion for run, model in models.items()}
        words = list(count_words(uses, confusions))
        check_senses(self.dataset.name, ((word.lemma, sense) for word in words for sense in word.senses))
        scores, steps = distances_of(words, self.min_uses)
        tables = {
            "shares": shares_of(words, uses, self.min_uses),
            "scores": scores,
            "steps": steps,
            "events": events_of(words, self.min_uses),
        }
        metrics |= {"uses": len(uses), "words": len(scores), "score_mean": scores["score"].mean()}
        metrics |= {f"senses_{event}": (tables["events"]["event"] == event).sum() for event in ("gained", "lost")}
        if (graded := self._dated.gold.graded) and not self.periods:
            scores["gold"] = scores["word"].map(graded)
            metrics |= _against_gold(scores.dropna(subset=["score", "gold"]))
        both = by_model[by_model.index.isin(annotated.index)].dropna(subset="sense")
        if is_compared := not both.empty:
            theirs = list(count_words(annotated.loc[both.index], {}))
            tables["annotated_shares"] = shares_of(theirs, both, self.min_uses)
            tables["agreement"] = agreement_of(list(count_words(both, confusions)), theirs, self.min_uses)
            metrics["distance_to_annotated"] = tables["agreement"]["distance"].mean()
            metrics["raw_distance_to_annotated"] = tables["agreement"]["raw_distance"].mean()
        source, cautions = source_of(uses, models, parts), cautions_of(uses, words, models)
        is_corrected = any(word.guessed for word in words)
        say(f"The senses are from {source}.{' Shares and events allow for its errors.' if is_corrected else ''}")
        for caution in cautions:
            say(f"Note: {caution}")
        metrics = {name: float(value) for name, value in metrics.items()}
        return TimelineResult(
            self.dataset.name,
            source,
            cautions,
            self.min_uses,
            self.figures,
            tables,
            is_corrected,
            is_compared,
            metrics=metrics,
        )

    @cached_property
    def _dated(self) -> DatedUses:
        data = self.dataset
        return data if isinstance(data, DatedUses) else DatedUses.of(data.name, data.usages, data.files, data.notes)

    @cached_property
    def _uses(self) -> pd.DataFrame:
        """`label` is the sense where that is taken as right: all but the guesses of a named run."""
        uses = self._dated.uses
        labels = uses["sense"].mask(uses["run"].isin(_runs_of(uses)))
        return uses.drop(columns="year").assign(label=labels, period=_periods_of(self._dated, self.periods))

    def _with_answers(self, uses: pd.DataFrame) -> pd.DataFrame:
        """A run's own examples need no correction: it has their annotation, and its saved model has seen that."""
        for run in _runs_of(uses):
            answers = self.run.answers(run, self._dated)
            own = uses[uses.index.isin(answers.index) & (uses["run"] == run)].dropna(subset="sense")
            answers = answers[own.index]
            uses = _overwritten(uses, answers.mask(answers == "", own["sense"].astype(object)).to_frame("label"))
        return uses


def _overwritten(uses: pd.DataFrame, some: pd.DataFrame) -> pd.DataFrame:
    """With the cells of `some`, which need not be among the columns' categories."""
    uses = uses.copy()
    for name, cells in some.items():
        uses[name] = uses[name].cat.add_categories(list(set(cells.dropna().unique()) - set(uses[name].cat.categories)))
        uses.loc[some.index, name] = cells.astype(object)
    return uses


def _runs_of(uses: pd.DataFrame) -> list[str]:
    return sorted(set(uses["run"].dropna().unique()) - {INDUCED, UNNAMED})


def _against_gold(scores: pd.DataFrame) -> dict[str, float]:
    correlation = rank_correlation(scores["score"], scores["gold"])
    metrics = {"gold_difference_max": (scores["score"] - scores["gold"]).abs().max()}
    return metrics if correlation is None else metrics | {"spearman": correlation}


def _periods_of(dataset: DatedUses, spans: Sequence[str] | None) -> pd.Series:
    """Missing for a use that is in none."""
    if len(dataset.uses["period"].cat.categories) and not spans:
        return dataset.uses["period"]
    years = dataset.uses["year"].dropna().unique().tolist()
    if len(years) < 2:
        raise InputError(
            f"A timeline needs uses from two years or more, and {dataset.name} has {len(years)}. Check its years."
        )
    periods = parse_periods(spans, "periods") if spans else round_periods(min(years), max(years))
    by_year = {year: place for year in years for place, period in enumerate(periods) if year in period}
    if len(set(by_year.values())) < 2:
        raise InputError(f"Fewer than two of the periods have uses. The years run from {min(years)} to {max(years)}.")
    places = dataset.uses["year"].map(by_year).astype(float).fillna(-1).astype(int)
    return pd.Series(pd.Categorical.from_codes(places, list(map(str, periods))))
