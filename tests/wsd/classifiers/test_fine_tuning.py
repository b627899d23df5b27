import gc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from senseshift.encoder.device import Hardware
from senseshift.training.settings import Training
from senseshift.wsd.classifiers import fine_tuning
from senseshift.wsd.classifiers.classifier import SenseClassifier
from senseshift.wsd.classifiers.heads import train_and_test_heads
from senseshift.wsd.model import Study
from senseshift.wsd.splits import CrossValidation
from tests import samples
from tests.jobs import job

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture
def study(workspace):
    return Study(samples.usages(), CrossValidation().splits(samples.usages(), 1), workspace, Hardware())


@pytest.fixture
def model(workspace, tiny_bert):
    return lambda *overrides: job("wsd", workspace, *samples.WSD, f"model.encoder={tiny_bert}", *overrides).model


def trained(model, study):
    part = replace(next(study.parts()), dev=np.arange(0))
    features = model.features(study)
    module, labels, _ = fine_tuning.train(
        study, part, features, model.optimisation(model.learning_rates[0]), lambda share: None
    )
    return module, features.fresh_encoder(np.concatenate([part.train, part.test])), features.inputs(part.test), labels


@pytest.mark.parametrize("optimizer", ["adamw", "sgd"])
def test_the_whole_encoder_moves(optimizer, model, study):
    settings = (
        "model.epochs=2",
        "model.weight_decay=0",
        "model.learning_rates=[0.001]",
        f"model.optimizer={optimizer}",
    )
    module, pretrained, *_ = trained(model("model=bert_simple", *settings), study)
    before, after = dict(pretrained.named_parameters()), dict(module.encoder.named_parameters())
    matrices = [name for name in before if name.endswith("weight") and "pooler" not in name]
    assert any("word_embeddings" in name for name in matrices)
    assert [name for name in matrices if torch.equal(before[name], after[name])] == []


def test_top_layers_hold_nothing_below_them(model, study):
    module, *_ = trained(model("model=bert_simple", "model.epochs=1", "model.trainable_layers=2"), study)
    names = [name for name, _ in module.encoder.named_parameters()]
    assert (sum(name.endswith("query.weight") for name in names), any("embeddings" in name for name in names)) == (
        2,
        False,
    )


@pytest.mark.parametrize("layers", ["all", 1])
def test_dropout_is_on_in_every_training_step_and_off_on_dev(layers, model, study, monkeypatch):
    noisy = {"training_step": [], "validation_step": []}
    for name, record in noisy.items():
        original = getattr(SenseClassifier, name)

        def step(self, batch, *, record=record, original=original):
            record.append(not torch.equal(self.encoder(**batch["inputs"]), self.encoder(**batch["inputs"])))
            return original(self, batch)

        monkeypatch.setattr(SenseClassifier, name, step)
    simple = model("model=bert_simple", "model.epochs=2", f"model.trainable_layers={layers}")
    fine_tuning.train_and_test(
        study, next(study.parts()), simple.features(study), simple.optimisation(1e-4), lambda share: None
    )
    assert noisy == {"training_step": [True] * 8, "validation_step": [False] * 2}


def test_the_document_loss_changes_the_sense_heads_input(model, study):
    def vectors(*settings):
        # SGD, because AdamW would magnify rounding in the gradients that are 0, such as a key's bias.
        training = ("model.epochs=2", "model.optimizer=sgd", "model.learning_rates=[0.02]", "model.head_rate_factor=1")
        module, _, inputs, _ = trained(model(*training, *settings), study)
        return module.eval().encoder(**inputs)

    simple = vectors("model=bert_simple")
    assert torch.equal(simple, vectors("model=bert_multitask", "model.document_weight=0"))
    # Both meet the same dropout, so the difference is the loss's.
    assert torch.allclose(simple, vectors("model=bert_multitask", "model.document_weight=1e-9"), atol=1e-4)
    assert not torch.allclose(simple, vectors("model=bert_multitask"), atol=1e-2)


def test_the_test_guesses_come_from_the_best_dev_epoch(model, study):
    simple = model("model=bert_simple", "model.schedule=constant", "model.epochs=8", "model.trainable_layers=1")
    part, features = next(study.parts()), simple.features(study)
    part = replace(part, test=part.dev)
    fit = fine_tuning.train_and_test(study, part, features, simple.optimisation(0.01), lambda share: None)
    right = np.mean([guess.sense in usage.senses for guess, usage in zip(fit.guesses, study.at(part.dev), strict=True)])
    assert right == pytest.approx(max(fit.curves["dev_accuracy"]))
    assert fit.best_epoch < 8
    shorter = fine_tuning.train_and_test(
        study, part, features, replace(simple.optimisation(0.01), epochs=fit.best_epoch), lambda share: None
    )
    assert shorter.guesses == fit.guesses


def test_a_fit_leaves_no_weights_even_without_garbage_collection(model, study):
    simple = model("model=bert_simple", "model.epochs=1")

    def optimisers():
        return sum(issubclass(type(one), torch.optim.Optimizer) for one in gc.get_objects())

    gc.collect()
    gc.disable()
    before = optimisers()
    try:
        fine_tuning.train_and_test(
            study, next(study.parts()), simple.features(study), simple.optimisation(1e-4), lambda share: None
        )
        modules = [one for one in gc.get_objects() if type(one) is SenseClassifier]
        assert all(weight.is_meta for module in modules for weight in module.parameters())
        assert optimisers() == before
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("optimizer", "arguments"), [("adamw", {}), ("sgd", {}), ("sgd", {"gradient_clip_val": 0.5})], ids=str
)
def test_heads_side_by_side_learn_what_each_would_alone(optimizer, arguments, model, study, monkeypatch):
    study = replace(study, training=Training(arguments))
    # A head starts at the best bias, whose gradient is 0 but for rounding. AdamW divides by a gradient's size plus
    # eps, and so makes a whole step of that 1e-8, either way. With this eps it moves a weight by 1e-7 at most.
    monkeypatch.setattr(torch.optim, "AdamW", partial(torch.optim.AdamW, eps=1e-3))
    frozen = model("model.epochs=6", "model.batch_size=64", f"model.optimizer={optimizer}")
    parts, features, optimisation = list(study.parts())[3:7], frozen.features(study), frozen.optimisation(0.01)
    parts[0] = replace(parts[0], train=parts[0].train[5:], dev=np.arange(0))
    for part, together in zip(
        parts, train_and_test_heads(study, parts, features.vectors, optimisation, lambda share: None), strict=True
    ):
        alone = fine_tuning.train_and_test(study, part, features, optimisation, lambda share: None)
        assert together.best_epoch == alone.best_epoch
        assert together.curves == {name: pytest.approx(curve, abs=1e-4) for name, curve in alone.curves.items()}
        assert [guess[:2] for guess in together.guesses] == [
            (g.sense, pytest.approx(g.probability, abs=1e-4)) for g in alone.guesses
        ]


def test_mixed_precision_and_a_slurm_allocation_train(model, study, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    simple, study = (
        model("model=bert_simple", "model.epochs=3"),
        replace(study, hardware=Hardware(precision="bf16-mixed")),
    )
    losses = fine_tuning.train_and_test(
        study, next(study.parts()), simple.features(study), simple.optimisation(1e-3), lambda share: None
    ).curves["train_loss"]
    assert losses[-1] < losses[0]
