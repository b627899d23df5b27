"""The result of a change job: each word's score and label, and the evidence for the words that the page lists."""

from dataclasses import dataclass

import pandas as pd

from senseshift.change.controls import Control
from senseshift.change.evidence.records import WordEvidence
from senseshift.change.thresholds import Threshold
from senseshift.data.types import Gold
from senseshift.task import Result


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
    #: The uses of every word of the corpus, with a column for each period, numbered from 0. None without text.
    counts: pd.DataFrame | None = None
