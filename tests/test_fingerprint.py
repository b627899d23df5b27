import functools
import importlib
import os
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from senseshift import fingerprint as module
from senseshift.fingerprint import fingerprint, path_digest


@dataclass
class Stage:
    size: int


@dataclass
class OtherStage:
    size: int


def adder(amount):
    return lambda value: value + amount


def test_different_values_differ():
    values = [
        *(None, "None", 1, "1", True, 1.5, ["a", "b"], ["b", "a"], ["ab"], [["a"], "b"], {"a": 1}, {"a": 2}),
        *(np.zeros(4, "f4"), np.zeros(4, "i4"), np.zeros((2, 2), "f4"), np.arange(5000), np.arange(5000) % 4999),
        *(Stage(1), Stage(2), OtherStage(1), adder(1), adder(2)),
        *(functools.partial(adder, amount=amount) for amount in (1, 2)),
    ]
    assert len({fingerprint(value) for value in values}) == len(values)


def test_order_and_memory_layout_do_not_count():
    assert fingerprint({"a": 1, "b": 2}) == fingerprint({"b": 2, "a": 1})
    assert fingerprint(np.arange(6).reshape(2, 3)) == fingerprint(np.asfortranarray(np.arange(6).reshape(2, 3)))


def test_a_new_process_agrees():
    code = "from senseshift.fingerprint import fingerprint; print(fingerprint(set('abcdef'), fingerprint))"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert printed.strip() == fingerprint(set("abcdef"), fingerprint)


@pytest.mark.parametrize("size", [10, 5_000_000])
def test_a_file_counts_by_content_even_if_its_size_and_date_are_kept(tmp_path, size):
    file = tmp_path / "corpus.txt"
    file.write_bytes(b"a" * size)
    before, stat = fingerprint(file), file.stat()
    (tmp_path / "moved").mkdir()
    assert fingerprint(file.rename(tmp_path / "moved/corpus.txt")) == before
    file.write_bytes(b"a" * size)
    assert fingerprint(file) == before
    file.write_bytes(b"b" * size)
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert fingerprint(file) != before


def test_a_folder_counts_by_its_visible_files_and_their_names(tmp_path):
    (tmp_path / "1900.txt").write_text("text")
    before = path_digest(tmp_path)
    (tmp_path / ".DS_Store").write_text("icons")
    assert path_digest(tmp_path) == before
    (tmp_path / "1900.txt").rename(tmp_path / "2000.txt")
    assert path_digest(tmp_path) != before


def test_source_counts_with_what_it_imports_even_lazily(tmp_path, monkeypatch):
    (tmp_path / "own_stage.py").write_text("def stage():\n    from own_helper import VALUE\n")
    monkeypatch.syspath_prepend(tmp_path)
    stage = importlib.import_module("own_stage").stage

    def after(name, text):
        (tmp_path / name).write_text(text)
        module.source_digest.cache_clear()
        return fingerprint(stage)

    first = after("own_helper.py", "VALUE = 1")
    assert after("unrelated.py", "VALUE = 1") == first
    assert after("own_helper.py", "VALUE = 2") != first


def test_tensors_frames_and_object_arrays_count_by_content():
    import pandas as pd
    import torch

    for make in (torch.tensor, pd.Series, pd.DataFrame, lambda values: np.array([str(v) * 2 for v in values], object)):
        assert fingerprint(make([1.0, 2.0])) == fingerprint(make([1.0, 2.0])) != fingerprint(make([1.0, 3.0]))


def test_libraries_beside_a_module_are_not_read_whatever_their_folder_is_called(tmp_path, monkeypatch):
    # As `pip install --target` leaves them. Parsing either library would fail.
    files = {
        "target_stage.py": "def stage():\n    import big_library, lone_library, target_helper\n",
        "target_helper.py": "VALUE = 1",
        "big_library/__init__.py": "not Python at all",
        "lone_library.py": "not Python at all",
        "big_library-1.0.dist-info/RECORD": "big_library/__init__.py,,\nlone_library.py,,\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    stage = importlib.import_module("target_stage").stage
    before = fingerprint(stage)
    (tmp_path / "target_helper.py").write_text("VALUE = 2")
    module.source_digest.cache_clear()
    assert fingerprint(stage) != before
