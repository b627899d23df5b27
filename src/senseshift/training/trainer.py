"""Makes a quiet Lightning trainer on the job's own device."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment

from senseshift import host
from senseshift.encoder.device import Hardware
from senseshift.encoder.out_of_memory import is_out_of_memory, lack_of_memory
from senseshift.errors import InputError
from senseshift.workspace import Workspace


@contextmanager
def quiet_trainer(
    hardware: Hardware, workspace: Workspace, memory_remedies: str, arguments: Mapping[str, Any]
) -> Iterator[pl.Trainer]:
    """Yield a trainer for the job's device. If memory runs out in the block, the error suggests `memory_remedies`."""
    device = hardware.claim(workspace)
    with _quietly(arguments):
        trainer = _new_trainer(
            accelerator=device.type,
            devices=1 if device.index is None else [device.index],
            precision=hardware.lightning_precision,
            default_root_dir=workspace.folder,
            **arguments,
        )
        try:
            yield trainer
        except SystemExit:
            if trainer.received_sigterm:
                raise SystemExit(143) from None  # Lightning's own exit status for this is 0
            raise
        except Exception as error:
            if is_out_of_memory(error):
                raise lack_of_memory("Training", device, memory_remedies) from error
            raise


def check_arguments(arguments: Mapping[str, Any]) -> None:
    """Refuse arguments with which Lightning cannot make a trainer, and give Lightning's reason."""
    with _quietly(arguments):
        for name, value in arguments.items():
            try:
                _new_trainer(accelerator="cpu", **{name: value})
            except Exception as error:
                raise InputError(f"trainer.{name}={value} is not valid. {error}") from error


def _new_trainer(**arguments: Any) -> pl.Trainer:
    """Make a trainer that shows and writes nothing, unless the arguments ask for it."""
    defaults: dict[str, Any] = {
        "num_sanity_val_steps": 0,
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
        # Otherwise Lightning takes a SLURM allocation for a request to train on many processes.
        "plugins": [LightningEnvironment()],
    }
    return pl.Trainer(**defaults | arguments)


@contextmanager
def _quietly(arguments: Mapping[str, Any]) -> Iterator[None]:
    """Silence Lightning, and afterwards restore the flags that a trainer with these arguments sets in torch.

    The flags hold for the whole process, so a sweep's next job would inherit them.
    """
    host.silence("pytorch_lightning", "lightning_fabric", "lightning_utilities")
    is_deterministic = torch.are_deterministic_algorithms_enabled()
    only_warns = torch.is_deterministic_algorithms_warn_only_enabled()
    benchmark = torch.backends.cudnn.benchmark
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        torch.backends.cudnn.benchmark = benchmark
        if "deterministic" in arguments:  # the call imports torch's compiler, which takes a second
            torch.use_deterministic_algorithms(is_deterministic, warn_only=only_warns)
