"""The Lightning module behind the fine-tuned WSD models."""

from collections import defaultdict
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from senseshift.wsd.training.fit import Fit
from senseshift.wsd.training.optimisation import Optimisation


class SenseClassifier(pl.LightningModule):
    """Linear heads on the target's vector: one for its sense, and perhaps one for its document.

    A batch has `inputs` for the encoder and the labels `word`, `sense`, `accepted` and `document`.
    The sense head covers the senses of all words, and `senses_of` limits each word to its own.
    """

    def __init__(
        self,
        encoder: nn.Module,
        senses_of: Tensor,
        documents: int,
        centre: Tensor,
        scale: Tensor,
        optimisation: Optimisation,
    ) -> None:
        super().__init__()
        self.encoder, self.optimisation = encoder, optimisation
        self.senses_of, self.centre, self.scale = nn.Buffer(senses_of), nn.Buffer(centre), nn.Buffer(scale)
        spread = optimisation.head_spread
        self.sense_head = _head(centre.shape[1], senses_of.shape[1], spread)
        # Drawn aside, so that fits with and without this head meet the same dropout.
        with torch.random.fork_rng(devices=[]):
            self.document_head = _head(centre.shape[1], documents, spread) if optimisation.document_weight else None
        self.fit = Fit()
        self._dev: dict[str, list[Tensor]] = defaultdict(list)
        # transformers hands its models over in eval mode, and Lightning would leave dropout off.
        self.train()

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor | None]:
        word = batch["word"]
        vectors = (self.encoder(**batch["inputs"]).float() - self.centre[word]) / self.scale[word]
        with torch.autocast(vectors.device.type, enabled=False):  # 16 bits would round close scores into ties
            senses = self.sense_head(vectors).masked_fill(~self.senses_of[word], -1e9)
            return senses, None if self.document_head is None else self.document_head(vectors)

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        senses, documents = self(batch)
        losses = cross_entropy(senses, batch["sense"], reduction="none")
        self.log("train_loss", losses.mean(), on_step=False, on_epoch=True, batch_size=len(losses))
        if documents is not None:
            document_losses = cross_entropy(documents, batch["document"], reduction="none")
            self.log(
                "train_document_loss", document_losses.mean(), on_step=False, on_epoch=True, batch_size=len(losses)
            )
            losses = losses + self.optimisation.document_weight * document_losses
        return losses.mean()

    def validation_step(self, batch: dict[str, Any]) -> None:
        senses, _ = self(batch)
        accepted = batch["accepted"]
        self._dev["dev_accuracy"].append(accepted.gather(1, senses.argmax(dim=1, keepdim=True))[:, 0].float())
        self._dev["dev_loss"].append(sense_losses(senses, accepted))

    def on_validation_epoch_end(self) -> None:
        # Whole, since a mean of the batches' means would round equal accuracies apart.
        self.log_dict({name: torch.cat(values).mean() for name, values in self._dev.items()})
        self._dev.clear()

    def predict_step(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor | None]:
        senses, documents = self(batch)
        return senses.softmax(dim=1), None if documents is None else documents.argmax(dim=1)

    def configure_optimizers(self) -> Any:
        heads = [weight for name, weight in self.named_parameters() if not name.startswith("encoder.")]
        return self.optimisation.configure(list(self.encoder.parameters()), heads, self.trainer)


def sense_losses(scores: Tensor, accepted: Tensor) -> Tensor:
    """0 for padding, and for a sense that training never saw, which has no probability at any epoch."""
    counts = accepted.any(dim=-1, keepdim=True)
    return scores.logsumexp(dim=-1) - scores.masked_fill(counts & ~accepted, -torch.inf).logsumexp(dim=-1)


def _head(inputs: int, outputs: int, spread: float) -> nn.Linear:
    head = nn.Linear(inputs, outputs)
    nn.init.normal_(head.weight, std=spread)
    nn.init.zeros_(head.bias)
    return head
