"""Counts each word's uses before a year of its own, and from that year on."""

import numpy as np
import pandas as pd

from senseshift.corpus.index import Index


def counts_around(span: Index, split_years: pd.Series) -> pd.DataFrame:
    """Return a row for every word of a text, with its uses and documents on each side of its `split_year`.

    The columns are `count_old`, `count_new`, `documents_old`, `documents_new` and `split_year`, which is the first
    year of the later side. A word that `split_years` lacks is split at the year of the middle document.
    """
    years = span.documents["year"].to_numpy(dtype=int)
    middle = max(int(np.median(years)), years.min() + 1)
    splits = split_years.reindex(span.frequencies.index, fill_value=middle).to_numpy(dtype=int)
    size = len(span.words)
    uses_after = np.zeros(size, int)
    documents_after = np.zeros(size, int)
    # A document may go on into the next block, where its words must not count again.
    last_seen_in = np.full(size, -1)
    for offset, tokens, _ in span.blocks():
        documents = np.searchsorted(span.token_bounds[1:], np.arange(offset, offset + len(tokens)), side="right")
        is_after = years[documents] >= splits[tokens]
        uses_after += np.bincount(tokens[is_after], minlength=size)
        document, word = np.divmod(pd.unique(documents[is_after] * size + tokens[is_after]), size)
        documents_after += np.bincount(word[document != last_seen_in[word]], minlength=size)
        np.maximum.at(last_seen_in, word, document)
    columns = {
        "count_old": span.frequencies - uses_after,
        "count_new": uses_after,
        "documents_old": span.document_frequencies - documents_after,
        "documents_new": documents_after,
        "split_year": splits,
    }
    return pd.DataFrame(columns)
