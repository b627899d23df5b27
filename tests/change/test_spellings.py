"""Synthetic books in which each word has neighbours of its own, and some books spell some words in an old way."""

import random
from dataclasses import replace

import pytest

from senseshift.cache import Cache
from senseshift.change.spellings import contexts
from senseshift.change.spellings.finding import COLUMNS, find_spellings
from senseshift.change.turnover import turnover
from senseshift.corpus.selecting import index_periods
from senseshift.data.readers.dated import read_dated
from senseshift.data.types import Usage, UsageSample

VERBS = ["parlait", "chantait", "mangeait", "dormait", "venait", "jouait"]
WORDS = ["tier", "brot", "wagen", "fenster", "garten", "himmel", "kirche", "blume", "sait", "soit", *VERBS]


def periods_of(tmp_path, workspace, spell, books=8):
    """Write both periods. `spell` is given a word, whether its book is old, and the book's number."""
    draw = random.Random(0)
    for book in range(2 * books):
        is_old = book < books
        words = [*WORDS * (48 // books), *["bouillait"] * (book % books == 0)]
        draw.shuffle(words)
        lines = [f"vor{word} {spell(word, is_old, book)} nach{word} und so weiter." for word in words]
        (tmp_path / f"{1800 if is_old else 1900}-{book}.txt").write_text("\n".join(lines))
    dataset = read_dated(tmp_path / "*.txt", ["1800", "1900"])
    return index_periods(dataset.periods, workspace.cache)


def pairs(periods, workspace):
    return find_spellings(periods, workspace).set_index("variant")["standard"].to_dict()


def old_way(word, is_old, book):
    return {"tier": "thier", "brot": "brod", "wagen": "kutsche"}.get(word, word) if is_old else word


@pytest.mark.parametrize("books", [1, 8])
def test_old_spellings_are_paired_and_kept_apart_from_words_that_vanished(tmp_path, workspace, books):
    periods = periods_of(tmp_path, workspace, old_way, books)
    spellings = find_spellings(periods, workspace)
    assert spellings.values.tolist() == [
        ["brod", "brot", 48, 0, 0, 48, "uses"],
        ["thier", "tier", 48, 0, 0, 48, "uses"],
    ]
    turned = turnover(periods, 30, 5, spellings).set_index("word")["event"].to_dict()
    assert turned == {"kutsche": "vanished", "wagen": "appeared"}


def test_contexts_that_are_counted_in_several_readings_give_the_same_table(tmp_path, workspace, monkeypatch):
    periods = periods_of(tmp_path, workspace, old_way)
    at_once = find_spellings(periods, workspace)
    monkeypatch.setattr(contexts, "_CELLS_A_READING", 500)
    in_several = find_spellings(periods, replace(workspace, cache=Cache(tmp_path / "other")))
    assert len(at_once)
    assert in_several.equals(at_once)


def test_a_spelling_of_only_a_few_old_books_is_found(tmp_path, workspace):
    periods = periods_of(tmp_path, workspace, lambda word, is_old, book: old_way(word, book < 2, book))
    assert pairs(periods, workspace) == {"thier": "tier", "brod": "brot"}


def test_between_groups_the_commoner_form_is_the_standard(tmp_path, workspace):
    periods = periods_of(tmp_path, workspace, lambda word, is_old, book: old_way(word, book < 14, book))
    assert pairs(periods, workspace) == {"thier": "tier", "brod": "brot"}
    between_groups = find_spellings(periods, workspace, over_time=False)
    assert between_groups[["variant", "standard"]].values.tolist() == [["brot", "brod"], ["tier", "thier"]]


def test_a_rule_pairs_rare_words_but_spares_a_word_that_lives_on(tmp_path, workspace):
    periods = periods_of(tmp_path, workspace, lambda word, is_old, book: word.replace("ait", "oit") if is_old else word)
    found = find_spellings(periods, workspace).set_index("variant")
    assert found["standard"].to_dict() == {word.replace("ait", "oit"): word for word in [*VERBS, "bouillait"]}
    assert found.loc["bouilloit", "basis"] == "oit → ait"


def test_words_that_are_close_only_in_letters_are_no_pair(tmp_path, workspace):
    def spell(word, is_old, book):
        return {"garten": "zaun" if is_old else word, "himmel": word if is_old else "zaum"}.get(word, word)

    assert pairs(periods_of(tmp_path, workspace, spell), workspace) == {}


def test_numbers_are_no_spellings(tmp_path, workspace):
    def spell(word, is_old, book):
        return ("1812" if is_old else "1912") if word == "tier" else word

    assert pairs(periods_of(tmp_path, workspace, spell), workspace) == {}


def test_nothing_is_found_where_nothing_is_spelt_anew(tmp_path, workspace):
    found = find_spellings(periods_of(tmp_path, workspace, lambda word, is_old, book: word), workspace)
    assert found.empty
    assert list(found) == COLUMNS


def test_sampled_uses_have_no_spellings(workspace):
    sample = UsageSample("1800", (Usage("1", "thier", "ein thier", 4, 9),))
    assert find_spellings([sample, sample], workspace).empty
