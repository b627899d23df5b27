"""Spellings that differ only in typography are one word, in texts, targets and saved models."""

import pytest

from senseshift.corpus.selecting import index_periods
from senseshift.data.readers.dated import read_dated
from senseshift.data.readers.table import read_usages
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.new_text import NewText
from tests.data.saving import marked, write, write_table

PAIRS = [("Muͤhle", "Mühle"), ("Uͤbermuͤ", "Übermü"), ("ποταμὸς", "ποταμός"), ("ὣς", "ὥς")]
either_way = pytest.mark.parametrize(("one", "other"), [*PAIRS, *(pair[::-1] for pair in PAIRS)])


@either_way
def test_a_target_finds_both_spellings_and_quotes_them_as_written(tmp_path, workspace, one, other):
    text = write(tmp_path / "a.txt", f"So {one} da. So {other} da.")
    dataset = read_dated(text, None, targets=write(tmp_path / "words.txt", f"{one}\n{other}\n"))
    [index] = index_periods(dataset.periods, workspace.cache)
    assert len(dataset.targets) == 1
    assert marked(index.uses(dataset.targets, None, 0)) == [f"So [{one}] da.", f"So [{other}] da."]


@either_way
def test_a_model_that_saved_one_spelling_finds_the_other(tmp_path, one, other):
    reader = NewText(Finder({one: {one: 1}}))
    assert marked(reader.in_texts([f"Schoͤn ﬁel {other} da"])) == [f"Schoͤn ﬁel [{other}] da"]
    table = write_table(tmp_path / "a.csv", [["lemma", "text"], [other, f"so {other}"]])
    assert [use.lemma for use in reader.in_files(table, {}, None, "utf-8", None)] == [one]


def test_forms_that_a_saved_model_passes_over_are_still_passed_over():
    assert Finder({"für": {"fuͤr": 1}}, passed_over=["fuͤr"]).find("fuͤr dich, für mich") == []


@either_way
def test_a_tables_lemma_is_found_in_the_other_spelling(tmp_path, one, other):
    table = write_table(tmp_path / "a.csv", [["lemma", "text"], [one, f"Schoͤn {other} da"]])
    assert marked(read_usages(table)) == [f"Schoͤn [{other}] da"]


def test_other_graves_and_superscripts_stay(tmp_path):
    assert read_dated(write(tmp_path / "a.txt", "là"), None, targets=["là", "yͤ"]).targets == ("là", "yͤ")


def test_a_model_does_not_take_part_of_a_damaged_word_for_its_own(tmp_path):
    file = write(tmp_path / "a.xml", '<TEI><text><p>No h<gap extent="1 letter"/>art, but art.</p></text></TEI>')
    assert marked(NewText(Finder({"art": {}})).in_files(file, {}, None, "utf-8", None)) == ["No h•art, but [art]."]
