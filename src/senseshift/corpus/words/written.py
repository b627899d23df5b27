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
from senseshift.corpus.index import Index
from senseshift.corpus.writer import index_writer
from senseshift.data.corpus.tokenise import on_one_line
from senseshift.data.corpus.typography import plain_marks
from senseshift.terminal import progress


def as_written(index: Index, cache: Cache) -> Index:
    """Return the same text with each token as it is written, in its own case and in plain typography."""

    def build(folder: Path) -> None:
        words: dict[str, int] = defaultdict(itertools.count().__next__)

        @remembered
        def number_of(piece: str) -> int:
            return words[plain_marks(on_one_line(piece))]

        with progress(f"Reading the written forms of {index.name}"), index_writer(folder) as writer:
            for sentence in range(index.sentence_count):
                writer.add_sentence(map(number_of, index.source(sentence).pieces[1::2]))
            writer.words = list(words)
            writer.document_bounds = index.document_bounds.tolist()

    folder = cache.entry("index", (as_written, index.source, index.document_bounds), build)
    return Index.load(index.name, folder, index.documents, index.source)


def renamed(index: Index, rename: Callable[[str], str], cache: Cache) -> Index:
    """Return the same text with each word under the name that `rename` gives it. Words may thereby become one."""
    names = list(map(rename, index.words))
    if names == index.words:
        return index
    numbers, words = pd.factorize(np.array(names, dtype=object))

    def build(folder: Path) -> None:
        with index_writer(folder) as writer:
            writer.words = words.tolist()
            writer.document_bounds = index.document_bounds.tolist()
            for _, tokens, bounds in index.blocks():
                writer.add_sentences(numbers[tokens], bounds)

    folder = cache.entry("index", (renamed, index, index.document_bounds, "\0".join(names)), build)
    return replace(Index.load(index.name, folder, index.documents, index.source), notes=index.notes)
