"""The files of one change run."""

from collections.abc import Mapping
from pathlib import Path

from senseshift.change.result import ChangeResult
from senseshift.data.checks import Checks
from senseshift.report.change_evidence import cards
from senseshift.report.change_figure import MOST_LABELS, draw_scores, is_calibrated
from senseshift.report.change_metrics import gold_metrics, other_metrics
from senseshift.report.change_words import against_gold, word_table
from senseshift.report.page import write_page
from senseshift.report.tsv import write_tsv

_TARGETS = 500
_DISCOVERIES = 50
_POPULATIONS = {
    "vocabulary": "the scores of the whole shared vocabulary",
    "targets": "the scores of the targets",
    "frequent": "the scores of the frequent words",
    "random words": "the scores of words drawn at random",
    "stop list": "the scores of the words on the stop list",
    "most frequent words": "the scores of the most frequent words",
    "none": "the settings",
}


def write_change_report(
    result: ChangeResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write `scores.tsv`, `figure1.png`, `figure1.pdf`, `report.html` and, if there is gold, `gold.tsv`."""
    folder.mkdir(parents=True, exist_ok=True)
    scores = result.scores
    write_tsv(scores.astype({"changed": "Int64"}), folder / "scores.tsv")
    gold = against_gold(result)
    if not gold.empty:
        write_tsv(gold, folder / "gold.tsv")
    control = _control(result)
    draw_scores(result, folder / "figure1", control)
    targets = scores[scores.is_target == 1]
    evidence = cards(result)
    anchors = {card.evidence.word: card.anchor for card in evidence}
    write_page(
        "change.html",
        folder / "report.html",
        result=result,
        control=control,
        calibrated=is_calibrated(result),
        columns=list(scores),
        has_counts=scores.count_old.notna().any(),
        scored=int(scores.score.notna().sum()),
        changed=int(scores.changed.sum()),
        planted=gold[gold.gold_binary == 1].correct.tolist(),
        population=_POPULATIONS.get(result.population, result.population),
        unscored=targets.word[targets.score.isna()].tolist(),
        metrics=gold_metrics(result.metrics, gold),
        other_metrics=other_metrics(result.metrics),
        figure=folder / "figure1.png",
        most_labels=MOST_LABELS,
        targets=word_table(targets, result.periods, gold, anchors, _TARGETS),
        discoveries=word_table(result.discoveries.head(_DISCOVERIES), result.periods, gold[:0], anchors, _DISCOVERIES),
        cards=evidence,
        checks=checks,
        settings=settings,
        command=command,
    )


def _control(result: ChangeResult) -> str:
    """Told from the metrics, so that a control can never pass for a finding, whatever its option is called."""
    if "false_alarm_rate" in result.metrics:
        return "shuffled"
    if "recall" in result.metrics:
        return "planted"
    return ""
