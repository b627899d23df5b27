"""A text's words as they are written, beside the lemmas or standard spellings as which they are counted."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache as remembered
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.excerpts import write_excerpts
from senseshift.corpus.index import Index
from senseshift.corpus.source import Source, known_length, origins, written_words
from senseshift.corpus.writer import index_writer
from senseshift.data.corpus.tokenise import on_one_line
from senseshift.data.corpus.typography import plain_marks
from senseshift.terminal import progress

_SENTENCES_AT_ONCE = 256


def as_written(index: Index, cache: Cache) -> Index:
    """Return the same text with each token as it is written, in its own case and in plain typography."""

    def build(folder: Path) -> None:
        # The text of a whole corpus is gone through once, and then serves all periods that are selected from it.
        passages = list(origins(index.source, 0, index.sentence_count))
        lengths: dict[Source, int] = {}
        for source, _, last in passages:
            lengths[source] = max(lengths.get(source, 0), known_length(source), last)
        forms = {source: _forms_in(source, length, cache) for source, length in lengths.items()}
        runs = [(forms[source], first, last) for source, first, last in passages]
        write_excerpts(runs, index.document_bounds, folder)

    folder = cache.entry("index", (as_written, index.source, index.document_bounds), build)
    return Index.load(index.name, folder, index.documents, index.source)


def _forms_in(source: Source, sentence_count: int, cache: Cache) -> Index:
    """Return an index of the written forms in the first sentences of a source. It has no documents."""

    def build(folder: Path) -> None:
        words: dict[str, int] = defaultdict(itertools.count().__next__)

        @remembered
        def number_of(piece: str) -> int:
            return words[plain_marks(on_one_line(piece))]

        with progress("Reading the written forms"), index_writer(folder) as writer:
            for first in range(0, sentence_count, _SENTENCES_AT_ONCE):
                sentences = written_words(source, first, min(first + _SENTENCES_AT_ONCE, sentence_count))
                tokens = np.fromiter(map(number_of, itertools.chain.from_iterable(sentences)), np.int32)
                writer.add_sentences(tokens, np.cumsum([0, *map(len, sentences)]))
            writer.words = list(words)

    return Index.load("", cache.entry("index", (_forms_in, source, sentence_count), build), pd.DataFrame(), source)


def renamed(index: Index, rename: Callable[[str], str], cache: Cache) -> Index:
    """Return the same text with each word under the name that `rename` gives it. Words may thereby become one."""
    names = list(map(rename, index.words))
    if names == index.words:
        return index
    numbers, words = pd.factorize(np.array(names, dtype=object))
    numbers = numbers.astype(np.int32)

    def build(folder: Path) -> None:
        with index_writer(folder) as writer:
            writer.words = words.tolist()
            writer.document_bounds = index.document_bounds.tolist()
            for _, tokens, bounds in index.blocks():
                writer.add_sentences(numbers.take(tokens), bounds)

    folder = cache.entry("index", (renamed, index, index.document_bounds, "\0".join(names)), build)
    return replace(Index.load(index.name, folder, index.documents, index.source), notes=index.notes)
