"""From tokens back to the text, and phrases."""

import random

import numpy as np
import pytest

from senseshift.change.controls import Material, Planted
from senseshift.corpus import reading
from senseshift.corpus.selecting import index_periods
from senseshift.corpus.shuffling import shuffled
from senseshift.corpus.words.found import find_targets
from senseshift.corpus.words.spelling import Spelling
from senseshift.data.corpus.sentences import Layout
from senseshift.data.readers.corpora import read_corpora
from senseshift.data.types import Gold
from tests.data.saving import write


@pytest.fixture
def indexed(tmp_path, workspace):
    def indexed(old, new="Nothing.", **settings):
        files = write(tmp_path / "old.txt", old), write(tmp_path / "new.txt", new)
        return index_periods(read_corpora(*files, **settings).periods, workspace.cache)

    return indexed


def with_phrases(periods, targets, cache):
    return find_targets(periods, targets, Spelling(Layout("raw")), cache).periods


def quoted(index, *targets):
    uses = index.uses(targets, None, 1)
    return [
        (f"{use.text[: use.start]}[{use.text[use.start : use.end]}]{use.text[use.end :]}", use.line) for use in uses
    ]


def test_a_use_has_its_sentence_as_written_and_its_line(indexed):
    old, _ = indexed("Titre\n\nIl vint.  « L’Amour, ﬁni\ntout de\n   suite ! » Et l'amour.\n", wrapped=True)
    assert quoted(old, "amour") == [("« L’[Amour], ﬁni tout de suite ! »", 3), ("Et l'[amour].", 5)]
    assert quoted(old, "fini", "tout de suite", "suite et") == [
        ("« L’Amour, [ﬁni] tout de suite ! »", 3),
        ("« L’Amour, ﬁni [tout de suite] ! »", 4),
    ]
    assert len(quoted(old, "l'amour")) == 2
    assert old.uses(["fini"], 1, 1)[0].neighbours(1) == ["amour", "tout"]


def test_lemmas_lead_back_to_their_forms_in_every_format(indexed):
    assert quoted(indexed("Boats\tN\tboat\n<g/>\n,\tP\t,\nleft\tV\tleave\n", "a\tD\ta\n")[0], "leave") == [
        ("Boats, [left]", 1)
    ]
    assert quoted(indexed("The Boats left.", layer="lemma", language="en")[0], "boat") == [("The [Boats] left.", 1)]
    assert quoted(indexed("a\nb  C_nn\xa0d\n", format="tokenised")[0], "C_nn d") == [("b [C_nn d]", 2)]
    japanese = indexed("川で魚を捕ま\nえた。小舟\nに乗る。", "舟だ。", layer="lemma", wrapped=True)[0]
    assert quoted(japanese, "捕まえる", "に乗る") == [("川で魚を[捕まえ]た。", 1), ("小舟[に乗る]。", 3)]
    tei = "<TEI><text>\n<p>One<note>a\nb</note> two.\nThe Ge-<lb/>schichte.</p></text></TEI>"
    assert quoted(indexed(tei)[0], "two", "geschichte") == [("One [two].", 3), ("The [Geschichte].", 4)]


def test_a_broken_word_keeps_its_hyphen_if_the_corpus_writes_it_so(indexed):
    wrapped = "A well-\nknown govern-\nment, to-\nday, Anglo-\nSaxon."
    old, new = indexed(wrapped, "Well-known today. Today or to-day.", wrapped=True)
    assert [old.words[token] for token in old.tokens] == ["a", "well-known", "government", "today", "anglo-saxon"]
    assert quoted(old, "government") == [("A well-known [government], today, Anglo-Saxon.", 2)]
    assert new.frequencies["well-known"] == 1


@pytest.mark.parametrize("mark", ["<lb/>", "<pb/>", "<cb/>", "<lb break='no'/>", " <pb break='no'/> <lb/>"])
@pytest.mark.parametrize("word", ["{}-|{}", "<w>{}-|{}</w>"])
def test_tei_breaks_words_as_a_lines_end_does(indexed, mark, word):
    halves = [("govern", "ment"), ("well", "known"), ("Anglo", "Saxon")]
    text = " ".join(word.format(*pair).replace("|", mark) for pair in halves)
    old, _ = indexed(f"<TEI><text><p>A {text} law.</p></text></TEI>", "Well-known.")
    assert [old.words[token] for token in old.tokens] == ["a", "government", "well-known", "anglo-saxon", "law"]
    assert quoted(old, "law") == [("A government well-known Anglo-Saxon [law].", 1)]


@pytest.mark.parametrize(
    "word",
    [
        "<w>govern-</w>\n<lb break='no'/><w>ment</w>",
        "<w>govern</w>\n<lb break='no'/> <w>ment</w>",
        "<pc>(</pc>\n <w><lb break='no'/>government</w>",
        "<w>govern\n<lb break='no'/>ment</w>",
    ],
)
def test_a_marked_word_that_a_break_cuts_is_one(indexed, word):
    old, _ = indexed(f"<TEI><text><p><w>A</w> {word} <w>law</w></p></text></TEI>")
    assert [old.words[token] for token in old.tokens] == ["a", "government", "law"]
    assert old.uses(["law"], None, 1)[0].line == 2


@pytest.mark.parametrize("text", ["One {}two", "One{}\ttwo", "One.{} Two", "One{}<hi>,</hi> two", "One\n{}two"])
def test_a_note_of_several_lines_is_counted(indexed, text):
    text = text.format("<note>a\nb\nc</note>")
    old, _ = indexed(f"<TEI><text><p>{text}\nthree</p></text></TEI>")
    assert [use.line for use in old.uses(["two", "three"], None, 1)] == [text.count("\n") + 1, text.count("\n") + 2]


@pytest.mark.parametrize(
    ("target", "text", "found"),
    [
        ("tout de suite", "Tout, de suite, tout de\xa0suite, tout de — suite.", ["tout de suite"]),
        ("m. dupont", "Voici M. Dupont, non M Dupont.", ["M. Dupont"]),
        ("u.s.", "The U.S. and U. S. and u s and U.S army.", ["U.S.", "U. S."]),
        ("at&t", "AT&T is at T.", ["AT&T"]),
        ("'tis", "’Tis tis.", ["’Tis"]),
        ("yes, sir", "Yes, sir, yes sir.", ["Yes, sir"]),
        ("に乗る", "舟に乗る。舟に、乗る。", ["に乗る"]),
    ],
)
def test_a_target_is_found_with_its_own_punctuation_and_no_other(indexed, workspace, target, text, found):
    periods = indexed(text, text + " ")
    assert [use.text[use.start : use.end] for use in periods[0].uses([target], None, 1)] == found
    assert with_phrases(periods, [target], workspace.cache)[0].frequencies[target] == len(found)


def test_punctuation_may_be_a_token_or_part_of_one(indexed):
    old, _ = indexed("M. Dupont\nM . Dupont\nM , Dupont\nM Dupont\n", format="tokenised")
    assert quoted(old, "M. Dupont") == [("[M. Dupont]", 1), ("[M . Dupont]", 2)]


def test_a_sentence_that_is_cut_keeps_its_text(indexed, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SENTENCE", 2)
    assert quoted(indexed("One, two; three\nfour and five", wrapped=True)[0], "four") == [("three [four]", 2)]


def test_each_target_has_the_count_that_it_has_alone(indexed, workspace):
    rng = random.Random(0)
    lines = [rng.choices("abc", k=rng.randint(1, 6)) for _ in range(200)]
    periods = indexed("\n".join(map(" ".join, lines)), format="tokenised")
    targets = ["a b", "b c", "a b c", "a", "b b"]
    merged = with_phrases(periods, targets, workspace.cache)[0]
    for target in targets:
        words = target.split()
        count = sum(line[at : at + len(words)] == words for line in lines for at in range(len(line)))
        assert merged.frequencies[target] == len(merged.uses([target], None, 1)) == count
    assert merged.sentence_count == 200
    assert merged.bounds[-1] == len(merged.tokens)
    assert with_phrases(periods, ["a", "c d"], workspace.cache)[0].tokens is periods[0].tokens


def test_controls_carry_the_text_with_planted_words_in_it(indexed, workspace):
    rng, words = random.Random(0), [f"w{letter}" for letter in "abcdefgh"]
    lines = [f"{' '.join(rng.choices(words, k=4)).capitalize()}, N{number}!" for number in range(400)]
    periods = indexed("\n".join(lines[:200]), "\n".join(lines[200:]))
    for period in shuffled(periods, 1, workspace):
        assert all(use.text in lines for use in period.uses(words, None, 1))
    planted = Planted(words=2, rates=[0.5], min_uses=5).prepare(Material(periods, (), Gold()), workspace).periods[-1]
    uses = planted.uses(words, None, 1)
    assert all(use.text[use.start : use.end].lower() == use.lemma and use.text[0] == "W" for use in uses)
    assert 0 < np.mean([use.text not in lines for use in uses]) < 1
