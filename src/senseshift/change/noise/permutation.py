"""The distance between two periods' units of text, and its distribution when the units are permuted at random."""

import numpy as np

#: The fewest units that must hold a word in each period for it to be tested.
MIN_UNITS = 3
#: A unit with so many uses has half the weight of one with very many, so that no book counts far more than another.
_HALF_WEIGHT = 10
#: The most bands of words that pool their permuted distances.
_BANDS = 4
#: The fewest words in such a band.
_MIN_BAND = 500


def unit_weights(uses: np.ndarray) -> np.ndarray:
    """Return the weight of each unit from its number of uses of a word. It is 0 for none, and rises towards 1."""
    return (uses / (uses + _HALF_WEIGHT)).astype(np.float32)


class Permutations:
    """The real assignments of units to the old and the new period, followed by random permutations of them.

    Args:
        is_new: For each unit, whether it really belongs to the new period. A search gives a row for each of its cuts.
        count: The number of random permutations. Each puts the units in one new order for all cuts.
        rng: The generator that draws them.
    """

    def __init__(self, is_new: np.ndarray, count: int, rng: np.random.Generator) -> None:
        real = np.atleast_2d(is_new)
        #: The number of real assignments.
        self.cuts, units = real.shape
        orders = rng.permuted(np.tile(np.arange(units), (count, 1)), axis=1)
        #: A matrix of units × assignments, with 1 where a unit goes to the new period. The real ones come first.
        self.new = np.vstack([real, *(real[:, order] for order in orders)]).T.astype(np.float32)
        self._pairs = np.triu_indices(units, 1)
        self._both_new = 2 * self.new[self._pairs[0]] * self.new[self._pairs[1]]

    def sums(self, cells: np.ndarray) -> np.ndarray:
        """Sum values of pairs of different units over the pairs that are both old, both new, and one of each.

        `cells` is words × units × units, and symmetric. The result is those three sums × words × permutations.
        """
        rows = cells.sum(axis=2) - np.einsum("wuu->wu", cells)
        new = cells[:, *self._pairs] @ self._both_new
        between = rows @ self.new - new
        old = rows.sum(axis=1, keepdims=True) - new - 2 * between
        return np.stack([old, new, between])

    def sums_of_products(self, values: np.ndarray) -> np.ndarray:
        """Return what `sums` would if a pair's value were the product of its units' `values` (words × units)."""
        values = values.astype(float)
        is_old = 1 - self.new
        old = values @ is_old
        new = values @ self.new
        return np.stack([old**2 - values**2 @ is_old, new**2 - values**2 @ self.new, old * new])


def standardised_distances(vectors: np.ndarray, weights: np.ndarray, permutations: Permutations) -> np.ndarray:
    """Return each word's distance between the periods under each permutation, standardised by its random ones.

    The distance is O + N - 2B, from the mean dot products of different units within the old period, within the new,
    and between them. It is missing where a permutation leaves a period too few of the word's units.

    Args:
        vectors: Each word's mean vector in each unit, as words × units × dimensions.
        weights: The weight of each of those, as words × units.
        permutations: The assignments of units to periods. The result is words × these, with the real ones first.
    """
    weighted = (vectors - weighted_mean(vectors, weights)[:, None]) * weights[..., None]
    gram = weighted @ weighted.transpose(0, 2, 1)
    squares = np.einsum("wuu->wu", gram)
    present = (weights > 0).astype(np.float32)
    enough = np.minimum(present @ permutations.new, present @ (1 - permutations.new)) >= MIN_UNITS
    # Where all units are alike, what is left of them is rounding.
    enough &= squares.sum(axis=1, keepdims=True) > 1e-9 * np.square(vectors).max(axis=(1, 2))[:, None]
    pairs = np.where(enough, permutations.sums_of_products(weights), 1)
    old, new, between = permutations.sums(gram) / pairs
    # Each distance is set against its own standard error. Otherwise a word that is rare in one period, or a period of
    # noisier units, would stand out among permutations that mix the rare with the common.
    variance = np.tensordot([1, 1, 2], permutations.sums_of_products(squares) / pairs**2, 1)
    distances = (old + new - 2 * between) / np.sqrt(np.maximum(variance, 1e-30))
    random = np.ma.array(distances, mask=~enough)[:, permutations.cuts :]
    centre = random.mean(axis=1).filled(0)[:, None]
    spread = random.std(axis=1).filled(0)[:, None]
    return np.where(enough & (spread > 0), (distances - centre) / np.maximum(spread, 1e-3), np.nan).astype(np.float32)


def weighted_mean(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each word's weighted mean over its units, from words × units × dimensions and words × units."""
    return (weights[:, None] @ vectors)[:, 0] / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)


def mean_and_error(vectors: np.ndarray, weights: np.ndarray, periods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each word and period its mean vector, and how much of a squared distance to that mean is noise.

    The squared distance between two periods' means, less their two errors, is the O + N - 2B of the test.

    Args:
        vectors: Each word's mean vector in each unit, as words × units × dimensions.
        weights: The weight of each of those, as words × units.
        periods: The number of each unit's period. In a search, each word has a row of its own.
    """
    centre = weighted_mean(vectors, weights)
    centred = vectors - centre[:, None]
    squares = np.square(centred).sum(axis=2)
    means = []
    errors = []
    for period in np.unique(periods):
        weight = weights * (periods == period)
        mean = weighted_mean(centred, weight)
        total = weight.sum(axis=1)
        squared = np.square(weight)
        length = np.square(mean).sum(axis=1)
        # This sums the dot products of different units, which share the signal and not the noise.
        within = length * total**2 - (squared * squares).sum(axis=1)
        means.append(mean + centre)
        errors.append(length - within / np.maximum(total**2 - squared.sum(axis=1), 1e-3))
    return np.stack(means, axis=1), np.stack(errors, axis=1)


def p_values(standardised: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return for each word the share of permuted distances that are as high as its real one, or NaN if it has none.

    Args:
        standardised: What `standardised_distances` returned.
        units: How many units hold each word. Words with like numbers pool their permuted distances, which allows far
            smaller p-values.
    """
    found = np.full(len(standardised), np.nan)
    tested = np.flatnonzero(~np.isnan(standardised[:, 0]))
    bands = int(np.clip(len(tested) // _MIN_BAND, 1, _BANDS))
    for band in np.array_split(tested[np.argsort(units[tested], kind="stable")], bands):
        random = standardised[band, 1:]
        random = np.sort(random[~np.isnan(random)])
        # A permutation that repeats the real assignment must count as a tie, whatever the rounding.
        lower = np.searchsorted(random, standardised[band, 0] - 1e-3)
        found[band] = (len(random) - lower + 1) / (len(random) + 1)
    return found
