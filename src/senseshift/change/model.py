"""The base classes of change models, from which the built-in ones and a user's own derive."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.index.period import shared_words
from senseshift.task import Model
from senseshift.workspace import Workspace


class ChangeModel(Model):
    """Represents each period's words, so that a measure can compare them. A subclass writes `represent`.

    Make the subclass a dataclass: its fields are its settings.

    Example::

        @dataclass(frozen=True)
        class Counted(ChangeModel):
            window: int

            def represent(self, periods, targets, workspace, **groups):
                words = shared_words(periods, 1).tolist()
                return [Space(words, cooccurrences(period, words, self.window, workspace)) for period in periods]
    """

    #: The config groups that the model needs, of `alignment`, `measure` and `trainer`.
    uses: ClassVar[tuple[str, ...]] = ("measure",)
    #: Whether the model represents each use of the targets, in place of each word of the vocabulary.
    by_use: ClassVar[bool] = False
    #: Whether the model learns from the dataset's periods. One that loads ready vectors does not.
    reads_periods: ClassVar[bool] = True
    #: Whether the model has the method `search`, and so needs no periods.
    can_search: ClassVar[bool] = False

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Learn from the periods, and return a space of words and vectors for each.

        Args:
            periods: The periods, oldest first.
            targets: The words that the user asked about. There may be none.
            workspace: The job's cache, seed and threads.
            groups: The job's `alignment` and `trainer`, if the class names them in `uses`.
        """
        raise NotImplementedError

    def search(self, span: Index, min_uses: int, workspace: Workspace) -> tuple[list[Space], pd.Series]:
        """Find the year at which each word differs most. Return the spaces before and after, and those years by word.

        Args:
            span: All the text. Each document has a year.
            min_uses: How many uses on each side of its year make a word a discovery.
            workspace: The job's cache, seed and threads.
        """
        raise NotImplementedError

    def check(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[str]:
        """Raise an `InputError` before training if the model cannot learn from the data. Return notes for the user."""
        return []

    def describe(self, targets: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Return the tables that the model adds to a dry run, by title."""
        return {}

    def least_uses(self) -> int:
        """Return how many uses a word needs in each period to be scored."""
        return 1

    def scorable(self, periods: Sequence[Period], targets: Sequence[str]) -> pd.Index:
        """Return the words that can get a score between the first period and the last, without training."""
        words = shared_words([periods[0], periods[-1]], self.least_uses())
        return words[words.isin(targets)] if self.by_use else words

    def trainings(self) -> int:
        """Return how often the model is trained, each time with another seed. The scores are averaged."""
        return 1

    def measure(self, old: Any, new: Any) -> np.ndarray:
        """Return a score for each pair of an old and a new row. Write it if `uses` lacks the group `measure`."""
        raise NotImplementedError

    def distances(self, old: Space, new: Space, words: Sequence[str]) -> np.ndarray:
        """Return each word's score by `measure`. Override it to use more of the two spaces than their rows."""
        return self.measure(old.select(words), new.select(words))


class Embedding(ChangeModel):
    """Embeds each period in a space of its own, which an alignment makes comparable. A subclass writes `embed`.

    Example::

        @dataclass(frozen=True)
        class Projected(Embedding):
            dim: int

            def embed(self, index, workspace):
                words = index.frequencies.index.tolist()
                axes = np.random.default_rng(workspace.seed).normal(size=(len(words), self.dim))
                return Space(words, cooccurrences(index, words, 5, workspace) @ axes)
    """

    uses = ("alignment", "measure")

    def embed(self, index: Index, workspace: Workspace) -> Space:
        """Learn word vectors from one period's text, and return them with the most frequent words first.

        Args:
            index: The period's text.
            workspace: The job's cache, seed and threads.
        """
        raise NotImplementedError

    def threads(self) -> int:
        """Return how many threads one call of `embed` keeps busy."""
        return 1

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Return a space for each period, trained in the way that the job's alignment asks for."""
        return groups["alignment"].train(self, running_text(periods), workspace)
