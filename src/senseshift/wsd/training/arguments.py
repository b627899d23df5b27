"""A job's arguments and callbacks for Lightning, fitted to one of its many fits."""

from collections.abc import Callable
from typing import Any

from pytorch_lightning import profilers
from pytorch_lightning.loggers.logger import DummyLogger

from senseshift.encoder.training import PROFILE
from senseshift.wsd.model import Study
from senseshift.wsd.training.callbacks import Progress, needs_dev

_PROFILERS = {
    "simple": profilers.SimpleProfiler,
    "advanced": profilers.AdvancedProfiler,
    "pytorch": profilers.PyTorchProfiler,
}


def fit_arguments(
    study: Study, epochs: int, batches: tuple[int, int], on_step: Callable[[float], None], stop_after: int | None = None
) -> dict[str, Any]:
    """`batches` counts those of training and of dev. `stop_after` ends early, without shortening the schedule."""
    arguments, workspace = dict(study.training.arguments), study.workspace
    train, dev = batches
    for name, count in (("limit_train_batches", train), ("overfit_batches", train), ("limit_val_batches", dev)):
        if name in arguments:
            arguments[name] = _whole(arguments[name], count)
    if stop_after:
        arguments |= {"min_epochs": None, "min_steps": None}
    kind = arguments.pop("profiler", None)
    if kind and workspace.folder and not (workspace.folder / PROFILE).exists():
        arguments["profiler"] = _PROFILERS[kind](workspace.folder, "profile")
    own = [make() for make in study.training.callbacks.values()]
    if own:
        # Some, such as LearningRateMonitor, speak only when a logger would listen.
        arguments |= {"logger": DummyLogger(), "log_every_n_steps": 1}
    # A rare word may have no dev example, and a refit on all data has none.
    callbacks = [callback for callback in own if dev or not needs_dev(callback)]
    callbacks.append(Progress(on_step, workspace.on_epoch, stop_after or epochs))
    return arguments | {"max_epochs": epochs, "callbacks": callbacks}


def predict_arguments(study: Study, batches: int) -> dict[str, Any]:
    """Testing is predicting here, so both limits apply."""
    given = study.training.arguments
    limits = [_whole(given[name], batches) for name in ("limit_test_batches", "limit_predict_batches") if name in given]
    return {"limit_predict_batches": min(limits, default=None)}


def _whole(limit: float, batches: int) -> int:
    """Lightning refuses a share that leaves a small word no batch."""
    return max(int(limit * batches), 1) if isinstance(limit, float) and limit else int(limit)
