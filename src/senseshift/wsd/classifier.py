"""The Lightning module behind the fine-tuned WSD models."""

import copy
import math
from collections import defaultdict
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from senseshift.wsd.optimisation import HEAD_SPREAD, Optimisation


class SenseClassifier(pl.LightningModule):
    """Linear heads on the target's vector: one for its sense, and perhaps one for its document.

    A batch has `inputs` for the encoder and the labels `word`, `sense`, `accepted` and `document`.
    The sense head covers the senses of all words, and `senses_of` limits each word to its own. After a fit with a
    dev part, the module holds the weights of the epoch that did best on it.
    """

    def __init__(
        self,
        encoder: nn.Module,
        senses_of: Tensor,
        documents: int,
        centre: Tensor,
        scale: Tensor | None,
        how: Optimisation,
    ) -> None:
        super().__init__()
        self.encoder, self.how = encoder, how
        self.senses_of, self.centre = nn.Buffer(senses_of), nn.Buffer(centre)
        self.scale = nn.Buffer(torch.ones_like(centre) if scale is None else scale)
        spread = HEAD_SPREAD if scale is None else 0.0
        self.sense_head = _head(centre.shape[1], senses_of.shape[1], spread)
        # Drawn aside, so that fits with and without this head meet the same dropout.
        with torch.random.fork_rng(devices=[]):
            self.document_head = _head(centre.shape[1], documents, spread) if how.document_weight else None
        self.history: dict[str, list[float]] = defaultdict(list)
        #: Dev accuracy and minus the dev loss, which breaks ties.
        self.best_score = (-1.0, 0.0)
        self.best_epoch = 0
        self._best_weights: dict[str, Any] | None = None
        self._values: dict[str, list[Tensor]] = defaultdict(list)
        # transformers hands its models over in eval mode, and Lightning would leave dropout off.
        self.train()

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor | None]:
        word = batch["word"]
        vectors = (self.encoder(**batch["inputs"]).float() - self.centre[word]) / self.scale[word]
        senses = self.sense_head(vectors).float().masked_fill(~self.senses_of[word], -1e9)
        return senses, None if self.document_head is None else self.document_head(vectors).float()

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        senses, documents = self(batch)
        losses = cross_entropy(senses, batch["sense"], reduction="none")
        self._values["train_loss"].append(losses.detach())
        if documents is not None:
            document_losses = cross_entropy(documents, batch["document"], reduction="none")
            self._values["train_document_loss"].append(document_losses.detach())
            losses = losses + self.how.document_weight * document_losses
        return losses.mean()

    def validation_step(self, batch: dict[str, Any]) -> None:
        senses, _ = self(batch)
        accepted = batch["accepted"]
        losses = -senses.log_softmax(dim=1).masked_fill(~accepted, -torch.inf).logsumexp(dim=1)
        self._values["dev_accuracy"].append(accepted.gather(1, senses.argmax(dim=1, keepdim=True))[:, 0].float())
        # A sense that training never saw has no probability at any epoch, so it cannot tell epochs apart.
        self._values["dev_loss"].append(losses.where(accepted.any(dim=1), 0))

    def on_train_epoch_end(self) -> None:
        for name, values in self._values.items():
            self.history[name].append(torch.cat(values).mean().item())
        self._values.clear()
        if "dev_loss" not in self.history:
            self.best_epoch = self.current_epoch + 1
            return
        score = (self.history["dev_accuracy"][-1], -self.history["dev_loss"][-1])
        if score > self.best_score and math.isfinite(score[1]):
            self.best_score, self.best_epoch = score, self.current_epoch + 1
            self._best_weights = copy.deepcopy(self.state_dict())

    def on_fit_end(self) -> None:
        if self._best_weights is not None:
            self.load_state_dict(self._best_weights)
            self._best_weights = None

    def predict_step(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor | None]:
        senses, documents = self(batch)
        return senses.softmax(dim=1), None if documents is None else documents.argmax(dim=1)

    def configure_optimizers(self) -> Any:
        heads = [weight for name, weight in self.named_parameters() if not name.startswith("encoder.")]
        return self.how.configure(list(self.encoder.parameters()), heads, int(self.trainer.estimated_stepping_batches))


def _head(inputs: int, outputs: int, spread: float) -> nn.Linear:
    head = nn.Linear(inputs, outputs)
    nn.init.normal_(head.weight, std=spread)
    nn.init.zeros_(head.bias)
    return head
