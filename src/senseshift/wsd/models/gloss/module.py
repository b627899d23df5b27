"""The Lightning module that tunes one encoder on all words."""

from typing import Any

from torch import Tensor, nn

from senseshift.encoder.tunable import TunableEncoder
from senseshift.training.module import ChoiceModule
from senseshift.training.optimisation import Optimisation
from senseshift.wsd.models.gloss.loss import SenseLoss
from senseshift.wsd.models.gloss.scorer import SenseScorer


class BiEncoder(ChoiceModule):
    """Moves each use's vector towards its sense's (Blevins and Zettlemoyer 2020). The glosses' encoder stays frozen."""

    def __init__(
        self, encoder: TunableEncoder, scorer: SenseScorer, loss: SenseLoss, optimisation: Optimisation, dropout: float
    ) -> None:
        super().__init__(optimisation)
        self.encoder = encoder
        self.scorer = scorer
        self.loss = loss
        # Whatever the layers share with those below must stay as the cached states saw it.
        for name, weight in encoder.named_parameters():
            weight.requires_grad_(name in encoder.layer_names)
        for module in encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
        self.train()

    def forward(self, batch: dict[str, Any]) -> Tensor:
        """Return each use's scores for its candidate senses."""
        return self.scorer(self.encoder(**batch["inputs"]), batch["choices"])[0]

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        """Return a batch's loss."""
        vectors = self.encoder(**batch["inputs"])
        loss = self.loss(self.scorer, vectors, batch["choices"])
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(vectors))
        return loss

    def scores_and_accepted(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        """Return each use's scores for its candidate senses, and which of those are right."""
        return self(batch), batch["choices"]["accepted"]

    def predict_step(self, batch: dict[str, Any]) -> Tensor:
        """Return each use's scores for its candidate senses."""
        return self(batch)

    def tuned_weights(self) -> dict[str, Tensor]:
        """Return the weights of the tuned layers, under the names that they have in the whole encoder."""
        own = dict(self.encoder.named_parameters())
        return {whole: own[name].detach().cpu().contiguous() for name, whole in self.encoder.layer_names.items()}
