"""The Lightning callbacks that every fit has, and the checks on those that a user adds."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.callbacks import Checkpoint, EarlyStopping

from senseshift.errors import InputError, did_you_mean
from senseshift.terminal import say
from senseshift.training.history import History
from senseshift.training.settings import REFUSED
from senseshift.workers.process import OnStep

#: The figures that the modules log, each with the direction in which it gets better.
_MODES = {"train_loss": "min", "train_document_loss": "min", "dev_loss": "min", "dev_accuracy": "max"}


class Progress(pl.Callback):
    """Reports each step and each epoch's figures, and remembers those figures across a checkpoint.

    It ends the fit after `last_epoch`, even if the schedule is longer.
    """

    def __init__(self, on_step: OnStep, on_epoch: Callable[[Mapping[str, float]], None], last_epoch: int) -> None:
        self._on_step = on_step
        self._on_epoch = on_epoch
        self._last_epoch = last_epoch
        #: The figures of each finished epoch, by name.
        self.epochs: list[dict[str, float]] = []

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        """Report one step, as a share of the whole fit."""
        self._on_step(1 / (self._last_epoch * trainer.num_training_batches))

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        """Record and report the epoch's figures, and stop the fit if this epoch was its last."""
        self.epochs.append(_logged(trainer))
        self._on_epoch(_logged(trainer))
        trainer.should_stop |= trainer.current_epoch + 1 == self._last_epoch

    def on_save_checkpoint(self, trainer: pl.Trainer, module: pl.LightningModule, checkpoint: dict[str, Any]) -> None:
        """Add the figures so far to a checkpoint, and whether the fit has been told to stop."""
        # Lightning does not store the latter, so a fit that had stopped early would train on when it is resumed.
        checkpoint["progress"] = {"epochs": self.epochs, "should_stop": trainer.should_stop}

    def on_load_checkpoint(self, trainer: pl.Trainer, module: pl.LightningModule, checkpoint: dict[str, Any]) -> None:
        """Go on from a checkpoint, and report its finished epochs as if they had just run."""
        self.epochs = checkpoint["progress"]["epochs"]
        trainer.should_stop = checkpoint["progress"]["should_stop"]
        say(f"Resuming after round {len(self.epochs)} of {self._last_epoch}.")
        self._on_step(len(self.epochs) / self._last_epoch)
        for figures in self.epochs:
            self._on_epoch(figures)

    def history(self) -> History:
        """Return the curves of the finished epochs."""
        history = History()
        for figures in self.epochs:
            history.add_epoch(figures)
        return history


class BestEpoch(pl.Callback):
    """Ends a fit with the weights that did best on the dev part. Without one, the last weights stay."""

    def __init__(self) -> None:
        self._history = History()
        self._weights: dict[str, Any] | None = None

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        """Copy the weights in memory, if they are the best on the dev part so far."""
        figures = _logged(trainer)
        if self._history.add_epoch(figures) and "dev_loss" in figures:
            self._weights = copy.deepcopy(module.state_dict())

    def on_fit_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        """Put the best weights back into the module."""
        if self._weights is not None:
            module.load_state_dict(self._weights)
            self._weights = None


def needs_dev(callback: pl.Callback) -> bool:
    """Tell whether a callback stops a fit by a figure that only a dev part gives."""
    return isinstance(callback, EarlyStopping) and callback.monitor.startswith("dev_")


def check_callbacks(makers: Mapping[str, Callable[[], Any]], has_dev: bool) -> None:
    """Make each of a user's callbacks once, and refuse those that would fail or mislead in this job."""
    made = {}
    for key, make in makers.items():
        try:
            made[key] = make()
        except Exception as error:
            raise InputError(f"Cannot make the callback {key}: {error}") from error
        if not isinstance(made[key], pl.Callback):
            raise InputError(f"{key} must be a pytorch_lightning.Callback. Derive its class from that.")
        if isinstance(made[key], Checkpoint):
            raise InputError(f"{key} is not supported. {REFUSED['enable_checkpointing']}")
    stoppers = {key: callback for key, callback in made.items() if isinstance(callback, EarlyStopping)}
    for key, stopper in stoppers.items():
        name = stopper.monitor
        if name not in _MODES and len(stoppers) == len(made):  # another callback may log it
            hint = did_you_mean(name, _MODES) or f" Choose from {', '.join(_MODES)}."
            raise InputError(f"{key}.monitor={name} is never logged.{hint}")
        if stopper.mode != _MODES.get(name, stopper.mode):
            raise InputError(f"{key} would stop when {name} gets better. Set {key}.mode={_MODES[name]}.")
        if needs_dev(stopper) and not has_dev:
            raise InputError(
                f"{key} watches {name}, and this job has no dev part. "
                "Use protocol=cross_validation with protocol.dev=true, or a given split with dev examples."
            )


def _logged(trainer: pl.Trainer) -> dict[str, float]:
    """Return the latest value of each figure that the module or a callback has logged."""
    return {name: float(value) for name, value in trainer.callback_metrics.items()}
