"""How a Lightning module trains."""

from dataclasses import dataclass
from typing import Any

_WARM_UP = 0.1


@dataclass(frozen=True)
class Optimisation:
    """The settings of one fit."""

    optimizer: str
    schedule: str
    epochs: int
    batch_size: int
    standardise: bool
    learning_rate: float
    weight_decay: float
    head_rate_factor: float = 1
    #: 0 for no document head.
    document_weight: float = 0

    @property
    def head_spread(self) -> float:
        """Of a new head's weights. Standardised vectors are so long that random ones add noise that stays."""
        return 0.0 if self.standardise else 0.02

    def configure(self, encoder: list[Any], heads: list[Any], trainer: Any) -> Any:
        """What Lightning's `configure_optimizers` returns."""
        import torch

        groups: Any = [{"params": encoder}, {"params": heads, "lr": self.learning_rate * self.head_rate_factor}]
        kind = torch.optim.AdamW if self.optimizer == "adamw" else torch.optim.SGD
        # On Apple's GPUs, fused optimisers have ignored the gradient scale of mixed precision.
        fused = heads[0].device.type in ("cpu", "cuda")
        if trainer.gradient_clip_val and trainer.precision.endswith("mixed"):
            fused = False  # it would unscale the gradients only after they were clipped
        optimizer = kind(groups, lr=self.learning_rate, weight_decay=self.weight_decay, fused=fused)
        if self.schedule == "constant":
            return optimizer
        steps = int(trainer.estimated_stepping_batches)
        rising = max(int(steps * _WARM_UP), 1)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / rising, (steps - step) / max(steps - rising, 1))
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
