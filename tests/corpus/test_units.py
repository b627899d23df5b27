"""Works, authors and copies, on synthetic books."""

import itertools
import random

import numpy as np
import pytest

from senseshift import api
from senseshift.corpus.selecting import dated_part, index_periods
from senseshift.corpus.shuffling import shuffled, with_shuffled_years
from senseshift.corpus.units import in_units, in_works, notes_on_units, too_few_works, unit_name
from senseshift.data.readers.corpora import read_corpora
from senseshift.data.readers.dated import read_dated
from tests.data.saving import refused, write, write_table

WORDS = ["".join(letters) for letters in itertools.product("bdfgklmnpr", "aeiou", "stv")]
PERIODS = ["1800-1899", "1900-1999"]


def prose(seed, words=400):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=words))


def altered(text, share):
    """Some words are replaced, dropped or doubled."""
    draw = random.Random(0)
    edits = (draw.choice(["other", "", f"{word} {word}"]) if draw.random() < share else word for word in text.split())
    return " ".join(edits)


@pytest.fixture
def opened(tmp_path, workspace):
    def opened(texts, periods=None, authors=None, **settings):
        for name, text in texts.items():
            write(tmp_path / "texts" / name, text)
        if authors:
            settings["metadata"] = write_table(tmp_path / "books.csv", [["file", "author"], *authors.items()])
        return index_periods(read_dated(tmp_path / "texts", periods, **settings).periods, workspace.cache)

    return opened


def books(*names):
    return {name: prose(name) for name in names}


def copies(*indexes):
    return {row.id: row.copy_of for index in indexes for row in index.documents.itertuples() if row.copy_of}


def by_authors(old, new):
    """A book for each letter, whose author it names."""
    names = [f"{year + number}.txt" for year, side in ((1850, old), (1950, new)) for number in range(len(side))]
    return books(*names), PERIODS, dict(zip(names, [*old, *new], strict=True))


@pytest.mark.parametrize(
    ("files", "works"),
    [
        (["emma/1.txt", "emma/2.txt", "kim/1.txt", "lone.txt"], ["emma", "emma", "kim", "lone.txt"]),
        (["1850 Emma/i/1.txt", "1850 Emma/ii/1.txt"], ["1850 Emma"] * 2),
        (["1850/emma/1.txt", "1850/emma/2.txt", "1850/kim.txt"], ["1850/emma", "1850/emma", "1850/kim.txt"]),
        (["017/1.txt", "017/2.txt"], ["017"] * 2),
        (["novels/1850_a.txt", "novels/1851_b.txt"], None),
        *(
            ([f"{date}/a.txt", f"{date}/b.txt"], None)
            for date in ("1850s", "1800-1849", "1850/03", "May 1850", "400BC")
        ),
    ],
)
def test_a_subfolder_is_a_work_unless_it_is_a_date_or_holds_several_years(opened, files, works):
    [index] = opened(books(*files))
    assert index.documents["work"].tolist() == (works or files)


def test_titles_part_a_folder_and_join_volumes(opened, tmp_path):
    rows = [["shelf/a.txt", "Emma"], ["shelf/b.txt", "Kim"], ["vol2.txt", "Emma"], ["x.txt", "NA"], ["y.txt", "NA"]]
    table = write_table(tmp_path / "books.csv", [["file", "title"], *rows])
    [index] = opened(books(*(name for name, _ in rows)), metadata=table)
    assert index.documents["work"].tolist() == ["Emma", "Kim", "Emma", "x.txt", "y.txt"]
    assert in_works(index).sizes.tolist() == [800, 400, 400, 400]


def test_two_corpora_keep_their_works_apart_and_heed_years_in_names(tmp_path, workspace):
    for name, text in books("old/a/1.txt", "old/a/2.txt", "new/a/1.txt", "new/b/1950.txt", "new/b/1951.txt").items():
        write(tmp_path / name, text)
    old, new = index_periods(read_corpora(tmp_path / "old", tmp_path / "new").periods, workspace.cache)
    assert old.documents["work"].tolist() == ["a (old)"] * 2
    assert new.documents["work"].tolist() == ["a (new)", "b/1950.txt", "b/1951.txt"]


@pytest.mark.parametrize(
    ("old", "unit", "name", "units"),
    [
        ("ABCDEAA", "auto", "authors", 5),
        ("ABCDAAA", "auto", "works", 7),
        ("ABCDEAA", "work", "works", 7),
        (["Jo Ash", "Ash, Jo (1819-1898)", "B", "C", "Anonymous", "anonymous", "NA"], "auto", "authors", 6),
        (["Anon 1", "Anon 1", "B", "C", "D", "E"], "auto", "authors", 5),
        ("ABCDEAA", "passage", "passages", 8),
    ],
)
def test_the_unit_is_the_author_where_there_are_five(opened, old, unit, name, units):
    periods = opened(*by_authors(old, "VWXYZ"), unit=unit)
    assert unit_name(periods) == name
    assert len(in_units(periods[0]).documents) == units
    assert name in notes_on_units(periods)[0]
    assert not too_few_works(periods[0])


def test_an_authors_books_are_counted_together_wherever_they_stand(opened):
    old, _ = opened(*by_authors("ABCDEA", "VWXYZ"))
    units = in_units(old)
    assert units.groups.tolist() == [0, 1, 2, 3, 4, 0]
    held = [set(prose(f"185{book}.txt").split()) for book in range(6)]
    held[0] |= held.pop()
    assert units.document_frequencies.to_dict() == {word: sum(word in own for own in held) for word in old.words}
    assert {use.metadata["unit"] for use in old.uses(WORDS, None, 1)} == set("ABCDE")


def test_a_typed_unit_must_exist_and_may_be_too_few(opened):
    with refused("dataset.unit", "no column author"):
        opened(books("1850.txt", "1851.txt"), unit="author")
    old, new = opened(*by_authors("AABBC", "VWXYZ"), unit="author")
    assert too_few_works(old)
    assert not too_few_works(new)


def test_four_works_are_too_few_and_one_file_has_passages(opened):
    chapters = [f"185{book} book/{chapter}.txt" for book in range(4) for chapter in "abc"]
    old, new = opened(books(*chapters, "1950.txt"), PERIODS)
    assert too_few_works(old)
    assert not too_few_works(new)
    assert unit_name([old, new]) == "passages"
    assert in_units(new).documents["name"].tolist() == ["passages"] * 8


def test_one_book_by_a_known_author_is_too_few(opened):
    assert all(map(too_few_works, opened(*by_authors("A", "B"))))


@pytest.mark.parametrize("share", [0, 0.02, 0.08])
def test_a_reprint_counts_once_whatever_its_period_and_its_author(opened, share):
    texts, periods, authors = by_authors("ABCDE", "VWXYZ")
    texts["1953.txt"] = altered(texts["1851.txt"], share)
    old, new = opened(texts, periods, authors)
    assert copies(old, new) == {"1953.txt": "1851.txt"}
    assert too_few_works(new)
    assert in_works(new).sizes.sum() == in_works(new).frequencies.sum() == 4 * 400
    assert "1953.txt repeats 1851.txt" in notes_on_units([old, new])[-1]


def test_a_quotation_is_no_copy_but_a_collected_story_is(opened):
    texts = books("1850.txt", "1851.txt")
    texts["1852.txt"] = f"{prose(1)} {texts['1850.txt'][:400]}"
    texts["1853.txt"] = f"{prose(2, 2000)} {texts['1851.txt']}"
    texts["1854.txt"] = texts["1855.txt"] = "Thank you."
    assert copies(*opened(texts)) == {"1851.txt": "1853.txt", "1855.txt": "1854.txt"}


def test_texts_of_stock_phrases_are_no_copies(opened):
    phrases = [prose(number, 8) for number in range(30)]
    texts = {f"{year}.txt": ".\n".join(random.Random(year).choices(phrases, k=100)) for year in range(1850, 1870)}
    assert copies(*opened(texts)) == {}


def test_a_second_edition_with_a_new_preface_is_one_copy(opened):
    texts = books("1850 a/1.txt", "1850 a/2.txt", "1860 b/preface.txt")
    texts["1860 b/text.txt"] = f"{texts['1850 a/1.txt']} {texts['1850 a/2.txt']}"
    [index] = opened(texts)
    assert in_works(index).documents[["work", "year"]].to_numpy().tolist() == [["1850 a", 1850]]


def test_a_period_that_only_repeats_another_keeps_its_text(opened):
    old, new = opened({f"{century}5{book}.txt": prose(book) for century in (18, 19) for book in range(5)}, PERIODS)
    assert copies(old, new) == {}
    assert new.notes == ("All of 1900-1999 repeats text of another period, which hides change.",)


def test_shuffles_deal_whole_units_and_leave_each_period_enough(opened, workspace):
    texts, periods, authors = by_authors("ABCDEAAAAAB", "AWXYZW")
    texts["1955.txt"] = altered(texts["1851.txt"], 0.02)
    real = opened(texts, periods, authors)
    every_unit = {"A (1800-1899)", "A (1900-1999)", *"BCDEWXYZ"}
    deals = set()
    for number in range(5):
        sides = shuffled(real, number, workspace)
        old, new = (set(side.documents["unit"]) for side in sides)
        assert old | new == every_unit
        assert len(old) == len(new) == 5
        assert sum(len(side.tokens) for side in sides) == sum(len(side.tokens) for side in real)
        assert unit_name(sides) == "authors"
        deals.add(frozenset(old))
    assert len(deals) > 3


@pytest.mark.parametrize(("unit", "is_parted"), [("auto", True), ("author", False)])
def test_a_deal_by_work_parts_authors_unless_they_were_asked_for(opened, workspace, unit, is_parted):
    real = opened(*by_authors("ABCDE" * 3, "VWXYZ" * 3), unit=unit)
    old, new = shuffled(real, 0, workspace, by_work=True)
    assert bool(set(old.documents["author"]) & set(new.documents["author"])) == is_parted
    assert len(in_units(old).documents) == old.documents["author"].nunique()


@pytest.mark.parametrize(("new", "name"), [("VWXYZ", "authors"), ("VWXYY", "works")])
def test_a_span_needs_enough_authors_for_two_sides(opened, new, name):
    texts, _, authors = by_authors("ABCDE", new)
    assert unit_name(opened(texts, None, authors)) == name


def test_years_are_shuffled_by_work_among_the_dated(opened, workspace):
    [index] = opened(books("undated.txt", *(f"185{book} a/{part}.txt" for book in range(6) for part in "xy")))
    dated = dated_part(index, workspace.cache)
    assert dated.notes == ("1 of 13 documents have no year and are left out: undated.txt.",)
    years = with_shuffled_years(dated, np.random.default_rng(1)).documents["year"].tolist()
    assert years[::2] == years[1::2]
    assert years != sorted(years) == dated.documents["year"].tolist()


def test_the_habits_of_books_in_chapters_are_no_change(project):
    for book in range(12):
        draw = random.Random(book)
        habits = {word: draw.choices(WORDS[40:], k=2) for word in WORDS[:40]}
        for chapter in range(5):
            lines = [[*habits[word], word, *draw.choices(WORDS[40:], k=2)] for word in draw.choices(WORDS[:40], k=200)]
            text = "".join(" ".join(line) + ".\n" for line in lines)
            write(project / "ab"[book % 2] / f"book {book}" / f"chapter {chapter}.txt", text)
            if book < 6:
                write(project / "three" / "ab"[book % 2] / f"book {book}" / f"chapter {chapter}.txt", text)

    def change(folder=".", **dataset):
        dataset |= {"name": "corpora", "old": f"{folder}/a", "new": f"{folder}/b"}
        scores = api.run("change", experiment="change_best", dataset=dataset).table("scores")
        assert len(scores) > 100
        return scores["changed"].astype(int).sum()

    assert change(unit="document") > 5
    assert change() == 0
    assert change("three") == 0


def test_passages_run_through_one_authors_books_and_leave_copies_out(opened):
    texts, periods, authors = by_authors("ABAB", "VWXYZ")
    texts["1852.txt"] = prose("short", 200)
    texts["1853.txt"] = texts["1851.txt"]
    old, _ = opened(texts, periods, authors, unit="author")
    passages = in_units(old)
    line = " ".join(texts[f"185{book}.txt"] for book in (0, 2, 1)).split()
    held = [set(line[start : start + 125]) for start in range(0, 1000, 125)]
    assert passages.sizes.tolist() == [125] * 8
    assert passages.document_frequencies.to_dict() == {word: sum(word in own for own in held) for word in old.words}
    assert sum(len(tokens) for tokens, _ in passages.sample(1)) == 1000


def test_copies_are_the_same_if_the_text_is_read_in_small_parts(opened, monkeypatch):
    monkeypatch.setattr("senseshift.corpus.index._TOKENS_IN_BLOCK", 50)
    monkeypatch.setattr("senseshift.corpus.copies._TOKENS_AT_ONCE", 300)
    texts = {f"185{book}.txt": ".\n".join(prose((book, line), 20) for line in range(20)) for book in range(4)}
    texts["1854.txt"] = altered(texts["1851.txt"], 0.02)
    texts["1855.txt"] = texts["1857.txt"] = "Thank you."
    texts["1856.txt"] = "You thank."
    [index] = opened(texts)
    assert copies(index) == {"1854.txt": "1851.txt", "1857.txt": "1855.txt"}
    assert index.document_frequencies["thank"] == 3
    assert index.document_frequencies["bas"] == sum("bas" in text for text in texts.values())
