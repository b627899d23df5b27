"""`measure=neighbourhood` on synthetic vectors, beside scikit-learn: python benchmarks/neighbourhood.py

The baseline finds each word's neighbours with `NearestNeighbors`, and compares their similarities word by word. Both
sides run on one thread, and their times include starting Python.
"""

import tempfile
from pathlib import Path

from timing import measure

from senseshift.terminal import print_table

_VECTORS = """
import numpy as np
rng = np.random.default_rng(0)
old = rng.standard_normal(({words}, 300), np.float32)
new = old + rng.standard_normal(old.shape, np.float32)
"""
_SENSESHIFT = """
from senseshift.change import measures
measures.Neighbourhood(k=25)(old, new)
"""
_SCIKIT_LEARN = """
from scipy.spatial.distance import cosine
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
old, new = normalize(old), normalize(new)
nearest = [NearestNeighbors(n_neighbors=25).fit(vectors).kneighbors(return_distance=False) for vectors in (old, new)]
for word, neighbours in enumerate(map(np.union1d, *nearest)):
    cosine(old[neighbours] @ old[word], new[neighbours] @ new[word])
"""


def main() -> None:
    """Time both at two sizes, and print a table."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for words in (3000, 30_000):
            ours, theirs = (
                measure(Path(folder), "-c", _VECTORS.format(words=words) + program, OMP_NUM_THREADS="1")
                for program in (_SENSESHIFT, _SCIKIT_LEARN)
            )
            rows.append([words, ours.seconds, ours.peak_megabytes, theirs.seconds, theirs.seconds / ours.seconds])
    header = ["words", "seconds", "MB", "scikit-learn, seconds", "ratio"]
    print_table("Neighbourhoods of synthetic vectors, with 300 dimensions", header, rows)


if __name__ == "__main__":
    main()
