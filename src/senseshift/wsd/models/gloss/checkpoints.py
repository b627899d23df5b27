"""What lets a long fit go on after it was killed."""

import pickle
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import Checkpoint

from senseshift.terminal import say

#: A fit that is quicker than this is not worth its checkpoint.
SECONDS_BETWEEN = 20.0


@contextmanager
def resumable(file: Path) -> Iterator[Path | None]:
    """Yield the checkpoint to resume from, or None if there is none that loads. Call `Trainer.fit` inside.

    A checkpoint may come with a copied project, so it is never unpickled freely. Besides the tensors and plain values
    that torch allows, a callback's state may hold NumPy's numbers and arrays.
    """
    constructors = [np.float64().__reduce__()[0], np.empty(0).__reduce__()[0], np.ndarray, np.dtype]
    types = {type(np.dtype(code)) for code in np.typecodes["All"]}
    allowed: list[Any] = [*constructors, *types]
    with torch.serialization.safe_globals(allowed):
        if file.exists() and (fault := _fault_of(file)):
            say(f"The fit starts again, since its checkpoint {fault}.")
            file.unlink()
        yield file if file.exists() else None


def _fault_of(file: Path) -> str | None:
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


class Checkpoints(Checkpoint):
    """Keeps the curves, and after a round writes the whole state and says how long the rest will take."""

    def __init__(
        self, file: Path, on_step: Callable[[float], None], on_epoch: Callable[[Mapping[str, float]], None]
    ) -> None:
        self.file, self._on_step, self._on_epoch = file, on_step, on_epoch
        #: Each finished round's figures.
        self.rounds: list[dict[str, float]] = []

    def state_dict(self) -> dict[str, Any]:
        return {"rounds": self.rounds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.rounds = state_dict["rounds"]

    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._resumed, self._started = len(self.rounds), time.monotonic()
        self._written = self._started
        if self.rounds:
            say(f"Resuming after round {len(self.rounds)} of {trainer.max_epochs}.")
            self._on_step(len(self.rounds) / (trainer.max_epochs or 1))
        for figures in self.rounds:
            self._on_epoch(figures)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self.rounds.append({name: float(value) for name, value in trainer.callback_metrics.items()})
        if trainer.should_stop or time.monotonic() - self._written < SECONDS_BETWEEN:
            return
        partial = self.file.with_suffix(".partial")
        trainer.save_checkpoint(partial)
        partial.replace(self.file)
        self._written, done = time.monotonic(), len(self.rounds)
        left = ((trainer.max_epochs or done) - done) * (self._written - self._started) / (done - self._resumed)
        dev = f", dev accuracy {accuracy:.1%}" if (accuracy := self.rounds[-1].get("dev_accuracy")) else ""
        say(f"Round {done} of {trainer.max_epochs}{dev}. About {max(left / 60, 1):.0f} min left.")
