"""What the pipeline asks of a change model."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.index.period import shared_words
from senseshift.task import Model
from senseshift.workspace import Workspace


class ChangeModel(Model):
    """Represents each period's words, so that a measure can compare them. Only `represent` must be written."""

    uses: ClassVar[tuple[str, ...]] = ("measure",)
    #: Whether it represents each use of the targets, in place of each word of the vocabulary.
    by_use: ClassVar[bool] = False
    #: Whether it learns from the dataset's periods at all.
    reads_periods: ClassVar[bool] = True

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """One space per period. `groups` holds the `alignment` and the `trainer` if the model uses them."""
        raise NotImplementedError

    def check(self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any) -> list[str]:
        """Refuse what the model cannot learn from, without training. Returns notes for the user."""
        return []

    def describe(self, targets: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Tables for a dry run, by title."""
        return {}

    def least_uses(self) -> int:
        """In each period, for a word to be scored."""
        return 1

    def scorable(self, periods: Sequence[Period], targets: Sequence[str]) -> pd.Index:
        """The words that can get a score between the first period and the last."""
        words = shared_words([periods[0], periods[-1]], self.least_uses())
        return words[words.isin(targets)] if self.by_use else words

    def trainings(self) -> int:
        """How many seeds' scores to average."""
        return 1

    def measure(self, old: Any, new: Any) -> np.ndarray:
        """For a model that does not use the group `measure`: a score for each pair of rows."""
        raise NotImplementedError

    def distances(self, old: Space, new: Space, words: Sequence[str]) -> np.ndarray:
        """In place of `measure`, for a model that needs more of a space than its rows."""
        return self.measure(old.select(words), new.select(words))


class Embedding(ChangeModel):
    """A model that embeds each period in a space of its own, which an alignment then makes comparable."""

    uses = ("alignment", "measure")

    def embed(self, index: Index, workspace: Workspace) -> Space:
        raise NotImplementedError

    def threads(self) -> int:
        """How many one `embed` keeps busy."""
        return 1

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        return groups["alignment"].train(self, periods, workspace)
