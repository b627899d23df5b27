"""Checkpoints, which let a long fit go on after it was killed."""

import pickle
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning.callbacks import ModelCheckpoint

from senseshift.terminal import say


@dataclass(frozen=True)
class Checkpoints:
    """Where a fit saves its whole state, and how often. Each checkpoint replaces the one before."""

    folder: Path
    every_n_epochs: int = 1

    def callback(self) -> ModelCheckpoint:
        """Make the Lightning callback that writes the checkpoints."""
        return ModelCheckpoint(
            self.folder,
            filename="last",
            every_n_epochs=self.every_n_epochs,
            save_on_train_epoch_end=True,
            enable_version_counter=False,
        )

    @contextmanager
    def resuming(self) -> Iterator[Path | None]:
        """Yield the checkpoint to resume from, or None if there is none that loads. Call `Trainer.fit` inside.

        A checkpoint may come with a copied project, so it is never unpickled freely. Besides the tensors and plain
        values that torch allows, a callback's state may hold NumPy's numbers and arrays.
        """
        file = self.folder / "last.ckpt"
        constructors = [np.float64().__reduce__()[0], np.empty(0).__reduce__()[0], np.ndarray, np.dtype]
        types = {type(np.dtype(code)) for code in np.typecodes["All"]}
        allowed: list[Any] = [*constructors, *types]
        with torch.serialization.safe_globals(allowed):
            if file.exists() and (fault := _fault_of(file)):
                say(f"The fit starts again, since its checkpoint {fault}.")
                file.unlink()
            yield file if file.exists() else None


def _fault_of(file: Path) -> str | None:
    """Say why a checkpoint cannot be loaded, as the end of a sentence. Return None for a sound one."""
    try:
        # torch does not test the checksums that it writes, and would load altered weights.
        with zipfile.ZipFile(file) as archive:
            if archive.testzip():
                return "is damaged"
        torch.load(file, map_location="meta", weights_only=True)
    except pickle.UnpicklingError:
        return "holds a callback's state that is not made of plain values, tensors and NumPy arrays"
    except Exception:  # damage shows as nearly any kind of error
        return "is damaged"
    return None
