"""What counts as one word: listed forms, patterns, spellings, and the forms that were left out."""

import random
import shlex

import numpy as np
import pytest

from senseshift import Corpus
from senseshift.corpus.selecting import open_periods, select_documents
from senseshift.corpus.shuffling import shuffled
from senseshift.corpus.words.found import find_words
from senseshift.data.labels.found_by import FoundBy
from senseshift.data.labels.targets import Target
from senseshift.data.readers.dated import read_dated
from senseshift.data.types import ChangeDataset, Usage, UsageSample
from senseshift.errors import InputError
from senseshift.runs.config.overrides import read_list
from tests.data.saving import write

OLD = "Ein Thier lag im Hof. Zwei Thiere liefen fort. Welch eine tolle Fahrt. Das Pferd war toll."
NEW = "Ein Tier lag im Hof. Zwei Tiere liefen fort. Welch eine tolle Sache. Sie hatte einen tollen Hut."
LEMMAS = {"layer": "lemma", "language": "de"}


@pytest.fixture
def find(tmp_path, workspace):
    def find(targets, old=OLD, new=NEW, spelling=None, **settings):
        write(tmp_path / "texts/1850.txt", old)
        write(tmp_path / "texts/1910.txt", new)
        table = spelling and write(tmp_path / "spelling.tsv", f"variant\tstandard\n{spelling}")
        dataset = read_dated(tmp_path / "texts", ["1800-1899", "1900-1999"], targets, spelling=table, **settings)
        return find_words(dataset, open_periods(dataset.periods, workspace.cache), workspace.cache)

    return find


def quoted(words, name):
    """Return a word's uses as they are written, after checking that a model would count as many."""
    uses = [use for period in words.periods for use in period.uses([name], None, 1)]
    assert sum(period.frequencies.get(name, 0) for period in words.periods) == len(uses)
    return [use.text[use.start : use.end] for use in uses]


def test_a_ligature_is_named_for_a_target_that_is_typed_without_it(find):
    words = find(["coeur"], old="Son cœur bat.", new="Le coeur a ses raisons.")
    assert words.likely["form"].tolist() == ["cœur"]


def test_a_documents_status_is_not_taken_for_an_annotators(tmp_path):
    write(tmp_path / "texts/a.txt", OLD)
    books = write(tmp_path / "books.tsv", "file\tdate\tstatus\na.txt\t1850\tunclear\n")
    uses = Corpus(tmp_path / "texts", books, cache_dir=tmp_path / "cache").uses("thier")
    assert "status" not in uses
    assert uses["listed_status"].tolist() == ["unclear"]


def test_the_forms_that_a_lemmatiser_loses_are_named_with_the_setting_that_takes_them(find):
    words = find(["Tier", "toll"], **LEMMAS)
    assert words.forms.to_numpy().tolist() == [
        ["tier", "tier", 1, 0, 1],
        ["tier", "tiere", 1, 0, 1],
        ["toll", "toll", 1, 1, 0],
        ["toll", "tollen", 1, 0, 1],
    ]
    assert words.likely[["form", "uses", "reason", "setting"]].to_numpy().tolist() == [
        ["thier", 1, "spelling", "dataset.targets=[tier|thier]"],
        ["thiere", 1, "spelling", "dataset.targets=[tier|thiere]"],
        ["tolle", 2, "inflection", "dataset.targets=[toll|tolle]"],
    ]
    assert "'dataset.targets=[tier|thier|thiere]'" in words.notes[0]


@pytest.mark.parametrize("targets", [["Tier|Thier|Thiere", "toll|tolle"], ["tier | thier*", "toll|toll*"]])
def test_listed_forms_match_as_lemmas_and_as_they_are_written(find, targets):
    words = find(targets, **LEMMAS)
    assert words.targets == ("tier", "toll")
    assert quoted(words, "tier") == ["Thier", "Thiere", "Tier", "Tiere"]
    assert quoted(words, "toll") == ["tolle", "toll", "tolle", "tollen"]
    assert quoted(words, "tollen") == []
    assert words.likely.empty


def test_a_single_word_is_a_lemma_unless_the_corpus_has_no_such_lemma(find):
    text = "He\tP\the\nsaw\tV\tsee\na\tD\ta\nsaw\tN\tsaw\nsaws\tN\tsaw\nsees\tV\tsee\n"
    words = find(["saw"], text, "no\tD\tno\n")
    assert quoted(words, "saw") == ["saw", "saws"]
    assert words.likely.to_numpy().tolist() == [["saw", "saw", 1, "another lemma", "dataset.targets=[saw|saw]"]]
    assert quoted(find(["saw|saw"], text, "no\tD\tno\n"), "saw") == ["saw", "saw", "saws"]
    assert quoted(find(["sees"], text, "no\tD\tno\n"), "sees") == ["sees"]


def test_a_spelling_holds_before_lemmatising_and_leaves_quotations_as_written(find):
    words = find(["tier", "zwei tiere"], spelling="thier\ttier\nThiere\tthyre\nthyre\ttiere\nhof\thoff\n", **LEMMAS)
    assert quoted(words, "tier") == ["Thier", "Thiere", "Tier", "Tiere"]
    assert quoted(words, "zwei tiere") == ["Zwei Thiere", "Zwei Tiere"]
    assert words.forms.query("target == 'tier'")["form"].tolist() == ["thier", "thiere", "tier", "tiere"]
    [use, *_] = words.periods[0].uses(["tier"], None, 1)
    assert FoundBy.parse("tier", use.metadata["found_by"]).spellings.keys() == {"thier", "thiere", "thyre"}


def test_a_spelling_holds_for_all_words_and_for_targets(find):
    words = find(["thier", "zwei thiere"], spelling="thier\ttier\nthiere\ttiere\nfahrt\tsache\n")
    assert quoted(words, "thier") == ["Thier", "Tier"]
    assert quoted(words, "zwei thiere") == ["Zwei Thiere", "Zwei Tiere"]
    assert quoted(words, "sache") == ["Fahrt", "Sache"]
    assert quoted(find(["Tier"], spelling="thier\ttier\n", lowercase=False), "Tier") == ["Thier", "Tier"]


def test_a_variant_that_a_tagger_did_not_know_gets_the_lemma_of_its_standard(find):
    old = "Thiere\tN\tThiere\nthat\tV\ttun\n"
    words = find(["Tier", "tun"], old, "Tiere\tN\tTier\ntat\tN\tTat\n", spelling="Thiere\tTiere\nthat\ttat\n")
    assert (quoted(words, "Tier"), quoted(words, "tun")) == (["Thiere", "Tiere"], ["that"])


def test_a_phrase_may_be_a_form_and_have_a_pattern_in_real_and_shuffled_text(find, workspace):
    old = "Le chemin de fer. Les chemins de fer, le rail. Un chemin, de fer. L'amie et l’ami.\n" * 3
    words = find(["rail|chemin* de fer|fer", "l'ami*"], old, old.replace("Un", "Ce"))
    assert quoted(words, "rail") == ["chemin de fer", "chemins de fer", "rail", "fer"] * 6
    assert quoted(words, "l'ami*") == ["L'amie", "l’ami"] * 6
    dealt = words.merged(shuffled(words.unmerged, 1, workspace), words.targets)
    uses = [use for period in dealt for use in period.uses(["rail"], None, 1)]
    assert sorted(use.text[use.start : use.end] for use in uses) == sorted(quoted(words, "rail"))
    assert sum(period.frequencies["rail"] for period in dealt) == 24


def test_a_selection_of_documents_keeps_the_forms(tmp_path, workspace):
    for year, text in ((1850, "Ein Zug."), (1860, "Zwei lange Züge.")):
        write(tmp_path / f"texts/{year}.txt", text)
    dataset = read_dated(tmp_path / "texts", None, ["zug|züge"])
    [whole] = find_words(dataset, open_periods(dataset.periods, workspace.cache), workspace.cache).periods
    later = select_documents(whole, np.array([False, True]), "later", workspace.cache)
    assert [use.id for use in later.uses(["zug"], None, 1)] == ["zug:1860.txt:3"]


def test_a_word_of_the_corpus_wins_over_the_signs(find):
    words = find(["a|b", "f*k", "x|f*n"], "a|b a b f*k fork f*n fan x", "fork", format="tokenised")
    assert [quoted(words, name) for name in words.targets] == [["a|b"], ["f*k"], ["f*n", "x"]]


def test_the_more_exact_of_two_claims_wins_and_is_reported(find):
    words = find(["t*", "toll*", "tolle"])
    assert [quoted(words, name) for name in words.targets[1:]] == [["toll", "tollen"], ["tolle", "tolle"]]
    assert "tolle as tolle and not as toll*" in words.notes[0]


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["tier|thier", "thier"], "tier|thier and thier both claim thier"),
        (["tier", "tier|thiere"], "both claim tier"),
        (["ti*", "*er"], "both claim tier. .* as in ti\\*|tier"),
        (["*"], "matches every word"),
        (["tier||thier"], "empty form"),
        (["w*"], "matches 199 of"),
    ],
)
def test_targets_that_cannot_be_told_apart_are_refused(find, targets, message):
    with pytest.raises(InputError, match=message.replace("|", "\\|")):
        _ = find(targets, new=NEW + " ".join(f" w{number}" for number in range(197))).periods


def test_a_pattern_that_matches_nothing_is_reported(find):
    assert find(["tier|xy*"]).notes[0] == "No word matches xy*."


def test_ready_uses_are_joined_by_their_lemmas(workspace):
    uses = tuple(Usage(word, word.lower(), word, 0, len(word)) for word in ("Zug", "Züge", "Zuges", "Bahn"))
    dataset = ChangeDataset("uses", (UsageSample("old", uses),), ("zug|züge|zug*",))
    words = find_words(dataset, dataset.periods, workspace.cache)
    assert quoted(words, "zug") == ["Zug", "Züge", "Zuges"]
    assert words.forms["form"].tolist() == ["zug", "zuges", "züge"]


def test_an_old_spelling_is_told_from_a_neighbour_by_the_books_that_use_it(tmp_path):
    rng = random.Random(0)
    filler = ["".join(rng.choices("aeiouklmns", k=7)) for _ in range(300)]
    for year in range(1850, 1890):
        own = ["thier" if rng.random() < 0.3 else "tier", "bier", "vier"]
        write(tmp_path / f"books/{year}.txt", " ".join(rng.choices(filler, k=200) + rng.choices(own, k=12)))
    forms = Corpus(tmp_path / "books", cache_dir=tmp_path / "cache").forms("tier")
    assert forms[["form", "is_taken", "reason"]].to_numpy().tolist() == [
        ["tier", True, ""],
        ["thier", False, "spelling"],
    ]


@pytest.mark.parametrize(
    "way",
    [
        FoundBy(
            Target("a", ("a|b", "f*k", "yes, sir; 5%>=4"), ("to*",), True), "lemma", False, "de", "2.0", {"a,": "b>"}
        ),
        FoundBy(Target("a", ("a",), as_written=True), "lemma"),
        FoundBy(Target("a", ("a",))),
    ],
)
def test_how_a_word_was_found_reads_back_from_its_text(way):
    assert FoundBy.parse("a", str(way)) == way
    assert FoundBy.parse("a", "Anne") is None


def test_a_word_that_the_texts_lack_gets_its_nearest_spellings(find):
    assert find(["tier"], new="Kein Wort.").likely["form"].tolist() == ["thier", "thiere"]


def test_the_suggested_setting_survives_the_shell_and_finds_the_forms(find):
    text = "A bank and the bank's door."
    [setting] = shlex.split(find(["bank"], text, text).notes[0].partition("as in ")[2].removesuffix("."))
    words = find(read_list(setting.removeprefix("dataset.targets=")), text, text)
    assert quoted(words, "bank") == ["bank", "bank's"] * 2
    assert words.as_typed == {"bank": "bank|bank's"}
