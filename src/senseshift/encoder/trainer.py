"""A quiet Lightning trainer on the job's own device."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException

from senseshift import host
from senseshift.encoder.device import Hardware
from senseshift.encoder.out_of_memory import FOR_TUNING, is_out_of_memory, lack_of_memory
from senseshift.workspace import Workspace

_QUIET: dict[str, Any] = {
    "num_sanity_val_steps": 0,
    "logger": False,
    "enable_checkpointing": False,
    "enable_progress_bar": False,
    "enable_model_summary": False,
}


@contextmanager
def quiet_trainer(
    hardware: Hardware, workspace: Workspace, memory_remedies: str = FOR_TUNING, **arguments: Any
) -> Iterator[pl.Trainer]:
    """Yield a trainer with these further arguments. If memory runs out, the error names `memory_remedies`."""
    device = hardware.claim(workspace)
    host.silence("pytorch_lightning", "lightning_fabric", "lightning_utilities")
    with warnings.catch_warnings(), _restoring_torch_flags(arguments):
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        try:
            yield pl.Trainer(
                accelerator=device.type,
                devices=1 if device.index is None else [device.index],
                precision=hardware.lightning_precision,
                default_root_dir=workspace.folder,
                # Otherwise Lightning takes a SLURM allocation for a request to train on many processes.
                plugins=[LightningEnvironment()],
                **_QUIET | arguments,
            )
        except SIGTERMException:
            raise SystemExit(143) from None  # Lightning's own exit status for this is 0
        except Exception as error:
            if is_out_of_memory(error):
                raise lack_of_memory("Training", device, memory_remedies) from error
            raise


@contextmanager
def _restoring_torch_flags(arguments: dict[str, Any]) -> Iterator[None]:
    """Lightning sets these for the whole process, and a sweep's next job would inherit them."""
    strict, warn = torch.are_deterministic_algorithms_enabled(), torch.is_deterministic_algorithms_warn_only_enabled()
    benchmark = torch.backends.cudnn.benchmark
    try:
        yield
    finally:
        torch.backends.cudnn.benchmark = benchmark
        if "deterministic" in arguments:  # the call imports torch's compiler
            torch.use_deterministic_algorithms(strict, warn_only=warn)
