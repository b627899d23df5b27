"""Many linear heads on frozen vectors, trained side by side in one Lightning fit.

The heads share no weight, both optimisers treat each weight on its own, and each head is clipped by its own norm, so
each learns as it would alone. They only need the same number of steps to an epoch.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from senseshift.encoder.out_of_memory import FOR_HEADS
from senseshift.encoder.trainer import quiet_trainer
from senseshift.wsd.model import Guess, Part, Study
from senseshift.wsd.training.arguments import fit_arguments
from senseshift.wsd.training.batches import Labels
from senseshift.wsd.training.classifier import sense_losses
from senseshift.wsd.training.fit import Fit
from senseshift.wsd.training.optimisation import Optimisation
from senseshift.wsd.training.scaling import centre_and_scale


class PaddedExamples(nn.Module):
    """Heads × examples, padded: standardised `vectors`, the senses `accepted`, and whether each is `real`."""

    def __init__(self, vectors: list[Tensor], accepted: list[Tensor], senses: int) -> None:
        super().__init__()
        self.vectors = nn.Buffer(pad_sequence(vectors, True))
        self.accepted = nn.Buffer(
            pad_sequence([nn.functional.pad(one, (0, senses - one.shape[1])) for one in accepted], True)
        )
        self.real = nn.Buffer(pad_sequence([torch.ones(len(one)) for one in vectors], True))


class ManyHeads(pl.LightningModule):
    """One head for each part, all trained at once."""

    def __init__(
        self,
        train: PaddedExamples,
        dev: PaddedExamples,
        weight: Tensor,
        senses: Tensor,
        seeds: list[int],
        optimisation: Optimisation,
    ) -> None:
        super().__init__()
        self.training_examples, self.dev, self.optimisation = train, dev, optimisation
        self.weight, self.bias = nn.Parameter(weight), nn.Parameter(torch.zeros_like(weight[:, :1]))
        self.lacks_sense = nn.Buffer(torch.arange(weight.shape[2]) >= senses[:, None, None])
        self.best_weight, self.best_bias = nn.Buffer(weight.clone()), nn.Buffer(self.bias.detach().clone())
        self.fits = [Fit() for _ in seeds]
        self._orders = [np.random.default_rng(seed) for seed in seeds]

    def scores(self, vectors: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return torch.baddbmm(bias, vectors, weight).float().masked_fill(self.lacks_sense, -1e9)

    def on_train_epoch_start(self) -> None:
        real = self.training_examples.real
        order = np.tile(np.arange(real.shape[1]), (len(real), 1))
        for row, rng, count in zip(order, self._orders, real.sum(dim=1).int().tolist(), strict=True):
            rng.shuffle(row[:count])
        self._order, self._loss = torch.from_numpy(order).to(self.device), torch.zeros_like(real[:, 0])

    def training_step(self, step: Tensor) -> Tensor:
        size, examples = self.optimisation.batch_size, self.training_examples
        at = (
            torch.arange(len(self._order), device=self.device)[:, None],
            self._order[:, step * size : (step + 1) * size],
        )
        losses = sense_losses(self.scores(examples.vectors[at], self.weight, self.bias), examples.accepted[at]).sum(
            dim=1
        )
        self._loss += losses.detach()
        return (losses / examples.real[at].sum(dim=1)).sum()

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: float | None = None, gradient_clip_algorithm: str | None = None
    ) -> None:
        if not gradient_clip_val or gradient_clip_algorithm == "value":
            super().configure_gradient_clipping(optimizer, gradient_clip_val, gradient_clip_algorithm)
            return
        gradients = [weight.grad for weight in self.parameters() if weight.grad is not None]
        norms = torch.cat(gradients, dim=1).norm(dim=(1, 2), keepdim=True)
        for gradient in gradients:
            gradient.mul_((gradient_clip_val / (norms + 1e-6)).clamp(max=1))

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        # Here, because callbacks read an epoch's figures before the module's own `on_train_epoch_end`.
        if batch_idx + 1 == self.trainer.num_training_batches:
            self._end_epoch()

    @torch.no_grad()
    def _end_epoch(self) -> None:
        scores, counts = self.scores(self.dev.vectors, self.weight, self.bias), self.dev.real.sum(dim=1)
        right = self.dev.accepted.gather(2, scores.argmax(dim=2, keepdim=True)).sum(dim=(1, 2))
        losses = sense_losses(scores, self.dev.accepted).sum(dim=1)
        rows = torch.stack(
            [self._loss / self.training_examples.real.sum(dim=1), right / counts, losses / counts, counts]
        )
        for head, (train_loss, accuracy, loss, count) in enumerate(rows.T.tolist()):
            if self.fits[head].add_epoch({"train_loss": train_loss}, (accuracy, loss) if count else None):
                self.best_weight[head], self.best_bias[head] = self.weight[head], self.bias[head]
        figures = {"train_loss": rows[0].mean()}
        if counts.any():
            figures |= {"dev_accuracy": rows[1].nanmean(), "dev_loss": rows[2].nanmean()}
        self.log_dict(figures, on_step=False, on_epoch=True, batch_size=1)

    def configure_optimizers(self) -> Any:
        return self.optimisation.configure([], list(self.parameters()), self.trainer)


def fit_heads(
    study: Study,
    parts: Sequence[Part],
    vectors: np.ndarray,
    optimisation: Optimisation,
    on_step: Callable[[float], None],
) -> list[Fit]:
    """For each part, what `fitting.fit` returns."""
    labels = [Labels.learned_from(study.at(part.train)) for part in parts]
    most, seeds = max(len(own.senses) for own in labels), [study.seed_for(part) for part in parts]
    scalings = [
        centre_and_scale(vectors[part.train], [0] * len(part.train)) if optimisation.standardise else (0, 1)
        for part in parts
    ]

    def examples(sides: list[np.ndarray], first_answer_only: bool = False) -> PaddedExamples:
        own, accepted = [], []
        for rows, known, (centre, scale) in zip(sides, labels, scalings, strict=True):
            own.append(torch.tensor((vectors[rows] - centre) / scale, dtype=torch.float32))
            found = known.of(study.at(rows))
            accepted.append(found["sense"][:, None] == torch.arange(most) if first_answer_only else found["accepted"])
        return PaddedExamples(own, accepted, most)

    train, dev = examples([part.train for part in parts], True), examples([part.dev for part in parts])
    senses = torch.tensor([len(own.senses) for own in labels])
    module = ManyHeads(train, dev, torch.zeros(len(parts), vectors.shape[1], most), senses, seeds, optimisation)
    for head, (part, own) in enumerate(zip(parts, labels, strict=True)):
        draw = np.random.default_rng(seeds[head]).normal(
            0, optimisation.head_spread, (vectors.shape[1], len(own.senses))
        )
        module.weight.data[head, :, : len(own.senses)] = torch.tensor(draw)
        module.bias.data[head, 0, : len(own.senses)] = own.first_bias(study.at(part.train), optimisation.standardise)
    steps: Any = range(math.ceil(len(parts[0].train) / optimisation.batch_size))
    arguments = fit_arguments(study, optimisation.epochs, (len(steps), 0), on_step)
    with quiet_trainer(study.hardware.in_float32(), study.workspace, FOR_HEADS, **arguments) as trainer:
        trainer.fit(module, DataLoader(steps, None))
    test = examples([part.test for part in parts]).vectors
    probabilities = module.scores(test, module.best_weight, module.best_bias).softmax(dim=2).numpy()
    for fit, part, own, padded in zip(module.fits, parts, labels, probabilities, strict=True):
        names, tested = [sense for _, sense in own.senses], padded[: len(part.test)]
        if fit.epoch and np.isfinite(tested).all():
            fit.guesses = [Guess(names[row.argmax()], float(row.max())) for row in tested]
    module.to("meta")
    return module.fits
