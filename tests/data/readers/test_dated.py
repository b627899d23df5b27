from datetime import date

import pytest

from senseshift.data.periods import parse_periods
from senseshift.data.readers.dated import read_dated
from senseshift.data.years import parse_year
from tests.data.saving import delimited, every_form, names, refused, sentences, write, write_table

PERIODS = ["1800-1899", "1900-1999"]
ROWS = [
    ["date", "title", "text"],
    ["1899-12-31", "A", 'The café, "ours", shut.\nWe left.'],
    ["1900-01-01", "B", "It opened."],
    ["2000-01-01", "C", "Too late."],
]
EXPECTED = [["the café ours shut", "we left"], ["it opened"]]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".tsv.gz", ".jsonl", ".parquet", ".xlsx"])
def test_tables(tmp_path, suffix):
    dataset = read_dated(write_table(tmp_path / f"a{suffix}", ROWS), PERIODS[::-1])
    assert [period.name for period in dataset.periods] == PERIODS
    assert list(map(sentences, dataset.periods)) == EXPECTED
    assert names(dataset.periods[0]) == ["1899 A"]
    assert "1 of 3 rows are in no period" in dataset.notes[-1]


@every_form
def test_saved_forms(tmp_path, form):
    dataset = read_dated(write(tmp_path / "a.csv", form(delimited(ROWS, ";"))), PERIODS)
    assert list(map(sentences, dataset.periods)) == EXPECTED


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_date_cells_under_other_headers(tmp_path, suffix):
    file = write_table(tmp_path / f"a{suffix}", [["When", "Body"], [date(1850, 3, 1), "a"], [date(1950, 3, 1), "b"]])
    dataset = read_dated(file, PERIODS, columns={"text": "Body", "date": "When"})
    assert list(map(sentences, dataset.periods)) == [["a"], ["b"]]


@pytest.mark.parametrize(
    "spelling",
    [
        "1850",
        "1850.0",
        "1850,0",
        "1850-03",
        "1850-03-01T12:30:00+0100",
        "18500301",
        "01.03.1850",
        "3/1/1850 12:30",
        "1 March 1850",
        "Mar. 1, 1850",
        "1850年3月1日",
        "１８５０",
        "c. 1850",
        "AD 1850",
        "[1850?]",
    ],
)
def test_date_spellings(spelling):
    assert parse_year(spelling) == 1850


@pytest.mark.parametrize("spelling", ["-700", "−700", "700 BC", "c. 700 B.C.E.", "-0700-01-01"])
def test_years_before_zero(spelling):
    assert parse_year(spelling) == -700


@pytest.mark.parametrize("spelling", ["", "n.d.", "3/4/50", "Mar-50", "1850-1860", "1850s", "1.850", "18458", "3654"])
def test_unclear_dates_are_not_guessed(tmp_path, spelling):
    with refused("a.csv, line 3", "no single year"):
        read_dated(write_table(tmp_path / "a.csv", [["year", "text"], [1850, "a"], [spelling, "b"]]), PERIODS)


def test_rows_without_text(tmp_path):
    rows = [["year", "text"], [1850, "a"], [1950, " "]]
    with refused("period 1900-1999 has no text"):
        read_dated(write_table(tmp_path / "a.csv", rows), PERIODS)
    assert "no text: 3" in read_dated(write_table(tmp_path / "a.csv", [*rows, [1960, "b"]]), PERIODS).notes[-1]


def test_every_period_of_a_table_is_looked_at(tmp_path):
    rows = [["year", "text"], *[[1850, "Some words."]] * 200, [1950, "学而时习之不亦说乎"]]
    with refused("no spaces"):
        read_dated(write_table(tmp_path / "a.csv", rows), PERIODS)


def test_folder(tmp_path):
    old = ["1800s/1850_a.txt", "1850/0001.txt", "1860/pg1952.txt", "b-18991231.txt.gz", "c_1850_a3ce9.txt"]
    for name in [*old, "fic_1900_7016.txt", "2005.txt", "._1850.txt", ".DS_Store"]:
        write(tmp_path / name, "Text.")
    dataset = read_dated(tmp_path, PERIODS)
    assert list(map(names, dataset.periods)) == [old, ["fic_1900_7016.txt"]]
    assert "1 of 7 files" in dataset.notes[-1]


def test_folder_with_years_before_zero(tmp_path):
    for name in ["-0700_iliad.txt", "plato_380BC.txt", "mark_70AD.txt", "john_95.txt"]:
        write(tmp_path / name, "Text.")
    periods = read_dated(tmp_path, ["-700--1", "0-500"]).periods
    assert list(map(names, periods)) == [["-0700_iliad.txt", "plato_380BC.txt"], ["john_95.txt", "mark_70AD.txt"]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("README.txt", ("README.txt has no year",)),
        ("1890-1910.txt", ("1890-1910.txt", "1890 or 1910")),
        ("1851/scan_1952.txt", ("scan_1952.txt", "1851 or 1952")),
        ("1860.txt", ("period 1900-1999 has no text", "1850 to 1860")),
    ],
)
def test_faulty_folders(tmp_path, name, message):
    write(tmp_path / "1850.txt", "Text.")
    write(tmp_path / name, "Text.")
    with refused(*message):
        read_dated(tmp_path, PERIODS)


@pytest.mark.parametrize(
    ("periods", "message"),
    [
        (["1800-1900", "1900-1999"], "overlap"),
        (["1899-1800", "1900"], "1899-1800 is not a period"),
        (["old", "new"], "old is not a period"),
    ],
)
def test_faulty_periods(periods, message):
    with refused(message):
        parse_periods(periods)
