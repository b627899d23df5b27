"""Reading a corpus in parts, side by side, and only once."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from senseshift.cache import Cache
from senseshift.corpus.reading import stored_corpus
from senseshift.corpus.selecting import index_periods
from senseshift.corpus.words import written
from senseshift.data.corpus import parts
from senseshift.data.corpus.blocks import SentenceBlock
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.sentences import Layout, Prose
from senseshift.data.readers.dated import read_dated
from senseshift.errors import InputError
from senseshift.workers import stream
from tests.data.saving import write, write_table

#: All that may change where a word or a sentence ends, or whose reading depends on what stands beside it.
PIECES = [" ", " ", " ", "  ", "\n", "\v", "\t", "\xa0", "\x1c", "-", "-\n", "- \n ", "¬\n", "\xad", "'", "’", "ʼ", "•"]
PIECES += [".", ". ", "! ", " »", ",", "。", '"', "_", "·", "<i>", "&amp;", "and", "or", "thous", "Mr", "l", "qu", "é"]
PIECES += ["a", "Word", "well", "İ", "Σ", "ſ", "1", "\u0301", "אב", "語"]


def scrambled(rng, length):
    return "".join(rng.choices(PIECES, k=length))


@pytest.mark.parametrize("layout", [Layout("raw"), Layout("tei", lowercase=True), Layout("tokenised", lowercase=True)])
def test_sentences_that_are_split_together_have_the_words_that_each_has_alone(layout):
    rng = random.Random(0)
    lengths = [rng.choices([0, 1, 3, 40], k=rng.randrange(5)) for _ in range(2000)]
    documents = [Prose(layout, [(7, scrambled(rng, length), ()) for length in own]) for own in lengths]
    block = SentenceBlock.of(documents)

    def described(sentences):
        return [(list(one), one.marked, one.line, list(one.compounds)) for one in sentences]

    assert (len(block.compounds) > 100) == layout.is_running_text
    for number, document in enumerate(documents):
        assert described(block.sentences_of(number)) == described(document)


def write_corpus(folder, kind):
    """Write twelve texts, of which one has no words and one is long, and return the corpus's path."""
    rng = random.Random(1)
    texts = [[f"{scrambled(rng, 30)} end." for _ in range(size)] for size in (3, 3, 0, 3, 60, *[2] * 7)]
    texts = [[line.replace("\v", " ").replace("\x1c", " ") for line in lines] for lines in texts]
    if kind == "table":
        return write_table(folder / "texts.csv", [["year", "text"], *(["1850", "\n".join(one) + "?"] for one in texts)])
    for number, lines in enumerate(texts):
        if kind == "text":
            write(folder / f"{1850 + number}.txt", "\n\n".join(lines))
        else:
            body = "".join(f"<p>{line.replace('<i>', '<w>' + str(number) + '</w>')}</p>" for line in lines)
            write(folder / f"{1850 + number}.xml", f"<TEI><text>{body}</text></TEI>")
    return folder


def leave_all_to_a_worker(monkeypatch):
    monkeypatch.setattr(parts, "_CHARACTERS_A_WORKER", 1)
    monkeypatch.setattr(stream, "usable_cores", lambda: 2)
    do_one = stream._Stream._do_one
    monkeypatch.setattr(stream._Stream, "_do_one", lambda self: not self._workers and do_one(self))


def digests_of_index(corpus, cache):
    return json.loads((stored_corpus(corpus, Cache(cache)).folder / "manifest.json").read_text())


@pytest.mark.parametrize(("kind", "has_worker"), [("text", False), ("tei", False), ("table", True)])
def test_neither_the_parts_nor_the_workers_change_a_byte(kind, has_worker, tmp_path, monkeypatch):
    corpus = read_dated(write_corpus(tmp_path / "texts", kind), wrapped=True).periods[0].corpus
    whole = digests_of_index(corpus, tmp_path / "whole")
    monkeypatch.setattr(parts, "PART", 150)
    if has_worker:
        leave_all_to_a_worker(monkeypatch)
    assert len(list(corpus.parts())) > 10
    assert digests_of_index(corpus, tmp_path / "in parts") == whole


def test_the_first_faulty_file_is_named_whichever_process_reads_it(tmp_path, monkeypatch):
    folder = write_corpus(tmp_path / "texts", "text")
    corpus = read_dated(folder).periods[0].corpus
    for name in ("1851.txt", "1858.txt"):
        (folder / name).write_bytes(b"One.\nTw\xff.")
    monkeypatch.setattr(parts, "PART", 150)
    leave_all_to_a_worker(monkeypatch)
    monkeypatch.setattr(stream, "_TASKS_AHEAD", 2)
    with pytest.raises(InputError, match=r"1851.txt, line 2: this is not utf-8 text"):
        stored_corpus(corpus, Cache(tmp_path / "cache"))
    assert not list((tmp_path / "cache/index").iterdir())


def test_a_file_that_changes_before_it_is_read_is_not_cached_under_its_old_content(tmp_path):
    folder = write_corpus(tmp_path / "texts", "text")
    corpus = read_dated(folder).periods[0].corpus
    (folder / "1851.txt").write_text("Other words.")
    with pytest.raises(InputError, match=r"1851.txt changed while the corpus was read"):
        stored_corpus(corpus, Cache(tmp_path / "cache"))
    assert not list((tmp_path / "cache/index").iterdir())


def test_a_subclass_of_the_built_in_corpus_is_read_by_its_own_documents(tmp_path):
    class Backwards(FileCorpus):
        def documents(self):
            return (replace(one, sentences=[words[::-1] for words in one.sentences]) for one in super().documents())

    corpus = Backwards("old", {"a": write(tmp_path / "a.txt", "One two.")}, Layout("raw"))
    assert stored_corpus(corpus, Cache(tmp_path / "cache")).index.words == ["two", "One"]


def test_other_periods_of_lemmas_take_their_written_forms_from_those_of_the_corpus(tmp_path, monkeypatch):
    for year, form in ((1850, "Trains"), (1860, "train"), (1870, "trains")):
        write(tmp_path / f"texts/{year}.vrt", f"The\tDT\tthe\n{form}\tNN\ttrain\n")
    cache = Cache(tmp_path / "cache")

    def forms_in(period):
        [index] = index_periods(read_dated(tmp_path / "texts", [period], cache=cache).periods, cache)
        forms = written.as_written(index, cache)
        return [forms.words[token] for token in forms.tokens]

    assert forms_in("1850-1859") == ["The", "Trains"]
    monkeypatch.setattr(written, "written_words", pytest.fail)
    assert forms_in("1860-1879") == ["The", "train", "The", "trains"]


def test_a_corpus_is_opened_again_only_if_it_has_changed(tmp_path):
    paths = [write_corpus(tmp_path / "texts" / kind, kind) for kind in ("text", "tei", "table")]
    program = """
import sys, time
from senseshift import Corpus, fingerprint

opened = set()
sys.addaudithook(lambda event, details: opened.add(str(details[0])) if event == "open" else None)
fingerprint._REMEMBER_AFTER_WHOLE_SECONDS = 0
for step in range(3):
    if step == 2:
        with open(sys.argv[1] + "/1850.txt", "a") as file:
            file.write(" The end.")
    time.sleep(0.1)
    fingerprint._remembered.clear()
    opened.clear()
    uses = [len(Corpus(path).uses("the")) for path in sys.argv[1:]]
    print(uses, sum("/texts/" in name for name in opened))
"""
    done = subprocess.run([sys.executable, "-c", program, *paths], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[0, 0, 0] 25", "[0, 0, 0] 0", "[1, 0, 0] 12"], done.stderr
