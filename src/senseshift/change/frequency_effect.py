"""What score a word gets merely for being as rare as it is."""

from functools import partial

import numpy as np
import pandas as pd
import scipy

from senseshift.errors import InputError

_BANDS = 30
MIN_WORDS = 20
_MIN_BAND = 60


def effective_counts(table: pd.DataFrame) -> np.ndarray:
    """The harmonic mean of the two counts: the noise of a difference comes mostly from its rarer side."""
    return (2 / (1 / table["count_old"].clip(lower=0.5) + 1 / table["count_new"].clip(lower=0.5))).to_numpy(dtype=float)


def require_counts(counts: np.ndarray) -> None:
    if len(counts) < MIN_WORDS or np.isnan(counts).any():
        raise InputError(
            f"Comparing words of like frequency needs the counts of at least {MIN_WORDS} scored words. "
            "Give more text or targets, or use adjust=none and another threshold."
        )


class FrequencyEffect:
    """The median and the spread of scores as smooth functions of frequency.

    Both are robust, so that the words that did change hardly move them.
    """

    def __init__(self, scores: np.ndarray, counts: np.ndarray, is_signed: bool = False) -> None:
        require_counts(counts)
        order = np.argsort(counts, kind="stable")
        # Distances vary by factors. Those that are corrected for noise can be negative, and are taken as they are.
        is_signed = is_signed or scores.min() < 0
        self._scale = np.asarray if is_signed else _logs
        x, y = np.log(counts[order]), self._scale(scores[order])
        # Bands are equally wide in log frequency, and merged where the most frequent words are too few.
        ends = [len(x)]
        for cut in np.searchsorted(x, np.linspace(x[-1], x[0], _BANDS + 1)[1:-1]):
            if ends[-1] - cut >= _MIN_BAND and cut >= _MIN_BAND:
                ends.append(int(cut))
        cuts = ends[:0:-1]
        self._x = np.array([np.median(band) for band in np.split(x, cuts)])
        self._centres = np.array([np.median(band) for band in np.split(y, cuts)])
        # Around the fitted centre, and scaled to a standard deviation.
        spread = partial(scipy.stats.median_abs_deviation, center=lambda band, axis: 0, scale=1 / 1.4826)
        self._spreads = np.array([max(spread(band), 1e-6) for band in np.split(y - self._centre(x), cuts)])
        if is_signed:  # the commonest words have so little noise that a trifle would stand out among them
            self._spreads = np.maximum(self._spreads, np.median(self._spreads))

    def standardise(self, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """How many standard deviations each score lies above those of words of like frequency."""
        x = np.log(counts)
        return (self._scale(scores) - self._centre(x)) / np.interp(x, self._x, self._spreads)

    def _centre(self, x: np.ndarray) -> np.ndarray:
        return np.interp(x, self._x, self._centres)


def _logs(scores: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(scores, 1e-12))
