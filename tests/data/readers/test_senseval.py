import pytest

from senseshift.data.io import limits
from senseshift.data.readers.senseval import read_senseval
from tests.data.saving import every_form, marked, refused, write


def instance(id, context="A <head>bank</head>.", *senses):
    answers = "".join(f'<answer instance="{id}" senseid="{sense}"/>' for sense in senses)
    return f'<instance id="{id}" docsrc="BNC">{answers}<context>{context}</context></instance>\n'


def corpus(*instances, start='<?xml version="1.0" encoding="UTF-8"?>'):
    return f'{start}\n<corpus><lexelt item="bank.n">\n{"".join(instances)}</lexelt></corpus>\n'


@every_form
def test_answers_inside(tmp_path, form):
    context = "\n A café &amp;\n the<head> banks </head>of <wf pos='N'>it</wf>&#33;\n"
    dataset = read_senseval(write(tmp_path / "a.xml", form(corpus(instance("1", context, "U", "x", "y")))))
    assert marked(dataset.usages) == ["A café & the [banks] of it!"]
    assert [(u.lemma, u.senses, u.document) for u in dataset.usages] == [("bank.n", ("x", "y", "U"), "BNC")]


def test_answers_in_a_key_beside_the_file(tmp_path):
    write(tmp_path / "ls.test", corpus(instance("1"), instance("2"), instance("3")))
    write(tmp_path / "ls.test.key", "bank.n 2 y x !! unsure\n\nbank.n 1 z\nbank.n 9 z\n")
    dataset = read_senseval(tmp_path)
    assert [(usage.id, usage.senses) for usage in dataset.usages] == [("1", ("z",)), ("2", ("y", "x"))]
    assert dataset.dropped == {"no sense given": 1}
    assert "have no instance: 9" in dataset.notes[0]


def test_given_split(tmp_path):
    train = write(tmp_path / "train.xml", corpus(instance("1", "<head>a</head> <head>b</head>", "x")))
    test = write(tmp_path / "test.xml", corpus(instance("2")))
    dataset = read_senseval(train, test, key=write(tmp_path / "answers", "bank.n 2 y"))
    assert [usage.split for usage in dataset.usages] == ["train", "test"]
    assert marked(dataset.usages)[0] == "[a] b"
    assert "several heads" in dataset.notes[0]
    with refused("test.xml has an answer", "dataset.key"):
        read_senseval(train, test)


def test_ids_that_repeat_between_words(tmp_path):
    content = corpus(instance("1", "<head>a</head>", "x"))
    write(tmp_path / "a.xml", content)
    write(tmp_path / "b.xml", content.replace("bank.n", "ask.v"))
    assert [usage.id for usage in read_senseval(tmp_path).usages] == ["bank.n:1", "ask.v:1"]


@pytest.mark.parametrize(("encoding", "word"), [("iso-8859-1", "café"), ("Shift_JIS", "心"), ("UTF-16", "μῦς")])
def test_declared_encodings(tmp_path, encoding, word):
    content = corpus(instance("1", f"<head>{word}</head>", "x"), start=f'<?xml version="1.0" encoding="{encoding}"?>')
    assert read_senseval(write(tmp_path / "a.xml", content.encode(encoding))).usages[0].text == word


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e "expanded">]', '[<!ENTITY e SYSTEM "{folder}/e.txt">]', 'SYSTEM "{folder}/e.dtd"']
)
def test_entities_are_not_expanded(tmp_path, doctype):
    write(tmp_path / "e.txt", "expanded")
    write(tmp_path / "e.dtd", '<!ENTITY e "expanded">')
    start = f"<!DOCTYPE corpus {doctype.format(folder=tmp_path.as_uri())}>"
    with refused("a.xml, line", "entit"):
        read_senseval(write(tmp_path / "a.xml", corpus(instance("1", "&e; <head>a</head>", "x"), start=start)))


@pytest.mark.parametrize(
    ("instances", "key", "message"),
    [
        ([instance("1", "No head")], "", ("a.xml, line 3", "no word in a <head>")),
        ([instance("1", "R & D <head>a</head>")], "", ("a.xml, line 3", "&amp;")),
        ([instance("1", "<p>" * limits.XML_DEPTH)], "", ("a.xml, line 3", "nested deeper")),
        ([instance("")], "", ("a.xml, line 3", "needs an id")),
        ([instance("1"), instance("1")], "", ("a.xml", "already read")),
        ([], "", ("a.xml has no <instance>",)),
        ([instance("1", "<head>a</head>", "x")], "bank.n 1 y", ("a.xml", "other answers than in the key")),
        ([instance("1")], "bank.n 1 x\nbank.n 1 y", ("a.key, line 2", "other answers")),
        ([instance("1")], "1 x", ("a.key, line 1", "expected a word")),
    ],
)
def test_faulty_files(tmp_path, instances, key, message):
    write(tmp_path / "a.key", key)
    with refused(*message):
        read_senseval(write(tmp_path / "a.xml", corpus(*instances)))


def test_context_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FIELD", 10)
    with refused("a.xml, line 3", "limit"):
        read_senseval(write(tmp_path / "a.xml", corpus(instance("1", "Over ten letters <head>a</head>", "x"))))
