"""Lightning callbacks: senseshift's own, and the checks on a user's."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.callbacks import Checkpoint, EarlyStopping

from senseshift.encoder.training import REFUSED
from senseshift.errors import InputError, did_you_mean
from senseshift.wsd.training.fit import Fit

#: What the modules log, and which way each is better.
_MODES = {"train_loss": "min", "train_document_loss": "min", "dev_loss": "min", "dev_accuracy": "max"}


class Progress(pl.Callback):
    """Reports each step's share of the fit, and each epoch's figures. It may end a fit before its schedule does."""

    def __init__(
        self, on_step: Callable[[float], None], on_epoch: Callable[[Mapping[str, float]], None], last_epoch: int
    ) -> None:
        self._on_step, self._on_epoch, self._last_epoch = on_step, on_epoch, last_epoch

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        self._on_step(1 / (self._last_epoch * trainer.num_training_batches))

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._on_epoch(_logged(trainer))
        trainer.should_stop |= trainer.current_epoch + 1 == self._last_epoch


class BestEpoch(pl.Callback):
    """Keeps a fit's curves. After a fit with a dev part, the module holds the weights that did best on it."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._weights: dict[str, Any] | None = None

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        figures = _logged(trainer)
        dev = (figures.pop("dev_accuracy"), figures.pop("dev_loss")) if "dev_loss" in figures else None
        if self._fit.add_epoch(figures, dev) and dev:
            self._weights = copy.deepcopy(module.state_dict())

    def on_fit_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if self._weights is not None:
            module.load_state_dict(self._weights)
            self._weights = None


def _logged(trainer: pl.Trainer) -> dict[str, float]:
    return {name: float(value) for name, value in trainer.callback_metrics.items()}


def needs_dev(callback: pl.Callback) -> bool:
    return isinstance(callback, EarlyStopping) and callback.monitor.startswith("dev_")


def check_callbacks(makers: Mapping[str, Callable[[], Any]], has_dev: bool) -> None:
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
