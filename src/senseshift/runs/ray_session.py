"""Ray for the length of a sweep. Left to itself it takes over SIGTERM, and the sweep's runs would stay RUNNING."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from omegaconf import DictConfig, OmegaConf

from senseshift.runs.interrupts import Interrupted


@contextmanager
def ray_session(settings: DictConfig) -> Iterator[None]:
    """Call inside `interruptible`."""
    import ray

    received: list[int] = []

    def handle(number: int, frame: object) -> None:
        try:
            before[number](number, frame)
        except Interrupted:
            received.append(number)
            raise KeyboardInterrupt from None  # ray.get swallows other exceptions, and goes on waiting

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before: dict[int, Any] = {number: signal.getsignal(number) for number in numbers}
    is_ours = not ray.is_initialized()
    try:
        if is_ours:
            options: Any = OmegaConf.to_container(settings, resolve=True)
            ray.init(**{"include_dashboard": False, "logging_level": "error"} | options)
        for number in numbers:
            signal.signal(number, handle)
        yield
    except KeyboardInterrupt:
        raise Interrupted(received[0] if received else signal.SIGINT) from None
    finally:
        if is_ours:
            ray.shutdown()
        for number in numbers:
            signal.signal(number, before[number])
