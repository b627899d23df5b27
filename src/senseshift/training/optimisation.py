"""The settings with which a Lightning module trains."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Optimisation:
    """The optimiser, the schedule and the sizes of one fit."""

    optimizer: Literal["adamw", "sgd"]
    #: A "linear" rate warms up and then falls to 0.
    schedule: Literal["linear", "constant"]
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    #: How many times faster than the encoder the heads learn.
    head_rate_factor: float = 1
    #: Whether the heads read vectors that were centred and scaled on the training part.
    standardise: bool = True
    #: The weight of the loss for naming a use's document. With 0, there is no head for it.
    document_weight: float = 0

    @property
    def head_spread(self) -> float:
        """Return the standard deviation of a new head's weights.

        It is 0 for standardised vectors, which are so long that random weights would add noise that stays.
        """
        return 0.0 if self.standardise else 0.02
