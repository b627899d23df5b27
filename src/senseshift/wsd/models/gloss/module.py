"""The Lightning module that tunes one encoder on all words."""

from typing import Any

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from senseshift.encoder.tunable import TunableEncoder
from senseshift.training.module import ChoiceModule
from senseshift.training.optimisation import Optimisation
from senseshift.wsd.models.gloss.scorer import ABSENT, SenseScorer

#: The weight of telling a use's code from all in its batch, which is how a word without senses of its own gets one.
_OTHER_CODES = 0.5
#: The weight of the loss in which all parts of speech compete, as they must in new text, which has no tags.
_OTHER_POS = 0.1


class BiEncoder(ChoiceModule):
    """Moves each use's vector towards its sense's (Blevins and Zettlemoyer 2020). The glosses' encoder stays frozen.

    With `has_codes`, the senses are codes of a hierarchy that all words share.
    """

    def __init__(
        self, encoder: TunableEncoder, scorer: SenseScorer, optimisation: Optimisation, dropout: float, has_codes: bool
    ) -> None:
        super().__init__(optimisation)
        self.encoder = encoder
        self.scorer = scorer
        self.has_codes = has_codes
        # Whatever the layers share with those below must stay as the cached states saw it.
        for name, weight in encoder.named_parameters():
            weight.requires_grad_(name in encoder.layer_names)
        for module in encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
        self.train()

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        """Return each use's scores for its own candidate senses, and its likeness to all senses in the batch."""
        return self.scorer(self.encoder(**batch["inputs"]), batch["choices"])

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        """Return a batch's loss, which mostly sets each sense against its rivals of the same part of speech."""
        scores, likeness = self(batch)
        choices = batch["choices"]
        right = choices["accepted"].long().argmax(dim=1)
        of_pos = scores.masked_fill(~(choices["has_pos"] | choices["accepted"]), ABSENT)
        loss = cross_entropy(of_pos, right).lerp(cross_entropy(scores, right), _OTHER_POS)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(right))
        if not self.has_codes:
            return loss
        code = choices["columns"].gather(1, right[:, None])[:, 0]
        return loss + _OTHER_CODES * cross_entropy(likeness, code)

    def scores_and_accepted(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        """Return each use's scores for its candidate senses, and which of those are right."""
        return self(batch)[0], batch["choices"]["accepted"]

    def predict_step(self, batch: dict[str, Any]) -> Tensor:
        """Return each use's scores for its candidate senses."""
        return self(batch)[0]

    def tuned_weights(self) -> dict[str, Tensor]:
        """Return the weights of the tuned layers, under the names that they have in the whole encoder."""
        own = dict(self.encoder.named_parameters())
        return {whole: own[name].detach().cpu().contiguous() for name, whole in self.encoder.layer_names.items()}
