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
GLOSSED = ("experiment=sense_encoder", "dataset.path=train.tsv", "dataset.dev=dev.tsv", "dataset.test=test.tsv")
GLOSS = ("model.encoder=bert", "model.gloss_encoder=bert", "model.epochs=8", "model.learning_rate=0.003")
TEXTS = ("dataset=dated", "dataset.path=texts", "dataset.targets=[bank,mouse]")
PERIODS = "periods=[1800-1899,1900-1999]"
#: What commands wrote outside the store. Each is a table of uses with senses.
OUTPUTS = ("tagged.tsv", "found/senses.tsv", "found/senses.xlsx", "annotated.tsv")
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

    samples.write_all_words(Path())
    pd.read_csv("test.tsv", sep="\t").drop(columns="sense").to_csv("words.tsv", sep="\t", index=False)
    Path("texts").mkdir()
    for number, year in enumerate(range(1800, 2000, 10)):
        lines = samples.sentences(int(year >= 1900), 30, seed=number)
        Path(f"texts/{year}_book.txt").write_text("".join(f"{line}.\n" for line in lines))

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
    glossed = (*GLOSSED, *GLOSS, "dataset.glosses=glosses.tsv", "model.trainable_layers=2")
    runs["gloss"] = api.run("wsd", *glossed, "tracking.name=gloss")
    runs["on_a_run"] = api.run("wsd", *WSD, "model=hybrid", "model.encoder=run:gloss", "tracking.name=on_a_run")
    expected = {"models": {}, "reports": {}, "timelines": {}, "outputs": outputs()}
    for name, run in runs.items():
        file = {"mecab": "japanese.tsv", "gloss": "words.tsv"}.get(name, "new.tsv")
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


def outputs():
    """Write the tables of `predict`, `induce` and `concordance`, and return what a timeline counts in each."""
    assert main(["predict", "run=hybrid", "input=texts", "output=tagged.tsv"]) == 0
    api.run("induce", *TEXTS, "model.encoder=bert", "max_uses=80", "tracking.name=induced", "hydra.run.dir=found")
    api.concordance(*TEXTS, sample=60, output="concordance.tsv")
    uses = pd.read_csv("concordance.tsv", sep="\t", dtype=str, keep_default_na=False)
    topics = [samples.TARGETS[use.lemma][int(use.year) >= 1900] for use in uses.itertuples()]
    uses.assign(sense=topics).to_csv("annotated.tsv", sep="\t", index=False)
    return {file: counted(file) for file in OUTPUTS}


def counted(file, *settings):
    """Return the uses of each sense that a timeline of a table counts in each century."""
    shares = api.run("timeline", "dataset=table", f"dataset.path={file}", PERIODS, "figures=0", *settings).table(
        "shares"
    )
    return shares[["lemma", "period", "sense", "count"]].values.tolist()


def forget_folder(folder):
    with closing(sqlite3.connect("mlflow.db")) as database:
        script = "\n".join(database.iterdump()).replace(folder, FOLDER)
    Path("mlflow.db").unlink()
    with closing(sqlite3.connect("mlflow.db")) as database:
        database.executescript(script)
    for file in (*Path("mlartifacts").rglob("*"), *Path("found").rglob("*")):
        if file.suffix in (".json", ".yaml", ".txt", ".html", ".log", "") and file.is_file():
            rewrite(file, file.read_bytes().replace(folder.encode(), FOLDER.encode()))


def rewrite(file, content):
    """Replace a file's content and keep its size, by which a run knows that its model is whole."""
    file.write_bytes(content.ljust(file.stat().st_size))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "user"
    with tarfile.open(sys.argv[1], "w:xz") as archive, tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        Path("expected.json").write_text(json.dumps(answers()))
        forget_folder(str(Path.cwd()))
        inputs = [file for pattern in ("*.tsv", "*.txt") for file in sorted(Path().glob(pattern))]
        for name in ("mlflow.db", "mlartifacts", "bert", "mecab", "texts", "found", "expected.json", *inputs):
            archive.add(name, filter=anonymous)
