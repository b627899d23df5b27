"""Many small fine-tunings of synthetic text: one `wsd` command on all cores, against the same on one core.

The argument is the number of words, each of which has 15 fits.
"""

import os
import sys
import tempfile
from pathlib import Path

from many_words import write_synthetic
from timing import Cost, measure

COMMAND = (
    *("-m", "senseshift", "wsd", "dataset=table", "dataset.path=synthetic.tsv", "trainer.accelerator=cpu"),
    *("model=bert_simple", "model.encoder=google/bert_uncased_L-2_H-128_A-2"),
    *("model.learning_rates=[0.00003,0.0001,0.0003]", "hydra.run.dir=run"),
)


def run(words: int, cores: int) -> tuple[Cost, list[bytes]]:
    """From an empty cache and store."""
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
