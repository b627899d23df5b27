"""The Lightning module that tunes one encoder on all words."""

from collections import defaultdict
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from senseshift.encoder.tunable import TunableEncoder
from senseshift.wsd.models.gloss.scorer import ABSENT, Scorer
from senseshift.wsd.training.classifier import sense_losses
from senseshift.wsd.training.optimisation import Optimisation

#: The weight of telling a use's code from all in its batch, which is how a word without senses of its own gets one.
_OTHER_CODES = 0.5
#: The weight of the loss in which all parts of speech compete, as they must in new text, which has no tags.
_OTHER_POS = 0.1


class BiEncoder(pl.LightningModule):
    """Moves each use's vector towards its sense's (Blevins and Zettlemoyer 2020). The glosses' encoder stays frozen."""

    def __init__(
        self, encoder: TunableEncoder, scorer: Scorer, optimisation: Optimisation, dropout: float, has_codes: bool
    ) -> None:
        super().__init__()
        self.encoder, self.scorer, self.optimisation = encoder, scorer, optimisation
        self.has_codes = has_codes
        # Whatever the layers share with those below must stay as the cached states saw it.
        for name, weight in encoder.named_parameters():
            weight.requires_grad_(name in encoder.layer_names)
        for module in encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
        self._dev: dict[str, list[Tensor]] = defaultdict(list)
        self.train()

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        return self.scorer(self.encoder(**batch["inputs"]), batch["choices"])

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        scores, likeness = self(batch)
        right = batch["choices"]["accepted"].long().argmax(dim=1)
        of_pos = scores.masked_fill(~(batch["choices"]["has_pos"] | batch["choices"]["accepted"]), ABSENT)
        loss = cross_entropy(of_pos, right).lerp(cross_entropy(scores, right), _OTHER_POS)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(right))
        if not self.has_codes:
            return loss
        code = batch["choices"]["columns"].gather(1, right[:, None])[:, 0]
        return loss + _OTHER_CODES * cross_entropy(likeness, code)

    def validation_step(self, batch: dict[str, Any]) -> None:
        scores, accepted = self(batch)[0], batch["choices"]["accepted"]
        self._dev["dev_accuracy"].append(accepted.gather(1, scores.argmax(dim=1, keepdim=True))[:, 0].float())
        self._dev["dev_loss"].append(sense_losses(scores, accepted))

    def on_validation_epoch_end(self) -> None:
        self.log_dict({name: torch.cat(values).mean() for name, values in self._dev.items()})
        self._dev.clear()

    def predict_step(self, batch: dict[str, Any]) -> Tensor:
        return self(batch)[0]

    def configure_optimizers(self) -> Any:
        layers = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        return self.optimisation.configure(layers, list(self.scorer.parameters()), self.trainer)

    def tuned_weights(self) -> dict[str, Tensor]:
        """By their names in the whole encoder."""
        own = dict(self.encoder.named_parameters())
        return {whole: own[name].detach().cpu().contiguous() for name, whole in self.encoder.layer_names.items()}
