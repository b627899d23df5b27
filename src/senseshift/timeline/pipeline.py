"""A timeline job: date, label, count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import pandas as pd
from pydantic import PositiveInt

from senseshift.data.readers.dated_uses import DatedUses
from senseshift.data.types import WsdDataset
from senseshift.data.years import YearSpan, parse_periods
from senseshift.errors import InputError, first_few
from senseshift.stats.change_metrics import rank_correlation
from senseshift.task import Checks, Job, Result
from senseshift.terminal import say
from senseshift.timeline.shares import agreement_of, distances_of, events_of, shares_of
from senseshift.workspace import Workspace

_ROUND_WIDTHS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000)
_MOST_PERIODS = 8


class Labeller(Protocol):
    """A stored run that gives uses their senses. The runner finds it by the name that was typed."""

    def check(self, dataset: DatedUses) -> None:
        """Refuse uses of which it can label none."""

    def senses(self, dataset: DatedUses) -> tuple[Mapping[str, str], str]:
        """By the id of each use that it can label; and where they come from, for the reader."""


@dataclass(frozen=True)
class TimelineResult(Result):
    """Each sense's share in each period, and how far each word moved."""

    dataset: str
    source: str
    min_uses: int
    #: By file stem: `shares`, `scores`, `steps` and `events`.
    tables: Mapping[str, pd.DataFrame]
    #: Whether a model labelled uses that the data labels too. There are then also `annotated_shares` and `agreement`.
    is_compared: bool


@dataclass(frozen=True)
class TimelineJob(Job):
    """Counts the senses of dated uses, period by period."""

    dataset: DatedUses | WsdDataset
    periods: list[str] | None
    #: A word's periods with fewer uses are marked, and left out of its distances.
    min_uses: PositiveInt
    #: The run whose model labels the uses. None takes the data's own senses.
    run: Labeller | None

    def check(self, workspace: Workspace) -> Checks:
        uses, notes = self._uses(), list(self.dataset.notes)
        if undated := int(uses["period"].isna().sum()):
            notes.append(f"{undated} of {len(uses)} uses have no year or are in no period, and are left out.")
        if not self.run and (unlabelled := int(uses["sense"].isna().sum())):
            notes.append(f"{unlabelled} of {len(uses)} uses have no sense, and are left out.")
        fault = None
        if self.run:
            self.run.check(self._dated)
        if not self.run and uses.dropna(subset=["sense", "period"]).empty:
            fault = "No dated use has a sense. Name the column with dataset.columns.sense, or give a model with run=ID."
        counts = pd.crosstab(uses["lemma"], uses["period"], dropna=False).reindex(
            columns=list(uses["period"].cat.categories)
        )
        if scarce := counts.index[(counts >= self.min_uses).sum(axis=1) < 2].tolist():
            notes.append(
                f"No distance for {first_few(scarce)}: that needs two periods with {self.min_uses} uses. "
                "Give wider periods, as in periods=[1800-1899,1900-1999], or lower min_uses."
            )
        return Checks({"Uses": counts.rename_axis(columns=None).reset_index()}, tuple(notes), fault)

    def execute(self, workspace: Workspace) -> TimelineResult:
        annotated = self._uses().dropna(subset="period")
        uses, source = annotated, "the data's own labels"
        if self.run:
            senses, source = self.run.senses(self._dated)
            uses = annotated.assign(sense=annotated["id"].map(senses))
            if left_out := int(uses["sense"].isna().sum()):
                say(
                    f"Note: {left_out} of {len(uses)} uses are left out. The run trained on them without testing them, "
                    "or does not know their word, or needed save_model=true."
                )
        metrics = {"coverage": uses["sense"].notna().mean()}
        if (uses := uses.dropna(subset="sense")).empty:
            raise InputError("The run labels none of these uses. Check that it knows their words.")
        scores, steps = distances_of(uses, self.min_uses)
        tables = {
            "shares": shares_of(uses, self.min_uses),
            "scores": scores,
            "steps": steps,
            "events": events_of(uses, self.min_uses),
        }
        metrics |= {"uses": len(uses), "words": len(scores), "score_mean": scores["score"].mean()}
        metrics |= {f"senses_{event}": (tables["events"]["event"] == event).sum() for event in ("gained", "lost")}
        if (graded := self._dated.gold.graded) and not self.periods:
            scores["gold"] = scores["word"].map(graded)
            both = scores.dropna(subset=["score", "gold"])
            metrics["gold_difference_max"] = (both["score"] - both["gold"]).abs().max()
            if (correlation := rank_correlation(both["score"], both["gold"])) is not None:
                metrics["spearman"] = correlation
        annotated = annotated.loc[uses.index].dropna(subset="sense")
        if is_compared := bool(self.run and len(annotated)):
            tables["annotated_shares"] = shares_of(annotated, self.min_uses)
            tables["agreement"] = agreement_of(uses.loc[annotated.index], annotated, self.min_uses)
            metrics["distance_to_annotated"] = tables["agreement"]["distance"].mean()
        metrics = {name: float(value) for name, value in metrics.items()}
        return TimelineResult(self.dataset.name, source, self.min_uses, tables, is_compared, metrics=metrics)

    @property
    def _dated(self) -> DatedUses:
        data = self.dataset
        return data if isinstance(data, DatedUses) else DatedUses(data.name, data.usages, data.files, data.notes)

    def _uses(self) -> pd.DataFrame:
        rows = [(use.id, use.lemma, use.senses[0] if use.senses else None, use.document) for use in self.dataset.usages]
        uses = pd.DataFrame(rows, columns=["id", "lemma", "sense", "document"])
        return uses.assign(period=_periods_of(self._dated, self.periods))


def _periods_of(dataset: DatedUses, spans: Sequence[str] | None) -> pd.Categorical:
    """Missing for a use that is in none."""
    if dataset.groupings and not spans:
        by_id = {use: name for name, ids in dataset.groupings.items() for use in ids}
        return pd.Categorical([by_id.get(usage.id) for usage in dataset.usages], list(dataset.groupings), ordered=True)
    years = {usage.year for usage in dataset.usages if usage.year is not None}
    if len(years) < 2:
        raise InputError(
            f"A timeline needs uses from two years or more, and {dataset.name} has {len(years)}. Check its years."
        )
    periods = parse_periods(spans, "periods") if spans else _round_periods(min(years), max(years))
    by_year = {year: next((str(period) for period in periods if year in period), None) for year in years}
    if len(set(by_year.values()) - {None}) < 2:
        raise InputError(f"Fewer than two of the periods have uses. The years run from {min(years)} to {max(years)}.")
    names = [None if usage.year is None else by_year[usage.year] for usage in dataset.usages]
    return pd.Categorical(names, list(map(str, periods)), ordered=True)


def _round_periods(first: int, last: int) -> list[YearSpan]:
    width = next(width for width in _ROUND_WIDTHS if last // width - first // width < _MOST_PERIODS)
    return [YearSpan(start, start + width - 1) for start in range(first // width * width, last + 1, width)]
