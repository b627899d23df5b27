import errno
import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from senseshift.annotate.editing import Outdated
from senseshift.annotate.labels import Answer, Sense
from senseshift.corpus.concordance import concordance_table
from senseshift.data.readers.table import read_table
from senseshift.errors import InputError
from senseshift.report.tsv import read_tsv, write_tsv
from tests.annotate.sessions import Person, bank_uses


@pytest.fixture
def file(tmp_path):
    return tmp_path / "labels.tsv"


def test_each_label_is_in_a_table_that_wsd_reads_and_a_restart_goes_on(file):
    ann = Person(file, "ann")
    shown = ann.label(8)
    table = read_tsv(file)
    assert list(table["sense"]) == [ann.truth(use) for use in shown]
    assert list(table["drawn"][::2]) == ["random"] * 4 and "picked" in set(table["drawn"])
    assert set(table["annotator"]) == {"ann"}
    assert [use.text[use.start : use.end] for use in read_table(file).usages] == ["bank"] * 8
    assert Person(file, "ann").state() == ann.state()


def test_a_picked_use_becomes_random_in_its_turn_and_undo_takes_that_back(file):
    ann = Person(file)
    ann.edit("add_sense", "river", "")
    first, second = (ann.pool.keys[position] for position in ann.pool.orders["1800-1899"][:2])
    ann.edit("answer", second, Answer("river"))
    before = file.read_bytes()
    assert list(read_tsv(file)["drawn"]) == ["picked"]
    ann.edit("answer", first, Answer(status="unclear"))
    assert read_tsv(file)[["sense", "status", "drawn"]].to_numpy().tolist() == [
        ["river", "", "random"],
        ["", "unclear", "random"],
    ]
    ann.undo()
    assert file.read_bytes() == before


def test_renames_and_merges_keep_definitions_and_can_be_undone_after_a_restart(file):
    ann = Person(file)
    ann.edit("add_sense", "river", "the side of a river")
    ann.edit("add_sense", "farm", "a ridge in a field")
    ann.label(10)
    before = file.read_bytes()
    senses = ann.senses()
    ann.edit("revise_sense", Sense(*senses[0]), "land", senses[0][1])
    ann.edit("merge", "farm", "land")
    assert ann.senses() == [("land", "the side of a river; a ridge in a field"), ("money", "")]
    assert set(read_tsv(file)["sense"]) == {"land", "money"}

    again = Person(file)
    again.undo()
    again.undo()
    assert file.read_bytes() == before and again.senses() == senses


@pytest.mark.parametrize("name", ["", "River", "NA", "unclear", "x" * 101])
def test_a_name_that_would_be_misread_is_refused(file, name):
    ann = Person(file)
    ann.edit("add_sense", "river", "")
    with pytest.raises(InputError):
        ann.edit("add_sense", name, "")
    assert ann.senses() == [("river", "")]


def test_formulas_quotes_and_tabs_stay_text(file):
    text = '=HYPERLINK("x") "a"\tbank'
    ann = Person(file, "@cmd|x", uses=[replace(bank_uses()[0], text=text, start=20, end=24, senses=("=1+1",))])
    ann.label()
    assert "\t=" not in file.read_text() and "\t@" not in file.read_text() and '\t"=' not in file.read_text()
    [use] = read_table(file).usages
    assert (use.text, use.senses) == (text.replace("\t", " "), ("=1+1",))
    assert ann.state()["use"] is None and ann.state()["counts"]["own"] == 1


def test_a_second_tab_or_server_overwrites_nothing(file):
    one = Person(file)
    other = Person(file)
    one.label(4)
    stale = other.state()
    [use] = one.label()
    with pytest.raises(Outdated):
        other.edit("answer", use["key"], Answer(status="unclear"))
    with pytest.raises(Outdated):
        other.edit("undo", stale["undo"]["id"])
    one.edit("revise_sense", Sense("river"), "shore", "")
    with pytest.raises(Outdated):
        other.edit("answer", other.state()["use"]["key"], Answer("river"))
    other.edit("answer", other.state()["use"]["key"], Answer("shore"))
    assert len(read_tsv(file)) == 6 and set(read_tsv(file)["status"]) == {""}


@pytest.mark.parametrize(("separator", "encoding"), [("\t", "utf-16"), (";", "utf-8-sig")])
def test_what_a_spreadsheet_saved_meanwhile_is_kept(file, separator, encoding):
    ann = Person(file)
    ann.label(4)
    edited = read_tsv(file).iloc[::-1, ::-1].assign(Comment=["=A1", 'é; "so"', "two\nlines", "x"])
    edited.loc[0, "sense"] = "corrected"
    edited = pd.concat([edited, pd.DataFrame([{"id": "9", "lemma": "mouse", "sense": "pet", "drawn": "random"}])])
    edited.rename(columns={"sense": "Sense"}).to_csv(
        file, sep=separator, encoding=encoding, index=False, lineterminator="\r\n"
    )

    ann.label()
    saved = pd.read_csv(file, sep=separator, dtype=str, na_filter=False).rename(columns={"Sense": "sense"})
    assert len(saved) == 6 and saved[:5].to_numpy().tolist() == edited.fillna("").to_numpy().tolist()
    assert "corrected" in dict(ann.senses())


def test_undo_leaves_a_cell_that_was_corrected_and_a_row_with_a_comment(file):
    ann = Person(file)
    ann.label(2, "random")
    write_tsv(read_tsv(file).assign(sense=lambda table: ["corrected", table["sense"][1]], note=["", "look"]), file)
    while ann.state()["undo"]:
        ann.undo()
    assert read_tsv(file)[["sense", "note"]].to_numpy().tolist() == [["corrected", ""], ["", "look"]]


def test_labels_that_an_older_copy_replaced_can_be_put_back(file):
    ann = Person(file)
    ann.label(3)
    older = file.read_bytes()
    ann.label(3)
    newer = file.read_bytes()
    file.write_bytes(older)
    assert ann.state()["missing"] == 3
    ann.edit("forget_missing")
    assert ann.state()["missing"] == 0 and file.read_bytes() == older
    ann.undo()
    assert ann.state()["missing"] == 0 and file.read_bytes() == newer
    file.write_bytes(older)
    ann.edit("restore_missing")
    assert ann.state()["missing"] == 0 and file.read_bytes() == newer


def test_a_concordance_that_was_partly_filled_in_is_filled_further(file):
    table = concordance_table((use, use.period) for use in bank_uses())
    table.loc[5, "sense"] = "farm"
    write_tsv(table, file)
    ann = Person(file)
    ann.label(2, "random")
    ann.undo()
    saved = read_tsv(file)
    assert len(saved) == 120 and saved["drawn"][5] == "picked"
    assert sorted(saved["drawn"][saved["sense"] != ""]) == ["picked", "random"]


@pytest.mark.parametrize("content", [b"id\tlemma\tsense\n1\tbank\tcaf\xe9\n", b"word\tnotes\nbank\tmine\n"])
def test_a_file_that_cannot_be_read_is_not_written(file, content):
    ann = Person(file)
    file.write_bytes(content)
    with pytest.raises(InputError, match=r"labels\.tsv"):
        ann.label()
    assert file.read_bytes() == content


class Killed(BaseException):
    pass


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), Killed()])
@pytest.mark.parametrize("step", range(3))
def test_a_full_disk_or_a_kill_at_any_write_of_a_merge_loses_nothing(file, monkeypatch, step, failure):
    ann = Person(file)
    ann.edit("add_sense", "farm", "a ridge")
    ann.label(8)
    before = file.read_bytes()
    senses = ann.senses()
    writes = iter(range(9))

    def failing(descriptor):
        if next(writes) == step:
            raise failure

    with monkeypatch.context() as patch, pytest.raises(type(failure)):
        patch.setattr(os, "fsync", failing)
        ann.edit("merge", "farm", "river")
    assert file.read_bytes() == before
    if isinstance(failure, Killed):
        ann = Person(file)
        ann.undo()
    assert sorted(ann.senses()) == sorted(senses) and ann.state()["undo"]["description"].startswith("the label")


def test_half_a_line_of_history_is_passed_over(file):
    Person(file).label(2)
    with Path(file.parent, ".labels.tsv.history").open("ab") as history:
        history.write(b'\n{"id": "ab')
    ann = Person(file)
    ann.label()
    Person(file).undo()
    assert len(read_tsv(file)) == 2


def test_rows_of_another_order_stop_being_random_until_that_order_returns(file):
    Person(file).label(10, "random")
    before = file.read_bytes()
    other = Person(file, seed=2)
    [copy] = file.parent.glob("labels.before-*.tsv")
    assert copy.name in other.session.caution and copy.read_bytes() == before
    other.label(1, "random")
    assert list(read_tsv(file)["drawn"]).count("random") < 4
    Person(file).label(1, "random")
    assert set(read_tsv(file)["drawn"][:10]) == {"random"}


def test_labels_follow_their_text_when_ids_shift(file):
    Person(file).label(4, "random")
    shifted = [replace(use, id=f"bank:{number + 1}") for number, use in enumerate(bank_uses())]
    ann = Person(file, uses=shifted)
    ann.label(1, "random")
    table = read_tsv(file)
    assert not ann.session.caution and set(table["drawn"]) == {"random"}
    assert set(zip(table["id"], table["text"], strict=True)) <= {(use.id, use.text) for use in shifted}
