"""The config groups `trainer` and `callbacks`, which a job passes on to Lightning."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from pydantic import ConfigDict, TypeAdapter, ValidationError

from senseshift.encoder.device import Accelerator, Devices, Hardware, Precision
from senseshift.errors import InputError

#: The file in a run's folder into which Lightning writes a profiler's report.
PROFILE = "fit-profile.txt"

_ONE_DEVICE = "Each fit is small, and runs on one device. A job spreads its fits over the GPUs of trainer.devices."
_LOGGED = "Each job logs to its own MLflow run, once an epoch. Set tracking.uri or tracking.experiment."
_WEIGHTS = "A repeated command resumes by itself. For weights, set save_model=true."
_ONCE_AN_EPOCH = "The dev part chooses an epoch, so it is read once after each. Set model.epochs or model.batch_size."
#: The arguments of Lightning's `Trainer` that cannot work here, each with the reason. All others are passed on.
REFUSED = {
    "max_steps": "A fit trains for whole epochs. Set model.epochs.",
    "max_time": "A result would depend on the machine's speed. Set model.epochs, or callbacks=early_stopping.",
    "callbacks": "They are a group of their own, as in callbacks=early_stopping.",
    **dict.fromkeys(["val_check_interval", "check_val_every_n_epoch"], _ONCE_AN_EPOCH),
    **dict.fromkeys(["strategy", "num_nodes", "plugins", "sync_batchnorm", "use_distributed_sampler"], _ONE_DEVICE),
    **dict.fromkeys(["logger", "log_every_n_steps", "enable_autolog_hparams", "barebones"], _LOGGED),
    **dict.fromkeys(["enable_checkpointing", "model_registry"], _WEIGHTS),
    "default_root_dir": "A job writes to its own folder. Set hydra.run.dir.",
    "reload_dataloaders_every_n_epochs": "The protocol fixes each fit's examples, and each epoch shuffles them anew.",
}


@dataclass(frozen=True, init=False)
class TrainerSettings(Hardware):
    """The config group `trainer`: the hardware, and any further arguments of Lightning's `Trainer`.

    Example:
        >>> TrainerSettings(accelerator="cpu", gradient_clip_val=1).arguments
        {'gradient_clip_val': 1}
    """

    #: The further arguments, without those that have Lightning's default.
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __init__(
        self,
        accelerator: Accelerator = Hardware.accelerator,
        devices: Devices = Hardware.devices,
        precision: Precision = Hardware.precision,
        **arguments: Any,
    ) -> None:
        super().__init__(accelerator, devices, precision)
        checked = {name: _checked(name, value) for name, value in sorted(arguments.items())}
        changed = {name: value for name, value in checked.items() if not _is_default(name, value)}
        if "gradient_clip_algorithm" in changed and not changed.get("gradient_clip_val"):
            raise InputError("trainer.gradient_clip_algorithm does nothing alone. Add trainer.gradient_clip_val=1.")
        object.__setattr__(self, "arguments", changed)

    def with_precision(self, precision: Any) -> Self:
        """Return the same settings at another precision."""
        return type(self)(self.accelerator, self.devices, precision, **self.arguments)


@dataclass(frozen=True)
class Callbacks:
    """The config group `callbacks`: a user's Lightning callbacks."""

    #: A function that makes each callback, by its key, such as `callbacks.early_stopping`.
    #: Each fit needs its own callbacks, since a callback remembers the fit that it saw.
    makers: Mapping[str, Callable[[], Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Training:
    """The arguments and callbacks that a user adds to each Lightning fit of a job."""

    #: The arguments of Lightning's `Trainer` that differ from their defaults.
    arguments: Mapping[str, Any] = field(default_factory=dict)
    #: A function that makes each callback, by its key.
    callbacks: Mapping[str, Callable[[], Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, trainer: Hardware | None, callbacks: Callbacks | None) -> "Training":
        """Collect what a job's groups `trainer` and `callbacks` say. A job may lack either."""
        arguments = trainer.arguments if isinstance(trainer, TrainerSettings) else {}
        return cls(arguments, callbacks.makers if callbacks else {})

    def fingerprint(self) -> object:
        """Return what identifies a cached fit. The profiler is left out, since it needs to watch only one fit."""
        return {name: value for name, value in self.arguments.items() if name != "profiler"}, self.callbacks

    @property
    def is_watched(self) -> bool:
        """Tell whether a profiler, a progress bar or a summary shows the fits, which must then run one at a time."""
        return any(value and name.startswith(("profiler", "enable_")) for name, value in self.arguments.items())


def is_hardware_key(name: str) -> bool:
    """Tell whether a key of `trainer` names the hardware, which also matters to models that Lightning never sees."""
    return any(one.name == name for one in fields(Hardware))


@functools.cache
def lightning_arguments() -> dict[str, inspect.Parameter]:
    """Return the parameters of Lightning's `Trainer` that a user may set, besides the hardware's, by name."""
    from pytorch_lightning import Trainer

    parameters = inspect.signature(Trainer).parameters
    return {name: one for name, one in parameters.items() if name not in REFUSED and not is_hardware_key(name)}


def cut_short_by(arguments: Mapping[str, Any]) -> list[str]:
    """Return the keys of `trainer` that keep a job from seeing all its data, so that its figures are no result."""
    return [f"trainer.{name}" for name, value in sorted(arguments.items()) if _cuts_short(name, value)]


def _cuts_short(name: str, value: object) -> bool:
    """Tell whether one argument of the `Trainer` leaves batches out."""
    if name.startswith("limit_"):
        # As in Lightning, a limit of 1 is one batch, and a limit of 1.0 is all of them.
        return value is not None and repr(value) != "1.0"
    return name in ("fast_dev_run", "overfit_batches") and bool(value)


def _is_default(name: str, value: object) -> bool:
    """Tell whether Lightning would do the same without this argument."""
    if name.startswith("limit_"):
        return not _cuts_short(name, value)
    return value == lightning_arguments()[name].default


def _checked(name: str, value: Any) -> Any:
    """Return an argument's value as the type that Lightning declares for it, or refuse it."""
    if name == "max_epochs":  # the runner has made it `model.epochs`, unless these settings were made by hand
        raise InputError("The number of epochs is a setting of the model. Give it as the model's `epochs`.")
    if name not in lightning_arguments():
        raise InputError(f"trainer.{name} is not supported. {REFUSED.get(name, 'Lightning has no such argument.')}")
    invalid = f"trainer.{name}={value} is not valid."
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    try:
        checked = TypeAdapter(lightning_arguments()[name].annotation, config=config).validate_python(value)
    except ValidationError as error:
        expected = dict.fromkeys(one["msg"].removeprefix("Input should be ") for one in error.errors())
        raise InputError(f"{invalid} Expected: {' or '.join(expected)}.") from error
    if isinstance(value, bool) and not isinstance(checked, bool):
        raise InputError(f"{invalid} Expected: a number.")
    # Lightning would take these numbers, and then ignore them or train on nothing.
    if isinstance(checked, int | float) and checked < 0 and name != "num_sanity_val_steps":
        raise InputError(f"{invalid} It cannot be negative.")
    if checked == 0 and name.endswith("_batches") and name not in ("limit_val_batches", "overfit_batches"):
        raise InputError(f"{invalid} It must be above 0.")
    return checked
