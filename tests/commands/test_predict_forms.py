"""A saved model finds its words in new text as they were found for training."""

import json
from pathlib import Path

import pandas as pd
import pytest

from senseshift import api
from senseshift.report.tsv import read_tsv
from senseshift.runs.pyfunc import _load_pyfunc
from tests.data.saving import write

TRAINING = "".join(f"Der Zug {'hielt am Gleis' if line % 2 else 'im Schach gewann'} {line}.\n" for line in range(12))
NEW = "Ein Zug hielt. Viele Züge hielten.\nSie las im Zuge. Das Dach des Zuges war naß. Ein Zuhg kam.\n"
FORMS = ["Zug", "Züge", "Zuge", "Zuges"]
TEXTS = {"name": "dated", "path": "training"}


@pytest.fixture(autouse=True)
def texts(project):
    write(project / "training/1850.txt", TRAINING)
    write(project / "new/1900_a.txt", NEW)


def trained_on(table):
    table = table.assign(sense=["train" if "Gleis" in text else "move" for text in table["text"]])
    return api.run("wsd", dataset=table, model="mfs", save_model=True)


def test_the_lemmatiser_and_the_spellings_travel_from_a_concordance_to_predict(project):
    spelling = write(project / "spelling.tsv", "variant\tstandard\nzuhg\tzug\nthier\ttier\n")
    settings = {"layer": "lemma", "language": "de", "spelling": spelling, "targets": ["Zug"]}
    run = trained_on(api.concordance(dataset=TEXTS | settings))
    listed = api.concordance(dataset=TEXTS | settings | {"path": "new"})
    spelling.unlink()

    tagged = api.predict(run, path="new")
    assert tagged["target"].tolist() == [*FORMS, "Zuhg"]
    same = ["id", "text", "start", "end", "line", "year", "found_by"]
    assert tagged[same].to_numpy().tolist() == listed[same].to_numpy().tolist()

    in_string = api.predict(run, ["nichts", f"  – {NEW}"])
    assert [row.text[row.start : row.end] for row in in_string.itertuples()] == [*FORMS, "Zuhg"]
    marked = pd.DataFrame({"text": ["Viele Züge", "Im Zuge"], "start": [6, None], "end": [10, None]})
    assert api.predict(run, marked)["lemma"].tolist() == ["zug", "zug"]
    [description] = Path().rglob("data/wsd/model.json")
    assert _load_pyfunc(str(description.parent)).predict(marked)["lemma"].tolist() == ["zug", "zug"]
    assert "thier" not in json.loads(description.read_text())["found_by"]["zug"]


def test_listed_forms_and_patterns_are_remembered_with_the_forms_of_rows_added_by_hand():
    listed = api.concordance(dataset=TEXTS | {"targets": ["zug|züge|zuges*"]})
    added = {"id": "own", "lemma": "zug", "text": "Ein Zuhg", "start": 4, "end": 8, "document": "1850.txt"}
    run = trained_on(pd.concat([listed, pd.DataFrame([added])]))
    assert api.predict(run, path="new")["target"].tolist() == ["Zug", "Züge", "Zuges", "Zuhg"]


def test_a_model_whose_table_said_nothing_names_what_it_skips_and_takes_the_keys(senseshift, project):
    run = trained_on(api.concordance(dataset=TEXTS | {"targets": ["zug"]}).drop(columns="found_by").assign(lemma="Zug"))
    command = ("predict", f"run={run.id}", "output=out.tsv")
    for given in ("input=new", f"text={NEW}"):
        assert "'targets=[zug|zuge|zuges|züge]'" in senseshift(*command, given).err
        assert read_tsv(project / "out.tsv")["target"].tolist() == ["Zug"]
    for keys in (["targets=[zug|zuge|zuges|züge]"], ["targets=[zug*|züge]"], ["layer=lemma", "language=de"]):
        assert "Not counted" not in senseshift(*command, "input=new", *keys).err
        assert read_tsv(project / "out.tsv")[["lemma", "target"]].to_numpy().tolist() == [["Zug", one] for one in FORMS]
    for key, message in [
        ("targets=[bahn]", "one of the model's words: Zug"),
        ("layer=lemma", "language=en"),
        ("language=de", "no effect without layer=lemma"),
        ("layer=lemmas", "not valid"),
    ]:
        assert message in senseshift(*command, "input=new", key).err


def test_lemmas_that_came_with_the_files_are_used_where_new_files_have_them(project, capsys):
    lines = "".join(f"Züge\tN\tZug\nam\tP\tan\nGleis{number}\tN\tGleis\n\n" for number in range(12))
    write(project / "tagged/1850.vrt", lines)
    run = trained_on(api.concordance(dataset={"name": "dated", "path": "tagged", "targets": ["Zug"]}))
    assert api.predict(run, path=write(project / "b.vrt", "im\tP\tin\nZuge\tN\tZug\n"))["target"].tolist() == ["Zuge"]
    assert api.predict(run, path="new")["target"].tolist() == ["Zug", "Züge"]
    assert "This text has none" in capsys.readouterr().err


def test_uses_can_be_cited_and_a_table_keeps_its_other_columns(project, monkeypatch, senseshift):
    monkeypatch.setattr("senseshift.wsd.tagging.tagger._AT_ONCE", 1)
    run = trained_on(api.concordance(dataset=TEXTS | {"targets": ["zug"]}).drop(columns="found_by"))
    write(project / "new/b.txt", "Nichts.\nDer letzte Zug.\n")
    write(project / "books.csv", "file,year,Author,title,genre\nb,1901,Anne Roth,Reisen,diary\n")
    assert senseshift("predict", f"run={run.id}", "input=new", "metadata=books.csv", "output=out.tsv").code == 0
    assert read_tsv(project / "out.tsv")[["id", "author", "title", "year", "line", "genre"]].to_numpy().tolist() == [
        ["zug:1900_a.txt:2", "", "", "1900", "1", ""],
        ["zug:b.txt:4", "Anne Roth", "Reisen", "1901", "2", "diary"],
    ]
    write(project / "rows.csv", "Satz,Shelf,split,line,note\nEin Zug,007,test,3,\nZug um Zug,A,train,12a,fine\n")
    assert senseshift("predict", f"run={run.id}", "input=rows.csv", "columns.text=Satz", "output=out.tsv").code == 0
    assert read_tsv(project / "out.tsv")[["Shelf", "split", "line", "note"]].to_numpy().tolist() == [
        ["007", "test", "3", ""],
        *[["A", "train", "12a", "fine"]] * 2,
    ]
