import pytest

from senseshift.data.inventory import Inventory, Sense
from senseshift.data.types import Usage, WsdDataset
from senseshift.wsd.models.counting import MostFrequentSense
from senseshift.wsd.models.linear import Ngram
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.splits import GivenSplit
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.forms import seldom_labelled, with_unseen_forms

DICTIONARY = Inventory(
    Sense(name[:-2], name, name[-2], int(name[-1]), "a gloss") for name in ("runn1", "runn2", "runv1", "runv2", "elkn1")
)


def use(number, sense, split, subset=None):
    lemma, text = sense[:-2], f"{sense[:-2]} {number}"
    return Usage(f"{split}{number}", lemma, text, 0, 3, (sense,), split=split, pos=sense[-2], subset=subset)


def test_f1_by_kind_of_example_beside_both_baselines(workspace):
    train = [use(number, "runn2", "train") for number in range(3)]
    tests = [("runn2", "a"), ("runn2", "a"), ("runn1", "a"), ("runv1", "b"), ("elkn1", "b"), ("owln1", "b")]
    test = [use(number, sense, "test", subset) for number, (sense, subset) in enumerate(tests, 10)]
    dataset = WsdDataset("toy", (*train, use(10, "runn2", "dev"), *test), inventory=DICTIONARY, is_all_words=True)
    job = WsdJob(dataset, MostFrequentSense(), GivenSplit(), False)
    assert "1 test examples are in the dev part too. f1_without_dev leaves them out." in job.check(workspace).notes
    result = job.execute(workspace)
    # The verb does not take the noun's sense, and nobody knows the owl.
    assert result.predictions["predicted"].tolist() == ["runn2", "runn2", "runn2", "runv1", "elkn1", ""]
    expected = {
        "f1": 2 * 4 / (6 + 5),
        "mfs_f1": 2 * 4 / (6 + 5),
        "first_sense_f1": 2 * 3 / (6 + 5),
        "f1_without_dev": 2 * 3 / (5 + 4),
        "f1_subset/a": 2 / 3,
        "f1_subset/b": 2 * 2 / (3 + 2),
        "f1_pos/v": 1,
        "f1_unseen_words": 2 * 2 / (3 + 2),
        "f1_unseen_senses": 2 * 2 / (4 + 3),
        "f1_rarer_senses": 0,
        "accuracy_micro": 4 / 6,
        "dev_accuracy_micro": 1,
    }
    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected)


def test_a_model_that_trains_on_dev_never_gets_a_tested_sentence(workspace):
    uses = [use(1, "runn2", "train"), use(2, "runn1", "dev"), use(3, "runn1", "dev"), use(2, "runn1", "test")]
    dataset = WsdDataset("toy", tuple(uses), is_all_words=True)
    ready = [
        WsdJob(dataset, Ngram(c=1, train_on_dev=trains), GivenSplit(), False)._prepare(workspace)
        for trains in (False, True)
    ]
    assert [one.study.splits[0].dev.tolist() for one in ready] == [[1, 2], [2]]
    assert ready[0].folds == ready[1].folds


def test_a_dictionarys_words_are_found_with_the_endings_that_the_examples_show():
    verbs = ["bake", "rake", "fake", "wake", "like"]
    uses = [Usage(verb, verb, f"{verb[:-1]}ing", 0, 6, ("1",), pos="v") for verb in verbs]
    words = [("stoke", "v"), ("spike", "n"), ("vike", "v"), ("viking", "n"), ("ice_cream", "n")]
    finder = Finder(with_unseen_forms(uses, Inventory(Sense(lemma, "1", pos) for lemma, pos in words)))
    found = finder.find("Stoking, spiking, viking and baking ice  cream")
    assert [lemma for lemma, _ in found] == ["stoke", "viking", "bake", "ice_cream"]


def test_forms_that_annotators_passed_over_are_tagged_only_on_request():
    texts = [f"cat in hat {number}" for number in range(12)]
    uses = [Usage("", text[at : at + 3], text, at, at + 3, ("1",)) for text in texts for at in (0, 7)]
    forms = {"cat": {}, "hat": {}, "in": {}}
    assert seldom_labelled(uses, forms, False) == ["in"]
    assert seldom_labelled(uses[::2], forms, False) == []  # a lexical sample labels one word of a sentence
    finder = Finder(forms, passed_over=["in"])
    assert [lemma for lemma, _ in finder.find("cat in hat")] == ["cat", "hat"]
    assert finder.skipped == {"in": 1}
    assert [span.start for _, span in finder.find("cat in hat", "in")] == [4]


def test_a_phrase_that_is_passed_over_leaves_its_words_and_a_word_leaves_nothing():
    forms = {"be": {"'s": 1}, "s": {}, "go": {}, "go_to": {"go to": 0}}
    finder = Finder(forms, passed_over=["'s", "go to"])
    assert [lemma for lemma, _ in finder.find("go to Anna 's")] == ["go"]
    assert finder.skipped == {"'s": 1}
