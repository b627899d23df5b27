"""Estimates the course of one word's change over the years: a step at some year, or a slow drift."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

#: A slow drift starts and ends at two of so many years, which divide the units evenly.
_KNOTS = 9
#: The prior probability that a change is a slow drift and not a step.
_DRIFT_PRIOR = 0.1
#: How often the direction of the change is found anew from the course that the last one gave.
_ROUNDS = 3
#: A course must leave at least so many of a word's units on each side of its middle.
_LEAST_UNITS = 2


@dataclass(frozen=True)
class Course:
    """How far a word's change had come in each unit."""

    #: The expected share of the change that had happened by each unit. It rises from 0 to 1.
    progress: np.ndarray
    #: Each unit's own place on the line from the old use, at 0, to the new use, at 1.
    drift: np.ndarray
    #: The variance of that place, for a unit of weight 1.
    variance: float


class Courses:
    """The courses that a change can take over some units, each with its prior probability.

    Args:
        years: The year of each unit, in rising order. At least two must differ.
    """

    def __init__(self, years: np.ndarray) -> None:
        distinct = np.unique(years)
        steps = years >= distinct[1:, None]
        # Half of the prior goes by the number of years between two texts, and half is the same for each place.
        step_priors = (np.diff(distinct) / np.ptp(distinct) + 1 / len(steps)) / 2
        knots = np.unique(np.quantile(years, np.linspace(0, 1, _KNOTS)))
        drifts = [np.clip((years - start) / (end - start), 0, 1) for start, end in itertools.combinations(knots, 2)]
        #: For each course and unit, the share of the change that has happened by then.
        self._shapes = np.vstack([steps, drifts])
        self._priors = np.append((1 - _DRIFT_PRIOR) * step_priors, np.full(len(drifts), _DRIFT_PRIOR / len(drifts)))

    def fit(self, vectors: np.ndarray, weights: np.ndarray, guess: np.ndarray) -> Course:
        """Weigh all courses by how well they explain a word's contexts, and return their mean.

        Args:
            vectors: The word's mean context in each unit.
            weights: The weight of each unit, which is 0 for one without the word.
            guess: A first guess at the share of the change that has happened by each unit.
        """
        held = weights > 0
        weight = weights[held].astype(float)
        residuals = _centred(vectors[held].T, weight).T
        shapes = _centred(self._shapes[:, held], weight)
        sizes = np.maximum(shapes**2 @ weight, 1e-12)
        later = (self._shapes[:, held] >= 0.5).sum(axis=1)
        is_possible = np.minimum(later, len(weight) - later) >= _LEAST_UNITS
        progress = guess
        for _ in range(_ROUNDS):
            places = _places_along_change(residuals, weight, progress[held])
            slopes = np.maximum(shapes @ (weight * places), 0) / sizes
            unexplained = np.maximum(places**2 @ weight - slopes**2 * sizes, 1e-12)
            best = unexplained.argmin()
            independent = _independent_share((places - slopes[best] * shapes[best]) * np.sqrt(weight))
            evidence = -independent * max(len(weight) - 2, 0) / 2 * np.log(unexplained)
            priors = self._priors * np.where(is_possible, 1, 1e-12)
            progress = softmax(evidence + np.log(priors)) @ self._shapes

        shape = _centred(progress[held], weight)
        slope = max(shape @ (weight * places) / max(shape**2 @ weight, 1e-12), 1e-12)
        drift = np.zeros(len(weights))
        drift[held] = places / slope + np.average(progress[held], weights=weight)
        variance = (drift - progress)[held] ** 2 @ weight / max(len(weight) - 2, 1) / independent
        return Course(progress, drift, variance)


def _centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return some values less their weighted mean over the last axis."""
    return values - np.expand_dims(values @ weights / weights.sum(), -1)


def _places_along_change(residuals: np.ndarray, weights: np.ndarray, progress: np.ndarray) -> np.ndarray:
    """Project each unit onto the direction in which the *other* units move as the change progresses.

    With its own part in that direction, every unit would seem to confirm the side that it was put on.
    """
    parts = (weights * _centred(progress, weights))[:, None] * residuals
    places = (residuals * (parts.sum(axis=0) - parts)).sum(axis=1)
    return _centred(places, weights) / max(np.abs(places).max(), 1e-30)


def _independent_share(errors: np.ndarray) -> float:
    """Return the share of some units that count as independent, which is under 1 if neighbours err alike."""
    correlation = np.clip(errors[1:] @ errors[:-1] / max(errors @ errors, 1e-12), 0, 0.9)
    return (1 - correlation) / (1 + correlation)
