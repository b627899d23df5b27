"""Finding a model's words in a user's texts."""

import pytest

from senseshift.data.labels.found_by import FoundBy
from senseshift.data.labels.targets import Target
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.new_text import NewText
from tests.data.saving import write


def uses_in(folder, *words):
    return list(NewText(Finder({word: {} for word in words})).in_files(folder, {}, None, "utf-8", None))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("東京中心部。", []),
        ("彼の心は心細い。", ["心"]),
        ("A bank-note ツ and a bank.", ["bank"]),
        ("これはbankです。", ["bank"]),
        ("思ひ慰めて、え忍びあへず。", ["慰め", "あへ"]),
        ("あるいは、ある。", ["ある"]),
    ],
)
def test_each_script_has_its_own_edges_of_words(text, found):
    finder = Finder({word: {} for word in ("心", "bank", "慰め", "あへ", "ある")})
    assert [span.word for _, span in finder.find(text)] == found


def test_kanji_alone_are_japanese_if_the_model_is():
    assert not Finder({"心": {}}, is_japanese=True).find("東京中心部。")
    assert Finder({"心": {}}).find("我心里明白。")


def test_a_broken_compound_is_quoted_as_the_corpus_writes_it(tmp_path):
    wrapped = "He paid. Then the govern-\nment took a bank-\nnote. It went. So it\nends here. Yes it\ndoes.\n"
    write(tmp_path / "a.txt", wrapped)
    write(tmp_path / "b.txt", "A Bank-note.")
    assert [use.text for use in uses_in(tmp_path, "took", "bank")] == ["Then the government took a bank-note."]


@pytest.mark.parametrize(
    ("names", "years"),
    [
        (["letter_101.txt", "letter_0102.txt", "scan_7016.txt", "950.txt"], {None}),
        (["0001_a.txt", "0101_a.txt"], {None}),
        (["0950_a.txt", "0960/a.txt", "a_700BC.txt", "a_1.txt"], {950, 960, -700, None}),
    ],
)
def test_a_serial_number_is_no_year(tmp_path, names, years):
    for name in names:
        write(tmp_path / name, "A bank.")
    assert {use.year for use in uses_in(tmp_path, "bank")} == years


def test_a_word_of_an_unspaced_script_is_found_in_split_and_in_unsplit_text(tmp_path):
    remembered = {"银行": FoundBy(Target("银行", ("银行", "钱庄")), lowercase=False)}
    write(tmp_path / "a.txt", "我去银行，他去钱庄，又去银行。")
    write(tmp_path / "b.vrt", "去\tV\t去\n钱庄\tN\t钱庄\n")
    uses = NewText(Finder({"银行": {}}), remembered).in_files(tmp_path, {}, None, "utf-8", None)
    assert [(use.id, use.text[use.start : use.end]) for use in uses] == [
        ("银行:a.txt:1", "银行"),
        ("银行:a.txt:2", "钱庄"),
        ("银行:a.txt:3", "银行"),
        ("银行:b.vrt:2", "钱庄"),
    ]


CONLLU = [("1-2", "Du"), ("1", "de"), ("2", "le"), ("3", "pain")]


@pytest.mark.parametrize(
    ("name", "text", "word", "found"),
    [
        ("a.txt", "Nothing. L’ﬁn du TRAIN. Nothing.", "train", "TRAIN"),
        ("a.txt", "Nothing. Il dit qu’en\xadfin. Nothing.", "enfin", "en\xadfin"),
        ("a.txt", "Nothing. İnsan geldi. Nothing.", "insan", "İnsan"),
        ("a.txt", "Nothing. Ὁ ΚΟΣΜΟΣ ἐστί. Nothing.", "κοσμος", "ΚΟΣΜΟΣ"),
        ("a.txt", "Nothing. So ’tis true. Nothing.", "'tis true", "’tis true"),
        ("a.txt", "Nothing. Salt & bread. Nothing.", "&", "&"),
        ("a.txt", "没有。我用iPhone打电话。没有。", "电话", "电话"),
        ("a.xml", "<TEI><text><p><w>can</w><w join='left'>not</w> <w>go</w></p></text></TEI>", "cannot", "cannot"),
        ("a.conllu", "".join(f"{n}\t{form}" + "\t_" * 8 + "\n" for n, form in CONLLU), "du", "Du"),
    ],
)
def test_no_use_is_lost_where_a_token_differs_from_the_written_form(tmp_path, name, text, word, found):
    write(tmp_path / name, text)
    assert [use.text[use.start : use.end] for use in uses_in(tmp_path, word)] == [found]


def test_only_the_sentences_with_a_likely_token_are_searched(tmp_path, monkeypatch):
    write(tmp_path / "a.txt", "It rained. A bank shut. The banker left. " * 3)
    searched = []
    find = Finder.find
    monkeypatch.setattr(Finder, "find", lambda self, text, **more: searched.append(text) or find(self, text, **more))
    assert len(uses_in(tmp_path, "bank")) == 3
    assert searched == ["A bank shut."] * 3
