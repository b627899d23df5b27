"""How many cores a job may keep busy."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_core_share = ContextVar("core_share", default=0)


def usable_cores() -> int:
    """Return how many cores may be kept busy: a job's share of them, or else all that the user and the system allow."""
    if share := _core_share.get():
        return share
    from joblib import cpu_count  # which a worker should not wait for

    limits = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"))
    return min([cpu_count(), *(int(limit) for limit in limits if limit.isdecimal() and int(limit))])


@contextmanager
def core_share(cores: int) -> Iterator[None]:
    """Make `usable_cores` give a job's share of the machine within the block."""
    token = _core_share.set(cores)
    try:
        yield
    finally:
        _core_share.reset(token)
