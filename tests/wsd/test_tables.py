"""`wsd` on tables that say who wrote, and how the uses were drawn. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from senseshift.data.readers.table import read_table
from senseshift.data.readers.unlabelled_uses import read_table_uses
from senseshift.errors import InputError
from senseshift.wsd.report.verdict import verdict_of
from senseshift.wsd.splits import CrossValidation, GivenSplit, RandomSplit, UnseenDocuments, draw_splits, inner_split
from tests.jobs import job, result

TABLE = ("dataset=table", "dataset.path=table.tsv", "model=mfs")


@pytest.fixture
def table(project):
    """Eight authors have two books of ten uses each. Three of them always mean b, and the others a."""
    rows = pd.DataFrame(
        {
            "id": number,
            "lemma": "w",
            "sense": "ab"[number < 60],
            "text": f"a w in line {number}",
            "document": f"{number // 10}.txt",
            "year": 1800 + number // 10,
            "line": number,
            "Author": f"Writer {number // 20}",
            "Title": f"Book {number // 10}",
            "gender": "FM"[number % 40 // 20],
            "found_by": "#N/A" if number == 1 else "its forms",
        }
        for number in range(160)
    )
    save(rows)
    return rows


def save(rows):
    rows.to_csv("table.tsv", sep="\t", index=False)


def test_other_columns_are_metadata_and_leave_the_digest_alone(table, project):
    dataset = read_table(project / "table.tsv")
    assert dataset.usages[0].citation == "Writer 0, Book 0 (1800), line 0"
    assert [usage.metadata.get("found_by") for usage in dataset.usages[:2]] == ["its forms", None]
    save(table[["id", "lemma", "sense", "text", "document", "year"]])
    assert read_table(project / "table.tsv").digest == dataset.digest


@pytest.mark.parametrize(("typed", "column"), [("auto", "author"), ("work", "title")])
def test_unseen_documents_holds_out_the_unit(typed, column, table, workspace):
    tests = result("wsd", workspace, *TABLE, "protocol=unseen_documents", f"dataset.unit={typed}").predictions
    assert tests.groupby(column)["fold"].nunique().max() == 1
    assert tests["unit"].tolist() == tests[column].tolist()


def test_the_interval_counts_authors_or_says_that_they_are_too_few(table, workspace):
    found = result("wsd", workspace, *TABLE, "dataset.by=gender")
    assert found.unit == "author"
    assert found.metrics["accuracy_micro_high"] - found.metrics["accuracy_micro_low"] > 0.5
    assert found.tables["groups"][["group", "units", "accuracy"]].values.tolist() == [["F", 4, 0.5], ["M", 4, 0.75]]
    notes = job("wsd", workspace, *TABLE, "dataset.where.year=1804-1807").check(workspace).notes
    assert "from 4 works, too few to tell" in " ".join(notes)


def test_losing_to_the_stronger_baseline_does_not_read_as_a_win(table, workspace):
    metrics = result("wsd", workspace, *TABLE, "dataset.unit=document").metrics
    assert metrics["mfs_document_micro"] > metrics["accuracy_micro"]
    assert metrics["p_vs_baseline"] == 1
    assert metrics["p_below_baseline"] == pytest.approx(2 / 2**6)
    assert "worse than the stronger baseline" in verdict_of(metrics).sentence


@pytest.mark.parametrize("protocol", [CrossValidation(), UnseenDocuments(), RandomSplit(), GivenSplit()])
def test_picked_rows_only_train_and_leak_nothing(protocol, table, project):
    # Every second row is picked, and the first few of those repeat a random row's sentence.
    table["drawn"] = ["random", "picked"] * 80
    table.loc[1:19:2, "text"] = table["text"][0:20:2].tolist()
    save(table.assign(split=["test"] * 10 + ["train"] * 150))
    usages = read_table(project / "table.tsv").usages
    units = np.array([protocol.unit(usage) for usage in usages])
    for split in draw_splits(protocol, usages, 0):
        held_out = np.concatenate([split.dev, split.test])
        assert (held_out % 2 == 0).all()
        assert (split.train % 2).sum() >= 30
        assert not set(units[split.train]) & set(units[held_out])
        assert (inner_split(split, usages, 0).test % 2 == 0).all()


def test_picked_rows_do_not_weaken_the_baseline(table, workspace):
    save(table.assign(drawn=np.where((table["sense"] == "a") & (table.index % 10 > 0), "picked", "random")))
    found = result("wsd", workspace, *TABLE)
    assert len(found.predictions) == 70
    assert set(found.predictions["mfs"]) == {"b"}
    save(table.assign(drawn="picked"))
    assert "No labelled use was drawn at random" in job("wsd", workspace, *TABLE).check(workspace).fault


def test_two_annotators_give_one_example(table, project):
    second = table[:4].assign(annotator="Ben", sense=["b", "a", "", ""], status=["", "", "unclear", ""])
    second["text"] = second["text"].str.replace(" ", "\xa0")
    save(pd.concat([table.assign(annotator="Ann"), second]))
    dataset = read_table(project / "table.tsv")
    assert [usage.id for usage in dataset.usages[:3]] == ["0", "3", "4"]
    assert dataset.dropped == {"annotators differ, with no majority": 2}
    uses = [use for period in read_table_uses(project / "table.tsv").periods for use in period.usages]
    assert [len(uses), sum(not use.senses for use in uses)] == [160, 2]


def test_induce_gets_groups_and_units(table, project):
    dataset = read_table_uses(project / "table.tsv", ["M", "F"], by="Gender", where={"year": "1802-1815"})
    assert dataset.by == "gender"
    assert [(group.name, len(group.usages)) for group in dataset.periods] == [("M", 80), ("F", 60)]
    assert dataset.periods[0].usages[0].metadata["unit"] == "Book 2"
    with pytest.raises(InputError, match="F, M"):
        read_table_uses(project / "table.tsv", ["M", "W"], by="gender")
