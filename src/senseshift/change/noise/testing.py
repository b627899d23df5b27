"""The test that fits a model and its data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from senseshift.change.frequency_effect import MIN_WORDS
from senseshift.change.noise.contexts import compare, units_by_word
from senseshift.change.noise.permutation import MIN_UNITS, Dealings, p_values, standardised_distances, unit_weights
from senseshift.change.space import Space
from senseshift.corpus.period import Period
from senseshift.corpus.units import MIN_DOCUMENTS, MOST_UNITS, PASSAGES, has_documents, in_units
from senseshift.fingerprint import fingerprint
from senseshift.workspace import Workspace

# More than for a whole vocabulary, since few words share their random distances.
_DEALINGS = 1000


@dataclass(frozen=True)
class Tested:
    """The first period against the last."""

    #: By word. Missing for one in too few units.
    p_values: pd.Series
    #: What was dealt out: "documents", or if a period lacks them "passages" or "uses".
    units: str
    #: For a model of uses: how many standard deviations each word's distance lies above its own random ones.
    standing: pd.Series | None = None


def run_test(
    periods: Sequence[Any], spaces: Sequence[Space], words: pd.Index, by_use: bool, workspace: Workspace
) -> Tested | None:
    """None if the data allows no test."""
    ends = [periods[0], periods[-1]]
    if by_use:
        return _of_uses(ends, [spaces[0], spaces[-1]], words, workspace.seed)
    if not ends[0].has_text:
        return None
    ends = [in_units(end) for end in ends]
    if (units_by_word(ends).reindex(words) >= MIN_UNITS).all(axis=1).sum() < MIN_WORDS:
        return None
    return Tested(compare(ends, workspace).p_values.reindex(words), max(end.documents["name"][0] for end in ends))


def _of_uses(periods: Sequence[Period], spaces: Sequence[Space], words: pd.Index, seed: int) -> Tested | None:
    kinds = [_kind(period) for period in periods]
    rows = []
    for word in words:
        sides = [_units(space, word, kind) for space, kind in zip(spaces, kinds, strict=True)]
        vectors, weights = (np.concatenate(parts)[None] for parts in zip(*sides, strict=True))
        is_new = np.repeat([0, 1], [len(side[0]) for side in sides])
        dealt = Dealings(is_new, _DEALINGS, np.random.default_rng(int(fingerprint(seed, word), 16)))
        rows.append(standardised_distances(vectors, weights, dealt)[0])
    standardised = np.array(rows)
    if np.isnan(standardised[:, 0]).all():
        return None
    found = p_values(standardised, np.zeros(len(words)))
    return Tested(pd.Series(found, words), max(kinds), pd.Series(standardised[:, 0], words, dtype=float))


def _kind(period: Any) -> str:
    """A use knows its document only by name, and the passages of one file share theirs."""
    if period.has_text:
        return (
            "documents" if has_documents(period) and period.documents["name"].nunique() >= MIN_DOCUMENTS else "passages"
        )
    return "documents" if has_documents(period) else "uses"


def _units(space: Space, word: str, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """The mean vector and the weight of each unit that holds the word. Uses come in the order of the text."""
    from sklearn.preprocessing import normalize

    row = space.vocabulary.get_loc(word)
    uses = normalize(space.vectors[row])
    unit = np.arange(len(uses))
    if kind == "documents" and space.documents:
        unit = pd.factorize(np.array([name or number for number, name in enumerate(space.documents[row])], object))[0]
    # Copies of a use would pass for several that agree. Their vectors may differ by rounding.
    is_first = ~np.tril(uses @ uses.T > 1 - 1e-5, -1).any(axis=1)
    uses, unit = uses[is_first], pd.factorize(unit[is_first])[0]
    most, count = PASSAGES if kind == "passages" else MOST_UNITS, unit.max() + 1
    groups = pd.DataFrame(uses).groupby(unit * min(most, count) // count)
    return groups.mean().to_numpy(np.float32), unit_weights(groups.size().to_numpy())
