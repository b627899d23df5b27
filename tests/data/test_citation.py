import pytest

from senseshift.cache import Cache
from senseshift.corpus.selecting import index_periods
from senseshift.data.citation import cite
from senseshift.data.readers.dated import read_dated


@pytest.mark.parametrize(
    ("known", "citation"),
    [
        (("Fontane", "Effi Briest", "a.xml", 1895, 212), "Fontane, Effi Briest (1895), line 212"),
        (("Fontane", None, "a.xml", None, None), "Fontane, a.xml"),
        ((None, None, "Homer", -700, None), "Homer (700 BCE)"),
        ((None, None, None, 0, 3), "0, line 3"),
        ((None, None, None, None, None), ""),
    ],
)
def test_a_citation_names_what_is_known(known, citation):
    assert cite(*known) == citation


def test_a_use_is_cited_by_the_metadata_of_its_document(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("Es war Abend.\n\nDer Zug kam.\n")
    (tmp_path / "books.tsv").write_text("file\tdate\tauthor\ttitle\na.txt\t1895\tFontane\tEffi Briest\n")
    dataset = read_dated(tmp_path / "texts", None, metadata=tmp_path / "books.tsv")
    [index] = index_periods(dataset.periods, Cache(tmp_path / "cache"))
    [use] = index.uses(["zug"], None, seed=0)
    assert use.citation == "Fontane, Effi Briest (1895), line 3"
