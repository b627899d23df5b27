from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseshift.data.types import Usage
from senseshift.wsd.splits import CrossValidation, RandomSplit, UnseenDocuments
from tests import samples


def ids(usages, splits):
    return [[{usages[row].id for row in rows} for rows in (one.train, one.dev, one.test)] for one in splits]


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 25)), max_size=80), st.integers(0, 9))
def test_a_sentence_stays_on_one_side_for_all_of_its_words(pairs, seed):
    pairs = [*pairs, *(("a", number) for number in range(5))]
    usages = [Usage(str(n), word, f"sentence {text}", 0, 1, ("s",)) for n, (word, text) in enumerate(pairs)]
    splits = CrossValidation().splits(usages, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(usages)))
    for split in (*splits, *RandomSplit(trials=2).splits(usages, seed)):
        sides = [{usages[row].text for row in rows} for rows in (split.train, split.dev, split.test)]
        assert sum(map(len, sides)) == len({usage.text for usage in usages})


def test_five_folds_give_each_word_three_to_one_to_one():
    usages = samples.usages(50)
    for split in CrossValidation().splits(usages, 1):
        counts = [Counter(usages[row].lemma for row in rows)["bank"] for rows in (split.train, split.dev, split.test)]
        assert counts == [30, 10, 10]


@pytest.mark.parametrize("protocol", [CrossValidation(trials=2), RandomSplit(), UnseenDocuments(folds=3)])
def test_folds_follow_the_seed_and_neither_the_order_of_rows_nor_the_senses(protocol):
    usages = samples.usages()
    others = [replace(usage, senses=("same",)) for usage in reversed(usages)]
    assert ids(usages, protocol.splits(usages, 1)) == ids(others, protocol.splits(others, 1))
    assert ids(usages, protocol.splits(usages, 1)) != ids(usages, protocol.splits(usages, 2))


def test_unseen_documents_are_unseen():
    usages = samples.usages()
    for split in UnseenDocuments(folds=3).splits(usages, 1):
        sides = [{usages[row].document for row in rows} for rows in (split.train, split.dev, split.test)]
        assert list(map(len, sides)) == [2, 2, 2]
        assert len(set.union(*sides)) == 6
