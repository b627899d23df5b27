"""A change run's metrics, each beside what a method that knows nothing gets."""

from collections.abc import Mapping

import pandas as pd

from senseshift.report.tables import Table

_AGAINST_GOLD = ("accuracy", "f1", "average_precision", "spearman")
#: Those that the page puts in a sentence or beside another, and so leaves out of the list of the others.
_TOLD = {
    *(f"{name}{end}" for name in _AGAINST_GOLD for end in ("", "_low", "_high")),
    *("unchanged_accuracy", "majority_accuracy", "threshold", "coverage", "scored_words", "changed_share"),
    *("score_mean", "score_std", "frequency_spearman", "false_alarm_rate", "recall", "false_discovery_rate"),
}


def gold_metrics(metrics: Mapping[str, float], gold: pd.DataFrame) -> Table:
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
    if len(ranked := labelled.dropna(subset="score")):
        add(
            "average_precision",
            "Average precision",
            f"{ranked.gold_binary.mean():.3f} by giving every word the same score",
            f"1 if all changed words rank above all others, whatever the threshold. Over {len(ranked)} scored words.",
        )
    graded = len(gold.dropna(subset=["gold_graded", "score"]))
    add(
        "spearman",
        "Spearman's ρ",
        "0 by ranking at random, on average",
        f"How well the ranking follows the gold degrees of change, from −1 to 1. Over {graded} scored words.",
    )
    header = ["Metric", "This run", "95% interval", "Baseline", "What it says"]
    return Table(header, rows, [False, True, True, False, False])


def other_metrics(metrics: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in metrics.items() if name not in _TOLD}
