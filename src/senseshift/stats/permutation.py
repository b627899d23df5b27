"""The permutation test of two groups of documents, computed without drawing permutations.

A table with thousands of senses needs p-values of a millionth, which random permutations cannot give in good time.
Skovgaard's saddlepoint approximation gives them, and stays accurate where a few documents hold all uses of a sense.
"""

import numpy as np
import scipy

#: Below this many standard deviations a result is far from significant, and the normal approximation will do.
_UNREMARKABLE = 1.5
_MOST_STEPS = 60


def permutation_p_values(scores: np.ndarray, is_second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Test whether the second group of documents scores higher, or lower, than a random group of its size would.

    `scores` has a row for each document and a column for each test. Returns each test's direction, as 1 for higher
    and -1 for lower, and its one-sided p-value in that direction.
    """
    documents = len(scores)
    second = is_second.sum()
    centred = scores - scores.mean(axis=0)
    spread = np.sqrt((centred**2).mean(axis=0))
    can_differ = spread > 1e-9
    standard = centred / np.where(can_differ, spread, np.inf)
    direction = np.where(is_second @ standard < 0, -1, 1)
    standard *= direction
    deviations = is_second @ standard / np.sqrt(second * (documents - second) / (documents - 1))
    if (is_remarkable := deviations > _UNREMARKABLE).any():
        remarkable = standard[:, is_remarkable]
        observed = is_second @ remarkable - _step(remarkable) / 2
        deviations[is_remarkable] = _saddlepoint(remarkable, second, observed)
    # No p-value is smaller than the chance of one particular group.
    least = max(1 / scipy.special.binom(documents, second), np.finfo(float).tiny)
    return direction, np.where(can_differ, np.maximum(scipy.special.ndtr(-deviations), least), 1)


def _step(scores: np.ndarray) -> np.ndarray:
    """Return the step by which a sum of standardised scores moves, for the correction for continuity.

    That is the smallest gap between two scores. Where scores differ only a little, their sums still come in lumps, so
    the step is at least a tenth of the typical score's size.
    """
    gaps = np.diff(np.sort(scores, axis=0), axis=0)
    smallest = np.where(gaps > 1e-9, gaps, np.inf).min(axis=0)
    return np.maximum(smallest, (np.abs(scores) ** 3).mean(axis=0) / 10)


def _saddlepoint(scores: np.ndarray, drawn: int, observed: np.ndarray) -> np.ndarray:
    """Return the normal deviate of the chance that so many documents, drawn at random, sum to `observed` or more.

    Each document's log-odds of being drawn are tilted by its score, until the expected number and sum are those seen.
    """
    usual = drawn / len(scores)
    intercept = np.full(len(observed), scipy.special.logit(usual))
    tilt = np.zeros(len(observed))
    for _ in range(_MOST_STEPS):
        chances = scipy.special.expit(intercept + tilt * scores)
        weights = chances * (1 - chances)
        variance = weights.sum(axis=0)
        centre = (weights * scores).sum(axis=0) / variance
        sum_variance = (weights * (scores - centre) ** 2).sum(axis=0)
        missing_documents = drawn - chances.sum(axis=0)
        missing_sum = observed - (chances * scores).sum(axis=0)
        tilt_step = (missing_sum - centre * missing_documents) / sum_variance
        intercept_step = missing_documents / variance - centre * tilt_step
        # Newton's method overshoots on an outlier, so no document's log-odds may move far in one step.
        reach = np.abs(intercept_step + tilt_step * scores).max(axis=0)
        if reach.max() < 1e-3:
            break
        damping = 1 / np.maximum(reach / 4, 1)
        intercept += damping * intercept_step
        tilt += damping * tilt_step
    divergence = scipy.special.rel_entr(chances, usual) + scipy.special.rel_entr(1 - chances, 1 - usual)
    root = np.sqrt(2 * divergence.sum(axis=0))
    wald = tilt * np.sqrt(variance * sum_variance / (drawn * (1 - usual)))
    # The correction for continuity can leave nothing to explain, and the formula fails there.
    is_clear = (tilt > 0) & (root > 0.1)
    return np.where(is_clear, root + np.log(np.where(is_clear, wald / root.clip(0.1), 1)) / root.clip(0.1), 0)
