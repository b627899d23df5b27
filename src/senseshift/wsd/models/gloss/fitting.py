"""One fit of the bi-encoder, and tagging with its weights."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from senseshift.data.types import Usage
from senseshift.encoder.trainer import quiet_trainer
from senseshift.encoder.tunable import TunableEncoder
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.wsd.model import Guess, Part, Study
from senseshift.wsd.models.encoded import TUNED_WEIGHTS
from senseshift.wsd.models.gloss.batches import SentenceData
from senseshift.wsd.models.gloss.checkpoints import Checkpoints, resumable
from senseshift.wsd.models.gloss.module import BiEncoder
from senseshift.wsd.models.gloss.scorer import Chooser, Scorer
from senseshift.wsd.training.arguments import fit_arguments, predict_arguments
from senseshift.wsd.training.fit import Fit
from senseshift.wsd.training.optimisation import Optimisation

SCORER = "scorer.safetensors"
#: So many training sentences give the mean and the spread of the uses' vectors.
_SAMPLE = 256
_USES_AT_ONCE = 256


@torch.random.fork_rng(devices=[])  # a program that calls senseshift keeps its own random numbers
def fit(
    study: Study,
    part: Part,
    chooser: Chooser,
    encoding: Encoding,
    top_layers: int,
    optimisation: Optimisation,
    dropout: float,
    folder: Path,
    on_step: Callable[[float], None],
) -> Fit:
    """Goes on from a checkpoint in `folder`, and leaves the weights there."""
    states = encoding.token_states(-top_layers - 1, study.workspace)
    encoder = TunableEncoder(encoding.encoder.model(), top_layers, shares_sentences=True)
    data = SentenceData(study, part, chooser, encoder, encoding.inputs, states, optimisation.batch_size)
    torch.manual_seed(data.seed)
    module = BiEncoder(encoder, _new_scorer(data), optimisation, dropout, bool(chooser.senses.hierarchy))
    batches = data.steps_per_round, len(data.in_order(data.dev))
    arguments = fit_arguments(study, optimisation.epochs * data.rounds_per_epoch, batches, on_step)
    checkpoints = Checkpoints(folder / "last.ckpt", on_step, study.workspace.on_epoch)
    arguments["callbacks"].append(checkpoints)
    with (
        resumable(checkpoints.file) as checkpoint,
        quiet_trainer(study.hardware, study.workspace, enable_checkpointing=True, **arguments) as trainer,
    ):
        trainer.fit(module, datamodule=data, ckpt_path=checkpoint)
    trainer.optimizers, trainer.strategy.lr_scheduler_configs = [], []
    if not all(weight.isfinite().all() for weight in module.parameters()):
        raise InputError("Training diverged. Lower model.learning_rate.")
    save_file(encoding.encoder.tuned_weights() | module.tuned_weights(), folder / TUNED_WEIGHTS)
    save_file(module.scorer.state_dict(), folder / SCORER)
    guesses = _tested(module, data)
    # The module and its trainer refer to each other, so the weights would wait for a full garbage collection.
    module.to("meta")
    history = {name: [one[name] for one in checkpoints.rounds if name in one] for name in checkpoints.rounds[-1]}
    return Fit(history, len(checkpoints.rounds), None, [guesses.get(row) for row in part.test.tolist()])


@torch.no_grad()
def _new_scorer(data: SentenceData) -> Scorer:
    sample = data.in_order(data.train[:: max(len(data.train) // _SAMPLE, 1)])
    vectors = torch.cat([data.encoder(**data.collate(batch)["inputs"]) for batch in sample])
    glosses = data.chooser.gloss_vectors
    scorer = Scorer(vectors.shape[1], glosses.shape[1], len(data.chooser.senses.learned))
    if len(vectors) > 1:
        spread = vectors.std(dim=0)
        scorer.centre.copy_(vectors.mean(dim=0))
        scorer.scale.copy_(spread.clamp(min=0.1 * float(spread.median()) + 1e-6))
    # Of the trained senses alone, so that the fit does not depend on which words are tested.
    senses = data.chooser.senses
    trained = {parts[0] for parts, count in zip(senses.parts, senses.counts, strict=True) if count} - {0}
    if len(trained) > 1:
        scorer.gloss_centre.copy_(torch.from_numpy(glosses[np.array(sorted(trained)) - 1].mean(0, np.float32)))
    return scorer


def _tested(module: BiEncoder, data: SentenceData) -> dict[int, Guess]:
    study, batches = data.study, data.in_order(data.test)
    with quiet_trainer(study.hardware, study.workspace, **predict_arguments(study, len(batches))) as trainer:
        outputs: Any = trainer.predict(module, datamodule=data) if batches else []
    guesses: dict[int, Guess] = {}
    for sentences, scores in zip(batches, outputs, strict=False):  # a trial may stop short
        rows = list(chain(*sentences))
        guesses |= dict(zip(rows, data.chooser.guesses([study.usages[row] for row in rows], scores), strict=True))
    return guesses


@torch.no_grad()
def guess_with_saved(usages: Sequence[Usage], vectors: np.ndarray, chooser: Chooser, folder: Path) -> list[Guess]:
    weights = load_file(folder / SCORER)
    with torch.device("meta"):
        scorer = Scorer(vectors.shape[1], chooser.gloss_vectors.shape[1], len(chooser.senses.learned))
    scorer.load_state_dict(weights, assign=True)
    guesses = []
    for at in range(0, len(usages), _USES_AT_ONCE):
        some = slice(at, at + _USES_AT_ONCE)
        guesses += chooser.guesses(
            usages[some], scorer(torch.from_numpy(vectors[some]), chooser.choices(usages[some]))[0]
        )
    return guesses
