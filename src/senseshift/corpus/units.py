"""The parts of a period that count as independent: its documents, pools of them, or long passages."""

import hashlib
import itertools
from dataclasses import replace

import numpy as np
import pandas as pd

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.fingerprint import fingerprint

#: A period with fewer documents is cut into passages.
MIN_DOCUMENTS = 5
#: Into so many. More would cut through single books, and a book's own habits would pass for its period's.
PASSAGES = 8
#: More documents than this are pooled.
MOST_UNITS = 40
#: A period is also cut into passages if one document holds more than this share of it.
_LARGEST_SHARE = 0.75


def has_documents(period: Period) -> bool:
    """Tell whether a period has enough documents for a test to count them, with none that outweighs the rest."""
    if not isinstance(period, Index):
        return len({usage.document for usage in period.usages if usage.document}) >= MIN_DOCUMENTS
    sizes = np.diff(period.token_bounds)
    return bool(np.count_nonzero(sizes) >= MIN_DOCUMENTS and sizes.max() <= _LARGEST_SHARE * sizes.sum())


def in_units(index: Index) -> Index:
    """Return the text with its independent units in place of its documents. It serves for counting, not for quoting.

    The units' column `name` says what they are: "documents" or "passages".
    """
    index = _without_copies(index)
    if has_documents(index):
        kind = "documents"
        bounds = index.bounds
        units = np.unique(index.document_bounds)
        # Neighbours are pooled, since they are the likeliest to share an author or a subject.
        units = units[np.linspace(0, len(units) - 1, min(len(units), MOST_UNITS + 1)).round().astype(int)]
    else:
        kind = "passages"
        cuts = np.unique(np.linspace(0, len(index.tokens), PASSAGES + 1).round().astype(int))
        bounds = np.union1d(index.bounds, cuts)
        units = np.searchsorted(bounds, cuts)
    return replace(
        index,
        bounds=bounds,
        documents=pd.DataFrame({"name": [kind] * (len(units) - 1)}),
        document_bounds=units,
        digest=fingerprint(index.digest, bounds[units]),
    )


def _without_copies(index: Index) -> Index:
    """Keep only the first of any documents with the same words, which would pass for several that agree."""
    spans = itertools.pairwise(index.token_bounds.tolist())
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
        documents=index.documents[is_first].reset_index(drop=True),
        document_bounds=np.append(0, np.cumsum(lengths[is_first])),
        digest=fingerprint(index.digest, is_first),
    )
