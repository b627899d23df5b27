"""Whether one ranking of words follows the gold better than another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

_BATCH, _MOST_DRAWS = 1000, 20_000
# After so many draws as extreme as the real one, p is known to within a tenth of itself (Besag and Clifford 1991).
_ENOUGH = 200


class Rankings(NamedTuple):
    """Two systems' scores for the same words, under one seed."""

    words: np.ndarray
    gold: np.ndarray
    first: np.ndarray
    second: np.ndarray


def _spearman(gold: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row of scores. One that ties all words gets 0."""
    truth, ranks = (scipy.stats.rankdata(one, axis=-1) - (len(gold) + 1) / 2 for one in (gold, scores))
    return ranks @ truth / np.maximum(np.linalg.norm(ranks, axis=-1) * np.linalg.norm(truth), 1e-12)


def _average_precision(gold: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row of scores, with scikit-learn's rule for ties."""
    changed = gold == 1
    as_high = scipy.stats.rankdata(-scores, "max", axis=-1)[..., changed]
    return (scipy.stats.rankdata(as_high, "max", axis=-1) / as_high).mean(axis=-1)


_METRICS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "spearman": _spearman,
    "average_precision": _average_precision,
}


def ranking_test(metric: str, seeds: Sequence[Rankings]) -> tuple[float, float]:
    """The first's mean lead over the second, and the two-sided p of a paired permutation test.

    Each word's two ranks change places at random, and in all seeds together, so that more seeds are no more evidence.
    Ranks stand for the scores, whose scales differ between systems.
    """
    measure, words = _METRICS[metric], np.unique(np.concatenate([seed.words for seed in seeds]))
    ranked = [
        (words.searchsorted(s.words), s.gold, scipy.stats.rankdata(s.first), scipy.stats.rankdata(s.second))
        for s in seeds
    ]

    def leads(swaps: np.ndarray) -> np.ndarray:
        each = [
            measure(gold, np.where(swaps[:, at], b, a)) - measure(gold, np.where(swaps[:, at], a, b))
            for at, gold, a, b in ranked
        ]
        return np.mean(each, axis=0)

    lead = float(leads(np.zeros((1, len(words)), dtype=bool))[0])
    rng, draws, as_extreme = np.random.default_rng(0), 0, 0
    while draws < _MOST_DRAWS and as_extreme < _ENOUGH:
        as_extreme += int((np.abs(leads(rng.random((_BATCH, len(words))) < 0.5)) >= abs(lead) - 1e-12).sum())
        draws += _BATCH
    return lead, (as_extreme + 1) / (draws + 1)
