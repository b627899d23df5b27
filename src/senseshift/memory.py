"""This process's use of memory, and the room beside it."""

import ctypes
import mmap
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# The numbers of two of glibc's settings for `mallopt`.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
# A later task may need more than the one that is measured.
_HEADROOM = 1.5


def keep_freed_memory() -> None:
    """Make this process keep the memory that it frees, for good.

    glibc would return each large tensor to the system, and faulting it in again can halve torch's speed on a CPU.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def return_freed_memory() -> None:
    """Give the memory that has been freed back to the system, at the end of a stage that used much.

    glibc keeps what a thread has freed for that thread, so the next stage's memory would come on top of it.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def release_pages(array: object) -> None:
    """Unload what has been read of a memory-mapped file, given a read-only array that lies in it.

    Those pages would otherwise count as this process's memory until it ends. They are read again if they are needed.
    """
    while hasattr(array, "base"):
        array = array.base
    if isinstance(array, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        array.madvise(mmap.MADV_DONTNEED)


def room_for_processes(jobs: int) -> int:
    """Return how many processes of this one's size, itself included, fit in memory that `jobs` jobs share equally."""
    own = psutil.Process().memory_info().rss
    return int(min([psutil.virtual_memory().available + own, *group_limits()]) / jobs / (_HEADROOM * own))


def group_limits(root: Path = Path("/")) -> Iterator[int]:
    """Yield each limit in bytes that Linux's control groups set on this process, as under SLURM or in a container.

    psutil does not see them.
    """
    listing = root / "proc/self/cgroup"
    groups = root / "sys/fs/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        own = Path(line.split(":", 2)[2].lstrip("/"))
        for group in (own, *own.parents):
            for file in (groups / group / "memory.max", groups / "memory" / group / "memory.limit_in_bytes"):
                with suppress(OSError, ValueError):
                    yield int(file.read_text())
