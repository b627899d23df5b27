"""What a job lends to the stages that it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from senseshift.cache import Cache


@dataclass(frozen=True)
class Workspace:
    """A job's cache, seed and share of the machine."""

    cache: Cache
    seed: int
    #: This job's share of the machine's cores.
    threads: int = 1
    #: This job's place among those that run side by side, which picks its first GPU.
    slot: int = 0
    #: Receives each finished training curve: its name, and one value per epoch.
    on_curve: Callable[[str, Sequence[float]], None] = lambda name, values: None
    #: Receives the figures of each epoch as it ends, by name.
    on_epoch: Callable[[Mapping[str, float]], None] = lambda figures: None
    #: A file that a stage leaves here becomes one of the run's.
    folder: Path | None = None
    #: How many jobs run side by side on this machine.
    slots: int = 1

    def quiet(self) -> "Workspace":
        """For work that leaves no curve or file in the run."""
        return Workspace(self.cache, self.seed, self.threads, self.slot, slots=self.slots)
