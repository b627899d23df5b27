"""Many linear heads on frozen vectors, trained side by side in one Lightning fit.

The heads share no weight, and both optimisers treat each weight on its own, so each head learns as it would alone.
They only need the same number of steps to an epoch.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from senseshift.wsd.batches import Labels
from senseshift.wsd.model import Guess, Part, Study
from senseshift.wsd.optimisation import HEAD_SPREAD, Optimisation
from senseshift.wsd.scaling import centre_and_scale
from senseshift.wsd.trainer import quiet_trainer


class Examples(nn.Module):
    """Heads × examples, padded: standardised `vectors`, the senses `accepted`, and whether each is `real`."""

    def __init__(self, vectors: list[Tensor], accepted: list[Tensor], senses: int) -> None:
        super().__init__()
        self.vectors = nn.Buffer(pad_sequence(vectors, True))
        self.accepted = nn.Buffer(
            pad_sequence([nn.functional.pad(one, (0, senses - one.shape[1])) for one in accepted], True)
        )
        self.real = nn.Buffer(pad_sequence([torch.ones(len(one)) for one in vectors], True))


class ManyHeads(pl.LightningModule):
    def __init__(
        self, train: Examples, dev: Examples, weight: Tensor, senses: Tensor, seeds: list[int], how: Optimisation
    ) -> None:
        super().__init__()
        self.training_examples, self.dev, self.how = train, dev, how
        self.weight, self.bias = nn.Parameter(weight), nn.Parameter(torch.zeros_like(weight[:, :1]))
        self.lacks_sense = nn.Buffer(torch.arange(weight.shape[2]) >= senses[:, None, None])
        self.best_weight, self.best_bias = nn.Buffer(weight.clone()), nn.Buffer(self.bias.detach().clone())
        #: Each head's dev accuracy and minus its dev loss, which breaks ties.
        self.best_scores, self.best_epochs = [(-1.0, 0.0)] * len(weight), [0] * len(weight)
        self.history: dict[str, list[list[float]]] = defaultdict(list)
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
        size, examples = self.how.batch_size, self.training_examples
        at = (
            torch.arange(len(self._order), device=self.device)[:, None],
            self._order[:, step * size : (step + 1) * size],
        )
        losses = _losses(self.scores(examples.vectors[at], self.weight, self.bias), examples.accepted[at]).sum(dim=1)
        self._loss += losses.detach()
        return (losses / examples.real[at].sum(dim=1)).sum()

    @torch.no_grad()
    def on_train_epoch_end(self) -> None:
        scores, counts = self.scores(self.dev.vectors, self.weight, self.bias), self.dev.real.sum(dim=1)
        right = self.dev.accepted.gather(2, scores.argmax(dim=2, keepdim=True)).sum(dim=(1, 2))
        accuracies, losses = (
            (right / counts).tolist(),
            (_losses(scores, self.dev.accepted).sum(dim=1) / counts).tolist(),
        )
        self.history["train_loss"].append((self._loss / self.training_examples.real.sum(dim=1)).tolist())
        self.history["dev_accuracy"].append(accuracies)
        self.history["dev_loss"].append(losses)
        for head, (count, accuracy, loss) in enumerate(zip(counts.tolist(), accuracies, losses, strict=True)):
            if not count or ((accuracy, -loss) > self.best_scores[head] and np.isfinite(loss)):
                self.best_scores[head] = (accuracy, -loss) if count else self.best_scores[head]
                self.best_epochs[head] = self.current_epoch + 1
                self.best_weight[head], self.best_bias[head] = self.weight[head], self.bias[head]

    def configure_optimizers(self) -> Any:
        return self.how.configure([], list(self.parameters()), int(self.trainer.estimated_stepping_batches))


def _losses(scores: Tensor, accepted: Tensor) -> Tensor:
    """0 for padding, and for a sense that training never saw."""
    counts = accepted.any(dim=2, keepdim=True)
    return scores.logsumexp(dim=2) - scores.masked_fill(counts & ~accepted, -torch.inf).logsumexp(dim=2)


def fit_heads(
    study: Study, parts: Sequence[Part], vectors: np.ndarray, how: Optimisation, on_step: Callable[[float], None]
) -> list[dict[str, Any]]:
    """For each part, what `fitting.fit` returns."""
    labels = [Labels.learned_from(study.at(part.train)) for part in parts]
    most, seeds = max(len(own.senses) for own in labels), [study.seed_for(part) for part in parts]
    scalings = [
        centre_and_scale(vectors[part.train], [0] * len(part.train)) if how.standardise else (0, 1) for part in parts
    ]

    def examples(side: str) -> Examples:
        own, accepted = [], []
        for part, known, (centre, scale) in zip(parts, labels, scalings, strict=True):
            rows = getattr(part, side)
            own.append(torch.tensor((vectors[rows] - centre) / scale, dtype=torch.float32))
            found = known.of(study.at(rows))
            # Only the first of several right answers is trained on.
            accepted.append(found["sense"][:, None] == torch.arange(most) if side == "train" else found["accepted"])
        return Examples(own, accepted, most)

    weight = torch.zeros(len(parts), vectors.shape[1], most)
    for head, own, seed in zip(weight, labels, seeds, strict=True) if not how.standardise else ():
        head[:, : len(own.senses)] = torch.tensor(
            np.random.default_rng(seed).normal(0, HEAD_SPREAD, (len(head), len(own.senses)))
        )
    senses = torch.tensor([len(own.senses) for own in labels])
    module = ManyHeads(examples("train"), examples("dev"), weight, senses, seeds, how)
    for bias, own, part in zip(module.bias.data, labels, parts, strict=True) if how.standardise else ():
        bias[0, : len(own.senses)] = own.log_shares(study.at(part.train))
    steps: Any = range(-(-len(parts[0].train) // how.batch_size))
    with quiet_trainer(study, how.epochs, on_step) as trainer:
        trainer.fit(module, DataLoader(steps, None))
    probabilities = module.scores(examples("test").vectors, module.best_weight, module.best_bias).softmax(dim=2)
    fits = []
    for head, (part, own) in enumerate(zip(parts, labels, strict=True)):
        names, tested = [sense for _, sense in own.senses], probabilities[head, : len(part.test)].numpy()
        curves = module.history if len(part.dev) else ["train_loss"]
        finite = module.best_epochs[head] and np.isfinite(tested).all()
        fits.append(
            {
                "epoch": module.best_epochs[head],
                "dev_score": module.best_scores[head],
                "history": {name: [epoch[head] for epoch in module.history[name]] for name in curves},
                "guesses": [Guess(names[row.argmax()], float(row.max())) for row in tested] if finite else None,
            }
        )
    module.to("meta")
    return fits
