"""The senses that history added are found, on synthetic vectors."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from senseshift.data.types import Usage
from senseshift.induce.clustering import Consensus, Ward
from senseshift.induce.model import gap_of_periods, style_of_periods
from senseshift.induce.periods import Periods
from tests.induce.synthetic import CENTRES, clusters_of, dated_uses

USES = dated_uses(160)
TIME = np.linspace(0, 1, len(USES))
CHANCE = np.random.default_rng(2).random(len(USES))
#: A tenth of the early uses have the second sense, and most of the late ones.
RISING = (np.where(TIME < 0.5, 0.1, 0.8) > CHANCE).astype(int)


def test_a_close_sense_that_rose_is_found_and_each_use_goes_by_its_own_vector():
    offsets = 0.4 * CENTRES[RISING]
    assert clusters_of(USES, offsets, Consensus(split=None)).labels.max() == 0
    found = clusters_of(USES, offsets)
    # Going by their dates, the uses would reach 0.5.
    assert adjusted_rand_score(RISING, found.labels) > 0.9
    assert found.stability.min() > 0.8
    assert (found.split_p_values > 0).all()


def test_a_small_sense_of_the_last_period_is_found():
    senses = ((TIME > 0.875) & (CHANCE < 0.6)).astype(int)
    offsets = 0.5 * CENTRES[senses]
    assert senses.mean() < 0.1
    assert clusters_of(USES, offsets, Consensus(split=None)).labels.max() == 0
    assert adjusted_rand_score(senses, clusters_of(USES, offsets).labels) > 0.9


def test_three_senses_that_follow_each_other_are_all_found():
    senses = np.digitize(TIME + 0.2 * CHANCE, [0.45, 0.8])
    offsets = 0.44 * CENTRES[senses]
    assert clusters_of(USES, offsets, Consensus(split=None)).labels.max() < 2
    assert adjusted_rand_score(senses, clusters_of(USES, offsets).labels) > 0.85


def test_groups_split_a_cluster_as_periods_do():
    genres = Periods(["letter", "novel", "sermon"], by="genre")
    senses = (np.where(abs(TIME - 0.5) < 1 / 6, 0.9, 0.1) > CHANCE).astype(int)
    found = clusters_of(dated_uses(160, periods=genres), 0.4 * CENTRES[senses], periods=genres)
    assert adjusted_rand_score(senses, found.labels) > 0.85


def test_a_cluster_is_seldom_split_when_the_authors_are_dated_at_random():
    splits = 0
    for seed in range(10):
        order = np.random.default_rng(seed).permutation(80).repeat(2) * 2
        shuffled = [replace(use, period=USES[other].period) for use, other in zip(USES, order, strict=True)]
        splits += clusters_of(shuffled, 0.4 * CENTRES[RISING]).labels.max()
    assert splits <= 1


def test_a_steady_drift_is_no_second_sense():
    drift = np.random.default_rng(3).normal(TIME - 0.5, 0.25)
    assert clusters_of(USES, 0.6 * np.outer(drift, CENTRES[0])).labels.max() == 0


def test_a_close_part_that_only_grew_commoner_is_not_split_off():
    senses = (np.where(TIME < 0.5, 0.35, 0.65) > CHANCE).astype(int)
    halves = Periods(["old", "new"])
    assert clusters_of(dated_uses(160, periods=halves), 0.4 * CENTRES[senses], periods=halves).labels.max() == 0


def test_a_close_part_is_not_split_off_where_the_periods_differ_in_all_words():
    assert clusters_of(USES, 0.4 * CENTRES[RISING], style_gap=0.03).labels.max() == 0


def test_eight_authors_are_too_few_to_split_however_many_texts_they_wrote():
    assert clusters_of(dated_uses(160, per_author=20), 0.4 * CENTRES[RISING]).labels.max() == 0


def test_other_clusterings_keep_their_number_of_senses():
    senses = np.digitize(TIME, [0.33, 0.66])
    assert clusters_of(USES, 0.5 * CENTRES[senses], Ward(max_senses=2)).labels.max() == 1


def test_the_style_of_the_periods_is_what_ordinary_words_share():
    vectors = np.random.default_rng(4).normal(size=(160, 100)) + np.outer(TIME, CENTRES[0])
    by_year = [Usage("", "a", "a", 0, 1, year=1800 + number, period="all") for number in range(160)]
    for uses in (USES, by_year):
        assert abs(style_of_periods(vectors, uses) @ CENTRES[0]) > 0.9 * np.linalg.norm(CENTRES[0])
    assert not style_of_periods(vectors, [replace(use, year=None) for use in by_year]).any()


def test_the_gap_of_the_periods_is_the_variance_that_they_explain():
    uses = [replace(use, lemma=f"word {number % 40}") for number, use in enumerate(USES)]
    noise = np.random.default_rng(4).normal(size=(160, 100)) / 10
    style = np.outer(np.where(TIME < 0.5, -0.2, 0.2), np.eye(100)[0])
    assert gap_of_periods(noise, uses) < 0.005
    assert gap_of_periods(noise + style, uses) == pytest.approx(0.04, abs=0.01)
    assert gap_of_periods(noise + style, [replace(use, period=None) for use in uses]) == 0
