"""Other people's data, which lies beside the checkout and never in it, has the counts that its README gives."""

import pytest

from senseshift.data.labels.gold import read_targets_and_gold
from senseshift.data.readers.semeval import read_semeval
from senseshift.data.readers.senseval import read_senseval
from senseshift.data.readers.table import read_table
from senseshift.data.readers.tokens import read_tokens
from senseshift.data.readers.wug import read_wug
from senseshift.data.tabular.rows import Columns, read_rows
from tests.samples import SHARED

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/data")


def test_latin():
    dataset = read_semeval(SHARED / "latin")
    sizes = [sum(len(s) for document in period.documents() for s in document.sentences) for period in dataset.periods]
    assert sizes == [1_921_377, 9_018_094]
    assert len(dataset.targets) == len(dataset.gold.binary) == len(dataset.gold.graded) == 40
    assert sum(dataset.gold.binary.values()) == 26


@pytest.mark.parametrize(
    ("name", "groupings", "words", "uses", "changed"),
    [("dwug_en", ["1", "2"], 46, 9107, 21), ("nordiachange_1", ["1929-1965", "1970-2015"], 40, 875, 13)],
)
def test_usage_graphs(name, groupings, words, uses, changed):
    dataset = read_wug(SHARED / name)
    assert [period.name for period in dataset.periods] == groupings
    assert len({usage.id for period in dataset.periods for usage in period.usages}) == uses
    assert len(dataset.targets) == len(dataset.gold.graded) == words
    assert sum(dataset.gold.binary.values()) == changed
    assert dataset.notes == ()


def test_diacr_ita_gold():
    answers = read_targets_and_gold(SHARED / "diacr_ita/targets.txt", SHARED / "diacr_ita/gold.txt", None, "utf-8")
    assert len(answers.targets) == len(answers.gold.binary) == 18
    assert sum(answers.gold.binary.values()) == 6


@pytest.mark.parametrize(
    ("name", "words", "uses", "splits"),
    [
        ("greek", 3, 2065, {None}),
        ("genji12", 12, 2082, {None}),
        ("jsemcor", 73, 7080, {None}),
        ("coarsewsd10", 10, 4404, {"train", "test"}),
    ],
)
def test_tables(name, words, uses, splits):
    dataset = read_table(SHARED / f"{name}.tsv")
    assert len(dataset.usages) == uses
    assert len({usage.lemma for usage in dataset.usages}) == words
    assert {usage.split for usage in dataset.usages} == splits
    assert not dataset.dropped and not dataset.notes


def test_senseval3():
    dataset = read_senseval(SHARED / "senseval3")
    assert len(dataset.usages) == 3944
    assert len({usage.lemma for usage in dataset.usages}) == 57
    assert any(len(usage.senses) > 1 for usage in dataset.usages)


@pytest.mark.slow
def test_genji_rows():
    rows = read_rows(SHARED / "genji.tsv.gz", Columns({"chapter": ["chapter"]}, ["chapter"]), "utf-8")
    chapters = [row["chapter"] for row in rows]
    assert (len(chapters), len(set(chapters))) == (536_012, 54)


@pytest.mark.slow
def test_genji_tokens_give_the_examples_derived_from_them():
    derived = read_table(SHARED / "genji12.tsv", words=["音"]).usages
    columns = {"lemma": "surface", "sense": "reading", "document": "chapter"}
    read = read_tokens(SHARED / "genji.tsv.gz", words=["音"], columns=columns).usages
    found = {(u.document, u.text, u.start, u.end, u.senses[0]) for u in read}
    assert {(u.document, u.text, u.start, u.end, u.senses[0].partition("/")[2]) for u in derived} <= found
