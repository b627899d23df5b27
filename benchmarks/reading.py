"""Times the reading of synthetic corpora, and concordances of them, beside gensim's tokenizer and Dictionary.

    python benchmarks/reading.py
    python benchmarks/reading.py --millions 300 --cases books --folder corpora   # keeps the corpus for the next time
    python benchmarks/reading.py --against ../older/.venv/bin/python             # and another version of senseshift

Reading is `Corpus(path)` with an empty cache, without Python's start. The baseline gets the text with ElementTree or
csv, and counts its words. It keeps no sentences, places or text. It is timed on a million words, and scaled.

The concordances are whole commands. The first reads the corpus, the second repeats it, and the third asks for other
periods, other words and a pattern, and sorts the uses.
"""

import argparse
import csv
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from national_corpus import PERIODS, word, write_corpus


class Case(NamedTuple):
    """A shape of corpus."""

    kind: str
    #: The words of each document.
    length: int
    #: Its size, as a share of that which was asked for.
    share: float = 1


#: With a length of 0, two files hold all the text.
CASES = {
    "articles": Case("text", 500),
    "books": Case("text", 250_000),
    "halves": Case("text", 0),
    "table": Case("table", 500),
    "tei_articles": Case("tei", 500),
    "tei_books": Case("tei", 250_000),
    "tei_words": Case("tei_words", 50_000, 0.2),
}
_FIRST = [PERIODS, f"dataset.targets=[{word(20_000)},{word(21_000)}]"]
_OTHER = [
    "dataset.periods=[1800-1879,1880-1989]",
    f"dataset.targets=[{word(22_000)}|{word(23_000)},{word(24_000)}*]",
    "sort=left",
]
_BASELINE_WORDS = 1_000_000


class Reading(NamedTuple):
    """What reading a corpus took."""

    words: int
    seconds: float
    own_cpu_seconds: float
    workers_cpu_seconds: float
    #: The peaks of this process and of its largest worker, added up.
    megabytes: float


def read(path: Path) -> Reading:
    """Read and index a corpus as a first run does."""
    from senseshift import Corpus

    with tempfile.TemporaryDirectory() as cache:
        before = os.times()
        words = Corpus(path, cache_dir=cache).documents["tokens"].sum()
        user, system, workers_user, workers_system, seconds = (b - a for a, b in zip(before, os.times(), strict=True))
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return Reading(words, seconds, user + system, workers_user + workers_system, megabytes)


def baseline_speed(path: Path) -> float:
    """Return how many words a second gensim tokenises and counts."""
    from gensim.corpora import Dictionary
    from gensim.utils import tokenize

    dictionary = Dictionary()
    start = time.perf_counter()
    for text in _texts(path):
        dictionary.doc2bow(list(tokenize(text, lower=True)), allow_update=True)
        if dictionary.num_pos >= _BASELINE_WORDS:
            break
    return dictionary.num_pos / (time.perf_counter() - start)


def _texts(path: Path) -> Iterator[str]:
    """Yield a corpus's texts, and the longest in pieces."""
    if path.is_file():
        with path.open(encoding="utf-8", newline="") as table:
            yield from (row["text"] for row in csv.DictReader(table))
        return
    for file in sorted(path.iterdir()):
        if file.suffix == ".xml":
            yield "".join(ElementTree.parse(file).getroot()[1].itertext())
        else:
            with file.open(encoding="utf-8") as text:
                while lines := text.readlines(1 << 20):
                    yield "".join(lines)


def concordances(python: str, path: Path, *commands: list[str]) -> list[float]:
    """Return the seconds of each of some concordances, which share a new cache."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for settings in commands:
            command = [python, "-m", "senseshift", "concordance", "dataset=dated", f"dataset.path={path}", *settings]
            start = time.perf_counter()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            seconds.append(time.perf_counter() - start)
            if done.returncode:
                sys.exit(done.stderr)
    return seconds


def corpus_of(name: str, millions: float, folder: Path) -> Path:
    """Write a case's corpus into a folder, unless it is there, and return its path."""
    kind, length, share = CASES[name]
    words = round(millions * share * 1e6)
    own = folder.resolve() / f"{name}{millions:g}"
    if not own.exists():
        in_fresh_process(write_corpus, own, words, min(length or words, words // 2), kind)
    return own / "texts.csv" if kind == "table" else own


def in_fresh_process(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a function in a new process. That inherits this one's peak memory, so this one does no work."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="+", default=[5], help="the corpora's sizes, in words")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=["articles", "books", "tei_books", "tei_words"])
    parser.add_argument("--folder", type=Path, help="where the corpora are kept")
    parser.add_argument("--against", help="the Python of another version, whose first concordance is timed too")
    options = parser.parse_args()

    header = ["Corpus", "Words", "Reading, s", "Its own CPU, s", "Workers' CPU, s", "Peak MB", "gensim, s", "Ratio"]
    header += ["First concordance, s", "Repeated, s", "Other periods and words, s"]
    header += ["The other version's first, s", "Ratio"] if options.against else []
    print(f"| {' | '.join(header)} |\n|---{'|---:' * (len(header) - 1)}|", flush=True)
    for millions in options.millions:
        for name in options.cases:
            with tempfile.TemporaryDirectory() as scratch:
                path = corpus_of(name, millions, options.folder or Path(scratch))
                words, seconds, own, workers, megabytes = in_fresh_process(read, path)
                baseline = words / in_fresh_process(baseline_speed, path)
                times = concordances(sys.executable, path, _FIRST, _FIRST, _OTHER)
                if options.against:
                    [other] = concordances(str(Path(options.against).absolute()), path, _FIRST)
                    times += [other, other / times[0]]
            figures = [f"{one:.1f}" for one in (seconds, own, workers)] + [f"{megabytes:.0f}"]
            figures += [f"{one:.1f}" for one in (baseline, baseline / seconds, *times)]
            print(f"| {name} | {words:,} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
