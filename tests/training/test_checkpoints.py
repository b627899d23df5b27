"""No checkpoint keeps a fit from ending."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import pytorch_lightning as pl

from senseshift.cache import Cache
from senseshift.wsd.models.gloss import batches
from senseshift.wsd.models.gloss.module import BiEncoder
from tests import samples
from tests.jobs import result

STATES = {"plain": 0.5, "numpy": [np.float64(0.5), np.arange(3), np.bool_(True)], "object": Fraction(1, 2)}
#: What `Stateful` is told and what it saw. Its own fields would enter the cache's key.
SEEN = {}


class Stateful(pl.Callback):
    def __init__(self, state: str):
        self.state = state

    def on_train_epoch_start(self, trainer, module):
        if trainer.current_epoch == 1 and SEEN.pop("dies", False):
            raise InterruptedError

    def state_dict(self):
        return {"best": STATES[self.state]}

    def load_state_dict(self, state_dict):
        SEEN["loaded"] = state_dict["best"]


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes(byte ^ 1 for byte in content[middle : middle + 512]) + content[middle + 512 :]


@pytest.mark.parametrize(
    ("state", "damage", "message"),
    [
        ("plain", lambda content: content[: len(content) // 2], "its checkpoint is damaged"),
        ("plain", flip_a_bit, "its checkpoint is damaged"),
        ("object", bytes, "its checkpoint holds a callback's state"),
        ("numpy", bytes, "Resuming after round 1"),
    ],
    ids=["cut short", "altered", "object", "numpy"],
)
def test_a_repeated_fit_ends_as_an_unbroken_one(
    state, damage, message, project, workspace, tiny_bert, tmp_path, monkeypatch, capsys
):
    samples.write_all_words(project, count=40)
    monkeypatch.setattr(batches, "ROUND", 30)
    settings = (
        *("experiment=sense_encoder", "dataset.path=train.tsv", "dataset.dev=dev.tsv", "dataset.test=test.tsv"),
        *(f"model.encoder={tiny_bert}", "model.epochs=2", "model.trainable_layers=1"),
        *(f"+callbacks.own._target_={__name__}.Stateful", f"+callbacks.own.state={state}"),
    )
    unbroken = result("wsd", replace(workspace, cache=Cache(tmp_path / "other")), *settings)
    SEEN.clear()
    SEEN["dies"] = True
    with pytest.raises(InterruptedError):
        result("wsd", workspace, *settings)
    [file] = workspace.cache.root.rglob("*.ckpt")
    file.write_bytes(damage(file.read_bytes()))
    repeated = result("wsd", workspace, *settings)
    assert message in capsys.readouterr().err
    assert repr(SEEN.get("loaded")) == repr(STATES[state] if state == "numpy" else None)
    pd.testing.assert_frame_equal(repeated.predictions, unbroken.predictions, check_exact=True)


@pytest.mark.parametrize(
    ("more", "rounds"), [((), 4), (("callbacks=early_stopping", "callbacks.early_stopping.min_delta=99"), 2)]
)
def test_a_fit_that_is_killed_after_its_last_round_trains_no_further(
    more, rounds, project, workspace, tiny_bert, tmp_path, monkeypatch
):
    def die(*given):
        raise InterruptedError

    samples.write_all_words(project, count=40)
    monkeypatch.setattr(batches, "ROUND", 30)
    settings = (
        *("experiment=sense_encoder", "dataset.path=train.tsv", "dataset.dev=dev.tsv", "dataset.test=test.tsv"),
        *(f"model.encoder={tiny_bert}", "model.epochs=4", "model.trainable_layers=1", *more),
        *(["callbacks.early_stopping.patience=1"] if more else []),
    )
    unbroken = result("wsd", replace(workspace, cache=Cache(tmp_path / "other")), *settings)
    assert len(unbroken.tables["curves"]) == rounds
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(BiEncoder, "predict_step", die)
        result("wsd", workspace, *settings)
    monkeypatch.setattr(BiEncoder, "training_step", die)
    repeated = result("wsd", workspace, *settings)
    pd.testing.assert_frame_equal(repeated.predictions, unbroken.predictions, check_exact=True)
    pd.testing.assert_frame_equal(repeated.tables["curves"], unbroken.tables["curves"], check_exact=True)
