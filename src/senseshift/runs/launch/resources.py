"""Dividing a machine's cores among the jobs that run on it side by side."""

import itertools
import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from joblib import cpu_count
from omegaconf import DictConfig


@dataclass(frozen=True)
class Sharing:
    """How a command's jobs divide a machine."""

    #: The most jobs that may run on one machine at once, or None for one per core.
    at_once: int | None = 1
    #: How many jobs the command has.
    jobs: int = 1
    #: The user's OMP_NUM_THREADS. It is read before launching, because launchers overwrite it in their workers.
    most_threads: int | None = None

    @classmethod
    def under(cls, launcher: DictConfig | None, jobs: int) -> "Sharing":
        """Return how so many jobs share a machine under a launcher's config. A lone job has no launcher."""
        kind = launcher._target_.rpartition(".")[2] if launcher else "BasicLauncher"
        # SLURM gives each job cores of its own.
        at_once = 1 if kind in ("BasicLauncher", "SlurmLauncher") else None
        if launcher and (workers := launcher.get("n_jobs")):
            at_once = workers if workers > 0 else max(cpu_count() + 1 + workers, 1)
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return cls(at_once, jobs, int(limit) if limit.isdecimal() else None)

    def slots(self) -> int:
        """Return how many jobs run side by side on this machine."""
        return min(self.at_once or _cores(), self.jobs)

    @contextmanager
    def take_slot(self, locks: Path) -> Iterator[tuple[int, int]]:
        """Wait for one of the machine's slots, hold it for the block, and yield its number and the job's threads.

        The slots are lock files in the folder `locks`, which all of the command's workers share.
        """
        cores = _cores()
        slots = self.slots()
        threads = min(max(cores // slots, 1), self.most_threads or cores)
        if self.at_once == 1 or self.jobs == 1:
            yield 0, threads
            return
        for slot in itertools.cycle(range(slots)):
            try:
                held = FileLock(locks / f"{platform.node()}-{slot}.lock").acquire(timeout=0)
            except Timeout:
                time.sleep(0.5 / slots)
                continue
            with held:
                yield slot, threads
            return


def _cores() -> int:
    """Return how many cores this process may use."""
    return min(cpu_count(), int(os.environ.get("SLURM_CPUS_PER_TASK", 0)) or cpu_count())
