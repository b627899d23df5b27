"""Time and peak memory of reading and indexing tokenised text.

    python benchmarks/reading.py                  # 10 and 100 million words; needs 1 GB of temporary disk
    python benchmarks/reading.py --millions 1 4

The vocabulary is the same at every size, so time should grow with the size and memory should not.
The baseline only reads the same file and splits its lines.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from senseshift.corpus.selecting import index_periods

TARGET_WORDS_A_SECOND = 1_000_000
_SENTENCE = 20
_BATCH = 200_000

Result = TypeVar("Result")


@dataclass(frozen=True)
class Measurement:
    tokens: int
    types: int
    seconds: float
    imports_mb: float
    peak_mb: float


def write_corpus(path: Path, words: int, vocabulary: int) -> None:
    """Sentences of words drawn by Zipf's law."""
    import numpy as np

    generator = np.random.default_rng(0)
    spellings = np.array([f"{'wü'[rank % 10 == 0]}{rank}" for rank in range(vocabulary)], dtype=object)
    weights = 1 / np.arange(1, vocabulary + 1)
    with path.open("w", encoding="utf-8") as file:
        for done in range(0, words, _BATCH):
            batch = generator.choice(spellings, min(_BATCH, words - done), p=weights / weights.sum()).tolist()
            file.writelines(" ".join(batch[i : i + _SENTENCE]) + "\n" for i in range(0, len(batch), _SENTENCE))


def split_only(path: Path) -> float:
    start = time.perf_counter()
    with path.open(encoding="utf-8") as file:
        for line in file:
            line.split()
    return time.perf_counter() - start


def read_and_index(path: Path) -> Measurement:
    """As a first run does it, hashing the file and the new cache entry included."""
    from senseshift.cache import Cache
    from senseshift.data.corpus.documents import FileCorpus
    from senseshift.data.corpus.sentences import Layout

    imports_mb, start = _peak_mb(), time.perf_counter()
    index = index_periods(
        [FileCorpus(path.name, {path.name: path}, Layout("tokenised"))], Cache(path.parent / "cache")
    )[0]
    return Measurement(len(index.tokens), len(index.words), time.perf_counter() - start, imports_mb, _peak_mb())


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def in_fresh_process(function: Callable[..., Result], *arguments: object) -> Result:
    # A child inherits its parent's peak memory, so the parent does no work and imports nothing heavy.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="+", default=[10, 100], help="sizes of the corpora, in words")
    parser.add_argument("--vocabulary", type=int, default=200_000, help="words to draw from")
    options = parser.parse_args()

    print("| Words | Types | Seconds | Million words a second | Baseline's | Peak MB | MB after imports |")
    print("|---:" * 7 + "|", flush=True)
    speeds = []
    for millions in options.millions:
        words = round(millions * 1e6)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "corpus.txt"
            in_fresh_process(write_corpus, path, words, options.vocabulary)
            baseline = in_fresh_process(split_only, path)
            found = in_fresh_process(read_and_index, path)
        if found.tokens != words:
            raise RuntimeError(f"Wrote {words:,} words, but indexed {found.tokens:,}.")
        speeds.append(words / found.seconds)
        print(
            f"| {words:,} | {found.types:,} | {found.seconds:.1f} | {speeds[-1] / 1e6:.2f} | {millions / baseline:.2f} "
            f"| {found.peak_mb:.0f} | {found.imports_mb:.0f} |",
            flush=True,
        )
    met = min(speeds) >= TARGET_WORDS_A_SECOND
    print(f"\nThe target of {TARGET_WORDS_A_SECOND:,} words a second is {'met' if met else 'missed'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
