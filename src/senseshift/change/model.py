"""The base classes of change models, from which the built-in ones and a user's own derive."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from senseshift.change.pairs.judging import PairScorer, judge, pairs_to_score, uses_within
from senseshift.change.pairs.memory import PairMemory
from senseshift.change.space import Space, UseSample, sample_uses
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.data.types import Usage
from senseshift.fingerprint import fingerprint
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

    #: The config groups that the model needs, of `alignment`, `measure` and `trainer`, and the setting `max_pairs`.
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


class PairModel(ChangeModel):
    """Scores pairs of a word's uses, as a cross-encoder or a language model does. A subclass writes `similarities`.

    The job draws as many uses of each target as its setting `max_pairs` allows, and has every pair of them scored. A
    word's score is 1 minus the mean similarity of an old and a new use, which is its APD. Each answer is cached under
    the model's code and fields and the two uses' texts, neighbours and years, so it must depend on nothing else.

    Example::

        class Overlap(PairModel):
            def similarities(self, first, second):
                return [len({*one.neighbours(5)} & {*other.neighbours(5)}) / 10 for one, other in zip(first, second)]
    """

    uses: ClassVar[tuple[str, ...]] = ("max_pairs",)
    by_use = True

    def similarities(self, first: list[Usage], second: list[Usage]) -> Sequence[float] | np.ndarray:
        """Return a number for each pair, which is higher the more alike the word's meaning is in its two uses.

        Any scale serves. A call has up to 128 pairs, all of one word.

        Args:
            first: One use of each pair. It is the older one as often as not.
            second: The other use of each pair.
        """
        raise NotImplementedError

    def scorer(self, workspace: Workspace, **groups: Any) -> PairScorer:
        """Return the function that scores a job's pairs. Override it if that needs the workspace or the `trainer`."""
        return self.similarities

    def check(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[str]:
        """Return a note that states the sample of pairs. No pair is scored."""
        samples, words = self._samples(periods, targets, workspace.seed, groups["max_pairs"])
        pairs = sum(pairs_to_score(samples, word).sum() for word in words)
        return [
            f"The model scores {pairs:,} pairs, as far as they are not cached: those among up to "
            f"{uses_within(groups['max_pairs'])} uses of each target from each period. max_pairs sets that number."
        ]

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Score the pairs of each target's sampled uses, and return for each period a space that holds the answers."""
        samples, words = self._samples(periods, targets, workspace.seed, groups["max_pairs"])
        memory = PairMemory(workspace.cache, fingerprint(self._identity, groups.get("trainer")))
        return judge(samples, words, self.scorer(workspace, **groups), memory)

    def distances(self, old: Space, new: Space, words: Sequence[str]) -> np.ndarray:
        """Return each word's APD: 1 minus the mean similarity over all pairs of an old and a new use."""
        return np.array([1 - old.similarities(word, new).mean() for word in words])

    @cached_property
    def _identity(self) -> str:
        """A digest of the model, taken before its first answer, since it may load or count things as it works."""
        return fingerprint(self.pretrained, self)

    def _samples(
        self, periods: Sequence[Period], targets: Sequence[str], seed: int, max_pairs: int
    ) -> tuple[list[UseSample], list[str]]:
        """Return each period's sampled uses, and the targets that get a score, since they are in both ends."""
        words = self.scorable(periods, targets).tolist()
        return [sample_uses(period, words, uses_within(max_pairs), seed) for period in periods], words
