"""Forms, authors, groups and copies in a folder of books, from the files to the page."""

import re

import pandas as pd
import pytest

from senseshift import api
from tests import samples
from tests.jobs import result

BOOKS = ("dataset=dated", "dataset.path=books", "dataset.metadata=books.tsv", "max_uses=72")
#: A random encoder knows a topic only by its words.
BY_WORDS = ("model.layer=0", "model.context=10", "model.ignore_period=false", "clustering.cut=1")


@pytest.fixture
def books(project):
    """Twelve authors wrote a book each. In the later six, by women, `bank` is about money and sometimes `banks`."""
    (project / "books").mkdir()
    rows = []
    for number in range(12):
        is_late = number >= 6
        text = "".join(f"{line}.\n" for line in samples.sentences(int(is_late), 60, seed=number))
        (project / "books" / f"b{number}.txt").write_text(text.replace("bank.", "banks.") if is_late else text)
        rows.append((f"b{number}.txt", 1800 + 15 * number, f"Writer {number}", f"Book {number}", "MF"[is_late]))
    (project / "books" / "again.txt").write_text((project / "books" / "b0.txt").read_text())
    rows.append(("again.txt", 1970, "Writer 0", "A reprint", "M"))
    pd.DataFrame(rows, columns=["file", "date", "author", "title", "gender"]).to_csv("books.tsv", sep="\t", index=False)


def run_on_books(tiny_bert, *overrides):
    asked = {"model.encoder": tiny_bert, "dataset.targets": ["bank|banks", "otter"]}
    run = api.run("induce", *BOOKS, *BY_WORDS, asked, *overrides)
    return run, " ".join((run.folder / "report.html").read_text(encoding="utf-8").split())


def test_without_periods_the_page_says_which_sense_rose_and_cites_its_sentences(books, tiny_bert):
    run, page = run_on_books(tiny_bert)
    assert run.table("scores")["word"].tolist() == ["bank", "otter"]
    # `otter` may have an event too, since it loses `bank` as a neighbour.
    assert "bank" in set(run.table("events")["lemma"])
    assert re.search(r"rose from \d+% of the uses in 1800-1899 to \d+% in 1900-197\d", page)
    assert page.index("rose from") < page.index("<section")
    assert "The test counts authors" in page
    assert re.search(r"Writer 7, Book 7.{1,3}1905.{1,3}line \d+", page)

    assert run.table("forms").query("target == 'bank'")["form"].tolist() == ["bank", "banks"]
    assert "Forms that were counted" in page
    uses = run.table("senses")
    assert set(uses["target"]) == {"bank", "banks", "otter"}
    assert set(uses["gender"]) == {"F", "M"}
    assert "A reprint" not in set(uses["title"])


def test_groups_get_no_word_of_time(books, tiny_bert):
    run, page = run_on_books(tiny_bert, "dataset.by=gender", "dataset.periods=[F,M]")
    assert set(run.table("events")["event"]) == {"commoner", "rarer"}
    assert "differs by gender" in page
    said = page[page.index("<body") : page.index("<h2>What to do next")]
    assert not re.findall(r"(?i)\b(?:old|new|rose|fell|changed?|over time|periods?)\b", said)


def test_an_undivided_file_is_counted_in_passages(workspace, tiny_bert, project):
    found = result("induce", workspace, *samples.CHANGE, *BY_WORDS, f"model.encoder={tiny_bert}", "max_uses=80")
    assert found.units == "passages"
    assert found.tables()["shares"]["documents"].max() == 8
    assert {event.lemma for event in found.events} == {"bank", "mouse"}
