"""A job's share of the machine."""

import ctypes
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

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class Sharing:
    """How a command's jobs divide a machine."""

    #: The most jobs that may run on one machine at once; None for one per core.
    at_once: int | None = 1
    jobs: int = 1
    #: The user's OMP_NUM_THREADS. It is read before launching, because launchers overwrite it in their workers.
    most_threads: int | None = None

    @classmethod
    def under(cls, launcher: DictConfig | None, jobs: int) -> "Sharing":
        kind = launcher._target_.rpartition(".")[2] if launcher else "BasicLauncher"
        # SLURM gives each job cores of its own.
        at_once = 1 if kind in ("BasicLauncher", "SlurmLauncher") else None
        if launcher and (workers := launcher.get("n_jobs")):
            at_once = workers if workers > 0 else max(cpu_count() + 1 + workers, 1)
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return cls(at_once, jobs, int(limit) if limit.isdecimal() else None)

    @contextmanager
    def take_slot(self, locks: Path) -> Iterator[tuple[int, int]]:
        """The job's slot and its number of threads. Waits while all of the machine's slots are taken."""
        cores = min(cpu_count(), int(os.environ.get("SLURM_CPUS_PER_TASK", 0)) or cpu_count())
        slots = min(self.at_once or cores, self.jobs)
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


def keep_freed_memory() -> None:
    """glibc returns each large tensor to the system, and faulting it in again can halve torch's speed on a CPU."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
