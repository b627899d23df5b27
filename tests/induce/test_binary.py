"""A word has changed if it gained or lost a sense, on synthetic senses."""

import numpy as np
import pytest

from senseshift.data.types import Gold
from senseshift.induce.binary import BinaryChange, binary_change
from senseshift.induce.periods import Periods
from senseshift.induce.pipeline import shuffled_spearman
from tests.induce.synthetic import dated_uses, word_with

HALVES = Periods(["old", "new"])


def word(old, new, per_author=1, lemma="car"):
    """The word has so many uses of each sense in each period."""
    senses = [sense for counts in (old, new) for sense, count in enumerate(counts) for _ in range(count)]
    return word_with(dated_uses(len(senses), per_author, HALVES, lemma), senses, HALVES)


def test_a_small_gain_is_a_change_and_a_large_shift_is_none():
    gain = word([100, 0], [85, 15])
    shift = word([80, 20], [20, 80])
    assert shift.change.score > gain.change.score
    assert binary_change(gain) == BinaryChange(gained=(1,))
    assert not binary_change(shift).changed


def test_a_sense_that_was_replaced_is_lost():
    assert binary_change(word([30, 20, 0], [30, 1, 19])) == BinaryChange(gained=(2,), lost=(1,))


@pytest.mark.parametrize(("new", "per_author"), [([97, 3], 1), ([80, 20], 10)], ids=["few uses", "two authors"])
def test_a_sense_that_may_be_missing_by_chance_is_no_change(new, per_author):
    assert not binary_change(word([100, 0], new, per_author)).changed


def test_too_few_authors_give_no_label():
    assert binary_change(word([100, 0], [0, 100], per_author=25)) is None


def test_shuffled_senses_earn_what_their_number_does():
    by_number = [word([12 // count] * count, [12 // count] * count, lemma=str(count)) for count in (1, 2, 3, 4)]
    by_dates = [word([6 + shift, 6 - shift], [6 - shift, 6 + shift], lemma=str(shift)) for shift in range(4)]
    earned = [
        shuffled_spearman(words, Gold(graded={one.lemma: float(one.lemma) for one in words}), seed=1)
        for words in (by_number, by_dates)
    ]
    assert earned[0] > 0.6
    assert np.abs(earned[1]) < 0.2
