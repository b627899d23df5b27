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
