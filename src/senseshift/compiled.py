"""Compiles loops with numba. It is slow to import, so modules that use it are imported only where they are needed."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a function with numba so that threads can run it side by side, and keep the code on disk if it can."""
    try:
        return njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # numba finds no folder that it may write to, so each process compiles anew
        return njit(nogil=True, error_model="numpy")(function)
