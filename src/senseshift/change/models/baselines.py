"""The two baselines of Kaiser et al. (2020), which measure change by frequency and by collocations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from senseshift.change.model import ChangeModel
from senseshift.change.space import Space, frequent_words, own_words
from senseshift.corpus.period import Period, running_text
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.index.cooccurrence import cooccurrences
from senseshift.index.period import shared_words
from senseshift.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/frequency")
class Frequency(ChangeModel):
    """Scores a word by the absolute difference between its relative frequencies in the two periods.

    Args:
        min_count: A word with fewer uses in a period gets no score, unless it is a target.
    """

    min_count: PositiveInt = FROM_YAML

    uses = ()

    def least_uses(self) -> int:
        """Return `min_count`, the uses that a word needs in each period to be scored."""
        return self.min_count

    def scorable(self, periods: Sequence[Period], targets: Sequence[str]) -> pd.Index:
        """Return the words with `min_count` uses in the first and the last period, and every target that is used."""
        # Unlike a vector, a frequency is known for a target that is rare in one period or absent from it.
        seen = [word for word in targets if any(index.frequencies.get(word, 0) for index in periods)]
        return super().scorable(periods, targets).union(pd.Index(seen, dtype=object))

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Return for each period a space in which a word's row is its share of the period's tokens."""
        words = self.scorable(periods, targets).tolist()
        return [
            Space(words, index.frequencies.reindex(words, fill_value=0).to_numpy() / len(index.tokens))
            for index in running_text(periods)
        ]

    def measure(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Return the absolute difference between each word's old and new relative frequency."""
        return np.abs(new - old)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/collocation")
class Collocation(ChangeModel):
    """Represents a word by how often each other word stands near it, over the words that all periods share.

    Args:
        window: How many words on each side of a word count as near it.
        min_count: A word with fewer uses in a period gets no vector there, and counts as no context.
    """

    window: PositiveInt = FROM_YAML
    min_count: PositiveInt = FROM_YAML

    def least_uses(self) -> int:
        """Return `min_count`, the uses that a word needs in each period to be scored."""
        return self.min_count

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Return for each period a space of sparse counts, whose columns are the same context words in all."""
        indexes = running_text(periods)
        vocabulary = frequent_words(indexes, self.min_count).index
        shared = vocabulary.isin(shared_words(periods, self.min_count))
        spaces = []
        for index in indexes:
            counts = cooccurrences(index, vocabulary.tolist(), self.window, workspace)[:, shared]
            own = own_words(index, vocabulary, self.min_count) & (counts.sum(axis=1) > 0)
            spaces.append(Space(vocabulary[own].tolist(), counts[own]))
        return spaces
