"""The files of one change run."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.change.result import ChangeResult
from senseshift.data.checks import Checks
from senseshift.report.change_figure import MOST_LABELS, draw_scores
from senseshift.report.page import write_page
from senseshift.report.tables import Table, readable
from senseshift.report.tsv import write_tsv

_DISCOVERIES = 50
_EXPLAINED = {"threshold", "coverage", "accuracy", "f1", "average_precision", "spearman"}
_BASELINES = {"unchanged_accuracy", "majority_accuracy"}
_POPULATIONS = {
    "vocabulary": "the scores of the whole shared vocabulary",
    "targets": "the scores of the targets",
    "frequent": "the scores of the frequent words",
}


def write_change_report(
    result: ChangeResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write `scores.tsv`, `figure1.png`, `figure1.pdf`, `report.html` and, if there is gold, `gold.tsv`."""
    folder.mkdir(parents=True, exist_ok=True)
    write_tsv(result.scores.astype({"changed": "Int64"}), folder / "scores.tsv")
    gold = _against_gold(result)
    if not gold.empty:
        write_tsv(gold, folder / "gold.tsv")
    draw_scores(result, folder / "figure1")
    targets = result.scores[result.scores.is_target == 1]
    write_page(
        "change.html",
        folder / "report.html",
        result=result,
        scored=int(result.scores.score.notna().sum()),
        changed=int(result.scores.changed.sum()),
        population=_POPULATIONS.get(result.population, f"the population “{result.population}”"),
        unscored=targets.word[targets.score.isna()].tolist(),
        metrics=_explained(result.metrics, gold),
        other_metrics={k: v for k, v in result.metrics.items() if k not in _EXPLAINED | _BASELINES},
        figure=folder / "figure1.png",
        most_labels=MOST_LABELS,
        targets=_word_table(targets, result.periods, gold, limit=500),
        discoveries=_word_table(result.discoveries.head(_DISCOVERIES), result.periods),
        checks=checks,
        settings=settings,
        command=command,
    )


def _against_gold(result: ChangeResult) -> pd.DataFrame:
    """One row per gold word, highest score first. As in `accuracy`, a word without a score is wrong."""
    binary, graded = result.gold.binary, result.gold.graded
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


def _explained(metrics: Mapping[str, float], gold: pd.DataFrame) -> Table:
    """Each metric beside what a method that knows nothing gets."""
    rows = []

    def add(name: str, title: str, baseline: str, meaning: str) -> None:
        if name in metrics:
            rows.append([title, f"{metrics[name]:.3f}", baseline, meaning])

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
    return Table(["Metric", "This run", "Baseline", "What it says"], rows, [False, True, False, False])


def _word_table(
    words: pd.DataFrame, periods: tuple[str, str], gold: pd.DataFrame | None = None, limit: int = _DISCOVERIES
) -> Table:
    labels = {1: "changed", 0: "unchanged"}
    shown = words[["word", "score"]].assign(prediction=words.changed.map(labels).fillna("not scored"))
    if gold is not None:
        truth = gold.set_index("word").reindex(words.word).set_axis(words.index)
        if truth.gold_binary.notna().any():
            shown["gold"] = truth.gold_binary.map(labels)
            shown["verdict"] = truth.correct.map({1: "✓ right", 0: "✗ wrong"})
        if truth.gold_graded.notna().any():
            shown["gold degree"] = truth.gold_graded
    table = readable(shown.join(words[["count_old", "count_new"]]), limit=limit)
    table.header[-2:] = [f"uses in {period}" for period in periods]
    return table
