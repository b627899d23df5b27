"""Puts works in the order of their years, pools them into units, and finds the places where a span can be cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from senseshift.change.noise.context_vectors import Units
from senseshift.corpus.grouped import GroupedText
from senseshift.corpus.index import kept_with_index

#: The most units in the search. Its work grows with their square.
_MOST_TESTED = 64
#: The most units by which a changed word is dated.
_MOST_DATED = 256
#: An author's works count as one unit as far as they lie within this share of the corpus, in the order of years.
_NEIGHBOURING = 0.25
#: That share, where authors write throughout. Their habits then belong to no time.
_NEIGHBOURING_IF_SCATTERED = 0.05
#: Authors write throughout if, on average, their works' places in time have this share of all works' variance.
_SCATTERED = 0.75
#: The shares of the units that the search's cuts leave on the earlier side, from a tenth to nine tenths. They stand
#: closer near the ends, where a few units more or less make a greater difference.
_CUT_SHARES = expit(np.linspace(-2.2, 2.2, 9))


@dataclass(frozen=True)
class Chronology:
    """Units of text, numbered in the order of their years."""

    units: Units
    #: The mean year of each unit's works. It never falls from one unit to the next.
    years: np.ndarray
    #: The year of each unit's first work.
    first_years: np.ndarray
    #: The year of each unit's last work.
    last_years: np.ndarray

    def cuts(self, least: int) -> np.ndarray:
        """Return the cuts to search, each as the number of units before it, with at least `least` units on each side.

        No cut parts two units of one year, since their order means nothing.
        """
        count = len(self.years)
        possible = np.flatnonzero(np.diff(self.years) > 0) + 1
        possible = possible[(possible >= least) & (possible <= count - least)]
        if len(possible) <= len(_CUT_SHARES):
            return possible
        return np.unique(possible[np.abs(possible - count * _CUT_SHARES[:, None]).argmin(axis=1)])

    def years_of_cuts(self, cuts: np.ndarray) -> np.ndarray:
        """Return for each cut the first year of its later side, which is halfway across any years without text."""
        return np.floor((self.years[cuts - 1] + self.years[cuts]) / 2).astype(int) + 1


def by_works(works: Sequence[GroupedText]) -> Chronology:
    """Order the works of some texts, as `in_works` returns them, by their own years. It serves for dating."""
    years = np.concatenate([text.documents["year"].to_numpy(dtype=float) for text in works])
    return _pooled(works, years, np.arange(len(years)), _MOST_DATED)


@kept_with_index
def by_authors(works: GroupedText) -> Chronology:
    """Order a text's works, as `in_works` returns them, with an author's neighbouring works as one, for a test.

    Those works share the author's habits, and would pass for several witnesses to the use of their time. Works that
    lie far apart stay apart, or an author who wrote throughout would blur every change.
    """
    years = works.documents["year"].to_numpy(dtype=float)
    authors = pd.factorize(works.documents["unit"])[0]
    places = pd.Series(years).rank(pct=True)
    since_first = places - places.groupby(authors).transform("min")
    career = since_first.groupby(authors).transform("max") + 1e-9
    is_scattered = places.groupby(authors).var().mean() > _SCATTERED * places.var()
    longest_phase = _NEIGHBOURING_IF_SCATTERED if is_scattered else _NEIGHBOURING
    phase = (since_first / career * np.ceil(career / longest_phase)).astype(int)
    groups = pd.DataFrame({"author": authors, "phase": phase}).groupby(["author", "phase"]).ngroup()
    return _pooled([works], years, groups.to_numpy(), _MOST_TESTED)


def _pooled(works: Sequence[GroupedText], years: np.ndarray, groups: np.ndarray, most: int) -> Chronology:
    """Order groups of works by their mean years, and pool neighbours until at most `most` units are left.

    `years` and `groups` have each work's year and the number of its group.
    """
    group_years = pd.Series(years).groupby(groups).mean().sort_values(kind="stable")
    starts = _starts_of_pools(group_years.to_numpy(), most)
    pools = np.searchsorted(starts, np.arange(len(group_years)), side="right") - 1
    unit_of_work = pd.Series(pools, group_years.index)[groups].to_numpy()
    own_years = pd.Series(years).groupby(unit_of_work)
    return Chronology(
        units=Units(works, unit_of_work),
        # Rounding keeps the units of one year tied.
        years=group_years.groupby(pools).mean().round(6).to_numpy(),
        first_years=own_years.min().to_numpy(dtype=int),
        last_years=own_years.max().to_numpy(dtype=int),
    )


def _starts_of_pools(years: np.ndarray, most: int) -> np.ndarray:
    """Return the position of the first item of each of at most `most` pools, given the items' sorted years."""
    if len(years) <= most:
        return np.arange(len(years))
    _, year_starts, sizes = np.unique(years, return_index=True, return_counts=True)
    # Half of the pools go by the number of works and half by the number of years, so that thin years are not lost.
    shares = (1 / len(years) + 1 / (len(sizes) * np.repeat(sizes, sizes))) / 2
    places = (np.cumsum(shares) - shares) * most
    wanted = np.arange(most)
    # A pool starts with a year if one starts near enough, so that a cut can be made there.
    nearest_year = year_starts[np.abs(places[year_starts] - wanted[:, None]).argmin(axis=1)]
    within_year = np.minimum(np.searchsorted(places, wanted), len(years) - 1)
    return np.unique(np.where(np.abs(places[nearest_year] - wanted) <= 0.5, nearest_year, within_year))
