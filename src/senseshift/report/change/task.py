"""The record of the task `change`."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.change.pipeline import ChangeJob
from senseshift.report.change.page import write_change_report
from senseshift.report.tsv import read_tsv
from senseshift.task import Baseline, Metric, Outcomes, Task
from senseshift.terminal import print_table

_WORDS = 20


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Every word unchanged and, if it is another, the majority label. By name."""
    if "unchanged_accuracy" not in metrics:
        return {}
    changed = 1 - metrics["unchanged_accuracy"]

    def constant(label: int, accuracy: float, f1: float) -> Baseline:
        # A ranking that ties all words has the share of changed words as its average precision.
        found = {"accuracy": accuracy, **({"f1": f1, "average_precision": changed} if changed else {})}
        if outcomes is None:
            return Baseline(found, None)
        right = {str(label): "1", str(1 - label): "0", "": ""}
        return Baseline(found, outcomes.assign(correct=outcomes.gold_binary.map(right)))

    unchanged = constant(0, metrics["unchanged_accuracy"], 0.0)
    if changed <= 0.5:
        return {"all unchanged (majority)": unchanged}
    return {"all unchanged": unchanged, "all changed (majority)": constant(1, changed, 2 * changed / (1 + changed))}


def _show(folder: Path, settings: Mapping[str, str]) -> None:
    scores, min_uses = read_tsv(folder / "scores.tsv"), int(settings["min_uses"])
    words, title = scores[scores["is_target"] == "1"], "Targets"
    if words.empty:
        counts = scores[["count_old", "count_new"]].replace("", str(min_uses)).astype(int)
        words, title = scores[counts.min(axis=1) >= min_uses], "Words that changed most"
        if (scores["count_old"] != "").any():
            title += f", of those with {min_uses} uses in both periods"
    elif len(words) > _WORDS:
        title += f": the highest {_WORDS} of {len(words)}"
    labels, shown = {"1": "yes", "0": "no", "": "not scored"}, words.head(_WORDS).itertuples()
    rows = ([row.word, float(row.score or "nan"), labels[row.changed], row.count_old, row.count_new] for row in shown)
    print_table(title, ["word", "score", "changed", "old uses", "new uses"], rows)


TASK = Task(
    "Change detection",
    ChangeJob,
    write_change_report,
    {
        "accuracy": Metric("Accuracy"),
        "f1": Metric("F1"),
        "average_precision": Metric("AP"),
        "spearman": Metric("Spearman"),
        "recall": Metric("Recall", note="Rows with a recall are on synthetic change."),
        "false_discovery_rate": Metric("FDR", note="FDR is the share of flagged words that were not planted."),
        "false_alarm_rate": Metric(
            "False alarms", note="False alarms are words that pass the real threshold in shuffled text."
        ),
        "threshold": Metric("Threshold value", "table"),
        "coverage": Metric(
            "Coverage",
            "table",
            usual=1,
            note="An unscored target is wrong in accuracy and F1. AP and Spearman leave it out.",
        ),
        "unchanged_accuracy": Metric(place="job"),
        "majority_accuracy": Metric(place="job"),
    },
    ["word", "moved_in"],
    Outcomes("gold.tsv", ["word"], "word", "accuracy", "Words", "word", "controls"),
    _baselines,
    _show,
    {"threshold=calibrated": "A calibrated threshold's value is the false discovery rate asked for, and no score."},
)
