"""What the runner and the reports ask of a task. They know nothing else about one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

import pandas as pd

from senseshift.errors import InputError
from senseshift.workspace import Workspace

#: Of one table, in a page or the terminal.
SHOWN_ROWS = 200


@dataclass(frozen=True)
class Checks:
    """What a look at the data found, before any training."""

    #: By title.
    tables: Mapping[str, pd.DataFrame]
    notes: tuple[str, ...]
    #: Why the job cannot run on this data.
    fault: str | None = None
    #: Why the job's figures are no result. It heads the job's page.
    trial: str = ""


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a job found. Each task adds what its report shows."""

    metrics: dict[str, float]
    #: A digest of how the data was split or altered. Runs are paired only where it is the same.
    folds: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    #: Writes a model into a folder, if the job keeps one.
    save: Callable[[Path], None] | None = None


class Model:
    """An option of the group `model`."""

    #: The config groups that the model uses besides its own. The others are dropped from its jobs.
    uses: ClassVar[tuple[str, ...]] = ()
    #: The keys of `trainer` that it honours besides the hardware's. The others are dropped too.
    trainer_arguments: ClassVar[frozenset[str]] = frozenset()

    @cached_property
    def pretrained(self) -> object:
        """What it loads by name, such as an `Encoder`. Its job runs again when that changes."""
        return None


class Job:
    """A dataclass whose fields are the config's groups and settings. A model asks for those with a default."""

    dataset: "Dataset"

    def check(self, workspace: Workspace) -> Checks:
        """Find whatever would stop `execute`, without training."""
        raise NotImplementedError

    def execute(self, workspace: Workspace) -> Result:
        raise NotImplementedError

    def objective(self, workspace: Workspace) -> str:
        """The metric that a search may raise, which sees no test data. Refuses a job that has none."""
        raise InputError("This task has no metric for a search to go by. List the values under the basic sweeper.")

    @staticmethod
    def objective_among(metrics: Mapping[str, float]) -> str | None:
        """Name the objective, if a finished job's metrics show that it had no test data. Any sweep goes by it then."""
        return None

    def pretrained(self) -> object:
        return None

    def device(self, slot: int) -> str:
        return "cpu"

    def precision(self) -> str | None:
        return None


class ModelJob(Job):
    """A job with the groups `model` and `trainer`."""

    model: Model
    trainer: Any

    def __post_init__(self) -> None:
        # From here on, the job's identity, its cache keys and its saved model see the precision that is used.
        if self.trainer:
            object.__setattr__(self, "trainer", self.trainer.suited_to(self.model.pretrained))

    def pretrained(self) -> object:
        return self.model.pretrained

    def device(self, slot: int) -> str:
        return self.trainer.name(slot) if self.trainer else "cpu"

    def precision(self) -> str | None:
        return self.trainer.precision_name if self.trainer else None


class Dataset(Protocol):
    """What a reader returns."""

    @property
    def name(self) -> str: ...
    @property
    def files(self) -> Sequence[Path]: ...
    @property
    def digest(self) -> str:
        """Of the content alone, whatever the files are called and whichever code read them."""


@dataclass(frozen=True)
class Metric:
    """How a metric is shown."""

    heading: str = ""
    #: Each place includes the next: a comparison's plot, its table, a sweep's summary, and a job's.
    place: Literal["plot", "table", "sweep", "job"] = "plot"
    scale: int = 1
    format: str = ".3f"
    #: A value that calls for no remark. A table leaves the metric out if all its rows have that.
    usual: float | None = None
    #: Stands under a table that shows the metric.
    note: str = ""
    higher_is_better: bool = True
    #: A table shows it only where rows that met the same data differ in it.
    if_varied: bool = False


@dataclass(frozen=True)
class Outcomes:
    """A run's file of right and wrong answers, with a column `correct`, by which runs are tested in pairs."""

    file: str
    #: The columns that name an item, and the column of what was held out as a whole.
    item: list[str]
    unit: str
    #: The metric that is the mean of `correct`.
    accuracy: str
    #: What the reader calls the items, a unit, and what `Result.folds` stands for.
    items_are: str
    unit_is: str
    folds_are: str
    chi_square: bool = False
    #: The metrics that judge the column `score` as a ranking, each with its column of gold.
    rankings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Baseline:
    """A method that knows nothing, as a run records it beside its own results."""

    #: Under the names of the model's metrics that they stand beside.
    metrics: dict[str, float]
    #: The run's outcomes with the baseline's own `correct`, if they tell it.
    outcomes: pd.DataFrame | None


@dataclass(frozen=True)
class Task:
    """A command that Hydra composes, and how its runs are shown."""

    title: str
    job: type[Job]
    #: Writes a result's tables, figures and page, given the checks, the settings, the command and a folder.
    write: Callable[..., None]
    metrics: Mapping[str, Metric]
    #: Of its tables, as `column` or `table.column`. In these, 1.2410 and null are text.
    text_columns: Sequence[str]
    #: None if its runs cannot be compared.
    outcomes: Outcomes | None = None
    #: By name, from a run's metrics and outcomes.
    baselines: Callable[[Mapping[str, float], pd.DataFrame | None], dict[str, Baseline]] = lambda metrics, outcomes: {}
    #: Prints what a job found, from its folder and settings.
    show: Callable[[Path, Mapping[str, str]], None] = lambda folder, settings: None
    #: By "group=option": notes under a table in which a row has that option.
    option_notes: Mapping[str, str] = field(default_factory=dict)
    #: The setting that limits the training data. Each size has its own baselines, and several make a learning curve.
    size_setting: str = ""

    def shown(self, places: Iterable[str], runs: Sequence[Mapping[str, float]]) -> dict[str, Metric]:
        """The metrics of these places that some run has, at other than their usual value."""
        return {
            name: metric
            for name, metric in self.metrics.items()
            if metric.place in places and any(run.get(name, metric.usual) != metric.usual for run in runs)
        }
