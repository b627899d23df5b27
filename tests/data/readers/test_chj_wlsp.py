"""On constructed samples, since the corpus needs a licence."""

import pytest

from senseshift.data.readers.chj_wlsp.reader import read_chj_wlsp
from tests.data.saving import FORMS, delimited, every_form, marked, refused, write, write_workbook

HEADER = ["meta", "boundary", "orthToken", "lemma", "wlsp", "pSampleID", "pStart", *"abcdefghij"]
TAKETORI, TORAAKIRA = "20-竹取0900_00001", "40-虎明1642_01001"


def rows(sample, *words):
    """A word is surface/lemma/wlsp, after a ^ if it has a boundary mark."""
    made, position = [], 10
    for word in words:
        surface, lemma, wlsp = [*word.lstrip("^").split("/"), "", ""][:3]
        made.append(["", "B" if word[0] == "^" else "I", surface, lemma or surface, wlsp, sample, position, *[""] * 10])
        position += 10 * len(surface)
    return made


def mask(rows):
    return [[*row[:2], "〓" * len(row[2]), "〓", *row[4:]] for row in rows]


TALE = rows(TAKETORI, "^人/人/1.2000", "の", "^こころ/心/1.3000", "。", "^心/心/13000", "あり", "。")
EXPECTED = ["[人]のこころ。", "人の[こころ]。", "[心]あり。"]


@pytest.fixture
def read(tmp_path):
    return lambda rows, **settings: read_chj_wlsp(write(tmp_path / "a.txt", delimited(rows, "\t")), **settings)


@every_form
def test_txt(tmp_path, form):
    usages = read_chj_wlsp(write(tmp_path / "a.txt", form(delimited(TALE, "\t")))).usages
    assert marked(usages) == EXPECTED
    assert [(u.lemma, *u.senses) for u in usages] == [("人", "1.2000"), ("心", "1.3000"), ("心", "1.3000")]
    assert (usages[1].id, usages[1].document, usages[1].year) == (f"{TAKETORI}:30", "竹取", 900)
    assert usages[1].tokens() == ["人", "の", "こころ", "。"]


def test_xlsx_with_senses_as_numbers(tmp_path, read):
    numbers = [[*row[:4], float(row[4]) if row[4] else None, *row[5:]] for row in TALE]
    file = write_workbook(tmp_path / "a.xlsx", {"Notes": [["Read me"]], "Data": [["Title"], HEADER, *numbers]})
    assert read_chj_wlsp(file).usages == read(TALE[::-1]).usages
    with refused("twice", "not both"):
        read_chj_wlsp(tmp_path)


def test_toraakira_ends_sentences_at_blanks_and_boundary_marks(read):
    play = rows(TORAAKIRA, "^人/人/1.2000", "ぞ", "\u3000", "心/心/1.3000", "。", "よ", "^身/身/1.5600")
    assert marked(read(play).usages) == ["[人]ぞ", "[心]。よ", "[身]"]


def test_choosing_works_and_words(read):
    others = rows("60M太陽1909_13032", "心/心/1.3000") + rows("20-竹取0900_00002", "心/心/不明", "心", "〓/心/1.3000")
    dataset = read(TALE + others, works=["竹取", "土佐"], words=["心", "山"])
    assert marked(dataset.usages) == EXPECTED[1:]
    assert dataset.dropped == {
        "work not in dataset.works": 1,
        "word not in dataset.words": 1,
        "sense is not one WLSP number": 1,
        "word is masked": 1,
        "no sense given": 1,
    }
    assert [note.rpartition(": ")[2] for note in dataset.notes] == ["土佐.", "山."]
    with refused("there is no 源氏"):
        read(TALE, works=["源氏"])


def test_other_files_are_refused(read):
    with refused("a.txt, line 8", "not a row of CHJ-WLSP"):
        read([*TALE, ["some", "other", "table"]])


def test_the_masked_release_is_recognised(read):
    with refused("masked with 〓", "dataset.chunagon"):
        read(mask(TALE))


def export(path, hits, form="utf-16le"):
    header = ["作品名", "後文脈", "キー", "前文脈", "語彙素", "開始位置", "サンプル ID"]
    table = [["竹取物語", right, key, left, lemma, start, TAKETORI] for start, left, key, right, lemma in hits]
    return write(path, FORMS[form](delimited([header, *table], "\t")))


@pytest.mark.parametrize("form", ["utf-16le", "clean"])
def test_restoring_every_word(tmp_path, read, form):
    hits = export(tmp_path / "kwic.csv", [(row[6], "", row[2], "", row[3]) for row in TALE], form)
    dataset = read(mask(TALE), chunagon=hits)
    assert dataset.usages == read(TALE).usages
    assert dataset.notes == ("Restored 3 of 3 sense-tagged words from Chunagon.",)
    with refused("dataset.chunagon has no effect"):
        read(TALE, chunagon=hits)


def test_restoring_from_a_search_for_one_word(tmp_path, read):
    hits = [
        (30, "#人|の", "こころ", "。#心|あり", "心"),
        (70, "の|こころ|。#", "心", "|あり|。#次", "心"),
        (10, "", "ずれた", "語", "ずれる"),
    ]
    dataset = read(mask(TALE), chunagon=export(tmp_path / "kwic.csv", hits))
    assert marked(dataset.usages) == EXPECTED[1:]
    assert dataset.dropped == {"word not matched in the Chunagon exports": 1}
    assert "Unmatched: 竹取 1" in dataset.notes[0]


def test_exports_that_match_nothing(tmp_path, read):
    with refused("No row of dataset.chunagon matches"):
        read(mask(TALE), chunagon=export(tmp_path / "kwic.csv", [(990, "", "心", "", "心")]))
