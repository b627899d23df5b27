"""Words made of synthetic vectors, whose senses and dates are known."""

from collections import Counter
from dataclasses import replace

import numpy as np
from sklearn.preprocessing import normalize

from senseshift.data.types import Usage
from senseshift.induce.clustering import Consensus, Points
from senseshift.induce.periods import Origins, Periods
from senseshift.induce.senses import Clusters, find_senses, sources_of, split_by_period
from senseshift.induce.word import InducedWord

DECADES = Periods([f"{year}-{year + 9}" for year in range(1840, 1920, 10)], are_round=True)
CENTRES = np.random.default_rng(0).normal(size=(4, 100))


def dated_uses(count, per_author=2, periods=DECADES, lemma="car"):
    """The uses are in order of time, with as many in each period. Each is from a document of its own."""
    return [
        Usage(
            *(str(number), lemma, f"{lemma} {number}", 0, len(lemma), (), f"text {number}"),
            period=periods.names[number * len(periods.names) // count],
            metadata={"unit": f"author {number // per_author}"},
        )
        for number in range(count)
    ]


def points_of(uses, offsets):
    """Offsets of 0.4 times different centres are too close for clustering alone to keep apart."""
    noise = np.random.default_rng(1).normal(size=offsets.shape)
    return Points(normalize(CENTRES[-1] + offsets + noise), sources_of(uses), np.array([0.5]))


def clusters_of(uses, offsets, clustering=Consensus(), periods=DECADES, style_gap=0):  # noqa: B008
    points = replace(points_of(uses, offsets), style_gap=style_gap)
    found = find_senses(points, clustering, 0.02, seed=1)
    return split_by_period(found, points, Origins.of(uses, periods), clustering, 0.02, seed=1)


def word_with(uses, senses, periods=DECADES, split_p_value=0):
    """A word whose senses are given, and not found."""
    senses = np.array(senses, int)
    count = senses.max() + 1
    found = Clusters(senses, np.ones(count), np.full(count, split_p_value))
    return InducedWord.of(uses, Origins.of(uses, periods), points_of(uses, CENTRES[senses]), found, Counter(a=1))
