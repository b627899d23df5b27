"""What the groups `trainer` and `callbacks` pass on to Lightning. Reading them does not import it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from senseshift.encoder.device import Hardware
from senseshift.errors import InputError

#: As in Lightning, a whole number counts batches, and 0.5 is half of them.
_Batches = PositiveInt | Annotated[float, Field(gt=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class TrainerSettings(Hardware):
    """The group `trainer`: the hardware, and further arguments of Lightning's `Trainer` with its defaults."""

    gradient_clip_val: NonNegativeFloat | None = None
    gradient_clip_algorithm: Literal["norm", "value"] | None = None
    accumulate_grad_batches: PositiveInt = 1
    min_epochs: NonNegativeInt | None = None
    min_steps: NonNegativeInt | None = None
    deterministic: bool | Literal["warn"] | None = None
    benchmark: bool | None = None

    fast_dev_run: bool | NonNegativeInt = False
    overfit_batches: Literal[0] | _Batches = 0
    limit_train_batches: _Batches | None = None
    limit_val_batches: Literal[0] | _Batches | None = None
    limit_test_batches: _Batches | None = None
    limit_predict_batches: _Batches | None = None

    profiler: Literal["simple", "advanced", "pytorch"] | None = None
    detect_anomaly: bool = False
    num_sanity_val_steps: Annotated[int, Field(ge=-1)] = 0
    enable_progress_bar: bool = False
    enable_model_summary: bool = False
    inference_mode: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gradient_clip_algorithm and not self.gradient_clip_val:
            raise InputError("trainer.gradient_clip_algorithm does nothing alone. Add trainer.gradient_clip_val=1.")


#: The keys of `trainer` that matter only to a model which Lightning trains.
ARGUMENTS = frozenset({one.name for one in fields(TrainerSettings)} - {one.name for one in fields(Hardware)})
#: These watch a fit, and leave its result as it is.
WATCHING = frozenset(
    {
        "profiler",
        "detect_anomaly",
        "num_sanity_val_steps",
        "enable_progress_bar",
        "enable_model_summary",
        "inference_mode",
    }
)
_SHORTENING = frozenset({"fast_dev_run", "overfit_batches", *(name for name in ARGUMENTS if name.startswith("limit_"))})

#: Where Lightning writes a profiler's report, in the run's folder.
PROFILE = "fit-profile.txt"

_ONE_DEVICE = "Each fit is small, and runs on one device. A job spreads its fits over the GPUs of trainer.devices."
_LOGGED = "Each job logs to its own MLflow run, once an epoch. Set tracking.uri or tracking.experiment."
_WEIGHTS = "A repeated command resumes by itself. For weights, set save_model=true."
_ONCE_AN_EPOCH = "The dev part chooses an epoch, so it is read once after each. Set model.epochs or model.batch_size."
#: Why each of the `Trainer`'s other arguments is not a setting.
REFUSED = {
    **dict.fromkeys(["max_epochs", "max_steps"], "The length of training is the model's. Set model.epochs."),
    "max_time": "A result would depend on the machine's speed. Set model.epochs, or callbacks=early_stopping.",
    "callbacks": "They are a group of their own, as in callbacks=early_stopping.",
    **dict.fromkeys(["val_check_interval", "check_val_every_n_epoch"], _ONCE_AN_EPOCH),
    **dict.fromkeys(["strategy", "num_nodes", "plugins", "sync_batchnorm", "use_distributed_sampler"], _ONE_DEVICE),
    **dict.fromkeys(["logger", "log_every_n_steps", "enable_autolog_hparams", "barebones"], _LOGGED),
    **dict.fromkeys(["enable_checkpointing", "model_registry"], _WEIGHTS),
    "default_root_dir": "A job writes to its own folder. Set hydra.run.dir.",
    "reload_dataloaders_every_n_epochs": "The protocol fixes each fit's examples, and each epoch shuffles them anew.",
}


@dataclass(frozen=True)
class Callbacks:
    """The group `callbacks`."""

    #: By key, such as callbacks.early_stopping. Each fit makes its own, since a callback remembers the fit that it saw.
    makers: Mapping[str, Callable[[], Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Training:
    """What a user adds to each Lightning fit of a job."""

    #: Only those that differ from their defaults.
    arguments: Mapping[str, Any] = field(default_factory=dict)
    callbacks: Mapping[str, Callable[[], Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, trainer: Hardware | None, callbacks: Callbacks | None) -> "Training":
        return cls(_unusual(vars(trainer) if trainer else {}), callbacks.makers if callbacks else {})

    def fingerprint(self) -> object:
        return {name: value for name, value in self.arguments.items() if name not in WATCHING}, self.callbacks


def cut_short_by(arguments: Mapping[str, Any]) -> list[str]:
    """The keys of `trainer` that make a job a trial."""
    return [f"trainer.{name}" for name in _unusual(arguments) if name in _SHORTENING]


def _unusual(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A limit of 1 is one batch, and of 1.0 all of them."""
    return {
        name: value
        for name, value in sorted(settings.items())
        if name in ARGUMENTS
        and value != getattr(TrainerSettings, name)
        and not (name.startswith("limit_") and repr(value) == "1.0")
    }
