"""Train periods in threads. The kernels release the GIL, and no worker process can outlive the job."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()


def side_by_side(function: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    if threads < 2 or len(items) < 2:
        return [function(item) for item in items]
    stop = threading.Event()
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_thread, "stop", stop)) as pool:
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


def stop_if_cancelled() -> None:
    """Signals reach only the main thread, so long loops in the others call this between steps."""
    if hasattr(_thread, "stop") and _thread.stop.is_set():
        raise CancelledError
