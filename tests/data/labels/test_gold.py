import pytest

from senseshift.data.labels.gold import read_targets_and_gold
from senseshift.data.labels.word_lists import read_word_list
from tests.data.saving import every_form, nfd, refused, write, write_table

WORDS = ["null", "nan", "NA", "no", "true", "word", "café"]


@pytest.fixture
def graded(tmp_path):
    return lambda content: read_targets_and_gold(None, None, write(tmp_path / "gold.txt", content), "utf-8").gold.graded


@every_form
def test_words_are_never_retyped(tmp_path, form):
    targets = write(tmp_path / "targets.txt", form("\n".join(WORDS) + "\n"))
    gold = write(tmp_path / "gold.txt", form("".join(f"{word}\t{i % 2}\n" for i, word in enumerate(WORDS))))
    answers = read_targets_and_gold(targets, gold, None, "utf-8")
    assert answers.targets == tuple(WORDS)
    assert answers.gold.binary == {word: i % 2 == 1 for i, word in enumerate(WORDS)}
    assert answers.notes == ()


@pytest.mark.parametrize(
    "content",
    [
        "cat\t0.25\ndog\t-1.5\n",
        "cat 0.25\ndog   -1.5 \n",
        "cat,0.25\ndog,-1.5\n",
        "cat, 0.25\ndog, -1.5\n",
        "cat;0,25\ndog;−1,5\n",
        "cat 0,25\ndog -1,5\n",
        '"cat","0,25"\n"dog","-1,5"\n',
        "cat\t０．２５\ndog\t-15E-1\ncat\t.25\n",
        " Word ;Score ;\n;;\ncat;0,25;\n\ndog;-1,5;\n",
        "Wort\tWert\ncat\t0.25\ndog\t-1.5\n",
        "Task 2\nword score\ncat 0.25\ndog -1.5\n",
        "Gold for the target words\ncat 0.25\ndog -1.5\n",
        "Gold, target\ncat\t0,25\ndog\t-1,5\n",
        "score,word\n0.25,cat\n-1.5,dog\n",
        ",lemma,jsd\n0,cat,0.25\n1,dog,-1.5\n",
        "word,binary,graded,Remarks\ncat,0,0.25,a hard one\ndog,1,-1.5,not sure\n",
    ],
)
def test_spellings_of_gold(graded, content):
    assert graded(content) == {"cat": 0.25, "dog": -1.5}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_one_spreadsheet_serves_as_targets_and_both_golds(tmp_path, suffix):
    rows = [["Our gold"], [], ["Word", "Graded", "Binary"], ["ice cream", 0.5, True], ["null", 0.125, False]]
    file = write_table(tmp_path / f"gold{suffix}", rows)
    answers = read_targets_and_gold(file, file, file, "utf-8")
    assert answers.targets == ("ice cream", "null")
    assert answers.gold.binary == {"ice cream": True, "null": False}
    assert answers.gold.graded == {"ice cream": 0.5, "null": 0.125}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cat\t1\ndog\t0\ncat\t2\n", ("line 3", "cat already has another value")),
        (f"café\t1\n{nfd('café')}\t2\n", ("line 2", "already has another value")),
        ("cat\tnan\ndog\t0\n", ("line 1", "a number")),
        ("cat\tn/a\ndog\t0\n", ("line 1", "a number")),
        ("cat\t#DIV/0!\ndog\t0\n", ("line 1", "a number")),
        ("cat\t1\ndog\n", ("line 2", "a number")),
        ("cat\t1\ntarget\tunsure\ndog\t0\n", ("line 2", "a number")),
        ("cat\t1_0\n", ("line 1", "a number")),
        ("cat\t0.5\ndog\t1,234\n", ("line 2", "1,234", "thousands")),
        ("word,score\ncat,0,5\n", ("line 2", "3 cells under 2 headers")),
        ("word,ann,bob\ncat,1,0\n", ("line 1", "ann, bob", "graded")),
        ("", ("holds no gold",)),
    ],
)
def test_faulty_gold(graded, content, message):
    with refused("gold.txt", *message):
        graded(content)


def test_graded_gold_is_not_taken_as_binary(tmp_path):
    with refused("gold.txt, line 1", "0 or 1"):
        read_targets_and_gold(None, write(tmp_path / "gold.txt", "cat\t0.7\ndog\t1\n"), None, "utf-8")


def test_gold_is_joined_to_targets_by_word(tmp_path):
    gold = write(tmp_path / "gold.txt", nfd("dog 1\ncafé 0\n"))
    answers = read_targets_and_gold(["café", "eel"], gold, None, "utf-8")
    assert answers.gold.binary == {"café": False}
    assert [note.rpartition(": ")[2] for note in answers.notes] == ["dog.", "eel."]
    with refused("gold.txt matches no target"):
        read_targets_and_gold(["dog_nn"], gold, None, "utf-8")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.txt", ' word \n\n"\ncat\ncat\n', ["word", '"', "cat"]),
        ("a.csv", "Word\ncat\n", ["cat"]),
        ("a.csv", "cat\nterm\ndog\n", ["cat", "term", "dog"]),
        ("a.csv", "pos;lemma\nN;cat\n", ["cat"]),
    ],
)
def test_word_lists(tmp_path, name, content, words):
    assert read_word_list(write(tmp_path / name, content)) == words


@pytest.mark.parametrize(("content", "message"), [("cat\ndog\t1\n", "a.txt, line 2"), ("\n", "a.txt holds no words")])
def test_faulty_word_lists(tmp_path, content, message):
    with refused(message):
        read_word_list(write(tmp_path / "a.txt", content))


@pytest.mark.parametrize(("last", "is_gold"), [("Total,0.6", False), ("Mean,0.2", False), ("total,0.9", True)])
def test_a_spreadsheets_last_row_is_no_gold(tmp_path, last, is_gold):
    file = write(tmp_path / "gold.csv", f"word,graded\na,0.1\nb\xa0c,0.2\nd,0.3\n{last}\n")
    assert (
        list(read_targets_and_gold(None, None, file, "utf-8").gold.graded) == ["a", "b c", "d", "total"][: 3 + is_gold]
    )


@pytest.mark.parametrize(
    ("content", "message"), [("A title\n" * 10 + "word\ncat\n", "first 10 rows"), ("a" * 1001, "limit of 1,000")]
)
def test_a_word_list_past_its_limits_is_refused(tmp_path, content, message):
    with refused(message):
        read_targets_and_gold(write(tmp_path / "words.csv", content), None, None, "utf-8")
