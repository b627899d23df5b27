"""What the runner and the reports ask of a task. They know nothing else about one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

import pandas as pd

from senseshift.errors import InputError
from senseshift.summary import Summary
from senseshift.workspace import Workspace

#: The most rows of one table that a page or the terminal shows.
SHOWN_ROWS = 200


@dataclass(frozen=True)
class Checks:
    """What a look at the data found, before any training."""

    #: Tables that describe the data, by title.
    tables: Mapping[str, pd.DataFrame]
    #: Remarks on the data that do not stop the job.
    notes: tuple[str, ...]
    #: Why the job cannot run on this data, or None if it can.
    fault: str | None = None
    #: Why the job's figures are no result, if it is cut short on purpose. It heads the job's page.
    trial: str = ""


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a job found. Each task adds what its report shows."""

    metrics: dict[str, float]
    #: A digest of how the data was split or altered. Runs are paired only where it is the same.
    folds: str = ""
    #: Further tags for the job's run.
    tags: Mapping[str, str] = field(default_factory=dict)
    #: A function that writes the job's model into a folder, or None if the job saves none.
    save: Callable[[Path], None] | None = None


class Model:
    """The base of every task's models, which are the options of the config group `model`."""

    #: The config groups that the model uses besides its own. The others are dropped from its jobs.
    uses: ClassVar[tuple[str, ...]] = ()

    @cached_property
    def pretrained(self) -> object:
        """The pretrained thing that the model loads by name, such as an `Encoder`, or None.

        The model's job runs again when that changes.
        """
        return None


class Job:
    """The base of each task's job, which can check its data and compute its result.

    A subclass is a dataclass whose fields are the config's groups and settings. A field whose default is None is filled
    only for a model that lists it in `uses`.
    """

    dataset: "Dataset"

    def check(self, workspace: Workspace) -> Checks:
        """Look at the data without training, and return tables that describe it and any fault that would stop
        `execute`.
        """
        raise NotImplementedError

    def execute(self, workspace: Workspace) -> Result:
        """Do the job's work, and return what it found."""
        raise NotImplementedError

    def objective(self, workspace: Workspace) -> str:
        """Return the name of a metric that sees no test data, for a search to raise. Refuse a job that has none."""
        raise InputError("This task has no metric for a search to go by. List the values under the basic sweeper.")

    @staticmethod
    def objective_among(metrics: Mapping[str, float]) -> str | None:
        """Name the objective, if a finished job's metrics show that it had no test data. Any sweep goes by it then."""
        return None

    def pretrained(self) -> object:
        """Return what the job's model loads by name, which is part of the job's identity, or None."""
        return None

    def device(self, slot: int) -> str:
        """Return the name of the device that the job computes on, given its slot among the machine's jobs."""
        return "cpu"

    def precision(self) -> str | None:
        """Return the name of the numeric precision that the job computes in, or None if it has no such setting."""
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
        """Return what the job's model loads by name, or None."""
        return self.model.pretrained

    def device(self, slot: int) -> str:
        """Return the name of the trainer's device for this slot. A model without a trainer computes on the CPU."""
        return self.trainer.name(slot) if self.trainer else "cpu"

    def precision(self) -> str | None:
        """Return the name of the trainer's precision, or None for a model without a trainer."""
        return self.trainer.precision_name if self.trainer else None


class Dataset(Protocol):
    """What the runner needs of any dataset that a reader returns."""

    @property
    def name(self) -> str:
        """The name by which pages and MLflow call the dataset."""

    @property
    def files(self) -> Sequence[Path]:
        """The files that the dataset was read from."""

    @property
    def digest(self) -> str:
        """A digest of the content alone, whatever the files are called and whichever code read them."""


@dataclass(frozen=True)
class Metric:
    """How a metric is shown."""

    #: The title of its column. By default the metric's name is shown.
    heading: str = ""
    #: The most prominent place that shows it. In order, they are a comparison's plot, its table, a sweep's summary
    #: and a job's summary, and each later place shows it too.
    place: Literal["plot", "table", "sweep", "job"] = "plot"
    #: The factor by which it is multiplied when shown, such as 100 for a percentage.
    scale: int = 1
    format: str = ".3f"
    #: A value that calls for no remark. A table leaves the metric out if all its rows have that.
    usual: float | None = None
    #: A sentence to stand under a table that shows the metric.
    note: str = ""
    #: None if neither end is better, as with a threshold's value. No row is then called best in it.
    higher_is_better: bool | None = True
    #: Whether a table shows it only where rows that met the same data differ in it.
    if_varied: bool = False


@dataclass(frozen=True)
class Outcomes:
    """A run's file with a row for each item that it answered, by which runs are tested in pairs."""

    file: str
    #: The columns that together name an item.
    item: list[str]
    #: The column of what was held out as a whole, such as a document.
    unit: str
    #: The metric that is the mean of the column `correct`, or "" if the file has no such column.
    accuracy: str
    #: What the reader calls the items, a unit, and what `Result.folds` stands for.
    items_are: str
    unit_is: str
    folds_are: str
    #: Whether a comparison also gives a chi-square test.
    chi_square: bool = False
    #: The metrics that judge the column `score` as a ranking, each with its column of gold.
    rankings: Mapping[str, str] = field(default_factory=dict)
    #: The metrics that are the mean of a column of their own name.
    means: Sequence[str] = ()
    #: The column of binary gold from which, with `correct`, the metric `f1` follows, if there is one.
    f1_gold: str = ""
    #: The setting that says how often a run divides its items anew, and so tests them again.
    trials_setting: str = ""

    @property
    def by_word(self) -> dict[str, tuple[str, str]]:
        """The metrics that are tested by swapping two runs' answers for a word, with their gold and answer columns."""
        columns = {name: (gold, "score") for name, gold in self.rankings.items()}
        columns |= {name: (name, name) for name in self.means}
        return (columns | {"f1": (self.f1_gold, "correct")}) if self.f1_gold else columns


@dataclass(frozen=True)
class Baseline:
    """A method that knows nothing, as a run records it beside its own results."""

    #: Its figures, under the names of the model's metrics that they stand beside.
    metrics: dict[str, float]
    #: The run's outcomes with the baseline's own `correct`, if they tell it.
    outcomes: pd.DataFrame | None


@dataclass(frozen=True)
class Task:
    """A command that Hydra composes, and how its runs are shown."""

    title: str
    job: type[Job]
    #: A function that writes a result's files, given the result, the checks, the settings, the command and a folder.
    write: Callable[..., None]
    #: How to show each metric, by name.
    metrics: Mapping[str, Metric]
    #: The columns of its tables that hold text, even such as 1.2410 or null, each as `column` or `table.column`.
    text_columns: Sequence[str]
    #: Where a run lists its right and wrong answers, or None if its runs cannot be tested in pairs.
    outcomes: Outcomes | None = None
    #: A function that returns a run's baselines by name, given its metrics and its outcomes.
    baselines: Callable[[Mapping[str, float], pd.DataFrame | None], dict[str, Baseline]] = lambda metrics, outcomes: {}
    #: A function that returns a result's verdict, and what the terminal shows of it.
    summarise: Callable[[Any], Summary] = lambda result: Summary()
    #: A function that returns what the terminal suggests doing next, given a job's settings, command and folder.
    #: It is apart from the summary, which is stored with the run and reused in other folders.
    next_step: Callable[[Mapping[str, str], str, Path], str] = lambda settings, command, folder: ""
    #: Notes to stand under a table in which a row has a certain option, by "group=option".
    option_notes: Mapping[str, str] = field(default_factory=dict)
    #: The setting that limits the training data. Each size has its own baselines, and several make a learning curve.
    size_setting: str = ""

    def shown(self, places: Iterable[str], runs: Sequence[Mapping[str, float]]) -> dict[str, Metric]:
        """Return the metrics of these places that at least one of the runs has, at other than their usual value."""
        return {
            name: metric
            for name, metric in self.metrics.items()
            if metric.place in places and any(run.get(name, metric.usual) != metric.usual for run in runs)
        }
