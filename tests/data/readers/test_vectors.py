import pickle

import numpy as np
import pytest

from senseshift.data.readers.vectors import read_vectors
from tests.data.saving import every_form, refused, write

WORDS = ["café", "null", "1850"]
VECTORS = np.array([[0.5, -1], [2, 0.25], [1e-3, 3]], dtype=np.float32)
TEXT = "café 0.5 -1 \nnull 2 0.25\n1850 1e-3 3\n"


def binary(separator=b"\n"):
    entries = (word.encode() + b" " + vector.tobytes() + separator for word, vector in zip(WORDS, VECTORS, strict=True))
    return b"3 2\n" + b"".join(entries)


def read(path):
    words, vectors = read_vectors(path)
    return words, vectors.tolist()


@every_form
@pytest.mark.parametrize("header", ["3 2\n", ""], ids=["word2vec", "glove"])
def test_text(tmp_path, form, header):
    assert read(write(tmp_path / "a.vec", form(header + TEXT))) == (WORDS, VECTORS.tolist())


@pytest.mark.parametrize("name", ["a.bin", "a.bin.gz", "a.w2v"])
@pytest.mark.parametrize("separator", [b"\n", b""], ids=["c", "gensim"])
def test_binary(tmp_path, name, separator):
    assert read(write(tmp_path / name, binary(separator))) == (WORDS, VECTORS.tolist())


def test_a_word_may_hold_spaces(tmp_path):
    assert read(write(tmp_path / "a.txt", "2 1\nice cream 0.5\n\xa0 1\n")) == (["ice cream", "\xa0"], [[0.5], [1]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("4 2\n" + TEXT, ("has 3 vectors", "promises 4")),
        (TEXT + "dog 1\n", ("line 4", "2 numbers")),
        (TEXT + "dog 0.1 0.2 0.3\n", ("line 4", "2 numbers")),
        (TEXT + "dog nan 1\n", ("line 4", "not finite")),
        (b"na\xefve 1 1\n", ("line 1", "not utf-8")),
        (binary()[:-4], ("breaks off at vector 3",)),
        (binary() + b"dog ", ("more than the 3",)),
        (pickle.dumps({"café": [0.5, -1]}), ("pickles", "save_word2vec_format")),
        ("", ("no vectors",)),
    ],
    ids=range(9),
)
def test_faulty_files(tmp_path, content, message):
    with refused("a.vec", *message):
        read_vectors(write(tmp_path / "a.vec", content))


def test_zero_rows_repeats_and_cut_words_are_left_out_with_a_note(tmp_path):
    notes, content = [], "a 1\xa02\nabsent 0 0\na 3 4\n".encode() + "心心".encode()[:-1] + b" 5 6\nb 7 8\n"
    words, vectors = read_vectors(write(tmp_path / "a.vec", content), notes=notes)
    assert dict(zip(words, vectors.tolist(), strict=True)) == {"a": [1, 2], "b": [7, 8]}
    assert [note.rpartition(": ")[2] for note in notes] == ["absent.", "a.", "心…."]


def test_an_old_fasttext_model_is_no_word2vec_file(tmp_path):
    file = write(tmp_path / "model.bin", np.array([100, 5, 5, 1], "<i4").tobytes() + b"reed\0")
    with refused("is no word2vec file", "fastText", "model.encoding"):
        read_vectors(file)
