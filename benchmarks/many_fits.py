"""Many small fine-tunings of synthetic text: one `wsd` command on all cores, against the same on one core.

The argument is the number of words, each of which has 15 fits.
"""

import csv
import os
import random
import sys
import tempfile
from pathlib import Path

from timing import Cost, measure

COMMAND = (
    *("-m", "senseshift", "wsd", "dataset=table", "dataset.path=synthetic.tsv", "trainer.accelerator=cpu"),
    *("model=bert_simple", "model.encoder=google/bert_uncased_L-2_H-128_A-2"),
    *("model.learning_rates=[0.00003,0.0001,0.0003]", "hydra.run.dir=run"),
)


def write_synthetic(file: Path, rows: int, words: int) -> None:
    """Write uses of words with three senses each. A sense has a cue that most of its sentences hold."""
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


def run(words: int, cores: int) -> tuple[Cost, list[bytes]]:
    """Run the command from an empty cache and store, and return its cost and its predictions and curves."""
    os.environ["OMP_NUM_THREADS"] = str(cores)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_synthetic(folder / "synthetic.tsv", 100 * words, words)
        cost = measure(folder, *COMMAND)
        return cost, [(folder / "run" / file).read_bytes() for file in ("predictions.tsv", "curves.tsv")]


if __name__ == "__main__":
    words, cores = int(sys.argv[1]) if sys.argv[1:] else 6, os.cpu_count() or 1
    (spread, found), (alone, expected) = run(words, cores), run(words, 1)
    print(
        f"{15 * words} fits on {cores} cores, against one: {spread.seconds:.1f} s against {alone.seconds:.1f}, "
        f"{alone.seconds / spread.seconds:.2f} times sooner; {spread.cpu_seconds:.1f} CPU s against "
        f"{alone.cpu_seconds:.1f}"
    )
    if found != expected:
        sys.exit("Their predictions or curves differ.")
    print("Their predictions and curves are the same to the last digit.")
