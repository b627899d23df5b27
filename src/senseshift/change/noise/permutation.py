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
        first, second = np.triu_indices(units, 1)
        self._pairs = first * units + second
        self._both_new = 2 * self.new[first] * self.new[second]

    def sums(self, cells: np.ndarray) -> np.ndarray:
        """Sum values of pairs of different units over the pairs that are both old, both new, and one of each.

        `cells` is words × units × units, and symmetric. The result is those three sums × words × permutations.
        """
        rows = cells.sum(axis=2) - np.einsum("wuu->wu", cells)
        new = cells.reshape(len(cells), -1).take(self._pairs, axis=1) @ self._both_new
        between = rows @ self.new - new
        old = rows.sum(axis=1, keepdims=True) - new - 2 * between
        return np.stack([old, new, between])


def standardised_distances(vectors: np.ndarray, weights: np.ndarray, permutations: Permutations) -> np.ndarray:
    """Return each word's distance between the periods under each permutation, standardised by its random ones.

    The distance is O + N - 2B, from the mean dot products of different units within the old period, within the new,
    and between them. It is missing where a permutation leaves a period too few of the word's units, and
    throughout if all real assignments do.

    Args:
        vectors: Each word's mean vector in each unit, as words × units × dimensions.
        weights: The weight of each of those, as words × units.
        permutations: The assignments of units to periods. The result is words × these, with the real ones first.
    """
    from senseshift.change.noise.kernels import standardise

    found = np.full((len(vectors), permutations.new.shape[1]), np.nan, np.float32)
    in_new = (weights > 0) @ permutations.new[:, : permutations.cuts]
    in_old = np.count_nonzero(weights, axis=1, keepdims=True) - in_new
    tested = np.flatnonzero((np.minimum(in_old, in_new) >= MIN_UNITS).any(axis=1))
    if not len(tested):
        return found
    weighted = vectors[tested]
    weights = weights[tested]
    largest = np.maximum(weighted.max(axis=(1, 2)), -weighted.min(axis=(1, 2)))
    weighted -= weighted_mean(weighted, weights)[:, None]
    weighted *= weights[..., None]
    gram = weighted @ weighted.transpose(0, 2, 1)
    lengths = np.einsum("wuu->wu", gram).astype(float)
    terms = np.array([weights > 0, weights, np.square(weights, dtype=float), lengths, lengths**2])
    sums_in_new = np.tensordot(terms, permutations.new, 1)
    distances = found[tested]
    standardise(permutations.sums(gram), sums_in_new, terms.sum(axis=2), MIN_UNITS, permutations.cuts, distances)
    # Where all units are alike, what is left of them is rounding.
    differs = lengths.sum(axis=1) > 1e-9 * largest**2
    found[tested[differs]] = distances[differs]
    return found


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
    squares = np.einsum("wud,wud->wu", centred, centred)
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
        random = standardised[band, 1:].ravel()
        # Missing values are sorted to the end.
        random.sort()
        count = np.searchsorted(random, random.dtype.type(np.nan))
        # A permutation that repeats the real assignment must count as a tie, whatever the rounding.
        lower = np.searchsorted(random, standardised[band, 0] - 1e-3)
        found[band] = (count - lower + 1) / (count + 1)
    return found
