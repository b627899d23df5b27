"""An index with some tokens taken out and others put in."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.writer import index_writer


def rewritten(index: Index, dropped: np.ndarray, at: np.ndarray, added: Sequence[str], cache: Cache) -> Index:
    """Return an index without the tokens at the places `dropped`, and with each word `added` before its place in `at`.

    Both arrays of places must be sorted.
    """
    words = list(dict.fromkeys([*index.words, *added]))
    added_tokens = pd.Index(words, dtype=object).get_indexer(added)

    def build(folder: Path) -> None:
        with index_writer(folder) as writer:
            writer.words = words
            writer.document_bounds = index.document_bounds.tolist()
            for offset, tokens, bounds in index.blocks():
                block = [offset, offset + len(tokens)]
                added_here = slice(*np.searchsorted(at, block))
                gone = dropped[slice(*np.searchsorted(dropped, block))] - offset
                before = at[added_here] - offset
                tokens = np.delete(tokens, gone)
                tokens = np.insert(tokens, before - np.searchsorted(gone, before), added_tokens[added_here])
                writer.add_sentences(tokens, bounds - np.searchsorted(gone, bounds) + np.searchsorted(before, bounds))

    key = (rewritten, index, index.document_bounds, dropped, at, added_tokens, words[len(index.words) :])
    folder = cache.entry("index", key, build)
    return replace(Index.load(index.name, folder, index.documents, index.source), notes=index.notes)
