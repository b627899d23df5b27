import pytest

from senseshift.data.inventory import Sense
from senseshift.data.readers.all_words.reader import read_all_words
from senseshift.data.readers.senseval import read_senseval
from tests.data.saving import every_form, marked, refused, write, write_table

XML = """\
<?xml version="1.0"?>
<corpus lang="en">
<text id="d0">
<sentence id="d0.s0">
<wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="café" pos="NOUN">cafés</instance>
<wf lemma="&amp;" pos="CONJ">&amp;</wf>
<instance id="d0.s0.t1" lemma="shut_down" pos="VERB">shut down</instance>
</sentence>
</text>
</corpus>
"""
KEY = "d0.s0.t0 café%1 café%2\nd0.s0.t1 shut_down%1\n"
GLOSSES = "lemma\tpos\tsense\tgloss\ncafé\tn\tcafé%2\ta drink\ncafé\tn\tcafé%1\ta place\ncafé\tv\tcafé%3\tto sit\n"


def xml(folder, text=XML, key=KEY, form=str.encode):
    write(folder / "toy.gold.key.txt", form(key))
    return write(folder / "toy.data.xml", form(text))


@every_form
def test_xml_gives_each_instance_its_sentence_and_all_its_answers(tmp_path, form):
    dataset = read_all_words(xml(tmp_path, form=form), glosses=write(tmp_path / "glosses.tsv", form(GLOSSES)))
    assert marked(dataset.usages) == ["The [cafés] & shut down", "The cafés & [shut down]"]
    first = dataset.usages[0]
    assert (first.lemma, first.pos, first.senses) == ("café", "n", ("café%1", "café%2"))
    assert (first.subset, first.document) == ("toy", "toy.d0")
    assert [file.name for file in dataset.files] == ["toy.data.xml", "toy.gold.key.txt", "glosses.tsv"]
    assert dataset.inventory.first("café", "n") == "café%2"
    assert [sense.name for sense in dataset.inventory.of("café", "v")] == ["café%3"]
    assert dataset.notes == ("1 of 3 labelled senses have no gloss: shut_down%1 of shut_down.",)


def test_sets_that_share_a_file_keep_their_names(tmp_path):
    dataset = read_all_words(xml(tmp_path, XML.replace('"d0', '"se2.d0'), KEY.replace("d0", "se2.d0")))
    assert {(use.subset, use.document) for use in dataset.usages} == {("se2", "se2.d0")}


@pytest.mark.parametrize(
    ("text", "key", "message"),
    [
        (XML, "d0.s0.t0\n", "toy.gold.key.txt, line 1: expected an instance's id and its senses"),
        (XML, KEY + "d0.s0.t0 café%3\n", "line 3: d0.s0.t0 already has other answers"),
        (XML.replace("t1", "t0"), KEY, "instance d0.s0.t0 was already read"),
        (XML.replace("cafés", ""), KEY, "instance d0.s0.t0 holds no word"),
        (XML.replace(' lemma="café"', ""), KEY, "line 6: an <instance> needs an id, a lemma"),
        ('<corpus><lexelt item="a"/></corpus>', KEY, "Use dataset=senseval"),
        (XML, "d9.s0.t0 x\n", "has no example with a sense"),
    ],
)
def test_faulty_xml(tmp_path, text, key, message):
    with refused(message):
        read_all_words(xml(tmp_path, text, key))


def test_xml_without_its_key_says_where_that_belongs(tmp_path):
    with refused("toy.gold.key.txt"):
        read_all_words(write(tmp_path / "toy.data.xml", XML))


def test_the_reader_of_lexical_samples_names_the_right_reader(tmp_path):
    with refused("Use dataset=all_words"):
        read_senseval(xml(tmp_path), key=tmp_path / "toy.gold.key.txt")


@pytest.mark.parametrize("name", ["uses.tsv", "uses.xlsx", "uses.jsonl"])
def test_axolotls_table_brings_its_glosses_and_no_order(tmp_path, name):
    header = ["usage_id", "word", "sense_id", "gloss", "example", "indices_target_token"]
    rows = [["u1", "kuu", "s1", "moon", "täysi kuu", "6:9"], ["u2", "kuu", "s2", "month", "kuussa", "0:6"]]
    dataset = read_all_words(write_table(tmp_path / name, [header, *rows]))
    assert marked(dataset.usages) == ["täysi [kuu]", "[kuussa]"]
    assert dataset.inventory.senses == [
        Sense("kuu", "s1", "", 0, "moon", True),
        Sense("kuu", "s2", "", 0, "month", True),
    ]
    assert dataset.inventory.first("kuu") is None


@pytest.mark.parametrize(
    ("glosses", "message"),
    [
        (GLOSSES + "café\tn\tcafé%1\ta bar\n" * 3, "line 5: the sense café%1 of café already has another gloss"),
        (GLOSSES.replace("%", "-"), "No labelled sense has a gloss"),
        ("lemma\tsense\trank\tgloss\ncafé\tcafé%1\t0\ta place\n", "line 2: rank is '0'"),
        ("lemma\tsense\tgloss\n", "has no rows"),
    ],
)
def test_faulty_glosses(tmp_path, glosses, message):
    with refused(message):
        read_all_words(xml(tmp_path), glosses=write(tmp_path / "glosses.tsv", glosses))
