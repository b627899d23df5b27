"""`measure=neighbourhood` on synthetic vectors, beside the last release: python benchmarks/neighbourhood.py"""

import tempfile
from pathlib import Path

from timing import measure

from senseshift.terminal import print_table

_SCORE = """
import numpy as np
from threadpoolctl import threadpool_limits
from senseshift.change import measures

score = {measure}

rng = np.random.default_rng(0)
old = rng.standard_normal(({words}, 300), np.float32)
with threadpool_limits(1):
    score(old, old + rng.standard_normal(old.shape, np.float32))
"""


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for words in (3000, 30_000):
            released = _SCORE.format(words=words, measure="lambda old, new: measures.neighbourhood(old, new, k=25)")
            current = _SCORE.format(words=words, measure="measures.Neighbourhood(k=25)")
            old = measure(Path(folder), "-c", released, released=True)
            new = measure(Path(folder), "-c", current, released=False)
            times = old.cpu_seconds, new.cpu_seconds, old.cpu_seconds / new.cpu_seconds
            rows.append([words, *times, round(old.peak_megabytes), round(new.peak_megabytes)])
    header = ["words", "released, CPU s", "now", "ratio", "released, MB", "now"]
    print_table("Neighbourhoods of synthetic vectors, with 300 dimensions", header, rows)


if __name__ == "__main__":
    main()
