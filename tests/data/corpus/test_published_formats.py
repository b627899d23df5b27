"""Corpora as archives, libraries and corpus tools publish them."""

import zipfile
from pathlib import Path

import pytest

from senseshift.data.readers.corpora import read_corpora
from senseshift.data.readers.dated import read_dated
from tests.data.saving import every_form, refused, sentences, write, write_table

PERIODS = ["1800-1899", "1900-1999"]
TEI_FR = Path(__file__).parents[4] / "shared/data/tei_fr"


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.txt", **settings):
        file = write(tmp_path / name, content)
        return read_corpora(file, file, **settings).periods[0]

    return read


def tei(body, header="", attributes=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"{attributes}>\n<teiHeader><fileDesc><titleStmt><title>Header</title>'
        f'</titleStmt><publicationStmt><date when="2021-04-09"/></publicationStmt><sourceDesc>{header}</sourceDesc>'
        f"</fileDesc></teiHeader>\n<text><front><p>Front</p></front><body>\n{body}</body><back>Back</back></text></TEI>\n"
    )


def dated_words(dataset):
    return [[(one.year, [word for s in one.sentences for word in s]) for one in p.documents()] for p in dataset.periods]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L’amour qu'il d'hier jusqu'à dell'anno", "l' amour qu' il d' hier jusqu' à dell' anno"),
        ("don't miller's o'clock aujourd'hui ma'am", "don't miller's o'clock aujourd'hui ma'am"),
        ('ד״ר ע"י col·legi', "ד״ר ע״י col·legi"),
        ("a\xa0b\u202fc", "a b c"),
        ("              小舟が岸に着いた。", "小舟 が 岸 に 着い た"),
    ],
)
def test_words_are_those_that_a_reader_counts(read, text, words):
    assert sentences(read(text)) == [words]


def test_indented_chinese_is_refused_as_unspaced(read):
    with refused("no spaces"):
        read("        第一章\n        小船停在河边，老人正在补网。\n")


def test_aozoras_additions_are_left_out_of_each_work(read):
    rule = "-" * 50
    work = (
        f"題\n\n{rule}\n【テキスト中に現れる記号について】\n《》：ルビ\n{rule}\n朝の｜川岸《かわぎし》で魚を捕《つか》まえた。"
        "［＃「魚」に傍点］\n\n底本：「全集」\n入力：某\n入力にあたったのは、ボランティアの皆さんです。\n"
    )
    found = sentences(read((work * 2).encode("shift_jis"), encoding="shift_jis"))
    assert found == sentences(read("題\n\n朝の川岸で魚を捕まえた。\n\n" * 2))


def test_gutenbergs_old_header_and_footer_are_left_out(read):
    header = "An Etext for any computer.\n\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n"
    assert sentences(read(f"{header}\nBoats left.\n\nEnd of the Project Gutenberg Etext of Boats\n")) == ["boats left"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boats\tboat\tnn2\nleft\tleft\tvvd\n<eos>\t<eos>\t<eos>\n" * 2, ["boat left"] * 2),
        (
            "<!-- #vrt positional-attributes: word ref lemma/ -->\n<!-- two\nlines -->\n<sentence>\n"
            "Hundar\t1\t|hund|hunde|\n&amp;\t2\t|\nNew\xa0York\t3\t|\n</sentence>\n",
            ["hund & New York"],
        ),
        ("<!-- a comment -->\n<text>\n<sentence>\nVeneet\n.\n</sentence>\n</text>\n", ["Veneet ."]),
    ],
    ids=["ccoha", "korp", "one column"],
)
@every_form
def test_dialects_of_vertical_text(read, text, expected, form):
    assert sentences(read(form(text))) == expected


def test_conllu_keeps_one_work_together_and_its_text_as_written(read):
    rows = [("1-2", "du", "_", "_"), ("1", "de", "de", "_"), ("2", "le", "le", "_")]
    rows += [("3", "pain", "pain", "SpaceAfter=No"), ("4", ".", ".", "_")]
    sentence = "# newdoc id = A\n" + "".join("\t".join([*row[:3], *"______", row[3]]) + "\n" for row in rows) + "\n"
    found = [[(list(s), s.text) for s in document.sentences] for document in read(sentence * 2).documents()]
    assert found == [[(["de", "le", "pain", "."], "du pain.")] * 2]


@pytest.mark.parametrize("header", [["id", "genre", "text"], ["text", "genre"]])
def test_a_tsv_of_prose_is_no_corpus(tmp_path, header):
    cells = {"id": "d1", "genre": "letter", "text": "The cat sat on the mat."}
    file = write_table(tmp_path / "a.tsv", [header, *[[cells[name] for name in header]] * 9])
    with refused("is a table"):
        read_corpora(file, file)


@every_form
def test_tei_gives_its_running_text(read, form):
    body = (
        "<head>Un</head><p>Le <hi>ba</hi>teau<note>Une <hi>note</hi>.</note> gou-\n <lb break='no'/>verne "
        "<choice> <sic>teh</sic> <corr>the</corr> </choice> é<pb/>té<lb/>fin</p>"
        "<sp><speaker>Roi</speaker><l>vers un</l><l>vers deux</l></sp>"
    )
    assert sentences(read(form(tei(body)), "a.xml")) == ["un", "le bateau gouverne the été fin", "vers un vers deux"]


def test_tei_gives_lemmas_where_it_has_them_and_may_stand_beside_plain_text(read, tmp_path):
    body = "<p><w lemma='le'>L'</w><w lemma='eau'>eaux</w> <w lemma=','>,</w> Bleues<pc>.</pc> <w>Fin</w></p>"
    assert sentences(read(tei(body), "a.xml")) == ["le eau bleues", "fin"]
    assert [one.text for one in next(read(tei(body), "a.xml").documents()).sentences] == ["L'eaux , Bleues.", "Fin"]
    plain = write(tmp_path / "b.txt", "Les eaux.")
    with refused("b.txt has no lemmas"):
        read_corpora(tmp_path / "a.xml", plain)
    periods = read_corpora(tmp_path / "a.xml", plain, layer="token").periods
    assert list(map(sentences, periods)) == [["l' eaux bleues", "fin"], ["les eaux"]]


def test_tei_in_its_declared_encoding(read):
    content = '<?xml version="1.0" encoding="ISO-8859-1"?>' + tei("<p>été</p>")
    assert sentences(read(content.encode("latin-1"), "a.xml")) == ["été"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE TEI [<!ENTITY a "b">]>' + tei("<p>&a;</p>"), "entities are not expanded"),
        (tei("<hi>" * 101), "nested deeper"),
        (tei("<p>a & b</p>"), "line 4: faulty XML"),
    ],
)
def test_faulty_tei_is_refused(read, content, message):
    with refused(message):
        read(content, "a.xml")


@pytest.mark.parametrize(
    ("header", "year"),
    [
        ("<bibl type='printSource'><date>1849</date></bibl><bibl type='firstEdition'><date>1856</date></bibl>", 1856),
        ("<bibl><author><date>1801</date></author><date when='1870-03'>Lent</date></bibl><date>1880</date>", 1870),
        ("<bibl type='digitalSource'><date>1999</date></bibl>", 1820),
        ("<bibl><date notBefore='1800' notAfter='1950'/></bibl>", 1820),
    ],
)
def test_tei_is_dated_by_the_work_and_else_by_its_name(tmp_path, header, year):
    write(tmp_path / "1820.xml", tei("<p>old</p>", header))
    write(tmp_path / "b.xml", tei("<p>new</p>", "<date>1950</date>"))
    assert dated_words(read_dated(tmp_path, PERIODS)) == [[(year, ["old"])], [(1950, ["new"])]]


def test_one_file_of_dated_texts_is_cut_by_their_dates(tmp_path):
    works = (tei(f"<p>w{year}</p>", f"<date>{year}</date>") for year in (1950, 1850, 1700))
    texts = [f'<article date="{date}">\n<s>\nw{date[:4]}\n</s>\n</article>\n' for date in ("19500301", "1850", "?")]
    for file in (
        write(tmp_path / "all.xml", f"<teiCorpus>{''.join(works)}</teiCorpus>"),
        write(tmp_path / "all.vrt", "".join(texts)),
    ):
        dataset = read_dated(file, PERIODS)
        assert dated_words(dataset) == [[(1850, ["w1850"])], [(1950, ["w1950"])]]
        assert "1 of 3 documents" in dataset.notes[-1]


@pytest.mark.parametrize("kind", ["tsv", "csv", "xlsx"])
def test_a_table_dates_files_and_overrules_their_names(tmp_path, kind):
    write(tmp_path / "texts/a_1999.txt.gz", "Old.")
    write(tmp_path / "texts/sub/b.txt", "New.")
    write(tmp_path / "texts/c_1960.txt", "Newer.")
    rows = [["Filename", "Year"], ["a_1999", 1850], ["texts\\sub\\b.txt", "1950-03-01"], ["c_1960.txt", "NA"]]
    table = write_table(tmp_path / f"texts/meta.{kind}", rows)
    dataset = read_dated(tmp_path / "texts", PERIODS, metadata=table)
    assert dated_words(dataset) == [[(1850, ["old"])], [(1960, ["newer"]), (1950, ["new"])]]
    assert "no date for c_1960.txt" in dataset.notes[-1]
    with refused("already has another year"):
        read_dated(tmp_path / "texts", PERIODS, metadata=write_table(table, [*rows, ["a_1999", 1851]]))


def test_a_table_of_file_names_is_not_taken_for_texts(tmp_path):
    table = write_table(tmp_path / "meta.tsv", [["filename", "year"], ["a.txt", 1850], ["b.txt", 1950]])
    with refused("dataset.metadata"):
        read_dated(table, PERIODS, columns={"text": "filename"})


def test_a_zip_is_read_as_its_folder(tmp_path, workspace):
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        for name in ("texts/1850_é.txt", "texts/1950.txt", "__MACOSX/texts/._1950.txt"):
            archive.writestr(name, write(tmp_path / name, f"Text {name[6:10]}.").read_bytes())
    zipped, folder = (read_dated(tmp_path / name, PERIODS, cache=workspace.cache) for name in ("texts.zip", "texts"))
    assert dated_words(zipped) == [[(1850, ["text", "1850"])], [(1950, ["text", "1950"])]]
    assert zipped.digest == folder.digest
    with refused("cannot be unpacked"):
        read_dated(write(tmp_path / "cut.zip", b"PK\x03\x04"), PERIODS, cache=workspace.cache)


@pytest.mark.skipif(not TEI_FR.exists(), reason="needs real data")
def test_eltec_novels_give_their_plain_texts_words_and_their_tables_years():
    def read(folder, **settings):
        [documents] = dated_words(read_dated(TEI_FR / folder, None, **settings))
        return [year for year, _ in documents], [len(words) for _, words in documents]

    years, sizes = read("plain", metadata=TEI_FR / "ELTeC-fra_metadata.tsv")
    assert read("level1") == (years, pytest.approx(sizes, rel=0.02))
    assert read("level2") == (years[:2], pytest.approx(sizes[:2], rel=0.02))
