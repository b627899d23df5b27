"""The baselines of Kaiser et al.: frequency and collocations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from senseshift.change.model import ChangeModel
from senseshift.change.space import Space, frequent_words, own_words
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.index.cooccurrence import cooccurrences
from senseshift.index.period import shared_words
from senseshift.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/frequency")
class Frequency(ChangeModel):
    """The absolute difference in relative frequency, since periods differ in size."""

    min_count: PositiveInt = FROM_YAML

    uses = ()

    def least_uses(self) -> int:
        return self.min_count

    def scorable(self, periods: Sequence[Any], targets: Sequence[str]) -> pd.Index:
        # Unlike a vector, a frequency is known for a target that is rare in one period or absent from it.
        seen = [word for word in targets if any(index.frequencies.get(word, 0) for index in periods)]
        return super().scorable(periods, targets).union(pd.Index(seen, dtype=object))

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        words = self.scorable(periods, targets).tolist()
        return [
            Space(words, index.frequencies.reindex(words, fill_value=0).to_numpy() / len(index.tokens))
            for index in periods
        ]

    def measure(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        return np.abs(new - old)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/collocation")
class Collocation(ChangeModel):
    """Bag-of-words vectors over the context words that all periods share."""

    window: PositiveInt = FROM_YAML
    min_count: PositiveInt = FROM_YAML

    def least_uses(self) -> int:
        return self.min_count

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        vocabulary = frequent_words(periods, self.min_count).index
        shared = vocabulary.isin(shared_words(periods, self.min_count))
        spaces = []
        for index in periods:
            counts = cooccurrences(index, vocabulary.tolist(), self.window, workspace)[:, shared]
            own = own_words(index, vocabulary, self.min_count) & (counts.sum(axis=1) > 0)
            spaces.append(Space(vocabulary[own].tolist(), counts[own]))
        return spaces
