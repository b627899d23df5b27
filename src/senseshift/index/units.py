"""The parts of a period that count as independent: its documents, pools of them, or long passages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from senseshift.index.index import Index

#: A period with fewer is cut into passages.
MIN_DOCUMENTS = 5
# More passages would cut through single books, and a book's own habits would pass for its period's.
PASSAGES = 8
MOST_UNITS = 40


def has_documents(period: Any) -> bool:
    if period.has_text:
        return len(np.unique(period.document_bounds)) > MIN_DOCUMENTS
    return len({usage.document for usage in period.usages if usage.document}) >= MIN_DOCUMENTS


def documents_by_word(period: Any) -> pd.Series:
    """In how many documents each word occurs. Empty if the data names none."""
    if period.has_text:
        return spread(period, period.document_bounds)
    pairs = {(usage.lemma, usage.document) for usage in period.usages if usage.document}
    return pd.Series([word for word, _ in pairs], dtype=object).value_counts()


def unit_bounds(indexes: Sequence[Index]) -> list[np.ndarray]:
    """In each period, unit i is the sentences from `bounds[i]` up to `bounds[i + 1]`."""
    return [_pooled(index) if has_documents(index) else _passages(index) for index in indexes]


def _pooled(index: Index) -> np.ndarray:
    """Neighbours are pooled, since they are the likeliest to share an author or a subject."""
    bounds = np.unique(index.document_bounds)
    return bounds[np.linspace(0, len(bounds) - 1, min(len(bounds), MOST_UNITS + 1)).round().astype(int)]


def _passages(index: Index) -> np.ndarray:
    return np.unique(np.searchsorted(index.bounds, np.linspace(0, len(index.tokens), PASSAGES + 1)))


def spread(index: Index, bounds: np.ndarray) -> pd.Series:
    """By word: in how many of these runs of sentences it occurs."""
    counts, last = np.zeros(len(index.words), dtype=int), np.full(len(index.words), -1)
    ends = index.bounds[bounds[1:]]
    for offset, tokens, _ in index.blocks():
        runs = np.searchsorted(ends, np.arange(offset, offset + len(tokens)), side="right")
        run, word = np.divmod(pd.unique(runs * len(counts) + tokens), len(counts))
        counts += np.bincount(word[run != last[word]], minlength=len(counts))
        np.maximum.at(last, word, run)
    return pd.Series(counts, index.frequencies.index)
