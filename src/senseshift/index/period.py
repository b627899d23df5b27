"""The counts of words in several periods."""

from collections.abc import Sequence

import pandas as pd

from senseshift.corpus.period import Period


def counts_side_by_side(periods: Sequence[Period]) -> pd.DataFrame:
    """Return how often each word is used, with a row for each word and a column for each period, numbered from 0."""
    return pd.concat([period.frequencies for period in periods], axis=1, ignore_index=True).fillna(0).astype(int)


def shared_words(periods: Sequence[Period], least: int) -> pd.Index:
    """Return the words that have at least `least` uses in every period.

    Example:
        `shared_words(periods, 1).tolist()` is the vocabulary that all periods have in common.
    """
    counts = counts_side_by_side(periods)
    return counts.index[counts.min(axis=1) >= least]
