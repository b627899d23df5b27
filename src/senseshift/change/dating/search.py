"""Searches a span of years for the cut at which each word's contexts differ most, and tests that difference."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.change.dating.chronology import Chronology, by_authors
from senseshift.change.noise.context_vectors import MIN_CONTEXT_COUNT, ContextSpace, fit_context_space
from senseshift.change.noise.contexts import DIM, LEAST_UNITS, WINDOW, summarise_words, units_by_word
from senseshift.change.noise.permutation import (
    Permutations,
    mean_and_error,
    p_values,
    standardised_distances,
    unit_weights,
)
from senseshift.change.space import Space
from senseshift.corpus.index import Index, kept_with_index
from senseshift.corpus.units import in_works
from senseshift.data.units import ENOUGH_UNITS
from senseshift.errors import InputError
from senseshift.workspace import Workspace

#: How often the units are put in a random order.
_PERMUTATIONS = 100
#: The factor on the distances in their soft maximum. Near 0 that is their mean, and far above 1 their largest.
_SHARPNESS = 0.5


@dataclass(frozen=True)
class SearchedContexts:
    """Each word's best cut, its mean contexts on either side, and the test of their difference."""

    #: The words' mean contexts with their errors, before their cuts and after them.
    spaces: list[Space]
    #: For each word, the first year after its cut.
    split_years: pd.Series
    #: Each word's p-value, which allows for the search. It is missing for a word in too few units.
    p_values: pd.Series


def too_few_works_to_search(span: Index) -> bool:
    """Tell whether no year has enough independent works on each side for a test."""
    return not len(by_authors(in_works(span)).cuts(ENOUGH_UNITS))


def require_years_to_search(span: Index) -> None:
    """Raise an `InputError` if a span has no year with enough works on each side even for a ranking."""
    _cuts_to_search(by_authors(in_works(span)))


@kept_with_index
def searchable_words(span: Index) -> pd.Index:
    """Return the words that are frequent and widespread enough to be searched, most frequent first."""
    holders = units_by_word([span]).iloc[:, 0]
    is_frequent = span.frequencies[holders.index] >= 2 * MIN_CONTEXT_COUNT
    return holders.index[is_frequent & (holders >= 2 * LEAST_UNITS)]


def space_of_span(span: Index, workspace: Workspace, dim: int = DIM, window: int = WINDOW) -> ContextSpace:
    """Return the space in which `search_contexts`, given the same arguments, compares the years."""
    return fit_context_space(by_authors(in_works(span)).units, searchable_words(span), dim, window, workspace)


def search_contexts(
    span: Index, min_uses: int, workspace: Workspace, dim: int = DIM, window: int = WINDOW
) -> SearchedContexts:
    """Find each word's best cut, and test whether its contexts differ there by more than chance allows. It is cached.

    The test takes a soft maximum of the standardised distances at all cuts, in the real order of the units and in each
    random one, so that the p-value pays for the search.

    Args:
        span: All the text. Each document has a year.
        min_uses: A cut that leaves a word so many uses on each side is preferred to one that does not.
        workspace: The job's cache, seed and threads.
        dim: The number of dimensions of a mean context.
        window: How many words on each side make a use's context.
    """
    chronology = by_authors(in_works(span))
    cuts = _cuts_to_search(chronology)
    is_after = np.arange(len(chronology.years)) >= cuts[:, None]

    def build(folder: Path) -> None:
        permutations = Permutations(is_after, _PERMUTATIONS, np.random.default_rng(workspace.seed))

        def summarise(vectors: np.ndarray, uses: np.ndarray) -> list[np.ndarray]:
            weights = unit_weights(uses)
            tested = standardised_distances(vectors, weights, permutations).reshape(len(uses), -1, len(cuts))
            best = _best_cuts(tested[:, 0], uses, is_after, min_uses)
            means, errors = mean_and_error(vectors, weights, is_after[best])
            holders = _on_thinner_side(uses > 0, is_after)[np.arange(len(best)), best]
            return [_over_all_cuts(tested), best, means, errors, holders, np.count_nonzero(uses, axis=1)]

        words = searchable_words(span)
        space = space_of_span(span, workspace, dim, window)
        overall, best, means, errors, holders, units = summarise_words(
            summarise, space, chronology.units, words, "Searching the years", workspace
        )
        known = holders >= LEAST_UNITS
        (folder / "words.json").write_text(json.dumps(words[known].tolist()))
        p = p_values(overall[known], units[known])
        np.savez(folder / "found.npz", p=p, cuts=cuts[best][known], means=means[known], errors=errors[known])

    key = (search_contexts, chronology.units, cuts, min_uses, dim, window, workspace.seed)
    folder = workspace.cache.entry("contexts", key, build)
    words = pd.Index(json.loads((folder / "words.json").read_text()), dtype=object)
    with np.load(folder / "found.npz") as file:
        stored = dict(file)
    spaces = [Space(words.tolist(), stored["means"][:, side], errors=stored["errors"][:, side]) for side in (0, 1)]
    split_years = pd.Series(chronology.years_of_cuts(stored["cuts"]), words)
    return SearchedContexts(spaces, split_years, pd.Series(stored["p"], words))


def _cuts_to_search(chronology: Chronology) -> np.ndarray:
    """Return the cuts that allow a test or, failing those, a ranking. Raise an `InputError` if there are none."""
    for least in (ENOUGH_UNITS, LEAST_UNITS):
        if len(cuts := chronology.cuts(least)):
            return cuts
    raise InputError(
        f"The years cannot be searched, since none has {LEAST_UNITS} independent works before it and {LEAST_UNITS} "
        "from then on. Name the periods to compare, as in dataset.periods=[1790-1899,1900-2026]."
    )


def _over_all_cuts(distances: np.ndarray) -> np.ndarray:
    """Return a soft maximum of standardised distances over the last axis, or NaN where all are missing.

    A real change shows at the neighbouring cuts too, so this finds more than the largest distance alone does.
    """
    # NumPy is far quicker along the first axis than along a short last one.
    scaled = np.multiply(np.moveaxis(distances, -1, 0), _SHARPNESS, order="C")
    largest = np.fmax.reduce(scaled)
    counts = np.maximum(np.count_nonzero(~np.isnan(scaled), axis=0), 1).astype(scaled.dtype)
    # The largest term is 1, so a lower sum means that all are missing.
    total = np.maximum(np.fmax(np.exp(scaled - largest), 0).sum(axis=0), 1)
    return largest + np.log(total / counts)


def _best_cuts(distances: np.ndarray, uses: np.ndarray, is_after: np.ndarray, min_uses: int) -> np.ndarray:
    """Return the position of each word's best cut: that of its largest distance, among those that leave it enough uses.

    Args:
        distances: The standardised distance of each word at each cut, which is missing where it cannot be tested.
        uses: Each word's uses in each unit.
        is_after: For each cut and unit, whether the unit lies after the cut.
        min_uses: How many uses on each side make a word frequent.
    """
    fewer_uses = _on_thinner_side(uses, is_after)
    fewer_units = _on_thinner_side(uses > 0, is_after)
    # Cuts with none of a word's uses between them are one and the same. The last stands for all, whatever the rounding.
    uses_after = uses.astype(float) @ is_after.T
    is_distinct = np.diff(uses_after, axis=1, append=-1) != 0
    # The last of these counts first.
    merits = [
        fewer_units,
        np.nan_to_num(distances, nan=-np.inf),
        fewer_uses >= min_uses,
        ~np.isnan(distances),
        fewer_uses >= MIN_CONTEXT_COUNT,
        is_distinct,
    ]
    return np.lexsort(merits, axis=1)[:, -1]


def _on_thinner_side(counts: np.ndarray, is_after: np.ndarray) -> np.ndarray:
    """Sum some counts of words × units on each side of each cut, and return the smaller sum, as words × cuts."""
    after = counts @ is_after.T.astype(np.float32)
    return np.minimum(after, counts.sum(axis=1, keepdims=True) - after)
