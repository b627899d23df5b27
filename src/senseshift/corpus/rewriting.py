"""An index with some tokens taken out and others put in."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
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


def with_phrases(periods: Sequence[Period], targets: Sequence[str], cache: Cache) -> list[Period]:
    """Return the periods with each use of a phrase among the targets as one token, so that models can learn it.

    A target that stands inside such a phrase stays too, and so keeps its count.
    """
    return [_merged(period, targets, cache) if isinstance(period, Index) else period for period in periods]


def _merged(index: Index, targets: Sequence[str], cache: Cache) -> Index:
    phrases = sorted(filter(index.is_phrase, targets))
    places = index.places(phrases) if phrases else {}
    uses = sorted(
        (start, end, phrase)
        for phrase, found in places.items()
        for start, end in found.tolist()
        if index.words[index.tokens[start]] != phrase
    )
    if not uses:
        return index
    covered = np.unique([at for start, end, _ in uses for at in range(start, end)])
    is_target = index.rows(list(dict.fromkeys(targets)))[index.tokens[covered]] >= 0
    starts, _, added = zip(*uses, strict=True)
    return replace(rewritten(index, covered[~is_target], np.array(starts), added, cache), unmerged=index)
