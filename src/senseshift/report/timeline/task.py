"""The record of the task `timeline`."""

from collections.abc import Mapping
from pathlib import Path

from senseshift.report.timeline.page import write_timeline_report
from senseshift.report.tsv import read_tsv
from senseshift.task import Metric, Task
from senseshift.terminal import print_table
from senseshift.timeline.pipeline import TimelineJob

_METRICS = ("uses", "coverage", "score_mean", "senses_gained", "senses_lost", "distance_to_annotated", "spearman")


def _show(folder: Path, settings: Mapping[str, str]) -> None:
    scores = read_tsv(folder / "scores.tsv").head(20)
    moves = ([row.word, float(row.score or "nan"), row.old, row.new] for row in scores.itertuples())
    print_table("Jensen-Shannon distance, first period to last", ["word", "score", "from", "to"], moves)


TASK = Task(
    "Timelines",
    TimelineJob,
    write_timeline_report,
    dict.fromkeys(_METRICS, Metric(place="sweep")),
    ["word", "lemma", "sense", "period", "old", "new"],
    show=_show,
)
