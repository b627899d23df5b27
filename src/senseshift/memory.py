"""This process's use of memory, and the room beside it."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# A later task may need more than the one that is measured.
_HEADROOM = 1.5


def keep_freed_memory() -> None:
    """glibc returns each large tensor to the system, and faulting it in again can halve torch's speed on a CPU."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def room_for_processes(jobs: int) -> int:
    """How many of this one's size, itself included, fit in one job's share of the memory."""
    own = psutil.Process().memory_info().rss
    return int(min([psutil.virtual_memory().available + own, *group_limits()]) / jobs / (_HEADROOM * own))


def group_limits(root: Path = Path("/")) -> Iterator[int]:
    """The bytes that Linux's control groups allow, as under SLURM or in a container. psutil does not see them."""
    listing, groups = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        own = Path(line.split(":", 2)[2].lstrip("/"))
        for group in (own, *own.parents):
            for file in (groups / group / "memory.max", groups / "memory" / group / "memory.limit_in_bytes"):
                with suppress(OSError, ValueError):
                    yield int(file.read_text())
