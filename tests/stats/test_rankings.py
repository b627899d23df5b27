from itertools import product

import numpy as np
import pytest
from scipy.stats import rankdata, spearmanr
from sklearn.metrics import average_precision_score

from senseshift.stats.rankings import Rankings, ranking_test

REFERENCES = {"spearman": lambda gold, scores: spearmanr(gold, scores)[0], "average_precision": average_precision_score}


def rankings(metric, size, seed, noises=(1, 1)):
    rng = np.random.default_rng(seed)
    degree = rng.normal(size=size)
    gold = degree if metric == "spearman" else (degree > np.median(degree)).astype(float)
    first, second = (degree + noise * rng.normal(size=size) for noise in noises)
    return Rankings(np.arange(size), gold, first.round(1), np.exp(5 * second))


@pytest.mark.parametrize("metric", REFERENCES)
def test_p_is_the_share_of_all_swaps_with_as_large_a_lead(metric):
    found, measure = rankings(metric, 8, 3, (0.2, 3)), REFERENCES[metric]
    a, b = rankdata(found.first), rankdata(found.second)
    leads = np.array(
        [
            measure(found.gold, np.where(swaps, b, a)) - measure(found.gold, np.where(swaps, a, b))
            for swaps in product([False, True], repeat=8)
        ]
    )
    lead, p = ranking_test(metric, [found])
    assert lead == pytest.approx(measure(found.gold, found.first) - measure(found.gold, found.second))
    assert p == pytest.approx(np.mean(np.abs(leads) >= abs(lead) - 1e-12), rel=0.2)


@pytest.mark.parametrize("metric", REFERENCES)
def test_equally_good_systems_are_seldom_told_apart_and_a_better_one_is(metric):
    assert np.mean([ranking_test(metric, [rankings(metric, 20, seed)])[1] < 0.05 for seed in range(60)]) <= 0.1
    assert ranking_test(metric, [rankings(metric, 40, 0, (0.1, 4))])[1] < 0.01


def test_more_seeds_are_not_more_evidence():
    found = rankings("spearman", 20, 1, (0.5, 2))
    assert ranking_test("spearman", [found] * 4) == pytest.approx(ranking_test("spearman", [found]))
