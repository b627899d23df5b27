"""The parts of a period that count as independent: its documents, pools of them, or long passages."""

import hashlib
import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from senseshift.corpus.index import Index
from senseshift.corpus.period import once_a_period
from senseshift.fingerprint import fingerprint

#: A period with fewer is cut into passages.
MIN_DOCUMENTS = 5
# More passages would cut through single books, and a book's own habits would pass for its period's.
PASSAGES = 8
MOST_UNITS = 40
# A period is cut into passages too if one document holds more of it.
_LARGEST_SHARE = 0.75


def has_documents(period: Any) -> bool:
    if not period.has_text:
        return len({usage.document for usage in period.usages if usage.document}) >= MIN_DOCUMENTS
    sizes = np.diff(period.bounds[period.document_bounds])
    return bool(np.count_nonzero(sizes) >= MIN_DOCUMENTS and sizes.max() <= _LARGEST_SHARE * sizes.sum())


@once_a_period
def documents_by_word(period: Any) -> pd.Series:
    """In how many documents each word occurs. Empty if the data names none."""
    if not period.has_text:
        pairs = {(usage.lemma, usage.document) for usage in period.usages if usage.document}
        return pd.Series([word for word, _ in pairs], dtype=object).value_counts()
    counts, last = np.zeros(len(period.words), dtype=int), np.full(len(period.words), -1)
    ends = period.bounds[period.document_bounds[1:]]
    for offset, tokens, _ in period.blocks():
        documents = np.searchsorted(ends, np.arange(offset, offset + len(tokens)), side="right")
        document, word = np.divmod(pd.unique(documents * len(counts) + tokens), len(counts))
        counts += np.bincount(word[document != last[word]], minlength=len(counts))
        np.maximum.at(last, word, document)
    return pd.Series(counts, period.frequencies.index)


@once_a_period
def in_units(index: Index) -> Index:
    """The text with its units as its documents, each named "documents" or "passages". It is for counting alone."""
    index = _without_copies(index)
    if has_documents(index):
        # Neighbours are pooled, since they are the likeliest to share an author or a subject.
        kind, bounds, units = "documents", index.bounds, np.unique(index.document_bounds)
        units = units[np.linspace(0, len(units) - 1, min(len(units), MOST_UNITS + 1)).round().astype(int)]
    else:
        cuts = np.unique(np.linspace(0, len(index.tokens), PASSAGES + 1).round().astype(int))
        kind, bounds = "passages", np.union1d(index.bounds, cuts)
        units = np.searchsorted(bounds, cuts)
    digest = fingerprint(index.digest, bounds[units])
    return replace(index, bounds=bounds, documents=[kind] * (len(units) - 1), document_bounds=units, digest=digest)


def _without_copies(index: Index) -> Index:
    """A document and its copy would pass for two that agree."""
    spans = itertools.pairwise(index.bounds[index.document_bounds].tolist())
    is_first = ~pd.Index([hashlib.sha256(index.tokens[start:end].data).digest() for start, end in spans]).duplicated()
    if is_first.all():
        return index
    lengths = np.diff(index.document_bounds)
    tokens, bounds = index.gather(np.flatnonzero(np.repeat(is_first, lengths)))
    return replace(
        index,
        tokens=tokens,
        bounds=bounds,
        counts=np.bincount(tokens, minlength=len(index.words)),
        document_bounds=np.append(0, np.cumsum(lengths[is_first])),
        digest=fingerprint(index.digest, is_first),
    )
