"""What the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

#: With these variables, torch computes as on a CPU that has nothing newer than AVX2.
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


class Cost(NamedTuple):
    """The time and the memory that a process took."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def seconds(work: Callable[[], object]) -> float:
    """Call a function, and return how long it took."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_command(folder: Path, *arguments: str) -> float:
    """Return the seconds that a whole `senseshift` command takes in a new process, tracking included."""
    return measure(folder, "-m", "senseshift", *arguments).seconds


def measure(folder: Path, *arguments: str, **variables: str) -> Cost:
    """Run Python with these arguments in a folder, with further environment variables, and return what it cost."""
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"} | variables
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, stdout=output, stderr=output
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        if child.returncode:
            output.seek(0)
            sys.exit(output.read())
    return Cost(elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
