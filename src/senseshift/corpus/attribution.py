"""Giving each document of a dataset's periods its work, its unit in the tests, and its original if it is a copy."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.copies import COPIED_SHARE, find_originals, followed_to_the_end
from senseshift.corpus.index import Index
from senseshift.corpus.units import AUTHORS_BY_DEFAULT
from senseshift.data.units import ENOUGH_UNITS, Units, choose_units, is_known


def with_units(indexes: Sequence[Index], typed: str, cache: Cache) -> list[Index]:
    """Return the periods with the columns `unit`, `copy_of` and `unit_kind` added to their documents' `work`.

    No work or unit lies in two periods: an author who wrote in both is a unit in each. That can only make the periods
    look more alike. A copy bears the work and the unit of its original, wherever that lies.

    Args:
        indexes: The periods.
        typed: The setting `unit`.
        cache: Where the search for copies is kept.
    """
    documents = pd.concat([index.documents for index in indexes], ignore_index=True)
    periods = np.repeat(range(len(indexes)), [len(index.documents) for index in indexes])
    names = np.array([index.name for index in indexes], dtype=object)[periods]
    works = documents["id"] if typed == "document" else _apart(documents["work"], names)
    originals, repeating = _originals(indexes, documents["year"], works, periods, cache)
    is_original = originals == np.arange(len(originals))

    # A lone document may be a whole corpus in one file, unless it is known to be by one author.
    has_author = documents["author"].map(is_known).to_numpy(bool)
    is_divided = (np.bincount(periods) > 1) | (np.bincount(periods, has_author) > 0)
    if typed in ("document", "passage"):
        units = Units(works, typed)
    else:
        # The tests compare the first period with the last.
        sides = [(periods == end) & is_original for end in (0, periods[-1]) if is_divided[end]]
        # A single span is yet to be cut in two.
        least = ENOUGH_UNITS if len(indexes) > 1 else 2 * ENOUGH_UNITS
        units = choose_units(documents, works, sides, typed, least)
    kind = AUTHORS_BY_DEFAULT if typed == "auto" and units.kind == "author" else units.kind
    columns = pd.DataFrame(
        {
            "work": works.to_numpy()[originals],
            "unit": _apart(units.labels.where(is_original), names).to_numpy()[originals],
            "copy_of": np.where(is_original, None, documents["id"].to_numpy()[originals]),
            "unit_kind": np.where(is_divided[periods], kind, "passage"),
        },
        dtype=object,
    )

    found = []
    for period, index in enumerate(indexes):
        own = columns[periods == period].reset_index(drop=True)
        notes = (f"All of {index.name} repeats text of another period, which hides change.",) * (period in repeating)
        table = pd.concat([index.documents.drop(columns="work"), own], axis=1)
        found.append(replace(index, documents=table, notes=(*index.notes, *notes)))
    return found


def _apart(labels: pd.Series, periods: np.ndarray) -> pd.Series:
    """Add its period's name to each label that occurs in several periods."""
    is_shared = pd.Series(periods).groupby(labels).transform("nunique") > 1
    return labels.mask(is_shared, labels[is_shared] + " (" + periods[is_shared] + ")")


def _originals(
    indexes: Sequence[Index], years: pd.Series, works: pd.Series, periods: np.ndarray, cache: Cache
) -> tuple[np.ndarray, list[int]]:
    """Return the position of each document's original, or its own, and the periods that only repeat others.

    The earliest copy is the original, since a reprint has the language of its first edition. A period that would be
    left with nothing keeps its documents, so that a corpus can be compared with an altered copy of itself.
    """
    dates = years.astype(float).to_numpy()
    # Groups such as genres are in no order of time. Periods are, which tells where years are lacking.
    order = np.lexsort([dates, periods] if years.isna().any() else [periods, dates])
    ranks = np.argsort(order)
    sizes = np.concatenate([np.diff(index.token_bounds) for index in indexes])
    originals = _of_whole_works(find_originals(indexes, ranks, cache), works, sizes)
    repeating = [period for period in range(len(indexes)) if period not in periods[originals]]
    for period in repeating:
        own = np.flatnonzero(periods == period)
        originals[own] = own[find_originals([indexes[period]], ranks[own], cache)]
    return originals, repeating


def _of_whole_works(originals: np.ndarray, works: pd.Series, sizes: np.ndarray) -> np.ndarray:
    """Make all of a work a copy if most of it is, so that a second edition's new preface is no work of its own."""
    work = pd.factorize(works)[0]
    is_from_elsewhere = work[originals] != work
    is_copied = np.bincount(work, sizes * is_from_elsewhere) >= COPIED_SHARE * np.bincount(work, sizes)
    leads_out = is_from_elsewhere & is_copied[work] & ~is_copied[work[originals]]
    source = np.full(len(is_copied), -1)
    source[work[leads_out]] = originals[leads_out]
    is_rest = (source[work] >= 0) & ~is_from_elsewhere
    return followed_to_the_end(np.where(is_rest, source[work], originals))
