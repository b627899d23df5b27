"""Turning Ctrl-C and SIGTERM into one exception, which no library mistakes for a clean exit."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# `make` and `timeout` pass a signal on, so one key press may arrive twice.
_SAME_PRESS_SECONDS = 2


class Interrupted(BaseException):
    """Raised when the process gets Ctrl-C or SIGTERM. `exit_code` is what a shell would report for that signal."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_code = 128 + number


#: The exceptions that mean that the user or the system asked the command to stop.
INTERRUPTS = (Interrupted, KeyboardInterrupt)


@contextmanager
def interruptible() -> Iterator[None]:
    """Make Ctrl-C and SIGTERM raise `Interrupted` inside the block. A later signal gives up on tidying, and exits."""
    first_press: list[float] = []

    def handle(number: int, frame: object) -> None:
        if not first_press:
            first_press.append(time.monotonic())
            raise Interrupted(number)
        if time.monotonic() - first_press[0] > _SAME_PRESS_SECONDS:
            os._exit(128 + number)

    def send_again(ignored: Any) -> None:
        """Repeat a signal whose exception landed in a finaliser, where Python drops it and the job would go on."""
        if not isinstance(ignored.exc_value, Interrupted):
            hook(ignored)
            return
        first_press.clear()
        threading.Timer(0.05, os.kill, (os.getpid(), ignored.exc_value.exit_code - 128)).start()

    hook = sys.unraisablehook
    sys.unraisablehook = send_again
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        sys.unraisablehook = hook
        for number, handler in before.items():
            signal.signal(number, handler)
