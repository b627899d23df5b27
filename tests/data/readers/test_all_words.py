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
WORDNET = {
    "index.sense": "saw%1:06:00:: 00000200 2 0\nsaw%1:10:00:: 00000100 1 0\nsee%2:39:00:: 00000100 1 9\n"
    "sharp%5:00:00:keen:00 00000100 1 0\n",
    "data.noun": "  1 A licence.  \n00000100 10 n 01 saw 0 000 | a saying; a proverb  \n"
    '00000200 06 n 01 saw 0 000 | a tool; "a blunt saw"; "saws"  \n',
    "data.verb": '00000100 39 v 01 see 0 000 01 + 02 00 | use the eyes: "I see"  \n',
    "data.adj": "00000100 00 s 01 sharp 0 000 | able to cut  \n",
    "data.adv": "  1 A licence.  \n",
    "verb.exc": "saw see\nseen see\n",
}
FRAMEWORK = {
    f"{stem}.{ending}": text
    for stem, before in (
        ("Training_Corpora/SemCor/semcor", "My"),
        ("Evaluation_Datasets/semeval2007/semeval2007", "Her"),
        ("Evaluation_Datasets/ALL/ALL", "His"),
    )
    for ending, text in (
        ("gold.key.txt", "d0.s0.t0 saw%1:06:00::\n"),
        (
            "data.xml",
            f'<corpus><text id="d0"><sentence><wf>{before}</wf>'
            '<instance id="d0.s0.t0" lemma="saw" pos="NOUN">saw</instance></sentence></text></corpus>',
        ),
    )
}


def folder_of(folder, files, form=str.encode):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(form(text))
    return folder


def wordnet(folder, files=WORDNET, form=str.encode):
    return folder_of(folder / "dict", files, form)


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


@every_form
@pytest.mark.parametrize("given", ["dict", "."])
def test_wordnets_own_folder_gives_glosses_ranks_and_irregular_forms(tmp_path, form, given):
    wordnet(tmp_path, form=form)
    dataset = read_all_words(folder_of(tmp_path / "sets", FRAMEWORK), glosses=tmp_path / given)
    assert dataset.inventory.senses == [
        Sense("saw", "saw%1:06:00::", "n", 2, "a tool"),
        Sense("saw", "saw%1:10:00::", "n", 1, "a saying; a proverb"),
        Sense("see", "see%2:39:00::", "v", 1, "use the eyes"),
        Sense("sharp", "sharp%5:00:00:keen:00", "a", 1, "able to cut"),
    ]
    assert dataset.inventory.irregular_forms == {("see", "v"): ["saw", "seen"]}
    assert {file.name for file in dataset.files} >= WORDNET.keys()


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"index.sense": None}, "install the package wordnet-sense-index"),
        ({"data.verb": None}, "has no data.verb"),
        ({"index.sense": "\n"}, "index.sense is empty"),
        ({"index.sense": "saw n 2 0\n"}, "index.sense, line 1: expected a sense key"),
        ({"data.verb": "00000101 39 v 01 see 0 000 | use the eyes\n"}, "line 3: data.verb has no synset 00000100"),
    ],
)
def test_a_faulty_wordnet(tmp_path, changed, message):
    files = {name: text for name, text in (WORDNET | changed).items() if text}
    with refused(message):
        read_all_words(xml(tmp_path), glosses=wordnet(tmp_path, files))


def test_the_frameworks_folder_gives_the_usual_parts_unless_others_are_named(tmp_path):
    framework = folder_of(tmp_path / "sets", FRAMEWORK)
    dataset = read_all_words(framework)
    assert {use.split: use.text for use in dataset.usages} == {"train": "My saw", "dev": "Her saw", "test": "His saw"}
    assert "The framework has no glosses" in dataset.notes[0]
    own = read_all_words(framework, test=xml(tmp_path))
    assert {use.subset for use in own.usages} == {"semcor", "semeval2007", "toy"}


def test_the_examples_come_from_one_file_or_from_the_framework(tmp_path):
    with refused("dataset.path", "dataset.name=raganato"):
        read_all_words()
    with refused("Give only one"):
        read_all_words(xml(tmp_path), name="raganato")
    with refused("has no Training_Corpora/SemCor/semcor.data.xml", "name one file"):
        read_all_words(tmp_path)
