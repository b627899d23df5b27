import json
import shlex
import urllib.request
from pathlib import Path

import pandas as pd
import pytest

from senseshift.annotate.preparation import Preparation
from senseshift.report.tsv import read_tsv, write_tsv
from senseshift.runs.interrupts import Interrupted
from tests import samples


@pytest.fixture
def annotate(senseshift, monkeypatch, capsys, tiny_bert):
    """Runs the command, hands `work` a function that posts as the page does, and then presses Ctrl-C."""
    prepare = Preparation.run

    def run(work, *arguments, encodes=False):
        def instead_of_waiting(preparation, words):
            address, token = capsys.readouterr().out.strip().split("/#")

            def post(path, **body):
                headers = {"Origin": address, "X-Token": token, "Content-Type": "application/json"}
                request = urllib.request.Request(f"{address}/api/{path}", json.dumps({"word": "bank", **body}).encode())
                request.headers.update(headers)
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                    return json.load(response)

            if encodes:
                assert post("next")["use"]["reason"] == "random"
                prepare(preparation, words)
            work(post)
            raise Interrupted(2)

        monkeypatch.setattr(Preparation, "run", instead_of_waiting)
        encoder = [] if any("model.encoder" in one for one in arguments) else [f"model.encoder={tiny_bert}"]
        ended = senseshift("annotate", *arguments, *encoder)
        assert ended.code == 0, ended.err

    return run


def write_books():
    Path("books").mkdir()
    for number, year in enumerate([1810, 1830, 1850, 1870, 1910, 1930, 1950, 1970]):
        lines = samples.sentences(int(year > 1900), 40, seed=number)
        Path(f"books/{year}_book.txt").write_text("".join(f"{line.capitalize()}.\n" for line in lines))
    return "dataset=dated", "dataset.path=books", "dataset.targets=[bank|banks]"


def test_a_corpus_is_labelled_and_the_buttons_commands_train_tag_and_plot(annotate, senseshift):
    steps = []

    def work(post):
        figures = post("figures")
        assert figures["progress"] == "" and figures["clusters"]
        post("define", sense="river")
        state = post("define", sense="money")
        assert state["periods"] == ["1800-1899", "1900-1999"] and state["counts"]["answered"] == 0
        for _ in range(30):
            use = state["use"]
            book = Path(f"books/{use['citation'][:4]}_book.txt").read_text().replace("\n", " ")
            assert f"{use['before']} {use['left']}{use['target']}{use['right']} {use['after']}".strip() in book
            assert use["before"] or use["after"]
            state = post("answer", use=use["key"], sense="river" if use["period"] == "1800-1899" else "money")
        steps.extend(post("start")["steps"])

    periods = "dataset.periods=[1800-1899,1900-1999]"
    annotate(work, *write_books(), periods, "output=it's, $(mine).tsv", "annotator=ann", encodes=True)
    for step in steps:
        ended = senseshift(*shlex.split(step["command"])[1:])
        assert ended.code == 0, ended.err
    shares = read_tsv(max(Path("outputs").glob("*/*/shares.tsv"))).set_index(["period", "sense"])
    assert int(shares["uses"].iloc[0]) > 30 and float(shares["share"]["1900-1999", "money"]) > 0.8


def test_a_chosen_unit_holds_on_the_page_and_in_the_commands_and_metadata_is_kept(annotate, senseshift):
    settings = [*write_books(), "dataset.periods=[1800-1899,1900-1999]", "dataset.metadata=books.tsv"]
    files = sorted(file.name for file in Path("books").iterdir())
    books = pd.DataFrame({"file": files, "date": [name[:4] for name in files], "author": list("abcdefgh")})
    write_tsv(books.assign(series=list("pppqrrss"), status="unclear"), Path("books.tsv"))
    seen = {}

    def work(post):
        post("define", sense="river")
        use = post("define", sense="money")["use"]
        for number in range(20):
            use = post("answer", use=use["key"], sense="money" if number % 3 else "river")["use"]
        seen.update(post("figures"), **post("start"))

    annotate(work, *settings, "dataset.unit=series")
    assert set(read_tsv(Path("labels.tsv"))["listed_status"]) == {"unclear"}
    assert sum("dataset.unit=series" in step["command"] for step in seen["steps"]) == 4  # all but predict
    assert senseshift(*shlex.split(seen["steps"][0]["command"])[1:]).code == 0
    shares = read_tsv(max(Path("outputs").glob("*/*/shares.tsv")))
    assert [row["low"] for row in seen["shares"]] == pytest.approx(shares["low"].astype(float).tolist())
    assert {row["documents"] for row in seen["shares"]} <= {1, 2}


def test_a_tables_labels_are_taken_over_once_and_its_clusters_are_no_labels(annotate):
    table = read_tsv(Path("uses.tsv")).assign(run=["", "induced", "induced"] * 30)
    table.loc[table["run"] != "", "sense"] = "1. water, fish"
    write_tsv(table, Path("uses.tsv"))

    def work(post):
        assert post("next")["counts"]["answered"] == 15 and post("next")["undo"] is None
        assert [sense["name"] for sense in post("next")["senses"]] == ["money", "river"]
        assert post("figures")["clusters"] == [{"name": "1. water, fish", "size": 30}]

    for _ in range(2):
        annotate(work, "dataset=table", "dataset.path=uses.tsv")
        assert len(read_tsv(Path("labels.tsv"))) == 30
    assert list(read_tsv(Path("labels.tsv"))["drawn"]).count("random") < 15


def test_the_picked_rows_of_a_table_of_labels_never_become_random(annotate):
    write_tsv(read_tsv(Path("uses.tsv")).assign(drawn=["random", "picked"] * 45, annotator="ann"), Path("uses.tsv"))
    annotate(lambda post: None, "dataset=table", "dataset.path=uses.tsv", "annotator=bob")
    given, saved = (read_tsv(Path(name)).set_index("text")["drawn"].to_dict() for name in ("uses.tsv", "labels.tsv"))
    assert saved == given


def test_two_peoples_labels_in_a_table_without_ids_give_their_agreement(annotate):
    table = read_tsv(Path("uses.tsv")).drop(columns="id")
    write_tsv(pd.concat([table.assign(annotator="ann"), table[:20].assign(annotator="bob")]), Path("uses.tsv"))

    def work(post):
        [pair] = post("figures")["agreements"]
        assert (pair["uses"], pair["same"], post("next")["counts"]["pool"]) == (20, 1, 45)

    annotate(work, "dataset=table", "dataset.path=uses.tsv")


def test_labelling_goes_on_without_an_encoder_that_fails(annotate):
    def work(post):
        assert "The encoder failed" in post("figures")["progress"]
        use = post("define", sense="river")["use"]
        assert post("answer", use=use["key"], sense="river")["use"]["reason"] == "unlike"

    annotate(work, *write_books(), "model.encoder=./nowhere", encodes=True)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("output=labels.xlsx", "ends in .tsv or .csv"),
        ("output=uses.tsv", "would be read as input"),
        ("output=guesses.tsv", "holds a program's guesses"),
        ("dataset.path=.", "be read as a text"),
        ("port=70000", "port"),
        ("dataset.targets=[otter]", "No use of otter"),
    ],
)
def test_bad_settings_are_refused(senseshift, setting, message):
    write_tsv(read_tsv(Path("uses.tsv")).assign(run="induced"), Path("guesses.tsv"))
    ended = senseshift("annotate", "dataset=table", "dataset.path=uses.tsv", setting)
    assert ended.code == 1 and message in ended.err
