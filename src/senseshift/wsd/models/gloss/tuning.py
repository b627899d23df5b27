"""Trains the bi-encoder on one part, and guesses the senses of its test examples."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from senseshift.encoder.tunable import TunableEncoder
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.training.checkpoints import Checkpoints
from senseshift.training.optimisation import Optimisation
from senseshift.training.runner import FitRunner
from senseshift.workers.process import OnStep
from senseshift.wsd.fit_results import FitResult
from senseshift.wsd.model import Guess, Part, Study
from senseshift.wsd.models.encoded import TUNED_WEIGHTS
from senseshift.wsd.models.gloss.batches import SentenceData
from senseshift.wsd.models.gloss.loss import SenseLoss
from senseshift.wsd.models.gloss.module import BiEncoder
from senseshift.wsd.models.gloss.scorer import Candidates, SenseScorer

#: The file of the scorer's weights, in a fit's or a saved model's folder.
SCORER_WEIGHTS = "scorer.safetensors"
#: So many training sentences give the mean and the spread of the uses' vectors.
_SAMPLED_SENTENCES = 256


# A program that calls senseshift keeps its own random numbers.
@torch.random.fork_rng(devices=[])
def train_and_test(
    study: Study,
    part: Part,
    candidates: Candidates,
    encoding: Encoding,
    top_layers: int,
    loss: SenseLoss,
    optimisation: Optimisation,
    dropout: float,
    folder: Path,
    on_step: OnStep,
) -> FitResult:
    """Tune the encoder's top layers on a part, and return the curves and the guesses for its test examples.

    The fit goes on from a checkpoint in `folder` if there is one, and leaves its weights there.
    """
    states = encoding.token_states(-top_layers - 1, study.workspace)
    encoder = TunableEncoder(encoding.encoder.model(), top_layers, shares_sentences=True)
    data = SentenceData(study, part, candidates, encoder, encoding.inputs, states, optimisation.batch_size)
    torch.manual_seed(data.seed)
    in_rounds = replace(optimisation, epochs=optimisation.epochs * data.rounds_per_epoch)
    module = BiEncoder(encoder, _new_scorer(data), loss, in_rounds, dropout)
    runner = FitRunner(study.training, study.hardware, study.workspace)
    history = runner.fit(module, data, on_step, checkpoints=Checkpoints(folder, data.rounds_per_checkpoint))
    if not all(weight.isfinite().all() for weight in module.parameters()):
        raise InputError("Training diverged. Lower model.learning_rate.")
    save_file(encoding.encoder.tuned_weights() | module.tuned_weights(), folder / TUNED_WEIGHTS)
    save_file(module.scorer.state_dict(), folder / SCORER_WEIGHTS)
    guesses: dict[int, Guess] = {}
    # A limit on batches leaves the last sentences out.
    for sentences, scores in zip(data.in_order(data.test), runner.predict(module, data), strict=False):
        rows = list(chain(*sentences))
        guesses.update(zip(rows, candidates.guesses([study.usages[row] for row in rows], scores), strict=True))
    module.release()
    return FitResult(**vars(history), guesses=[guesses.get(row) for row in part.test.tolist()])


@torch.no_grad()
def _new_scorer(data: SentenceData) -> SenseScorer:
    """Make an untrained scorer that standardises vectors as a sample of the training sentences suggests."""
    sample = data.in_order(data.train[:: max(len(data.train) // _SAMPLED_SENTENCES, 1)])
    vectors = torch.cat([data.encoder(**data.collate(batch)["inputs"]) for batch in sample])
    glosses = data.candidates.gloss_vectors
    senses = data.candidates.senses
    scorer = SenseScorer(vectors.shape[1], glosses.shape[1], len(senses.learned))
    if len(vectors) > 1:
        spread = vectors.std(dim=0)
        scorer.centre.copy_(vectors.mean(dim=0))
        scorer.scale.copy_(spread.clamp(min=0.1 * float(spread.median()) + 1e-6))
    # Only the glosses of trained senses are averaged, so that the fit does not depend on which words are tested.
    trained = {parts[0] for parts, count in zip(senses.parts, senses.counts, strict=True) if count} - {0}
    if len(trained) > 1:
        scorer.gloss_centre.copy_(torch.from_numpy(glosses[np.array(sorted(trained)) - 1].mean(0, np.float32)))
    return scorer
