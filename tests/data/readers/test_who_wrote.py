"""The settings `where`, `by` and `spelling` of the datasets of texts."""

import pytest

from senseshift.corpus.selecting import index_periods
from senseshift.data.readers.corpora import read_corpora
from senseshift.data.readers.dated import read_dated
from senseshift.data.readers.sotu import read_sotu
from senseshift.fingerprint import fingerprint, path_digest
from tests.data.saving import names, refused, sentences, write, write_table

PERIODS = ["1800-1899", "1900-1999"]
BOOKS = [
    ["file", "year", "Speaker", "Author-Gender", "text"],
    ["a.txt", "1850", "Ann", "F", "one"],
    ["b.txt", "1860", "Bob", "M", "two"],
    ["c.txt", "1950", "Cora", "F", "three"],
    ["d.txt", "1960", "Dan", "M", "four"],
    ["e.txt", "1970", "Eli", "", "five"],
]


@pytest.fixture(params=["files", "table"])
def read(request, tmp_path, workspace):
    def read(periods=None, rows=BOOKS, **settings):
        table = write_table(tmp_path / "books.tsv", rows)
        if request.param == "table":
            return read_dated(table, periods, cache=workspace.cache, **settings)
        for row in rows[1:]:
            write(tmp_path / "texts" / row[0], row[-1])
        return read_dated(tmp_path / "texts", periods, metadata=table, cache=workspace.cache, **settings)

    return read


def texts(dataset):
    return {period.name: sentences(period) for period in dataset.periods}


def test_where_selects_within_the_periods(read, workspace):
    dataset = read(PERIODS, where={"author_gender": "F"})
    assert texts(dataset) == {"1800-1899": ["one"], "1900-1999": ["three"]}
    assert "2 of 5 documents have author_gender F." in dataset.notes
    assert [index.documents["author"][0] for index in index_periods(dataset.periods, workspace.cache)] == [
        "Ann",
        "Cora",
    ]
    with refused("period 1900-1999 has no text", "with author Ann"):
        read(PERIODS, where={"author": "Ann"})


def test_by_compares_the_named_groups_or_all(read):
    dataset = read(["M", "F"], by="author-gender")
    assert list(texts(dataset).items()) == [("M", ["two", "four"]), ("F", ["one", "three"])]
    assert dataset.by == "author-gender"
    assert "1 of 5 documents are in none of the groups M, F, and are left out." in dataset.notes
    assert texts(read(by="author_gender", where={"year": "1900-1999"})) == {"F": ["three"], "M": ["four"]}


def test_groups_need_no_dates(read):
    undated = [[row[0], *row[2:]] for row in BOOKS]
    assert texts(read(rows=undated, by="author_gender")) == {"F": ["one", "three"], "M": ["two", "four"]}


def test_errors_list_what_exists(read):
    with refused("dataset.by", "no column genre", "Author-Gender"):
        read(by="genre")
    with refused("dataset.periods", "no value 1800-1899", "F, M"):
        read(PERIODS, by="author_gender")
    with refused("F is not a period", "dataset.by"):
        read(["F", "M"])


def test_only_a_selection_changes_the_digest(read):
    plain = read(PERIODS)
    assert plain.digest == fingerprint(list(map(path_digest, plain.files)), PERIODS, [], vars(plain.gold))
    assert read(PERIODS, unit="work").digest == plain.digest
    digests = [read(PERIODS, where={"author_gender": value}).digest for value in ("F", "M", ["F", "M"], ["M", "F"])]
    assert len({plain.digest, *digests}) == 4


def test_the_file_of_spellings_is_an_input(read, tmp_path):
    with refused("spelling.tsv does not exist"):
        read(spelling=tmp_path / "spelling.tsv")
    dataset = read(spelling=write(tmp_path / "spelling.tsv", "variant\tstandard\n"))
    assert dataset.spelling == dataset.files[-1] == tmp_path / "spelling.tsv"


def tei(author, text):
    header = f"<teiHeader><titleStmt><title>{text}</title><author>{author}</author></titleStmt></teiHeader>"
    return f"<TEI>{header}<text><p>{text}</p></text></TEI>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("all.xml", f"<teiCorpus>\n{tei('Ann', 'one')}\n{tei('Bob', 'two')}\n{tei('Ann', 'three')}</teiCorpus>"),
        (
            "all.vrt",
            "".join(
                f'<doc author="{a}">\n{w}\tN\t{w}\n</doc>\n'
                for a, w in [("Ann", "one"), ("Bob", "two"), ("Ann", "three")]
            ),
        ),
    ],
)
def test_files_name_their_own_authors(tmp_path, workspace, name, content):
    dataset = read_dated(write(tmp_path / name, content), by="author", cache=workspace.cache)
    assert texts(dataset) == {"Ann": ["one", "three"], "Bob": ["two"]}


def test_two_corpora_are_selected_or_pooled_into_groups(tmp_path):
    for side, row in zip(["old", "old", "new", "new", "new"], BOOKS[1:], strict=True):
        write(tmp_path / side / row[0], row[-1])

    def read(**settings):
        table = write_table(tmp_path / "books.csv", BOOKS)
        return read_corpora(tmp_path / "old", tmp_path / "new", metadata=table, **settings)

    assert texts(read(where={"author_gender": "M"})) == {"old": ["two"], "new": ["four"]}
    assert names(read(by="author_gender").periods[0]) == ["old: a.txt", "new: c.txt"]
    with refused("No old text has author Eli"):
        read(where={"author": "Eli"})
    with refused("dataset.periods", "dataset=dated"):
        read(periods=PERIODS)


def test_the_speeches_know_their_presidents():
    assert [period.name for period in read_sotu(None).periods] == ["all"]
    dataset = read_sotu(by="author", where={"author": "*Adams", "year": [1797, 1825]})
    assert [period.name for period in dataset.periods] == ["John Adams", "John Quincy Adams"]
    [speech] = dataset.periods[0].documents()
    assert speech.metadata["title"] == "State of the Union address of 22 November"
