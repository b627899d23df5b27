"""`measure=neighbourhood` on synthetic vectors: python benchmarks/neighbourhood.py"""

import tempfile
from pathlib import Path

from timing import measure

from senseshift.terminal import print_table

_SCORE = """
import numpy as np
from threadpoolctl import threadpool_limits
from senseshift.change import measures

score = measures.Neighbourhood(k=25)

rng = np.random.default_rng(0)
old = rng.standard_normal(({words}, 300), np.float32)
with threadpool_limits(1):
    score(old, old + rng.standard_normal(old.shape, np.float32))
"""


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for words in (3000, 30_000):
            rows.append([words, *measure(Path(folder), "-c", _SCORE.format(words=words))])
    header = ["words", "seconds", "CPU seconds", "MB"]
    print_table("Neighbourhoods of synthetic vectors, with 300 dimensions", header, rows)


if __name__ == "__main__":
    main()
