"""How strongly documents lean to one sense of a word.

The leaning of a sense is the correlation between two uses from one document. At 0, a document's uses are as varied as
those of its whole period. At 1, each document keeps to one sense, and tells no more than a single use.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy

from senseshift.stats.document_counts import DocumentCounts

#: The leanings that are considered. Small ones lie closer together, since they matter much in long documents.
_LEANINGS = np.linspace(0.03, 0.99, 17) ** 2
#: The shares that a sense may have in a period, spaced by Jeffreys' prior. Reversed, they are the shares of the rest.
_SHARES = np.sin((np.arange(40) + 0.5) / 40 * np.pi / 2) ** 2
#: The sum of the two parameters of the beta distribution, for each leaning.
_CONCENTRATIONS = (1 / _LEANINGS - 1)[:, None]
#: Before any word is seen, all leanings are equally likely. That belief weighs as much as so many senses.
_PRIOR_SENSES = 10
_ROUNDS = 50
#: An estimate is raised by this part of its standard deviation, so that a leaning known from few documents errs high.
_CAUTION = 0.25


def estimate_leanings(words: Sequence[DocumentCounts]) -> list[np.ndarray]:
    """Return the leaning of each sense of each word, under a beta-binomial model of the documents.

    A word with many documents speaks for itself. One with few borrows from the others, by empirical Bayes.
    """
    likelihoods = [_likelihoods(word) for word in words]
    prior = _pooled_prior(np.concatenate([np.empty((0, len(_LEANINGS))), *likelihoods]))
    leanings = []
    for likelihood in likelihoods:
        posterior = _posterior(likelihood, prior)
        mean = posterior @ _LEANINGS
        variance = (posterior @ _LEANINGS**2 - mean**2).clip(0)
        leanings.append(np.minimum(mean + _CAUTION * np.sqrt(variance), 1))
    return leanings


def _likelihoods(word: DocumentCounts) -> np.ndarray:
    """Return how well each leaning explains each sense's counts, whatever its share in each period."""
    sizes = word.sizes[:, None]
    totals = word.by_period(word.counts)
    # A period in which a sense is absent, or has every use, says nothing about its spread over documents.
    is_mixed = (totals > 0) & (totals < totals.sum(axis=1, keepdims=True))
    if sizes.max(initial=0) < 2:
        return np.ones((word.counts.shape[1], len(_LEANINGS)))
    of_sense = _summed_log_terms(word, word.counts)
    of_rest = _summed_log_terms(word, sizes - word.counts)[..., ::-1]
    of_all = word.by_period(_log_rising(_CONCENTRATIONS.T, sizes))
    by_share = (of_sense + of_rest)[is_mixed]
    peak = by_share.max(axis=2)
    by_period = np.zeros((*is_mixed.shape, len(_LEANINGS)))
    by_period[is_mixed] = peak + np.log(np.exp(by_share - peak[..., None]).sum(axis=2))
    logs = (by_period - of_all[:, None] * is_mixed[..., None]).sum(axis=0)
    return np.exp(logs - logs.max(axis=1, keepdims=True))


def _summed_log_terms(word: DocumentCounts, counts: np.ndarray) -> np.ndarray:
    """Sum `_log_term` of the counts over each period's documents, as periods × senses × leanings × shares."""
    distinct, place = np.unique(counts, return_inverse=True)
    how_often = np.zeros((word.periods, counts.shape[1], len(distinct)))
    np.add.at(how_often, (word.period[:, None], np.arange(counts.shape[1]), place.reshape(counts.shape)), 1)
    return np.tensordot(how_often, np.array([_log_term(count) for count in distinct.tolist()]), axes=1)


@lru_cache(maxsize=1000)
def _log_term(count: int) -> np.ndarray:
    """Return what so many uses of a sense in one document add to the log-likelihood, by leaning and share."""
    return _log_rising(_CONCENTRATIONS * _SHARES, count)


def _log_rising(base: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """Return the logarithm of the rising factorial."""
    return scipy.special.gammaln(base + count) - scipy.special.gammaln(base)


def _pooled_prior(likelihoods: np.ndarray) -> np.ndarray:
    """Return how common each leaning is among all the senses, by expectation maximisation."""
    prior = np.full(len(_LEANINGS), 1 / len(_LEANINGS))
    for _ in range(_ROUNDS):
        prior = _posterior(likelihoods, prior).sum(axis=0) + _PRIOR_SENSES / len(_LEANINGS)
        prior /= prior.sum()
    return prior


def _posterior(likelihoods: np.ndarray, prior: np.ndarray) -> np.ndarray:
    joint = likelihoods * prior
    return joint / joint.sum(axis=1, keepdims=True)
