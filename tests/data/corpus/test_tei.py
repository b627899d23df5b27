"""TEI as the large collections write it. Every file here is made up."""

import random
from unittest import mock

import pytest

from senseshift.corpus.selecting import index_periods
from senseshift.data.corpus.tei import read_tei, reader
from senseshift.data.corpus.tei.running_text import RunningText
from senseshift.data.io.xml import XmlReader
from senseshift.data.readers.corpora import read_corpora
from senseshift.data.readers.dated import read_dated
from senseshift.fingerprint import fingerprint
from tests.data.saving import marked, names, refused, sentences, write

XINCLUDE = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{}"/>'
LOST = '<gap reason="illegible" extent="1 letter">\n <desc>•</desc>\n</gap>'
EDITION = "<biblStruct><monogr><editor>Quill</editor><imprint><date>1922</date></imprint></monogr></biblStruct>"


def tei(body="<p>reed</p>", source="", file="", profile="", stand_off="", doctype=""):
    return (
        f'{doctype}<TEI xmlns="http://www.tei-c.org/ns/1.0" xmlns:me="http://www.menota.org/ns/1.0"><teiHeader>'
        f'<fileDesc>{file}<publicationStmt><date when="2021"/></publicationStmt><sourceDesc>{source}</sourceDesc>'
        f"</fileDesc>{profile}</teiHeader>{stand_off}<text><body>\n{body}</body></text></TEI>"
    )


def events(**years):
    listed = "".join(f'<event type="{kind}" when="{year}"><desc/></event>' for kind, year in years.items())
    return f"<standOff><listEvent>{listed}</listEvent></standOff>"


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        return read_dated(write(tmp_path / "a.xml", content), None, **settings)

    return read


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (f"the h{LOST}art, {LOST}art and ar{LOST}, but {LOST} art", "the h•art •art and ar• but art"),
        ('bo<gap unit="chars" quantity="2"/>s and o<gap/>r', "bo••s and o•r"),
        ('one<gap extent="2 words"><desc>〈◊〉</desc></gap>two<gap reason="lost"/> three', "one two three"),
        ('ri<g ref="char:EOLhyphen"/>\n <pb n="2"/>ver cha<g ref="char:cmbAbbrStroke">\u0304</g>ge', "river chāge"),
        ('at<expan>\n <am>\n <g ref="char:abque"/>\n </am>\n <ex>que</ex>\n </expan>', "atque"),
        ("eu<expan><am>~</am><ex>er</ex></expan>", "euer"),
        ("et <abbr><expan><ex>Titus</ex></expan>T.</abbr> Rufus", "et titus rufus"),
        ("<expan><abbr>T.</abbr><ex>itus</ex></expan> <expan><abbr>T.</abbr><ex>Titus</ex></expan>", "titus titus"),
        ('<abbr expan="Titus">T.</abbr> <abbr>cos</abbr>', "titus cos"),
        ("<l>the wil-</l><l>low bends</l>low", "the willow bends low"),
        (
            "<quote>one</quote><cit><quote>two</quote><bibl>Poet</bibl></cit><addrLine>a</addrLine><addrLine>b</addrLine>",
            "one two poet a b",
        ),
        ('its end<pb n="2"/>came<cb/>soon', "its end came soon"),
        ("one <pb/>two<pb/> three <pb/> wil<pb/>low", "one two three willow"),
        (
            'reed<ref type="noteAnchor" target="#n">1</ref> and<note>n</note>rush, <ref type="note">see there</ref>',
            "reed and rush see there",
        ),
        (
            "a <subst><del>wet</del> <add>dry</add></subst> <surplus>dry</surplus> day <metamark>tr.</metamark>",
            "a dry day",
        ),
        (
            'the <restore><del>old</del></restore> <delSpan spanTo="#x"/>grey <hi>lame</hi> <anchor xml:id="x"/>mare',
            "the old mare",
        ),
        (
            "a <binaryObject>R0lGOD</binaryObject><formula>\\pi</formula><interp>x</interp><span from='#a'>x</span> b",
            "a b",
        ),
        ("Ve<hi>r</hi>-<lb/>\n<fw>Kopf</fw><lb/>\n<pb/>\nſoͤhnung Herꝛ", "versöhnung herr"),
    ],
)
def test_words_are_those_on_the_page(read, body, words):
    assert sentences(read(tei(f"<p>{body}</p>")).periods[0]) == [words]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<w join="no">The</w><w>dog</w><pc>,</pc><w join="right">barks</w>\n<pc>.</pc>', "The dog, barks."),
        ('<w join="right">gon</w><w>na</w> <w>go</w> <pc join="left">!</pc>', "gonna go!"),
        ("<w>ἦλθε</w><w>ὁ</w><w>ἀνήρ</w>", "ἦλθε ὁ ἀνήρ"),
        ('one <gap extent="3 lines"/> two', "one […] two"),
    ],
)
def test_evidence_has_the_spaces_and_gaps_that_the_tags_stand_for(read, body, text):
    document = next(read(tei(f"<p>{body}</p>")).periods[0].documents())
    assert [sentence.text for sentence in document.sentences] == [text]


def test_a_bullet_in_plain_text_is_no_letter(tmp_path):
    assert sentences(read_dated(write(tmp_path / "a.txt", "•reed•rush"), None).periods[0]) == ["reed rush"]


def test_a_contraction_has_the_lemmas_of_its_words(read, workspace):
    contraction = '<w>al<w norm="a" lemma="a"/><w norm="el" lemma="el"/></w>'
    content = tei(f'<u><seg xml:id="a"><w lemma="ir">voy</w> {contraction}</seg><seg xml:id="b">río</seg></u>')
    assert sentences(read(content, layer="token").periods[0]) == ["voy al", "río"]
    assert sentences(read(content).periods[0]) == ["ir a el", "río"]
    [index] = index_periods(read(content).periods, workspace.cache)
    assert marked(index.uses(["a", "el"], None, 0)) == ["voy [al]"] * 2


@pytest.mark.parametrize("around", ["{}", "<choice>\n{}\n</choice>"])
def test_of_menotas_levels_the_most_edited_counts(read, around):
    levels = [
        "<me:facs>&vins;a&trot;n</me:facs> <me:dipl>uatn</me:dipl> <me:norm>va<lb/>tn<lb/></me:norm>",
        "<me:facs>h&oogon;<am>&er;</am></me:facs> <me:dipl>h&oogon;<ex>r</ex></me:dipl> <me:norm/>",
    ]
    body = "".join(f'<w lemma="&thorn;&oslashacute;">{around.format(one)}</w>\n' for one in levels)
    doctype = "<!DOCTYPE TEI [<!ENTITY % list SYSTEM 'list.txt'> %list; ]>"
    content = tei(f"<p>{body}</p>", doctype=doctype)
    assert sentences(read(content, layer="token").periods[0]) == ["vatn hǫr"]
    assert sentences(read(content).periods[0]) == ["þǿ þǿ"]


def test_entities_are_resolved_from_the_file_and_the_standards_alone(read, tmp_path):
    write(tmp_path / "extra.dtd", '<!ENTITY odd "secret">')
    declared = "".join(f'<!ENTITY unused{n} "x"> <!-- it\'s [unused] -->\n' for n in range(9000))
    doctype = (
        f'<!DOCTYPE TEI SYSTEM "extra.dtd" [{declared}<!ENTITY ed "the <hi>&who;</hi>"><!ENTITY who "ma&icirc;tre">]>'
    )
    dataset = read(tei("<p>caf&eacute;&mdash;&ed; r&odd;d &amp;</p>", doctype=doctype))
    document = next(dataset.periods[0].documents())
    assert [(one.text, one.line) for one in document.sentences] == [("café—the maître r•d &", 9002)]
    assert any("only its DTD defines: odd" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        ('<!ENTITY e0 SYSTEM "chapter.xml">', "undefined entity"),
        ('<!ENTITY e0 "&e0;">', "holds itself"),
        ("".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(9)) + '<!ENTITY e9 "ha">', "past the limit"),
    ],
)
def test_an_entity_that_is_a_file_or_never_ends_is_refused(read, declarations, message):
    with refused(message):
        read(tei("<p>&e0;</p>", doctype=f"<!DOCTYPE TEI [{declarations}]>"))


def test_a_deletion_that_never_ends_is_refused(read):
    with refused("<delSpan> ends at #x"):
        read(tei('<p>a <delSpan spanTo="#x"/>b</p>'))


def test_one_long_block_gives_what_short_ones_do(tmp_path):
    words = [f'<w lemma="l{n}">w{n}</w><lb/>\n' for n in range(20_000)]
    long = write(tmp_path / "long.xml", tei(f"<ab>{''.join(words)}</ab>"))
    [(_, (_, text, marked))] = read_tei(long, "utf-8", "")
    assert [(text[start:end], lemma) for start, end, lemma in marked] == [(f"w{n}", f"l{n}") for n in range(20_000)]


@pytest.mark.parametrize(
    ("parts", "year", "element"),
    [
        ({"source": EDITION, "stand_off": events(print=1611, premiere=1609, written=1602)}, 1609, "event[premiere]"),
        ({"stand_off": events(print=1850, written=1780)}, 1780, "standOff/listEvent/event[written]"),
        ({"stand_off": events(premiere="-0458")}, -458, "event[premiere]"),
        (
            {
                "source": '<bibl type="digitalSource">'
                '<bibl type="originalSource"><date type="print" when="1772"/></bibl></bibl>'
            },
            1772,
            "date[print]",
        ),
        (
            {
                "file": "<editionStmt><edition><date>1561</date></edition></editionStmt>",
                "source": "<date>M.D.LXI.</date>",
            },
            1561,
            "editionStmt/edition/date",
        ),
        (
            {
                "file": "<editionStmt><edition><date>2017</date></edition></editionStmt>",
                "source": "<date>1543 [i.e. 1643]</date>",
            },
            1643,
            "sourceDesc/date",
        ),
        (
            {"source": "<bibl><respStmt><name>Poet (<date>1608</date>)</name></respStmt><date>1667</date></bibl>"},
            1667,
            "bibl/date",
        ),
        ({"source": '<bibl><date notBefore-iso="1600" notAfter-iso="1605"/></bibl>'}, 1600, "bibl/date"),
        (
            {"source": EDITION, "profile": "<profileDesc><creation><date>1600</date></creation></profileDesc>"},
            1600,
            "creation/date",
        ),
        ({"source": "<biblFull><editor>Quill</editor><date>1843</date></biblFull><msDesc/>"}, 1843, "biblFull/date"),
        ({"source": "<bibl><editor role='translator'>Quill</editor><date>1843</date></bibl>"}, 1843, "bibl/date"),
        (
            {
                "source": "<msDesc><physDesc><date>1200</date></physDesc>"
                "<history><origin><origDate>c. 1300</origDate></origin></history></msDesc>"
            },
            1300,
            "origin/origDate",
        ),
        (
            {
                "source": '<bibl><date from="2015" to="2022"/></bibl>',
                "profile": '<profileDesc><setting><date when="2019-05-24"/></setting></profileDesc>',
            },
            2019,
            "setting/date",
        ),
    ],
)
def test_a_text_is_dated_by_the_work_and_the_notes_say_by_which_element(read, parts, year, element):
    dataset = read(tei(**parts))
    assert [document.year for document in dataset.periods[0].documents()] == [year]
    assert f"{element} for 1 (a.xml: {year})" in dataset.notes[-1]


@pytest.mark.parametrize(
    "parts",
    [
        {"source": EDITION},
        {"source": EDITION, "profile": "<profileDesc><creation><date>2004</date></creation></profileDesc>"},
        {"source": "<bibl><date>1922</date></bibl>", "profile": '<encodingDesc><refsDecl n="CTS"/></encodingDesc>'},
        {"source": "<bibl><date>1922</date></bibl>", "profile": '<profileDesc><language ident="grc"/></profileDesc>'},
        {"source": '<bibl type="digitalSource"><bibl type="originalSource"><date>1922</date></bibl></bibl>'},
        {"source": "<biblFull><availability><licence/></availability><date>April, 2015</date></biblFull>"},
    ],
)
def test_the_date_of_a_modern_edition_is_no_date_of_the_text(tmp_path, parts):
    file = write(tmp_path / "tlg0085.tlg1902.perseus-grc2.xml", tei(**parts))
    dataset = read_dated(file, None)
    assert [document.year for document in dataset.periods[0].documents()] == [None]
    assert "modern edition's date is no date of the text" in dataset.notes[-1]
    with refused("only the date of a modern edition", "dataset.metadata"):
        read_dated(file, ["0-2100"])
    named = read_dated(file.rename(tmp_path / "-0472_play.xml"), ["-500--1"])
    assert [document.year for document in named.periods[0].documents()] == [-472]


def test_included_texts_are_read_once_and_are_part_of_the_corpus(tmp_path):
    write(tmp_path / "people.xml", "<listPerson/>")
    write(tmp_path / "parts/a.xml", tei("<p>old</p>", "<date>1850</date>"))
    write(tmp_path / "parts/b.xml", tei(f"<p>new</p>{XINCLUDE.format('chapter.xml')}", "<date>1950</date>"))
    chapter = write(tmp_path / "parts/chapter.xml", "<div><p>more</p></div>")
    listed = XINCLUDE.format("parts/a.xml") + XINCLUDE.format("parts/b.xml")
    root = write(
        tmp_path / "root.xml", f"<teiCorpus><teiHeader>{XINCLUDE.format('people.xml')}</teiHeader>{listed}</teiCorpus>"
    )
    for path in (root, tmp_path):
        assert list(map(sentences, read_dated(path, ["1800-1899", "1900-1999"]).periods)) == [["old"], ["new", "more"]]
    assert names(read_corpora(tmp_path, root).periods[0]) == ["parts/a.xml", "parts/b.xml"]
    before = read_dated(root, None)
    keys = before.digest, fingerprint(before.periods)
    write(chapter, "<div><p>other</p></div>")
    after = read_dated(root, None)
    assert not {after.digest, fingerprint(after.periods)} & set(keys)


@pytest.mark.parametrize("href", ["../outside.xml", "absent.xml", "a.xml"])
def test_only_another_file_of_its_folder_can_be_included(tmp_path, href):
    write(tmp_path / "outside.xml", "<p>secret</p>")
    with refused(f"{href} cannot be included"):
        read_dated(write(tmp_path / "texts/a.xml", tei(XINCLUDE.format(href))), None)


def test_plain_tokens_are_read_as_the_parser_would_have_them(tmp_path, monkeypatch):
    pieces = ['<w lemma="a">b</w>', "<w n='1' lemma=' e\u0301 '>é</w>", "<w>c d</w>", "<pc>,</pc>", "<w>.</w>"] * 4
    pieces += ['<w join="right">l\'</w>', "<pc join='left'>!</pc>", '<w part="F" lemma="f">g</w>', "<w> </w>"]
    pieces += ['<w lemma="&lt;unknown&gt;">&amp;c</w>', '<w x:lemma="h" xmlns:x="x">i</w>', "<w>j-</w>", "k"]
    pieces += [" ", "\n", "\n  ", "<lb/>", '<lb break="no"/>', "<gap/>", "</p>\n<p>"] * 2
    around = ["{}"] * 6 + ["<!--{}-->", "<![CDATA[{}]]>", "<note><p>{}</p></note>", "<w><p>{}</p></w>"]
    around += ['<delSpan spanTo="#z"/>{}<anchor xml:id="z"/>']
    rng = random.Random(0)
    body = "".join(rng.choice(around).format("".join(rng.choices(pieces, k=10))) for _ in range(500))
    file = write(tmp_path / "a.xml", tei(f"<p>{body}</p>"))
    with mock.patch.object(RunningText, "plain_token", autospec=True, side_effect=RunningText.plain_token) as spy:
        paragraphs = list(read_tei(file, "utf-8", ""))
    assert spy.call_count > 300
    monkeypatch.setattr(reader._TeiReader, "feed", XmlReader.feed)
    assert paragraphs == list(read_tei(file, "utf-8", ""))
