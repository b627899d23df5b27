"""The record of the task `timeline`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from senseshift.summary import Passage, Summary
from senseshift.task import Metric, Task
from senseshift.timeline.events import EVENTS
from senseshift.timeline.pipeline import TimelineJob
from senseshift.timeline.report.findings import cautions_of, findings_of, period_names, summary_of
from senseshift.timeline.report.page import write_timeline_report
from senseshift.timeline.result import TimelineResult

_METRICS = (
    *("uses", "coverage", "score_mean"),
    *(f"senses_{event}" for event in EVENTS),
    *("differences", "distance_to_annotated", "spearman"),
)
#: The most rows of a table in the terminal, and the most words that the verdict tells of.
_ROWS = 20
_WORDS = 3


def _summarise(result: TimelineResult) -> Summary:
    """Return what was found of the senses, and for the terminal the words' distances and the first findings."""
    periods = period_names(result)
    passages = _tables_of_groups(result) if result.by else _tables_through_time(result, periods)
    passages.append(Passage(summary_of(result)))
    findings = [f"{word}. {' '.join(sentences)}" for word, sentences in findings_of(result, periods).items()]
    return Summary([summary_of(result), *findings[:_WORDS], *cautions_of(result)], passages)


def _tables_through_time(result: TimelineResult, periods: Mapping[str, str]) -> list[Passage]:
    """Tabulate the words that moved most, and the first events if there are any."""
    moves = [
        [row.word, row.score, periods.get(row.old), periods.get(row.new)]
        for row in result.tables["scores"].head(_ROWS).itertuples()
    ]
    passages = [Passage.table("Jensen-Shannon distance, first period to last", ["word", "score", "from", "to"], moves)]
    events = [
        [event.lemma, event.sense, event.event, periods[event.period], *_years(event), event.q_value]
        for event in result.tables["events"].head(_ROWS).itertuples()
    ]
    if events:
        header = ["word", "sense", "event", "period", "year", "95% interval", "q"]
        passages.append(Passage.table("Events", header, events))
    return passages


def _tables_of_groups(result: TimelineResult) -> list[Passage]:
    """Tabulate the words whose groups lie furthest apart, and the first differences if there are any."""
    scores = result.tables["scores"].head(_ROWS).to_numpy().tolist()
    passages = [Passage.table("Largest Jensen-Shannon distance", ["word", "score", "between", "and"], scores)]
    columns = ["lemma", "sense", "difference", "group", "share_in_group", "share_elsewhere", "q_value"]
    if differences := result.findings[columns].head(_ROWS).to_numpy().tolist():
        header = ["word", "sense", "is", "in", "share", "elsewhere", "q"]
        passages.append(Passage.table(f"Differences by {result.by}", header, differences))
    return passages


def _years(event: Any) -> tuple[str, str]:
    """Return an event's year and its interval as text, both empty if the data has no years."""
    if pd.isna(event.year):
        return "", ""
    return f"{event.year:.0f}", f"{event.year_low:.0f} to {event.year_high:.0f}"


TASK = Task(
    "Timelines",
    TimelineJob,
    write_timeline_report,
    dict.fromkeys(_METRICS, Metric(place="sweep")),
    [
        *("word", "lemma", "sense", "period", "old", "new", "group", "other_group"),
        *("document", "author", "title", "id", "target", "text", "run"),
    ],
    summarise=_summarise,
)
