"""Makes the table of `pairs.tsv`, and compares its similarities with people's judgments."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from senseshift.change.pairs.judging import PairSpace
from senseshift.change.space import Space
from senseshift.stats.change_metrics import rank_correlation

#: Where nobody judged a word's pairs, a model of vectors lists those between so many of its first and its last uses.
_LISTED_USES = 10


def pairs_table(
    spaces: Sequence[Space], periods: Sequence[str], judgments: Mapping[tuple[str, str], float]
) -> pd.DataFrame | None:
    """Return a row for each listed pair of uses, or None if the spaces do not name their uses.

    A pair scorer lists every pair that it scored. Vectors give a cosine to all pairs, which are too many: they list
    those that people judged or, in data without any, a few for each word.

    Args:
        spaces: The model's space for each period.
        periods: The periods' names.
        judgments: People's judgment of some pairs, by the two uses' ids.
    """
    if any(space.ids is None for space in spaces):
        return None
    judged: dict[str, dict[str, float]] = defaultdict(dict)
    for (one, other), judgment in judgments.items():
        judged[one][other] = judged[other][one] = judgment
    ids = [dict(zip(space.words, map(np.array, space.ids or ()), strict=True)) for space in spaces]
    is_scorer = isinstance(spaces[0], PairSpace)
    compared = list(itertools.combinations_with_replacement(range(len(spaces)), 2))
    parts = []
    for earlier, later in compared if is_scorer or judgments else [(0, len(spaces) - 1)]:
        for word in spaces[earlier].shared_with(spaces[later]):
            first = ids[earlier][word]
            second = ids[later][word]
            similarities = spaces[earlier].similarities(word, spaces[later])
            by_people = _judgments_between(first, second, judged)
            if is_scorer:
                is_listed = np.isfinite(similarities)
            elif judgments:
                is_listed = np.isfinite(by_people)
            else:
                is_listed = np.outer(_a_few(len(first)), _a_few(len(second)))
            rows, columns = np.nonzero(np.triu(is_listed, 1) if earlier == later else is_listed)
            part = {
                "word": word,
                "first": first[rows],
                "second": second[columns],
                "first_period": periods[earlier],
                "second_period": periods[later],
                "similarity": similarities[rows, columns].astype(float),
                "judgment": by_people[rows, columns],
            }
            parts.append(pd.DataFrame(part))
    return pd.concat(parts).sort_values("word", kind="stable").reset_index(drop=True)


def pair_metrics(pairs: pd.DataFrame) -> dict[str, float]:
    """Return how well the similarities rank the pairs that people judged, over all words, and those pairs' number."""
    judged = pairs.dropna(subset="judgment")
    correlation = rank_correlation(judged["similarity"], judged["judgment"])
    return {} if correlation is None else {"pair_spearman": correlation, "judged_pairs": len(judged)}


def _judgments_between(first: np.ndarray, second: np.ndarray, judged: Mapping[str, Mapping[str, float]]) -> np.ndarray:
    """Return people's judgment of each pair of one of the `first` ids and one of the `second`, or NaN for none."""
    matrix = np.full((len(first), len(second)), np.nan)
    for row, one in enumerate(first.tolist()):
        if one in judged:
            matrix[row] = [judged[one].get(other, np.nan) for other in second.tolist()]
    return matrix


def _a_few(uses: int) -> np.ndarray:
    """Return a flag for each of so many uses, which is set for up to `_LISTED_USES` at even steps."""
    return np.isin(np.arange(uses), np.linspace(0, uses - 1, _LISTED_USES).round())
