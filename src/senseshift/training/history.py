"""The learning curves of one fit, and the rule that picks its best epoch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

_DEV_FIGURES = ("dev_accuracy", "dev_loss")


@dataclass
class History:
    """What one fit logged at each epoch, and which epoch was its best."""

    #: Each logged figure's values, one for each epoch, by the figure's name.
    curves: dict[str, list[float]] = field(default_factory=dict)
    #: The epoch, from 1, that did best on the dev part, or the last if there is none. 0 if no dev loss was finite.
    best_epoch: int = 0
    #: The best epoch's dev accuracy, and its negated dev loss, which breaks ties. None without a dev part.
    best_dev_score: tuple[float, float] | None = None

    def add_epoch(self, figures: Mapping[str, float]) -> bool:
        """Record an epoch's figures, and return whether it is the best epoch so far."""
        for name in sorted(figures, key=lambda name: name in _DEV_FIGURES):
            self.curves.setdefault(name, []).append(figures[name])
        if "dev_loss" in figures:
            score = figures["dev_accuracy"], -figures["dev_loss"]
            if not math.isfinite(figures["dev_loss"]) or (self.best_dev_score and score <= self.best_dev_score):
                return False
            self.best_dev_score = score
        self.best_epoch = len(self.curves["train_loss"])
        return True
