"""Tells the runner what the task `change` runs, and how its results are shown and compared."""

from collections.abc import Mapping

import pandas as pd

from senseshift.change.pipeline import ChangeJob
from senseshift.change.report.page import write_change_report
from senseshift.change.report.summary import next_step, summarise
from senseshift.task import Baseline, Metric, Outcomes, Task


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Return, by name, the baseline that calls every word unchanged and, if most have changed, its opposite."""
    if "unchanged_accuracy" not in metrics:
        return {}
    changed = 1 - metrics["unchanged_accuracy"]

    def constant(label: int, accuracy: float, f1: float) -> Baseline:
        # A ranking that ties all words has the share of changed words as its average precision.
        found = {"accuracy": accuracy}
        if changed:
            found |= {"f1": f1, "average_precision": changed}
        if outcomes is None:
            return Baseline(found, None)
        right = {str(label): "1", str(1 - label): "0", "": ""}
        return Baseline(found, outcomes.assign(correct=outcomes.gold_binary.map(right)))

    unchanged = constant(0, metrics["unchanged_accuracy"], 0.0)
    if changed <= 0.5:
        return {"all unchanged (majority)": unchanged}
    return {"all unchanged": unchanged, "all changed (majority)": constant(1, changed, 2 * changed / (1 + changed))}


TASK = Task(
    title="Change detection",
    job=ChangeJob,
    write=write_change_report,
    metrics={
        "accuracy": Metric("Accuracy"),
        "f1": Metric("F1"),
        "average_precision": Metric("AP"),
        "spearman": Metric("Spearman"),
        "pair_spearman": Metric(
            "Pair Spearman", note="Pair Spearman compares the similarity of two uses with people's judgment of them."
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
        "year_error": Metric(
            "Year error",
            higher_is_better=False,
            note="Year error is the median error of the planted years that were found, as a share of the span.",
        ),
        "year_coverage": Metric(
            "Year coverage",
            "table",
            higher_is_better=None,
            note="Year coverage is the share of 95% intervals that hold the planted year.",
        ),
        "threshold": Metric("Threshold value", "table", higher_is_better=None),
        "coverage": Metric(
            "Coverage",
            "table",
            usual=1,
            note="An unscored target is wrong in accuracy and F1. AP and Spearman leave it out.",
        ),
        "unchanged_accuracy": Metric(place="job", higher_is_better=None),
        "majority_accuracy": Metric(place="job", higher_is_better=None),
    },
    text_columns=[
        "word",
        "moved_in",
        "reason",
        "verdict",
        "event",
        "target",
        "form",
        "variant",
        "standard",
        "basis",
        "first",
        "second",
        "first_period",
        "second_period",
    ],
    outcomes=Outcomes(
        file="gold.tsv",
        item=["word"],
        unit="word",
        accuracy="accuracy",
        items_are="Words",
        unit_is="word",
        folds_are="controls",
        rankings={"average_precision": "gold_binary", "spearman": "gold_graded"},
        f1_gold="gold_binary",
    ),
    baselines=_baselines,
    summarise=summarise,
    next_step=next_step,
    option_notes={
        "threshold=calibrated": "A calibrated threshold's value is the false discovery rate asked for, and no score.",
        "threshold=above_noise": "Under above_noise, the value is the least size of a change, if a test was possible.",
    },
)
