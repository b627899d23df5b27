"""`timeline` on large synthetic tables, beside pandas: python benchmarks/timeline.py

pandas only reads each table and counts the shares. It gives no intervals, tests, figures or page, so it is a floor.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Cost, measure

from senseshift.terminal import print_table

_PART = 20_000
_TRAIN = """
from senseshift import api
run = api.run("wsd", "dataset=table", "dataset.path=annotated.tsv", "model=ngram")
open("run", "w").write(run.id)
"""
_PANDAS = """
import sys
import pandas as pd
uses = pd.read_csv(sys.argv[1], sep="\\t")
uses.groupby(["lemma", uses["year"] // 10])["sense"].value_counts(normalize=True).to_csv("shares.csv")
"""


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
    columns = {"lemma": lemma, "sense": np.array(["one", "two", "three"], object)[sense], "target": lemma}
    columns |= {"text": left + " " + lemma + " " + right, "start": 42, "end": 50, "document": document, "year": year}
    return pd.DataFrame(columns, pd.RangeIndex(seed * uses, (seed + 1) * uses, name="id"))


def write_table(file: Path, uses: int, words: int, **cells: str) -> Path:
    """Write a table in parts, since a command's peak memory starts from that of this process."""
    for part in range(uses // _PART):
        synthetic_uses(_PART, words, part).assign(**cells).to_csv(file, sep="\t", mode="a", header=not part)
    return file


def timeline(folder: Path, table: Path) -> tuple[Cost, float]:
    """Return the cost of a timeline, and its page's size in megabytes."""
    output = Path(tempfile.mkdtemp(dir=folder))
    command = "-m", "senseshift", "timeline", "dataset=table", f"dataset.path={table}", f"hydra.run.dir={output}"
    return measure(folder, *command), (output / "report.html").stat().st_size / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        synthetic_uses(2000, 20).to_csv(folder / "annotated.tsv", sep="\t")
        measure(folder, "-c", _TRAIN)
        run = (folder / "run").read_text()
        tables = {
            "100,000 uses": write_table(folder / "tenth.tsv", 100_000, 20),
            "a million uses": write_table(folder / "million.tsv", 1_000_000, 20),
            "the same, guessed": write_table(folder / "guessed.tsv", 1_000_000, 20, run=run),
            "100,000 of 1,000 words": write_table(folder / "words.tsv", 100_000, 1000),
        }
        rows = []
        for title, table in tables.items():
            cost, page = timeline(folder, table)
            floor = measure(folder, "-c", _PANDAS, str(table)).cpu_seconds
            rows.append([title, *cost, page, floor, floor / cost.cpu_seconds])
    header = ["table", "seconds", "CPU seconds", "MB", "page, MB", "pandas, CPU seconds", "ratio"]
    print_table("timeline on synthetic tables", header, rows)


if __name__ == "__main__":
    main()
