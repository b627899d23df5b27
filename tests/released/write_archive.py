"""Packs what a release stores, and the answers that it gives, for later releases to be tested on. All is synthetic.

Run it once for each release, with that release installed:

    python -m tests.released.write_archive tests/released/COMMIT.tar.xz
"""

import json
import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import pandas as pd

from senseshift import api
from senseshift.cli import main
from tests import samples

#: Stands for the project's folder in the archive.
FOLDER = "/project"
WSD = (*samples.WSD, "save_model=true")
TUNED = ("model.encoder=bert", "model.epochs=3", "model.learning_rates=[0.002]", "model.head_rate_factor=3")
MODELS = {
    "hybrid": ("model=hybrid", "model.encoder=bert"),
    "bert_frozen": ("model=bert_frozen", "model.encoder=bert", "model.learning_rates=[0.03]"),
    "bert_simple": ("model=bert_simple", *TUNED),
    "bert_multitask": ("model=bert_multitask", *TUNED, "model.trainable_layers=1"),
    "bert_joint": ("model=bert_joint", *TUNED, "model.trainable_layers=1"),
    "mecab": ("model=bert_frozen", "model.encoder=mecab", "dataset.path=japanese.tsv", "model.epochs=5"),
}
# MeCab's two dictionaries cut these differently.
JAPANESE = ["言ひけれども", "思はざりけり", "なかりければ", "ありけるが", "について", "にしても"]


def write_inputs():
    from transformers import BertJapaneseTokenizer

    samples.write_project(Path())
    samples.write_bert(Path("bert"))
    new = pd.DataFrame(vars(usage) for usage in samples.usages(20, seed=7)).drop(columns=["senses", "split"])
    # Kana that the encoder lacks, and that a later release may fold otherwise.
    new.loc[::4, "text"] += " がぎ"
    new.to_csv("new.tsv", sep="\t", index=False)

    letters = sorted({*"心", *"".join(JAPANESE)} - {"が"} | {"か", '"'})
    shutil.copytree("bert", "mecab", ignore=shutil.ignore_patterns("token*", "vocab*"))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    Path("mecab/vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    BertJapaneseTokenizer("mecab/vocab.txt", word_tokenizer_type="mecab").save_pretrained("mecab")
    pairs = [(left, right) for left in JAPANESE for right in JAPANESE]
    rows = [("心", "ab"[JAPANESE.index(left) % 2], f"{left}心{right}") for left, right in pairs]
    pd.DataFrame(rows, columns=["lemma", "sense", "text"]).to_csv("japanese.tsv", sep="\t", index=False)


def answers():
    api.sweep("change", *samples.CHANGE, "model=collocation", "threshold=mean_std,median", "tracking.name=thresholds")
    runs = {run.params["model"]: run for run in api.sweep("wsd", *WSD, "model=mfs,ngram", "tracking.name=baselines")}
    runs |= {name: api.run("wsd", *WSD, *settings, f"tracking.name={name}") for name, settings in MODELS.items()}
    expected = {"models": {}, "reports": {}, "timelines": {}}
    for name, run in runs.items():
        file = "japanese.tsv" if name == "mecab" else "new.tsv"
        tagged = api.predict(run, path=file)[["sense", "probability"]].to_dict("list")
        expected["models"][name] = {"run": run.id, "input": file, **tagged}
    for name in ("thresholds", "baselines"):
        assert main(["report", f"sweep={name}", "output=reports"]) == 0
        expected["reports"][name] = Path("reports/table.csv").read_text(encoding="utf-8-sig")
    for file in ("uses.tsv", "new.tsv"):
        timeline = api.run("timeline", "dataset=table", f"dataset.path={file}", "run=hybrid", "min_uses=1000")
        expected["timelines"][file] = timeline.table("shares")[["lemma", "period", "sense", "count"]].values.tolist()
    expected["metrics"] = {
        folder.parent.name: json.loads((folder / "metrics.json").read_text())
        for folder in Path("mlartifacts").glob("*/artifacts")
        if (folder / "metrics.json").exists()
    }
    return expected


def forget_folder(folder):
    with closing(sqlite3.connect("mlflow.db")) as database:
        script = "\n".join(database.iterdump()).replace(folder, FOLDER)
    Path("mlflow.db").unlink()
    with closing(sqlite3.connect("mlflow.db")) as database:
        database.executescript(script)
    for file in Path("mlartifacts").rglob("*"):
        if file.suffix in (".json", ".yaml", ".txt", ".html", "") and file.is_file():
            file.write_bytes(file.read_bytes().replace(folder.encode(), FOLDER.encode()))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "user"
    with tarfile.open(sys.argv[1], "w:xz") as archive, tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        Path("expected.json").write_text(json.dumps(answers()))
        forget_folder(str(Path.cwd()))
        inputs = [file for pattern in ("*.tsv", "*.txt") for file in sorted(Path().glob(pattern))]
        for name in ("mlflow.db", "mlartifacts", "bert", "mecab", "expected.json", *inputs):
            archive.add(name, filter=anonymous)
