"""The change model that compares a word's mean contexts, allowing for what its documents differ by anyway."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.change.dating.search import search_contexts, searchable_words
from senseshift.change.model import ChangeModel
from senseshift.change.noise.contexts import LEAST_UNITS, compare_contexts, units_by_word
from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.units import in_units
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/contexts")
class Contexts(ChangeModel):
    """Scores a word by the squared distance between its mean contexts, less the part that is noise.

    The score is about 0 without change, and about 1 between unrelated words. The permutation test uses it too.

    Args:
        dim: The number of dimensions of a mean context.
        window: How many words on each side make a use's context. Nearer ones count more.
        min_count: A word with fewer uses in a period gets no score.
    """

    dim: Annotated[int, Field(ge=1, le=200)] = FROM_YAML
    window: Annotated[int, Field(ge=1, le=50)] = FROM_YAML
    min_count: PositiveInt = FROM_YAML

    uses = ()
    can_search = True

    def least_uses(self) -> int:
        """Return `min_count`, the uses that a word needs in each period to be scored."""
        return self.min_count

    def scorable(self, periods: Sequence[Period], targets: Sequence[str]) -> pd.Index:
        """Return the words that have `min_count` uses, in at least two units of text, in the first and last period."""
        if len(periods) == 1:
            return searchable_words(*running_text(periods))
        words = super().scorable(periods, targets)
        units = units_by_word([in_units(end) for end in running_text([periods[0], periods[-1]])])
        return words[words.isin(units.index[units.min(axis=1) >= LEAST_UNITS])]

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Return for each period the words' mean contexts, with the error of each."""
        found = compare_contexts([in_units(index) for index in running_text(periods)], workspace, self.dim, self.window)
        spaces = []
        for period, space in zip(periods, found.spaces, strict=True):
            assert space.errors is not None
            own = period.frequencies[space.vocabulary].to_numpy() >= self.min_count
            spaces.append(Space(space.vocabulary[own].tolist(), space.vectors[own], errors=space.errors[own]))
        return spaces

    def search(self, span: Index, min_uses: int, workspace: Workspace) -> tuple[list[Space], pd.Series]:
        """Return the words' mean contexts on each side of their best cuts, and the years of those cuts."""
        found = search_contexts(span, min_uses, workspace, self.dim, self.window)
        return found.spaces, found.split_years

    def distances(self, old: Space, new: Space, words: Sequence[str]) -> np.ndarray:
        """Return the squared distance between each word's two mean contexts, less their errors. It may be negative."""
        noise = sum(pd.Series(space.errors, space.vocabulary)[words].to_numpy() for space in (old, new))
        return np.square(old.select(words) - new.select(words)).sum(axis=1) - noise
