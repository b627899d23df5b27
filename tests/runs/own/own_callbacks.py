"""A user's own Lightning callbacks."""

import time
from pathlib import Path

import pytorch_lightning as pl


class StepCounter(pl.Callback):
    def __init__(self, factor: int):
        self._factor, self._steps = factor, 0

    def on_train_batch_end(self, trainer, module, *_):
        self._steps += 1
        module.log("steps", float(self._factor * self._steps), on_epoch=True, on_step=False, reduce_fx="max")


class Hold(pl.Callback):
    """Waits before the fourth epoch, for as long as the file `hold` exists."""

    def on_train_epoch_start(self, trainer, module):
        while trainer.current_epoch == 3 and Path("hold").exists():
            time.sleep(0.05)
