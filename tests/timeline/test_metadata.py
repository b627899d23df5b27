"""Timelines of tables that say who wrote, and how the uses were drawn. All data is synthetic."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from senseshift import api
from senseshift.errors import InputError
from senseshift.report.tsv import read_tsv
from senseshift.runs.tasks import load_task
from senseshift.task import Checks
from senseshift.timeline.differences import differences_of
from senseshift.timeline.frames import sense_shares
from senseshift.timeline.report.figure import Axis, draw_timeline
from senseshift.timeline.report.findings import summary_of
from senseshift.timeline.report.task import TASK
from tests.jobs import job, result
from tests.timeline import simulation
from tests.timeline.test_correction import uses as uses_of_bank

TABLE = ("dataset=table", "dataset.path=table.tsv")
PERIODS = "periods=[1800-1899,1900-1999]"


def save(rows):
    pd.DataFrame(rows).to_csv("table.tsv", sep="\t", index=False)


def chapters(books, books_an_author=1):
    """Return so many books a century, of six chapters each. The later ones, all plays, have only the sense b."""
    return pd.DataFrame(
        {
            "lemma": "w",
            "sense": "ab"[book >= books],
            "text": f"a w in {book}.{chapter}",
            "document": f"{book}/{chapter}.txt",
            "year": 1850 + 100 * (book >= books),
            "line": 7,
            "Author": f"Writer {book // books_an_author}",
            "Title": f"Book {book}",
            "genre": "play" if book >= books else "novel",
        }
        for book in range(2 * books)
        for chapter in range(6)
    )


@pytest.mark.parametrize(
    ("books_an_author", "typed", "unit", "count"),
    [(2, "auto", "author", 6), (4, "auto", "work", 12), (2, "work", "work", 12), (2, "document", "document", 72)],
)
def test_the_unit_is_the_author_if_there_are_enough(books_an_author, typed, unit, count, workspace, project):
    save(chapters(12, books_an_author))
    built = job("timeline", workspace, *TABLE, PERIODS, f"dataset.unit={typed}")
    assert f"count each {unit} once" in " ".join(built.check(workspace).notes)
    found = built.execute(workspace)
    assert set(found.tables["shares"]["documents"]) == {count}
    assert found.tables["events"]["event"].tolist() == ["lost", "gained"]


@pytest.mark.parametrize("question", [PERIODS, "dataset.by=genre"])
def test_four_books_a_side_are_too_few_however_many_chapters_they_have(question, workspace, project):
    save(chapters(4))
    found = result("timeline", workspace, *TABLE, question)
    assert found.findings.empty
    assert summary_of(found).startswith("For w, there are too few works to tell")


def test_a_column_of_works_does_not_divide_a_document(workspace, project):
    table = chapters(6, 6).rename(columns={"document": "file", "Author": "document", "Title": "work"})
    save(table)
    assert set(result("timeline", workspace, *TABLE, PERIODS).tables["shares"]["documents"]) == {1}
    assert set(result("timeline", workspace, *TABLE, PERIODS, "dataset.unit=work").tables["shares"]["documents"]) == {6}


def test_a_file_with_two_titles_does_not_part_the_chapters_of_other_books(workspace, project):
    table = chapters(6).drop(columns="Author")
    save(pd.concat([table, table[:1].assign(Title="Preface")]))
    assert set(result("timeline", workspace, *TABLE, PERIODS).tables["shares"]["documents"]) == {6}


def test_a_second_edition_counts_once_even_if_some_words_differ(workspace, project):
    first = [
        {"lemma": "w", "sense": "a", "text": f"w is in sentence {number} of this rather long book", "year": 1850}
        for number in range(10)
    ]
    second = [row | {"year": 1860, "text": row["text"] + "!" * (number > 6)} for number, row in enumerate(first)]
    late = {"lemma": "w", "sense": "a", "text": "w", "year": 1950, "document": "late"}
    save(
        [*(row | {"document": "second"} for row in second), *(row | {"document": "first"} for row in first), late, late]
    )
    found = result("timeline", workspace, *TABLE, PERIODS)
    assert found.tables["shares"][["uses", "documents"]].values.tolist() == [[13, 1], [2, 1]]


def test_a_formula_counts_in_each_document_that_has_it(workspace, project):
    formula = {"lemma": "w", "sense": "a", "text": "know all men by this w that I have given and granted"}
    charters = [formula | {"document": f"charter {year}", "year": year} for year in range(1850, 1950, 10)]
    save([*charters, charters[0]])
    assert result("timeline", workspace, *TABLE, PERIODS).tables["shares"]["uses"].tolist() == [5, 5]


def test_where_selects_and_names_what_there_is(workspace, project):
    save(pd.concat([chapters(6), chapters(2).assign(genre="letter")]))
    assert result("timeline", workspace, *TABLE, "dataset.where.genre=[novel,play]").metrics["uses"] == 72
    with pytest.raises(InputError, match="letter, novel, play"):
        job("timeline", workspace, *TABLE, "dataset.where.genre=poem")
    with pytest.raises(InputError, match=r"no column sex.*genre"):
        job("timeline", workspace, *TABLE, "dataset.by=sex")


@pytest.mark.figures
def test_groups_are_compared_without_a_word_of_time(workspace, project, tmp_path):
    save(chapters(8).drop(columns="year"))
    found = result("timeline", workspace, *TABLE, "dataset.by=genre", "periods=[play,novel]")
    TASK.write(found, Checks({}, ()), {}, "", tmp_path)
    assert read_tsv(tmp_path / "differences.tsv").iloc[:, 1:4].values.tolist() == [
        ["a", "commoner", "novel"],
        ["b", "commoner", "play"],
    ]
    assert read_tsv(tmp_path / "shares.tsv")["group"].unique().tolist() == ["play", "novel"]
    page = re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", (tmp_path / "report.html").read_text(encoding="utf-8"))
    assert re.search(r"Writer \d+, Book \d+, line 7", page)
    headings = " ".join(file.read_text(encoding="utf-8").partition("\n")[0] for file in tmp_path.glob("*.tsv"))
    said = " ".join([page, headings.replace("_", " "), repr(TASK.summarise(found))])
    assert not re.findall(r"\b(?:old|new|rose|fell|gained|lost|earliest|changed?|time|periods?)\b", said)


@pytest.mark.figures
def test_no_line_joins_groups(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda self, *_, **__: figures.append(self))
    shares = sense_shares(chapters(6).rename(columns={"genre": "period"}))
    draw_timeline("w", {"": shares}, tmp_path / "w", axis=Axis(is_time=False))
    assert {line.get_linestyle() for line in figures[0].axes[0].lines} == {"None"}


@pytest.mark.parametrize(("name", "settings"), [("timeline", "figures=0"), ("wsd", "model=mfs")])
def test_a_page_explains_the_made_up_words(name, settings, workspace, tmp_path):
    found = result(name, workspace, settings, "dataset.pairs=[money-peace]", "dataset.examples=40")
    load_task(name).write(found, Checks({}, ()), {}, "", tmp_path)
    assert "“money” and “peace” were both replaced by “moneypeace”" in (tmp_path / "report.html").read_text("utf-8")


def test_groups_of_leaning_books_differ_only_where_their_shares_do():
    rng = np.random.default_rng(0)
    alike = simulation.leaning_uses(rng, [[0.7, 0.3]] * 3, 10, simulation.STRONG, 60)
    assert differences_of(simulation.counted(alike), 10).table.empty
    apart = simulation.leaning_uses(rng, [[0.8, 0.2], [0.3, 0.7], [0.8, 0.2]], 15, simulation.WEAK, 10)
    found = differences_of(simulation.counted(apart), 10).table.query("sense == '1' and difference == 'commoner'")
    assert found["group"].tolist() == [1] * 10


def annotated():
    """Return 20 random labels of a in each period, and picked ones of b."""
    rows = [
        {"sense": sense, "drawn": drawn, "year": year, "period": f"{year}-{year + 99}", "status": ""}
        for year in (1800, 1900)
        for sense, drawn in [("a", "random")] * 20 + [("b", "picked")] * 9 + [("b", "")]
    ]
    return pd.DataFrame(rows).reset_index(names="id").assign(lemma="w", text="a w", annotator="Ann")


def test_picked_uses_are_quoted_and_not_counted(workspace, project):
    save(annotated())
    found = result("timeline", workspace, *TABLE)
    shares = found.tables["shares"]
    assert shares[["sense", "uses", "share"]].values.tolist() == [["a", 20, 1], ["b", 20, 0]] * 2
    assert found.tables["attestations"].query("sense == 'b'")["year"].tolist() == [1800, 1900]
    assert result("timeline", workspace, *TABLE, "dataset.columns.drawn=null").metrics["uses"] == 60


def test_a_use_counts_once_for_all_its_annotators_and_the_frame_gives_the_same_shares(workspace, project):
    table = annotated()
    table.loc[[0, 1], ["sense", "status"]] = [["", "unclear"], ["", "not_this_word"]]
    second = table[2:10].assign(annotator="Ben", sense=["b", "b", "b", *["a"] * 5])
    third = table[2:4].assign(annotator="Cy", sense=["a", "b"])
    table = pd.concat([table, second, third])
    save(table)
    built = job("timeline", workspace, *TABLE)
    assert "unclear: 1; marked as not this word: 1; annotators differ, with no majority: 1" in built.dataset.notes[0]
    shares = built.execute(workspace).tables["shares"]
    assert shares["count"].tolist() == [16, 1, 20, 0]
    pd.testing.assert_frame_equal(sense_shares(table), shares)
    assert sense_shares(table.query("drawn == 'picked'")).empty
    assert sense_shares(table[:0]).empty


def test_periods_that_mix_two_draws_are_refused(workspace, project):
    save(pd.concat([annotated(), annotated().assign(id=lambda rows: rows["id"] + 100, year=2000, period="2000-2099")]))
    with pytest.raises(InputError, match="drawn separately in 1800-1899, 1900-1999"):
        job("timeline", workspace, *TABLE, "periods=[1800-1999,2000-2099]").check(workspace)


def test_in_a_whole_corpus_the_picked_uses_count_as_their_labels(project):
    senses = (["river"] * 3 + ["money"]) * 60
    corpus = uses_of_bank(senses, 0, np.repeat([1850, 1950], 120))
    drawn = pd.Series("picked", corpus.index).where(corpus["sense"] == "money").mask(corpus.index % 5 == 0, "random")
    labelled = corpus.assign(drawn=drawn, sense=corpus["sense"].where(drawn.notna()))
    run = api.run("wsd", labelled, "model=ngram", "save_model=true")
    assert len(run.table("predictions")) == 48
    for table in (labelled, corpus.drop(columns="sense")):
        money = api.run("timeline", table, f"run={run.id}", PERIODS).table("shares").query("sense == 'money'")
        assert money["uses"].tolist() == [120, 120]
        assert (money["count"] >= 30).all()
