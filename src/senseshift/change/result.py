"""The result of a change job: each word's score and label, and the evidence for the words that the page lists."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from senseshift.change.answers import SharedTaskAnswers
from senseshift.change.controls import Control
from senseshift.change.evidence.records import WordEvidence
from senseshift.change.thresholds import Threshold
from senseshift.data.periods import YearSpan
from senseshift.data.types import Gold
from senseshift.task import Result


@dataclass(frozen=True)
class ChangeResult(Result):
    """Each word's score and label, and the evidence for some."""

    #: The name of the dataset.
    dataset: str
    #: The periods' names, oldest first. With more than two, `scores` has `moved_in` and each `step_to_<period>`.
    #: A search over years has the two sides "before" and "after", which part at each word's own `split_year`.
    periods: tuple[str, ...]
    #: The table of `scores.tsv`, highest score first: `word`, `score`, `changed`, `is_target`, `count_old`,
    #: `count_new` and more. The flags are 0 or 1. An unscored target comes last, without `score` and `changed`.
    #: Each word has a `verdict`. In a run that dates, a changed word has `year`, `year_low` and `year_high`.
    scores: pd.DataFrame
    #: The rows of `scores` with `min_uses` uses in the first and the last period, `ranked`. Tokens with digits are
    #: among them only if they are targets.
    discoveries: pd.DataFrame
    #: How many uses a word needs in the first and the last period, or on each side of its year, to be a discovery.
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
    #: The column of metadata whose groups are compared in place of periods, or None for a comparison over time.
    by: str | None = None
    #: The years that were searched for each word's change, or None if periods were given.
    searched: YearSpan | None = None
    #: Every word of the corpus, scored or not: `word`, `verdict`, `count_old` and `count_new`, and in a run that dates
    #: also `year`, `year_low` and `year_high`. A search over years adds `split_year`.
    vocabulary: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: The best discoveries for a closer look, best first: the changed words, and then the near misses.
    candidates: tuple[str, ...] = ()
    #: The table of `drift.tsv`, or None in a run that dates nothing. It has a row for each changed word and stretch of
    #: years: `word`, `first_year`, `last_year`, `drift` with its `drift_low` and `drift_high`, and `uses`.
    #: The drift is 0 for the word's use before its change, and 1 for its use after it.
    drift: pd.DataFrame | None = None
    #: The table of `pairs.tsv`, or None for a model that has no uses. It has a row for each listed pair: `word`,
    #: the ids `first` and `second`, `first_period`, `second_period`, the model's `similarity` and people's `judgment`.
    pairs: pd.DataFrame | None = None
    #: The table of `forms.tsv`, with the forms that each target matched, or None without targets in running text.
    forms: pd.DataFrame | None = None
    #: The forms that probably belong to a target and were not taken, each with the setting that takes it.
    likely_forms: pd.DataFrame | None = None
    #: What was typed for each target, such as toll|tolle, by its name.
    as_typed: Mapping[str, str] = field(default_factory=dict)
    #: The standard spelling of each variant that `dataset.spelling` lists.
    standards: Mapping[str, str] = field(default_factory=dict)
    #: The table of `spellings.tsv`, with the spellings that gave way to others, or None if none were looked for.
    spellings: pd.DataFrame | None = None
    #: Whether a period has too few works for the threshold's test, so that words are ranked and none is flagged.
    too_few_works: bool = False
    #: The two periods that `turnover` and `spellings` compare. A search takes the first and last third of the works.
    turnover_periods: tuple[str, ...] = ()
    #: The content of `answer/`, or None without targets or under a control, which scores no real text.
    answers: SharedTaskAnswers | None = None
