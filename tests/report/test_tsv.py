import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseshift.report.tsv import read_tsv, write_tsv


def lines(frame, folder):
    write_tsv(frame, folder / "t.tsv")
    return (folder / "t.tsv").read_text(encoding="utf-8").splitlines()[1:]


def test_ordinary_words_are_exact_on_disk_and_read_back_as_text(tmp_path):
    words = ["null", "NA", "1.2410", "007", "-que", "-1", "@", "=", "+", "'tis", "心", "ἁρμονία", "#x"]
    assert lines(pd.DataFrame({"word": words}), tmp_path) == words
    assert read_tsv(tmp_path / "t.tsv").word.tolist() == words


@pytest.mark.parametrize("formula", ["=1+1", "@SUM(A1)", "-2+3|x", "+Sheet1!A1", "'=1"])
def test_formulas_get_an_apostrophe_that_reading_removes(formula, tmp_path):
    assert lines(pd.DataFrame({formula: [formula]}), tmp_path) == [f"'{formula}"]
    assert read_tsv(tmp_path / "t.tsv").to_dict("list") == {formula: [formula]}


def test_numbers_keep_their_full_precision(tmp_path):
    frame = pd.DataFrame({"a": [-1.2e-12, 1 / 3], "b": np.float32([0.55, np.nan]), "c": pd.array([1, None], "Int64")})
    assert lines(frame, tmp_path) == ["-1.2e-12\t0.550000011920929\t1", "0.3333333333333333\t\t"]


def test_a_table_without_rows_keeps_its_columns(tmp_path):
    assert lines(pd.DataFrame(columns=["word", "score"]), tmp_path) == []
    assert list(read_tsv(tmp_path / "t.tsv")) == ["word", "score"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("'=+-@(|!\"\t\r\n a心", max_size=5), min_size=1, max_size=12))
def test_any_text_survives(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "any.tsv"
    write_tsv(pd.DataFrame({"a": cells, "b": cells}), path)
    assert read_tsv(path).to_dict("list") == {"a": cells, "b": cells}
