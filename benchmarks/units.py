"""What the units of the tests prevent, and what they cost: python -m benchmarks.units [PART ...]

Texts are dealt into two groups at random, so every word that is flagged is a false alarm. The parts on novels need
the folder of real data in the variable DATA. Planted change is synthetic.
"""

import gzip
import os
import random
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift import api
from senseshift.data.readers.sotu import speeches_folder
from senseshift.terminal import print_table

_DEALS = 10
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
    """Deal the presidents with all their speeches, and let the test count presidents or speeches."""
    listed = pd.read_csv(speeches_folder().parent / "metadata.csv")
    speeches = listed.groupby("president_full")["fileid"].agg(list).to_dict()
    for unit in ("author", "work"):
        yield {"unit": unit, **_false_alarms(speeches, len(speeches) // 2, speeches_folder(), unit)}


def planted() -> Rows:
    """Find planted change in the built-in corpus, by presidents and by speeches, and in the novels."""
    novels = {"name": "dated", "path": Path(os.environ["DATA"], "novels_fr"), "periods": ["1840-1869", "1895-1920"]}
    datasets = {"sotu": {"name": "sotu"}, "sotu, by works": {"name": "sotu", "unit": "work"}, "novels_fr": novels}
    for name, dataset in datasets.items():
        runs = [_metrics(dataset, control="planted", seed=seed) for seed in (11, 12, 13)]
        means = pd.DataFrame(runs)[["average_precision", "recall", "false_discovery_rate"]].mean()
        yield {"dataset": name, **means.round(3), "recall by seed": [run["recall"] for run in runs]}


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
    lots: Mapping[str, Sequence[str]], per_side: int, folder: Path = Path("texts"), unit: str = "auto"
) -> dict[str, object]:
    """Deal lots of files to two sides, ten times, and count the flagged words. With a `unit`, a lot is an author's."""
    runs = []
    for deal in range(_DEALS):
        drawn = random.Random(deal).sample(sorted(lots), 2 * per_side)
        rows = [
            {"file": file, "side": "ab"[number % 2], "author": "" if unit == "auto" else lot}
            for number, lot in enumerate(drawn)
            for file in lots[lot]
        ]
        pd.DataFrame(rows).to_csv(f"deal{deal}.csv", index=False)
        dataset = {"name": "dated", "path": folder, "metadata": f"deal{deal}.csv", "by": "side", "unit": unit}
        runs.append(_metrics(dataset))
    table = pd.DataFrame(runs)
    return {
        "words": round(table["scored_words"].mean()),
        "flagged": (table["changed_share"] * table["scored_words"]).round().astype(int).tolist(),
        "mean share": f"{table['changed_share'].mean():.3%}",
    }


def _metrics(dataset: Mapping[str, object], **settings: object) -> dict[str, float]:
    return dict(api.run("change", experiment="change_best", dataset=dict(dataset), **settings).metrics)


def main(*names: str) -> None:
    parts = {part.__name__: part for part in (chapters, three, twice, presidents, planted)}
    for name in names or parts:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            rows = list(parts[name]())
        print_table(name, list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main(*sys.argv[1:])
