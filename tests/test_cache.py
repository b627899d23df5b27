import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from senseshift import cache as module
from senseshift.cache import Cache
from senseshift.commands.cache import cache as cache_command


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path)


@pytest.fixture
def build():
    def fill(folder):
        fill.calls += 1
        (folder / "inner").mkdir()
        (folder / "inner/value.txt").write_text("whole")

    fill.calls = 0
    return fill


def test_an_entry_is_built_once_for_its_stage_inputs_and_libraries(cache, build, monkeypatch):
    assert cache.entry("a", 1, build) == cache.entry("a", 1, build)
    assert build.calls == 1
    cache.entry("a", 2, build)
    cache.entry("b", 1, build)
    monkeypatch.setattr(module, "library_versions", lambda: {"numpy": "99"})
    cache.entry("a", 1, build)
    assert build.calls == len(list(cache.entries())) == 4


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("inner/value.txt", "wrong"),
        ("inner/value.txt", None),
        ("stray.txt", ""),
        ("manifest.json", "{"),
        ("manifest.json", None),
    ],
)
def test_a_damaged_entry_is_rebuilt(cache, build, name, text):
    file = cache.entry("a", 1, build) / name
    if text is None:
        file.unlink()
    else:
        file.write_text(text)
    assert (cache.entry("a", 1, build) / "inner/value.txt").read_text() == "whole"
    assert build.calls == 2


def test_an_interrupted_build_leaves_nothing(cache, build):
    def interrupted(folder):
        build(folder)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.entry("a", 1, interrupted)
    assert list((cache.root / "a").iterdir()) == []


def test_what_a_killed_build_left_is_listed_and_never_served(cache, build):
    folder = cache.entry("a", 1, build)
    left = folder.rename(folder.with_suffix(".partial"))
    assert list(cache.entries()) == [left]
    assert list(cache.entries()) != [cache.entry("a", 1, build)]
    assert (build.calls, left.exists()) == (2, False)


def test_an_entry_being_built_is_waited_for_and_not_removed(cache, build):
    started, go_on = threading.Event(), threading.Event()

    def slow(folder):
        started.set()
        go_on.wait(60)
        build(folder)

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(cache.entry, "a", 1, slow)
        started.wait(60)
        second = pool.submit(cache.entry, "a", 1, build)
        removed = [cache.remove(entry) for entry in cache.entries()]
        go_on.set()
    assert (removed, first.result(), build.calls) == ([False], second.result(), 1)


def test_a_users_own_folders_are_no_entries(cache):
    for name in ("corpora/latin", f"mlartifacts/{'a' * 32}"):
        (cache.root / name).mkdir(parents=True)
    assert list(cache.entries()) == []


def test_clearing_all_forgets_the_digests_of_files_but_not_a_users_own_file(cache):
    (text := cache.root / "text.txt").write_text("words")
    time.sleep(0.1)  # a file that was just written is not recorded
    cache.list_files("a" * 32, "", [str(text)])
    (own := cache.root / "digests/mine.json").write_text("{}")
    assert len(list(own.parent.iterdir())) == 2
    cache_command("all", str(cache.root))
    assert list(own.parent.iterdir()) == [own]
