"""The record of the task `wsd`."""

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.report.tsv import read_tsv
from senseshift.task import Baseline, Metric, Outcomes, Task
from senseshift.terminal import print_table
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.report.page import f1_table, write_wsd_report
from senseshift.wsd.report.verdict import TOLD_DOCUMENT, verdict_of


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Those that the run has."""
    baselines = {}
    for name, stem, beside in (
        ("MFS", "mfs", "accuracy"),
        ("MFS per document", "mfs_document", "accuracy"),
        ("first sense", "first_sense", "accuracy"),
        ("most frequent document", "most_frequent_document", "document_accuracy"),
    ):
        if f"{stem}_micro" in metrics:
            own = None if outcomes is None else outcomes.assign(correct=outcomes[f"{stem}_correct"])
            names = {f"{beside}_{mean}": f"{stem}_{mean}" for mean in ("micro", "macro")} | {
                "f1_macro": f"{stem}_f1_macro",
                "f1": f"{stem}_f1",
            }
            baselines[name] = Baseline({ours: metrics[its] for ours, its in names.items() if its in metrics}, own)
    return baselines


def _show(folder: Path, settings: Mapping[str, str]) -> None:
    metrics = json.loads((folder / "metrics.json").read_text(encoding="utf-8"))
    if "f1" in metrics:
        table = f1_table(read_tsv(folder / "f1.tsv"))
        print_table("F1", table.header, table.rows)
    print(f"\n{verdict_of(metrics).sentence}")
    if "told_document" in metrics:
        print(TOLD_DOCUMENT)


TASK = Task(
    "Word sense disambiguation",
    WsdJob,
    write_wsd_report,
    {
        "accuracy_micro": Metric("Accuracy (%)", scale=100, format=".2f"),
        "accuracy_macro": Metric(
            "Mean word accuracy (%)",
            scale=100,
            format=".2f",
            note="Accuracy is over examples. Mean word accuracy weighs each word equally, and is not macro-F1.",
        ),
        "f1": Metric("F1 (%)", scale=100, format=".2f"),
        "f1_without_dev": Metric(
            "F1 without dev (%)",
            "table",
            100,
            ".2f",
            note="F1 without dev leaves out the tests that are dev examples too.",
        ),
        "f1_macro": Metric("Macro-F1", note="Macro-F1 is the mean over a word's senses, and then over words."),
        "document_accuracy_micro": Metric("Doc. accuracy (%)", scale=100, format=".2f"),
        "document_accuracy_macro": Metric("Mean word doc. accuracy (%)", scale=100, format=".2f"),
        "coverage": Metric("Coverage", "table", usual=1),
        "examples": Metric(
            "Examples",
            "table",
            format=",.0f",
            if_varied=True,
            note="A row's accuracy is on the examples that it kept, and a baseline's on the largest such set.",
        ),
        "told_document": Metric(
            "Told doc.",
            "table",
            format=".0f",
            usual=0,
            note="A model that was told each example's document (Told doc.) will do worse on new works.",
        ),
        "dev_accuracy_micro": Metric("Dev accuracy (%)", "sweep", 100, ".2f"),
        **dict.fromkeys(["mfs_micro", "mfs_document_micro"], Metric(place="sweep")),
        "p_vs_baseline": Metric(place="sweep", higher_is_better=False),
        "calibration_error": Metric("Calibration error", "job", higher_is_better=False),
        "dropped": Metric("Dropped", "job", format=",.0f", usual=0),
    },
    [
        "id",
        "digest",
        "lemma",
        "gold",
        "predicted",
        "predicted_document",
        "predictions.mfs",
        "predictions.mfs_document",
        "predictions.first_sense",
        "pos",
        "subset",
        "sense",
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
    _show,
    size_setting="protocol.train_size",
)
