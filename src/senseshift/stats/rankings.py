"""Tests whether one system ranks or labels some words better than another, by swapping their answers word by word."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from senseshift.stats.paired import drawn_p


class Rankings(NamedTuple):
    """Two systems' scores for the same words, under one seed and on one data set."""

    words: np.ndarray
    gold: np.ndarray
    first: np.ndarray
    second: np.ndarray


def _spearman(gold: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return Spearman's correlation with the gold for each row of scores. A row that ties all words gets 0."""
    mean_rank = (len(gold) + 1) / 2
    truth = scipy.stats.rankdata(gold, axis=-1) - mean_rank
    ranks = scipy.stats.rankdata(scores, axis=-1) - mean_rank
    return ranks @ truth / np.maximum(np.linalg.norm(ranks, axis=-1) * np.linalg.norm(truth), 1e-12)


def _average_precision(gold: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the average precision of each row of scores, with scikit-learn's rule for ties."""
    changed = gold == 1
    as_high = scipy.stats.rankdata(-scores, "max", axis=-1)[..., changed]
    return (scipy.stats.rankdata(as_high, "max", axis=-1) / as_high).mean(axis=-1)


def _f1(gold: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """Return the F1 of each row, which says of each word whether its label was right."""
    found = correct @ gold
    return 2 * found / np.maximum(2 * found + (1 - correct).sum(axis=-1), 1)


_RANKINGS = {"spearman": _spearman, "average_precision": _average_precision}
_METRICS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    **_RANKINGS,
    "f1": _f1,
    "mean": lambda gold, scores: scores.mean(axis=-1),
}


def ranking_test(metric: str, seeds: Sequence[Rankings], weights: Sequence[float] | None = None) -> tuple[float, float]:
    """Return the first system's mean lead in `metric`, and the two-sided p of a paired permutation test.

    Each word's two scores change places at random, and in all seeds and data sets together, so that meeting a word
    again is no more evidence.

    Args:
        metric: "spearman" or "average_precision", for which ranks stand for the scores, whose scales differ between
            systems; "f1", for scores of 1 where a label is right and 0 where not; or "mean", for the scores' mean.
        seeds: The scores under each seed, on each data set.
        weights: How much each of those counts in the mean. By default they count equally.
    """
    measure = _METRICS[metric]
    comparable = scipy.stats.rankdata if metric in _RANKINGS else np.asarray
    words = np.unique(np.concatenate([seed.words for seed in seeds]))
    ranked = [(words.searchsorted(s.words), s.gold, comparable(s.first), comparable(s.second)) for s in seeds]

    def leads(swaps: np.ndarray) -> np.ndarray:
        """Return the lead for each row of `swaps`, which marks the words whose scores change places."""
        each = []
        for places, gold, first, second in ranked:
            swapped = swaps[:, places]
            each.append(
                measure(gold, np.where(swapped, second, first)) - measure(gold, np.where(swapped, first, second))
            )
        return np.average(each, axis=0, weights=weights)

    lead = float(leads(np.zeros((1, len(words)), dtype=bool))[0])
    return lead, drawn_p(lead, lambda rng, draws: leads(rng.random((draws, len(words))) < 0.5))
