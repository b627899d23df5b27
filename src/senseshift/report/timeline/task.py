"""The record of the task `timeline`."""

from collections.abc import Mapping
from pathlib import Path

from senseshift.report.render.periods import readable_periods
from senseshift.report.timeline.page import write_timeline_report
from senseshift.report.tsv import read_tsv
from senseshift.task import Metric, Task
from senseshift.terminal import print_table
from senseshift.timeline.pipeline import TimelineJob

_METRICS = ("uses", "coverage", "score_mean", "senses_gained", "senses_lost", "distance_to_annotated", "spearman")


def _show(folder: Path, settings: Mapping[str, str]) -> None:
    scores = read_tsv(folder / "scores.tsv").head(20)
    periods = readable_periods(read_tsv(folder / "shares.tsv")["period"].unique()).get
    moves = ([row.word, float(row.score or "nan"), periods(row.old), periods(row.new)] for row in scores.itertuples())
    print_table("Jensen-Shannon distance, first period to last", ["word", "score", "from", "to"], moves)
    if len(events := read_tsv(folder / "events.tsv").head(20)):
        rows = (
            [
                one.lemma,
                one.sense,
                one.event,
                periods(one.period),
                float(one.p_value),
                f"up to {float(one.absent_high):.0%}",
            ]
            for one in events.itertuples()
        )
        print_table("Senses gained and lost", ["word", "sense", "event", "period", "p", "while absent"], rows)


TASK = Task(
    "Timelines",
    TimelineJob,
    write_timeline_report,
    dict.fromkeys(_METRICS, Metric(place="sweep")),
    ["word", "lemma", "sense", "period", "old", "new"],
    show=_show,
)
