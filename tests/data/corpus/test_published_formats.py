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
        ("Lʼamour dʼhier, donʼt пʼять", "l' amour d' hier don't п'ять"),
        ("a\xa0b\u202fc", "a b c"),
        ("              小舟が岸に着いた。", "小舟 が 岸 に 着い た"),
    ],
)
def test_words_are_those_that_a_reader_counts(read, text, words):
    assert sentences(read(text)) == [words]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pre-\nand post-war, Ein-\nund Ausgang", ["pre and post-war ein und ausgang"]),
        (
            "two-\nor three-fold, a thous-\nand men, the govern-\nor said",
            ["two or three-fold a thousand men the governor said"],
        ),
        ("the govern-\n\n\nment", ["the government"]),
        ("and so-\n\nNext one\n\nor two", ["and so", "next one", "or two"]),
    ],
)
def test_a_hyphen_at_a_lines_end_joins_only_the_halves_of_a_word(read, text, words):
    assert sentences(read(text, wrapped=True)) == words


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
            "<!-- #vrt positional-attributes: word ref lemma/ -->\n<sentence>\n<!-- three\nshort\nlines -->\n"
            "Hundar\t1\t|hund|hunde|\n&amp;\t2\t|\nNew\xa0York\t3\t|\n</sentence>\n",
            ["hund & New York"],
        ),
        ("<!-- a comment -->\n<text>\n<sentence>\nVeneet\n.\n</sentence>\n</text>\n", ["Veneet ."]),
        ("<!--\tSYM\t<!--\nBoats\tN\tboat\n-->\tSYM\t-->\nships\tN\tship\n", ["<!-- boat --> ship"]),
        ("<text>\n  <!-- a comment -->\n  <s>\n    Veneet\n  </s>\n\t<s>\n    on\n\t</s>\n</text>\n", ["Veneet", "on"]),
    ],
    ids=["ccoha", "korp", "one column", "no comment", "indented"],
)
@every_form
def test_dialects_of_vertical_text(read, text, expected, form):
    assert sentences(read(form(text))) == expected


@pytest.mark.parametrize("later", ["", "<!-- closed -->\n"])
def test_a_comment_that_is_never_closed_is_refused(read, later):
    with refused("line 2: a comment is never closed"):
        sentences(read(f"Boats\tN\tboat\n<!-- open\nships\tN\tship\n{later}", format="vertical"))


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
        "<choice> <sic>teh</sic> <corr>the</corr> </choice> é<pb break='no'/>té<lb/>fin</p>"
        "<sp><speaker>Roi</speaker><l>vers un</l><l>vers deux</l></sp>"
    )
    assert sentences(read(form(tei(body)), "a.xml")) == ["un", "le bateau gouverne the été fin", "vers un vers deux"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<app><rdg>one</rdg><rdg>two</rdg></app> <choice><sic>teh</sic><orig>ye</orig></choice>", "one teh"),
        ("a <app><rdg><w>one</w></rdg><wit>A</wit><lem><w>two</w></lem><rdg>three</rdg></app> b", "a two b"),
        (
            "<app><rdgGrp> <rdg><choice><sic>teh</sic><corr>the</corr></choice></rdg> </rdgGrp><rdg>a</rdg></app>y",
            "they",
        ),
        ("a <app><rdg><p>one</p><p>two</p></rdg><lem>b</lem></app> c", "a b c"),
        ("a <anchor/>b<app from='#x'><rdg>c</rdg></app>", "a b"),
    ],
)
def test_of_several_readings_the_edited_one_counts_or_else_the_first(read, body, words):
    assert sentences(read(tei(f"<p>{body}</p>"), "a.xml")) == [words]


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
        (tei("<p>&zorp;</p>"), "line 4: faulty XML, undefined entity"),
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
        ("<bibl><date>1870</date><note><date>1801</date></note></bibl>", 1870),
        ("<listEvent><event><date>1801</date></event></listEvent><date type='accessed' when='1999'/>", 1820),
        ("<bibl><date>1850-51</date></bibl><date>n.d.</date>", 1850),
        ("<origDate notBefore='1830' notAfter='1880'/><bibl><date>1950</date></bibl>", None),
    ],
)
def test_tei_is_dated_by_the_work_and_else_by_its_name(tmp_path, header, year):
    write(tmp_path / "1820.xml", tei("<p>old</p>", header))
    write(tmp_path / "b.xml", tei("<p>new</p>", "<date>1950</date>"))
    assert dated_words(read_dated(tmp_path, PERIODS)) == [[(year, ["old"])], [(1950, ["new"])]]


@pytest.mark.parametrize(
    ("content", "date"),
    [
        (tei("<p>a</p>", "<origDate notBefore='1700' notAfter='1850'/><date>1890</date>"), "1700 to 1850"),
        ('<text date="3/4/50">\n<s>\na\n</s>\n</text>\n', "3/4/50"),
    ],
    ids=["tei", "vertical"],
)
def test_an_unclear_date_does_not_fall_to_another(tmp_path, content, date):
    file = write(tmp_path / "export_1999.xml", content)
    assert dated_words(read_dated(file, None)) == [[(None, ["a"])]]
    with refused(f"has the date '{date}'"):
        read_dated(file, PERIODS)


def test_a_tei_corpus_dates_those_of_its_works_that_have_no_date(tmp_path):
    header = "<teiHeader><profileDesc><creation><date>1850</date></creation></profileDesc></teiHeader>"
    works = tei("<p>new</p>", "<date>1950</date>") + tei("<p>old</p>")
    file = write(tmp_path / "all.xml", f"<teiCorpus>{header}{works}</teiCorpus>")
    assert dated_words(read_dated(file, PERIODS)) == [[(1850, ["old"])], [(1950, ["new"])]]


def test_only_a_vertical_documents_own_date_counts(tmp_path):
    texts = {
        'year="1850-1851"': '<s>\na\n<due date="1950">\nb\n</due>\n</s>\n<time date="1950">\nc\n</time>',
        'date="3/4/50"': "d",
        'year="0" date="0000-00-00"': "e",
        'id="f"': "f",
    }
    content = "".join(f"<text {date}>\n{text}\n</text>\n" for date, text in texts.items())
    dataset = read_dated(write(tmp_path / "1960.vrt", f'<corpus date="1999">\n{content}</corpus>\n'), PERIODS)
    assert dated_words(dataset) == [[(1850, ["a", "b", "c"])], [(1960, ["e"]), (1960, ["f"])]]
    assert "1 of 4 documents have no single year and are left out, such as that dated '3/4/50'" in dataset.notes[-1]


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


def test_a_table_with_two_dates_says_which_was_taken(tmp_path):
    write(tmp_path / "a.txt", "A.")
    table = write_table(tmp_path / "meta.csv", [["file", "date", "first-edition"], ["a", 1950, 1850]])
    assert "first edition differs for a.txt" in read_dated(tmp_path, None, metadata=table).notes[-1]
    chosen = read_dated(tmp_path, None, metadata=table, columns={"date": "first-edition"})
    assert dated_words(chosen) == [[(1850, ["a"])]]
    assert "first edition" not in chosen.notes[-1]


def test_a_zips_one_folder_may_be_its_year(tmp_path, workspace):
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        archive.writestr("1850/a.txt", "Old.")
    assert dated_words(read_dated(tmp_path / "texts.zip", None, cache=workspace.cache)) == [[(1850, ["old"])]]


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


def test_conllu_sentences_under_one_id_are_one_document_wherever_they_stand(read):
    content = "".join(f"# newdoc id = {id}\n1\t{id}{n}\t_" + "\t_" * 7 + "\n\n" for n, id in enumerate("abacbdd"))
    found = [(one.name, [word for s in one.sentences for word in s]) for one in read(content).documents()]
    assert found == [("a", ["a0", "a2"]), ("b", ["b1", "b4"]), ("c", ["c3"]), ("d", ["d5", "d6"])]


@every_form
def test_the_id_before_each_speech_is_no_text(tmp_path, form):
    content = (
        "House_1990-02-03.u1\tThe boat is late again. [[Laughter]]\nHouse_1990-02-03.u2\tI thank the old member.\n"
    )
    dataset = read_dated(write(tmp_path / "1990.txt", form(content)), None)
    assert sentences(dataset.periods[0]) == ["the boat is late again", "i thank the old member"]
    assert "The id before the tab" in dataset.notes[-1]


@pytest.mark.parametrize(("name", "encoding"), [("明治/1890_日記.txt", "cp932"), ("Größe/1890_Müller.txt", "cp437")])
def test_a_zips_names_may_be_in_the_code_page_of_windows(tmp_path, workspace, name, encoding):
    stand_in = "x" * len(name.encode(encoding))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(stand_in, "Old.")
        archive.writestr("z.txt", "New.")
    file = write(
        tmp_path / "a.zip", (tmp_path / "a.zip").read_bytes().replace(stand_in.encode(), name.encode(encoding))
    )
    assert name in read_dated(file, None, cache=workspace.cache).periods[0].corpus.files


def test_a_zip_with_two_files_of_one_name_is_refused(tmp_path, workspace):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("1850.txt", "Old.")
        archive.writestr("1850.txt", "New.")
    with refused("two different files called 1850.txt"):
        read_dated(tmp_path / "a.zip", None, cache=workspace.cache)
