"""A corpus from Python, and the one index under all of its periods."""

import subprocess
import sys
from dataclasses import replace

import pytest

from senseshift import Corpus
from senseshift.cache import Cache
from senseshift.corpus.concordance import COLUMNS, concordance_of
from senseshift.corpus.selecting import index_periods
from senseshift.data.corpus import sentences
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.io import text
from senseshift.data.readers.corpora import read_corpora
from senseshift.data.readers.dated import read_dated
from tests.data.saving import refused, write, write_table

BOOKS = {
    "1820_a.txt": "Der Zug der Vögel. Ihre Züge.",
    "1850_b.txt": "Ein Zug Soldaten.",
    "1880_c.txt": "Der letzte Zug hält. Kein Zug fährt.",
    "1910_d.txt": "Die Züge rollen.",
}
TEI = """<TEI><teiHeader><fileDesc><titleStmt>{}</titleStmt>
<sourceDesc><bibl><author>An editor</author><date>1850</date></bibl></sourceDesc></fileDesc></teiHeader>
<text><p>Ein Zug.</p></text></TEI>"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_books(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in BOOKS.items():
        write(tmp_path / "novels" / name, content)


@pytest.fixture
def periods_of(tmp_path):
    """Opens periods as the commands do, with their default cache."""
    cache = Cache(tmp_path / ".senseshift_cache")

    def periods_of(name, periods, **settings):
        return index_periods(read_dated(tmp_path / name, periods, cache=cache, **settings).periods, cache)

    return periods_of


def test_documents_have_every_column_of_their_metadata(tmp_path):
    rows = [
        ["filename", "Author-Name", "Title", "year", "gender", "tokens"],
        ["1820_a", "Droste", "Vögel", "1821", "F", "many"],
        ["1880_c", "Fontane", "", "1880", "#N/A", "few"],
    ]
    write_table(tmp_path / "books.tsv", rows)
    documents = Corpus("novels", metadata="books.tsv").documents.astype(object)
    assert documents.where(documents.notna(), None).to_dict("list") == {
        "id": list(BOOKS),
        "name": list(BOOKS),
        "year": [1821, 1850, 1880, 1910],
        "author": ["Droste", None, "Fontane", None],
        "title": ["Vögel", None, None, None],
        "file": list(BOOKS),
        "filename": ["1820_a", None, "1880_c", None],
        "gender": ["F", None, "#N/A", None],
        "listed_tokens": ["many", None, "few", None],
        "work": ["Droste, Vögel (1821)", *list(BOOKS)[1:]],
        "unit": ["Droste, Vögel (1821)", *list(BOOKS)[1:]],
        "copy_of": [None] * 4,
        "first_token": [0, 6, 9, 16],
        "tokens": [6, 3, 7, 3],
    }


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("<title>Effi\n Briest</title><author>Fontane <idno>7</idno></author>", ["Fontane", "Effi Briest"]),
        (
            "<title type='sub'>Roman</title><title type='main'>Effi</title><author>A</author>"
            "<author><persName><forename>Theodor</forename><surname>Fontane</surname></persName></author>",
            ["A; Fontane, Theodor", "Effi"],
        ),
    ],
)
def test_tei_gives_author_and_title_unless_the_metadata_does(tmp_path, statement, expected):
    write(tmp_path / "tei" / "a.xml", TEI.format(statement))
    assert Corpus("tei").documents.loc[0, ["author", "title", "year"]].tolist() == [*expected, 1850]
    write_table(tmp_path / "books.csv", [["file", "year", "author", "title"], ["a", 1895, "Listed", ""]])
    assert Corpus("tei", "books.csv").documents.loc[0, ["author", "title"]].tolist() == ["Listed", expected[1]]


def test_the_rows_of_a_table_are_documents_with_its_other_columns(tmp_path):
    rows = [["year", "title", "text", "genre"], [1850, "A", "Ein Zug.", "news"], [1850, "A", "Kein Zug.", "verse"]]
    corpus = Corpus(write_table(tmp_path / "texts.csv", rows))
    assert corpus.documents[["id", "title", "genre"]].values.tolist() == [
        ["1850 A", "A", "news"],
        ["1850 A~2", "A", "verse"],
    ]
    assert "text" not in corpus.documents
    assert corpus.uses("zug")["id"].tolist() == ["zug:1850 A:2", "zug:1850 A~2:2"]


def test_forms_are_one_word_in_the_order_of_the_corpus():
    corpus = Corpus("novels")
    uses = corpus.uses("Zug|züge|zug soldaten")
    assert list(uses)[: len(COLUMNS) + 2] == [*COLUMNS, "author", "title"]
    assert set(uses["lemma"]) == {"zug"}
    assert uses["target"].tolist() == ["Zug", "Züge", "Zug Soldaten", "Zug", "Zug", "Züge"]
    assert uses.loc[1, ["id", "left", "year"]].tolist() == ["zug:1820_a.txt:6", "Ihre ", 1820]
    assert corpus.uses("eisenbahn").shape == (0, len(COLUMNS) + 2)


def test_a_word_that_has_a_bar_is_found_as_it_is(tmp_path):
    corpus = Corpus(write(tmp_path / "1850.txt", "a b a|b\n"), format="tokenised")
    assert corpus.uses("a|b")["target"].tolist() == ["a|b"]


def test_faulty_arguments_are_named():
    with refused("layer='lemmas' is not valid", "'token' or 'lemma'"):
        Corpus("novels", layer="lemmas")
    with refused("novel does not exist", "novels"):
        Corpus("novel")
    with refused("'zug|' has an empty form"):
        Corpus("novels").uses("zug|")


def test_it_needs_no_runner_and_the_package_alone_needs_no_pandas():
    program = (
        "import sys, senseshift\n"
        "assert 'pandas' not in sys.modules\n"
        "print(len(senseshift.Corpus('novels').uses('zug')), {'hydra', 'mlflow', 'omegaconf'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "4 set()"


def test_an_id_does_not_change_with_the_periods(periods_of):
    every = Corpus("novels").uses("zug").set_index("id")["left"].to_dict()
    for periods in (["1800-1849", "1850-1899"], ["1850", "1851-1999"]):
        uses = concordance_of(periods_of("novels", periods), ["zug"], None, 1).set_index("id")["left"].to_dict()
        assert len(uses) >= 3
        assert uses.items() <= every.items()


def test_two_corpora_with_files_of_one_name_have_different_ids(tmp_path, workspace):
    old, new = (write(tmp_path / period / "a.txt", "Ein Zug.") for period in ("old", "new"))
    periods = index_periods(read_corpora(old, new).periods, workspace.cache)
    assert concordance_of(periods, ["zug"], None, 1)["id"].tolist() == ["zug:a.txt:2", "zug:a.txt~2:2"]


@pytest.mark.parametrize("kind", ["novels", "texts.csv", "texts.vrt"])
def test_other_periods_and_targets_read_no_text_again(tmp_path, periods_of, monkeypatch, kind):
    write_table(tmp_path / "texts.csv", [["year", "text"], *([name[:4], content] for name, content in BOOKS.items())])
    vertical = {name[:4]: "".join(f"{w}\tN\t{w.lower()}\n" for w in book.split()) for name, book in BOOKS.items()}
    write(tmp_path / "texts.vrt", "".join(f"<text year='{year}'>\n{w}</text>\n" for year, w in vertical.items()))
    periods_of(kind, ["1820", "1850"], targets=["vögel"])

    # All text is decoded through this, so from here on reading any would fail.
    monkeypatch.setattr(text.webencodings, "IncrementalDecoder", None)
    with pytest.raises(TypeError):
        text.read_sample(tmp_path / "texts.csv", "utf-8")
    later = periods_of(kind, ["1800-1859", "1860-1999"], targets=["zug"])
    assert [len(period.uses(["zug"], None, 1)) for period in later] == [2, 2]
    assert Corpus(kind).documents["year"].tolist() == [1820, 1850, 1880, 1910]


def test_edited_metadata_needs_no_new_reading_but_an_edited_text_does(tmp_path, capsys):
    for year in (1700, 1701):
        capsys.readouterr()
        write_table(tmp_path / "books.tsv", [["file", "year"], ["1820_a", year]])
        assert Corpus("novels", "books.tsv").documents["year"][0] == year
    assert "Reading" not in "".join(capsys.readouterr())
    write(tmp_path / "novels" / "1850_b.txt", "Nichts.")
    assert len(Corpus("novels").uses("zug")) == 3
    assert "Reading" in "".join(capsys.readouterr())


def test_a_selected_period_equals_its_files_indexed_alone(tmp_path, periods_of, workspace):
    write(tmp_path / "novels" / "1830_x.txt", "Left out: govern-\nment and well-\nknown. Wellknown, wellknown.")
    write(tmp_path / "novels" / "1885_y.txt", "A well-\nknown govern-\nment. Well-known.")
    selected = periods_of("novels", ["1820", "1880-1899"], wrapped=True)
    layout = sentences.Layout("raw", lowercase=True, wrapped=True)
    groups = [["1820_a.txt"], ["1880_c.txt", "1885_y.txt"]]
    alone = [FileCorpus("alone", {name: tmp_path / "novels" / name for name in names}, layout) for names in groups]
    for one, other in zip(selected, index_periods(alone, workspace.cache), strict=True):
        assert (one.words, one.digest) == (other.words, other.digest)
        assert one.uses(one.words, None, 1) == [
            replace(use, year=int(use.document[:4])) for use in other.uses(one.words, None, 1)
        ]
    assert selected[1].frequencies["well-known"] == 2


@pytest.mark.parametrize(
    ("name", "content"), [("2000.pdf", b"%PDF"), ("2000.txt", b"Wort. " * 200_000 + b"\xff")], ids=["start", "end"]
)
def test_an_unreadable_file_matters_only_to_its_period(tmp_path, periods_of, name, content):
    write(tmp_path / "novels" / name, content)
    assert [len(period.documents) for period in periods_of("novels", ["1800-1899", "1900-1999"])] == [3, 1]
    with refused(name):
        periods_of("novels", ["1800-1899", "1900-2000"])


def test_a_corpus_takes_a_selection_and_spellings(tmp_path):
    for name, content in {"a": "Ein Thier.", "b": "Ein Tier.", "c": "Kein Tier."}.items():
        write(tmp_path / f"animals/{name}.txt", content)
    books = write(tmp_path / "books.csv", "file,year,gender\na,1850,F\nb,1900,F\nc,1900,M\n")
    spelling = write(tmp_path / "spelling.csv", "variant,standard\nThier,Tier\n")
    corpus = Corpus(tmp_path / "animals", books, where={"gender": "F"}, spelling=spelling)
    assert corpus.uses("ti*")["target"].tolist() == ["Thier", "Tier"]
