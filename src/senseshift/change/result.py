"""The result of a change job: each word's score and label, and the evidence for the words that the page lists."""

from dataclasses import dataclass

import pandas as pd

from senseshift.change.controls import Control
from senseshift.change.thresholds import Threshold
from senseshift.data.types import Gold, Usage
from senseshift.task import Result

#: How many discoveries a page lists, each with its evidence.
LISTED = 50
#: How many targets a page lists.
LISTED_TARGETS = 200
#: How many new words a page lists, and how many vanished ones.
LISTED_TURNOVER = 12


def ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort a table of words with the changed ones first, and then by falling size or, if it has none, falling score."""
    return rows.sort_values(["changed", "size" if "size" in rows else "score"], ascending=False, kind="stable")


@dataclass(frozen=True)
class PeriodEvidence:
    """What a word was like in one period."""

    #: The words whose vectors are nearest to it, nearest first.
    neighbours: list[str]
    #: The words that stand near it in this period more than in the others.
    collocates: list[str]
    #: A few of its uses that are rich in those collocates.
    sentences: list[Usage]
    #: How often it is used, or None if the data does not tell.
    uses: int | None = None
    #: In how many documents it is used, or None if the data names none.
    documents: int | None = None
    #: Its uses in a million tokens, or None without running text.
    per_million: float | None = None


@dataclass(frozen=True)
class PicturePoint:
    """A dot in the picture of a word's move."""

    #: The word itself, a neighbour, or "" for one use of the word.
    label: str
    #: The dot's period: 0 for the old one and 1 for the new.
    period: int
    x: float
    y: float


@dataclass(frozen=True)
class WordEvidence:
    """What a reader needs to judge one word's change."""

    word: str
    #: What the word was like in each period, oldest first.
    sides: list[PeriodEvidence]
    #: The dots of its picture, from the first period and the last. There are none for a model without vectors.
    picture: list[PicturePoint]


@dataclass(frozen=True)
class ChangeResult(Result):
    """Each word's score and label, and the evidence for some."""

    #: The name of the dataset.
    dataset: str
    #: The periods' names, oldest first. With more than two, `scores` has `moved_in` and each `step_to_<period>`.
    periods: tuple[str, ...]
    #: The table of `scores.tsv`, highest score first: `word`, `score`, `changed`, `is_target`, `count_old`,
    #: `count_new` and more. The flags are 0 or 1. An unscored target comes last, without `score` and `changed`.
    scores: pd.DataFrame
    #: The rows of `scores` with at least `min_uses` uses in both periods, `ranked`.
    discoveries: pd.DataFrame
    #: How many uses a word needs in both periods to be a discovery.
    min_uses: int
    threshold: Threshold
    gold: Gold
    #: The evidence for each word that the page lists.
    evidence: list[WordEvidence]
    control: Control
    #: The words that appear or vanish, or None without running text.
    turnover: pd.DataFrame | None = None
    #: Whether scores are adjusted for frequency. `scores` then has the `distance` too.
    is_adjusted: bool = False
    #: How many trainings were averaged. With several, `scores` has their `spread`.
    trainings: int = 1
