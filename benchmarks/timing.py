"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from senseshift.index.index import Index


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_command(folder: Path, *arguments: str) -> float:
    """A whole `senseshift` command in a new process, tracking included."""
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}

    def run() -> None:
        command = [sys.executable, "-m", "senseshift", *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)

    return seconds(run)


def write_sentences(index: Index, file: Path) -> str:
    """One sentence a line, as gensim's `corpus_file` mode needs."""
    with file.open("w", encoding="utf-8") as lines:
        for start, end in zip(index.bounds, index.bounds[1:], strict=False):
            lines.write(" ".join(index.words[token] for token in index.tokens[start:end]) + "\n")
    return str(file)
