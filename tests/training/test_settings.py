"""The groups `trainer` and `callbacks`, from the command line to Lightning and back."""

import inspect
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import pytorch_lightning as pl
import torch

from senseshift.errors import InputError
from senseshift.runs.tracking.tags import DESCRIPTION
from senseshift.training.settings import REFUSED, TrainerSettings, Training
from senseshift.wsd.fit_results import FitResult, curve_rows, report_curves
from senseshift.wsd.model import Part
from tests import samples
from tests.jobs import job, result
from tests.runs.jobs import OWN, entries, jobs, store

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture
def small(tiny_bert):
    """One fit, of four steps to an epoch."""
    table = pd.read_csv("uses.tsv", sep="\t").query("lemma == 'mouse'")
    table.assign(split=["train"] * 29 + ["dev"] * 8 + ["test"] * 8).to_csv("split.tsv", sep="\t", index=False)
    data = ("dataset=table", "dataset.path=split.tsv", "protocol=given_split")
    return *data, f"model.encoder={tiny_bert}", "model.epochs=3", "model.batch_size=8"


def test_each_argument_of_the_trainer_is_passed_on_or_refused_with_a_reason():
    parameters = inspect.signature(pl.Trainer).parameters
    assert REFUSED.keys() < parameters.keys()
    for name in parameters.keys() - {"accelerator", "devices", "precision", "max_epochs"}:
        given = {name: parameters[name].default}
        if name in REFUSED:
            with pytest.raises(InputError, match=f"trainer.{name} is not supported"):
                TrainerSettings(**given)
        else:
            assert TrainerSettings(**given) == TrainerSettings()


@pytest.mark.parametrize(
    "setting",
    [
        "gradient_clip_val=-1",
        "gradient_clip_val=true",
        "limit_train_batches=0",
        "limit_val_batches=1.5",
        "accumulate_grad_batches=1.5",
        "deterministic=perhaps",
        "profiler=slow",
    ],
)
def test_a_value_that_lightning_would_ignore_or_fail_on_is_refused(setting, small, workspace):
    with pytest.raises(InputError, match=f"trainer.{setting.partition('=')[0]}=.* is not valid"):
        job("wsd", workspace, *small, f"trainer.{setting}").check(workspace)


def test_max_epochs_is_another_name_for_the_models_epochs(senseshift, small):
    free = [one for one in small if not one.startswith("model.epochs")]
    ended = senseshift("wsd", "-m", *free, "trainer.max_epochs=2,3", "hydra.sweep.dir=out")
    assert ended.code == 0, ended.err
    assert [len(pd.read_csv(f"out/{number}/curves.tsv", sep="\t")) for number in (0, 1)] == [2, 3]
    assert [run.data.params["model.epochs"] for run in jobs()] == ["2", "3"]
    assert "Reused" in senseshift("wsd", *small).err
    assert "Reused" in senseshift("wsd", *small, "trainer.max_epochs=3").err
    assert "are one setting" in senseshift("wsd", *small, "trainer.max_epochs=2").err
    assert "does not use trainer.max_epochs" in senseshift("wsd", "model=hybrid", "trainer.max_epochs=2").err
    assert len(jobs()) == 2


@pytest.mark.parametrize("model", ["bert_frozen", "bert_simple"])
def test_arguments_that_change_a_result_reach_lightning_and_the_cache_key(model, small, workspace):
    def losses(*settings):
        found = result("wsd", workspace, *small, f"model={model}", "model.optimizer=sgd", *settings)
        return tuple(found.tables["curves"]["train_loss"])

    changing = [
        "trainer.gradient_clip_val=0.01",
        "+trainer.accumulate_grad_batches=2",
        "trainer.limit_train_batches=0.1",
    ]
    assert len({losses(), *map(losses, changing)}) == 4
    fits = len(list(workspace.cache.root.glob("fits/*")))
    assert losses("trainer.accumulate_grad_batches=1") == losses()
    assert len(list(workspace.cache.root.glob("fits/*"))) == fits
    assert losses("trainer.num_sanity_val_steps=2") == losses()
    assert losses("trainer.deterministic=true", "trainer.num_sanity_val_steps=2") == pytest.approx(losses())
    assert not torch.are_deterministic_algorithms_enabled()


def test_clipping_works_under_mixed_precision(small, workspace):
    found = result(
        "wsd", workspace, *small, "trainer.precision=bf16-mixed", "trainer.gradient_clip_val=1", "model=bert_simple"
    )
    assert found.metrics["coverage"] == 1


def test_early_stopping_ends_each_frozen_head_by_its_own_dev_part(workspace, tiny_bert):
    settings = (f"model.encoder={tiny_bert}", "model.epochs=12", "model.learning_rates=[0.05]")
    stopping = ("callbacks=early_stopping", "callbacks.early_stopping.patience=1")
    curves = result("wsd", workspace, *samples.WSD, *settings, *stopping).tables["curves"]
    losses = [own.tolist() for _, own in curves.groupby(["lemma", "fold"])["dev_loss"]]
    assert min(map(len, losses)) < 12
    for own in losses:
        assert (np.diff(own[:-1]) < 0).all()
        assert len(own) == 12 or own[-1] >= own[-2]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["callbacks=early_stopping", "protocol.dev=false"], "this job has no dev part"),
        (["callbacks=early_stopping", "callbacks.early_stopping.monitor=val_loss"], "Did you mean dev_loss?"),
        (["callbacks=early_stopping", "callbacks.early_stopping.monitor=dev_accuracy"], "mode=max"),
        (["callbacks=early_stopping", "callbacks.early_stopping.mode=up"], "Cannot make the callback"),
        (["callbacks.best._target_=pytorch_lightning.callbacks.ModelCheckpoint"], "set save_model=true"),
        (["callbacks._target_=collections.Counter"], "must be a pytorch_lightning.Callback"),
        (["trainer.min_epochs=2"], "only delays"),
        (["trainer.fast_dev_run=true", "save_model=true"], "model is not saved"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_what_lightning_would_refuse_or_ignore_leaves_no_run(settings, message, senseshift, tiny_bert):
    ended = senseshift("wsd", *samples.WSD, f"model.encoder={tiny_bert}", *settings)
    assert message in ended.err
    assert jobs() == entries("fits") == []


def test_a_users_callbacks_log_curves_and_a_refit_does_without_early_stopping(senseshift, small):
    callbacks = (
        "callbacks=early_stopping",
        "callbacks.mine._target_=own_callbacks.StepCounter",
        "callbacks.mine.factor=2",
    )
    rate = "callbacks.rate._target_=pytorch_lightning.callbacks.LearningRateMonitor"
    ended = senseshift("wsd", *small, *OWN, *callbacks, rate, "save_model=true")
    assert ended.code == 0, ended.err
    history = store().client.get_metric_history(jobs()[0].info.run_id, "curve/steps")
    assert sorted((point.step, point.value) for point in history) == [(1, 8), (2, 16), (3, 24)]
    assert any(name.startswith("curve/lr-") for name in jobs()[0].data.metrics)
    assert senseshift("wsd", *small, *OWN, "callbacks=counter", "callbacks.factor=3").code == 0
    assert jobs()[1].data.metrics["curve/steps"] == 36


def test_a_profile_is_made_even_of_a_cached_fit(senseshift, small):
    senseshift("wsd", *small)
    assert senseshift("wsd", *small, "trainer.profiler=simple", "hydra.run.dir=out").code == 0
    assert "training_step" in Path("out/fit-profile.txt").read_text()


def test_a_trial_is_marked_and_is_no_result(senseshift, small):
    ended = senseshift("wsd", *small, "-m", "trainer.fast_dev_run=false,true", "hydra.sweep.dir=out")
    whole, trial = jobs()
    assert "finished trial" in ended.out
    assert "Best run" not in ended.err
    assert [run.info.run_name.split()[0] for run in (whole, trial)] == ["bert_frozen", "trial:"]
    assert len(pd.read_csv("out/1/curves.tsv", sep="\t")) == 1
    assert "This is a trial" in Path("out/1/report.html").read_text()
    assert "This is a trial" not in Path("out/0/report.html").read_text()
    assert trial.data.tags[DESCRIPTION].startswith("This is a trial")
    senseshift("report", "output=paper")
    assert "This is a trial" in Path("paper/table.md").read_text()
    assert trial.info.run_id not in Path("paper/table.csv").read_text()
    assert "No job has a result" in senseshift("report", f"runs=[{trial.info.run_id}]").err


@pytest.mark.parametrize(("limit", "is_trial"), [("1", True), ("0.5", True), ("1.0", False)])
def test_a_limit_of_all_batches_is_none(limit, is_trial, small, workspace):
    trainer = job("wsd", workspace, *small, f"trainer.limit_val_batches={limit}").trainer
    assert bool(Training.of(trainer, None).arguments) is is_trial


@pytest.mark.parametrize("model", ["bert_frozen", "bert_simple"])
def test_each_epoch_is_reported_as_it_ends(model, small, workspace):
    epochs = []
    found = result("wsd", replace(workspace, on_epoch=epochs.append), *small, f"model={model}")
    names = ["train_loss", "dev_accuracy", "dev_loss"]
    assert pd.DataFrame(epochs)[names].to_numpy() == pytest.approx(found.tables["curves"][names].to_numpy())


def test_many_words_give_one_mean_curve_in_which_a_stopped_fit_keeps_its_last_value(workspace):
    none, curves = np.arange(0), {}
    histories = [[4.0, 2.0]] * 5 + [[10.0]]
    parts = [Part(none, none, none, f"word{number}", 0) for number in range(6)]
    rows = [
        row
        for part, own in zip(parts, histories, strict=True)
        for row in curve_rows(part, 0.1, FitResult({"train_loss": own}))
    ]
    report_curves(rows, replace(workspace, on_curve=curves.__setitem__))
    assert curves == {"train_loss": pytest.approx([5, 20 / 6])}
