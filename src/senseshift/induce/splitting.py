"""Splits a cluster whose early and late uses are of two kinds, which are too alike for clustering to keep apart.

The periods only show where to look. A use goes to a part by its own vector, under a rule that was learnt from other
authors or works, so its own date never decides its sense.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from senseshift.induce.clustering import Points
from senseshift.induce.periods import Origins

#: The units are dealt into so many folds, and each fold's uses are placed by a rule that was learnt from the others.
_FOLDS = 5
#: They are dealt so many times, and a use's places are averaged.
_DEALS = 4
#: A rule is learnt from the periods, and then so many times more from the two parts that it gave.
_ROUNDS = 3
#: The fewest uses that a part may have.
_LEAST_IN_PART = 3
#: Two parts are two humps if they fit their uses so well, by `_fit_of_two`. One hump that is cut in half has -0.19.
_LEAST_FIT = -0.05
#: Parts that shade into each other must lie so many times as far apart as two humps.
_WITHOUT_HUMPS = 1.5
#: The rules must agree so well on each part.
_LEAST_STABILITY = 0.75
#: The early and the late uses must differ at this level.
_LEVEL = 0.05
_PERMUTATIONS = 9999
#: The test takes a random sample of so many units at most, since its cost grows with their square.
_MOST_UNITS = 400

#: A function that rates each way to cut sorted places in two, from the share below it and the variance it explains.
Rating = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Split:
    """A division of a cluster's uses into two parts."""

    #: Whether each use is in the second part.
    is_second: np.ndarray
    #: For each of the two parts, its mean Jaccard overlap with the same part under each single rule.
    stability: np.ndarray
    #: The chance that the cluster's periods would differ so much if its units had been dated at random.
    p_value: float


def propose_splits(points: Points, rows: np.ndarray, origins: Origins, distance: float, seed: int) -> Iterator[Split]:
    """Yield the splits of a cluster whose periods differ, into two distinct parts that lie `distance` apart.

    Args:
        points: All of the word's uses.
        rows: The positions of the cluster's uses among them.
        origins: The periods and the units of all of the word's uses.
        distance: The least distance between the parts, as a share of that between two uses of an ordinary word.
        seed: The seed of the folds and of the permutations.
    """
    origins = origins.take(rows)
    contrasts = list(origins.sides().values())
    if not contrasts:
        return
    sides = np.column_stack(contrasts)
    vectors = points.vectors[rows]
    likeness = _likeness_across_units(vectors, origins.unit)
    rng = np.random.default_rng(seed)
    # The first rating favours parts of like size. The second finds a small part beside a large one.
    for rating in (_explained_variance, _fit_of_two):
        places, by_rule = _cross_fit(likeness, sides, origins.unit, rating, rng)
        is_second = places > 0
        if min(is_second.sum(), (~is_second).sum()) < _LEAST_IN_PART:
            continue
        apart = points.distance_between(rows[is_second], rows[~is_second]) / points.usual.mean()
        are_two_humps = _fit_of_two(is_second.mean(), np.corrcoef(places, is_second)[0, 1] ** 2) >= _LEAST_FIT
        if apart < (distance if are_two_humps else _WITHOUT_HUMPS * distance):
            continue
        stability = np.array([_mean_overlap(~is_second, ~by_rule), _mean_overlap(is_second, by_rule)])
        if stability.min() < _LEAST_STABILITY:
            continue
        p_value = _test_periods(vectors, sides, origins.unit, rng)
        if p_value > _LEVEL:
            return
        yield Split(is_second, stability, p_value)


def _likeness_across_units(vectors: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Return how much more alike each two uses are than usual in their cluster, with 0 for two uses of one unit."""
    centred = vectors - vectors.mean(axis=0)
    likeness = centred @ centred.T
    is_across = unit[:, None] != unit
    likeness -= likeness.mean(where=is_across)
    likeness *= is_across
    return likeness


def _cross_fit(
    likeness: np.ndarray, sides: np.ndarray, unit: np.ndarray, rating: Rating, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Place each use by the rules that were learnt without its unit. The second part lies above 0.

    Returns those places, and for each rule whether it puts each use in the second part.
    """
    held_out = np.zeros(len(unit))
    by_rule: list[np.ndarray] = []
    for _ in range(_DEALS):
        folds = rng.permutation(unit.max() + 1)[unit] % _FOLDS
        for fold in range(_FOLDS):
            places = _learn_rule(likeness, sides, folds != fold, rating)
            # Which part a rule calls the second depends on the contrast that it took.
            if by_rule and np.mean((places > 0) == by_rule[0]) < 0.5:
                places = -places
            held_out += places * (folds == fold)
            by_rule.append(places > 0)
    return held_out, np.array(by_rule)


def _learn_rule(likeness: np.ndarray, sides: np.ndarray, is_guide: np.ndarray, rating: Rating) -> np.ndarray:
    """Learn from the guiding uses what tells their periods apart, and place every use along it, with the cut at 0."""
    weights = _contrast_weights(np.where(is_guide[:, None], sides, np.nan))
    along_contrasts = likeness @ weights
    places = along_contrasts[:, (weights * along_contrasts).sum(axis=0).argmax()]
    for _ in range(_ROUNDS):
        is_second = places > _best_cut(places[is_guide], rating)
        places = likeness @ _contrast_weights(np.where(is_guide, is_second, np.nan))
    return (places - _best_cut(places[is_guide], rating)) / max(places.std(), 1e-12)


def _contrast_weights(sides: np.ndarray) -> np.ndarray:
    """Turn each column of 1, 0 and NaN into weights that add up to 0 and have a length of 1. A NaN weighs nothing."""
    means = np.nansum(sides, axis=0) / np.maximum(np.isfinite(sides).sum(axis=0), 1)
    weights = np.nan_to_num(sides - means)
    return (weights / np.maximum(np.linalg.norm(weights, axis=0), 1e-12)).astype(np.float32)


def _best_cut(places: np.ndarray, rating: Rating) -> float:
    """Return the point between two neighbouring places at which a cut in two has the highest rating."""
    ordered = np.sort(places).astype(float)
    count = len(ordered)
    below = np.arange(2, count - 1)
    centred = ordered - ordered.mean()
    between = centred.cumsum()[below - 1] ** 2 * count / (below * (count - below))
    best = below[rating(below / count, between / max(centred @ centred, 1e-24)).argmax()]
    return (ordered[best - 1] + ordered[best]) / 2


def _explained_variance(share: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """Rate cuts by the share of the variance that lies between their two parts, as Otsu's method does."""
    return explained


def _fit_of_two(share: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """Rate cuts by how much likelier a use is under two normal humps than under one, as a mean logarithm."""
    cost_of_naming_a_part = scipy.special.entr(share) + scipy.special.entr(1 - share)
    return -np.log(np.maximum(1 - explained, 1e-12)) / 2 - cost_of_naming_a_part


def _test_periods(vectors: np.ndarray, sides: np.ndarray, unit: np.ndarray, rng: np.random.Generator) -> float:
    """Return the p-value for the units of one side being more like each other than like those of the other side.

    The units are permuted, and each permutation takes its best contrast too, so that the search is paid for.
    """
    chosen = rng.permutation(unit.max() + 1)[:_MOST_UNITS]
    means = pd.DataFrame(vectors).groupby(unit).mean().to_numpy()[chosen]
    # A unit with one use would otherwise lie further out, and weigh more, than one with many.
    centred = means - means.mean(axis=0)
    directions = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    likeness = _likeness_across_units(directions, chosen)
    orders = np.array([np.arange(len(chosen)), *(rng.permutation(len(chosen)) for _ in range(_PERMUTATIONS))])
    best = np.full(len(orders), -np.inf)
    for weights in _contrast_weights(pd.DataFrame(sides).groupby(unit).mean().to_numpy()[chosen]).T:
        permuted = weights[orders]
        best = np.maximum(best, (permuted @ likeness * permuted).sum(axis=1))
    return float(np.mean(best >= best[0] - 1e-6))


def _mean_overlap(is_member: np.ndarray, by_rule: np.ndarray) -> float:
    """Return the mean Jaccard overlap between a part and what each rule puts in it."""
    return float(np.mean((is_member & by_rule).sum(axis=1) / (is_member | by_rule).sum(axis=1)))
