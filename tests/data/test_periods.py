"""The one rule for periods, by itself and in the commands that use it."""

import pandas as pd
import pytest

from senseshift.data.periods import assign_periods, parse_periods
from tests.data.saving import write, write_table

GENRES = [(1800, "drama"), (1890, "drama"), (1850, "novel"), (1899, "novel")]
REIGNS = [(1890, "late"), (1899, "late"), (1800, "early"), (1850, "early")]
ROUND = ["1800-1819", "1820-1839", "1840-1859", "1860-1879", "1880-1899"]


def assigned(rows, typed=(), **options):
    return assign_periods(pd.DataFrame(rows, columns=["year", "period"]), parse_periods(typed), **options)


def test_typed_periods_go_by_year_whatever_the_table_names():
    periods = assigned([*REIGNS, (None, "late")], ["1850-1890", "1800"], has_own_periods=True)
    assert list(periods.column.categories) == ["1800", "1850-1890"]
    assert periods.column.codes.tolist() == [1, -1, 0, 1, -1]


def test_a_datasets_own_groups_may_overlap():
    periods = assigned(GENRES, has_own_periods=True)
    assert (periods.column.tolist(), periods.notes) == (["drama", "drama", "novel", "novel"], ())


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        (REIGNS, ["early", "late"]),
        ([(None, "old"), (None, "new")], ["old", "new"]),
        ([(1850, "old"), (1850, "new")], ["old", "new"]),
        ([(None, "myth"), *REIGNS], ["myth", "early", "late"]),
        ([(1800, "all"), (1899, "all")], ROUND),
        ([(1800, None), (1899, None)], ROUND),
        ([(1850, None), (None, None)], []),
    ],
)
def test_a_column_of_periods_counts_unless_years_speak_against_it(rows, names):
    periods = assigned(rows)
    assert list(periods.column.categories) == names
    assert not any("passed over" in note for note in periods.notes)


@pytest.mark.parametrize("rows", [GENRES, [(1800, "drama"), (1850, "drama"), (1850, "novel"), (1899, "novel")]])
def test_periods_that_share_years_are_passed_over_with_a_note(rows):
    periods = assigned(rows)
    assert list(periods.column.categories) == ROUND
    assert "drama (1800-18" in periods.notes[0]
    assert "novel (1850-1899) overlap" in periods.notes[0]


@pytest.mark.parametrize(
    ("rows", "settings", "names", "is_passed_over"),
    [
        (GENRES, [], ["1800-1819", "1840-1859", "1880-1899"], True),
        (GENRES, ["dataset.columns.year=null"], ["drama", "novel"], False),
        (REIGNS, [], ["early", "late"], False),
    ],
)
def test_induce_and_timeline_agree_on_one_table(senseshift, project, tiny_bert, rows, settings, names, is_passed_over):
    uses = [["bank", "river", f"the bank {number}", *row] for number, row in enumerate(rows * 5)]
    write_table(project / "both.tsv", [["lemma", "sense", "text", "year", "period"], *uses])
    data = ("dataset=table", "dataset.path=both.tsv", *settings)
    for task, table, more in (("induce", "senses", [f"model.encoder={tiny_bert}"]), ("timeline", "shares", [])):
        ended = senseshift(task, *data, *more, f"hydra.run.dir={task}")
        assert ended.code == 0, ended.err
        found = pd.read_csv(project / task / f"{table}.tsv", sep="\t")
        assert (found.query("count > 0") if "count" in found else found)["period"].unique().tolist() == names
        assert ("period is passed over" in " ".join((ended.out + ended.err).split())) == is_passed_over


@pytest.mark.parametrize(("rows", "shown"), [(REIGNS, "in early"), (GENRES, "period is passed over")])
def test_the_rule_holds_for_the_metadata_of_documents(senseshift, project, tiny_bert, rows, shown):
    for year, _ in rows:
        write(project / "books" / f"{year}.txt", "".join(f"The bank {word}.\n" for word in ("fell", "rose", "shut")))
    write_table(project / "books.tsv", [["file", "year", "period"], *([row[0], *row] for row in rows)])
    data = ("dataset=dated", "dataset.path=books", "dataset.metadata=books.tsv", "dataset.targets=[bank]")
    ended = senseshift("induce", *data, f"model.encoder={tiny_bert}", "dry_run=true")
    assert shown in " ".join(ended.out.split())


@pytest.mark.parametrize(
    ("names", "order"),
    [
        (["1900-1949", "1800–1849"], ["1800–1849", "1900-1949"]),
        (["0-99", "-400 to -201"], ["-400 to -201", "0-99"]),
        (["late", "early"], ["late", "early"]),
    ],
)
def test_an_undated_tables_periods_go_by_the_years_in_their_names_or_their_order_is_told(names, order):
    assigned = assign_periods(pd.DataFrame({"year": None, "period": names}))
    assert list(assigned.column.categories) == order
    assert bool(assigned.notes) == (names == order)
