"""What the pipeline asks of a change model."""

from collections.abc import Sequence
from typing import Any, ClassVar

import pandas as pd

from senseshift.change.index import Index
from senseshift.change.space import Space
from senseshift.change.uses import shared_words
from senseshift.workspace import Workspace


class ChangeModel:
    #: The config groups that the model uses besides its own. The others are dropped from its jobs.
    uses: ClassVar[tuple[str, ...]] = ("measure",)
    #: Whether it represents each use of the targets, in place of each word of the vocabulary.
    by_use: ClassVar[bool] = False

    def check(self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any) -> list[str]:
        """Refuse what the model cannot learn from, without training. Returns notes for the user."""
        return []

    def least_uses(self) -> int:
        """In each period, for a word to be scored."""
        return 1

    def scorable(self, periods: Sequence[Any], targets: Sequence[str]) -> pd.Index:
        """The words that can get a score between the first period and the last."""
        words = shared_words([periods[0], periods[-1]], self.least_uses())
        return words[words.isin(targets)] if self.by_use else words

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """One space per period. `groups` holds the `alignment` and the `trainer` if the model uses them."""
        raise NotImplementedError


class Embedding(ChangeModel):
    """A model that embeds each period in a space of its own, which an alignment then makes comparable."""

    uses = ("alignment", "measure")

    def embed(self, index: Index, workspace: Workspace) -> Space:
        raise NotImplementedError

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        return groups["alignment"].train(self, periods, workspace)
