"""What the units of the tests prevent, and what they cost: python -m benchmarks.units [PART ...]

Texts are dealt into two groups at random, so every word that is flagged is a false alarm. The parts on novels need
the folder of real data in the variable DATA. Planted change is synthetic.
"""

import gzip
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.change.controls import Control, NoControl, Planted
from senseshift.change.models.contexts import Contexts
from senseshift.change.noise.threshold import AboveNoise
from senseshift.change.pipeline import ChangeJob
from senseshift.corpus.attribution import with_units
from senseshift.corpus.index import Index
from senseshift.corpus.units import in_units
from senseshift.data.readers.dated import read_dated
from senseshift.data.readers.sotu import read_sotu, speeches_folder
from senseshift.data.types import ChangeDataset, Gold
from senseshift.stats.change_metrics import change_metrics
from senseshift.terminal import print_table
from senseshift.workspace import Workspace

_NOVELS = 16
_CHAPTERS = 5
_ALTERED = 0.02
Rows = Iterator[dict[str, object]]


def chapters() -> Rows:
    """Deal 16 novels, each of which is a folder of five chapters."""
    books = {}
    for name, text in _novels().items():
        parts = np.array_split(np.array(text.split("\n"), dtype=object), _CHAPTERS)
        books[name] = [_write(f"{name}/ch{number}.txt", "\n".join(part)) for number, part in enumerate(parts)]
    yield _false_alarms(books, _NOVELS // 2)


def three() -> Rows:
    """Deal three novels to each side."""
    yield _false_alarms({name: [_write(f"{name}.txt", text)] for name, text in _novels().items()}, 3)


def twice() -> Rows:
    """Deal 16 novels, each with a second edition in which 2% of the words are replaced by others of the book."""
    draw = random.Random(0)
    books = {}
    for name, text in _novels().items():
        words = text.split(" ")
        altered = [draw.choice(words) if draw.random() < _ALTERED else word for word in words]
        books[name] = [_write(f"{name}.txt", text), _write(f"{name}, again.txt", " ".join(altered))]
    yield {"editions": "dealt together", **_false_alarms(books, _NOVELS // 2)}
    editions = {file: [file] for files in books.values() for file in files}
    yield {"editions": "dealt one by one", **_false_alarms(editions, _NOVELS)}


def presidents() -> Rows:
    """Deal the presidents with all their speeches five times, and let the test count presidents or speeches."""
    listed = pd.read_csv(speeches_folder().parent / "metadata.csv")
    speeches = listed.groupby("president_full")["fileid"].agg(list).to_dict()
    for unit in ("work", "author"):
        yield {"unit": unit, **_false_alarms(speeches, len(speeches) // 2, speeches_folder(), unit, deals=5)}


def planted_sotu() -> Rows:
    """Find planted change in the built-in corpus, where speeches are dealt and where whole presidents are."""
    for unit in ("auto", "author"):
        dataset = read_sotu(unit=unit)
        yield {"unit": unit, **_planted(dataset), "real periods": _changed(dataset)}


def planted_novels() -> Rows:
    """Find planted change in all the novels."""
    dataset = read_dated(Path(os.environ["DATA"], "novels_fr"), ["1840-1869", "1895-1920"])
    yield {**_planted(dataset), "real periods": _changed(dataset)}


def large() -> Rows:
    """Time the units of 100 million random words in 300,000 documents, of which 3,000 are altered copies."""
    rng = np.random.default_rng(0)
    count = 300_000
    length = 334
    words = [f"w{number}" for number in range(100_000)]
    tokens = (len(words) ** rng.random((count, length), np.float32)).astype(np.int32) - 1
    copies = np.arange(count // 2, count, 50)
    tokens[copies] = np.where(rng.random((len(copies), length)) < _ALTERED, 0, tokens[copies - count // 2])
    ids = [f"text {number}" for number in range(count)]
    authors = [f"author {number}" for number in rng.integers(5000, size=count)]
    documents = pd.DataFrame({"id": ids, "work": ids, "author": authors, "year": np.arange(count) // 3000})
    periods = []
    for name, rows in (("old", slice(count // 2)), ("new", slice(count // 2, count))):
        text = tokens[rows].ravel()
        sentences = np.arange(count // 2 + 1)
        table = documents[rows].reset_index(drop=True)
        counts = np.bincount(text, minlength=len(words))
        periods.append(Index(name, words, counts, text, sentences * length, table, sentences, name, source=None))
    for step in ("first", "cached"):
        start = time.process_time()
        found = with_units(periods, "auto", Cache(Path("cache")))
        seconds = time.process_time() - start
        yield {"step": step, "CPU seconds": round(seconds, 1), "copies": found[1].documents["copy_of"].count()}
    start = time.process_time()
    for period in found:
        in_units(period)
    yield {"step": "in_units", "CPU seconds": round(time.process_time() - start, 1), "copies": ""}


def _novels() -> dict[str, str]:
    """Return the texts of 16 novels of one period, by name."""
    files = sorted(Path(os.environ["DATA"], "novels_fr").glob("18[456]*.txt.gz"))
    drawn = random.Random(2).sample(files, _NOVELS)
    return {file.name.removesuffix(".txt.gz"): gzip.decompress(file.read_bytes()).decode() for file in drawn}


def _write(name: str, text: str) -> str:
    file = Path("texts", name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return name


def _false_alarms(
    lots: Mapping[str, Sequence[str]], per_side: int, folder: Path = Path("texts"), unit: str = "auto", deals: int = 10
) -> dict[str, object]:
    """Deal lots of files to two sides, and count the flagged words. With a `unit`, a lot is an author's."""
    labels = []
    for deal in range(deals):
        drawn = random.Random(deal).sample(sorted(lots), 2 * per_side)
        rows = [
            {"file": file, "side": "ab"[number % 2], "author": "" if unit == "auto" else lot}
            for number, lot in enumerate(drawn)
            for file in lots[lot]
        ]
        table = Path(f"deal{deal}.csv")
        pd.DataFrame(rows).to_csv(table, index=False)
        labels.append(_label(read_dated(folder, metadata=table, by="side", unit=unit))[0]["changed"])
    return {
        "words": round(np.mean(list(map(len, labels)))),
        "flagged": [int(changed.sum()) for changed in labels],
        "mean share": f"{np.mean([changed.mean() for changed in labels]):.3%}",
    }


def _planted(dataset: ChangeDataset) -> dict[str, object]:
    """Return the mean metrics of planted change over three seeds."""
    runs = []
    for seed in (11, 12, 13):
        table, gold = _label(dataset, Planted(), seed)
        metrics = change_metrics(table["score"].to_dict(), table["changed"].to_dict(), gold)
        runs.append(metrics | Planted().metrics(table, gold))
    means = pd.DataFrame(runs)[["average_precision", "recall", "false_discovery_rate"]].mean()
    return {**means.round(3), "recall by seed": [float(run["recall"]) for run in runs]}


def _changed(dataset: ChangeDataset) -> str:
    changed = _label(dataset)[0]["changed"]
    return f"{changed.sum():,} of {len(changed):,} words changed"


def _label(dataset: ChangeDataset, control: Control | None = None, seed: int = 1) -> tuple[pd.DataFrame, Gold]:
    """Score and label the words as `experiment=change_best` does, without the slower evidence and page."""
    workspace = Workspace(Cache(Path("cache")), seed)
    job = ChangeJob(dataset, Contexts(), AboveNoise(), control or NoControl(), min_uses=30, adjust="frequency")
    labelled = job.label(job.find_words(workspace), workspace)
    return labelled.table, labelled.material.gold


def main(*names: str) -> None:
    parts = {part.__name__: part for part in (chapters, three, twice, presidents, planted_sotu, planted_novels, large)}
    for name in names or parts:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            rows = list(parts[name]())
        print_table(name, list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main(*sys.argv[1:])
