"""Reading a corpus's text into its index, which happens once, whatever periods are then selected from it."""

import itertools
import json
import pickle
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.source import SourceWriter, source_writer, stored_source
from senseshift.corpus.writer import IndexWriter, index_writer
from senseshift.data.corpus.blocks import SentenceBlock
from senseshift.data.corpus.detection import markup_in
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.parts import Part, in_parts, workers_for
from senseshift.data.corpus.table import TableCorpus
from senseshift.data.types import Document, Sentence, Texts
from senseshift.data.years import Date
from senseshift.terminal import progress
from senseshift.workers.stream import in_processes

#: gensim silently ignores a sentence's tokens past this number, so longer sentences are cut into several.
MAX_SENTENCE = 10_000


@dataclass(frozen=True)
class StoredCorpus:
    """A corpus in the cache, with what was noticed while it was read."""

    #: Holds the files of an `Index` and of its `Source`.
    folder: Path
    #: Each document that has words, without its sentences.
    documents: list[Document]
    #: For each document, the first markup that was seen among its words, if any.
    markup: list[str | None]
    #: The place among the tokens of each word that a line's end broke.
    broken: np.ndarray
    #: How each of those words is spelt if the hyphen is its own.
    compounds: np.ndarray

    @cached_property
    def index(self) -> Index:
        """All of its text, without a name or a table of documents, which depend on the period."""
        return Index.load("", self.folder, pd.DataFrame(), stored_source(self.folder))


def stored_corpus(texts: Texts, cache: Cache) -> StoredCorpus:
    """Return a corpus from the cache, reading its text first if it is not there."""
    folder = cache.entry("index", (stored_corpus, texts), partial(_read, texts))
    found = json.loads((folder / "documents.json").read_text())
    broken, compounds = np.load(folder / "broken.npy").reshape(-1, 2).T
    stored = found["documents"]
    # Each is replaced where it stands, since there may be a million.
    for position, document in enumerate(stored):
        stored[position] = _from_json(document)
    return StoredCorpus(folder, stored, found["markup"], broken, np.array(found["compounds"], object)[compounds])


class _Batch(NamedTuple):
    """The sentences of some documents in a row, ready to be added to an index."""

    block: SentenceBlock
    #: Each document as `_as_json` gives it, and the first markup that was seen among its words.
    documents: list[list[object]]
    markup: list[str | None]
    #: Whether its first document began in the batch before.
    continues: bool


def _read(texts: Texts, folder: Path) -> None:
    """Write a corpus's tokens, its text as it was written, and its documents into a folder.

    Its parts are split into words side by side, and joined in order. Where they were cut leaves no trace.
    """
    # A user's subclass may have its own `documents`, which the parts would pass over.
    if type(texts) is FileCorpus or type(texts) is TableCorpus:
        parts = texts.parts()
        workers = workers_for(texts.size())
    else:
        parts = iter([Part(texts.documents)])
        workers = 0
    with (
        progress(f"Reading {texts.name}"),
        index_writer(folder) as writer,
        source_writer(folder) as add_source,
        # A part may be a large file, so its batches wait on disk until those before them are added.
        tempfile.TemporaryDirectory(dir=folder) as waiting,
    ):
        joiner = _Joiner(writer, add_source)
        in_processes(partial(_split, Path(waiting)), enumerate(parts), joiner.add_saved, workers)
        joiner.finish(folder)
    if isinstance(texts, FileCorpus):
        texts.require_unchanged()


def _split(folder: Path, numbered: tuple[int, Part]) -> list[Path]:
    """Read a part of a corpus, split it into words, and return the files in which its batches are saved."""
    number, part = numbered
    files: list[Path] = []
    for piece in in_parts(part.documents()):
        batch = _batch(list(piece.documents()), piece.continues if files else part.continues)
        files.append(folder / f"{number}-{len(files)}")
        files[-1].write_bytes(pickle.dumps(batch, pickle.HIGHEST_PROTOCOL))
    return files


def _batch(documents: Sequence[Document], continues: bool) -> _Batch:
    """Split documents into sentences of at most `MAX_SENTENCE` words, and look for markup in them."""
    block = SentenceBlock.of([document.sentences for document in documents])
    markup: list[str | None] = [None] * len(documents)
    suspects = block.sentences_with(b"<&")
    for sentence, document in zip(suspects.tolist(), block.documents[suspects].tolist(), strict=True):
        markup[document] = markup[document] or markup_in(block.sentence(sentence))
    if np.diff(block.bounds).max(initial=0) > MAX_SENTENCE:
        whole = map(block.sentences_of, range(len(documents)))
        block = SentenceBlock.of_sentences(itertools.chain.from_iterable(map(_shortened, own)) for own in whole)
    return _Batch(block, list(map(_as_json, documents)), markup, continues)


class _Joiner:
    """Adds batches to an index in the order of the text, and numbers their words as they first occur."""

    def __init__(self, writer: IndexWriter, add_source: SourceWriter) -> None:
        self._writer = writer
        self._add_source = add_source
        self._words: dict[str, int] = defaultdict(itertools.count().__next__)
        self._compounds: dict[str, int] = defaultdict(itertools.count().__next__)
        #: For each broken word, its place among the tokens and the number of its compound.
        self._broken = array("q")
        #: These three have an item for each document so far, even one without words.
        self._documents: list[list[object]] = []
        self._markup: list[str | None] = []
        self._sentence_counts: list[int] = []

    def add_saved(self, files: Iterable[Path]) -> None:
        """Add the batches that `_split` has saved, and delete their files."""
        for file in files:
            self._add(*pickle.loads(file.read_bytes()))
            file.unlink()

    def _add(
        self, block: SentenceBlock, documents: list[list[object]], markup: list[str | None], continues: bool
    ) -> None:
        for place, compound in block.compounds.items():
            self._broken.extend((self._writer.size + place, self._compounds[compound]))
        numbers = np.fromiter(map(self._words.__getitem__, block.words), np.int32, len(block.words))
        self._writer.add_sentences(numbers[block.tokens], block.bounds)
        self._add_source(block.text, block.text_bounds, block.lines)
        counts = np.bincount(block.documents, minlength=len(documents)).tolist()
        if continues:
            self._documents.pop()
            markup[0] = self._markup.pop() or markup[0]
            counts[0] += self._sentence_counts.pop()
        self._documents += documents
        self._markup += markup
        self._sentence_counts += counts

    def finish(self, folder: Path) -> None:
        """Give the writer its words and its documents, and save the rest. Documents without words are left out."""
        counts = self._sentence_counts
        self._writer.words = list(self._words)
        self._writer.document_bounds = [0, *itertools.accumulate(filter(None, counts))]
        np.save(folder / "broken.npy", np.array(self._broken))
        found = {
            "documents": list(itertools.compress(self._documents, counts)),
            "markup": list(itertools.compress(self._markup, counts)),
            "compounds": list(self._compounds),
        }
        (folder / "documents.json").write_text(json.dumps(found))


def _as_json(document: Document) -> list[object]:
    # A user's reader may give a NumPy number as the year.
    year = None if document.year is None else int(document.year)
    return [str(document.name), year, document.file, document.date, dict(document.metadata)]


def _from_json(stored: list[Any]) -> Document:
    name, year, file, date, metadata = stored
    if date:
        written, years, *rest = date
        date = Date(written, tuple(years), *rest)
    # Equal strings are shared, since there may be a million.
    return Document(name, (), year, file=name if file == name else file, date=date, metadata=metadata)


def _shortened(sentence: Sentence) -> Iterator[Sentence]:
    """Cut a sentence into parts of at most `MAX_SENTENCE` words, each with its own text and line."""
    if len(sentence) <= MAX_SENTENCE:
        yield sentence
        return
    pieces = Sentence.pieces(sentence.marked)
    line = sentence.line
    for start in range(0, len(sentence), MAX_SENTENCE):
        end = start + MAX_SENTENCE
        marked = Sentence.MARK.join(["" if start else pieces[0], *pieces[2 * start + 1 : 2 * end + 1]])
        compounds = [(place - start, compound) for place, compound in sentence.compounds if start <= place < end]
        yield Sentence(sentence[start:end], marked, line, compounds)
        line += marked.count("\n")
