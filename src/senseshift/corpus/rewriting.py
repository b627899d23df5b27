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
    """Without the tokens at `dropped`, and with the words `added` before those `at`. Both arrays are sorted."""
    words = list(dict.fromkeys([*index.words, *added]))
    ids = pd.Index(words, dtype=object).get_indexer(added)

    def build(folder: Path) -> None:
        with index_writer(folder) as writer:
            writer.words, writer.documents = words, index.documents
            writer.document_bounds = index.document_bounds.tolist()
            for offset, tokens, bounds in index.blocks():
                out, into = (slice(*np.searchsorted(one, [offset, offset + len(tokens)])) for one in (dropped, at))
                gone, before = dropped[out] - offset, at[into] - offset
                tokens = np.insert(np.delete(tokens, gone), before - np.searchsorted(gone, before), ids[into])
                writer.add_sentences(tokens, bounds - np.searchsorted(gone, bounds) + np.searchsorted(before, bounds))

    key = (rewritten, index, index.documents, index.document_bounds, dropped, at, ids, words[len(index.words) :])
    return replace(Index.load(index.name, cache.entry("index", key, build), index.source), notes=index.notes)


def with_phrases(periods: Sequence[Period], targets: Sequence[str], cache: Cache) -> list[Period]:
    """Each use of a phrase among the targets as one token. A target inside it stays too, and so keeps its count."""
    return [_merged(period, targets, cache) if isinstance(period, Index) else period for period in periods]


def _merged(index: Index, targets: Sequence[str], cache: Cache) -> Index:
    phrases = sorted(filter(index.is_phrase, targets))
    places = index.places(phrases).items() if phrases else ()
    spans = ((start, end, phrase) for phrase, found in places for start, end in found.tolist())
    uses = sorted(use for use in spans if index.words[index.tokens[use[0]]] != use[2])
    if not uses:
        return index
    covered = np.unique([at for start, end, _ in uses for at in range(start, end)])
    dropped = covered[index.rows(list(dict.fromkeys(targets)))[index.tokens[covered]] < 0]
    starts, _, added = zip(*uses, strict=True)
    return replace(rewritten(index, dropped, np.array(starts), added, cache), unmerged=index)
