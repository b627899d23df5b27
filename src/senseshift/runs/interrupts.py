"""Ctrl-C and SIGTERM as one exception, which no library turns into a clean exit."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# `make` and `timeout` pass a signal on, so one key press may arrive twice.
_SAME_PRESS_SECONDS = 2


class Interrupted(BaseException):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_code = 128 + number


INTERRUPTS = (Interrupted, KeyboardInterrupt)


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

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
