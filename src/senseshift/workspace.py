"""What a job lends to the stages that it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from senseshift.cache import Cache


@dataclass(frozen=True)
class Workspace:
    """The cache, the seed and the share of the machine that a job lends to its models and other stages.

    The runner makes one for each job. To use a model outside a run, make your own.

    Example:
        workspace = Workspace(Cache(Path(".senseshift_cache")), seed=1)
    """

    cache: Cache
    seed: int
    #: How many threads the job may use, which is its share of the machine's cores.
    threads: int = 1
    #: This job's place among those that run side by side, which picks its first GPU.
    slot: int = 0
    #: A function that logs a finished training curve, given its name and one value for each epoch.
    on_curve: Callable[[str, Sequence[float]], None] = lambda name, values: None
    #: A function that logs the figures of an epoch as it ends, given by name.
    on_epoch: Callable[[Mapping[str, float]], None] = lambda figures: None
    #: The folder of the run's files. A file that a stage leaves here becomes one of them.
    folder: Path | None = None
    #: How many jobs run side by side on this machine.
    slots: int = 1

    def quiet(self) -> "Workspace":
        """Return the same workspace for work that is to leave no curve or file in the run."""
        return Workspace(self.cache, self.seed, self.threads, self.slot, slots=self.slots)
