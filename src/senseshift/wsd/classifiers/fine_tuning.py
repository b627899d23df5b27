"""Trains a `SenseClassifier` on one part, from pretrained weights, and guesses with it or saves it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from senseshift.errors import InputError
from senseshift.training.history import History
from senseshift.training.optimisation import Optimisation
from senseshift.training.runner import FitRunner
from senseshift.workers.process import OnStep
from senseshift.wsd.classifiers.batches import Features, Labels, SenseData
from senseshift.wsd.classifiers.classifier import SenseClassifier
from senseshift.wsd.classifiers.scaling import centre_and_scale
from senseshift.wsd.fit_results import FitResult
from senseshift.wsd.model import Guess, Part, Study


class TrainedClassifier(NamedTuple):
    """A classifier after its fit, with the labels that its outputs stand for."""

    module: SenseClassifier
    labels: Labels
    history: History


# A program that calls senseshift keeps its own random numbers.
@torch.random.fork_rng(devices=[])
def train(
    study: Study,
    part: Part,
    features: Features,
    optimisation: Optimisation,
    on_step: OnStep,
    stop_after: int | None = None,
) -> TrainedClassifier:
    """Train a new classifier on a part, for at most `stop_after` epochs. It ends at its best dev epoch."""
    examples = study.at(part.train)
    labels = Labels.learned_from(examples)
    centre = torch.zeros(len(labels.words), features.width)
    scale = torch.ones(len(labels.words), features.width)
    if optimisation.standardise:
        words = [labels.words[usage.lemma] for usage in examples]
        means, spread = centre_and_scale(features.vectors[part.train], words)
        centre = torch.tensor(means)
        scale = torch.tensor(spread, dtype=torch.float32).repeat(len(means), 1)
    encoder = features.fresh_encoder(np.concatenate([part.train, part.dev, part.test]))
    torch.manual_seed(study.seed_for(part))
    module = SenseClassifier(encoder, labels.senses_of(), len(labels.documents), centre, scale, optimisation)
    module.sense_head.bias.data = labels.first_bias(examples, optimisation.standardise)
    data = SenseData(study, part, labels, features, optimisation.batch_size)
    runner = FitRunner(study.training, study.hardware, study.workspace)
    history = runner.fit(module, data, on_step, stop_after=stop_after, restores_best=True)
    return TrainedClassifier(module, labels, history)


def guess(
    module: SenseClassifier, labels: Labels, study: Study, rows: np.ndarray, features: Features
) -> list[Guess | None] | None:
    """Guess the sense of each row, or None for a word that training never saw. A module that diverged gives no list."""
    only_tests = Part(rows[:0], rows[:0], rows, "", -1)
    data = SenseData(study, only_tests, labels, features, module.optimisation.batch_size)
    senses = [sense for _, sense in labels.senses]
    documents = list(labels.documents)
    guesses = []
    runner = FitRunner(study.training, study.hardware, study.workspace)
    for probabilities, chosen_documents in runner.predict(module, data):
        if not probabilities.isfinite().all():
            return None
        for number, row in enumerate(probabilities):
            document = None if chosen_documents is None else documents[chosen_documents[number]]
            guesses.append(Guess(senses[row.argmax()], row.max().item(), document))
    by_row = dict(zip(data.known(rows), guesses, strict=False))  # a limit on batches leaves the last rows out
    return [by_row.get(row) for row in rows.tolist()]


def train_and_test(
    study: Study, part: Part, features: Features, optimisation: Optimisation, on_step: OnStep
) -> FitResult:
    """Train on a part, and return the curves and the guesses for its test examples. No weights are left behind."""
    module, labels, history = train(study, part, features, optimisation, on_step)
    guesses = guess(module, labels, study, part.test, features)
    module.release()
    return FitResult(**vars(history), guesses=guesses)


def train_and_save(
    study: Study, part: Part, features: Features, optimisation: Optimisation, on_step: OnStep, epoch: int, file: Path
) -> None:
    """Train on a part up to an epoch, and write the weights that tagging needs into a file."""
    module, labels, _ = train(study, part, features, optimisation, on_step, epoch)
    unused = ("document_head.", "encoder.model.pooler.")
    weights = {name: value.contiguous() for name, value in module.state_dict().items() if not name.startswith(unused)}
    if not all(value.isfinite().all() for value in weights.values()):
        raise InputError(f"Refitting {part.word or 'the model'} on all data diverged. Lower model.learning_rates.")
    save_file(weights, file, {"senses": json.dumps(list(labels.senses))})
    module.release()


@torch.random.fork_rng(devices=[])
def guess_with_saved(
    study: Study, rows: np.ndarray, features: Features, optimisation: Optimisation, file: Path
) -> list[Guess | None]:
    """Guess the sense of each row with the weights that `train_and_save` wrote."""
    with safe_open(file, "pt") as stored:
        labels = Labels([(word, sense) for word, sense in json.loads(stored.metadata()["senses"])], [])
    weights = load_file(file)
    encoder = features.fresh_encoder(rows)
    weights |= {f"encoder.{name}": value for name, value in encoder.completed(_below("encoder.", weights)).items()}
    one_head = replace(optimisation, document_weight=0)
    module = SenseClassifier(encoder, labels.senses_of(), 0, weights["centre"], weights["scale"], one_head)
    module.load_state_dict(weights)
    guesses = guess(module, labels, study, rows, features)
    module.release()
    if guesses is None:
        raise InputError("The saved model gave no finite probabilities. Train it again at trainer.precision=32-true.")
    return guesses


def _below(prefix: str, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return the weights whose names start with a prefix, named without it."""
    return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}
