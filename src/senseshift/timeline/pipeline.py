"""A timeline job: date or group the uses, give them their senses, and count those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from senseshift.data.labels.annotations import PICKED
from senseshift.data.labels.senses import check_senses
from senseshift.data.periods import AssignedPeriods
from senseshift.data.types import WsdDataset
from senseshift.data.units import Units
from senseshift.data.use_units import note_on_units, two_sides, units_of
from senseshift.data.uses import UseTable
from senseshift.errors import first_few
from senseshift.stats.change_metrics import rank_correlation
from senseshift.task import Checks, Job
from senseshift.terminal import say
from senseshift.timeline.counts import count_words
from senseshift.timeline.differences import differences_of
from senseshift.timeline.events import EVENTS, events_of, labelled_extents
from senseshift.timeline.evidence import gather_evidence
from senseshift.timeline.frames import stands_for_period
from senseshift.timeline.grouping import periods_of, require_whole_strata
from senseshift.timeline.labels import LabellingRuns
from senseshift.timeline.result import TimelineResult
from senseshift.timeline.senses import NO_USE_LABELLED, Labelling
from senseshift.timeline.shares import agreement_of, distances_between_groups, distances_of, shares_of
from senseshift.timeline.sources import cautions_of, source_of
from senseshift.timeline.word import Word
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class _Comparison:
    """What comparing the periods, or the groups, found."""

    #: By file stem.
    tables: dict[str, pd.DataFrame]
    metrics: dict[str, float]
    #: The words that have an event or a difference, and those for which that cannot be told.
    found: list[str]
    untold: list[str]


@dataclass(frozen=True)
class TimelineJob(Job):
    """Counts the senses of uses, period by period or group by group."""

    dataset: UseTable | WsdDataset
    periods: list[str] | None
    #: A word's periods with fewer uses are marked, and left out of its distances.
    min_uses: PositiveInt
    #: The runs that the data names, and the one that was typed, which labels the uses.
    run: LabellingRuns
    #: How many words to draw: those that moved most.
    figures: NonNegativeInt

    def check(self, workspace: Workspace) -> Checks:
        """Count the uses in each period or group, and say which are left out."""
        every = self._uses
        uses = every[every["is_counted"]]
        by = self._table.by
        notes = [
            *self.dataset.notes,
            *self._periods.notes,
            *note_on_units(self._units, uses.dropna(subset="period").index),
        ]
        if len(uses) < len(every):
            notes.append(
                f"{len(every) - len(uses):,} of {len(every):,} uses were not drawn at random. They can be quoted, and "
                "do not count towards the shares."
            )
        if outside := int(uses["period"].isna().sum()):
            cause = "are in none of the groups" if by else "have no year or are in no period"
            notes.append(f"{outside} of {len(uses)} uses {cause}, and are left out.")
        if not self.run.typed and (unlabelled := int(uses["sense"].isna().sum())):
            notes.append(f"{unlabelled} of {len(uses)} uses have no sense, and are left out.")
        lemmas = sorted(every["lemma"].unique())
        counts = uses.groupby(["lemma", "period"], observed=False).size().unstack()
        counts = counts.reindex(index=lemmas, columns=list(uses["period"].cat.categories))
        if scarce := counts.index[(counts >= self.min_uses).sum(axis=1) < 2].tolist():
            advice = (
                "Lower min_uses."
                if by
                else "Give wider periods, as in periods=[1800-1899,1900-1999], or lower min_uses."
            )
            kind = "groups" if by else "periods"
            notes.append(
                f"No distance for {first_few(scarce)}: that needs two {kind} with {self.min_uses} uses. {advice}"
            )
        # A group may be called lemma.
        table = counts.rename_axis(columns=None).reset_index(allow_duplicates=True)
        return Checks({"Uses": table}, tuple(notes), self._fault(uses))

    def execute(self, workspace: Workspace) -> TimelineResult:
        """Give each use its sense, and find the shares, the distances, the events or differences, and the evidence."""
        labelling = Labelling(self._table, self._uses, self.run)
        uses = labelling.sensed()
        tests = labelling.tests()
        words = count_words(uses.plotted, tests, self._uses[self._uses["drawn"] == PICKED])
        check_senses(self.dataset.name, ((word.lemma, sense) for word in words for sense in word.senses))

        comparison = self._compare_groups(words) if self._table.by else self._compare_periods(words, uses.known)
        tables = {"shares": shares_of(words, self.min_uses), **comparison.tables}
        scores = tables["scores"]
        metrics = {"coverage": uses.coverage, "uses": len(uses.plotted), "words": len(scores)}
        metrics |= {"score_mean": scores["score"].mean(), **comparison.metrics}

        plotted = {"shares": uses.plotted}
        if not uses.by_person.empty:
            plotted["annotated_shares"] = uses.by_person
            theirs = count_words(uses.by_person, {})
            tables["annotated_shares"] = shares_of(theirs, self.min_uses)
            tables["agreement"] = agreement_of(count_words(uses.by_model, tests), theirs, self.min_uses)
            metrics["distance_to_annotated"] = tables["agreement"]["distance"].mean()
            metrics["raw_distance_to_annotated"] = tables["agreement"]["raw_distance"].mean()

        # A word that has a finding comes before one whose distance may be chance.
        ranked = scores["word"].sort_values(key=lambda lemmas: ~lemmas.isin(comparison.found), kind="stable").tolist()
        evidence = gather_evidence(uses.known, plotted, ranked[: self.figures], self._table)
        result = TimelineResult(
            dataset=self.dataset.name,
            description=self._table.description,
            by=self._table.by,
            unit=self._units.noun,
            source=source_of(uses.plotted, self.run.models, uses.parts),
            cautions=cautions_of(uses.plotted, words),
            untold=comparison.untold,
            min_uses=self.min_uses,
            ranked=ranked,
            figures=self.figures,
            tables=tables | {"attestations": evidence.attestations},
            evidence=evidence,
            is_corrected=any(word.guesses for word in words),
            is_sampled=bool(_is_from_sample(self._uses).any()),
            judges_model=uses.judges_model,
            metrics={name: float(value) for name, value in metrics.items()},
        )
        allowance = " Shares and tests allow for its errors." if result.is_corrected else ""
        say(f"The senses are from {result.source}.{allowance}")
        for caution in result.cautions:
            say(f"Note: {caution}")
        return result

    def _fault(self, counted: pd.DataFrame) -> str | None:
        """Return why none of the counted uses will have a sense, or None if some will."""
        if counted.empty:
            return (
                "No use was drawn at random, and picked ones give no shares. Label some random ones, or count the "
                "picked ones with dataset.columns.drawn=null."
            )
        if self.run.typed:
            return None if self.run.can_label(self._table) else NO_USE_LABELLED
        if counted.dropna(subset=["sense", "period"]).empty:
            which = "use in the groups" if self._table.by else "dated use"
            return f"No {which} has a sense. Name the column with dataset.columns.sense, or give a model with run=ID."
        return None

    def _compare_periods(self, words: Sequence[Word], known: pd.DataFrame) -> _Comparison:
        """Find the distances through time and the events. `known` has the uses that an event must not contradict."""
        scores, steps = distances_of(words, self.min_uses)
        events = events_of(words, self.min_uses, labelled_extents(known))
        metrics = {f"senses_{event}": (events.table["event"] == event).sum() for event in EVENTS}
        if (graded := self._table.gold.graded) and not self.periods:
            scores["gold"] = scores["word"].map(graded)
            metrics |= _against_gold(scores.dropna(subset=["score", "gold"]))
        tables = {"scores": scores, "steps": steps, "events": events.table}
        return _Comparison(tables, metrics, events.table["lemma"].tolist(), events.untold)

    def _compare_groups(self, words: Sequence[Word]) -> _Comparison:
        """Find the distances between the groups, and the senses whose shares differ."""
        scores, distances = distances_between_groups(words, self.min_uses)
        differences = differences_of(words, self.min_uses)
        tables = {"scores": scores, "distances": distances, "differences": differences.table}
        metrics = {"differences": float(len(differences.table))}
        return _Comparison(tables, metrics, differences.table["lemma"].tolist(), differences.untold)

    @cached_property
    def _table(self) -> UseTable:
        return self.dataset if isinstance(self.dataset, UseTable) else UseTable.of(self.dataset)

    @cached_property
    def _periods(self) -> AssignedPeriods:
        return periods_of(self._table, self.periods)

    @cached_property
    def _units(self) -> Units:
        table = self._table
        sides = two_sides(self._periods.column, is_ordered=not table.by)
        return units_of(table.uses.join(table.metadata), table.unit, sides)

    @cached_property
    def _uses(self) -> pd.DataFrame:
        """The data's uses without copies, with their periods and units. `label` has every sense but a run's guesses."""
        table = self._table
        uses = table.uses.assign(
            year=table.uses["year"].astype(float),
            label=table.uses["sense"].mask(table.uses["run"].isin(table.runs)),
            stratum=table.uses["period"],
            period=self._periods.column,
            unit=self._units.labels.astype("category"),
            drawn=table.metadata.get("drawn"),
            is_checked=table.uses["run"].isna(),
            is_unseen=False,
        ).drop(index=list(table.copies))
        uses["is_counted"] = stands_for_period(uses, has_model=bool(self.run.typed))
        require_whole_strata(uses[_is_from_sample(uses)], table.by)
        return uses


def _is_from_sample(uses: pd.DataFrame) -> pd.Series:
    """Tell for each use whether it is counted, and of a word whose counted uses were all drawn at random."""
    is_undrawn = uses["is_counted"] & uses["drawn"].isna()
    return uses["is_counted"] & ~uses["lemma"].isin(uses["lemma"][is_undrawn].unique())


def _against_gold(scores: pd.DataFrame) -> dict[str, float]:
    """Return how far the scores lie from the gold ones at most, and their rank correlation if it is defined."""
    correlation = rank_correlation(scores["score"], scores["gold"])
    metrics = {"gold_difference_max": (scores["score"] - scores["gold"]).abs().max()}
    return metrics if correlation is None else metrics | {"spearman": correlation}
