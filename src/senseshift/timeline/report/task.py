"""The record of the task `timeline`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from senseshift.report.render.periods import readable_periods
from senseshift.report.tsv import read_tsv
from senseshift.task import Metric, Task
from senseshift.terminal import print_table
from senseshift.timeline.events import EVENTS
from senseshift.timeline.pipeline import TimelineJob
from senseshift.timeline.report.page import write_timeline_report

_METRICS = ("uses", "coverage", "score_mean", *(f"senses_{one}" for one in EVENTS), "distance_to_annotated", "spearman")


def _show(folder: Path, settings: Mapping[str, str]) -> None:
    scores = read_tsv(folder / "scores.tsv").head(20)
    periods = readable_periods(read_tsv(folder / "shares.tsv")["period"].unique()).get
    moves = ([row.word, float(row.score or "nan"), periods(row.old), periods(row.new)] for row in scores.itertuples())
    print_table("Jensen-Shannon distance, first period to last", ["word", "score", "from", "to"], moves)
    if len(events := read_tsv(folder / "events.tsv").head(20)):
        rows = (
            [one.lemma, one.sense, one.event, periods(one.period), one.year, _years(one), float(one.q_value)]
            for one in events.itertuples()
        )
        print_table("Events", ["word", "sense", "event", "period", "year", "95% interval", "q"], rows)


def _years(event: Any) -> str:
    return f"{event.year_low} to {event.year_high}" if event.year else ""


TASK = Task(
    "Timelines",
    TimelineJob,
    write_timeline_report,
    dict.fromkeys(_METRICS, Metric(place="sweep")),
    ["word", "lemma", "sense", "period", "old", "new", "document", "id", "target", "text", "run"],
    show=_show,
)
