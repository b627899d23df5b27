"""From labelled uses to shares, distances, and senses gained and lost.

`uses` has the columns `lemma`, `sense`, `document` and `period`, the last an ordered categorical.
"""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from senseshift.stats.distances import jensen_shannon
from senseshift.stats.intervals import wilson_interval

# One use may be a slip of the labeller.
_ABSENT = 1
_SIGNIFICANT = 0.05


def shares_of(uses: pd.DataFrame, min_uses: int) -> pd.DataFrame:
    """One row for each word, period and sense. A period without uses has no share."""
    rows = []
    for lemma, counts in _counts(uses):
        documents = uses[uses["lemma"] == lemma].groupby("period", observed=False)["document"].nunique()
        for period, by_sense in counts.iterrows():
            total = int(by_sense.sum())
            for sense, count in by_sense.items():
                share = (count / total, *map(float, wilson_interval(count / total, total))) if total else (np.nan,) * 3
                rows.append((lemma, period, sense, count, total, documents[period], *share, int(total < min_uses)))
    return pd.DataFrame(
        rows, columns=["lemma", "period", "sense", "count", "uses", "documents", "share", "low", "high", "too_few"]
    )


def distances_of(uses: pd.DataFrame, min_uses: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each word's score, from its first to its last period with enough uses; and the steps between those periods."""
    scores, steps = [], []
    for lemma, counts in _counts(uses, min_uses):
        steps += [
            (lemma, old, new, jensen_shannon(counts.loc[old], counts.loc[new]))
            for old, new in itertools.pairwise(counts.index)
        ]
        if len(counts) < 2:
            scores.append((lemma, np.nan, None, None))
        else:
            scores.append((lemma, jensen_shannon(counts.iloc[0], counts.iloc[-1]), counts.index[0], counts.index[-1]))
    table = pd.DataFrame(scores, columns=["word", "score", "old", "new"]).sort_values(
        "score", ascending=False, kind="stable"
    )
    return table, pd.DataFrame(steps, columns=["lemma", "old", "new", "distance"])


def events_of(uses: pd.DataFrame, min_uses: int) -> pd.DataFrame:
    """A sense is gained where it first stops being absent, and lost where it last does so, if chance is unlikely.

    A small period easily misses a sense, so the periods before and after the point are each pooled for the test.
    """
    rows = []
    for lemma, counts in _counts(uses, min_uses):
        totals = counts.sum(axis=1)
        for sense, (event, order) in itertools.product(counts, (("gained", 1), ("lost", -1))):
            own, all_uses = counts[sense].iloc[::order], totals.iloc[::order]
            empty = int((own.cumsum() <= _ABSENT).sum())
            if not 0 < empty < len(own):
                continue
            sides = [
                (int(own.iloc[part].sum()), int(all_uses.iloc[part].sum()))
                for part in (slice(empty), slice(empty, None))
            ]
            p = fisher_exact([[count, total - count] for count, total in sides], alternative="less").pvalue
            if p < _SIGNIFICANT:
                before, after = sides[::order]
                period = own.index[empty if event == "gained" else empty - 1]
                rows.append((lemma, sense, event, period, *before, *after, p))
    counted = ["count_before", "uses_before", "count_after", "uses_after"]
    return pd.DataFrame(rows, columns=["lemma", "sense", "event", "period", *counted, "p_value"])


def agreement_of(uses: pd.DataFrame, annotated: pd.DataFrame, min_uses: int) -> pd.DataFrame:
    """The distance between two labellings of the same uses, in each period with enough."""
    rows = []
    for (lemma, ours), (_, theirs) in zip(_counts(uses, min_uses), _counts(annotated, min_uses), strict=True):
        ours, theirs = ours.align(theirs, fill_value=0)
        rows += [
            (lemma, period, int(ours.loc[period].sum()), jensen_shannon(ours.loc[period], theirs.loc[period]))
            for period in ours.index
        ]
    return pd.DataFrame(rows, columns=["lemma", "period", "uses", "distance"])


def _counts(uses: pd.DataFrame, min_uses: int = 0) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each word, periods × senses."""
    for lemma, own in uses.groupby("lemma"):
        counts = own.groupby(["period", "sense"], observed=False).size().unstack(fill_value=0)
        yield lemma, counts[counts.sum(axis=1) >= min_uses]
