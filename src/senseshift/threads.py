"""Train periods in threads. The kernels release the GIL, and no worker process can outlive the job."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


def in_threads(function: Callable[[Item], Answer], items: Sequence[Item], threads: int) -> list[Answer]:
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
    """For BLAS and OpenMP. Only loaded libraries can be told, and scikit-learn loads its own and SciPy's."""
    import sklearn  # noqa: F401
    from threadpoolctl import threadpool_limits

    return threadpool_limits(threads)


def stop_if_cancelled() -> None:
    """Signals reach only the main thread, so long loops in the others call this between steps."""
    if (stop := _stop.get()) and stop.is_set():
        raise CancelledError
