"""The record of the task `timeline`."""

from typing import Any

import pandas as pd

from senseshift.report.render.periods import readable_periods
from senseshift.summary import Passage, Summary
from senseshift.task import Metric, Task
from senseshift.timeline.events import EVENTS
from senseshift.timeline.pipeline import TimelineJob
from senseshift.timeline.report.findings import cautions_of, findings_of, summary_of
from senseshift.timeline.report.page import write_timeline_report
from senseshift.timeline.result import TimelineResult

_METRICS = ("uses", "coverage", "score_mean", *(f"senses_{one}" for one in EVENTS), "distance_to_annotated", "spearman")
#: The most rows of a table in the terminal, and the most words that the verdict tells of.
_ROWS = 20
_WORDS = 3


def _summarise(result: TimelineResult) -> Summary:
    """Return what happened to the senses, and for the terminal the words' distances and the first events."""
    periods = readable_periods(result.tables["shares"]["period"].unique())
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
        passages.append(
            Passage.table("Events", ["word", "sense", "event", "period", "year", "95% interval", "q"], events)
        )
    findings = [f"{word}. {' '.join(sentences)}" for word, sentences in findings_of(result, periods).items()]
    return Summary([summary_of(result), *findings[:_WORDS], *cautions_of(result)], passages)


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
    ["word", "lemma", "sense", "period", "old", "new", "document", "id", "target", "text", "run"],
    summarise=_summarise,
)
