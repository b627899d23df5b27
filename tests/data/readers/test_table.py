import csv
import zipfile

import openpyxl
import pytest

from senseshift.data.io import limits
from senseshift.data.readers.table import read_table
from senseshift.data.types import Usage
from tests.data.saving import delimited, every_form, marked, nfd, refused, write, write_table, write_workbook

HEADER = ["id", "lemma", "sense", "text", "start", "end", "document", "year", "split"]
ROWS = [
    ["007", "bank", "1.2410", 'A café, "the" bank; shut.', 14, 18, "Émile", 1850, "train"],
    ["b", "bank", "1.241", "Banks\nfail", 0, 5, "NA", -700, "Validation"],
    ["c", "null", "true", "It is null", 6, 10, "nan", 1950, "TEST"],
]
USAGES = (
    Usage("007", "bank", 'A café, "the" bank; shut.', 14, 18, ("1.2410",), "Émile", 1850, "train"),
    Usage("b", "bank", "Banks\nfail", 0, 5, ("1.241",), "NA", -700, "dev"),
    Usage("c", "null", "It is null", 6, 10, ("true",), "nan", 1950, "test"),
)
TABLE = [HEADER, *ROWS]
OFFSETS = "lemma,sense,text,start,end\n"


@pytest.fixture
def read(tmp_path):
    return lambda content, name="a.csv", **settings: read_table(write(tmp_path / name, content), **settings)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".csv.gz", ".jsonl", ".parquet", ".xlsx"])
def test_formats(tmp_path, suffix):
    dataset = read_table(write_table(tmp_path / f"a{suffix}", TABLE))
    assert (dataset.usages, dataset.dropped, dataset.notes) == (USAGES, {}, ())


@every_form
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_saved_forms(read, form, delimiter):
    assert read(form(delimited(TABLE, delimiter))).usages == USAGES


LAYOUTS = {
    "headers": [[f" {name.title()} " for name in HEADER], *ROWS],
    "title": [["Senses of bank, 2nd round"], [], *TABLE],
    "empty rows": [HEADER, [], ROWS[0], [""] * 9, *ROWS[1:], [" "]],
    "empty columns": [["", *row, "", ""] for row in TABLE],
    "column order": [row[::-1] for row in TABLE],
    "repeated header": [HEADER, ROWS[0], HEADER, *ROWS[1:]],
    "decimal commas": [HEADER, *([f"{cell},0" if isinstance(cell, int) else cell for cell in row] for row in ROWS)],
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("rows", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(tmp_path, rows, suffix):
    assert read_table(write_table(tmp_path / f"a{suffix}", rows)).usages == USAGES


def test_excel_separator_line_and_legacy_encoding(read):
    content = "sep=;\n" + delimited(TABLE, ";", quoting=csv.QUOTE_ALL)
    assert read(content.encode("cp1252"), encoding="cp1252").usages == USAGES


def test_an_unquoted_tsv_keeps_its_quotation_marks(read):
    dataset = read('lemma\tsense\ttext\nbank\ta\t"The bank\nbank\tb\tA bank" fell\n', "a.tsv")
    assert marked(dataset.usages) == ['"The [bank]', 'A [bank]" fell']


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("lemma,sense,text\nbank,a,Bank on the embankment", "[Bank] on the embankment"),
        ("lemma,sense,text,target\ngo,a,She went home,went", "She [went] home"),
        ("lemma,sense,text\n心,a,人の心は", "人の[心]は"),
        (f"lemma,sense,text\ncafé,a,{nfd('À ce café')}", "À ce [café]"),
        (OFFSETS + f"chat,a,{nfd('été chat noir')},6,10", "été [chat] noir"),
        (OFFSETS + "cat,a,😀 cat,2,5", "😀 [cat]"),
        ("lemma,sense,left,target,right\nbank,a,by the,bank,of it", "by the [bank] of it"),
        ("lemma,sense,left,target,right\nbank,a,the dogs',bank,. So", "the dogs' [bank]. So"),
        ("lemma,sense,left,target,right\nunità,a,per l',unità,", "per l'[unità]"),
        ("lemma,sense,left,target,right\n心,a,人の,心,は", "人の[心]は"),
        ("lemma,sense,Left,KWIC,Right\nbank,a,well -,banks,fail", "well - [banks] fail"),
        ("lemma,sense,text,left,target,right\nbank,a,bank to bank,bank to,bank,", "bank to [bank]"),
    ],
)
def test_ways_to_give_the_target(read, content, expected):
    assert marked(read(content).usages) == [expected]


def test_other_headers(read):
    content = "Word,Label,Sentence,year\nbank,a,A bank,unknown\n"
    columns = {"lemma": "word", "sense": "Label", "text": "Sentence", "year": None}
    assert read(content, columns=columns).usages == (Usage("1", "bank", "A bank", 2, 6, ("a",)),)
    with refused("dataset.columns.sens is not a column", "sense"):
        read(content, columns={"sens": "Label"})
    with refused("a.csv has no column Author"):
        read(content, columns={**columns, "document": "Author"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (OFFSETS + "bank,a,A bank,2,7", ("line 2", "2 to 7", "6 characters")),
        (OFFSETS + "bank,a,A bank,-4,6", ("line 2", "-4 to 6")),
        (OFFSETS + "bank,a,A bank,2,2", ("line 2", "mark no word")),
        (OFFSETS + "bank,a,A bank,2,", ("line 2", "end is ''")),
        (OFFSETS + "bank,a,A bank,2.5,6", ("line 2", "start is '2.5'")),
        (OFFSETS + "bank,a,A bank fell,3,7", ("count from 1",)),
        (OFFSETS + "bank,a,A bank fell,2,5", ("include their end",)),
        (OFFSETS + "心,a,人の心は,3,4", ("count from 1",)),
        ("lemma,sense,text,start,end,target\nbank,a,A bank,0,1,bank", ("line 2", "mark 'A'")),
        ("lemma,sense,text\nbank,a,bank to bank", ("line 2", "2 times")),
        ("lemma,sense,text\nbank,a,banks", ("line 2", "not a word of the text")),
        ("lemma,sense,text\n\nbank,a,A bank, a river", ("line 3", "4 cells under 3 headers")),
        ('lemma,sense,text\nbank,a,"A bank\nbank,b,The bank\n', ("line 2", "quotation mark")),
        ('lemma,sense,text\nbank,a,"A bank\nbank,b,The river"\n', ("line 2", "quotation mark")),
        ("lemma,sense,text\n,a,A bank", ("line 2", "lemma is empty")),
        ("lemma,sense,text\nbank,a,", ("line 2", "text is empty")),
        ("lemma,sense,text\nbank,#NAME?,A bank", ("line 2", "spreadsheet's error")),
        ("lemma,sense,text,Sense\nbank,a,A bank,b", ("line 1", "two columns")),
        ("lemma,sense,text,id\nbank,a,A bank,x\nbank,b,A bank,x", ("line 3", "line 2")),
        ("lemma,sense,text,year\nbank,a,A bank,3/4/50", ("line 2", "3/4/50")),
        ("lemma,sense,text,split\nbank,a,A bank,fold1", ("line 2", "fold1")),
        ("lemma,label,text\nbank,a,A bank", ("no column sense", "dataset.columns.sense")),
        ("lemma,sense\nbank,a", ("needs a column text",)),
        ("lemma,sense,text\n", ("no rows",)),
        ("", ("is empty",)),
    ],
)
def test_faulty_tables(read, content, message):
    with refused("a.csv", *message):
        read(content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"lemma": "a", "sense": "b", "text": "a"}\n[1]', ("line 2", "not a JSON object")),
        ("a.jsonl", "[" * 5000, ("line 1", "not a JSON object")),
        ("a.jsonl", '{"lemma": "a", "sense": "b", "text": ["a", "c"]}', ("line 1", "text is a list")),
        ("a.jsonl", '{"lemma": "a", "sense": "b", "text": "a \\ud83d"}', ("line 1", "broken Unicode")),
        ("a.parquet", "text", ("not a readable Parquet",)),
        ("a.xlsx", "text", ("not a readable xlsx",)),
        ("a.xls", "text", ("Save it as xlsx",)),
    ],
    ids=range(7),
)
def test_faulty_files(read, name, content, message):
    with refused(name, *message):
        read(content, name)


def test_json_numbers_keep_their_zeros(read):
    assert read('{"lemma": "a", "sense": 1.2410, "text": "a", "year": null}', "a.jsonl").usages[0].senses == ("1.2410",)


def test_workbook_cells_are_read_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["lemma", "sense", "text"])
    book.active.append(["bank", 1.241, "A_x000D_\nbank"])
    book.active["B2"].number_format = "0.0000"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").usages == (Usage("1", "bank", "A\r\nbank", 3, 7, ("1.2410",)),)


def test_sheets(tmp_path):
    file = write_workbook(tmp_path / "a.xlsx", {"Notes": [["Read me"]], "Ann": TABLE})
    assert read_table(file).usages == USAGES
    write_workbook(file, {"Ann": TABLE, "Bob": TABLE[:2]})
    assert read_table(file, sheet="Bob").usages == USAGES[:1]
    with refused("Ann, Bob", "dataset.sheet"):
        read_table(file)


def test_a_workbook_with_xml_entities(tmp_path):
    file = tmp_path / "b.xlsx"
    with zipfile.ZipFile(write_table(tmp_path / "a.xlsx", TABLE)) as clean, zipfile.ZipFile(file, "w") as archive:
        for name in clean.namelist():
            entity = b'<!DOCTYPE worksheet [<!ENTITY e "x">]><worksheet'
            archive.writestr(name, clean.read(name).replace(b"<worksheet", entity))
    with refused("b.xlsx"):
        read_table(file)


@pytest.mark.parametrize(
    ("limit", "suffix"), [("FIELD", ".csv"), ("FIELD", ".jsonl"), ("FIELD", ".parquet"), ("WORKBOOK", ".xlsx")]
)
def test_limits(tmp_path, monkeypatch, limit, suffix):
    file = write_table(tmp_path / f"a{suffix}", [["lemma", "sense", "text"], ["a", "b", "a " + "c" * 200]])
    monkeypatch.setattr(limits, limit, 100)
    before = csv.field_size_limit()
    try:
        with refused(file.name, "limit"):
            read_table(file)
    finally:
        csv.field_size_limit(before)


def test_a_cell_may_hold_a_long_text(read):
    assert read("lemma,sense,text\nbank,a," + "a " * 100_000 + "bank").usages[0].start == 200_000


def test_what_is_left_out_is_counted(read):
    content = "lemma,sense,text\na,x,a\na,y,a\na,,a\nb,x,b\nc,x,c\n"
    dataset = read(content, words=["a", "b"], min_examples=2)
    assert [usage.id for usage in dataset.usages] == ["1", "2"]
    assert dataset.dropped == {"no sense given": 1, "word has under 2 examples": 1, "word not in dataset.words": 1}
    with refused("no labelled use of A", "Did you mean a"):
        read(content, words=["A"])
    with refused("the most is 2"):
        read(content, min_examples=3)


def test_likely_slips_are_reported(read):
    notes = read("lemma,sense,text,document\nbank,x,bank,A\nbank,x.,bank,\nBank,?,bank,\n").notes
    for part, note in zip(["2 of 3 rows have no document", "Bank / bank", "x / x.", "? counts"], notes, strict=True):
        assert part in note


def test_offsets_in_one_column_and_a_concordances_sentence_marks(tmp_path):
    rows = [["lemma", "sense", "text", "indices_target_token"], ["bank", "a", "the banke by the banke", "17:22"]]
    assert read_table(write_table(tmp_path / "a.tsv", rows)).usages[0].start == 17
    rows = [["lemma", "sense", "Left", "KWIC", "Right"], ["bank", "a", "<s> So . </s><s> The", "bank", ". </s><s> No"]]
    assert read_table(write_table(tmp_path / "b.csv", rows)).usages[0].text.strip() == "So . The bank. No"
