from collections import Counter

from senseshift.data.readers.pseudowords import read_sotu_pseudowords
from senseshift.data.readers.sotu import read_sotu
from tests.data.saving import names, refused, sentences


def test_sotu_is_cut_into_periods():
    dataset = read_sotu(["1790", "1791-1792"], targets=["Union"])
    assert [[name[:4] for name in names(period)] for period in dataset.periods] == [["1790", "1790"], ["1791", "1792"]]
    assert sentences(dataset.periods[0])[0].startswith("fellow")
    assert dataset.targets == ("union",)


def test_pseudowords_are_balanced_and_hide_their_words():
    usages = read_sotu_pseudowords(["army-navy"], examples=40).usages
    assert Counter(usage.senses for usage in usages) == {("army",): 20, ("navy",): 20}
    for usage in usages:
        assert usage.text[usage.start : usage.end] == usage.lemma == "armynavy"
        context = (usage.text[: usage.start] + usage.text[usage.end :]).lower()
        assert "army" not in context and "navy" not in context


def test_a_word_is_in_one_pair():
    with refused("each word once"):
        read_sotu_pseudowords(["army-navy", "army-peace"])
