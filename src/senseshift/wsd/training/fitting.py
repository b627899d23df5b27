"""One Lightning fit, from pretrained weights to guesses. It leaves no weights behind unless asked to."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from senseshift.encoder.trainer import quiet_trainer
from senseshift.errors import InputError
from senseshift.workers import OnStep
from senseshift.wsd.model import Guess, Part, Study
from senseshift.wsd.training.arguments import fit_arguments, predict_arguments
from senseshift.wsd.training.batches import Features, Labels, SenseData
from senseshift.wsd.training.callbacks import BestEpoch
from senseshift.wsd.training.classifier import SenseClassifier
from senseshift.wsd.training.fit import Fit
from senseshift.wsd.training.optimisation import Optimisation
from senseshift.wsd.training.scaling import centre_and_scale


def fit(study: Study, part: Part, features: Features, optimisation: Optimisation, on_step: OnStep) -> Fit:
    module, labels = _trained(study, part, features, optimisation, on_step)
    module.fit.guesses = _guess(module, labels, study, part.test, features)
    # The module and its trainer refer to each other, so the weights would wait for a full garbage collection.
    module.to("meta")
    return module.fit


def fit_and_save(
    study: Study, part: Part, features: Features, optimisation: Optimisation, on_step: OnStep, epoch: int, file: Path
) -> None:
    module, labels = _trained(study, part, features, optimisation, on_step, epoch)
    unused = ("document_head.", "encoder.model.pooler.")
    weights = {name: value.contiguous() for name, value in module.state_dict().items() if not name.startswith(unused)}
    if not all(value.isfinite().all() for value in weights.values()):
        raise InputError(f"Refitting {part.word or 'the model'} on all data diverged. Lower model.learning_rates.")
    save_file(weights, file, {"senses": json.dumps(list(labels.senses))})
    module.to("meta")


@torch.random.fork_rng(devices=[])
def guess_with_saved(
    study: Study, rows: np.ndarray, features: Features, optimisation: Optimisation, file: Path
) -> list[Guess | None]:
    with safe_open(file, "pt") as stored:
        labels = Labels([(word, sense) for word, sense in json.loads(stored.metadata()["senses"])], [])
    weights = load_file(file)
    encoder = features.fresh_encoder(rows)
    weights |= {f"encoder.{name}": value for name, value in encoder.completed(_below("encoder.", weights)).items()}
    scaling, one_head = (weights["centre"], weights["scale"]), replace(optimisation, document_weight=0)
    module = SenseClassifier(encoder, labels.senses_of(), 0, *scaling, one_head)
    module.load_state_dict(weights)
    guesses = _guess(module, labels, study, rows, features)
    module.to("meta")
    if guesses is None:
        raise InputError("The saved model gave no finite probabilities. Train it again at trainer.precision=32-true.")
    return guesses


def _below(prefix: str, weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}


@torch.random.fork_rng(devices=[])  # a program that calls senseshift keeps its own random numbers
def _trained(
    study: Study,
    part: Part,
    features: Features,
    optimisation: Optimisation,
    on_step: OnStep,
    stop_after: int | None = None,
) -> tuple[SenseClassifier, Labels]:
    labels, seed = Labels.learned_from(study.at(part.train)), study.seed_for(part)
    centre, scale = torch.zeros(len(labels.words), features.width), torch.ones(len(labels.words), features.width)
    if optimisation.standardise:
        words = [labels.words[usage.lemma] for usage in study.at(part.train)]
        means, spread = centre_and_scale(features.vectors[part.train], words)
        centre, scale = torch.tensor(means), torch.tensor(spread, dtype=torch.float32).repeat(len(means), 1)
    encoder = features.fresh_encoder(np.concatenate([part.train, part.dev, part.test]))
    torch.manual_seed(seed)
    module = SenseClassifier(encoder, labels.senses_of(), len(labels.documents), centre, scale, optimisation)
    module.sense_head.bias.data = labels.first_bias(study.at(part.train), optimisation.standardise)
    data = SenseData(study, part, labels, features, optimisation.batch_size)
    batches = len(data.train_dataloader()), len(data.val_dataloader())
    arguments = fit_arguments(study, optimisation.epochs, batches, on_step, stop_after)
    arguments["callbacks"].append(BestEpoch(module.fit))
    with quiet_trainer(study.hardware, study.workspace, **arguments) as trainer:
        trainer.fit(module, datamodule=data)
    trainer.optimizers = []  # unlike `clear`, this drops Lightning's wrappers too, which hold three times the weights
    trainer.strategy.lr_scheduler_configs = []
    return module, labels


def _guess(
    module: SenseClassifier, labels: Labels, study: Study, rows: np.ndarray, features: Features
) -> list[Guess | None] | None:
    data = SenseData(study, Part(rows[:0], rows[:0], rows, "", -1), labels, features, module.optimisation.batch_size)
    batches = len(data.predict_dataloader())
    with quiet_trainer(study.hardware, study.workspace, **predict_arguments(study, batches)) as trainer:
        outputs: Any = trainer.predict(module, datamodule=data) if batches else []
    senses, documents, guesses = list(labels.senses), list(labels.documents), []
    for probabilities, chosen_documents in outputs:
        if not probabilities.isfinite().all():
            return None
        for i, row in enumerate(probabilities):
            document = None if chosen_documents is None else documents[chosen_documents[i]]
            guesses.append(Guess(senses[row.argmax()][1], row.max().item(), document))
    by_row = dict(zip(data.known(rows), guesses, strict=False))  # a trial may stop short
    return [by_row.get(row) for row in rows.tolist()]
