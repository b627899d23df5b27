"""What a change job finds."""

from dataclasses import dataclass, field

import pandas as pd

from senseshift.data.types import Gold, Usage


@dataclass(frozen=True)
class Side:
    """A word in one period."""

    neighbours: list[str]
    #: Words that stand near it in this period more than in the other.
    collocates: list[str]
    #: Uses that are rich in those.
    sentences: list[Usage]


@dataclass(frozen=True)
class Point:
    #: The word itself, a neighbour, or "" for one use of the word.
    label: str
    #: 0 for the old period and 1 for the new.
    period: int
    x: float
    y: float


@dataclass(frozen=True)
class Evidence:
    word: str
    old: Side
    new: Side
    #: Empty for a model without vectors.
    picture: list[Point]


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
    #: For the targets and the top discoveries.
    evidence: list[Evidence] = field(default_factory=list)
    #: A digest of the control's text and gold, or "" for the real periods. Runs are paired only where it is the same.
    folds: str = ""
