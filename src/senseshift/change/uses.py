"""A word's uses in a period, whether the period is running text or a ready sample."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from senseshift.change.index import Index
from senseshift.data.types import Usage, UsageSample
from senseshift.fingerprint import fingerprint

Period = Index | UsageSample

# Tokens kept on each side of the word, in a sentence that goes on longer.
_CONTEXT = 100


def frequencies(period: Period) -> pd.Series:
    if isinstance(period, Index):
        return period.frequencies
    counts = Counter(usage.lemma for usage in period.usages)
    return pd.Series(list(counts.values()), index=pd.Index(list(counts), dtype=object), dtype=int)


def shared_words(periods: Sequence[Period], least: int) -> pd.Index:
    """Those with so many uses in every period."""
    counts = pd.concat(map(frequencies, periods), axis=1).fillna(0)
    return counts.index[counts.min(axis=1) >= least]


def uses_in(period: Period, words: Sequence[str], limit: int, seed: int) -> list[Usage]:
    """Up to `limit` uses of each word. A word's draw does not depend on which other words are asked for."""

    def draw(word: str, size: int) -> np.ndarray:
        rng = np.random.default_rng(int(fingerprint(seed, word), 16))
        return np.sort(rng.choice(size, min(size, limit), replace=False))

    if isinstance(period, Index):
        found = positions(period, words).items()
        return [_usage_at(period, word, int(at)) for word, places in found for at in places[draw(word, len(places))]]
    by_word = defaultdict(list)
    for usage in period.usages:
        by_word[usage.lemma].append(usage)
    return [by_word[word][i] for word in words if word in by_word for i in draw(word, len(by_word[word]))]


def positions(index: Index, words: Sequence[str]) -> dict[str, np.ndarray]:
    """Where each word that occurs stands among the period's tokens."""
    rows = index.rows(words)
    places = np.concatenate([offset + np.flatnonzero(rows[tokens] >= 0) for offset, tokens, _ in index.blocks()])
    by_row = pd.Series(places).groupby(rows[index.tokens[places]])
    return {words[row]: group.to_numpy() for row, group in by_row}


def _usage_at(index: Index, word: str, at: int) -> Usage:
    sentence = np.searchsorted(index.bounds, at, side="right") - 1
    first, last = max(index.bounds[sentence], at - _CONTEXT), min(index.bounds[sentence + 1], at + _CONTEXT + 1)
    tokens = [index.words[token] for token in index.tokens[first:last]]
    start = sum(len(token) + 1 for token in tokens[: at - first])
    document = index.documents[np.searchsorted(index.document_bounds, sentence, side="right") - 1]
    return Usage(f"{index.name}:{at}", word, " ".join(tokens), start, start + len(word), document=document)
