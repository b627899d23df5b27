import pytest

from senseshift.data.readers.tokens import read_tokens
from tests.data.saving import every_form, marked, refused, write, write_table

ROWS = [
    ["document", "boundary", "surface", "lemma", "sense"],
    ["A", "B", "Cafés", "café", "1.2410"],
    ["A", "I", "shut", "shut", ""],
    ["A", "B", "A", "a", "_"],
    ["A", "I", "café", "café", ""],
    ["B", "I", "人", "人", ""],
    ["B", "I", "の", "の", ""],
    ["B", "I", "こころ", "心", "1.3000"],
]
EXPECTED = ["[Cafés] shut", "人の[こころ]"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv.gz", ".jsonl", ".parquet", ".xlsx"])
def test_formats(tmp_path, suffix):
    dataset = read_tokens(write_table(tmp_path / f"a{suffix}", ROWS))
    assert marked(dataset.usages) == EXPECTED
    assert [(u.id, u.lemma, u.senses, u.document) for u in dataset.usages] == [
        ("1", "café", ("1.2410",), "A"),
        ("7", "心", ("1.3000",), "B"),
    ]
    assert dataset.dropped == {"no sense given": 1}


@every_form
def test_saved_forms(tmp_path, form):
    file = write(tmp_path / "a.tsv", form("".join("\t".join(row) + "\n" for row in ROWS)))
    assert marked(read_tokens(file).usages) == EXPECTED


@pytest.mark.parametrize("mark", ['"', '""""'], ids=["unquoted", "quoted"])
def test_a_quotation_mark_is_a_token(tmp_path, mark):
    content = f"sentence\tform\tlemma\tsense\n1\t{mark}\t{mark}\t\n1\tGo\tgo\tx\n2\tgo\tgo\ty\n"
    assert marked(read_tokens(write(tmp_path / "a.tsv", content)).usages) == ['" [Go]', "[go]"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("surface,lemma,sense\na,a,x", ("needs a column boundary",)),
        ("surface,lemma,sense,boundary\na,a,x,start", ("line 2", "'start'")),
        ("surface,lemma,sense,boundary\na,,x,B", ("line 2", "needs a surface form and a lemma")),
        ("surface,lemma,sense,sentence\na,a,x,1\nb,b,x,", ("line 3", "sentence is empty")),
    ],
)
def test_faulty_tables(tmp_path, content, message):
    with refused("a.csv", *message):
        read_tokens(write(tmp_path / "a.csv", content))
