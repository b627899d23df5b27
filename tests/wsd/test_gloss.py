import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from senseshift import api
from senseshift.cache import Cache
from senseshift.data.types import Usage
from senseshift.encoder.inputs import Input
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.tunable import TunableEncoder
from senseshift.errors import InputError
from senseshift.induce import clustering
from senseshift.wsd.models.gloss import batches
from senseshift.wsd.models.gloss.module import BiEncoder
from senseshift.wsd.models.gloss.senses import SenseTable
from senseshift.wsd.saved import SavedModel
from tests import samples
from tests.jobs import result
from tests.wsd.test_saved import without_calibration

FILES = ("experiment=sense_encoder", "dataset.path=train.tsv", "dataset.dev=dev.tsv", "dataset.test=test.tsv")


@pytest.fixture
def settings(project, tiny_bert):
    samples.write_all_words(project)
    encoders = f"model.encoder={tiny_bert}", f"model.gloss_encoder={tiny_bert}"
    return *FILES, *encoders, "model.epochs=8", "model.learning_rate=0.003", "model.trainable_layers=2"


@pytest.fixture
def glossed(settings):
    return *settings, "dataset.glosses=glosses.tsv"


def test_uses_that_share_a_sentence_get_the_vectors_that_they_would_alone(tiny_bert):
    model, inputs = Encoder(tiny_bert).model(), [Input((2, 9, 8, 7, 3), 1, 2), Input((2, 6, 3), 1, 2)]
    inputs.append(replace(inputs[0], first=2, last=4))
    with torch.no_grad():
        alone = [model(torch.tensor([use.ids])).last_hidden_state[0, use.first : use.last].mean(0) for use in inputs]
        encoder = TunableEncoder(model, None, shares_sentences=True)
        batch = encoder.collate(inputs, None)
        assert len(batch["tokens"]) == 2
        torch.testing.assert_close(encoder(**batch), torch.stack(alone), atol=1e-4, rtol=0)


def test_glosses_answer_for_a_word_that_training_never_saw(glossed, workspace, tmp_path, monkeypatch):
    found = result("wsd", workspace, *glossed)
    goat = found.predictions.query("lemma == 'goat'")
    # Chance is a quarter. The bound is far from both that and the usual 0.9, as CPUs round differently.
    assert goat["mfs_correct"].mean() < 0.5
    assert goat["correct"].mean() > 0.6
    assert found.metrics["f1"] > 0.6
    # What is saved is the fit that was tested, and not one that saw the test examples.
    (folder := tmp_path / "model").mkdir()
    monkeypatch.delattr(BiEncoder, "training_step")
    found.save(folder)
    tests = [replace(found.usages[name], senses=()) for name in found.predictions["id"]]
    guesses = without_calibration(folder).tag(tests)
    assert [guess.sense for guess in guesses] == found.predictions["predicted"].tolist()
    sure = [guess.probability for guess in guesses]
    np.testing.assert_allclose(sure, found.predictions["raw_probability"], atol=1e-3)
    # Format 2 had no `gloss_pull`.
    description = json.loads((folder / "model.json").read_text())
    del description["settings"]["gloss_pull"]
    (folder / "model.json").write_text(json.dumps(description | {"format": 2}))
    assert SavedModel(folder).tag(tests) == guesses


def test_without_glosses_it_learns_from_the_examples_alone(settings, workspace, tmp_path):
    own = [one for one in settings if one.startswith("model.") and "gloss" not in one]
    found = result("wsd", workspace, *samples.WSD, "model=gloss", "model.gloss_encoder=absent", *own)
    assert found.metrics["accuracy_micro"] > found.metrics["mfs_micro"] + 0.15
    (folder := tmp_path / "model").mkdir()
    result("wsd", workspace, *samples.WSD, "model=gloss", "save_model=true", *own).save(folder)
    guesses = SavedModel(folder).tag(samples.usages())
    assert np.mean([guess.sense in use.senses for guess, use in zip(guesses, samples.usages(), strict=True)]) > 0.8


def test_a_gloss_on_a_test_row_does_not_give_its_sense_away(settings, workspace, project):
    for file in ("train.tsv", "test.tsv"):
        table = pd.read_csv(project / file, sep="\t")
        table.assign(gloss=table["sense"].str.split("%").str[1]).to_csv(project / file, sep="\t")
    found = result("wsd", workspace, *settings, "model.epochs=1")
    assert set(found.predictions.query("lemma == 'goat'")["predicted"]) == {""}
    assert found.metrics["f1_unseen_senses"] == 0


def test_codes_that_words_share_answer_for_a_new_word(settings, workspace, project):
    codes = {"river": "1.5250", "money": "1.3721", "farm": "1.3811", "office": "1.2640"}
    for file in ("train.tsv", "dev.tsv", "test.tsv"):
        table = pd.read_csv(project / file, sep="\t")
        table.assign(sense=table["sense"].str.split("%").str[1].map(codes)).to_csv(project / file, sep="\t")
    assert result("wsd", workspace, *settings).predictions.query("lemma == 'goat'")["correct"].mean() > 0.6
    flat = result("wsd", workspace, *settings, "model.hierarchy=null", "model.epochs=1").predictions
    assert set(flat.query("lemma == 'goat'")["predicted"]) == {""}


@pytest.mark.parametrize(
    ("names", "hierarchy", "shared"),
    [(["1.2410", "12411"], "auto", 3), (["a/b/c", "a/d/c"], "/", 1), (["1.1", "1.2"], "auto", 0)],
)
def test_senses_share_the_levels_above_them(names, hierarchy, shared):
    senses = SenseTable.of([], [Usage(name, "word", "word", 0, 4, (name,)) for name in names], hierarchy)
    one, other = (set(senses.parts[number][1:]) for number in senses.candidates("word"))
    assert len(one & other) == shared


def test_words_that_are_left_out_teach_nothing(glossed, workspace, project, tmp_path):
    def weights(name):
        (tmp_path / name).mkdir()
        result("wsd", workspace, *glossed, "model.epochs=1", "model.leave_out=[bank]").save(tmp_path / name)
        return load_file(tmp_path / name / "encoder.safetensors") | load_file(tmp_path / name / "scorer.safetensors")

    before = weights("before")
    (project / "train.tsv").write_text((project / "train.tsv").read_text().replace("bank%river", "bank%money"))
    torch.testing.assert_close(weights("after"), before, atol=0, rtol=0)


@pytest.mark.parametrize("more", [(), ("trainer.accumulate_grad_batches=2", "callbacks=early_stopping")])
def test_a_fit_that_is_killed_again_and_again_ends_as_an_unbroken_one(more, glossed, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "ROUND", 30)
    settings, steps, step = (*glossed, "model.epochs=2", "model.dropout=0.1", *more), [], BiEncoder.training_step
    whole = result("wsd", workspace, *settings)

    def dying(self, batch):
        steps.append(self.current_epoch)
        if len(steps) in (1, 5, 8):
            raise MemoryError
        return step(self, batch)

    monkeypatch.setattr(BiEncoder, "training_step", dying)
    live = []
    other = replace(workspace, cache=Cache(tmp_path / "other"), on_epoch=live.append)
    for _ in range(3):
        with pytest.raises(InputError, match="ran out of memory"):
            result("wsd", other, *settings)
    live.clear()
    resumed = result("wsd", other, *settings)
    # Two steps make a round. Only the round that broke is done again.
    assert steps[:10] == [0, 0, 0, 1, 1, 1, 1, 2, 2, 2]
    pd.testing.assert_frame_equal(resumed.predictions, whole.predictions, check_exact=True)
    pd.testing.assert_frame_equal(resumed.tables["curves"], whole.tables["curves"], check_exact=True)
    assert [figures["train_loss"] for figures in live] == whole.tables["curves"]["train_loss"].tolist()
    assert not list(other.cache.root.rglob("*.ckpt"))


def test_a_runs_encoder_serves_every_task_and_can_be_published(glossed, senseshift, project, tiny_bert, monkeypatch):
    ended = senseshift("wsd", *glossed, "tracking.name=senses", "hydra.run.dir=trained")
    assert "Words that training lacks" in ended.out, ended.err
    assert "Words that training lacks" in (project / "trained/report.html").read_text()
    run_id = api.load_runs()["id"][0]

    tagged = api.predict("senses", "loan coin a debt goat cash rate clerk vault pay stapler")
    assert tagged["lemma"].tolist() == ["goat", "stapler"]
    assert tagged["gloss"].tolist() == [" ".join(samples.TOPICS[name.split("%")[1]]) for name in tagged["sense"]]

    assert senseshift("export", "run=senses", "output=published").code == 0
    card = (project / "published/README.md").read_text()
    assert "`train.tsv`" in card
    assert str(project.parent.parent) not in card
    assert "exists" in senseshift("export", "run=senses", "output=published").err

    def scores(encoder):
        run = api.run("change", *samples.CHANGE, "model=contextual", "model.max_uses=10", f"model.encoder={encoder}")
        return run.id, run.table("scores").set_index("word")["score"].sort_index()

    by_name, tuned = scores("run:senses")
    np.testing.assert_allclose(tuned, scores("published")[1], atol=1e-5)
    assert (tuned - scores(tiny_bert)[1]).abs().max() > 0.01
    cuts = []
    cut_for = clustering.Consensus.cut_for
    monkeypatch.setattr(clustering.Consensus, "cut_for", lambda *given: cuts.append(cut_for(*given)) or cuts[-1])
    assert api.run("induce", *samples.WSD[:2], "model.encoder=run:senses").table("senses")["sense"].notna().any()
    api.run("induce", *samples.WSD[:2], "model.encoder=published", "clustering.cut=1")
    assert cuts[0] / cuts[-1] == pytest.approx(0.55, abs=1e-3)

    # A model on it names the run by its id, and outlives it.
    hybrid = api.run("wsd", *samples.WSD, "model=hybrid", "model.encoder=run:senses", "save_model=true")
    further = api.run("wsd", *glossed, "model.encoder=run:senses", "model.trainable_layers=1", "tracking.name=senses")
    folders = {json.loads(file.read_text()).get("encoder_run"): file.parent for file in project.rglob("model.json")}
    assert folders.keys() == {None, run_id}
    first = load_file(folders[None] / "encoder.safetensors")
    senseshift("export", f"run={further.id}", "output=further")
    assert "Before that, it was tuned on" in (project / "further/README.md").read_text()
    assert "tuned no encoder" in senseshift("export", f"run={hybrid.id}", "output=untuned").err
    second = load_file(project / "further/model.safetensors")
    assert {name.split(".")[2] for name in first if not torch.equal(first[name], second[name])} == {"2"}
    assert scores("run:senses")[0] != by_name
    shutil.rmtree(folders[None])
    assert api.predict(hybrid, "water fish bank boat")["lemma"].tolist() == ["bank"]


def test_a_run_without_a_tuned_encoder_is_refused(project):
    api.run("wsd", *samples.WSD, "model=mfs", "save_model=true", "tracking.name=counts")
    for name, message in (("counts", "tuned no encoder"), ("count", "There is no run count. Did you mean counts")):
        with pytest.raises(InputError, match=message):
            api.run("wsd", *samples.WSD, f"model.encoder=run:{name}")
