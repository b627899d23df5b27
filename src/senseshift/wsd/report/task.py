"""Describes the task `wsd` to the runner: its job, its report, its metrics and its baselines."""

from collections.abc import Mapping

import pandas as pd

from senseshift.report.render.tables import counted, percent
from senseshift.summary import Passage, Summary
from senseshift.task import Baseline, Metric, Outcomes, Task
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.report.page import f1_table, write_wsd_report
from senseshift.wsd.report.verdict import TOLD_DOCUMENT, verdict_of
from senseshift.wsd.result import WsdResult


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Return the baselines that a run's metrics hold, by the names that a table shows."""
    baselines = {}
    # Each has its name in a table, the stem of its metrics, and the stem of the model's metrics that they stand beside.
    for name, stem, beside in (
        ("MFS", "mfs", "accuracy"),
        ("MFS per document", "mfs_document", "accuracy"),
        ("first sense", "first_sense", "accuracy"),
        ("most frequent document", "most_frequent_document", "document_accuracy"),
    ):
        if f"{stem}_micro" in metrics:
            own = None if outcomes is None else outcomes.assign(correct=outcomes[f"{stem}_correct"])
            names = {
                f"{beside}_micro": f"{stem}_micro",
                f"{beside}_macro": f"{stem}_macro",
                "f1_macro": f"{stem}_f1_macro",
                "f1": f"{stem}_f1",
            }
            values = {column: metrics[recorded] for column, recorded in names.items() if recorded in metrics}
            baselines[name] = Baseline(values, own)
    return baselines


def _summarise(result: WsdResult) -> Summary:
    """Return how often the model was right and whether it beat its baselines, with the table of F1 if there is one."""
    metrics = result.metrics
    accuracy = f"{percent(metrics['accuracy_micro'])} of {counted(len(result.predictions), 'test')}"
    if "accuracy_micro_low" in metrics and "accuracy_micro_high" in metrics:
        accuracy += (
            f" (95% interval {percent(metrics['accuracy_micro_low'])} to {percent(metrics['accuracy_micro_high'])})"
        )
    judgment = [verdict_of(metrics).sentence]
    if "told_document" in metrics:
        judgment.append(TOLD_DOCUMENT)
    passages = [Passage("\n".join(judgment))]
    if "f1" in result.tables:
        f1 = f1_table(result.tables["f1"])
        passages.insert(0, Passage.table("F1", f1.header, f1.rows))
    return Summary([f"The model named the right sense in {accuracy}.", *judgment], passages)


TASK = Task(
    title="Word sense disambiguation",
    job=WsdJob,
    write=write_wsd_report,
    metrics={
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
            place="table",
            scale=100,
            format=".2f",
            note="F1 without dev leaves out the tests that are dev examples too.",
        ),
        "f1_macro": Metric("Macro-F1", note="Macro-F1 is the mean over a word's senses, and then over words."),
        "document_accuracy_micro": Metric("Doc. accuracy (%)", scale=100, format=".2f"),
        "document_accuracy_macro": Metric("Mean word doc. accuracy (%)", scale=100, format=".2f"),
        "coverage": Metric("Coverage", place="table", usual=1),
        "examples": Metric(
            "Examples",
            place="table",
            format=",.0f",
            if_varied=True,
            higher_is_better=None,
            note="A row's accuracy is on the examples that it kept, and a baseline's on the largest such set.",
        ),
        "told_document": Metric(
            "Told doc.",
            place="table",
            format=".0f",
            usual=0,
            higher_is_better=None,
            note="A model that was told each example's document (Told doc.) will do worse on new works.",
        ),
        "dev_accuracy_micro": Metric("Dev accuracy (%)", place="sweep", scale=100, format=".2f"),
        **dict.fromkeys(["mfs_micro", "mfs_document_micro"], Metric(place="sweep")),
        "p_vs_baseline": Metric(place="sweep", higher_is_better=False),
        "calibration_error": Metric("Calibration error", place="job", higher_is_better=False),
        "dropped": Metric("Dropped", place="job", format=",.0f", usual=0, higher_is_better=False),
    },
    text_columns=[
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
        "author",
        "title",
        "group",
        "model",
    ],
    outcomes=Outcomes(
        file="predictions.tsv",
        item=["id", "fold"],
        unit="unit",
        accuracy="accuracy_micro",
        items_are="Examples",
        unit_is="sentence, document or author",
        folds_are="folds",
        chi_square=True,
        trials_setting="protocol.trials",
    ),
    baselines=_baselines,
    summarise=_summarise,
    size_setting="protocol.train_size",
)
