"""Tables of spellings, and targets with forms in word lists and gold."""

import pytest

from senseshift.data.labels.gold import read_targets_and_gold
from senseshift.data.labels.spellings import read_spellings
from senseshift.errors import InputError
from tests.data.saving import write, write_table


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx"])
def test_chains_resolve_and_further_columns_are_ignored(tmp_path, name):
    rows = [
        ["Variant", "Standard", "uses"],
        ["seyn", "sejn", 3],
        ["Sejn ", "sein", 2],
        ["", "", 7],
        ["Muth", "muth", 1],
    ]
    assert read_spellings(write_table(tmp_path / name, rows), str.lower) == {"seyn": "sein", "sejn": "sein"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("variant,standard\na,b\nb,c\nc,b", "circle, from a to b to c to b"),
        ("variant,standard\nthier,tier\nThier,stier", "line 3: thier already has the standard tier"),
        ("variant,standard\nto day,today", "line 2: .* one word each"),
        ("variant,standard\nthier,", "line 2: .* one word each"),
        ("thier,tier", "no column variant"),
    ],
)
def test_faults_are_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_spellings(write(tmp_path / "a.csv", rows), str.lower)


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";", "|", " | "])
def test_gold_may_list_forms_whatever_parts_its_columns(tmp_path, separator):
    gold = write(tmp_path / "gold.txt", f"zug|züge{separator}1\ntoll*|tolle{separator}0\n")
    assert read_targets_and_gold(None, gold, None, "utf-8").gold.binary == {"zug|züge": True, "toll*|tolle": False}


def test_targets_and_gold_are_joined_by_name(tmp_path):
    targets = write(tmp_path / "words.txt", "Zug|Züge\ntier\n")
    gold = write(tmp_path / "gold.txt", "zug 1\ntier|thier 0\n")
    assert read_targets_and_gold(targets, gold, None, "utf-8", str.lower).gold.binary == {
        "zug|züge": True,
        "tier": False,
    }


def test_one_of_two_gold_files_may_list_the_forms(tmp_path):
    binary = write(tmp_path / "binary.txt", "zug 1\ntier|thier 0\n")
    graded = write(tmp_path / "graded.txt", "zug|züge 0.5\ntier 0.1\n")
    asked = read_targets_and_gold(None, binary, graded, "utf-8")
    assert asked.gold.binary.keys() == asked.gold.graded.keys() == set(asked.targets) == {"zug|züge", "tier|thier"}
