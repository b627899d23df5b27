"""What a change job finds."""

from dataclasses import dataclass

import pandas as pd

from senseshift.change.controls import Control
from senseshift.change.thresholds import Threshold
from senseshift.data.types import Gold, Usage
from senseshift.task import Result

#: How many discoveries, targets, and new or vanished words a page lists. Each has its evidence.
LISTED, LISTED_TARGETS, LISTED_TURNOVER = 50, 200, 12


def ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """Changed words first; then by size, where the threshold gives one, or else by score."""
    return rows.sort_values(["changed", "size" if "size" in rows else "score"], ascending=False, kind="stable")


@dataclass(frozen=True)
class Side:
    """A word in one period."""

    neighbours: list[str]
    #: Words that stand near it in this period more than in the others.
    collocates: list[str]
    #: Uses that are rich in those.
    sentences: list[Usage]
    #: None where the data does not tell.
    uses: int | None = None
    documents: int | None = None
    per_million: float | None = None


@dataclass(frozen=True)
class Point:
    """A dot in the picture of a word's move."""

    #: The word itself, a neighbour, or "" for one use of the word.
    label: str
    #: 0 for the old period and 1 for the new.
    period: int
    x: float
    y: float


@dataclass(frozen=True)
class Evidence:
    """What a word was like in each period."""

    word: str
    sides: list[Side]
    #: Of the first period and the last. Empty for a model without vectors.
    picture: list[Point]


@dataclass(frozen=True)
class ChangeResult(Result):
    """Each word's score and label, and the evidence for some."""

    dataset: str
    #: Their names, oldest first. With more than two, `scores` has `moved_in` and a `step_to_<period>` for each.
    periods: tuple[str, ...]
    #: `word score changed is_target count_old count_new`, highest score first. `changed` and `is_target` are
    #: 0 or 1; a target that could not be scored comes last, with `score` and `changed` missing.
    scores: pd.DataFrame
    #: The rows of `scores` with at least `min_uses` uses in both periods, `ranked`.
    discoveries: pd.DataFrame
    min_uses: int
    threshold: Threshold
    gold: Gold
    #: For the words that the page lists.
    evidence: list[Evidence]
    control: Control
    #: Words that appear or vanish. None without running text.
    turnover: pd.DataFrame | None = None
    #: Whether scores are adjusted for frequency. `scores` then has the `distance` too.
    is_adjusted: bool = False
    #: With several, `scores` has their `spread`.
    trainings: int = 1
