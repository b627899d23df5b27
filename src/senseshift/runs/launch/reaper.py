"""Ending a sweep's workers with its command, even one that was killed outright and could not tidy up."""

import os
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

_MARK = "SENSESHIFT_WORKER_OF"


@contextmanager
def reaped_workers() -> Iterator[None]:
    """Kill every process that was started inside the block when the block ends, or when this process dies.

    They inherit a mark in their environment. A watcher kills the marked ones when its pipe from this process closes.
    """
    mark = uuid.uuid4().hex
    silent = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, mark]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True):
        os.environ[_MARK] = mark
        # Otherwise Ray's workers write their title over their environment, and the mark with it.
        os.environ.setdefault("SPT_NOENV", "1")
        try:
            yield
        finally:
            del os.environ[_MARK]


def _marked(mark: str) -> list[psutil.Process]:
    """Return the processes that carry a mark, with all their children."""
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # A resource tracker ends by itself, after freeing the workers' semaphores.
            if process.environ().get(_MARK) == mark and "resource_tracker" not in " ".join(process.cmdline()):
                found |= {process, *process.children(recursive=True)}
    return list(found)


def _reap(mark: str) -> None:
    """Wait for the end of the standard input, and then kill the marked processes. The watcher runs this."""
    sys.stdin.read()
    # Again, in case one was starting another just then.
    for _ in range(5):
        if not (workers := _marked(mark)):
            return
        for worker in workers:
            with suppress(psutil.Error):
                worker.kill()
        psutil.wait_procs(workers, timeout=0.2)


if __name__ == "__main__":
    _reap(sys.argv[1])
