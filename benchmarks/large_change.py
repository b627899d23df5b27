"""Time and peak memory of `senseshift change experiment=change_best` on large synthetic corpora, beside gensim's SGNS.

    python benchmarks/large_change.py --millions 30 100 300                 # articles of 500 words
    python benchmarks/large_change.py --millions 30 100 --length 500000     # a few long books
    python benchmarks/large_change.py --millions 30 100 --kind table        # with authors whose works lie apart

Each command starts from raw text, an empty cache and an empty store, and ends with its page. gensim reads the same kind
of text and trains at the first paper's settings, with a process for each of the two periods. It is timed once, on a
smaller corpus, and its time is scaled to each size. A million words need about 35 MB of temporary disk.
"""

import argparse
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
from gensim.models import Word2Vec
from national_corpus import KINDS, PERIODS, write_corpus
from timing import measure, seconds

from senseshift.terminal import print_table

#: The ways to run the command, with the arguments of each.
_RUNS = {"periods": [PERIODS], "search": []}


def train_gensim(files: Sequence[Path], sentences: Path) -> None:
    """Tokenise some files in the plainest way, and train SGNS on them in gensim's fastest mode."""
    with sentences.open("w", encoding="utf-8") as lines:
        for file in files:
            for sentence in file.read_text(encoding="utf-8").lower().split("."):
                lines.write(" ".join(re.findall(r"\w+", sentence)) + "\n")
    settings = {"vector_size": 300, "window": 10, "epochs": 5, "negative": 5, "sample": 0.001, "min_count": 5}
    Word2Vec(corpus_file=str(sentences), sg=1, workers=1, **settings)


def gensim_seconds(folder: Path, millions: float, length: int) -> float:
    """Return the seconds that gensim takes for each million words, with both periods side by side."""
    texts = write_corpus(folder / "gensim", round(millions * 1e6), length)
    periods = [sorted(texts.glob(f"{century}*")) for century in (18, 19)]
    with ProcessPoolExecutor(2) as pool:
        taken = seconds(lambda: list(pool.map(train_gensim, periods, [folder / "old.txt", folder / "new.txt"])))
    return taken / millions


def timed_runs(folder: Path, millions: float, options: argparse.Namespace) -> Iterator[dict[str, object]]:
    """Write a corpus of one size, and yield what each run of the command on it costs and finds."""
    corpus = write_corpus(folder / "corpus", round(millions * 1e6), options.length, options.kind)
    command = ["-m", "senseshift", "change", "experiment=change_best", "dataset=dated", f"dataset.path={corpus}"]
    for run in options.runs:
        project = folder / run
        project.mkdir()
        cost = measure(project, *command, *_RUNS[run], "hydra.run.dir=out")
        scores = pd.read_csv(project / "out/scores.tsv", sep="\t")
        yield {
            "run": run,
            "million words": millions,
            "seconds": round(cost.seconds),
            "CPU seconds": round(cost.cpu_seconds),
            "peak MB": round(cost.peak_megabytes),
            "words scored": len(scores),
            "flagged": int(scores["changed"].sum()),
        }
        shutil.rmtree(project)
    shutil.rmtree(folder / "corpus")


def main() -> None:
    """Print a row for each size and run as it comes, and then all of them with their ratios."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="+", default=[30, 100], help="the sizes, in words")
    parser.add_argument("--length", type=int, default=500, help="the words of each document")
    parser.add_argument("--kind", choices=KINDS, default="text")
    parser.add_argument("--runs", choices=_RUNS, nargs="+", default=list(_RUNS))
    parser.add_argument("--gensim", type=float, default=10, help="the million words that gensim is timed on, or 0")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for millions in options.millions:
            for row in timed_runs(Path(scratch), millions, options):
                print(row, flush=True)
                rows.append(row)
        table = pd.DataFrame(rows).sort_values(["run", "million words"])
        smallest = table.groupby("run").transform("first")
        table["time over smallest"] = table["seconds"] / smallest["seconds"]
        table["memory over smallest"] = table["peak MB"] / smallest["peak MB"]
        if options.gensim:
            theirs = table["million words"] * gensim_seconds(Path(scratch), options.gensim, options.length)
            table["gensim's seconds"] = theirs.round().astype(int)
            table["times as fast"] = theirs / table["seconds"]
    title = f"change_best on synthetic {options.kind}, in documents of {options.length:,} words"
    print_table(title, list(table.columns), table.to_numpy().tolist())


if __name__ == "__main__":
    main()
