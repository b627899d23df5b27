"""`measure=neighbourhood` on synthetic vectors, beside the last release: python benchmarks/neighbourhood.py"""

import tempfile
from pathlib import Path

from timing import measure

from senseshift.terminal import print_table

_SCORE = """
import numpy as np
from threadpoolctl import threadpool_limits
from senseshift.change.measures import neighbourhood

rng = np.random.default_rng(0)
old = rng.standard_normal(({words}, 300), np.float32)
with threadpool_limits(1):
    neighbourhood(old, old + rng.standard_normal(old.shape, np.float32), k=25)
"""


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for words in (3000, 30_000):
            old, new = (measure(Path(folder), "-c", _SCORE.format(words=words), released=one) for one in (True, False))
            times = old.cpu_seconds, new.cpu_seconds, old.cpu_seconds / new.cpu_seconds
            rows.append([words, *times, round(old.peak_megabytes), round(new.peak_megabytes)])
    header = ["words", "released, CPU s", "now", "ratio", "released, MB", "now"]
    print_table("Neighbourhoods of synthetic vectors, with 300 dimensions", header, rows)


if __name__ == "__main__":
    main()
