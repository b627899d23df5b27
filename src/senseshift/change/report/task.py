"""The record of the task `change`."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.change.pipeline import ChangeJob
from senseshift.change.report.page import write_change_report
from senseshift.change.report.words import has_own_size
from senseshift.change.result import ranked
from senseshift.change.turnover import BEYOND_CHANCE
from senseshift.errors import first_few
from senseshift.report.tsv import read_tsv
from senseshift.task import Baseline, Metric, Outcomes, Task
from senseshift.terminal import print_table

_WORDS = 20
_COUNTS = {
    "count_old": "old uses",
    "count_new": "new uses",
    "documents_old": "old docs",
    "documents_new": "new docs",
}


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
    print("\n" + (folder / "verdict.txt").read_text(encoding="utf-8"), end="")
    scores, min_uses = read_tsv(folder / "scores.tsv"), int(settings["min_uses"])
    numbers = scores.columns.intersection(["score", "size", "changed", *_COUNTS])
    scores[numbers] = scores[numbers].apply(pd.to_numeric)
    words, title = ranked(scores[scores["is_target"] == "1"]), "Targets"
    if words.empty:
        words = ranked(scores[~(scores[["count_old", "count_new"]].min(axis=1) < min_uses)])
        title = "Changed words first" if words["changed"].any() else "The largest differences, none of them a change"
        if scores["count_old"].notna().any():
            title += f", of those with {min_uses} uses in both periods"
    elif len(words) > _WORDS:
        title += f": the first {_WORDS} of {len(words)}"
    words = words.head(_WORDS)
    shown = words[["word", "size", "score"] if has_own_size(words) else ["word", "score"]].assign(
        changed=words["changed"].map({1: "yes", 0: "no"}).fillna("not scored")
    )
    if "reason" in words:
        shown["changed"] += words["reason"].map(lambda reason: reason and f": {reason}")
    for name in (name for name in _COUNTS if words[name].notna().any()):
        shown[_COUNTS[name]] = words[name].map("{:.0f}".format)
    if len(shown):
        print_table(title, list(shown.columns), shown.itertuples(index=False))
    if (folder / "turnover.tsv").exists():
        turnover = read_tsv(folder / "turnover.tsv")
        sure = turnover[pd.to_numeric(turnover["q_value"]) <= BEYOND_CHANCE]
        for event, title in (("appeared", "New"), ("vanished", "Vanished")):
            if found := sure["word"][sure["event"] == event].tolist():
                print(f"\n{title} words: {first_few(found)}.")


TASK = Task(
    "Change detection",
    ChangeJob,
    write_change_report,
    {
        "accuracy": Metric("Accuracy"),
        "f1": Metric("F1"),
        "average_precision": Metric("AP"),
        "spearman": Metric("Spearman"),
        "pair_spearman": Metric(
            "Pair Spearman", note="Pair Spearman compares the cosine of two uses with people's judgment of the pair."
        ),
        "recall": Metric("Recall", note="Rows with a recall are on synthetic change."),
        "false_discovery_rate": Metric(
            "FDR", higher_is_better=False, note="FDR is the share of flagged words that were not planted."
        ),
        "false_alarm_rate": Metric(
            "False alarms",
            higher_is_better=False,
            note="False alarms are words that pass the real threshold in shuffled text.",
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
    ["word", "moved_in", "reason", "event"],
    Outcomes(
        "gold.tsv",
        ["word"],
        "word",
        "accuracy",
        "Words",
        "word",
        "controls",
        rankings={"average_precision": "gold_binary", "spearman": "gold_graded"},
    ),
    _baselines,
    _show,
    {
        "threshold=calibrated": "A calibrated threshold's value is the false discovery rate asked for, and no score.",
        "threshold=above_noise": "Under above_noise, the value is the least size of a change, if a test was possible.",
    },
)
