"""Runs the permutation test that fits a job: on a contextual model's vectors of uses, or on the running text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from senseshift.change.dating.search import search_contexts
from senseshift.change.frequency_effect import MIN_WORDS
from senseshift.change.noise.contexts import compare_contexts, units_by_word
from senseshift.change.noise.permutation import MIN_UNITS, Permutations, p_values, standardised_distances, unit_weights
from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.units import MOST_UNITS, PASSAGES, in_units, unit_name
from senseshift.fingerprint import fingerprint
from senseshift.workspace import Workspace

#: How often a target's units are permuted. It is more than for a vocabulary, since few words pool their distances.
_PERMUTATIONS = 1000


@dataclass(frozen=True)
class PermutationTest:
    """The outcome of testing whether each word's contexts differ between the first period and the last."""

    #: Each word's p-value. It is missing for a word in too few units.
    p_values: pd.Series
    #: What was permuted: "authors", "works" and the like, or if a period lacks them "passages" or "uses".
    units: str
    #: For a model of uses, how many standard deviations each word's distance lies above its permuted ones.
    sizes: pd.Series | None = None


def run_permutation_test(
    periods: Sequence[Period],
    spaces: Sequence[Space],
    words: pd.Index,
    by_use: bool,
    min_uses: int,
    workspace: Workspace,
) -> PermutationTest | None:
    """Test whether each word differs between the first period and the last, or return None if the data allows no test.

    Args:
        periods: The periods, oldest first, or the one span whose years are searched.
        spaces: The model's space for each period.
        words: The words to test.
        by_use: Whether the spaces hold a vector for each use. Those are then tested, and otherwise the text's contexts.
        min_uses: The job's setting of that name, with which a search shares its work with the model's.
        workspace: The job's cache, seed and threads.
    """
    first_and_last = [periods[0], periods[-1]]
    if by_use:
        return _test_uses(first_and_last, [spaces[0], spaces[-1]], words, workspace.seed)
    if not isinstance(periods[0], Index):
        return None
    if len(periods) == 1:
        found = search_contexts(periods[0], min_uses, workspace).p_values.reindex(words)
        return PermutationTest(found, unit_name(periods)) if found.count() >= MIN_WORDS else None
    ends = [in_units(end) for end in running_text(first_and_last)]
    if (units_by_word(ends).reindex(words) >= MIN_UNITS).all(axis=1).sum() < MIN_WORDS:
        return None
    return PermutationTest(compare_contexts(ends, workspace).p_values.reindex(words), unit_name(first_and_last))


def _test_uses(
    periods: Sequence[Period], spaces: Sequence[Space], words: pd.Index, seed: int
) -> PermutationTest | None:
    """Test each word on its vectors of uses in two periods, or return None if no word stands in enough units."""
    kinds = [unit_name([period]) for period in periods]
    rows = []
    for word in words:
        sides = [_unit_vectors(space, word, kind) for space, kind in zip(spaces, kinds, strict=True)]
        vectors = np.concatenate([means for means, _ in sides])
        weights = np.concatenate([own for _, own in sides])
        is_new = np.repeat([0, 1], [len(means) for means, _ in sides])
        permutations = Permutations(is_new, _PERMUTATIONS, np.random.default_rng(int(fingerprint(seed, word), 16)))
        rows.append(standardised_distances(vectors[None], weights[None], permutations)[0])
    standardised = np.array(rows)
    if np.isnan(standardised[:, 0]).all():
        return None
    found = p_values(standardised, np.zeros(len(words)))
    sizes = pd.Series(standardised[:, 0], words, dtype=float)
    return PermutationTest(pd.Series(found, words), unit_name(periods), sizes)


def _unit_vectors(space: Space, word: str, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """Group a word's uses into units of a kind, and return each unit's mean vector and its weight.

    Uses come in the order of the text, so where units are too many, neighbouring ones are pooled.
    """
    row = space.vocabulary.get_loc(word)
    uses = normalize(space.vectors[row])
    unit = np.arange(len(uses))
    if kind not in ("passages", "uses") and space.documents:
        unit = pd.factorize(np.array([name or number for number, name in enumerate(space.documents[row])], object))[0]
    # Copies of a use would pass for several that agree. Their vectors may differ by rounding.
    is_first = ~np.tril(uses @ uses.T > 1 - 1e-5, -1).any(axis=1)
    uses = uses[is_first]
    unit = pd.factorize(unit[is_first])[0]
    most = PASSAGES if kind == "passages" else MOST_UNITS
    count = unit.max() + 1
    groups = pd.DataFrame(uses).groupby(unit * min(most, count) // count)
    return groups.mean().to_numpy(np.float32), unit_weights(groups.size().to_numpy())
