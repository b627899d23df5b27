"""One odd row is read, or counted and left out. A table of such rows is refused."""

import json

import pytest

from senseshift.data.readers.all_words.reader import read_all_words
from senseshift.data.readers.dated import read_dated
from senseshift.data.readers.table import read_table
from senseshift.data.readers.tokens import read_tokens
from senseshift.data.readers.unlabelled_uses import read_table_uses
from senseshift.data.readers.wug import read_wug
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.new_text import NewText
from tests.data.saving import marked, refused, sentences, write, write_table

AXOLOTL = ["usage_id", "word", "orth", "sense_id", "gloss", "example", "indices_target_token", "date", "period"]
USES = ["lemma", "sense", "text", "start", "end", "year"]
SOUND = [["reed", "plant", "a reed", 2, 6, 1850], ["reed", "pipe", "my reed", 3, 7, 1950]]
ODD = {
    "no text": ["reed", "plant", "", "", "", 1850],
    "no lemma": ["", "plant", "a reed", 2, 6, 1850],
    "offsets outside": ["reed", "plant", "a reed", 20, 26, 1850],
    "word absent": ["reed", "plant", "a rush", "", "", 1850],
    "unclear year": ["reed", "plant", "a reed", 2, 6, "3/4/50"],
    "spreadsheet's error": ["reed", "plant", "#NAME?", 2, 6, 1850],
    "a cell too many": ["reed", "plant", "a reed", 2, 6, 1850, "more"],
}


def axolotl(tmp_path, *rows):
    rows = [("reed", "a plant", "a reed", "2:6"), ("reed", "a plant", "my reed", "3:7"), *rows]
    cells = [[f"u{n}", word, word, "s", *rest, "old", "old"] for n, (word, *rest) in enumerate(rows)]
    return read_all_words(write_table(tmp_path / "a.tsv", [AXOLOTL, *cells]))


def years(dataset):
    return [[document.year for document in period.documents()] for period in dataset.periods]


@pytest.mark.parametrize(
    ("row", "use", "note"),
    [
        (("reed", "a plant", "re- and -ed", "0:3;8:11"), "[re-] and -ed", "mark several spans"),
        (("reed", "reworded", "the reed", "4:8"), "the [reed]", "give their sense another gloss"),
        (("reed", "a plant", "Reed by reed", ""), "[Reed] by reed", "have no offsets"),
        (("лодка", "судно", "Лодочник сел в ло'дку.", ""), "Лодочник сел в [ло'дку].", "have no offsets"),
    ],
)
def test_axolotls_odd_rows_are_read_and_counted(tmp_path, row, use, note):
    dataset = axolotl(tmp_path, row)
    assert marked(dataset.usages)[2:] == [use]
    assert dataset.notes[0].startswith(f"a.tsv: 1 of 3 rows {note}")
    assert dataset.inventory.gloss("reed", "s") == "a plant"


@pytest.mark.parametrize("example", ["", "a reedbunting", "he read"])
def test_axolotls_rows_without_their_word_are_left_out(tmp_path, example):
    dataset = axolotl(tmp_path, ("reed", "a plant", example, ""))
    assert (len(dataset.usages), dataset.dropped) == (2, {"row cannot be read": 1})


@pytest.mark.parametrize("row", ODD.values(), ids=ODD)
def test_tables_of_uses_leave_out_an_odd_row_and_refuse_many(tmp_path, row):
    file = write_table(tmp_path / "a.csv", [USES, SOUND[0], row, SOUND[1]])
    labelled = read_table(file)
    unlabelled = read_table_uses(file)
    assert marked(labelled.usages) == marked(unlabelled.periods[0].usages) == ["a [reed]", "my [reed]"]
    for dataset in (labelled, unlabelled):
        assert dataset.notes[0].startswith("a.csv: 1 of 3 rows cannot be read and are left out (line 3)")
    write_table(file, [USES, SOUND[0], row, row])
    for read in (read_table, read_table_uses):
        with refused("a.csv, line 3", "2 of its 3 rows"):
            read(file)


def test_a_use_whose_year_is_unknown_has_none(tmp_path):
    file = write_table(tmp_path / "a.csv", [USES, *SOUND, [*SOUND[0][:-1], "NA"]])
    assert [use.year for use in read_table(file).usages] == [1850, 1950, None]


def test_predict_leaves_out_an_odd_row(tmp_path):
    file = write_table(tmp_path / "a.csv", [USES, ODD["offsets outside"], *SOUND])
    reader = NewText(Finder({"reed": {}}))
    assert [use.id for use in reader.in_files(file, {}, None, "utf-8", None)] == ["2", "3"]
    assert any("1 of 3 rows cannot be read" in note for note in reader.notes)


def test_an_odd_token_stays_in_its_sentence(tmp_path):
    rows = [["surface", "lemma", "sense", "sentence"], ["tall", "", "high", 1], *[["reeds", "reed", "plant", 1]] * 2]
    dataset = read_tokens(write_table(tmp_path / "a.tsv", rows))
    assert marked(dataset.usages) == ["tall [reeds] reeds", "tall reeds [reeds]"]
    assert dataset.dropped == {"row cannot be read": 1}


def test_a_usage_graph_leaves_out_an_odd_use(tmp_path):
    rows = [
        ["grouping", "context", "indexes_target_token"],
        [1, "a reed", "2:6"],
        [2, "re ed", "0:2;3:5"],
        [2, "a", "NA"],
    ]
    write_table(tmp_path / "data/reed/uses.tsv", rows)
    dataset = read_wug(tmp_path)
    assert [marked(period.usages) for period in dataset.periods] == [["a [reed]"], ["[re] ed"]]
    assert any(note.startswith("reed/uses.tsv: 1 of 3 rows cannot be read") for note in dataset.notes)


@pytest.mark.parametrize("date", ["NA", "", "3/4/50"])
def test_a_text_without_a_year_is_in_no_period_but_in_the_whole(tmp_path, date):
    file = write_table(tmp_path / "a.csv", [["date", "text"], [1850, "Old."], [date, "Undated."], [1950, "New."]])
    assert years(read_dated(file, None)) == [[1850, None, 1950]]
    cut = read_dated(file, ["1800-1899", "1900-1999"])
    assert years(cut) == [[1850], [1950]]
    assert "1 of 3 rows cannot be read and are left out (line 3)" in cut.notes[-1]


@pytest.mark.parametrize(
    ("cell", "year", "note"),
    [
        ("368", 1901, "368 as 1901"),
        ("3654", 1910, "3654 as 1910"),
        ("1462", 1462, "read as years: 1462"),
        ("0368", 368, ""),
        ("1861", 1861, ""),
        ("spring", None, "1 of 3 rows cannot be read"),
    ],
)
def test_a_bare_number_among_full_dates(tmp_path, cell, year, note):
    dates = {"a": cell, "b": "1847-10-16", "c": "1850-01-01"}
    for name in dates:
        write(tmp_path / f"texts/{name}.txt", "A reed.")
    listed = read_dated(
        tmp_path / "texts", None, metadata=write_table(tmp_path / "m.csv", [["file", "date"], *dates.items()])
    )
    table = write_table(tmp_path / "t.csv", [["text", "date"], *(["A reed.", date] for date in dates.values())])
    assert years(listed) == years(read_dated(table, None)) == [[year, 1847, 1850]]
    assert note in listed.notes[1] if note else len(listed.notes) == 1


@pytest.mark.parametrize("indent", [None, 2])
def test_json_may_be_one_array_of_records(tmp_path, indent):
    content = json.dumps([{"text": "Old ]}.", "year": 1850}, {"text": "New.", "year": 1950}], indent=indent)
    dataset = read_dated(write(tmp_path / "a.json", content), None)
    assert (years(dataset), sentences(dataset.periods[0])) == ([[1850, 1950]], ["old", "new"])
    with refused("one whole array of objects"):
        read_dated(write(tmp_path / "a.json", content[:-1]), None)
