"""What the benchmarks share."""

import compileall
import functools
import io
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from senseshift.corpus.index import Index

RELEASED = "2aff21c"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_command(folder: Path, *arguments: str) -> float:
    """A whole `senseshift` command in a new process, tracking included."""
    return measure(folder, "-m", "senseshift", *arguments).seconds


def measure(folder: Path, *arguments: str, released: bool = False) -> Cost:
    """Run Python with these arguments. With `released`, it finds the last release of senseshift instead of this one."""
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
    if released:
        environment["PYTHONPATH"] = _released_source().name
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


@functools.cache
def _released_source() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    for tree, place in (("src/senseshift", "senseshift"), ("conf", "senseshift/conf")):
        command = ["git", "archive", "--format=zip", f"{RELEASED}:{tree}"]
        archive = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=True).stdout
        zipfile.ZipFile(io.BytesIO(archive)).extractall(Path(folder.name, place))
    compileall.compile_dir(folder.name, quiet=1)
    return folder


def write_sentences(index: Index, file: Path) -> str:
    """One sentence a line, as gensim's `corpus_file` mode needs."""
    with file.open("w", encoding="utf-8") as lines:
        for start, end in zip(index.bounds, index.bounds[1:], strict=False):
            lines.write(" ".join(index.words[token] for token in index.tokens[start:end]) + "\n")
    return str(file)
