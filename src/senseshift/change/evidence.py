"""What a reader needs to judge one word's change: its neighbours, its company, and sentences."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from senseshift.change.result import Evidence, Point, Side
from senseshift.change.space import Space
from senseshift.data.types import Usage
from senseshift.index.period import Period

MOST_TARGETS = 200
DISCOVERIES = 20
_NEIGHBOURS = 8
_COLLOCATES = 8
_SENTENCES = 3
_SAMPLED_USES = 400
_PICTURED_USES = 100
_WINDOW = 6
_FUNCTION_WORDS = 120


def gather_evidence(
    rows: pd.DataFrame,
    discoveries: pd.DataFrame,
    periods: Sequence[Period],
    spaces: tuple[Space, Space],
    min_uses: int,
    seed: int,
) -> list[Evidence]:
    targets = rows["word"][(rows["is_target"] == 1) & rows["score"].notna()]
    words = list(dict.fromkeys([*targets[:MOST_TARGETS], *discoveries["word"][:DISCOVERIES]]))
    ends = periods[0], periods[-1]
    uses: list[dict[str, list[Usage]]] = [defaultdict(list), defaultdict(list)]
    for by_word, period in zip(uses, ends, strict=True):
        for usage in period.uses(words, _SAMPLED_USES, seed):
            by_word[usage.lemma].append(usage)
    rates = [_token_rates(period) for period in ends]
    neighbours = [_neighbours(space, period, words, min_uses) for space, period in zip(spaces, ends, strict=True)]
    commonest = _commonest(ends, uses)
    evidence = []
    for word in words:
        company = [[_company(usage) - commonest for usage in by_word[word]] for by_word in uses]
        sides = []
        for this, other in ((0, 1), (1, 0)):
            weights = _distinctive(company[this], company[other], rates[this], rates[other])
            sentences = _typical(uses[this][word], company[this], weights)
            sides.append(Side(neighbours[this].get(word, []), list(weights)[:_COLLOCATES], sentences))
        evidence.append(Evidence(word, sides[0], sides[1], _picture(word, spaces, sides)))
    return evidence


def _neighbours(space: Space, period: Period, words: Sequence[str], min_uses: int) -> dict[str, list[str]]:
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
    """Function words, in any language: those among the most frequent in both periods."""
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
    return tops[0] & tops[1]


def _token_rates(period: Period) -> dict[str, float]:
    return ((period.frequencies + 1) / period.frequencies.sum()).to_dict() if period.has_text else {}


def _distinctive(these: list[set[str]], others: list[set[str]], *rates: dict[str, float]) -> dict[str, float]:
    """Words that keep the target's company more in this period than in the other, by a z-score, highest first."""
    here, there = (Counter(token for company in uses for token in company) for uses in (these, others))
    weights = {}
    for token, count in here.items():
        if count < 2:
            continue
        # A word that grew more common everywhere says little about the target. The cap keeps new coinages in.
        growth = min(rates[0][token] / rates[1].get(token, 1e-12), 3) if token in rates[0] else 1
        share = len(these) * max(growth, 1) / (len(these) * max(growth, 1) + max(len(others), 1))
        total = count + there[token]
        weights[token] = (count - total * share) / np.sqrt(total * share * (1 - share))
    return {token: z for token, z in sorted(weights.items(), key=lambda pair: (-pair[1], pair[0])) if z > 1}


def _typical(uses: list[Usage], company: list[set[str]], weights: dict[str, float]) -> list[Usage]:
    """The uses richest in distinctive company. Each pick discounts its words, so that the next shows something else."""
    weights = dict(weights)
    left = {usage.text: (usage, words) for usage, words in zip(uses, company, strict=True)}
    chosen: list[Usage] = []
    while left and len(chosen) < _SENTENCES:
        usage, words = left.pop(max(left, key=lambda text: sum(sorted(weights.get(w, 0) for w in left[text][1])[-3:])))
        weights |= {word: weights[word] / 3 for word in words & weights.keys()}
        chosen.append(usage)
    return chosen


def _picture(word: str, spaces: tuple[Space, Space], sides: Sequence[Side]) -> list[Point]:
    """The word among its neighbours, or its uses, on their two principal axes."""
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
    with np.errstate(invalid="ignore"):  # points that coincide have no variance to share out
        plane = PCA(2, svd_solver="full").fit_transform(np.vstack(blocks))
    return [Point(label, period, float(x), float(y)) for (period, label), (x, y) in zip(labels, plane, strict=True)]


def _dense(matrix: np.ndarray | sparse.sparray) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
