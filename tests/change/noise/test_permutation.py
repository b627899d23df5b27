import itertools

import numpy as np
import pytest

from senseshift.change.noise.permutation import (
    Permutations,
    mean_and_error,
    p_values,
    standardised_distances,
    unit_weights,
)


def test_sums_over_pairs_are_those_of_a_plain_loop():
    rng = np.random.default_rng(0)
    values, permutations = rng.random((1, 7)), Permutations(np.array([0, 0, 0, 1, 1, 1, 1]), 5, rng)
    plain = np.zeros((3, 6))
    for number, (one, other) in itertools.product(range(6), itertools.permutations(range(7), 2)):
        if (kind := {(0, 0): 0, (1, 1): 1, (0, 1): 2}.get(tuple(permutations.new[[one, other], number]))) is not None:
            plain[kind, number] += values[0, one] * values[0, other]
    assert permutations.sums(values[:, :, None] * values[:, None, :])[:, 0] == pytest.approx(plain)


def test_standardised_distances_are_those_of_a_plain_loop():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(9, 4))
    weights = unit_weights(np.array([3, 0, 8, 1, 40, 2, 2, 0, 5]))
    permutations = Permutations(np.repeat([0, 1], [4, 5]), 30, rng)
    weighted = (vectors - np.average(vectors, axis=0, weights=weights)) * weights[:, None]
    lengths = np.square(weighted).sum(axis=1)
    plain = np.full(31, np.nan)
    for number, is_new in enumerate(permutations.new.T):
        if np.bincount(is_new[weights > 0].astype(int), minlength=2).min() < 3:
            continue
        distance = variance = 0
        for sides, factor in ([0, 0], 1), ([1, 1], 1), ([0, 1], -2):
            pairs = [pair for pair in itertools.permutations(range(9), 2) if is_new[list(pair)].tolist() == sides]
            weight = sum(weights[one] * weights[other] for one, other in pairs)
            distance += factor * sum(weighted[one] @ weighted[other] for one, other in pairs) / weight
            variance += abs(factor) * sum(lengths[one] * lengths[other] for one, other in pairs) / weight**2
        plain[number] = distance / variance**0.5
    expected = (plain - np.nanmean(plain[1:])) / np.nanstd(plain[1:])
    assert 0 < np.isnan(expected).sum() < 20
    found = standardised_distances(vectors[None], weights[None], permutations)[0]
    assert found == pytest.approx(expected, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("uses", [2, 200])
@pytest.mark.parametrize("shift", [0, 2])
def test_the_distance_is_the_true_one_on_average_however_rare_the_word(uses, shift):
    rng, periods = np.random.default_rng(0), np.repeat([0, 1], 6)
    vectors = 5 + rng.normal(size=(4000, 12, 10)) * 2 / uses**0.5
    vectors[:, 6:, 0] += shift
    means, errors = mean_and_error(vectors, unit_weights(np.full((4000, 12), uses)), periods)
    distances = np.square(means[:, 0] - means[:, 1]).sum(axis=1) - errors.sum(axis=1)
    assert distances.mean() == pytest.approx(shift**2, abs=0.25)


@pytest.mark.parametrize(
    ("old_units", "old_uses", "old_noise"),
    [(20, 30, 1), (20, 1, 1), (5, 30, 4)],
    ids=["alike", "rare in one period", "few noisy documents in one period"],
)
def test_without_change_p_values_keep_their_promise(old_units, old_uses, old_noise):
    rng, is_new = np.random.default_rng(0), np.repeat([0, 1], [old_units, 20])
    uses = rng.poisson(np.where(is_new, 30, old_uses), (1000, len(is_new)))
    noise = np.where(is_new, 1, old_noise) * np.sqrt(1 / np.maximum(uses, 1) + 0.1)
    vectors = rng.normal(size=(*uses.shape, 20)) * noise[..., None]
    found = standardised_distances(vectors, unit_weights(uses), Permutations(is_new, 100, rng))
    assert np.nanmean(p_values(found, np.zeros(1000)) < 0.05) < 0.09


def test_a_word_in_too_few_units_or_with_one_context_has_no_p_value():
    rng, is_new = np.random.default_rng(0), np.repeat([0, 1], 8)
    vectors, uses = rng.normal(size=(3, 16, 5)), np.full((3, 16), 5)
    uses[0, 2:8], vectors[1] = 0, 0.3
    found = p_values(standardised_distances(vectors, unit_weights(uses), Permutations(is_new, 50, rng)), np.zeros(3))
    assert np.isnan(found).tolist() == [True, True, False]
