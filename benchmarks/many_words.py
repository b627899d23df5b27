"""`wsd` on many words of synthetic text: the job around the model, and the fits of `ngram`."""

import csv
import random
import tempfile
from pathlib import Path

from timing import Cost, measure


def write_synthetic(file: Path, rows: int, words: int) -> None:
    """Each word has three senses, and each sense a cue that most of its sentences hold."""
    rng = random.Random(0)
    filler = ["".join(rng.choices("abcdefghijklmnop", k=rng.randint(2, 8))) for _ in range(3000)]
    with file.open("w", newline="") as table:
        writer = csv.writer(table, delimiter="\t")
        writer.writerow(["lemma", "sense", "text", "start", "end", "document"])
        for row in range(rows):
            word, sense = f"word{row % words}", rng.choices(range(3), [3, 2, 1])[0]
            left = " ".join([*rng.choices(filler, k=7), filler[sense if rng.random() < 0.7 else 3], ""])
            text = " ".join([left + word, *rng.choices(filler, k=7)])
            writer.writerow([word, f"{word}.{sense}", text, len(left), len(left + word), f"work{rng.randrange(20)}"])


def run(model: str, rows: int, words: int, released: bool = False) -> tuple[Cost, int]:
    """The cost of the whole command from an empty cache and store, and how many files and folders it left."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_synthetic(folder / "synthetic.tsv", rows, words)
        command = ("-m", "senseshift", "wsd", f"model={model}", "dataset=table", "dataset.path=synthetic.tsv")
        return measure(folder, *command, released=released), len(list(folder.rglob("*")))


def show(title: str, cost: Cost, baseline: Cost) -> None:
    print(
        f"{title}: {cost.seconds:.1f} s against {baseline.seconds:.1f}, ratio {cost.seconds / baseline.seconds:.2f}; "
        f"{cost.cpu_seconds:.1f} CPU s against {baseline.cpu_seconds:.1f}"
    )


if __name__ == "__main__":
    show("mfs on 50,000 rows of 2,000 words, against 5 words", run("mfs", 50_000, 2000)[0], run("mfs", 50_000, 5)[0])
    (cost, files), (released, released_files) = run("ngram", 10_000, 200), run("ngram", 10_000, 200, released=True)
    show("ngram on 10,000 rows of 200 words, against the last release", cost, released)
    print(f"Files and folders: {files:,} against {released_files:,}, ratio {files / released_files:.3f}")
