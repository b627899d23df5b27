import hashlib
import os
import pickle

import pytest

from senseshift import file_list
from senseshift.file_list import FileList, NamedFiles, digests_of
from senseshift.fingerprint import fingerprint

TEXTS = {"a.txt": "one", "b.txt": "", "c.txt": "three"}


def listed(folder, texts=TEXTS):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text)
    return FileList.below(f"{folder}/", list(texts))


@pytest.mark.parametrize("bytes_a_task", [1, 1 << 26])
def test_each_file_has_its_own_path_size_and_digest(tmp_path, monkeypatch, bytes_a_task):
    monkeypatch.setattr(file_list, "_BYTES_A_TASK", bytes_a_task)
    files = listed(tmp_path)
    assert list(files) == [tmp_path / name for name in TEXTS]
    assert files.sizes.tolist() == [3, 0, 5]
    expected = {str(tmp_path / name): hashlib.sha256(text.encode()).hexdigest() for name, text in TEXTS.items()}
    assert dict(digests_of(files)) == dict(digests_of(tuple(files))) == expected
    assert dict(digests_of(pickle.loads(pickle.dumps(files[:1] + files[1:])))) == expected


def test_a_digest_that_ends_in_a_zero_byte_stays_whole(tmp_path):
    text = next(text for text in map(str, range(9999)) if hashlib.sha256(text.encode()).digest().endswith(b"\0"))
    assert list(listed(tmp_path, {"a.txt": text}).digests()) == [hashlib.sha256(text.encode()).hexdigest()]


def test_the_fingerprint_follows_names_and_content_but_not_the_folder(tmp_path):
    first = fingerprint(listed(tmp_path / "first"))
    assert fingerprint(listed(tmp_path / "moved")) == first
    assert fingerprint(listed(tmp_path / "edited", TEXTS | {"a.txt": "two"})) != first
    assert fingerprint(listed(tmp_path / "renamed", {f"x{name}": text for name, text in TEXTS.items()})) != first


def test_a_file_has_changed_if_its_content_has_whatever_its_size_and_time(tmp_path):
    files = listed(tmp_path)
    before = (tmp_path / "a.txt").stat()
    (tmp_path / "a.txt").write_text("two")
    os.utime(tmp_path / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "c.txt").write_text("three")
    assert list(files.changed()) == [tmp_path / "a.txt"]


def test_named_files_are_joined_once_and_left_out_by_any_link(tmp_path):
    files = NamedFiles(["A", "B", "C"], listed(tmp_path))
    union = NamedFiles.union([files.part(slice(1, 3)), files])
    assert dict(union) == dict(files)
    assert list(union) == ["B", "C", "A"]
    (tmp_path / "link").symlink_to(tmp_path / "c.txt")
    assert list(files.without(tmp_path / "link")) == ["A", "B"]
