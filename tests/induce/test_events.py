"""A word's change and the test of its senses, given the senses."""

import numpy as np
import pandas as pd
import pytest

from senseshift.induce.events import find_events
from senseshift.induce.periods import Periods
from senseshift.induce.report.verdict import finding_of
from senseshift.induce.result import InduceResult
from tests.induce.synthetic import DECADES, dated_uses, word_with

FROM_1890 = [0] * 50 + [1, 1, 0] * 10


def finding(word):
    empty = pd.DataFrame()
    result = InduceResult("", word.periods, "authors", [word], empty, find_events([word]), {}, empty, empty, metrics={})
    return finding_of(word, result)


def test_a_rise_is_dated_and_put_in_words():
    word = word_with(dated_uses(80), FROM_1890)
    events = [(event.sense, event.period, event.share_before) for event in find_events([word])]
    assert events == [(0, "1890-1899", 1), (1, "1890-1899", 0)]
    assert finding(word) == "Sense “2. car” rose from 0% of the uses in 1840-1889 to 67% in 1890-1919."


def test_groups_are_compared_without_words_of_time():
    genres = Periods(["letter", "novel", "sermon"], by="genre")
    word = word_with(dated_uses(60, periods=genres), [0] * 20 + [1] * 20 + [0] * 20, genres)
    assert finding(word) == "Sense “2. car” has 100% of the uses in novel, against 0% in letter, sermon."
    assert list(word.summary.items())[1:4] == [("score", 1), ("group", "letter"), ("other_group", "novel")]


def test_the_many_texts_of_a_few_authors_prove_nothing():
    assert finding(word_with(dated_uses(80, per_author=10), FROM_1890)).startswith("Too few authors to tell")


def test_the_test_allows_for_the_number_of_words_even_those_with_one_sense():
    slight = word_with(dated_uses(80), [0] * 50 + [1, 0, 0, 0, 0] * 6)
    others = [word_with(dated_uses(16, lemma="other"), [0] * 16)] * 99
    assert find_events([slight])
    assert not find_events([slight, *others])


def test_a_sense_that_was_split_off_is_no_surer_than_its_split():
    assert {event.p_value for event in find_events([word_with(dated_uses(80), FROM_1890, split_p_value=0.01)])} == {
        0.01
    }


def test_authors_who_each_keep_to_a_sense_seldom_make_an_event():
    rng = np.random.default_rng(0)
    uses = dated_uses(80, per_author=4)
    words = [word_with(uses, rng.permutation([0] * 12 + [1] * 8).repeat(4)) for _ in range(60)]
    assert sum(bool(find_events([word])) for word in words) <= 3
    assert not find_events(words)


@pytest.mark.parametrize(
    ("count", "ends"),
    [(160, ("1840-1849", "1910-1919")), (40, ("1840-1869", "1890-1919")), (16, ("1840-1879", "1880-1919"))],
)
def test_thin_round_periods_are_taken_together_at_the_ends(count, ends):
    change = word_with(dated_uses(count), np.arange(count) >= count / 2).change
    assert (change.score, change.first, change.second) == (1, *ends)


def test_typed_periods_are_never_taken_together():
    change = word_with(dated_uses(40), np.arange(40) >= 20, Periods(DECADES.names)).change
    assert (change.first, change.second) == ("1840-1849", "1910-1919")


def test_a_sense_is_shown_in_every_period_that_has_it():
    common, late = word_with(dated_uses(80), FROM_1890).senses
    assert [use.period for use in common.typical] == DECADES.names
    assert [use.period for use in late.typical] == np.repeat(DECADES.names[5:], 2).tolist()
