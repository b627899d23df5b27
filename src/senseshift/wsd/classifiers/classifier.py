"""The Lightning module behind the fine-tuned WSD models."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from senseshift.training.module import ChoiceModule
from senseshift.training.optimisation import Optimisation


class SenseClassifier(ChoiceModule):
    """An encoder with linear heads on the target's vector: one for its sense, and perhaps one for its document.

    A batch has `inputs` for the encoder, and the labels `word`, `sense`, `accepted` and `document`.
    Saved models hold the names of this module's attributes, so those must stay.

    Args:
        encoder: Maps a batch's inputs to one vector for each use.
        senses_of: Words × senses, true where the word has the sense. One head covers the senses of all words.
        documents: The number of documents that the second head chooses among.
        centre: Words × dimensions, subtracted from the vectors.
        scale: Words × dimensions, by which the vectors are then divided.
        optimisation: How the module trains.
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
        super().__init__(optimisation)
        self.encoder = encoder
        self.senses_of = nn.Buffer(senses_of)
        self.centre = nn.Buffer(centre)
        self.scale = nn.Buffer(scale)
        width = centre.shape[1]
        spread = optimisation.head_spread
        self.sense_head = _new_head(width, senses_of.shape[1], spread)
        # Drawn aside, so that fits with and without this head meet the same dropout.
        with torch.random.fork_rng(devices=[]):
            self.document_head = _new_head(width, documents, spread) if optimisation.document_weight else None
        # transformers hands its models over in eval mode, and Lightning would leave dropout off.
        self.train()

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor | None]:
        """Return each use's scores for the senses, and for the documents if there is such a head."""
        word = batch["word"]
        vectors = (self.encoder(**batch["inputs"]).float() - self.centre[word]) / self.scale[word]
        with torch.autocast(vectors.device.type, enabled=False):  # 16 bits would round close scores into ties
            senses = self.sense_head(vectors).masked_fill(~self.senses_of[word], -1e9)
            return senses, None if self.document_head is None else self.document_head(vectors)

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        """Return a batch's mean loss: that of the senses, plus the weighted loss of the documents."""
        senses, documents = self(batch)
        losses = cross_entropy(senses, batch["sense"], reduction="none")
        self._log_mean("train_loss", losses)
        if documents is not None:
            document_losses = cross_entropy(documents, batch["document"], reduction="none")
            self._log_mean("train_document_loss", document_losses)
            losses = losses + self.optimisation.document_weight * document_losses
        return losses.mean()

    def scores_and_accepted(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        """Return each use's scores for the senses, and which senses are right."""
        return self(batch)[0], batch["accepted"]

    def predict_step(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor | None]:
        """Return each use's probabilities of the senses, and the number of its likeliest document."""
        senses, documents = self(batch)
        return senses.softmax(dim=1), None if documents is None else documents.argmax(dim=1)

    def _log_mean(self, name: str, losses: Tensor) -> None:
        """Count a batch's losses towards the epoch's mean."""
        self.log(name, losses.mean(), on_step=False, on_epoch=True, batch_size=len(losses))


def _new_head(inputs: int, outputs: int, spread: float) -> nn.Linear:
    """Make a linear layer whose weights have the standard deviation `spread`, and whose bias is 0."""
    head = nn.Linear(inputs, outputs)
    nn.init.normal_(head.weight, std=spread)
    nn.init.zeros_(head.bias)
    return head
