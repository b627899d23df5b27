"""Sets a run's labels and scores beside the gold, for `gold.tsv` and for the page."""

from collections.abc import Mapping

import pandas as pd

from senseshift.change.report.terms import Terms
from senseshift.change.result import ChangeResult
from senseshift.report.render.tables import Table


def against_gold(result: ChangeResult) -> pd.DataFrame:
    """Return the table of `gold.tsv`: each gold word with its score and label, highest score first.

    As in `accuracy`, a word without a score is wrong.
    """
    binary = result.gold.binary
    graded = result.gold.graded
    words = list({**binary, **graded})
    found = result.scores.set_index("word").reindex(words)
    truth = pd.array([int(binary[word]) if word in binary else None for word in words], dtype="Int64")
    changed = found.changed.astype("Int64").array
    frame = pd.DataFrame(
        {
            "word": words,
            "gold_binary": truth,
            "gold_graded": pd.array([graded.get(word) for word in words], dtype="Float64"),
            "score": found.score.to_numpy(),
            "changed": changed,
            "correct": (changed.fillna(-1) == truth).astype("Int64"),
        }
    )
    return frame.sort_values("score", ascending=False, kind="stable")


def gold_metrics(metrics: Mapping[str, float], gold: pd.DataFrame, terms: Terms) -> Table:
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
            f"{1 - share:.3f} by flagging no word; {share:.3f} by flagging every word",
            f"The share of words that got the right label: {labelled.correct.sum()} of {len(labelled)}.",
        )
        add(
            "f1",
            "F1",
            f"{2 * share / (1 + share):.3f} by flagging every word",
            f"Rewards finding the {terms.changed_words} without raising false alarms.",
        )
    if len(scored := labelled.dropna(subset="score")):
        add(
            "average_precision",
            "Average precision",
            f"{scored.gold_binary.mean():.3f} by giving every word the same score",
            f"1 if the {terms.changed_words} rank first, whatever the threshold. Over {len(scored)} scored words.",
        )
    graded = len(gold.dropna(subset=["gold_graded", "score"]))
    add(
        "spearman",
        "Spearman's ρ",
        "0 by ranking at random, on average",
        f"How well the ranking follows the gold's degrees, from −1 to 1. Over {graded} scored words.",
    )
    add(
        "pair_spearman",
        "Spearman's ρ over pairs of uses",
        "0 by ranking at random, on average",
        f"How well two uses' similarity follows people's judgment. Over {metrics.get('judged_pairs', 0):,.0f} pairs.",
    )
    header = ["Metric", "This run", "95% interval", "Baseline", "What it says"]
    return Table(header, rows, [False, True, True, False, False])


def gold_cautions(metrics: Mapping[str, float]) -> list[str]:
    """Return a warning for each metric against the gold that is no better than knowing nothing."""
    cautions = []
    if "accuracy" in metrics and metrics["accuracy"] <= metrics.get("majority_accuracy", 0) + 1e-9:
        cautions.append("These labels are no more accurate than giving every word the same label.")
    if metrics.get("spearman_low", 1) <= 0 <= metrics.get("spearman_high", -1):
        cautions.append(
            "The interval of Spearman's ρ includes 0, so these words cannot tell the ranking from a random one."
        )
    return cautions
