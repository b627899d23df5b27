"""Gives each changed word a year with its interval, and a curve of its drift."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from senseshift.change.dating.chronology import Chronology, by_works
from senseshift.change.dating.course import Course, Courses
from senseshift.change.dating.search import space_of_span
from senseshift.change.noise.contexts import space_of_periods
from senseshift.change.noise.permutation import unit_weights
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.selecting import dated_part
from senseshift.corpus.units import in_units, in_works, is_undivided
from senseshift.workspace import Workspace

#: The columns that date a word: the first year of its new use, and the ends of that year's 95% interval.
YEAR_COLUMNS = ["year", "year_low", "year_high"]
#: The columns of `drift.tsv`.
_DRIFT_COLUMNS = ["word", "first_year", "last_year", "drift", "drift_low", "drift_high", "uses"]
#: The share of a change that lies before its interval, and again after it.
_TAIL = 0.025
#: The numbers of years that a point of a curve may stand for. The first that gives few enough points is taken.
_WIDTHS = np.array([1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000])
#: The most points of a curve.
_MOST_POINTS = 25


@dataclass(frozen=True)
class Dates:
    """When some words changed."""

    #: A row for each word, with the `YEAR_COLUMNS`.
    years: pd.DataFrame
    #: The table of `drift.tsv`.
    drift: pd.DataFrame


def year_between(periods: Sequence[Period]) -> int | None:
    """Return the year halfway between the first period and the last, or None if their changes cannot be dated.

    Dating needs running text in known works, most of which have a year, and periods that follow each other in time.
    """
    years = [period.documents["year"] for period in periods if isinstance(period, Index) and not is_undivided(period)]
    if len(years) < len(periods) or any(own.isna().mean() > 0.5 for own in years):
        return None
    is_in_order = all(earlier.max() < later.min() for earlier, later in itertools.pairwise(years))
    # Two years can be told apart without any dating.
    if not is_in_order or pd.concat(years).nunique() <= 2:
        return None
    return int(years[0].max() + years[-1].min()) // 2 + 1


def date_words(guesses: pd.Series, periods: Sequence[Index], workspace: Workspace) -> Dates:
    """Date each word's change by the works that use it.

    Args:
        guesses: For each word, a year at which its use is known to differ between the earlier and the later works.
            That difference is the change that is dated.
        periods: The periods, or the one span that was searched.
        workspace: The job's cache, seed and threads.
    """
    if guesses.empty:
        return Dates(pd.DataFrame(columns=YEAR_COLUMNS, dtype="Int64"), pd.DataFrame(columns=_DRIFT_COLUMNS))
    if len(periods) == 1:
        space = space_of_span(periods[0], workspace)
    else:
        space = space_of_periods([in_units(period) for period in periods], workspace)
    chronology = by_works([in_works(dated_part(period, workspace.cache)) for period in periods])
    courses = Courses(chronology.years)
    stretches = _stretches(chronology)
    years = {}
    curves = []
    batches = space.summarised(zip, chronology.units, guesses.index, workspace.threads)
    contexts = itertools.chain.from_iterable(batches)
    for (word, guess), (vectors, uses) in zip(guesses.items(), contexts, strict=True):
        if uses.any():
            course = courses.fit(vectors, unit_weights(uses), (chronology.years >= guess).astype(float))
            years[word] = _year_and_interval(course, chronology)
            curves += [(word, *point) for point in _curve(course, uses, stretches)]
    return Dates(
        pd.DataFrame(list(years.values()), pd.Index(list(years), dtype=object), YEAR_COLUMNS, dtype="Int64"),
        pd.DataFrame(curves, columns=_DRIFT_COLUMNS),
    )


def _year_and_interval(course: Course, chronology: Chronology) -> tuple[int, int, int]:
    """Return the year by which half of a change had happened, and the first and the last year of its interval.

    The interval takes in the whole gap between two works, since no text tells its years apart.
    """
    low, middle, high = np.searchsorted(course.progress, [_TAIL, 0.5, 1 - _TAIL])
    around = slice(middle - 1, middle + 1)
    year = math.ceil(np.interp(0.5, course.progress[around], chronology.years[around]))
    return year, min(chronology.first_years[low - 1] + 1, year), max(chronology.last_years[high], year)


def _stretches(chronology: Chronology) -> list[tuple[int, int, np.ndarray]]:
    """Group the units into round stretches, such as decades. Return each one's first and last year, and its units."""
    years = chronology.years
    points = years[-1] // _WIDTHS - years[0] // _WIDTHS + 1
    stretch = years // _WIDTHS[np.argmax(points <= _MOST_POINTS)]
    members = [np.flatnonzero(stretch == number) for number in np.unique(stretch)]
    return [(chronology.first_years[own].min(), chronology.last_years[own].max(), own) for own in members]


def _curve(
    course: Course, uses: np.ndarray, stretches: Sequence[tuple[int, int, np.ndarray]]
) -> list[tuple[int, int, float, float, float, int]]:
    """Return a word's rows of `drift.tsv` without the word: one for each stretch of years in which it is used."""
    weights = unit_weights(uses)
    points = []
    for first, last, units in stretches:
        if weight := weights[units].sum():
            drift = course.drift[units] @ weights[units] / weight
            margin = 1.96 * np.sqrt(course.variance / weight)
            points.append((first, last, drift, drift - margin, drift + margin, int(uses[units].sum())))
    return points
