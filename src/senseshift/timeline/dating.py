"""The year in which a sense's share changed, with an interval."""

from dataclasses import dataclass

import numpy as np
import scipy

from senseshift.stats.document_counts import DocumentCounts
from senseshift.timeline.word import Word

#: The 95% point of the likelihood ratio for the place of a step (Hansen 2000). It is larger than chi-square's 3.84,
#: since every year is tried.
_CRITICAL_DEVIANCE = 7.35


@dataclass(frozen=True)
class Dating:
    """The first year with the new share, and the earliest and the latest that it may be, at 95%."""

    year: int
    low: int
    high: int


def date_change(sides: Word, sense: int, direction: int, near: tuple[float, float], within: bool) -> Dating | None:
    """Fit one step to the documents' shares of a sense, and return its year. Uses without years give none.

    The year lies in the range `near`. The interval holds every year at which a step fits nearly as well, and with
    `within` only those that do not put a use of the sense on the side where it is said to be absent.
    """
    uses = sides.uses.where(~np.isnan(sides.uses.year))
    years, place = np.unique(uses.year, return_inverse=True)
    is_near = (near[0] <= years[1:]) & (years[1:] <= near[1])
    if not is_near.any():
        return None
    documents = DocumentCounts.tally(place, uses.document, uses.sense, len(years), len(sides.senses))
    fit = _step_fits(documents, sense, sides.leaning, direction)
    steps = np.arange(len(fit))
    best = steps[is_near][fit[is_near].argmax()]
    is_plausible = 2 * (fit[best] - fit) < _CRITICAL_DEVIANCE
    if within:
        is_plausible &= direction * (steps - best) <= 0
    first, last = steps[is_plausible][[0, -1]]
    return Dating(int(years[best + 1]), int(years[first]) + 1, int(years[last + 1]))


def _step_fits(documents: DocumentCounts, sense: int, leaning: np.ndarray, direction: int) -> np.ndarray:
    """Return the log-likelihood of a step in this direction after each year but the last."""
    weights = documents.weights(leaning)[:, sense]
    uses = np.bincount(documents.period, weights).cumsum()
    hits = np.bincount(documents.period, weights * documents.counts[:, sense] / documents.sizes).cumsum()
    before = hits[:-1], uses[:-1]
    after = hits[-1] - hits[:-1], uses[-1] - uses[:-1]
    is_right_way = direction * (after[0] / after[1] - before[0] / before[1]) > 0
    with_step = _log_likelihood(*before) + _log_likelihood(*after)
    return np.where(is_right_way, with_step, _log_likelihood(hits[-1], uses[-1]))


def _log_likelihood(hits: np.ndarray, uses: np.ndarray) -> np.ndarray:
    share = (hits / uses).clip(0, 1)
    return -uses * (scipy.special.entr(share) + scipy.special.entr(1 - share))
