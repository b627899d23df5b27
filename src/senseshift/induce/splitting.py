"""Splits off a part of a cluster that history added or took away, and that was too close or small to stay apart.

The possible parts are found without dates. The dates only choose among them, and the test pays for that choice. Which
side of the border a use falls on is then settled by the dates of other authors or works than its own.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy.cluster.hierarchy import to_tree

from senseshift.induce.clustering import Points, ward_tree
from senseshift.induce.periods import Origins

#: The fewest uses that a part may have.
_LEAST_IN_PART = 4
#: The smallest share of its cluster that a part may start from. It keeps the parts of a large cluster few.
_LEAST_SHARE = 0.02
#: So many times, every use joins the part or the rest anew.
_ROUNDS = 2
#: A part and the rest are two humps if they fit their uses so well. One hump that is cut in half has -0.19.
_LEAST_FIT = -0.05
#: A part that shades into the rest must lie so many times as far off as a hump.
_WITHOUT_HUMPS = 1.5
#: A part, or the rest, must be so many times as common on one side of a cut between the periods as on the other.
_TIMES_AS_COMMON = 3
#: The part's share must differ between the periods at this level.
_LEVEL = 0.05
#: The permutations come in so many batches of a thousand.
_BATCHES = 10
#: The units are dealt into so many folds, and each fold's uses are placed by the part that the others' dates choose.
_FOLDS = 5
#: Two parts with this Jaccard overlap are versions of one.
_SAME_PART = 0.5
#: So many random subsamples measure a split's stability, each with this share of the uses.
_DRAWS = 10
_DRAWN_SHARE = 0.8


@dataclass(frozen=True)
class Split:
    """A division of a cluster's uses into a part and the rest."""

    #: Whether each use is in the part.
    is_part: np.ndarray
    #: For the rest and for the part, the mean over the subsamples of its best Jaccard overlap with one found there.
    stability: np.ndarray
    #: The chance that any part would differ so much between the periods if the units had been dated at random.
    p_value: float


def find_split(
    points: Points, origins: Origins, distance: float, is_sense: Callable[[np.ndarray], bool], seed: int
) -> Split | None:
    """Return the split of a cluster whose part is most clearly tied to some periods, if it has any such part.

    Args:
        points: The cluster's uses.
        origins: Their periods and units.
        distance: The least distance between the part and the rest, as a share of that between two uses of an ordinary
            word.
        is_sense: A function that tells whether the uses in a mask may count as a sense.
        seed: The seed of the permutations, the folds and the subsamples.
    """
    contrasts = list(origins.sides().values())
    if not contrasts:
        return None
    sides = np.column_stack(contrasts)
    parts = _possible_parts(points, np.arange(len(points)))
    parts = parts[np.array([is_sense(part) and is_sense(~part) for part in parts], bool)]
    apart = points.distances_to_rest(parts) / points.usual.mean()
    apart /= np.where(_are_humps(points, parts), 1, _WITHOUT_HUMPS)
    parts = parts[apart >= distance]
    if not len(parts):
        return None

    rng = np.random.default_rng(seed)
    shares = pd.DataFrame(parts.T).groupby(origins.unit).mean().to_numpy()
    unit_sides = pd.DataFrame(sides).groupby(origins.unit).mean().to_numpy()
    ties = _ties_to_periods(shares, unit_sides)
    is_lopsided = _is_lopsided(parts, sides[:, ties.argmax(axis=0)].T)
    if not is_lopsided.any():
        return None
    p_values = _test_ties(shares, unit_sides, rng)
    merit = ties.max(axis=0) * (is_lopsided & (p_values <= _LEVEL))
    if not merit.any():
        return None

    best = merit.argmax()
    versions = np.flatnonzero(_overlaps(parts, parts[best]) >= _SAME_PART)
    folds = rng.permutation(len(shares)) % _FOLDS
    is_part = np.zeros(len(points), bool)
    for fold in range(_FOLDS):
        by_others = _ties_to_periods(shares[folds != fold], unit_sides[folds != fold]).max(axis=0)
        is_part |= parts[versions[by_others[versions].argmax()]] & (folds[origins.unit] == fold)
    if not (0 < is_part.sum() < len(is_part) and is_sense(is_part) and is_sense(~is_part)):
        return None
    return Split(is_part, _stability(points, is_part, rng), float(p_values[best]))


def _possible_parts(points: Points, drawn: np.ndarray) -> np.ndarray:
    """Return parts × uses, with the groups that some of the uses form, whatever their dates, as masks of all uses.

    Each branch of Ward's tree is a start. Then every use goes with the branch or with the rest, by its likeness to the
    branch's uses from other sources. That completes a sense, and dissolves what only one writer held together.
    """
    _, nodes = to_tree(ward_tree(points.distances[np.ix_(drawn, drawn)]), rd=True)
    least = max(_LEAST_IN_PART, _LEAST_SHARE * len(drawn))
    starts = [drawn[node.pre_order()] for node in nodes if least <= node.count <= len(drawn) / 2]
    parts = np.zeros((len(starts), len(points)), bool)
    for part, rows in zip(parts, starts, strict=True):
        part[rows] = True
    for _ in range(_ROUNDS):
        places = _places(points, parts)
        middles = (places.mean(axis=1, where=parts) + places.mean(axis=1, where=~parts)) / 2
        parts = np.unique(places > middles[:, None], axis=0)
        parts = parts[np.minimum(parts.sum(axis=1), (~parts).sum(axis=1)) >= _LEAST_IN_PART]
    return parts


def _places(points: Points, parts: np.ndarray) -> np.ndarray:
    """Return parts × uses, with how much more a use is like a part's uses from other sources than is usual."""
    centred = points.vectors - points.vectors.mean(axis=0)
    likeness = centred @ centred.T
    likeness -= likeness.mean(where=points.independent > 0)
    return parts @ (likeness * points.independent)


def _are_humps(points: Points, parts: np.ndarray) -> np.ndarray:
    """Tell of each part whether it and the rest are two humps, and not the two ends of one.

    The fit is the mean logarithm of how much likelier a use's place is under two normal humps than under one.
    """
    explained = (_standardised(_places(points, parts).T) * _standardised(parts.T)).sum(axis=0) ** 2
    share = parts.mean(axis=1)
    cost_of_naming_a_part = scipy.special.entr(share) + scipy.special.entr(1 - share)
    return -np.log(np.maximum(1 - explained, 1e-12)) / 2 - cost_of_naming_a_part >= _LEAST_FIT


def _ties_to_periods(shares: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Return contrasts × parts, with the size of the correlation between a unit's side and its share of the part."""
    return np.abs(_standardised(sides).T @ _standardised(shares))


def _test_ties(shares: np.ndarray, sides: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return each part's p-value for its tie to the periods, from permutations of the units.

    Each permutation takes its best part at its best contrast, so that the search is paid for.
    """
    observed = _ties_to_periods(shares, sides).max(axis=0)
    shares = _standardised(shares)
    by_chance = []
    for _ in range(_BATCHES):
        orders = rng.permuted(np.tile(np.arange(len(shares)), (1000, 1)), axis=1)
        ties = [np.abs(contrast[orders] @ shares).max(axis=1) for contrast in _standardised(sides).T]
        by_chance.append(np.max(ties, axis=0))
    as_high = np.concatenate(by_chance)[:, None] >= observed - 1e-6
    return (as_high.sum(axis=0) + 1) / (len(as_high) + 1)


def _is_lopsided(parts: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Tell of each part whether it, or the rest, is rare on one side of its contrast. Both are parts × uses.

    A period's style shifts the shares of nearly all parts a little. A sense that came or went is all but missing.
    """
    low, high = np.sort([parts.mean(axis=1, where=sides == side) for side in (0, 1)], axis=0)
    return (high >= _TIMES_AS_COMMON * low) | (1 - low >= _TIMES_AS_COMMON * (1 - high))


def _stability(points: Points, is_part: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return how well the rest and the part are found again among the possible parts of random subsamples."""
    overlaps = []
    for _ in range(_DRAWS):
        found = _possible_parts(points, rng.permutation(len(points))[: round(_DRAWN_SHARE * len(points))])
        either_side = np.vstack([found, ~found])
        overlaps.append([_overlaps(either_side, own).max(initial=0) for own in (~is_part, is_part)])
    return np.mean(overlaps, axis=0)


def _standardised(columns: np.ndarray) -> np.ndarray:
    """Centre each column and scale it to length 1. A NaN becomes 0, and so weighs nothing."""
    means = np.nansum(columns, axis=0) / np.maximum(np.isfinite(columns).sum(axis=0), 1)
    centred = np.nan_to_num(columns - means)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)


def _overlaps(masks: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the Jaccard overlap of each of several masks with one."""
    return (masks & mask).sum(axis=1) / (masks | mask).sum(axis=1)
