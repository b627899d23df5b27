import importlib.util
from importlib.metadata import PackageNotFoundError

import pytest

from senseshift.corpus.selecting import index_periods
from senseshift.data.corpus import languages
from senseshift.data.readers.corpora import read_corpora
from tests.data.saving import every_form, names, nfd, refused, sentences, write

VERTICAL = """<doc id="a" year="1850">
<s>
The\tDT\tthe
cafés\tNNS\tcafé
<g/>
"\tSENT\t"
</s>
<s>
Zork\tNP\t<unknown>
<\tSYM\t<
#\tSYM\t#
</s>
</doc>
<doc id="b">
# a comment
Ice creams\tNNS\tice cream
</doc>
"""


def conllu(*rows):
    return "".join("\t".join([*row, *"_" * 7]) + "\n" if isinstance(row, tuple) else row + "\n" for row in rows)


CONLLU = conllu(
    "# newdoc id = uno",
    "# text = Vámonos al mar",
    ("1", "Vámonos", "ir"),
    ("2-3", "al", "_"),
    ("2", "a", "a"),
    ("3", "el", "el"),
    ("3.1", "va", "ir"),
    ("4", "mares", "mar"),
    "",
    "# newdoc id = dos",
    ("1", "Sí", "_"),
)


def needs(module):
    return pytest.mark.skipif(not importlib.util.find_spec(module), reason=f"needs {module}")


@pytest.fixture
def read(tmp_path):
    def read(content, new=None, name="old.txt", **settings):
        return read_corpora(write(tmp_path / name, content), write(tmp_path / "new.txt", new or content), **settings)

    return read


@every_form
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("The café shut. We left!\nIt rained.\n", ["the café shut", "we left", "it rained"]),
        (VERTICAL, ['the café "', "Zork < #", "ice cream"]),
        (CONLLU, ["ir a el mar", "Sí"]),
    ],
    ids=["raw", "vertical", "conllu"],
)
def test_formats_in_every_saved_form(read, form, content, expected):
    assert sentences(read(form(content)).periods[0]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("An attack_nn, (dico#2) and L’unità.", ["an attack_nn dico#2 and l' unità"]),
        ("Mr. J. Smith paid 1,000.50 francs. “Go!” He went.", ["mr j smith paid 1,000.50 francs", "go", "he went"]),
        ("A _well-known_ man--he said—left", ["a well-known man he said left"]),
        ("He ſaid the ﬁrſt of\xadfice", ["he said the first office"]),
        ("Ο ΚΌΣΜΟΣ. İnsan", ["ο κόσμος", "insan"]),
        ("यह किताब है। वह नहीं", ["यह किताब है", "वह नहीं"]),
        ("good 👩\u200d🔧 work ❤\ufe0f", ["good work"]),
    ],
)
def test_raw_text(read, text, expected):
    assert sentences(read(text).periods[0]) == expected


def test_tokenised_text_keeps_case_and_punctuation(read):
    assert sentences(read("Roma  , dico#2\t.\n\nb\n", format="tokenised").periods[0]) == ["Roma , dico#2 .", "b"]


@pytest.mark.parametrize("hyphen", ["-", "\xad", "¬", "⸗"])
def test_lines_that_break_at_a_margin(read, hyphen):
    text = f"It was a long exam{hyphen}\nple of prose. Then came\nanother. And then\nnone\n\nChapter two\n"
    expected = ["it was a long example of prose", "then came another", "and then none", "chapter two"]
    assert sentences(read(text).periods[0]) == expected
    assert len(sentences(read(text, wrapped=False).periods[0])) == 7


def test_wrapped_paragraphs_of_one_sentence(read):
    assert (
        sentences(read("Whereas it is\nmeet and right\nso to do.\n\n" * 2).periods[0])
        == ["whereas it is meet and right so to do"] * 2
    )
    assert len(sentences(read("lines of text\nwithout capitals\nare sentences.\n").periods[0])) == 3


@pytest.mark.parametrize("newline", ["\n", " "])
def test_gutenberg_header_and_licence_are_left_out(read, newline):
    lines = [
        "This eBook is for anyone.",
        "*** START OF THE PROJECT GUTENBERG EBOOK EMMA ***",
        "Emma was rich.",
        "*** END OF THE PROJECT GUTENBERG EBOOK EMMA ***",
        "Electronic works.",
    ]
    dataset = read(newline.join(lines * 2))
    assert sentences(dataset.periods[0]) == ["emma was rich"] * 2
    assert "Gutenberg" in dataset.notes[1]


def test_tagged_files_offer_tokens_and_mark_documents(read):
    vertical = read(VERTICAL, layer="token").periods[0]
    assert (names(vertical), sentences(vertical)[0]) == (["a 1850", "b"], 'The cafés "')
    treebank = read(CONLLU, layer="token").periods[0]
    assert (names(treebank), sentences(treebank)[0]) == (["uno", "dos"], "Vámonos a el mares")


@pytest.mark.parametrize(
    ("content", "settings", "expected", "note"),
    [
        ("Dogs\tdog\tNNS\nbarked\tbark\tVBD\n", {}, "dog bark", "lemmas from column 2"),
        ("Dogs\tN\tpl\tdog\nbarked\tV\tpast\tbark\n", {}, "dog bark", "lemmas from column 4"),
        ("Dogs\tNNS\nbarked\tVBD\n", {}, "Dogs barked", "taking tokens"),
        ("1\tDogs\tdog\n2\tbarked\tbark\n", {"lemma_column": 3}, "dog bark", "lemmas from column 3"),
        (conllu(("1", "Dogs", "_"), ("2", "barked", "_")), {}, "Dogs barked", "taking tokens"),
    ],
)
def test_tags_are_not_taken_for_lemmas(read, content, settings, expected, note):
    dataset = read(content, **settings)
    assert sentences(dataset.periods[0]) == [expected]
    assert note in dataset.notes[0]


@pytest.mark.parametrize(
    ("old", "new", "settings", "message"),
    [
        (" \n", "Text.", {}, ("old.txt", "period is empty")),
        ("Some text.", VERTICAL, {}, ("old.txt looks like raw text", "new.txt looks like vertical")),
        (CONLLU, conllu(("1", "Dogs", "_")), {}, ("new.txt has no lemmas", "layer=token")),
        (VERTICAL, "Dogs\tdog\tNNS\n", {}, ("old.txt", "column 3", "new.txt", "column 2")),
        ("Dogs\tNOUN\tNNS\n", None, {}, ("old.txt", "which column")),
        ("1\tDogs\tdog\n2\tbark\tbark\n", None, {}, ("old.txt", "numbers in its first column")),
        ("Dogs NNS dog\n" * 30, None, {}, ("old.txt", "spaces between its columns")),
        (CONLLU.replace("\t", " "), None, {}, ("old.txt, line 3", "CoNLL-U has 10")),
        (CONLLU + "2\tshort\n", None, {}, ("old.txt, line 12", "CoNLL-U has 10")),
        ("dogs\tN\tdog\n" * 30 + "cats\n", None, {}, ("old.txt, line 31", "no lemma")),
        ('<?xml version="1.0"?>\n<book><p>Text here.</p></book>', None, {}, ("old.txt", "markup")),
        ('{"text": "Some words."}\n', None, {}, ("old.txt", "dataset=dated")),
        ("学而时习之不亦说乎", None, {}, ("old.txt", "no spaces")),
        ("Text.", None, {"name": "old.csv"}, ("old.csv is a table",)),
        ("Text.", None, {"name": "old.docx"}, ("old.docx is not plain text",)),
        ("Text.", None, {"layer": "lemma"}, ("no lemmas", "dataset.language")),
        ("Text.", None, {"language": "en"}, ("dataset.language=en has no effect",)),
        ("Text.", None, {"lemma_column": 2}, ("dataset.lemma_column has no effect",)),
        (VERTICAL, None, {"wrapped": True}, ("dataset.wrapped has no effect",)),
    ],
)
def test_refusals(read, old, new, settings, message):
    with refused(*message):
        sentences(read(old, new, **settings).periods[0])


def test_markup_in_raw_text_is_reported_however_late_it_comes(read, workspace):
    old, _ = index_periods(read("Some text.\n" * 3000 + "<p> More text.").periods, workspace.cache)
    assert "such as <p>" in old.notes[0]


def test_a_file_in_both_periods_is_reported(tmp_path):
    file = write(tmp_path / "a.txt", "Text.")
    assert "Both periods hold a.txt" in read_corpora(file, tmp_path).notes[-1]


def test_targets_are_spelled_as_the_text_is_read(read, tmp_path):
    dataset = read("The café and l'unità.", targets=write(tmp_path / "words.txt", nfd("Café\nl’unità\n")))
    assert dataset.targets == ("café", "l'unità")
    assert sentences(dataset.periods[0]) == ["the café and l' unità"]
    with refused("Turkey and turkey are one word"):
        read("Text.", targets=["Turkey", "turkey"])


@needs("fugashi")
def test_japanese_is_split(read):
    assert sentences(read("猫が走った。犬も走る。").periods[0]) == ["猫 が 走っ た", "犬 も 走る"]
    assert sentences(read("猫が走った。", layer="lemma").periods[0]) == ["猫 が 走る た"]


@needs("simplemma")
def test_lemmatising(read):
    assert sentences(read("The mice were running.", layer="lemma", language="en").periods[0]) == ["the mouse be run"]
    with refused("no lemmatiser", "xx"):
        read("Text.", layer="lemma", language="xx")


def test_a_missing_extra_is_named(read, monkeypatch):
    def version(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(languages, "version", version)
    with refused("pip install '.[ja]'"):
        read("猫が走った。")
