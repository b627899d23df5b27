"""Ctrl-C and SIGTERM as one exception, which no library turns into a clean exit."""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# `make` and `timeout` pass a signal on, so one key press may arrive twice.
_SAME_PRESS_SECONDS = 2


class Interrupted(BaseException):
    """Ctrl-C or SIGTERM."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_code = 128 + number


INTERRUPTS = (Interrupted, KeyboardInterrupt)


def is_requeue(error: BaseException) -> bool:
    """submitit puts a pre-empted job back in the queue by exiting from a signal handler."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error, SystemExit) and frames[-1].f_globals.get("__name__", "").startswith("submitit.")


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal raises `Interrupted`. A later one gives up on tidying, and exits at once."""
    first: list[float] = []

    def handle(number: int, frame: object) -> None:
        if not first:
            first.append(time.monotonic())
            raise Interrupted(number)
        if time.monotonic() - first[0] > _SAME_PRESS_SECONDS:
            os._exit(128 + number)

    def send_again(ignored: Any) -> None:
        """Python drops an exception that lands in a finaliser, and the job would go on."""
        if not isinstance(ignored.exc_value, Interrupted):
            hook(ignored)
            return
        first.clear()
        threading.Timer(0.05, os.kill, (os.getpid(), ignored.exc_value.exit_code - 128)).start()

    hook, sys.unraisablehook = sys.unraisablehook, send_again
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        sys.unraisablehook = hook
        for number, handler in before.items():
            signal.signal(number, handler)
