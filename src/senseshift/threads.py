"""Runs work in threads, which suits kernels that release the GIL, and leaves no process behind."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


def in_threads(function: Callable[[Item], Answer], items: Sequence[Item], threads: int) -> list[Answer]:
    """Return the function's answer for each item, in order, computed in up to so many threads.

    After an error or an interruption, no further item starts, and `stop_if_cancelled` ends those that run.
    """
    if threads < 2 or len(items) < 2:
        return [function(item) for item in items]
    stop = threading.Event()
    with ThreadPoolExecutor(threads, initializer=_stop.set, initargs=(stop,)) as pool:
        futures = [pool.submit(function, item) for item in items]
        try:
            done, _ = wait(futures, return_when=FIRST_EXCEPTION)
            for future in done:
                future.result()
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def limited_threads(threads: int) -> AbstractContextManager[object]:
    """Return a context in which BLAS and OpenMP use at most so many threads."""
    # Only libraries that are loaded can be limited, and scikit-learn loads its own and SciPy's.
    import sklearn  # noqa: F401

    return threadpool_limits(threads)


def stop_if_cancelled() -> None:
    """Raise `CancelledError` in a thread of `in_threads` whose work was called off.

    Signals reach only the main thread, so long loops in the others call this between steps.
    """
    if (stop := _stop.get()) and stop.is_set():
        raise CancelledError
