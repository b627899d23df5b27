import json
import subprocess
import sys

import pandas as pd
import pytest

from senseshift import api
from senseshift.data.readers.table import read_usages
from senseshift.encoder.device import Hardware
from senseshift.report.tsv import read_tsv
from senseshift.wsd.tagging import tagger as tagging
from tests import samples

TWICE = "The fish swim by the bank in the flood water, far from where a clerk would pay the loan of Banks in cash coin."


@pytest.fixture
def run(project):
    return api.run("wsd", *samples.WSD, "model=ngram", "save_model=true", "tracking.name=it's mine")


def test_a_sentence_with_a_word_twice(run, senseshift):
    found = api.predict(run, TWICE)
    assert found[["target", "sense"]].values.tolist() == [["bank", "river"], ["Banks", "money"]]
    assert found["probability"].between(0.5, 1).all()
    for arguments in ((f"run={run.id[:8]}", f"text={TWICE}"), ("run=it's mine", f"text={TWICE}")):
        ended = senseshift("predict", *arguments)
        assert (ended.code, "river" in ended.out, "money" in ended.out) == (0, True, True)


def test_a_list_of_texts_is_numbered(run):
    assert api.predict(run, ["fish bank", "nothing", "cow mouse"])[["id", "sense"]].values.tolist() == [
        ["1", "river"],
        ["3", "farm"],
    ]
    for text in (3, ["a bank", None]):
        with pytest.raises(api.InputError, match="string"):
            api.predict(run, text)


def test_predict_runs_on_the_device_that_is_asked_for(project, tiny_bert, senseshift, monkeypatch):
    run = api.run("wsd", *samples.WSD, "model=hybrid", {"model.encoder": tiny_bert, "save_model": True})
    asked, device = set(), Hardware.device
    monkeypatch.setattr(Hardware, "device", lambda self, slot: asked.add(repr(self)) or device(self, slot))
    senseshift("predict", f"run={run.id}", "text=a bank", "trainer.accelerator=cpu", "trainer.devices=[1]")
    api.predict(run, "a bank", accelerator="cpu", devices=[1])
    assert asked == {repr(Hardware("cpu", [1], "32-true"))}
    assert "not valid" in senseshift("predict", f"run={run.id}", "text=a bank", "trainer.accelerator=tpu").err


def test_text_that_looks_like_a_formula_is_read_back_as_it_was(run, senseshift, project):
    lines = [
        "- Row to the bank!",
        "=bank",
        "+ a bank (wet)",
        "@bank|x",
        "'- The bank!' he said",
        "'Tis a bank",
        '- "bank"!',
    ]
    (project / "letter.txt").write_text("\n\n".join(lines))
    senseshift("predict", f"run={run.id}", "input=letter.txt", "output=senses.tsv")
    expected = api.predict(run, path="letter.txt")[["text", "start", "end"]].values.tolist()
    assert len(expected) == len(lines)
    assert [[use.text, use.start, use.end] for use in read_usages(project / "senses.tsv")] == expected
    # Here the apostrophe is the writer's own, and the offsets count it.
    (project / "own.tsv").write_text("lemma\tstart\tend\ttext\nbank\t7\t11\t'- The bank!'\n")
    assert [use.text[use.start : use.end] for use in read_usages(project / "own.tsv")] == ["bank"]


def test_a_timeline_that_the_run_cannot_label_stops_a_dry_run(run, senseshift, project):
    (project / "other.tsv").write_text("lemma\tyear\ttext\notter\t1800\tan otter\notter\t1900\tthe otter\n")
    ended = senseshift("timeline", "dataset=table", "dataset.path=other.tsv", f"run={run.id}", "dry_run=true")
    assert ended.code == 1
    assert "labels none" in ended.err


def test_a_table_reports_the_words_that_the_model_lacks(run, senseshift, project):
    rows = [
        "Satz;lemma",
        "fish bank reed;bank",
        "cow mouse, click mouse;",
        "an otter;otter",
        "no such word;bank",
        "=hay(mouse);",
    ]
    (project / "new.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    ended = senseshift("predict", f"run={run.id}", "input=new.csv", "columns.text=Satz", "output=out/senses.tsv")
    found = read_tsv(project / "out/senses.tsv")
    assert found["id"].tolist() == ["1", "2#1", "2#2", "3", "5"]
    assert found["sense"][[0, 3, 4]].tolist() == ["river", "", "farm"]
    assert "does not know otter" in ended.err
    assert "1 with no use of bank" in ended.err


def test_a_dated_corpus_streams_to_a_timeline(run, senseshift, project, monkeypatch):
    monkeypatch.setattr(tagging, "_AT_ONCE", 100)
    (project / "corpus").mkdir()
    for period, year in enumerate((1850, 1950)):
        (project / f"corpus/{year}.txt").write_text(
            " ".join(f"{line.capitalize()}." for line in samples.sentences(period, seed=3))
        )
    assert senseshift("predict", f"run={run.id}", "input=corpus", "output=senses.tsv").code == 0
    words = [word for period in (0, 1) for line in samples.sentences(period, seed=3) for word in line.split()]
    assert len(read_tsv(project / "senses.tsv")) == words.count("bank") + words.count("mouse") > 300
    by_file, by_model = (
        api.run("timeline", "dataset=table", "dataset.path=senses.tsv", *more) for more in ((), (f"run={run.id}",))
    )
    assert by_file.table("scores")["score"].min() > 0.9
    assert by_model.table("shares").equals(by_file.table("shares"))
    page = (by_file.folder / "report.html").read_text()
    assert f"ngram was right in {run.metrics['accuracy_micro']:.1%} of 90 tests" in page
    assert run.id[:8] in page
    assert "own labels" not in page
    assert "in works that it never saw" in page
    assert "saved model" in (by_model.folder / "report.html").read_text()


def test_a_timeline_of_the_runs_own_data_uses_held_out_predictions(project):
    run = api.run("wsd", *samples.WSD, "model=mfs", "save_model=true")
    timeline = api.run(
        "timeline", "dataset=table", "dataset.path=uses.tsv", f"run={run.id}", "periods=[1800-1899,1900-1999]"
    )
    counts = timeline.table("shares").groupby("sense")["count"].sum()
    assert counts[counts > 0].to_dict() == run.table("predictions")["predicted"].value_counts().to_dict()
    assert timeline.table("annotated_shares").query("sense == 'money'")["share"].tolist() == [0, 1]
    assert timeline.metrics["distance_to_annotated"] > 0.3
    page = (timeline.folder / "report.html").read_text()
    assert "need more labels" in page
    assert "guesses alone" in page
    assert "never saw" not in page
    assert (timeline.folder / "timeline_1_bank.pdf").exists() or (timeline.folder / "timeline_2_bank.pdf").exists()


def test_errors_name_the_fix_and_lose_nothing(run, senseshift, project):
    plain = api.run("wsd", *samples.WSD, "model=mfs")
    table = (project / "uses.tsv").read_text()
    for arguments, fix in [
        ((f"run={plain.id}", "text=a bank"), "save_model=true"),
        (("run=nothing", "text=a bank"), "There is no run nothing"),
        ((f"run={run.id}", "text=an otter", "output=out.tsv"), "which are bank, mouse"),
        ((f"run={run.id}", "input=by the bank"), "give it as text="),
        ((f"run={run.id}", "input=*.tsv", "output=uses.tsv", "force=true"), "would be read as input"),
        ((f"run={run.id}", "input=gold.txt", "columns.lemma=bank"), "with columns.text="),
        ((f"run={run.id}", "input=absent.txt"), "does not exist"),
        ((f"run={run.id}", "input=old.txt", "output=uses.tsv"), "holds something else"),
    ]:
        ended = senseshift("predict", *arguments)
        assert (ended.code, fix in ended.err, "Traceback" not in ended.err) == (1, True, True), ended.err
    assert (project / "uses.tsv").read_text() == table
    assert not (project / "out.tsv").exists()


def test_mlflow_loads_the_model_in_a_new_process_and_another_folder(project, tiny_bert, tmp_path):
    run = api.run("wsd", *samples.WSD, "model=hybrid", {"model.encoder": tiny_bert, "save_model": True})
    script = f"""
import mlflow, pandas as pd
mlflow.set_tracking_uri("sqlite:///{project}/mlflow.db")
model = mlflow.pyfunc.load_model("runs:/{run.id}/model")
assert model.metadata.signature.outputs.input_names() == ["lemma", "sense", "probability"]
table = pd.read_csv("{project}/uses.tsv", sep="\\t")
print(model.predict(table[["text", "start", "end", "document"]]).to_json(orient="records"))
print(model.predict(pd.DataFrame({{"text": ["fish bank reed"]}}))["sense"][0])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    rows, sense = done.stdout.splitlines()[-2:]
    expected = api.predict(run, path="uses.tsv")
    assert [row["sense"] for row in json.loads(rows)] == expected["sense"].tolist()
    assert [row["probability"] for row in json.loads(rows)] == pytest.approx(expected["probability"].tolist())
    assert sense == "river"


def test_a_timeline_knows_the_runs_examples_in_another_file_and_labels_the_rest(project):
    table = pd.read_csv("uses.tsv", sep="\t")
    table.assign(sense=table["sense"].where(table.index % 3 == 0)).to_csv("part.tsv", sep="\t", index=False)
    run = api.run("wsd", "dataset=table", "dataset.path=part.tsv", "model=ngram", "save_model=true")
    table[::-1].drop(columns="id").to_csv("other.csv", index=False)
    timeline = api.run("timeline", "dataset=table", "dataset.path=other.csv", f"run={run.id}")
    expected = pd.concat(
        [
            run.table("predictions")["predicted"],
            api.predict(run, path="uses.tsv")["sense"][table.index % 3 > 0],
        ]
    )
    assert timeline.table("shares").groupby("sense")["count"].sum().to_dict() == expected.value_counts().to_dict()
    assert timeline.table("shares").query("sense == 'money'")["share"].iloc[[0, -1]].round().tolist() == [0, 1]
    assert "held-out predictions and saved model" in (timeline.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu", "# text = cow mouse\n1\tcow\tcow\t_\t_\t_\t_\t_\t_\t_\n2\tmouse\tmouse\t_\t_\t_\t_\t_\t_\t_\n"),
        ("a.vrt", "cow\tNN\tcow\nmouse\tNN\tmouse\n"),
        ("a.txt", "lemma\ttext\nmouse\tcow mouse\n"),
        ("a.xml", "<TEI><text><p>cow <hi>mou</hi>se<note>A mouse.</note></p></text></TEI>"),
    ],
)
def test_each_format_gives_the_one_use(name, content, run, project):
    (project / name).write_text(content, encoding="utf-8")
    assert api.predict(run, path=name)[["text", "sense"]].values.tolist() == [["cow mouse", "farm"]]


def test_a_typeset_word_is_found_and_quoted_as_it_is_written(run, project):
    (project / "a.txt").write_text("ﬁne cow mou\xadſe here", encoding="utf-8")
    assert api.predict(run, path="a.txt")[["text", "target"]].values.tolist() == [
        ["ﬁne cow mou\xadſe here", "mou\xadſe"]
    ]


def test_a_tables_periods_are_kept(run, project):
    (project / "a.tsv").write_text("text\tperiod\nfish bank\told\ncash bank\tnew\n")
    assert api.predict(run, path="a.tsv")["period"].tolist() == ["old", "new"]


def test_a_japanese_model_splits_a_sentence_without_kana(project):
    rows = "".join(f"心\t{number % 2}\t彼の心は{number}だ\n" for number in range(12))
    (project / "ja.tsv").write_text(f"lemma\tsense\ttext\n{rows}", encoding="utf-8")
    run = api.run("wsd", "dataset=table", "dataset.path=ja.tsv", "model=mfs", "save_model=true")
    assert api.predict(run, ["東京中心部。", "心。"])["id"].tolist() == ["2"]


def test_offsets_counted_from_one_are_refused(run):
    table = pd.read_csv("uses.tsv", sep="\t")
    table.assign(start=table["start"] + 1, end=table["end"] + 1).to_csv("shifted.csv", index=False)
    with pytest.raises(api.InputError, match="count from 1"):
        api.predict(run, path="shifted.csv")


def test_a_corrected_output_is_kept(run, senseshift, project):
    arguments = ("predict", f"run={run.id}", "text=fish bank", "output=out.tsv")
    assert (senseshift(*arguments).code, senseshift(*arguments).code) == (0, 0)
    corrected = (project / "out.tsv").read_text().replace("river", "mine")
    (project / "out.tsv").write_text(corrected)
    senseshift(*arguments)
    assert [file.read_text() for file in project.glob("out.old*")] == [corrected]


def test_a_persons_labels_are_kept_and_the_rest_name_the_run(run):
    texts = ["fish bank", "cash bank", "reed bank", "loan bank", "an otter"]
    table = pd.DataFrame({"text": texts, "lemma": ["bank"] * 4 + ["otter"], "sense": ["money", None, "x", "x", "pet"]})
    found = api.predict(run, table.assign(run=["", "", "0" * 32, "induced", "3"]))
    assert found["sense"].tolist() == ["money", "money", "river", "money", "pet"]
    assert found["run"].fillna("").tolist() == ["", run.id, run.id, run.id, ""]
    assert found["probability"].notna().tolist() == [False, True, True, True, False]
    assert api.predict(run, table[:2].assign(sense="money"))["sense"].tolist() == ["river", "money"]
    assert api.predict(run, table, columns={"sense": None})["sense"][0] == "river"
    for change, cause in [
        ({"sense": ["NA", *[None] * 4]}, "missing label"),
        ({"sense": ["Money", *[None] * 4]}, "Money / money"),
        ({"text": "bank by bank"}, "has a sense and 2 uses"),
    ]:
        with pytest.raises(api.InputError, match=cause):
            api.predict(run, table.assign(**change))


def test_a_use_in_a_long_sentence_is_quoted_as_in_a_concordance(run, project):
    """Otherwise a timeline would not know it for one that the run was trained on, and would lose its label."""
    (project / "long").mkdir()
    clause = "water, fish and l'eau\nby the « boat » — "
    (project / "long/1850.txt").write_text(
        f"Bank {clause * 20}bank; {clause * 20}bank. A short bank.", encoding="utf-8"
    )
    quoted = api.concordance("dataset=dated", "dataset.path=long", "dataset.targets=[bank]")
    tagged = api.predict(run, path="long")
    columns = ["text", "start", "end"]
    assert len(tagged) == 4
    assert tagged[columns].values.tolist() == quoted[columns].values.tolist()
