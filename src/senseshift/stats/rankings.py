"""Tests whether one ranking of words follows the gold better than another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

_BATCH = 1000
_MOST_DRAWS = 20_000
# After so many draws as extreme as the real one, p is known to within a tenth of itself (Besag and Clifford 1991).
_ENOUGH = 200


class Rankings(NamedTuple):
    """Two systems' scores for the same words, under one seed."""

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


_METRICS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "spearman": _spearman,
    "average_precision": _average_precision,
}


def ranking_test(metric: str, seeds: Sequence[Rankings]) -> tuple[float, float]:
    """Return the first system's mean lead in `metric`, and the two-sided p of a paired permutation test.

    `metric` is "spearman" or "average_precision". Each word's two ranks change places at random, and in all seeds
    together, so that more seeds are no more evidence. Ranks stand for the scores, whose scales differ between systems.
    """
    measure = _METRICS[metric]
    words = np.unique(np.concatenate([seed.words for seed in seeds]))
    ranked = [
        (words.searchsorted(s.words), s.gold, scipy.stats.rankdata(s.first), scipy.stats.rankdata(s.second))
        for s in seeds
    ]

    def leads(swaps: np.ndarray) -> np.ndarray:
        """Return the lead for each row of `swaps`, which marks the words whose ranks change places."""
        each = []
        for places, gold, first, second in ranked:
            swapped = swaps[:, places]
            each.append(
                measure(gold, np.where(swapped, second, first)) - measure(gold, np.where(swapped, first, second))
            )
        return np.mean(each, axis=0)

    lead = float(leads(np.zeros((1, len(words)), dtype=bool))[0])
    rng = np.random.default_rng(0)
    draws = 0
    as_extreme = 0
    while draws < _MOST_DRAWS and as_extreme < _ENOUGH:
        swaps = rng.random((_BATCH, len(words))) < 0.5
        as_extreme += int((np.abs(leads(swaps)) >= abs(lead) - 1e-12).sum())
        draws += _BATCH
    return lead, (as_extreme + 1) / (draws + 1)
