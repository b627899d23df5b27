"""Runs one Lightning fit, or one prediction, under a job's trainer arguments and callbacks."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning import profilers
from pytorch_lightning.loggers import Logger

from senseshift.encoder.device import Hardware
from senseshift.encoder.out_of_memory import FOR_TUNING
from senseshift.training.callbacks import BestEpoch, Progress, needs_dev
from senseshift.training.checkpoints import Checkpoints
from senseshift.training.history import History
from senseshift.training.module import ChoiceModule
from senseshift.training.settings import PROFILE, Training
from senseshift.training.trainer import quiet_trainer
from senseshift.workers.process import OnStep
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class FitRunner:
    """Trains modules and predicts with them, on a job's device and with what the user added for Lightning."""

    training: Training
    hardware: Hardware
    workspace: Workspace
    #: The settings that an error suggests when memory runs out.
    memory_remedies: str = FOR_TUNING

    def fit(
        self,
        module: ChoiceModule,
        data: pl.LightningDataModule,
        on_step: OnStep,
        *,
        stop_after: int | None = None,
        restores_best: bool = False,
        checkpoints: Checkpoints | None = None,
    ) -> History:
        """Train a module in place, and return its learning curves.

        Args:
            module: What to train. Its `optimisation` gives the number of epochs.
            data: The batches. Its `val_dataloader` returns an empty list if there is no dev part.
            on_step: Called after each step, with the step's share of the fit.
            stop_after: An epoch after which to stop, without shortening the learning rate's schedule.
            restores_best: Whether the module ends with the weights of its best dev epoch, and not of its last.
            checkpoints: Where the fit saves its state. It goes on from a checkpoint that it finds there.
        """
        epochs = module.optimisation.epochs
        dev_batches = len(data.val_dataloader())
        arguments = self._fit_arguments(len(data.train_dataloader()), dev_batches)
        if stop_after:
            arguments |= {"min_epochs": None, "min_steps": None}
        progress = Progress(on_step, self.workspace.on_epoch, stop_after or epochs)
        callbacks = [*self._users_callbacks(has_dev=dev_batches > 0), progress]
        if restores_best:
            callbacks.append(BestEpoch())
        if checkpoints:
            callbacks.append(checkpoints.callback())
        arguments |= {"max_epochs": epochs, "callbacks": callbacks, "enable_checkpointing": bool(checkpoints)}
        with (
            checkpoints.resuming() if checkpoints else nullcontext() as checkpoint,
            quiet_trainer(self.hardware, self.workspace, self.memory_remedies, arguments) as trainer,
        ):
            trainer.fit(module, datamodule=data, ckpt_path=checkpoint)
        # The optimiser's state is three times the weights. Unlike `clear`, this drops Lightning's wrappers of it too.
        trainer.optimizers = []
        trainer.strategy.lr_scheduler_configs = []
        return progress.history()

    def predict(self, module: ChoiceModule, data: pl.LightningDataModule) -> list[Any]:
        """Return what the module's `predict_step` gives for each test batch. A user's limit may leave the last out."""
        batches = len(data.predict_dataloader())
        if not batches:
            return []
        # Testing is predicting here, so both limits apply.
        given = [self.training.arguments.get(name) for name in ("limit_test_batches", "limit_predict_batches")]
        limit = min((_whole_batches(one, batches) for one in given if one is not None), default=None)
        arguments = {"limit_predict_batches": limit}
        with quiet_trainer(self.hardware, self.workspace, self.memory_remedies, arguments) as trainer:
            return trainer.predict(module, datamodule=data) or []

    def _fit_arguments(self, train_batches: int, dev_batches: int) -> dict[str, Any]:
        """Return the user's arguments of the `Trainer`, adapted to a fit of so many batches."""
        arguments = dict(self.training.arguments)
        limited = {
            "limit_train_batches": train_batches,
            "overfit_batches": train_batches,
            "limit_val_batches": dev_batches,
        }
        for name in limited.keys() & arguments.keys():
            arguments[name] = _whole_batches(arguments[name], limited[name])
        # Only a job's first fit is profiled.
        kind = arguments.pop("profiler", None)
        folder = self.workspace.folder
        if kind and folder and not (folder / PROFILE).exists():
            arguments["profiler"] = _profiler(kind)(folder, "profile")
        if self.training.callbacks:
            # Some callbacks, such as LearningRateMonitor, speak only when a logger would listen.
            arguments |= {"logger": _SilentLogger(), "log_every_n_steps": 1}
        return arguments

    def _users_callbacks(self, has_dev: bool) -> list[pl.Callback]:
        """Make the user's callbacks for one fit. A rare word, or a refit on all data, has no dev part to watch."""
        made = [make() for make in self.training.callbacks.values()]
        return [callback for callback in made if has_dev or not needs_dev(callback)]


class _SilentLogger(Logger):
    """A logger that writes nothing."""

    name = ""
    version = ""

    def log_metrics(self, metrics: Any, step: int | None = None) -> None:
        """Ignore the figures, which `Progress` reads from the trainer."""

    def log_hyperparams(self, *arguments: Any, **keywords: Any) -> None:
        """Ignore the settings, which the job's run records."""


def _profiler(kind: str) -> Any:
    """Return Lightning's class of profiler for a name such as "simple" or "pytorch"."""
    classes = {name.lower(): getattr(profilers, name) for name in profilers.__all__}
    return classes[f"{kind.lower()}profiler"]


def _whole_batches(limit: float, batches: int) -> int:
    """Turn a limit into a number of batches. Lightning would refuse a share that leaves a rare word no batch."""
    is_share = isinstance(limit, float) and 0 < limit <= 1
    return max(int(limit * batches), 1) if is_share else int(limit)
