"""Models the score that a word gets merely for its frequency, so that words can be judged among their like."""

from functools import partial

import numpy as np
import pandas as pd
import scipy

from senseshift.errors import InputError

#: The fewest scored words from which the effect of frequency can be told.
MIN_WORDS = 20
#: The most bands of frequency in which the median and the spread are measured.
_BANDS = 30
#: The fewest words in a band.
_MIN_BAND = 60


def effective_counts(table: pd.DataFrame) -> np.ndarray:
    """Return the harmonic mean of each word's `count_old` and `count_new`.

    That mean leans to the lower count, as does the noise of a difference.
    """
    old = table["count_old"].clip(lower=0.5)
    new = table["count_new"].clip(lower=0.5)
    return (2 / (1 / old + 1 / new)).to_numpy(dtype=float)


def require_counts(counts: np.ndarray) -> None:
    """Raise an `InputError` unless there are enough words, all with a count, to fit a `FrequencyEffect`."""
    if len(counts) < MIN_WORDS or np.isnan(counts).any():
        raise InputError(
            f"Comparing words of like frequency needs the counts of at least {MIN_WORDS} scored words. "
            "Give more text or targets, or use adjust=none and another threshold."
        )


class FrequencyEffect:
    """The median and the spread of scores as smooth functions of frequency.

    Both are robust, so that the words that did change hardly move them.

    Args:
        scores: The score of each word to fit on.
        counts: The frequency of each of those words.
        is_signed: Whether scores can be negative, even if none of these is. Otherwise their logarithms are fitted.
    """

    def __init__(self, scores: np.ndarray, counts: np.ndarray, is_signed: bool = False) -> None:
        require_counts(counts)
        order = np.argsort(counts, kind="stable")
        # Distances vary by factors. Those that are corrected for noise can be negative, and are taken as they are.
        is_signed = is_signed or scores.min() < 0
        self._scale = np.asarray if is_signed else _logs
        x = np.log(counts[order])
        y = self._scale(scores[order])
        # Bands are equally wide in log frequency, and merged where the most frequent words are too few.
        ends = [len(x)]
        for cut in np.searchsorted(x, np.linspace(x[-1], x[0], _BANDS + 1)[1:-1]):
            if ends[-1] - cut >= _MIN_BAND and cut >= _MIN_BAND:
                ends.append(int(cut))
        cuts = ends[:0:-1]
        self._log_counts = np.array([np.median(band) for band in np.split(x, cuts)])
        self._centres = np.array([np.median(band) for band in np.split(y, cuts)])
        # Around the fitted centre, and scaled to a standard deviation.
        spread = partial(scipy.stats.median_abs_deviation, center=lambda band, axis: 0, scale=1 / 1.4826)
        self._spreads = np.array([max(spread(band), 1e-6) for band in np.split(y - self._centre(x), cuts)])
        if is_signed:  # the commonest words have so little noise that a trifle would stand out among them
            self._spreads = np.maximum(self._spreads, np.median(self._spreads))

    def standardise(self, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Return how many standard deviations each score lies above those of words with a like count."""
        x = np.log(counts)
        return (self._scale(scores) - self._centre(x)) / np.interp(x, self._log_counts, self._spreads)

    def _centre(self, x: np.ndarray) -> np.ndarray:
        """Return the fitted median of the scaled scores at each log frequency."""
        return np.interp(x, self._log_counts, self._centres)


def _logs(scores: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(scores, 1e-12))
