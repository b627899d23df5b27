"""Who gave each use its sense: a person, a clustering, or a model whose errors are known."""

from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from senseshift.data.uses import UseTable


@dataclass(frozen=True)
class TestedModel:
    """What a stored WSD run knows of its model."""

    #: The option of the group `model`, and the run's name.
    model: str
    name: str
    #: The held-out predictions, counted by `lemma`, `document`, `gold` and `predicted`.
    confusion: pd.DataFrame
    #: Whether it was tested on documents that it had not trained on, as new text is.
    was_tested_on_new_documents: bool
    #: Whether a person gave or checked all the labels that it was trained on.
    has_checked_labels: bool = True


class Labeller(Protocol):
    """The stored runs that give uses their senses."""

    #: The id of the run that was typed as `run`.
    run: str | None

    def check(self, dataset: UseTable) -> None:
        """Refuse the uses if that run can label none of them."""

    def senses(self, dataset: UseTable) -> tuple[pd.Series, str]:
        """Return that run's sense for each row that it can label, and words for the part of the run that gave them."""

    def tested(self, run: str) -> TestedModel:
        """Return what the run with this id knows of its model's errors."""

    def answers(self, run: str, dataset: UseTable) -> pd.Series:
        """Return the annotated sense of each row that was an example of the run, or "" if it was never tested."""
