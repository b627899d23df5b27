import pytest

from senseshift.data.io import limits, text
from senseshift.data.io.files import find_files
from senseshift.data.io.text import read_lines, read_passages
from tests.data.saving import FORMS, every_form, nfd, refused, write


@every_form
@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
def test_saved_forms_give_the_same_text(tmp_path, form, suffix):
    file = write(tmp_path / f"a.txt{suffix}", form("κόσμος café\nがく\n"))
    assert [line for _, line in read_passages(file, "utf-8") if line] == ["κόσμος café", "がく"]


@pytest.mark.parametrize("form", ["bom", "crlf", "utf-16le", "nfd"])
def test_a_block_may_end_inside_a_character_or_a_line_end(tmp_path, monkeypatch, form):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 1)
    assert list(read_passages(write(tmp_path / "a", FORMS[form]("é心\n\nb\n")), "utf-8")) == [
        (1, "é心"),
        (2, ""),
        (3, "b"),
    ]


@pytest.mark.parametrize(
    ("encoding", "codec", "words"),
    [
        ("cp1252", "cp1252", "“café”"),
        ("latin-1", "cp1252", "“café”"),
        ("shift_jis", "cp932", "心①"),
        ("euc-jp", "euc_jp", "竹取"),
        ("mac_roman", "mac_roman", "Bär"),
        ("utf-16le", "utf-16le", "μῦς"),
        ("cp1252", "utf-8-sig", "μῦς"),
    ],
)
def test_named_encodings(tmp_path, encoding, codec, words):
    assert list(read_lines(write(tmp_path / "a", words.encode(codec)), encoding)) == [words]


def test_joined_files_lose_their_byte_order_marks(tmp_path):
    assert list(read_lines(write(tmp_path / "a", "a\n".encode("utf-8-sig") * 2), "utf-8")) == ["a", "a"]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("a\nb\ncafé\n".encode("cp1252"), "utf-8", ("a.txt, line 3", "not utf-8", "dataset.encoding")),
        ("a\n心".encode()[:-1], "utf-8", ("a.txt, line 2", "not utf-8")),
        ("ab".encode("utf-16le"), "utf-8", ("a.txt, line 1", "NUL", "utf-16le")),
        (b"a", "klingon", ("klingon is not an encoding",)),
        (b"a", "zip", ("zip is not an encoding",)),
    ],
)
def test_text_is_never_garbled(tmp_path, content, encoding, message):
    with refused(*message):
        list(read_lines(write(tmp_path / "a.txt", content), encoding))


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_a_compressed_file_that_breaks_off(tmp_path, suffix):
    file = write(tmp_path / f"a{suffix}", "words\n" * 100)
    file.write_bytes(file.read_bytes()[:-10])
    with refused(file.name, "cannot be read"):
        list(read_lines(file, "utf-8"))


def test_line_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE", 300_000)
    with refused("a.txt, line 2", "300,000"):
        list(read_lines(write(tmp_path / "a.txt", "a\n" + "b" * 300_001), "utf-8"))


def test_a_book_on_one_line_is_cut_between_words(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PASSAGE", 50)
    book = "One two three. " * 40
    passages = [part for _, part in read_passages(write(tmp_path / "a", book), "utf-8")]
    assert "".join(passages) == book
    assert all(len(passage) <= 50 and passage.endswith(". ") for passage in passages)
    with refused("b, line 1", "no space"):
        list(read_passages(write(tmp_path / "b", "x" * 51), "utf-8"))


def test_folders_and_globs(tmp_path):
    folder = tmp_path / "texts [old]"
    hidden = ["._a.txt", ".DS_Store", ".git/x", "__MACOSX/a.txt", "Thumbs.db", "~$a.txt", "a.txt~"]
    for name in ["sub/c.txt", "b.md", nfd("é.txt"), "a.txt", *hidden]:
        write(folder / name, "x")
    assert list(find_files(folder)) == ["a.txt", "b.md", "sub/c.txt", "é.txt"]
    assert list(find_files(tmp_path / "*/[ab].*")) == ["texts [old]/a.txt", "texts [old]/b.md"]


def test_paths_that_give_no_text_or_give_it_twice(tmp_path):
    write(tmp_path / "1850.txt", "x")
    with refused("1805.txt does not exist", "Did you mean 1850.txt"):
        find_files(tmp_path / "1805.txt")
    with refused("No files in"):
        find_files(tmp_path / "*.vert")
    write(tmp_path / "1850.txt.gz", "x")
    with refused("both 1850.txt.gz and 1850.txt", "twice"):
        find_files(tmp_path)
