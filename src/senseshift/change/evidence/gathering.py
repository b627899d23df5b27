"""Gathers what a reader needs to judge a word's change: its neighbours, its collocates, sentences and a picture."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from senseshift.change.evidence.records import PeriodEvidence, PicturePoint, WordEvidence
from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.data.types import Usage

#: How many neighbours are shown for a word in each period.
_NEIGHBOURS = 8
#: How many collocates are shown.
_COLLOCATES = 8
#: How many sentences are shown.
_SENTENCES = 3
#: The most uses of a word in a period from which its collocates and sentences are chosen.
_SAMPLED_USES = 200
#: The most uses of a word in a period that its picture shows.
_PICTURED_USES = 100
#: How many words on each side of a use can be its collocates.
_WINDOW = 6
#: The most words that are taken for function words, and so are no collocates.
_FUNCTION_WORDS = 120
#: A word's collocates and typical uses in one period.
_Company = tuple[list[str], list[Usage]]


def gather_evidence(
    words: Sequence[str],
    periods: Sequence[Period],
    spaces: Sequence[Space],
    min_uses: int,
    seed: int,
    years: Mapping[str, int] | None = None,
) -> list[WordEvidence]:
    """Return the evidence for each word. Words with under `min_uses` uses are mostly kept out of the neighbours."""
    neighbours = [_neighbours(space, period, words, min_uses) for space, period in zip(spaces, periods, strict=True)]
    company = _company_by_word(words, periods, seed)
    documents = [period.document_frequencies for period in periods]
    sizes = [period.frequencies.sum() for period in periods]
    evidence = []
    for word in words:
        sides = []
        for at, period in enumerate(periods):
            count = int(period.frequencies.get(word, 0))
            collocates, sentences = company[word][at]
            side = PeriodEvidence(
                neighbours=neighbours[at].get(word, []),
                collocates=collocates,
                sentences=sentences,
                uses=count if sizes[at] else None,
                documents=int(documents[at].get(word, 0)) if len(documents[at]) else None,
                per_million=1e6 * count / sizes[at] if isinstance(period, Index) else None,
            )
            sides.append(side)
        evidence.append(WordEvidence(word, sides, _picture(word, (spaces[0], spaces[-1]), (sides[0], sides[-1]))))
    return evidence


def _company_by_word(words: Sequence[str], periods: Sequence[Period], seed: int) -> dict[str, list[_Company]]:
    """Return for each word its collocates and typical uses in each period."""
    found = {}
    uses: list[dict[str, list[Usage]]] = [defaultdict(list) for _ in periods]
    for by_word, period in zip(uses, periods, strict=True):
        # Spread over documents, so that one book does not speak for its period.
        for usage in period.uses(words, _SAMPLED_USES, seed, spread=True):
            by_word[usage.lemma].append(usage)
    function_words = _function_words(periods, uses)
    rates = _rates_here_and_elsewhere(*periods)
    for word in words:
        company = [[_words_near(usage) - function_words for usage in by_word[word]] for by_word in uses]
        sides = []
        for at, by_word in enumerate(uses):
            elsewhere = [one for others in company[:at] + company[at + 1 :] for one in others]
            weights = _collocates(company[at], elsewhere, *rates[at])
            sides.append((list(weights)[:_COLLOCATES], _typical_uses(by_word[word], company[at], weights)))
        found[word] = sides
    return found


def _rates_here_and_elsewhere(*periods: Period) -> list[tuple[dict[str, float], dict[str, float]]]:
    """Return for each period the words' relative frequencies in it, and those in all other periods together."""
    return [(_token_rates([one]), _token_rates([other for other in periods if other is not one])) for one in periods]


def _neighbours(space: Space, period: Period, words: Sequence[str], min_uses: int) -> dict[str, list[str]]:
    """Return each word's nearest neighbours in a space by cosine, or nothing if its rows are not single vectors."""
    words = [word for word in words if word in space.vocabulary]
    if space.vectors.ndim != 2 or not words:
        return {}
    # The nearest neighbours of anything are rare words with poor vectors, so those are left out.
    counts = period.frequencies.reindex(space.vocabulary)
    candidates = space.vocabulary[~(counts < min(min_uses, counts.median()))]
    similarities = normalize(space.select(words)) @ normalize(space.select(candidates)).T
    nearest = np.argsort(-_dense(similarities), axis=1)[:, : _NEIGHBOURS + 1]
    return {
        word: [near for near in candidates[row] if near != word][:_NEIGHBOURS]
        for word, row in zip(words, nearest, strict=True)
    }


def _words_near(usage: Usage) -> set[str]:
    """Return the words in the window around a use, without punctuation, numbers and the target itself."""
    return {token for token in usage.neighbours(_WINDOW) if any(map(str.isalpha, token))} - {usage.lemma}


def _function_words(periods: Sequence[Period], uses: Sequence[dict[str, list[Usage]]]) -> set[str]:
    """Return the words that are among the most frequent in every period. In any language, they are function words."""
    tops = []
    for period, by_word in zip(periods, uses, strict=True):
        if isinstance(period, Index):
            counts = period.frequencies
        else:
            # Count the targets near which a word stands, since one target's own collocates are frequent here too.
            near_each_target = [set().union(*map(_words_near, own)) for own in by_word.values()]
            counts = pd.Series(Counter(word for near in near_each_target for word in near), dtype=int)
        tops.append(set(counts.nlargest(min(_FUNCTION_WORDS, len(counts) // 20)).index))
    return set.intersection(*tops)


def _token_rates(periods: Sequence[Period]) -> dict[str, float]:
    """Return each word's smoothed relative frequency in some periods together, or nothing without running text."""
    counts = pd.concat([period.frequencies for period in periods], axis=1).sum(axis=1)
    return ((counts + 1) / counts.sum()).to_dict() if isinstance(periods[0], Index) else {}


def _collocates(
    these: list[set[str]], others: list[set[str]], rates_here: dict[str, float], rates_elsewhere: dict[str, float]
) -> dict[str, float]:
    """Return the words that stand near a target more in one period than in the others, by falling z-score.

    Args:
        these: The words near each of the target's uses in that period.
        others: The words near each of its uses in the other periods.
        rates_here: Each word's relative frequency in that period.
        rates_elsewhere: Each word's relative frequency in the other periods.
    """
    here = Counter(token for near in these for token in near)
    there = Counter(token for near in others for token in near)
    # Where the other periods all but lack the target, its commonest collocates are what tells.
    other_uses = len(others) if len(others) >= 5 else len(these)
    weights = {}
    for token, count in here.items():
        if count < 2:
            continue
        # A word that grew more common everywhere says little about the target. The cap keeps new coinages in.
        growth = min(rates_here[token] / rates_elsewhere.get(token, 1e-12), 3) if token in rates_here else 1
        own_uses = len(these) * max(growth, 1)
        share = own_uses / (own_uses + other_uses)
        total = count + there[token]
        weights[token] = (count - total * share) / np.sqrt(total * share * (1 - share))
    return {token: z for token, z in sorted(weights.items(), key=lambda pair: (-pair[1], pair[0])) if z > 1}


def _typical_uses(uses: list[Usage], company: list[set[str]], weights: dict[str, float]) -> list[Usage]:
    """Return the few uses that are richest in collocates, from different documents and with different ones if it can.

    `company` has the words near each use, and `weights` the z-score of each collocate.
    """
    weights = dict(weights)
    left = {usage.text: (usage, words) for usage, words in zip(uses, company, strict=True)}
    chosen: list[Usage] = []

    def richness(text: str) -> float:
        _, near = left[text]
        return sum(sorted(weights.get(word, 0) for word in near)[-3:])

    while left and len(chosen) < _SENTENCES:
        usage, words = left.pop(max(left, key=richness))
        # A collocate that has been shown counts less in the next choice.
        weights |= {word: weights[word] / 3 for word in words & weights.keys()}
        chosen.append(usage)
        elsewhere = {text: pair for text, pair in left.items() if pair[0].document != usage.document}
        if len(elsewhere) >= _SENTENCES - len(chosen):
            left = elsewhere
    return chosen


def _picture(word: str, spaces: tuple[Space, Space], sides: Sequence[PeriodEvidence]) -> list[PicturePoint]:
    """Place a word and its neighbours, or its uses, from two periods on their first two principal components."""
    if not all(word in space.vocabulary for space in spaces):
        return []
    labels = []
    blocks = []
    for period, (space, side) in enumerate(zip(spaces, sides, strict=True)):
        if space.vectors.dtype == object:
            vectors = normalize(space.select([word])[0])
            shown = vectors[:: math.ceil(len(vectors) / _PICTURED_USES)]
            labels += [(period, word)] + [(period, "")] * len(shown)
            blocks += [vectors.mean(axis=0, keepdims=True), shown]
        elif side.neighbours:
            labels += [(period, label) for label in [word, *side.neighbours]]
            blocks.append(normalize(_dense(space.select([word, *side.neighbours]))))
    if not blocks or blocks[0].shape[1] < 2:
        return []
    # For identical vectors, the share of variance that PCA explains is 0 / 0. It is not used here.
    with np.errstate(invalid="ignore"):
        plane = PCA(n_components=2, svd_solver="full").fit_transform(np.vstack(blocks))
    return [
        PicturePoint(label, period, float(x), float(y)) for (period, label), (x, y) in zip(labels, plane, strict=True)
    ]


def _dense(matrix: np.ndarray | sparse.sparray) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
