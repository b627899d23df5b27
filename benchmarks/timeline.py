"""`timeline` on large synthetic tables, beside the last release: python benchmarks/timeline.py [SHRINK]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import measure

from senseshift.terminal import print_table


def synthetic_uses(uses: int, words: int, seed: int = 0) -> pd.DataFrame:
    """Each word has three senses. The third is new in every fifth word, and a context tells the sense 4 times in 5."""
    rng = np.random.default_rng(seed)
    word, document = rng.integers(words, size=uses), rng.integers(5000, size=uses)
    year = 1800 + document // 25
    sense = rng.integers(np.where((word % 5 == 0) & (year < 1900), 2, 3))
    topic = np.where(rng.random(uses) < 0.7, sense, rng.integers(3, size=uses))
    contexts = np.array([" ".join(f"t{n % 3}x{x}" for x in rng.integers(10, 30, size=7)) for n in range(3000)], object)
    left, right = (contexts[3 * rng.integers(1000, size=uses) + topic] for _ in range(2))
    lemma = np.array([f"word{number:04}" for number in range(words)], object)[word]
    columns = {"id": np.arange(uses), "lemma": lemma, "sense": np.array(["one", "two", "three"], object)[sense]}
    columns |= {"text": left + " " + lemma + " " + right, "start": 42, "end": 50, "document": document, "year": year}
    return pd.DataFrame(columns)
