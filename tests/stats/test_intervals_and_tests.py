import numpy as np
import pytest

from senseshift.stats.intervals import accuracy_interval, wilson_interval
from senseshift.stats.paired import chi_square_p, holm


def test_chi_square_of_komiya_et_al():
    assert round(chi_square_p(round(0.8517 * 74_420), round(0.8468 * 74_420), 74_420), 3) == 0.008


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_copies_within_a_unit_do_not_narrow_the_interval():
    correct = np.arange(50) % 3 > 0
    once = accuracy_interval(correct, np.arange(50))
    assert accuracy_interval(np.tile(correct, 9), np.tile(np.arange(50), 9), repeats=9) == pytest.approx(once)
    assert once["accuracy_micro_low"] < correct.mean() < once["accuracy_micro_high"]


def test_wilson_interval_of_an_absent_sense():
    assert wilson_interval(0, 20) == pytest.approx((0, 1.96**2 / (20 + 1.96**2)), abs=1e-4)


def test_twenty_right_of_twenty_leave_doubt():
    found = accuracy_interval(np.ones(20), np.arange(20))
    assert found == pytest.approx({"accuracy_micro_low": 0.82, "accuracy_micro_high": 1}, abs=0.01)


def test_one_error_in_thirty_allows_for_a_nearly_perfect_model():
    assert accuracy_interval(np.arange(30) > 0, np.arange(30))["accuracy_micro_high"] > 0.999


def test_many_single_examples_get_about_wilsons_interval():
    found = accuracy_interval(np.arange(1000) < 800, np.arange(1000))
    assert list(found.values()) == pytest.approx([0.774, 0.824], abs=1e-3)


@pytest.mark.parametrize(("documents", "accuracy"), [(3, 0.7), (5, 0.9), (10, 0.8)])
def test_the_interval_covers_with_few_documents(documents, accuracy):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        units = np.repeat(np.arange(documents), np.ceil(rng.lognormal(4, 0.7, documents)).astype(int))
        correct = rng.random(len(units)) < rng.beta(6 * accuracy, 6 * (1 - accuracy), documents)[units]
        low, high = accuracy_interval(correct, units).values()
        covered.append(low <= accuracy <= high)
    assert np.mean(covered) >= 0.92
