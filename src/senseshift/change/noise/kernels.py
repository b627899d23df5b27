"""The compiled loop that turns the sums over each permutation's two periods into standardised distances."""

import numpy as np

from senseshift.compiled import compiled

Array = np.ndarray


@compiled
def standardise(products: Array, in_new: Array, in_all: Array, least_units: int, cuts: int, found: Array) -> None:
    """Write each word's standardised distance under each assignment into `found`, or NaN where it has none.

    Args:
        products: What `Permutations.sums` returns for the dot products of the words' weighted units.
        in_new: Five sums over the units of the new period, as 5 × words × assignments. They are of the units that hold
            the word, their weights, the squares of those, their squared lengths, and the squares of those.
        in_all: The same over all units, as 5 × words.
        least_units: The fewest units that must hold a word in each period.
        cuts: The number of real assignments, which come first. The others give the mean and the standard deviation.
        found: Words × assignments.
    """
    distances = np.empty(found.shape[1])
    for word in range(len(found)):
        for at in range(len(distances)):
            new_units = in_new[0, word, at]
            new_weight = in_new[1, word, at]
            new_length = in_new[3, word, at]
            old_weight = in_all[1, word] - new_weight
            old_length = in_all[3, word] - new_length
            # A sum over pairs of different units is the square of the units' sum, less the sum of their squares.
            per_old_pair = 1 / (old_weight**2 - (in_all[2, word] - in_new[2, word, at]))
            per_new_pair = 1 / (new_weight**2 - in_new[2, word, at])
            per_mixed_pair = 1 / (old_weight * new_weight)
            distance = products[0, word, at] * per_old_pair + products[1, word, at] * per_new_pair
            distance -= 2 * products[2, word, at] * per_mixed_pair
            # Each distance is set against its own standard error. Otherwise a word that is rare in one period, or a
            # period of noisier units, would stand out among permutations that mix the rare with the common.
            variance = (old_length**2 - (in_all[4, word] - in_new[4, word, at])) * per_old_pair**2
            variance += (new_length**2 - in_new[4, word, at]) * per_new_pair**2
            variance += 2 * old_length * new_length * per_mixed_pair**2
            has_enough = min(new_units, in_all[0, word] - new_units) >= least_units
            distances[at] = distance / np.sqrt(max(variance, 1e-30)) if has_enough else np.nan

        count = total = squares = 0.0
        for distance in distances[cuts:]:
            if not np.isnan(distance):
                count += 1
                total += distance
        centre = total / count
        for distance in distances[cuts:]:
            if not np.isnan(distance):
                squares += (distance - centre) ** 2
        spread = np.sqrt(squares / count)
        scale = 1 / max(spread, 1e-3) if spread > 0 else np.nan
        for at in range(len(distances)):
            found[word, at] = (distances[at] - centre) * scale
