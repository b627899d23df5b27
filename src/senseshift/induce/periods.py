"""The periods or groups that `induce` compares, and where a word's uses stand among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from senseshift.data.periods import YearSpan
from senseshift.data.types import Usage
from senseshift.data.units import ENOUGH_UNITS
from senseshift.stats.document_counts import number_documents

#: The name of a period of years, as `YearSpan` writes it.
_YEARS = re.compile(r"(-?\d+)(?:(?:-| to )(-?\d+))?")


@dataclass(frozen=True)
class Periods:
    """The periods of a sample, or the groups that stand in their place."""

    #: The names of the periods, oldest first, or of the groups.
    names: Sequence[str]
    #: Whether they are round spans of years that nobody chose, so that neighbours may be taken together.
    are_round: bool = False
    #: The column of metadata that the groups come from, or None over time.
    by: str | None = None

    @cached_property
    def contrasts(self) -> dict[str, np.ndarray]:
        """The ways to set some periods against the rest, each as a mask of the periods, by the first one's name.

        Over time, those are all periods from one on. Groups have no order, so each is set against the others.
        """
        numbers = np.arange(len(self.names))
        if self.by and len(self.names) > 2:
            return {name: numbers == number for number, name in enumerate(self.names)}
        return {name: numbers >= number for number, name in enumerate(self.names) if number}

    def name_of(self, numbers: Sequence[int]) -> str:
        """Return one name for some periods: the years that they span, or else a list of their names."""
        names = [self.names[number] for number in numbers]
        first = _YEARS.fullmatch(names[0])
        last = _YEARS.fullmatch(names[-1])
        if len(names) > 1 and first and last and not self.by:
            return str(YearSpan(int(first[1]), int(last[2] or last[1])))
        return ", ".join(names)


@dataclass(frozen=True)
class Origins:
    """Where each of a word's uses comes from: its period, and the author, work or document that tests count it in."""

    periods: Periods
    #: The number of each use's period, or -1 if it is in none.
    period: np.ndarray
    #: The number of each use's unit. If no use names one, each is its own.
    unit: np.ndarray

    @classmethod
    def of(cls, uses: Sequence[Usage], periods: Periods) -> "Origins":
        """Number the periods and the units of a word's uses."""
        period = pd.Index(periods.names).get_indexer([use.period for use in uses])
        named = pd.factorize(np.array([unit_of(use) for use in uses], object))[0]
        return cls(periods, period, number_documents(named, np.array([use.year for use in uses], float)))

    def take(self, rows: np.ndarray) -> "Origins":
        """Return the origins of some of the uses, with their units numbered anew from 0."""
        return Origins(self.periods, self.period[rows], pd.factorize(self.unit[rows])[0])

    def sides(self) -> dict[str, np.ndarray]:
        """Return each contrast that has enough units on both sides, as `sides_between` gives it."""
        found: dict[bytes, tuple[str, np.ndarray]] = {}
        for name, is_chosen in self.periods.contrasts.items():
            sides = self.sides_between(np.flatnonzero(~is_chosen), np.flatnonzero(is_chosen))
            if sides is not None:
                # Cuts on both sides of a period without uses are one contrast, which takes the later one's name.
                found[(is_chosen[self.period] & (self.period >= 0)).tobytes()] = name, sides
        return dict(found.values())

    def sides_between(self, first: ArrayLike, second: ArrayLike) -> np.ndarray | None:
        """Return 0 for each use of the first periods and 1 for each of the second, or None if a side has too few units.

        Other uses have NaN. So has one whose unit lies mostly on the other side, since an author who wrote on both
        sides is still one witness.
        """
        side = np.isin(self.period, second)
        is_compared = side | np.isin(self.period, first)
        lead = np.bincount(self.unit, np.where(side, 1, -1) * is_compared)
        # Ties go to each side in turn, so that authors who wrote as much on both do not leave one side empty.
        side_of_unit = np.where(lead == 0, np.arange(len(lead)) % 2 == 1, lead > 0)
        is_counted = is_compared & (side == side_of_unit[self.unit])
        if min(len(np.unique(self.unit[is_counted & (side == one)])) for one in (False, True)) < ENOUGH_UNITS:
            return None
        return np.where(is_counted, side, np.nan)


def unit_of(use: Usage) -> str | None:
    """Return the name of the author, work or document that tests count a use in, if it has any."""
    return use.metadata.get("unit") or use.document
