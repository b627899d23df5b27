import numpy as np
import pytest
import scipy

from senseshift.stats.permutation import permutation_p_values

_RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("scores", "second"),
    [
        (np.r_[np.zeros(36), 0.2, 0.5, 1, 1], 12),
        (np.r_[_RNG.normal(size=20), _RNG.normal(0.8, size=20)], 20),
        (np.r_[_RNG.normal(size=98), 8, 0], 2),
        (np.r_[np.zeros(3), np.ones(3)], 3),
    ],
    ids=["few documents have the sense", "all have", "one is an outlier", "three against three"],
)
def test_the_p_value_is_near_that_of_real_permutations(scores, second):
    is_second = np.arange(len(scores)) >= len(scores) - second
    sums = np.random.default_rng(1).permuted(np.tile(scores, (40_000, 1)), axis=1)[:, is_second].sum(axis=1)
    drawn = (sums >= scores[is_second].sum() - 1e-9).mean()
    direction, p = permutation_p_values(np.column_stack([scores, -scores]), is_second)
    assert direction.tolist() == [1, -1]
    assert p[0] == pytest.approx(p[1])
    assert 0.6 * drawn < p[0] < 2.5 * drawn


@pytest.mark.parametrize("table", [[[0, 20], [8, 12]], [[30, 970], [90, 910]], [[2, 78], [12, 8]]])
def test_for_single_uses_it_is_near_fishers_test(table):
    scores = np.repeat([1.0, 0, 1, 0], np.ravel(table))
    _, p = permutation_p_values(scores[:, None], np.arange(len(scores)) >= sum(table[0]))
    assert 0.8 < p[0] / scipy.stats.fisher_exact(table, alternative="less").pvalue < 2.5


def test_documents_that_are_all_alike_give_no_evidence():
    assert permutation_p_values(np.ones((6, 1)), np.arange(6) > 2)[1].tolist() == [1]
