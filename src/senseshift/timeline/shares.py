"""From counted uses to shares and distances."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from senseshift.stats.distances import jensen_shannon
from senseshift.timeline.counts import WordCounts

_SHARES = ["lemma", "period", "sense", "count", "uses", "documents", "share", "low", "high"]


def shares_of(words: Sequence[WordCounts], uses: pd.DataFrame, min_uses: int) -> pd.DataFrame:
    """One row for each word, period and sense. A period without uses has no share."""
    documents = uses.groupby(["lemma", "period"], observed=False)["document"].nunique().unstack()
    documents = documents.reindex([word.lemma for word in words]).to_numpy()
    parts = []
    for word, own in zip(words, documents, strict=True):
        shown = np.flatnonzero((word.raw + word.corrected).any(axis=0))
        period, sense = np.indices(word.raw.shape)[:, :, shown].reshape(2, -1)
        names = np.array(word.periods, object)[period], np.array(word.senses, object)[sense]
        counted = word.raw[period, sense], word.uses[period], own[period]
        estimates = (estimate[period, sense] for estimate in word.shares())
        parts.append((np.full(len(period), word.lemma, object), *names, *counted, *estimates))
    table = pd.DataFrame(dict(zip(_SHARES, map(np.concatenate, zip(*parts, strict=True)), strict=True)))
    return table.assign(too_few=(table["uses"] < min_uses).astype(int), raw_share=table["count"] / table["uses"])


def distances_of(words: Sequence[WordCounts], min_uses: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each word's score, from its first to its last period with enough uses; and the steps between those periods."""
    scores: list[tuple[str, float, str | None, str | None]] = []
    steps = []
    for word in (word.with_at_least(min_uses) for word in words):
        periods, counts = word.periods, word.corrected
        steps += [
            (word.lemma, periods[old], periods[new], jensen_shannon(counts[old], counts[new]))
            for old, new in itertools.pairwise(range(len(periods)))
        ]
        if len(periods) < 2:
            scores.append((word.lemma, np.nan, None, None))
        else:
            scores.append((word.lemma, jensen_shannon(counts[0], counts[-1]), periods[0], periods[-1]))
    table = pd.DataFrame(scores, columns=["word", "score", "old", "new"]).sort_values(
        "score", ascending=False, kind="stable"
    )
    return table, pd.DataFrame(steps, columns=["lemma", "old", "new", "distance"])


def agreement_of(by_model: Sequence[WordCounts], annotated: Sequence[WordCounts], min_uses: int) -> pd.DataFrame:
    """The distance between two labellings of the same uses, in each period with enough."""
    rows = []
    for ours, theirs in zip(by_model, annotated, strict=True):
        for place in np.flatnonzero(ours.uses >= min_uses):
            right = pd.Series(theirs.raw[place], theirs.senses)
            pairs = (
                pd.Series(one[place], ours.senses).align(right, fill_value=0) for one in (ours.corrected, ours.raw)
            )
            rows.append((ours.lemma, ours.periods[place], ours.uses[place], *(jensen_shannon(*pair) for pair in pairs)))
    return pd.DataFrame(rows, columns=["lemma", "period", "uses", "distance", "raw_distance"])
