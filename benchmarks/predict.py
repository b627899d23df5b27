"""`predict` with a `wsd_best` model over a folder, beside a plain transformers script, each a whole process.

python benchmarks/predict.py [FOLDER FORM ...] seeks these forms of one word in a folder, in place of a synthetic one.
senseshift reads all of the text to find the uses, and the plain script is handed them in a table.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from national_corpus import word, write_corpus
from timing import AVX2, measure

from senseshift.terminal import print_table

ENCODER = "FacebookAI/xlm-roberta-base"
#: The synthetic corpus's size, and the rank of a word that has about 200 uses in it.
WORDS = 1_500_000
RANK = 900
_TRAIN = """
from senseshift import api
settings = "dataset=table", "dataset.path=labelled.tsv", "protocol.folds=2", "save_model=true"
open("run", "w").write(api.run("wsd", "experiment=wsd_best", *settings).id)
"""


def trained_run(folder: Path, forms: list[str]) -> str:
    """Train a model of one word on made-up sentences, since its labels change no time, and return the run's id."""
    targets = 12 * forms
    texts = [f"{word(number)} {target} {word(number % 2)}" for number, target in enumerate(targets)]
    table = pd.DataFrame({"lemma": forms[0], "target": targets, "text": texts})
    table.assign(sense=table.index % 2).to_csv(folder / "labelled.tsv", sep="\t", index=False)
    measure(folder, "-c", _TRAIN)
    return (folder / "run").read_text()


def main() -> None:
    """Time both on this CPU as it is, and as if it had only AVX2, and print a table."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = Path(sys.argv[1]).resolve() if sys.argv[1:] else write_corpus(folder / "synthetic", WORDS, 50_000)
        run = trained_run(folder, sys.argv[2:] or [word(RANK)])
        settings = f"run={run}", f"input={corpus}", "output=uses.tsv", "trainer.accelerator=cpu"
        script = str(Path(__file__).resolve().with_name("plain_tagging.py")), ENCODER, "uses.tsv"
        rows = []
        for cpu, variables in (("as it is", {}), ("only AVX2", AVX2)):
            ours = measure(folder, "-m", "senseshift", "predict", *settings, **variables)
            plain = measure(folder, *script, **variables)
            rows.append([cpu, "plain transformers", *plain, 1.0, 1.0])
            ratios = plain.seconds / ours.seconds, plain.cpu_seconds / ours.cpu_seconds
            rows.append([cpu, "senseshift predict", *ours, *ratios])
        uses = len(pd.read_csv(folder / "uses.tsv", sep="\t"))
    header = ["CPU", "", "seconds", "CPU seconds", "MB", "ratio", "ratio of CPU seconds"]
    print_table(f"Tagging {uses:,} uses in {corpus.name}", header, rows)


if __name__ == "__main__":
    main()
