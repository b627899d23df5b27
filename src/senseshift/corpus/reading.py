"""Reading a corpus's text into its index, which happens once, whatever periods are then selected from it."""

import itertools
import json
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from senseshift.cache import Cache
from senseshift.corpus.source import source_writer
from senseshift.corpus.writer import index_writer
from senseshift.data.corpus.detection import markup_in
from senseshift.data.types import Document, Sentence, Texts
from senseshift.data.years import Date
from senseshift.terminal import progress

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


def stored_corpus(texts: Texts, cache: Cache) -> StoredCorpus:
    """Return a corpus from the cache, reading its text first if it is not there."""
    folder = cache.entry("index", (stored_corpus, texts), partial(_read, texts))
    found = json.loads((folder / "documents.json").read_text())
    broken, compounds = np.load(folder / "broken.npy").reshape(-1, 2).T
    documents = list(map(_from_json, found["documents"]))
    return StoredCorpus(folder, documents, found["markup"], broken, np.array(found["compounds"], object)[compounds])


def _read(texts: Texts, folder: Path) -> None:
    """Write a corpus's tokens, its text as it was written, and its documents into a folder."""
    words: dict[str, int] = defaultdict(itertools.count().__next__)
    compounds: dict[str, int] = defaultdict(itertools.count().__next__)
    broken = array("q")
    documents = []
    markups = []
    with progress(f"Reading {texts.name}"), index_writer(folder) as writer, source_writer(folder) as add_source:
        number_of = words.__getitem__
        for document in texts.documents():
            markup = None
            for tokens in filter(None, document.sentences):
                sentence = tokens if isinstance(tokens, Sentence) else Sentence.of_words(tokens)
                for place, compound in sentence.compounds:
                    broken.extend((writer.size + place, compounds[compound]))
                for part in _parts(sentence) if len(sentence) > MAX_SENTENCE else (sentence,):
                    writer.add_sentence(map(number_of, part))
                    add_source(part)
                if not markup and ("<" in sentence.marked or "&" in sentence.marked):
                    markup = markup_in(sentence)
            if writer.end_document():
                documents.append(_as_json(document))
                markups.append(markup)
        writer.words = list(words)
    np.save(folder / "broken.npy", np.array(broken))
    found = {"documents": documents, "markup": markups, "compounds": list(compounds)}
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
    return Document(name, (), year, file=file, date=date, metadata=metadata)


def _parts(sentence: Sentence) -> Iterator[Sentence]:
    """Cut a sentence into parts of at most `MAX_SENTENCE` words, each with its own text and line."""
    pieces = Sentence.pieces(sentence.marked)
    line = sentence.line
    for start in range(0, len(sentence), MAX_SENTENCE):
        end = start + MAX_SENTENCE
        marked = Sentence.MARK.join(["" if start else pieces[0], *pieces[2 * start + 1 : 2 * end + 1]])
        yield Sentence(sentence[start:end], marked, line)
        line += marked.count("\n")
