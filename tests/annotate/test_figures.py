from dataclasses import replace

import pytest

from senseshift import api
from senseshift.annotate.agreement import agreements
from senseshift.annotate.classifier import Similarities
from senseshift.annotate.estimates import held_out_recall
from senseshift.annotate.labels import Answer, Label
from senseshift.annotate.pool import Pool
from senseshift.report.tsv import read_tsv
from tests.annotate.sessions import Person, bank_uses


def test_the_pages_shares_are_the_timelines_and_count_only_random_uses(project):
    ann = Person(project / "labels.tsv")
    ann.label(24)
    ann.label(8, "likely", "farm")
    ann.edit("answer", ann.state("random")["use"]["key"], Answer(status="not_this_word"))
    figures = ann.session.figures("bank")
    table = read_tsv(project / "labels.tsv").query("drawn == 'random' and sense != ''")

    shown = {(row["period"], row["sense"]): row for row in figures["shares"]}
    assert {cell: row["count"] for cell, row in shown.items() if row["count"]} == dict(
        table.value_counts(["period", "sense"])
    )
    run = api.run("timeline", "dataset=table", "dataset.path=labels.tsv")
    for row in read_tsv(run.folder / "shares.tsv").to_dict("records"):
        for column in ("share", "low", "high"):
            assert shown[row["period"], row["sense"]][column] == pytest.approx(float(row[column]))
    assert {one["sense"]: one["tested"] for one in figures["recalls"]} == dict(table["sense"].value_counts())


def test_recall_is_held_out_and_advice_names_what_is_lacking(tmp_path):
    ann = Person(tmp_path / "labels.tsv")
    assert ann.session.figures("bank")["shares"] == []
    ann.label(14, "random", "1800-1899")
    ann.edit("add_sense", "unique", "")
    ann.edit("answer", ann.state("random", "1800-1899")["use"]["key"], Answer("unique"))
    figures = ann.session.figures("bank")
    recalls = {one["sense"]: one for one in figures["recalls"]}
    assert (recalls["unique"]["found"], recalls["unique"]["tested"]) == (0, 1)
    assert recalls["river"]["found"] >= 10
    advice = [(one["kind"], one["name"]) for one in figures["advice"]]
    assert advice[0] == ("random", "1900-1999") and ("likely", "unique") in advice and ("likely", "river") not in advice


def test_recall_is_not_helped_by_other_chapters_of_the_same_work():
    uses = [replace(use, metadata={"unit": "almanac"}) if use.senses == ("farm",) else use for use in bank_uses()]
    pool = Pool.of(uses, 1)
    labels = [Label(position, "", Answer(use.senses[0])) for position, use in enumerate(pool.uses)]
    recalls = held_out_recall(pool, labels, Similarities.of_ngrams(pool.uses))
    assert recalls["farm"] == (10, 0, 0, 1) and recalls["money"].found == recalls["money"].tested


def test_kappa_is_cohens():
    pairs = ["aa"] * 20 + ["ab"] * 5 + ["ba"] * 10 + ["bb"] * 15
    labels = [
        Label(use, who, Answer(one)) for use, pair in enumerate(pairs) for who, one in zip("xy", pair, strict=True)
    ]
    [found] = agreements([*labels, Label(99, "z", Answer("a"))])
    assert found == ("x", "y", 50, 0.7, pytest.approx(0.4), 15)


def test_settling_a_dispute_leaves_kappa_as_it_was(tmp_path):
    ann = Person(tmp_path / "labels.tsv", "ann")
    bob = Person(tmp_path / "labels.tsv", "bob")
    ann.label(8, "random")
    shown = bob.label(7, "random")
    assert all(use["other_answers"] == [] and use["guess"] == "" for use in shown)
    bob.edit("answer", bob.state("random")["use"]["key"], Answer(status="unclear"))
    [before] = bob.session.figures("bank")["agreements"]

    use = bob.state("disputed")["use"]
    assert (use["own_answer"], use["other_answers"]) == ("unclear", [("ann", bob.truth(use))])
    bob.edit("answer", use["key"], Answer(bob.truth(use)), "unclear")
    assert bob.state("disputed")["use"] is None
    assert before["kappa"] < 1 and bob.session.figures("bank")["agreements"] == [before | {"disputed": 0}]
