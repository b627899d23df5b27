"""Many linear heads on frozen vectors, trained side by side in one Lightning fit.

The heads share no weight, both optimisers treat each weight on its own, and each head is clipped by its own norm, so
each learns as it would alone. They only need the same number of steps to an epoch.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from senseshift.encoder.out_of_memory import FOR_HEADS
from senseshift.training.module import ChoiceModule, choice_losses
from senseshift.training.optimisation import Optimisation
from senseshift.training.runner import FitRunner
from senseshift.workers.process import OnStep
from senseshift.wsd.classifiers.batches import Labels
from senseshift.wsd.classifiers.scaling import centre_and_scale
from senseshift.wsd.fit_results import FitResult
from senseshift.wsd.model import Guess, Part, Study


class PaddedExamples(nn.Module):
    """The examples of many heads, padded to tensors of heads × examples. As a module, it moves with the heads."""

    def __init__(self, vectors: list[Tensor], accepted: list[Tensor], senses: int) -> None:
        super().__init__()
        widened = [nn.functional.pad(one, (0, senses - one.shape[1])) for one in accepted]
        #: Each example's standardised vector.
        self.vectors = nn.Buffer(pad_sequence(vectors, batch_first=True))
        #: Whether each sense is a right answer for the example.
        self.accepted = nn.Buffer(pad_sequence(widened, batch_first=True))
        #: 1 for an example, and 0 for padding.
        self.real = nn.Buffer(pad_sequence([torch.ones(len(one)) for one in vectors], batch_first=True))


class ManyHeads(ChoiceModule):
    """One linear head for each part, all trained at once. Each remembers the weights of its own best epoch.

    Args:
        train: The heads' training examples.
        dev: The heads' dev examples. A head may have none.
        weight: The first weights, as heads × dimensions × senses.
        senses: Each head's number of senses.
        seeds: Each head's seed for shuffling its examples.
        optimisation: How the heads train.
    """

    def __init__(
        self,
        train: PaddedExamples,
        dev: PaddedExamples,
        weight: Tensor,
        senses: Tensor,
        seeds: list[int],
        optimisation: Optimisation,
    ) -> None:
        super().__init__(optimisation)
        self.training_examples = train
        self.dev = dev
        self.weight = nn.Parameter(weight)
        self.bias = nn.Parameter(torch.zeros_like(weight[:, :1]))
        self.lacks_sense = nn.Buffer(torch.arange(weight.shape[2]) >= senses[:, None, None])
        self.best_weight = nn.Buffer(weight.clone())
        self.best_bias = nn.Buffer(self.bias.detach().clone())
        #: Each head's own curves.
        self.results = [FitResult() for _ in seeds]
        self._shufflers = [np.random.default_rng(seed) for seed in seeds]

    def scores(self, vectors: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """Return the scores of heads × examples × senses. A sense that a head lacks can never win."""
        return torch.baddbmm(bias, vectors, weight).float().masked_fill(self.lacks_sense, -1e9)

    def on_train_epoch_start(self) -> None:
        """Shuffle each head's examples, and leave its padding at the end."""
        real = self.training_examples.real
        order = np.tile(np.arange(real.shape[1]), (len(real), 1))
        for row, shuffler, count in zip(order, self._shufflers, real.sum(dim=1).int().tolist(), strict=True):
            shuffler.shuffle(row[:count])
        self._order = torch.from_numpy(order).to(self.device)
        self._summed_losses = torch.zeros_like(real[:, 0])

    def training_step(self, step: Tensor) -> Tensor:
        """Return the sum of the heads' mean losses on their batch number `step`."""
        size = self.optimisation.batch_size
        examples = self.training_examples
        heads = torch.arange(len(self._order), device=self.device)[:, None]
        batch = heads, self._order[:, step * size : (step + 1) * size]
        scores = self.scores(examples.vectors[batch], self.weight, self.bias)
        losses = choice_losses(scores, examples.accepted[batch]).sum(dim=1)
        self._summed_losses += losses.detach()
        return (losses / examples.real[batch].sum(dim=1)).sum()

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: float | None = None, gradient_clip_algorithm: str | None = None
    ) -> None:
        """Clip each head's gradient by its own norm, where Lightning would take the norm of all together."""
        if not gradient_clip_val or gradient_clip_algorithm == "value":
            super().configure_gradient_clipping(optimizer, gradient_clip_val, gradient_clip_algorithm)
            return
        gradients = [weight.grad for weight in self.parameters() if weight.grad is not None]
        norms = torch.cat(gradients, dim=1).norm(dim=(1, 2), keepdim=True)
        for gradient in gradients:
            gradient.mul_((gradient_clip_val / (norms + 1e-6)).clamp(max=1))

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        """Score the heads after an epoch's last batch."""
        # Callbacks read an epoch's figures before the module's own `on_train_epoch_end` is called.
        if batch_idx + 1 == self.trainer.num_training_batches:
            self._end_epoch()

    @torch.no_grad()
    def _end_epoch(self) -> None:
        """Record each head's figures, copy the weights of those that got better, and log the means over the heads."""
        scores = self.scores(self.dev.vectors, self.weight, self.bias)
        dev_sizes = self.dev.real.sum(dim=1)
        right = self.dev.accepted.gather(2, scores.argmax(dim=2, keepdim=True)).sum(dim=(1, 2))
        train_losses = self._summed_losses / self.training_examples.real.sum(dim=1)
        accuracies = right / dev_sizes
        dev_losses = choice_losses(scores, self.dev.accepted).sum(dim=1) / dev_sizes
        by_head = torch.stack([train_losses, accuracies, dev_losses, dev_sizes], dim=1).tolist()
        for head, (train_loss, accuracy, dev_loss, dev_size) in enumerate(by_head):
            figures = {"train_loss": train_loss}
            if dev_size:
                figures |= {"dev_accuracy": accuracy, "dev_loss": dev_loss}
            if self.results[head].add_epoch(figures):
                self.best_weight[head] = self.weight[head]
                self.best_bias[head] = self.bias[head]
        means = {"train_loss": train_losses.mean()}
        if dev_sizes.any():
            means |= {"dev_accuracy": accuracies.nanmean(), "dev_loss": dev_losses.nanmean()}
        self.log_dict(means, on_step=False, on_epoch=True, batch_size=1)


class _StepNumbers(pl.LightningDataModule):
    """Batches that are only the number of a step, since `ManyHeads` holds its examples and scores its dev part."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self._steps: Any = range(steps)

    def train_dataloader(self) -> DataLoader:
        """Return the numbers of an epoch's steps."""
        return DataLoader(self._steps, batch_size=None, generator=torch.Generator())

    def val_dataloader(self) -> list[DataLoader]:
        """Return no loader."""
        return []


def train_and_test_heads(
    study: Study, parts: Sequence[Part], vectors: np.ndarray, optimisation: Optimisation, on_step: OnStep
) -> list[FitResult]:
    """Train one head for each part on the uses' frozen vectors, and return each part's curves and test guesses."""
    labels = [Labels.learned_from(study.at(part.train)) for part in parts]
    most_senses = max(len(own.senses) for own in labels)
    seeds = [study.seed_for(part) for part in parts]
    scalings = [
        centre_and_scale(vectors[part.train], [0] * len(part.train)) if optimisation.standardise else (0, 1)
        for part in parts
    ]

    def padded(rows_by_head: list[np.ndarray], first_answer_only: bool = False) -> PaddedExamples:
        standardised = []
        accepted = []
        for rows, known, (centre, scale) in zip(rows_by_head, labels, scalings, strict=True):
            standardised.append(torch.tensor((vectors[rows] - centre) / scale, dtype=torch.float32))
            found = known.of(study.at(rows))
            is_first_answer = found["sense"][:, None] == torch.arange(most_senses)
            accepted.append(is_first_answer if first_answer_only else found["accepted"])
        return PaddedExamples(standardised, accepted, most_senses)

    train = padded([part.train for part in parts], first_answer_only=True)
    dev = padded([part.dev for part in parts])
    width = vectors.shape[1]
    senses = torch.tensor([len(own.senses) for own in labels])
    module = ManyHeads(train, dev, torch.zeros(len(parts), width, most_senses), senses, seeds, optimisation)
    for head, (part, own) in enumerate(zip(parts, labels, strict=True)):
        count = len(own.senses)
        drawn = np.random.default_rng(seeds[head]).normal(0, optimisation.head_spread, (width, count))
        module.weight.data[head, :, :count] = torch.tensor(drawn)
        module.bias.data[head, 0, :count] = own.first_bias(study.at(part.train), optimisation.standardise)

    steps = math.ceil(len(parts[0].train) / optimisation.batch_size)
    runner = FitRunner(study.training, study.hardware.in_float32(), study.workspace, FOR_HEADS)
    runner.fit(module, _StepNumbers(steps), on_step)

    test = padded([part.test for part in parts]).vectors
    probabilities = module.scores(test, module.best_weight, module.best_bias).softmax(dim=2).numpy()
    for result, part, own, with_padding in zip(module.results, parts, labels, probabilities, strict=True):
        names = [sense for _, sense in own.senses]
        tested = with_padding[: len(part.test)]
        if result.best_epoch and np.isfinite(tested).all():
            result.guesses = [Guess(names[row.argmax()], float(row.max())) for row in tested]
    module.release()
    return module.results
