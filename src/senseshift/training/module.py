"""The base of every Lightning module: the dev figures, the optimiser and the release of memory."""

from collections import defaultdict
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor

from senseshift.training.optimisation import Optimisation

#: The share of a linear schedule's steps during which the rate rises.
_WARM_UP = 0.1


class ChoiceModule(pl.LightningModule):
    """A Lightning module that learns to choose one of several answers for each example.

    A subclass writes `training_step`, which logs `train_loss`, and `scores_and_accepted`. Weights under its attribute
    `encoder` train at the learning rate, and all others count as heads.
    """

    def __init__(self, optimisation: Optimisation) -> None:
        super().__init__()
        self.optimisation = optimisation
        self._dev_figures: dict[str, list[Tensor]] = defaultdict(list)

    def scores_and_accepted(self, batch: Any) -> tuple[Tensor, Tensor]:
        """Return each answer's score, and whether the answer is right. Both are examples × answers."""
        raise NotImplementedError

    def validation_step(self, batch: Any) -> None:
        """Note the loss of each dev example in a batch, and whether its best answer is right."""
        scores, accepted = self.scores_and_accepted(batch)
        is_right = accepted.gather(1, scores.argmax(dim=1, keepdim=True))[:, 0]
        self._dev_figures["dev_accuracy"].append(is_right.float())
        self._dev_figures["dev_loss"].append(choice_losses(scores, accepted))

    def on_validation_epoch_end(self) -> None:
        """Log `dev_accuracy` and `dev_loss` as means over all dev examples."""
        # A mean of the batches' means would round equal accuracies apart.
        self.log_dict({name: torch.cat(values).mean() for name, values in self._dev_figures.items()})
        self._dev_figures.clear()

    def configure_optimizers(self) -> Any:
        """Make the optimiser, with one rate for the encoder and one for the heads, and its schedule."""
        settings = self.optimisation
        trained = {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
        encoder = [weight for name, weight in trained.items() if name.startswith("encoder.")]
        heads = [weight for name, weight in trained.items() if not name.startswith("encoder.")]
        groups: Any = [{"params": encoder}, {"params": heads, "lr": settings.learning_rate * settings.head_rate_factor}]
        # On Apple's GPUs, fused optimisers have ignored the gradient scale of mixed precision.
        fused = heads[0].device.type in ("cpu", "cuda")
        if self.trainer.gradient_clip_val and self.trainer.precision.endswith("mixed"):
            fused = False  # it would unscale the gradients only after they were clipped
        kind = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.SGD
        optimizer = kind(groups, lr=settings.learning_rate, weight_decay=settings.weight_decay, fused=fused)
        if settings.schedule == "constant":
            return optimizer
        steps = int(self.trainer.estimated_stepping_batches)
        rising = max(int(steps * _WARM_UP), 1)
        falling = max(steps - rising, 1)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / rising, (steps - step) / falling)
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def release(self) -> None:
        """Free the memory of the weights at once. The module cannot be used afterwards."""
        # A module and its trainer refer to each other, so the weights would wait for a full garbage collection.
        self.to("meta")


def choice_losses(scores: Tensor, accepted: Tensor) -> Tensor:
    """Return each example's negative log probability of giving one of its accepted answers.

    An example that accepts no answer gets 0. It is padding, or has a label that training never saw.
    """
    has_answer = accepted.any(dim=-1, keepdim=True)
    accepted_scores = scores.masked_fill(has_answer & ~accepted, -torch.inf)
    return scores.logsumexp(dim=-1) - accepted_scores.logsumexp(dim=-1)
