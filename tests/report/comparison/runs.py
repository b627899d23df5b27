"""Small runs, from strings with a 1 for each right answer."""

import pandas as pd

from senseshift.report.comparison.rows import RunRecord
from senseshift.runs.tasks import load_task


def change_run(correct="1110", gold="1000", *, data="data", source="code", metrics=None, **params):
    outcomes = pd.DataFrame(
        {"word": [f"w{n}" for n in range(len(gold))], "gold_binary": [*gold], "correct": [*correct]}
    )
    found = {"accuracy": correct.count("1") / len(gold), "unchanged_accuracy": gold.count("0") / len(gold)}
    return RunRecord(
        "id", "name", load_task("change"), _params("sgns", params), found | (metrics or {}), data, "", source, outcomes
    )


def wsd_run(correct, mfs=None, *, folds="folds", per_unit=1, metrics=None, **params):
    """A "-" is an example that the model dropped."""
    rows = [
        (f"u{n}", "0", str(n // per_unit), right, mfs_right)
        for n, (right, mfs_right) in enumerate(zip(correct, mfs or "0" * len(correct), strict=True))
        if right != "-"
    ]
    outcomes = pd.DataFrame(rows, columns=["id", "fold", "unit", "correct", "mfs_correct"])
    outcomes["most_frequent_document_correct"] = "0"
    found = {"accuracy_micro": (outcomes.correct == "1").mean(), "mfs_micro": (outcomes.mfs_correct == "1").mean()}
    return RunRecord(
        "id",
        "name",
        load_task("wsd"),
        _params("bert", params),
        found | (metrics or {}),
        "data",
        folds,
        "code",
        outcomes,
    )


def _params(model, params):
    """Keywords spell `model.dim` as `model_dim`, and None leaves a setting out."""
    typed = {"model": model, "seed": 1, **params}
    return {key.replace("_", ".", 1): str(value) for key, value in typed.items() if value is not None}
