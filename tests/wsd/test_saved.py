import json
import re
import shutil
from dataclasses import replace

import psutil
import pytest
from safetensors.numpy import load_file

from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.wsd.calibration import Calibration
from senseshift.wsd.classifiers import fine_tuning
from senseshift.wsd.classifiers.regression import Regression
from senseshift.wsd.saved import FORMAT, SavedModel
from senseshift.wsd.tagging.finder import Finder
from tests import samples
from tests.jobs import job

pytestmark = pytest.mark.usefixtures("project")
TUNED = ("model.epochs=3", "model.learning_rates=[0.002]", "model.head_rate_factor=3")


def saved(workspace, folder, encoder, model, *settings):
    named = [] if model in ("mfs", "ngram") else [f"model.encoder={encoder}"]
    made = job(
        "wsd",
        workspace,
        *samples.WSD[:2],
        "protocol.folds=2",
        "protocol.dev=false",
        "save_model=true",
        f"model={model}",
        *named,
        *settings,
    )
    folder.mkdir()
    made.execute(workspace).save(folder)
    return made


def without_calibration(folder):
    """Load a saved model so that it gives its raw probabilities."""
    description = json.loads((folder / "model.json").read_text())
    del description["calibration"]
    (folder / "model.json").write_text(json.dumps(description))
    return SavedModel(folder)


@pytest.mark.parametrize(
    "settings",
    [
        ("ngram",),
        ("hybrid",),
        ("bert_frozen", "model.learning_rates=[0.03]"),
        ("bert_simple", *TUNED),
        ("bert_multitask", *TUNED, "model.trainable_layers=2"),
        ("bert_joint", *TUNED),
    ],
    ids=lambda settings: settings[0],
)
def test_train_save_load_predict(settings, workspace, tmp_path, tiny_bert, monkeypatch):
    before_saving = {}
    train = fine_tuning.train
    fit = Regression.fit

    def noting_train(study, part, features, *rest):
        trained = train(study, part, features, *rest)
        if not len(part.test):
            guesses = fine_tuning.guess(trained.module, trained.labels, study, part.train, features)
            before_saving.update(zip(part.train.tolist(), guesses, strict=True))
        return trained

    def noting_fit(examples, rows, *rest):
        regression = fit(examples, rows, *rest)
        if len(rows) == len(examples.usages):
            places = [samples.usages().index(usage) for usage in examples.usages]
            before_saving.update(zip(places, regression.guess(examples, rows), strict=True))
        return regression

    monkeypatch.setattr(Regression, "fit", noting_fit)
    monkeypatch.setattr(fine_tuning, "train", noting_train)
    made = saved(workspace, tmp_path / "model", tiny_bert, *settings)
    assert len(before_saving) == 90
    assert {file.suffix for file in (tmp_path / "model").iterdir()} == {".json", ".safetensors"}
    size = sum(file.stat().st_size for file in (tmp_path / "model").glob("*.safetensors"))
    if settings[0].startswith("bert"):
        (kilobytes,) = re.findall(r"will take about ([\d.]+) kB", " ".join(made.check(workspace).notes))
        assert 0.3 * size < 1000 * float(kilobytes) < 3 * size
    model = SavedModel(tmp_path / "model")
    # A few uses, and with letters that training never saw, so that other embedding rows are at hand.
    again = [*samples.usages()[::9], Usage("x", "bank", "zq bank", 3, 7), Usage("y", "otter", "otter", 0, 5)]
    guesses = model.tag(again)
    assert guesses[-1] is None
    calibration = Calibration(**json.loads((tmp_path / "model/model.json").read_text())["calibration"])
    for row, guess in zip(range(0, 90, 9), guesses, strict=False):
        assert guess.sense == before_saving[row].sense
        assert guess.probability == pytest.approx(calibration(before_saving[row].probability), abs=1e-3)
    fresh = samples.usages(seed=5)
    guesses = model.tag([replace(usage, senses=()) for usage in fresh])
    assert sum(guess.sense in usage.senses for guess, usage in zip(guesses, fresh, strict=True)) > 0.75 * 90


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="this system does not list mapped files")
def test_tagging_leaves_no_file_mapped_in_a_folder_that_it_removes(workspace, tmp_path, tiny_bert, monkeypatch):
    saved(workspace, tmp_path / "model", tiny_bert, "bert_joint", "model.epochs=1", "model.trainable_layers=1")
    maps, remove = [], shutil.rmtree

    def watched(folder, **options):
        maps.extend(one.path for one in psutil.Process().memory_maps() if one.path.startswith(str(folder)))
        remove(folder, **options)

    monkeypatch.setattr(shutil, "rmtree", watched)
    SavedModel(tmp_path / "model").tag(samples.usages()[:3])
    shutil.rmtree(tmp_path / "model")
    assert maps == []


def test_only_trained_weights_are_stored(workspace, tmp_path, tiny_bert):
    saved(workspace, tmp_path / "model", tiny_bert, "bert_joint", "model.epochs=1", "model.trainable_layers=1")
    (names,) = (list(load_file(file)) for file in (tmp_path / "model").glob("*.safetensors"))
    assert {name.split(".")[1] for name in names if name.startswith("encoder.")} == {"last_layer"}


def test_the_refit_stops_at_the_epoch_that_dev_chose(workspace, tmp_path, tiny_bert, monkeypatch):
    made = job(
        "wsd",
        workspace,
        *samples.WSD,
        "save_model=true",
        f"model.encoder={tiny_bert}",
        "model.learning_rates=[1e-9,0.3]",
        "dataset.words=bank",
    )
    found, refits, original = made.execute(workspace), [], fine_tuning.train
    monkeypatch.setattr(fine_tuning, "train", lambda *given: refits.append(original(*given)) or refits[-1])
    found.save(tmp_path)
    choices = found.tables["choices"]
    assert refits[0].module.optimisation.learning_rate == choices["learning_rate"].mode()[0]
    assert len(refits[0].history.curves["train_loss"]) in set(choices["epoch"]) - {40}


def test_a_saved_model_holds_every_setting_and_never_falls_back_on_a_default(workspace, tmp_path):
    saved(workspace, tmp_path / "model", None, "ngram")
    description = json.loads((tmp_path / "model/model.json").read_text())
    assert description["settings"] == {"c": 50, "train_on_dev": False}
    del description["settings"]["c"]
    (tmp_path / "model/model.json").write_text(json.dumps(description))
    with pytest.raises(InputError, match="lacks the setting c"):
        SavedModel(tmp_path / "model")


def test_a_changed_encoder_and_a_newer_format_are_refused(workspace, tmp_path, tiny_bert):
    encoder = shutil.copytree(tiny_bert, tmp_path / "bert")
    saved(workspace, tmp_path / "model", encoder, "hybrid")
    samples.write_bert(encoder, seed=1)
    with pytest.raises(InputError, match="not the one"):
        SavedModel(tmp_path / "model")
    assert SavedModel(tmp_path / "model", encoder=tiny_bert).tag(samples.usages()[:1])[0].sense == "river"
    (tmp_path / "model/model.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(InputError, match="newer"):
        SavedModel(tmp_path / "model")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Banks bank embankment bank's bank-note d'bank", [("bank", "Banks"), ("bank", "bank")]),
        (
            "l'âme, L’ÂME, tout de\nsuite, tout de suites",
            [("âme", "âme"), ("âme", "ÂME"), ("tout de suite", "tout de\nsuite")],
        ),
        ("町の中心で安心した。彼の心は優しい。", [("心", "心")]),
        ("ὁ ΚΌΣΜΟΣ, κόσμου ἁρμονὶα κοσμῶ", [("κόσμος", "ΚΌΣΜΟΣ"), ("κόσμος", "κόσμου"), ("ἁρμονία", "ἁρμονὶα")]),
        ("İİ人の心地と心", [("心地", "心地"), ("心", "心")]),
    ],
)
def test_words_are_found_in_the_forms_that_training_saw(text, found):
    finder = Finder(
        {
            "bank": {"banks": 1},
            "κόσμος": {"κόσμου": 1},
            "ἁρμονία": {},
            "心": {},
            "心地": {},
            "âme": {},
            "tout de suite": {},
        }
    )
    assert [(lemma, span.word) for lemma, span in finder.find(text)] == found
