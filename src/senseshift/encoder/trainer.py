"""A quiet Lightning trainer on the job's own device."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException

from senseshift import host
from senseshift.encoder.device import Hardware
from senseshift.workspace import Workspace


@contextmanager
def quiet_trainer(
    hardware: Hardware,
    workspace: Workspace,
    epochs: int = 1,
    on_step: Callable[[float], None] = lambda share: None,
    stop_after: int | None = None,
) -> Iterator[pl.Trainer]:
    """`on_step` gets each step's share of the fit. `stop_after` ends early, without shortening the schedule."""
    device = hardware.claim(workspace)

    def step(trainer: pl.Trainer, *_: Any) -> None:
        on_step(1 / ((stop_after or epochs) * trainer.num_training_batches))

    def epoch(trainer: pl.Trainer, *_: Any) -> None:
        trainer.should_stop = trainer.current_epoch + 1 == stop_after

    host.silence("pytorch_lightning", "lightning_fabric", "lightning_utilities")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        try:
            yield pl.Trainer(
                accelerator=device.type,
                devices=1 if device.index is None else [device.index],
                precision=hardware.lightning_precision,
                max_epochs=epochs,
                num_sanity_val_steps=0,
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
                callbacks=[pl.callbacks.LambdaCallback(on_train_batch_end=step, on_train_epoch_end=epoch)],
                # Otherwise Lightning takes a SLURM allocation for a request to train on many processes.
                plugins=[LightningEnvironment()],
            )
        except SIGTERMException:
            raise SystemExit(143) from None  # Lightning's own exit status for this is 0
