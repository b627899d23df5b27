"""The distance between two periods' units, and what it would be if the units had been dealt out at random."""

import numpy as np

#: In each period, for a word to be tested.
MIN_UNITS = 3
# A unit with so many uses has half the weight of one with very many, so that no book counts for much more than another.
_HALF_WEIGHT = 10
_BANDS, _MIN_BAND = 4, 500


def unit_weights(uses: np.ndarray) -> np.ndarray:
    return (uses / (uses + _HALF_WEIGHT)).astype(np.float32)


class Dealings:
    """Ways to deal the units out to the two periods. The first is the real one."""

    def __init__(self, is_new: np.ndarray, count: int, rng: np.random.Generator) -> None:
        #: Units × dealings: 1 where the unit goes to the new period.
        self.new = np.vstack([is_new, rng.permuted(np.tile(is_new, (count, 1)), axis=1)]).T.astype(np.float32)
        self._pairs = np.triu_indices(len(is_new), 1)
        self._both_new = 2 * self.new[self._pairs[0]] * self.new[self._pairs[1]]

    def sums(self, cells: np.ndarray) -> np.ndarray:
        """Of words × units × units, over the pairs of different units that are both old, both new, and one of each."""
        rows = cells.sum(axis=2) - np.einsum("wuu->wu", cells)
        new = cells[:, *self._pairs] @ self._both_new
        between = rows @ self.new - new
        return np.stack([rows.sum(axis=1, keepdims=True) - new - 2 * between, new, between])

    def sums_of_products(self, values: np.ndarray) -> np.ndarray:
        """The same, where a pair's cell is the product of its two values."""
        values, is_old = values.astype(float), 1 - self.new
        old, new = values @ is_old, values @ self.new
        return np.stack([old**2 - values**2 @ is_old, new**2 - values**2 @ self.new, old * new])


def standardised_distances(vectors: np.ndarray, weights: np.ndarray, dealt: Dealings) -> np.ndarray:
    """Words × dealings, from words × units × dimensions: each distance, standardised by the word's random ones.

    The distance is O + N - 2B, from the mean dot products of different units within the old period, within the new,
    and between them. It is missing where a dealing leaves a period too few of the word's units.
    """
    weighted = (vectors - weighted_mean(vectors, weights)[:, None]) * weights[..., None]
    gram = weighted @ weighted.transpose(0, 2, 1)
    squares = np.einsum("wuu->wu", gram)
    present = (weights > 0).astype(np.float32)
    enough = np.minimum(present @ dealt.new, present @ (1 - dealt.new)) >= MIN_UNITS
    # Where all units are alike, what is left of them is rounding.
    enough &= squares.sum(axis=1, keepdims=True) > 1e-9 * np.square(vectors).max(axis=(1, 2))[:, None]
    pairs = np.where(enough, dealt.sums_of_products(weights), 1)
    old, new, between = dealt.sums(gram) / pairs
    # Each distance is set against its own standard error. Otherwise a word that is rare in one period, or a period of
    # noisier units, would stand out among dealings that mix the rare with the common.
    variance = np.tensordot([1, 1, 2], dealt.sums_of_products(squares) / pairs**2, 1)
    distances = (old + new - 2 * between) / np.sqrt(np.maximum(variance, 1e-30))
    random = np.ma.array(distances, mask=~enough)[:, 1:]
    centre, spread = random.mean(axis=1).filled(0)[:, None], random.std(axis=1).filled(0)[:, None]
    return np.where(enough & (spread > 0), (distances - centre) / np.maximum(spread, 1e-3), np.nan).astype(np.float32)


def weighted_mean(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of each word's units."""
    return (weights[:, None] @ vectors)[:, 0] / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)


def mean_and_error(vectors: np.ndarray, weights: np.ndarray, periods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each word and period: its mean vector, and how much of a squared distance to that is noise.

    The squared distance between two periods' means, less their two errors, is O + N - 2B.
    """
    centre = weighted_mean(vectors, weights)
    means, errors = [], []
    for own in (periods == period for period in np.unique(periods)):
        centred, weight = vectors[:, own] - centre[:, None], weights[:, own]
        mean, total, squared = weighted_mean(centred, weight), weight.sum(axis=1), np.square(weight)
        length = np.square(mean).sum(axis=1)
        within = length * total**2 - (squared * np.square(centred).sum(axis=2)).sum(axis=1)
        means.append(mean + centre)
        errors.append(length - within / np.maximum(total**2 - squared.sum(axis=1), 1e-3))
    return np.stack(means, axis=1), np.stack(errors, axis=1)


def p_values(standardised: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The share of random distances that are as high as each word's real one, or missing if it has none.

    Words in a like number of `units` share their random distances, which allows far smaller p-values.
    """
    found = np.full(len(standardised), np.nan)
    tested = np.flatnonzero(~np.isnan(standardised[:, 0]))
    bands = int(np.clip(len(tested) // _MIN_BAND, 1, _BANDS))
    for band in np.array_split(tested[np.argsort(units[tested], kind="stable")], bands):
        random = standardised[band, 1:]
        random = np.sort(random[~np.isnan(random)])
        # A dealing that repeats the real one must count as a tie, whatever the rounding.
        lower = np.searchsorted(random, standardised[band, 0] - 1e-3)
        found[band] = (len(random) - lower + 1) / (len(random) + 1)
    return found
