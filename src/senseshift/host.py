"""Changes to the state of the whole process, which `restoring` takes back for a program that only calls senseshift."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

#: For each thing that was changed, a function that puts it back as it first was.
_undo: dict[object, Callable[[], object]] = {}


def change(setter: Callable[..., object], value: object, current: object) -> None:
    """Call `setter(value)`, and remember to call `setter(current)` at the end of `restoring`."""
    _undo.setdefault(setter, partial(setter, current))
    setter(value)


def silence(*loggers: str) -> None:
    """Turn off the messages of the loggers with these names."""
    for logger in map(logging.getLogger, loggers):
        change(logger.setLevel, logging.CRITICAL, logger.level)


def add_to_path(folder: str) -> None:
    """Let Python import modules from a folder, after all those that it already looks in."""
    if folder not in sys.path:
        sys.path.append(folder)
        _undo[folder] = partial(sys.path.remove, folder)


@contextmanager
def restoring() -> Iterator[None]:
    """Take back, at the end of the block, the changes made through this module and all changes to the environment."""
    environment = dict(os.environ)
    earlier = _undo.copy()
    _undo.clear()
    try:
        yield
    finally:
        while _undo:
            _undo.popitem()[1]()
        _undo.update(earlier)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
