"""What a change job finds."""

from dataclasses import dataclass

import pandas as pd

from senseshift.data.types import Gold


@dataclass(frozen=True)
class ChangeResult:
    dataset: str
    #: The names of the old and the new period.
    periods: tuple[str, str]
    #: `word score changed is_target count_old count_new`, highest score first. `changed` and `is_target` are
    #: 0 or 1; a target that could not be scored comes last, with `score` and `changed` missing.
    scores: pd.DataFrame
    #: The rows of `scores` with at least `min_uses` uses in both periods.
    discoveries: pd.DataFrame
    min_uses: int
    #: The words whose scores the threshold came from: "vocabulary", "targets", "frequent", ...
    population: str
    gold: Gold
    #: `threshold` and `coverage`, and what the gold allows of `accuracy`, `f1`, `average_precision`, `spearman`,
    #: `unchanged_accuracy` and `majority_accuracy`.
    metrics: dict[str, float]
