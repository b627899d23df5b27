"""Commands whose training is cached: python benchmarks/cached_sweep.py [OVERRIDE ...], with absolute paths."""

import sys
import tempfile
from pathlib import Path

from timing import time_command

from senseshift.terminal import print_table


def main() -> None:
    job = ["change", "model.engine=fast", *sys.argv[1:]]
    sweep = [*job, "-m", "model.dim=300,500", "threshold=mean_std,median"]
    commands = {
        "a four-job sweep, the first time": sweep,
        "again: all four runs are reused": sweep,
        "again with force=true: four new runs on cached embeddings": [*sweep, "force=true"],
        "one job with another threshold": [*job, "threshold=gamma"],
        "senseshift --help": ["--help"],
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = [[name, time_command(Path(folder), *arguments)] for name, arguments in commands.items()]
    print_table("Cached commands", ["", "seconds"], rows)


if __name__ == "__main__":
    main()
