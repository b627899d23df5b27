"""The record of the task `wsd`."""

from collections.abc import Mapping

import pandas as pd

from senseshift.report.wsd.page import write_wsd_report
from senseshift.task import Baseline, Metric, Outcomes, Task
from senseshift.wsd.pipeline import WsdJob


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Those of the most frequent sense, the same per document, and the most frequent document that the run has."""
    baselines = {}
    for name, stem, beside in (
        ("MFS", "mfs", "accuracy"),
        ("MFS per document", "mfs_document", "accuracy"),
        ("most frequent document", "most_frequent_document", "document_accuracy"),
    ):
        means = [mean for mean in ("micro", "macro") if f"{stem}_{mean}" in metrics]
        if means:
            own = None if outcomes is None else outcomes.assign(correct=outcomes[f"{stem}_correct"])
            baselines[name] = Baseline({f"{beside}_{mean}": metrics[f"{stem}_{mean}"] for mean in means}, own)
    return baselines


TASK = Task(
    "Word sense disambiguation",
    WsdJob,
    write_wsd_report,
    {
        "accuracy_micro": Metric("Micro (%)", scale=100, format=".2f"),
        "accuracy_macro": Metric("Macro (%)", scale=100, format=".2f"),
        "document_accuracy_micro": Metric("Doc. micro (%)", scale=100, format=".2f"),
        "document_accuracy_macro": Metric("Doc. macro (%)", scale=100, format=".2f"),
        "coverage": Metric("Coverage", "table", usual=1),
        "dropped": Metric(
            "Dropped",
            "table",
            format=",.0f",
            usual=0,
            note="A row's accuracy is on the examples that it kept, and a baseline's on the largest such set.",
        ),
        **dict.fromkeys(["mfs_micro", "mfs_macro", "p_vs_mfs"], Metric(place="sweep")),
    },
    [
        "id",
        "digest",
        "lemma",
        "gold",
        "predicted",
        "predicted_document",
        "predictions.mfs",
        "document",
        "unit",
        "model",
    ],
    Outcomes(
        "predictions.tsv",
        ["id", "fold"],
        "unit",
        "accuracy_micro",
        "Examples",
        "held-out sentence or document",
        "folds",
        True,
    ),
    _baselines,
)
