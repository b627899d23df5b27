"""The counts of words in several periods."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from senseshift.corpus.period import Period


def counts_side_by_side(periods: Sequence[Period]) -> pd.DataFrame:
    """Return how often each word is used, with a row for each word and a column for each period, numbered from 0."""
    # `pd.concat` would look up each word several times, which takes seconds in a large corpus.
    words = pd.Index([], dtype=object)
    columns = []
    for period in periods:
        own = period.frequencies
        rows = words.get_indexer(own.index)
        is_new = rows < 0
        rows[is_new] = len(words) + np.arange(is_new.sum())
        words = words.append(own.index[is_new]) if len(words) else own.index
        columns.append((rows, own.to_numpy(int)))
    counts = np.zeros((len(periods), len(words)), int)
    for column, (rows, uses) in zip(counts, columns, strict=True):
        column[rows] = uses
    return pd.DataFrame(counts.T, words)


def pooled_counts(frequencies: Sequence[pd.Series], least: float) -> pd.Series:
    """Add up several texts' `frequencies`, and return those of at least `least`, highest first and then by alphabet."""
    # Most words are too rare in every text, and are not worth looking up in the others.
    candidates = [own.index[own.to_numpy() * len(frequencies) >= least] for own in frequencies]
    words = candidates[0].append(candidates[1:]).unique()
    counts: pd.Series = sum(own.reindex(words, fill_value=0) for own in frequencies)
    counts = counts[counts >= least]
    # Python sorts strings several times as fast as pandas does.
    by_alphabet = sorted(range(len(counts)), key=counts.index.tolist().__getitem__)
    return counts.iloc[by_alphabet].sort_values(ascending=False, kind="stable")


def shared_words(periods: Sequence[Period], least: int) -> pd.Index:
    """Return the words that have at least `least` uses in every period.

    Example:
        `shared_words(periods, 1).tolist()` is the vocabulary that all periods have in common.
    """
    counts = counts_side_by_side(periods)
    return counts.index[counts.min(axis=1) >= least]
