"""The baselines that every run records beside its own results."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Baseline:
    #: Under the names of the model's metrics that they stand beside.
    metrics: dict[str, float]
    #: The run's outcomes with the baseline's own `correct`, if they tell it.
    outcomes: pd.DataFrame | None


def change_baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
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


def wsd_baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Those of the most frequent sense, the same per document, and the most frequent document that the run has."""
    baselines = {}
    for name, stem, beside in (
        ("MFS", "mfs", "accuracy"),
        ("MFS per document", "mfs_document", "accuracy"),
        ("most frequent document", "most_frequent_document", "document_accuracy"),
    ):
        means = [mean for mean in ("micro", "macro") if f"{stem}_{mean}" in metrics]
        column = f"{stem}_correct"
        own = outcomes.assign(correct=outcomes[column]) if outcomes is not None and column in outcomes else None
        if means:
            baselines[name] = Baseline({f"{beside}_{mean}": metrics[f"{stem}_{mean}"] for mean in means}, own)
    return baselines
