"""Writes the tables, the figure and the page of a `change` run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from senseshift.change.listing import LISTED, LISTED_TARGETS, ranked
from senseshift.change.report.evidence import cards
from senseshift.change.report.figure import MOST_LABELS, draw_scores
from senseshift.change.report.verdict import caveats, gold_cautions, verdict
from senseshift.change.report.words import against_gold, turnover_table, word_table
from senseshift.change.result import ChangeResult
from senseshift.report.render.page import write_page
from senseshift.report.render.periods import readable_periods
from senseshift.report.render.tables import Table
from senseshift.report.tsv import write_tsv
from senseshift.task import Checks

#: The metrics that compare a run with the gold, and have an interval.
_AGAINST_GOLD = ("accuracy", "f1", "average_precision", "spearman")
#: The metrics that the page explains in a sentence or a table, and so leaves out of its list of other metrics.
_EXPLAINED = {
    *(f"{name}{end}" for name in _AGAINST_GOLD for end in ("", "_low", "_high")),
    *("unchanged_accuracy", "majority_accuracy", "threshold", "coverage", "scored_words", "changed_share"),
    *("pair_spearman", "judged_pairs"),
    *("score_mean", "score_std", "frequency_spearman", "false_alarm_rate", "recall", "false_discovery_rate"),
}


def write_change_report(
    result: ChangeResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write the tables of scores, gold and turnover, `verdict.txt`, Figure 1 and `report.html` into a folder."""
    write_tsv(result.scores.astype({"changed": "Int64"}), folder / "scores.tsv")
    result = with_readable_periods(result)
    scores = result.scores
    turnover = result.turnover
    gold = against_gold(result)
    if not gold.empty:
        write_tsv(gold, folder / "gold.tsv")
    if turnover is not None:
        write_tsv(turnover, folder / "turnover.tsv")
    found = verdict(result)
    doubts = caveats(result)
    control = [result.control.caution] if result.control.kind else []
    (folder / "verdict.txt").write_text("".join(f"{line}\n" for line in [*control, found, *doubts]), encoding="utf-8")
    draw_scores(result, folder / "figure1")
    targets = ranked(scores[scores.is_target == 1])
    evidence = cards(result)
    anchors = {card.evidence.word: card.anchor for card in evidence}
    events = [] if turnover is None else turnover.groupby("event")
    write_page(
        "senseshift.change.report",
        "change.html",
        folder / "report.html",
        result=result,
        control=result.control.kind,
        verdict=found,
        caveats=doubts,
        gold_cautions=gold_cautions(result.metrics),
        cut=result.threshold.column,
        has_counts=scores.count_old.notna().any(),
        changed=int(result.discoveries.changed.sum()),
        reasons=scores.reason.value_counts().to_dict() if "reason" in scores else {},
        turnover={event: turnover_table(words, result.periods, anchors) for event, words in events},
        metrics=gold_metrics(result.metrics, gold),
        other_metrics=other_metrics(result.metrics),
        figure=folder / "figure1.png",
        most_labels=MOST_LABELS,
        targets=word_table(targets, result, gold, anchors, LISTED_TARGETS),
        discoveries=word_table(result.discoveries.head(LISTED), result, gold[:0], anchors, LISTED),
        cards=evidence,
        checks=checks,
        settings=settings,
        command=command,
    )


def with_readable_periods(result: ChangeResult) -> ChangeResult:
    """Return a result whose periods have the names that a reader sees."""
    names = readable_periods(result.periods)
    steps = {f"step_to_{name}": f"step_to_{shown}" for name, shown in names.items()}
    scores = result.scores.rename(columns=steps).replace({"moved_in": names})
    discoveries = result.discoveries.rename(columns=steps).replace({"moved_in": names})
    return replace(
        result, periods=tuple(names[name] for name in result.periods), scores=scores, discoveries=discoveries
    )


def gold_metrics(metrics: Mapping[str, float], gold: pd.DataFrame) -> Table:
    """Return the page's table of the metrics against the gold, each with its interval, baseline and meaning."""
    rows = []

    def add(name: str, title: str, baseline: str, meaning: str) -> None:
        if name in metrics:
            ends = [f"{metrics[key]:.3f}" for key in (f"{name}_low", f"{name}_high") if key in metrics]
            rows.append([title, f"{metrics[name]:.3f}", " to ".join(ends), baseline, meaning])

    labelled = gold.dropna(subset="gold_binary")
    if len(labelled):
        share = labelled.gold_binary.mean()
        add(
            "accuracy",
            "Accuracy",
            f"{1 - share:.3f} by calling every word unchanged; {share:.3f} by calling every word changed",
            f"The share of words that got the right label: {labelled.correct.sum()} of {len(labelled)}.",
        )
        add(
            "f1",
            "F1",
            f"{2 * share / (1 + share):.3f} by calling every word changed",
            "Rewards finding the changed words without raising false alarms.",
        )
    if len(scored := labelled.dropna(subset="score")):
        add(
            "average_precision",
            "Average precision",
            f"{scored.gold_binary.mean():.3f} by giving every word the same score",
            f"1 if all changed words rank above all others, whatever the threshold. Over {len(scored)} scored words.",
        )
    graded = len(gold.dropna(subset=["gold_graded", "score"]))
    add(
        "spearman",
        "Spearman's ρ",
        "0 by ranking at random, on average",
        f"How well the ranking follows the gold degrees of change, from −1 to 1. Over {graded} scored words.",
    )
    add(
        "pair_spearman",
        "Spearman's ρ over pairs of uses",
        "0 by ranking at random, on average",
        f"How well the cosine of two uses follows people's judgment. Over {metrics.get('judged_pairs', 0):,.0f} pairs.",
    )
    header = ["Metric", "This run", "95% interval", "Baseline", "What it says"]
    return Table(header, rows, [False, True, True, False, False])


def other_metrics(metrics: Mapping[str, float]) -> dict[str, float]:
    """Return the metrics that the page shows nowhere else, such as those of a user's own control."""
    return {name: value for name, value in metrics.items() if name not in _EXPLAINED}
