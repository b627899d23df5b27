"""`wsd` on many words of synthetic text: the job around the model, and the fits of `ngram`."""

import csv
import random
import tempfile
from pathlib import Path

from timing import Cost, measure

from senseshift.terminal import print_table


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


def run(model: str, rows: int, words: int) -> Cost:
    """Return the cost of the whole command, from an empty cache and store."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_synthetic(folder / "synthetic.tsv", rows, words)
        return measure(
            folder, "-m", "senseshift", "wsd", f"model={model}", "dataset=table", "dataset.path=synthetic.tsv"
        )


if __name__ == "__main__":
    jobs = [("mfs", 50_000, 5), ("mfs", 50_000, 2000), ("ngram", 10_000, 200)]
    header = ["model", "rows", "words", "seconds", "CPU seconds", "MB"]
    print_table("wsd on synthetic text", header, [[*job, *run(*job)] for job in jobs])
