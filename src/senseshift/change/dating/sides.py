"""Divides a span of years into an earlier and a later side, for each word or for all."""

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.selecting import select_documents
from senseshift.data.periods import YearSpan


def years_of_works(text: Index) -> np.ndarray:
    """Return the year of each dated work of a text, in rising order."""
    return np.sort(text.documents.groupby("work")["year"].min().dropna().to_numpy(dtype=int))


def middle_year(span: Index) -> int:
    """Return the year of the middle work, as the first year of a later side. It leaves the earlier side some text."""
    years = years_of_works(span)
    return int(max(years[len(years) // 2], years[0] + 1))


def outer_thirds(span: Index, cache: Cache) -> list[Index]:
    """Return about the first and the last third of a span's works as two periods, which are named by their years."""
    years = years_of_works(span)
    third = (len(years) - 1) // 3
    last_early = min(years[third], years[years < years[-1]][-1])
    first_late = max(years[-1 - third], years[years > last_early][0])
    own_years = span.documents["year"].to_numpy(dtype=int)
    return [
        select_documents(span, (own_years >= first) & (own_years <= last), str(YearSpan(first, last)), cache)
        for first, last in ((own_years.min(), last_early), (first_late, own_years.max()))
    ]


def counts_around(span: Index, split_years: pd.Series) -> pd.DataFrame:
    """Return a row for every word of a text, with its uses and documents on each side of its `split_year`.

    The columns are `count_old`, `count_new`, `documents_old`, `documents_new` and `split_year`, which is the first
    year of the later side. A word that `split_years` lacks is split at the `middle_year`.
    """
    years = span.documents["year"].to_numpy(dtype=int)
    splits = split_years.reindex(span.frequencies.index, fill_value=middle_year(span)).to_numpy(dtype=int)
    uses_after, documents_after = span.counts_since(years, splits)
    columns = {
        "count_old": span.frequencies - uses_after,
        "count_new": uses_after,
        "documents_old": span.document_frequencies - documents_after,
        "documents_new": documents_after,
        "split_year": splits,
    }
    return pd.DataFrame(columns)
