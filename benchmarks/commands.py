"""Times the commands of a whole study, from the command line and from Python, on a synthetic corpus at two sizes.

    python benchmarks/commands.py          # 300,000 words, and three million
    python benchmarks/commands.py 3 30

The number of uses, and of the words that go to an encoder, grows with the corpus. Each way of calling starts from an
empty cache and store, so its first command reads the corpus. The encoder is tiny, which leaves senseshift's own work
in view.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from national_corpus import PERIODS, word
from timing import Cost, measure

from senseshift.terminal import print_table

_GENERATOR = str(Path(__file__).with_name("national_corpus.py"))
_ENCODER = "model.encoder=google/bert_uncased_L-2_H-128_A-2"
_TASKS = ("change", "induce", "wsd", "timeline")
_ENCODED_WORDS_A_MILLION = 7


def targets(count: int) -> str:
    """Return the setting that asks for so many words, each of which has about 300 uses in a million."""
    return f"dataset.targets=[{','.join(word(300 + rank) for rank in range(count))}]"


def commands(corpus: Path, millions: float) -> dict[str, list[str]]:
    """Return each command's arguments by its title, in an order in which each finds the files that it needs."""
    texts = ["dataset=dated", f"dataset.path={corpus}"]
    encoded = [*texts, PERIODS, targets(max(round(_ENCODED_WORDS_A_MILLION * millions), 2)), _ENCODER]
    labels = ["dataset=table", "dataset.path=labels.tsv"]
    return {
        "concordance, with reading": ["concordance", *texts, targets(10), "output=uses.tsv"],
        "change_best, two periods": ["change", "experiment=change_best", *texts, PERIODS],
        "change_best, searching the years": ["change", "experiment=change_best", *texts],
        "change, contextual": ["change", "model=contextual", *encoded],
        "induce": ["induce", *encoded],
        "wsd, ngram": ["wsd", "model=ngram", *labels, "save_model=true", "tracking.name=mine"],
        "predict": ["predict", "run=mine", f"input={corpus}", "output=tagged.tsv"],
        "timeline of its guesses": ["timeline", "dataset=table", "dataset.path=tagged.tsv"],
        "wsd, mfs": ["wsd", "model=mfs", *labels],
        "report of both": ["report", "experiment=wsd", "rows=model", "columns=dataset"],
    }


def as_python(command: list[str]) -> str:
    """Return a program that does through the API what a command does."""
    name, *settings = command
    named = dict(setting.split("=", 1) for setting in settings)
    if name in _TASKS:
        call = f"run(*{command})"
    elif name == "report":
        call = f"report(**{named})"
    elif name == "concordance":
        call = f"concordance(*{settings[:-1]}, output={named['output']!r})"
    else:
        call = f"predict({named['run']!r}, path={named['input']!r})"
        call += f".to_csv({named['output']!r}, sep='\\t', index=False)"
    return f"from senseshift import api; api.{call}"


def write_labels(folder: Path) -> None:
    """Give the concordance's uses two senses, which mostly follow the first letter of the next word."""
    uses = pd.read_csv(folder / "uses.tsv", sep="\t", dtype=str, keep_default_na=False)
    is_flipped = np.random.default_rng(0).random(len(uses)) < 0.1
    is_first = uses["right"].str.strip().str.startswith("b") != is_flipped
    uses.assign(sense=np.where(is_first, "one", "two")).to_csv(folder / "labels.tsv", sep="\t", index=False)


def study(corpus: Path, millions: float, from_python: bool) -> Iterator[tuple[str, Cost]]:
    """Run every command in a new folder, and yield its title and its cost."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, command in commands(corpus, millions).items():
            arguments = ["-c", as_python(command)] if from_python else ["-m", "senseshift", *command]
            yield title, measure(folder, *arguments)
            if command[0] == "concordance":
                write_labels(folder)


def main(sizes: list[float]) -> None:
    rows: dict[str, list[float]] = {}
    header = ["command"]
    for millions in sizes:
        with tempfile.TemporaryDirectory() as name:
            corpus = Path(name, "texts")
            measure(Path(name), _GENERATOR, str(corpus), f"--millions={millions}", "--length=5000")
            typed = dict(study(corpus, millions, from_python=False))
            for title, called in study(corpus, millions, from_python=True):
                cost = typed[title]
                rows.setdefault(title, []).extend([cost.seconds, called.seconds, round(cost.peak_megabytes)])
        header += [f"{millions:g} million: seconds", "from Python", "MB"]
    print_table("Every command, on synthetic text", header, [[title, *row] for title, row in rows.items()])


if __name__ == "__main__":
    main([float(size) for size in sys.argv[1:]] or [0.3, 3])
