"""Tests and sizes a word's change from the similarities of its uses, without regard to any other target.

O, N and B are the mean similarities within the old period, within the new, and between them. A word's APD is 1 - B,
and its gap is (O + N) / 2 - B. The constants of the size were chosen on DWUG EN.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from senseshift.change.noise.permutation import MIN_UNITS, Permutations, unit_weights
from senseshift.change.space import Space
from senseshift.corpus.period import Period
from senseshift.corpus.units import MOST_UNITS, PASSAGES, unit_name
from senseshift.fingerprint import fingerprint

#: What a size is measured against, if the model can tell how far apart the uses of ordinary words lie.
ORDINARY_WORDS = "ordinary words"
#: What it is measured against otherwise.
OWN_USES = "own uses"

_PERMUTATIONS = 2000
#: The APD and so many times the gap make up a word's shift.
_GAP_WEIGHT = 4
#: The least shift and the least gap of a change, in multiples of the distance between uses of an ordinary word.
_LEAST_SHIFT = 1.35
_LEAST_GAP = 0.035
#: The least gap without ordinary words, in standard deviations of the word's similarities.
_LEAST_GAP_IN_SPREADS = 0.15


def compare_uses(periods: Sequence[Period], spaces: Sequence[Space], words: pd.Index, seed: int) -> pd.DataFrame:
    """Return each word's `p_value` and `size` between two periods. Both are missing for a word in too few units."""
    kinds = [unit_name([period]) for period in periods]
    old, new = (space.absolute or space for space in spaces)
    rows = []
    for word in words:
        rng = np.random.default_rng(int(fingerprint(seed, word), 16))
        rows.append(_compare(word, old, new, kinds, rng))
    return pd.DataFrame(rows, words, ["p_value", "size"], dtype=float)


def _compare(word: str, old: Space, new: Space, kinds: Sequence[str], rng: np.random.Generator) -> tuple[float, float]:
    """Return one word's p-value and size. Only pairs of uses from different units count."""
    old_units = _units(old, word, kinds[0])
    new_units = _units(new, word, kinds[1])
    counts = [old_units.max() + 1, new_units.max() + 1]
    if min(counts) < MIN_UNITS:
        return np.nan, np.nan
    units = np.concatenate([old_units, np.where(new_units < 0, -1, new_units + counts[0])])
    between = old.similarities(word, new)
    similarities = np.block([[old.similarities(word, old), between], [between.T, new.similarities(word, new)]])
    is_counted = (units[:, None] != units) & (np.minimum.outer(units, units) >= 0)
    spread = similarities[is_counted].std()
    if spread <= 1e-7 * np.abs(similarities[is_counted]).max():
        return 1, 0

    # The mean similarity of each two units, and the weight of that pair.
    members = units[:, None] == np.arange(sum(counts))
    shares = members / members.sum(axis=0)
    cells = shares.T @ np.where(is_counted, similarities, 0) @ shares
    weights = np.outer(*[unit_weights(members.sum(axis=0))] * 2)
    np.fill_diagonal(weights, 0)

    is_new = np.repeat([False, True], counts)
    old_mean, new_mean, between_mean = (
        np.average(cells, weights=weights * np.outer(one, other))
        for one, other in [(~is_new, ~is_new), (is_new, is_new), (~is_new, is_new)]
    )
    gap = (old_mean + new_mean) / 2 - between_mean
    p_value = _p_value(cells / spread, weights, Permutations(is_new, _PERMUTATIONS, rng))
    if old.ordinary_distance is None:
        return p_value, gap / (_LEAST_GAP_IN_SPREADS * spread)
    shift = 1 - between_mean + _GAP_WEIGHT * gap
    # A word of many senses has a high APD at all times, so its shift counts only as far as a gap comes with it.
    return p_value, min(shift / _LEAST_SHIFT, gap / _LEAST_GAP) / max(old.ordinary_distance, 1e-6)


def _p_value(cells: np.ndarray, weights: np.ndarray, permutations: Permutations) -> float:
    """Return the share of the assignments of units to periods in which O + N - 2B is as high as in the real one."""
    # How alike a unit is to all others says nothing of the periods, and would only add to the standard error.
    typicality = np.average(cells, axis=1, weights=weights)
    centred = (cells - typicality[:, None] - typicality + np.average(cells, weights=weights)) * weights
    pairs, sums, squares = permutations.sums(np.stack([weights, centred, centred**2], dtype=np.float32)).swapaxes(0, 1)
    # Each distance is set against its own standard error, or a period of noisier units would pass for a change.
    variances = np.dot([1, 1, 2], squares / pairs**2)
    distances = np.dot([1, 1, -2], sums / pairs) / np.sqrt(np.maximum(variances, 1e-6))
    # A permutation that repeats the real assignment must count as a tie, whatever the rounding.
    return float(np.mean(distances >= distances[0] - 1e-3))


def _units(space: Space, word: str, kind: str) -> np.ndarray:
    """Return the number of the unit of each of a word's uses. A copy gets -1, or it would pass for a second witness.

    Uses come in the order of the text, so where units are too many, neighbouring ones are pooled.
    """
    is_original = ~space.is_copy(word)
    names = np.arange(len(is_original)).astype(object)
    if kind not in ("passages", "uses") and space.documents:
        documents = space.documents[space.vocabulary.get_loc(word)]
        names = np.array([name or number for number, name in enumerate(documents)], object)
    numbers = pd.factorize(names[is_original])[0]
    count = numbers.max() + 1
    most = PASSAGES if kind == "passages" else MOST_UNITS
    units = np.full(len(names), -1)
    units[is_original] = numbers * min(most, count) // count
    return units
