"""A timeline job: date, label, count."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from senseshift.data.labels.origin import INDUCED, UNNAMED
from senseshift.data.labels.senses import check_senses
from senseshift.data.periods import AssignedPeriods, assign_periods, parse_periods
from senseshift.data.types import WsdDataset
from senseshift.data.uses import UseTable
from senseshift.errors import InputError, first_few
from senseshift.stats.change_metrics import rank_correlation
from senseshift.task import Checks, Job
from senseshift.terminal import say
from senseshift.timeline.counts import count_words
from senseshift.timeline.events import EVENTS, events_of, labelled_extents
from senseshift.timeline.evidence import gather_evidence
from senseshift.timeline.labels import Labeller, TestedModel
from senseshift.timeline.result import TimelineResult
from senseshift.timeline.shares import agreement_of, distances_of, shares_of
from senseshift.timeline.sources import cautions_of, source_of
from senseshift.workspace import Workspace

#: The columns that follow from who gave a use its sense.
_GIVEN = ["sense", "label", "run"]


@dataclass(frozen=True)
class TimelineJob(Job):
    """Counts the senses of dated uses, period by period."""

    dataset: UseTable | WsdDataset
    periods: list[str] | None
    #: A word's periods with fewer uses are marked, and left out of its distances.
    min_uses: PositiveInt
    #: Finds the runs that the data names, and the one that was typed, which labels the uses.
    run: Labeller
    #: How many words to draw: those that moved most.
    figures: NonNegativeInt

    def check(self, workspace: Workspace) -> Checks:
        """Count the uses in each period, and make sure that the runs which gave their senses can be found."""
        uses = self._uses
        notes = [*self.dataset.notes, *self._periods.notes]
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
        """Give each use its sense, and find the shares, the distances, the events and their evidence."""
        given = self._uses.dropna(subset="period")
        annotated = given[given["run"].isna()].dropna(subset="sense")
        by_model, parts = self._labelled_by_run(given)
        uses = by_model if self.run.run else given
        # With every use annotated, the model has nothing to add, and is shown alone so that it can be judged.
        if len(annotated) < len(given):
            uses = _overwritten(uses, annotated[_GIVEN])
            uses = self._with_answers(uses.assign(is_checked=uses["run"].isna()))
        coverage = uses["sense"].notna().mean()
        uses = self._with_a_sense(uses)
        models = self._models
        uses = self._marked_unseen(uses)
        words = count_words(uses, models)
        check_senses(self.dataset.name, ((word.lemma, sense) for word in words for sense in word.senses))

        known = self._all_known(uses, annotated)
        scores, steps = distances_of(words, self.min_uses)
        events = events_of(words, self.min_uses, labelled_extents(known))
        tables = {"shares": shares_of(words, self.min_uses), "scores": scores, "steps": steps, "events": events}
        metrics = {"coverage": coverage, "uses": len(uses), "words": len(scores), "score_mean": scores["score"].mean()}
        metrics |= {f"senses_{event}": (events["event"] == event).sum() for event in EVENTS}
        if (graded := self._dated.gold.graded) and not self.periods:
            scores["gold"] = scores["word"].map(graded)
            metrics |= _against_gold(scores.dropna(subset=["score", "gold"]))

        plotted = {"shares": uses}
        both = by_model[by_model.index.isin(annotated.index)].dropna(subset="sense")
        if not both.empty:
            plotted["annotated_shares"] = annotated.loc[both.index]
            theirs = count_words(plotted["annotated_shares"], {})
            ours = count_words(self._marked_unseen(both), models)
            tables["annotated_shares"] = shares_of(theirs, self.min_uses)
            tables["agreement"] = agreement_of(ours, theirs, self.min_uses)
            metrics["distance_to_annotated"] = tables["agreement"]["distance"].mean()
            metrics["raw_distance_to_annotated"] = tables["agreement"]["raw_distance"].mean()

        # A word that has an event comes before one whose distance may be chance.
        ranked = scores["word"].sort_values(key=lambda lemmas: ~lemmas.isin(events["lemma"]), kind="stable").tolist()
        evidence = gather_evidence(known, plotted, ranked[: self.figures], self._dated)
        result = TimelineResult(
            dataset=self.dataset.name,
            source=source_of(uses, models, parts),
            cautions=cautions_of(uses, words),
            min_uses=self.min_uses,
            ranked=ranked,
            figures=self.figures,
            tables=tables | {"attestations": evidence.attestations},
            evidence=evidence,
            is_corrected=any(word.guesses for word in words),
            judges_model=bool(self.run.run) and len(annotated) == len(given),
            metrics={name: float(value) for name, value in metrics.items()},
        )
        allowance = " Shares and events allow for its errors." if result.is_corrected else ""
        say(f"The senses are from {result.source}.{allowance}")
        for caution in result.cautions:
            say(f"Note: {caution}")
        return result

    def _labelled_by_run(self, uses: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
        """Return the uses with the senses of the typed run, and which part of it gave them. Without one, no uses."""
        if not self.run.run:
            return uses[:0], {}
        senses, part = self.run.senses(self._dated)
        labelled = uses.assign(sense=senses, label=None, run=self.run.run, is_checked=False)
        return labelled.astype(dict.fromkeys(_GIVEN, "category")), {self.run.run: part}

    def _with_a_sense(self, uses: pd.DataFrame) -> pd.DataFrame:
        kept = uses.dropna(subset="sense")
        if self.run.run and len(kept) < len(uses):
            say(
                f"Note: {len(uses) - len(kept)} of {len(uses)} uses are left out. The run trained on them without "
                "testing them, or does not know their word, or needed save_model=true."
            )
        if kept.empty:
            raise InputError("The run labels none of these uses. Check that it knows their words.")
        return kept

    def _marked_unseen(self, uses: pd.DataFrame) -> pd.DataFrame:
        """Mark the guesses from works that a model never saw, if it was tested only on works that it knew."""
        is_unseen = uses["is_unseen"]
        for run, model in self._models.items():
            if not model.was_tested_on_new_documents:
                # The table may name a work otherwise than the run did, but the run's examples show which it is.
                with_examples = self._uses["document"][self._answers[run].index]
                seen = [*model.confusion["document"].unique(), *with_examples.dropna().unique()]
                is_unseen = is_unseen | (uses["run"] == run) & uses["document"].notna() & ~uses["document"].isin(seen)
        return uses.assign(is_unseen=is_unseen)

    def _all_known(self, plotted: pd.DataFrame, annotated: pd.DataFrame) -> pd.DataFrame:
        """Return all dated uses with a sense, those outside the periods too. A person's label comes before a guess."""
        outside = self._uses[self._uses["period"].isna()].dropna(subset="year")
        if outside.empty and not self.run.run:
            return plotted
        known = pd.concat([plotted.drop(annotated.index, errors="ignore"), annotated, outside]).sort_index()
        known = self._with_answers(known.astype(dict.fromkeys(_GIVEN, "category"))).dropna(subset="sense")
        return known[known["lemma"].isin(plotted["lemma"].unique())]

    @cached_property
    def _models(self) -> dict[str, TestedModel]:
        """The runs that gave the data its senses, and the one that was typed."""
        runs = {*_runs_of(self._uses), *filter(None, [self.run.run])}
        return {run: self.run.tested(run) for run in sorted(runs)}

    @cached_property
    def _answers(self) -> dict[str, pd.Series]:
        """By run, the annotated sense of each row that was one of its examples."""
        return {run: self.run.answers(run, self._dated) for run in self._models}

    @cached_property
    def _dated(self) -> UseTable:
        data = self.dataset
        return data if isinstance(data, UseTable) else UseTable.of(data.name, data.usages, data.files, data.notes)

    @cached_property
    def _periods(self) -> AssignedPeriods:
        return _periods_of(self._dated, self.periods)

    @cached_property
    def _uses(self) -> pd.DataFrame:
        """The data's uses with their periods. `label` has every sense but the guesses of a named run."""
        uses = self._dated.uses
        labels = uses["sense"].mask(uses["run"].isin(_runs_of(uses)))
        periods = self._periods.column
        years = uses["year"].astype(float)
        return uses.assign(year=years, label=labels, period=periods, is_checked=uses["run"].isna(), is_unseen=False)

    def _with_answers(self, uses: pd.DataFrame) -> pd.DataFrame:
        """Label the runs' own examples as they were annotated, since a saved model has seen their answers."""
        for run, answers in self._answers.items():
            is_open = (uses["run"] == run) | (uses["sense"].isna() & (run == self.run.run))
            answers = answers[answers.index.isin(uses.index[is_open])]
            tested = answers[answers != ""]
            uses = _overwritten(uses, pd.DataFrame({"sense": tested, "label": tested, "run": run}))
            uses.loc[tested.index, "is_checked"] = self._models[run].has_checked_labels
            # The run keeps no answer for an example that it never tested, but its saved model has learnt that.
            uses = _overwritten(uses, uses.loc[answers.index[answers == ""], "sense"].to_frame("label"))
        return uses


def _overwritten(uses: pd.DataFrame, some: pd.DataFrame) -> pd.DataFrame:
    """Return the uses with the cells of `some`, which need not be among the columns' categories."""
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


def _periods_of(dataset: UseTable, spans: Sequence[str] | None) -> AssignedPeriods:
    """Return the period of each use, and refuse periods that are too few for a timeline."""
    periods = assign_periods(dataset.uses, parse_periods(spans or (), "periods"), dataset.has_own_periods)
    if periods.basis == "named":
        return periods
    years = dataset.uses["year"].dropna().unique().tolist()
    if len(years) < 2:
        raise InputError(
            f"A timeline needs uses from two years or more, and {dataset.name} has {len(years)}. Check its years."
        )
    if len(periods.column.dropna().unique()) < 2:
        raise InputError(f"Fewer than two of the periods have uses. The years run from {min(years)} to {max(years)}.")
    return periods
