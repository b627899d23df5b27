"""Who gave each use its sense: a person, a clustering, or a model whose errors are known."""

from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from senseshift.data.readers.dated_uses import DatedUses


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


class Labeller(Protocol):
    """The stored runs that give uses their senses."""

    #: The id of the run that was typed as `run`.
    run: str | None

    def check(self, dataset: DatedUses) -> None:
        """Refuse uses of which that run can label none."""

    def senses(self, dataset: DatedUses) -> tuple[pd.Series, str]:
        """By the row of each use that it can label; and which part of the run gave them, for the reader."""

    def tested(self, run: str) -> TestedModel:
        """Of any run, by its id."""

    def answers(self, run: str, dataset: DatedUses) -> pd.Series:
        """By row: the annotated sense of each use that was an example of the run, or "" if it was never tested."""
