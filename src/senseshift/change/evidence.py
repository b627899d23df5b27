"""What a reader needs to judge one word's change: its neighbours, its company, and sentences."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from senseshift.change.result import Evidence, Point, Side
from senseshift.change.space import Space
from senseshift.corpus.period import Period
from senseshift.corpus.units import documents_by_word
from senseshift.data.types import Usage

_NEIGHBOURS = 8
_COLLOCATES = 8
_SENTENCES = 3
_SAMPLED_USES = 200
_PICTURED_USES = 100
_WINDOW = 6
_FUNCTION_WORDS = 120
#: A word's collocates and typical uses in one period.
_Told = tuple[list[str], list[Usage]]


def gather_evidence(
    words: Sequence[str], periods: Sequence[Period], spaces: Sequence[Space], min_uses: int, seed: int
) -> list[Evidence]:
    neighbours = [_neighbours(space, period, words, min_uses) for space, period in zip(spaces, periods, strict=True)]
    told, documents = _from_text(words, periods, seed), [documents_by_word(period) for period in periods]
    sizes = [period.frequencies.sum() for period in periods]
    evidence = []
    for word in words:
        sides = []
        for at, period in enumerate(periods):
            count = int(period.frequencies.get(word, 0))
            side = Side(
                neighbours[at].get(word, []),
                *told[word][at],
                count if sizes[at] else None,
                int(documents[at].get(word, 0)) if len(documents[at]) else None,
                1e6 * count / sizes[at] if period.has_text else None,
            )
            sides.append(side)
        evidence.append(Evidence(word, sides, _picture(word, (spaces[0], spaces[-1]), (sides[0], sides[-1]))))
    return evidence


def _from_text(words: Sequence[str], periods: Sequence[Period], seed: int) -> dict[str, list[_Told]]:
    """Return each word's collocates and typical uses in each period."""
    told = {}
    uses: list[dict[str, list[Usage]]] = [defaultdict(list) for _ in periods]
    for by_word, period in zip(uses, periods, strict=True):
        # Spread over documents, so that one book does not speak for its period.
        for usage in period.uses(words, _SAMPLED_USES, seed, spread=True):
            by_word[usage.lemma].append(usage)
    commonest, rates = _commonest(periods, uses), _rates_here_and_elsewhere(*periods)
    for word in words:
        company = [[_company(usage) - commonest for usage in by_word[word]] for by_word in uses]
        sides = []
        for at, by_word in enumerate(uses):
            elsewhere = [one for others in company[:at] + company[at + 1 :] for one in others]
            weights = _distinctive(company[at], elsewhere, *rates[at])
            sides.append((list(weights)[:_COLLOCATES], _typical(by_word[word], company[at], weights)))
        told[word] = sides
    return told


def _rates_here_and_elsewhere(*periods: Period) -> list[tuple[dict[str, float], dict[str, float]]]:
    return [(_token_rates([one]), _token_rates([other for other in periods if other is not one])) for one in periods]


def _neighbours(space: Space, period: Period, words: Sequence[str], min_uses: int) -> dict[str, list[str]]:
    from sklearn.preprocessing import normalize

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


def _company(usage: Usage) -> set[str]:
    return {token for token in usage.neighbours(_WINDOW) if any(map(str.isalpha, token))} - {usage.lemma}


def _commonest(periods: Sequence[Period], uses: Sequence[dict[str, list[Usage]]]) -> set[str]:
    """Function words, in any language: those among the most frequent in every period."""
    tops = []
    for period, by_word in zip(periods, uses, strict=True):
        if period.has_text:
            counts = period.frequencies
        else:
            # In how many targets' company a word stands, since one target's own collocates are frequent here too.
            counts = pd.Series(
                Counter(w for own in by_word.values() for w in set().union(*map(_company, own))), dtype=int
            )
        tops.append(set(counts.nlargest(min(_FUNCTION_WORDS, len(counts) // 20)).index))
    return set.intersection(*tops)


def _token_rates(periods: Sequence[Period]) -> dict[str, float]:
    counts = pd.concat([period.frequencies for period in periods], axis=1).sum(axis=1)
    return ((counts + 1) / counts.sum()).to_dict() if periods[0].has_text else {}


def _distinctive(these: list[set[str]], others: list[set[str]], *rates: dict[str, float]) -> dict[str, float]:
    """Words that keep the target's company more in this period than in the others, by a z-score, highest first."""
    here, there = (Counter(token for company in uses for token in company) for uses in (these, others))
    weights = {}
    for token, count in here.items():
        if count < 2:
            continue
        # A word that grew more common everywhere says little about the target. The cap keeps new coinages in.
        growth = min(rates[0][token] / rates[1].get(token, 1e-12), 3) if token in rates[0] else 1
        # Where the others all but lack the word, its commonest company is what tells.
        share = (
            len(these)
            * max(growth, 1)
            / (len(these) * max(growth, 1) + (len(others) if len(others) >= 5 else len(these)))
        )
        total = count + there[token]
        weights[token] = (count - total * share) / np.sqrt(total * share * (1 - share))
    return {token: z for token, z in sorted(weights.items(), key=lambda pair: (-pair[1], pair[0])) if z > 1}


def _typical(uses: list[Usage], company: list[set[str]], weights: dict[str, float]) -> list[Usage]:
    """The uses richest in distinctive company. Each is from another document, and shows other words, if it can."""
    weights = dict(weights)
    left = {usage.text: (usage, words) for usage, words in zip(uses, company, strict=True)}
    chosen: list[Usage] = []
    while left and len(chosen) < _SENTENCES:
        usage, words = left.pop(max(left, key=lambda text: sum(sorted(weights.get(w, 0) for w in left[text][1])[-3:])))
        weights |= {word: weights[word] / 3 for word in words & weights.keys()}
        chosen.append(usage)
        elsewhere = {text: pair for text, pair in left.items() if pair[0].document != usage.document}
        left = elsewhere if len(elsewhere) >= _SENTENCES - len(chosen) else left
    return chosen


def _picture(word: str, spaces: tuple[Space, Space], sides: Sequence[Side]) -> list[Point]:
    """The word among its neighbours, or its uses, on their two principal axes."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import svd_flip

    if not all(word in space.vocabulary for space in spaces):
        return []
    labels, blocks = [], []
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
    points = np.vstack(blocks)
    left, lengths, axes = scipy.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plane = (svd_flip(left, axes, u_based_decision=False)[0] * lengths)[:, :2]
    return [Point(label, period, float(x), float(y)) for (period, label), (x, y) in zip(labels, plane, strict=True)]


def _dense(matrix: np.ndarray | sparse.sparray) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
