"""What a model with a dictionary does where it is told neither the lemma nor the part of speech."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from senseshift.data.inventory import Inventory, Sense
from senseshift.data.types import Usage
from senseshift.wsd.calibration import Calibration
from senseshift.wsd.models.gloss.chooser import EntryChooser, Rivals
from senseshift.wsd.models.gloss.lexicon import Entry, Lexicon
from senseshift.wsd.saved import SavedModel
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.forms import with_unseen_forms
from senseshift.wsd.tagging.new_text import NewText
from senseshift.wsd.tagging.raw_text import Phrases
from senseshift.wsd.tagging.tagger import tagged
from senseshift.wsd.tagging.ways import WordSettings
from tests import samples
from tests.jobs import result

WORDS = [("see", "v"), ("see", "n"), ("saw", "n"), ("saw", "v"), ("see_off", "v"), ("ice_cream", "n")]
DICTIONARY = Inventory((Sense(lemma, f"{lemma}.{pos}", pos) for lemma, pos in WORDS), {("see", "v"): ["saw", "seen"]})


def use(text, form, lemma, sense="1", **more):
    return Usage("", lemma, text, text.index(form), text.index(form) + len(form), (sense,), **more)


@pytest.mark.parametrize(
    ("form", "known", "expected"),
    [
        ("Saw", {"is_lemma_guessed": True}, {("see", "v"): 2, ("saw", "n"): 0, ("saw", "v"): 0}),
        ("saw", {"is_lemma_guessed": True, "pos": "n"}, {("saw", "n"): 0}),
        ("saw", {}, {("see", "v"): 2}),
        ("saw", {"pos": "n"}, {("see", "n"): 0}),
        ("seen", {"is_lemma_guessed": True}, {("see", "v"): 0}),
        ("seeth", {}, {("see", "n"): 0, ("see", "v"): 0}),
    ],
)
def test_a_form_has_the_entries_that_fit_what_is_known(tmp_path, form, known, expected):
    Lexicon.of([use("I saw", "saw", "see", "see.v")] * 2, DICTIONARY).save(tmp_path / "lexicon.json")
    entries = Lexicon.load(tmp_path / "lexicon.json", DICTIONARY).entries(use(form, form, "see", **known))
    assert entries == {Entry(*entry): count for entry, count in expected.items()}


def test_irregular_forms_and_those_of_phrases_are_found():
    found = Finder(with_unseen_forms([], DICTIONARY)).find("Seen; saw off; a saw; ice-cream")
    assert [lemma for lemma, _ in found] == ["see", "see_off", "saw", "ice_cream"]


def test_the_context_can_outweigh_how_often_an_entry_had_the_form():
    right = torch.tensor([0] * 180 + [1] * 20)
    features = torch.tensor([[np.log(180), 0, 0], [np.log(20), 0, 0]] * 200, dtype=torch.float32)
    rivals = Rivals.of(torch.eye(2)[right], features, torch.tensor([0, 1] * 200), [2] * 200)
    chooser = EntryChooser(2, 2)
    assert not chooser(rivals).argmax(dim=1).any()
    chooser.fit(rivals, right)
    assert torch.equal(chooser(rivals).argmax(dim=1), right)


def test_a_phrase_counts_as_one_word_as_often_as_it_was_labelled_so():
    uses = [use(f"go to {number}", "go", "go") for number in range(3)]
    uses += [use(f"take place {number}", "take place", "take_place") for number in range(3)]
    uses += [use("red tape", "tape", "tape"), use("go to bed", "bed", "bed")]
    phrases = Phrases.of(uses, {"go_to": {"go to": 0}, "take_place": {"take place": 3}, "red_tape": {"red tape": 0}})
    assert phrases == Phrases({"go to": 0.125, "take place": 0.875, "red tape": 0.25}, unseen=0.5)
    assert phrases.mostly_split() == ["go to", "red tape"]
    assert [phrases.share(use(form, form, "")) for form in ("Take  place", "hot dog", "dog")] == [0.875, 0.5, 1]


def test_a_lemma_is_a_guess_only_where_the_user_did_not_name_it(tmp_path):
    finder = Finder({"see": {"saw": 3}, "saw": {}, "bank": {}})
    (tmp_path / "a.txt").write_text("The bank I saw.")
    (tmp_path / "b.tsv").write_text("lemma\ttarget\ttext\n\t\tI saw\n\tsaw\tI saw\nsaw\t\ta saw\n")
    reader = NewText(finder, typed=WordSettings(targets=["bank"]))
    found = [(one.lemma, one.is_lemma_guessed) for one in reader.in_files(tmp_path, {}, None, "utf-8", None)]
    assert found == [("bank", False), ("see", True), ("see", True), ("see", True), ("saw", False)]


def test_a_saved_model_chooses_the_lemma_and_is_calibrated_for_that(project, tiny_bert, workspace):
    samples.write_all_words(project)
    # Each word's form now stands for a noun and for a verb with another lemma, which divide its senses.
    for file in ("train.tsv", "dev.tsv", "test.tsv", "glosses.tsv"):
        table = pd.read_csv(project / file, sep="\t")
        is_rural = table["sense"].str.endswith(("river", "farm"))
        table.loc[is_rural, "lemma"] += "2"
        table.loc[is_rural, "pos"] = "VERB"
        table.to_csv(project / file, sep="\t")
    files = "dataset.path=train.tsv", "dataset.dev=dev.tsv", "dataset.test=test.tsv", "dataset.glosses=glosses.tsv"
    encoders = f"model.encoder={tiny_bert}", f"model.gloss_encoder={tiny_bert}"
    training = "model.epochs=2", "model.learning_rate=0.003", "model.trainable_layers=2"
    found = result("wsd", workspace, "experiment=sense_encoder", *files, *encoders, *training)
    (folder := project / "model").mkdir()
    found.save(folder)
    model = SavedModel(folder)
    gold = [one for one in found.usages.values() if one.split == "test" and "goat" not in one.lemma]
    by_form = [replace(one, lemma=one.text[one.start : one.end], senses=(), pos=None) for one in gold]
    lemmas = [one.lemma for one in gold]
    raw = [replace(one, is_lemma_guessed=True) for one in by_form]

    [chosen] = tagged(model, raw)
    # The form alone gives about a half.
    assert (chosen["lemma"] == lemmas).mean() > 0.7
    assert (chosen["gloss"] != "").all()
    [given] = tagged(model, by_form)
    assert given["lemma"].tolist() == [one.lemma for one in by_form]

    description = json.loads((folder / "model.json").read_text())
    calibration = Calibration(**description.pop("raw_text_calibration"))
    del description["calibration"]
    (folder / "model.json").write_text(json.dumps(description))
    own = [guess.probability for guess in SavedModel(folder).tag(raw)]
    np.testing.assert_allclose(chosen["probability"], calibration(own), atol=1e-6)
    assert calibration != Calibration(1, 0, 1)
