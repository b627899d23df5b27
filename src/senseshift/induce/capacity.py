"""Checks that a word's uses can be clustered in this machine's memory. Clustering holds every pair of them."""

import math
import sys
from collections.abc import Mapping, Sized

import psutil
from rich.filesize import decimal

from senseshift.errors import InputError
from senseshift.induce.clustering import AffinityPropagation, Clustering
from senseshift.memory import group_limits

#: The peak of memory while a word's n uses are clustered, divided by n².
_BYTES_A_PAIR = 40
#: The same peak for affinity propagation, which holds more tables.
_BYTES_A_PAIR_IN_PROPAGATION = 80


def bytes_needed(uses: int, clustering: Clustering) -> int:
    """Estimate how many bytes it takes to cluster a word with so many uses."""
    return uses**2 * (_BYTES_A_PAIR_IN_PROPAGATION if isinstance(clustering, AffinityPropagation) else _BYTES_A_PAIR)


def require_memory(words: Mapping[str, Sized], clustering: Clustering) -> None:
    """Refuse a sample whose largest word cannot be clustered in the memory that is free."""
    word = max(words, key=lambda word: len(words[word]))
    uses = len(words[word])
    needed = bytes_needed(uses, clustering)
    free = free_bytes()
    if needed > free:
        # With half of the memory, so that the encoder has room too.
        fitting = math.isqrt(free // 2 // bytes_needed(1, clustering))
        raise InputError(
            f"Clustering {uses:,} uses of {word} needs about {decimal(needed)} of memory, and {decimal(free)} are "
            f"free. Set max_uses={fitting} or less."
        )


def free_bytes() -> int:
    """Return how many more bytes this process may take, within the limits of a container, a batch job and `ulimit`."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in group_limits())]
    if sys.platform == "linux":
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - used.vms)
    return max(min(room), 0)
