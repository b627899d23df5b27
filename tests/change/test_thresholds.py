import numpy as np
import pandas as pd
import pytest
from scipy import stats

from senseshift.change import thresholds
from senseshift.change.frequency_effect import FrequencyEffect
from senseshift.change.thresholds import Calibrated
from senseshift.errors import InputError


def scores(values, targets=(), counts=100, targets_only=False, shuffled=None):
    table = pd.DataFrame({"score": values, "distance": values, "count_old": counts, "count_new": counts})
    table = table.assign(is_target=table.index.isin(targets), is_frequent=table["count_old"] >= 30)
    return thresholds.Scores(table.set_axis([f"w{n}" for n in table.index]), targets_only, 1, shuffled)


def test_mean_std_is_the_population_deviation_over_the_vocabulary():
    found = thresholds.MeanStd(k=1, population="auto")(scores([2, 4, 4, 4, 5, 5, 7, 9], targets=[0]))
    assert (found.value, found.population) == (7, "vocabulary")
    assert found.decide(scores([6.99, 7]))["changed"].tolist() == [False, True]


def test_mean_may_use_the_targets():
    assert thresholds.Mean(population="auto")(scores([1, 3, 8], [0, 1])).value == 4
    assert thresholds.Mean(population="targets")(scores([1, 3, 8], [0, 1])).value == 2


def test_median_halves_the_targets_or_else_the_frequent_words():
    assert thresholds.Median(population="auto")(scores([1, 2, 3, 4, 99], range(4))).value == 2.5
    found = thresholds.Median(population="auto")(scores([1, 2, 90, 99], counts=[30, 30, 29, 5]))
    assert (found.value, found.population) == (1.5, "frequent")


def test_gamma_finds_the_quantile_of_the_distribution():
    values = np.random.default_rng(0).gamma(3, 0.1, 5000)
    found = thresholds.Gamma(quantile=0.75, population="auto")(scores(values, range(5000)))
    assert found.value == pytest.approx(stats.gamma.ppf(0.75, 3, scale=0.1), rel=0.02)


def test_random_words_leaves_a_tenth_above():
    found = thresholds.RandomWords(words=200, quantile=0.9)(scores(np.linspace(0, 1, 5000)))
    assert found.value == pytest.approx(0.9, abs=0.05)


def test_stopword_bins_skips_the_first_bin(tmp_path):
    values = [0, *[1.5] * 10, *[2.5] * 7, 3.5, 10, 500]
    (tmp_path / "stop.txt").write_text("".join(f"w{n}\n" for n in range(20)))
    assert thresholds.StopwordBins(stop_list=tmp_path / "stop.txt", words=5, bins=10)(scores(values)).value == 4
    counts = [100] * 20 + [5]
    assert thresholds.StopwordBins(stop_list=None, words=20, bins=10)(scores(values, counts=counts)).value == 4


def test_a_model_of_targets_has_no_vocabulary():
    only = scores([1, 2], [0, 1], targets_only=True)
    assert thresholds.MeanStd(k=0, population="auto")(only).population == "targets"
    with pytest.raises(InputError, match="only the targets"):
        thresholds.MeanStd(k=0, population="vocabulary")(only)


COUNTS = np.geomspace(5, 5000, 3000)


def noise(seed):
    """Rare words score higher, as they do with real embeddings."""
    return np.exp(np.random.default_rng(seed).normal(0, 0.2, len(COUNTS))) / COUNTS**0.3


def decided(values):
    real = scores(values, counts=COUNTS, shuffled=lambda number: scores(noise(number), counts=COUNTS).table)
    return Calibrated(value=0.05, shuffles=3)(real).decide(real)


def test_calibrated_p_values_are_even_at_every_frequency():
    table = decided(noise(100))
    assert table["changed"].mean() < 0.002
    for band in np.array_split(table["p_value"].to_numpy(), 3):
        assert np.mean(band < 0.1) == pytest.approx(0.1, abs=0.035)


def test_calibrated_finds_one_frequent_word_that_scores_below_most_rare_ones():
    values = noise(100)
    values[-1] = 5 / COUNTS[-1] ** 0.3
    assert values[-1] < np.median(values[:100])
    table = decided(values)
    assert table["changed"].iloc[-1]
    assert table["changed"].sum() <= 2


def test_standardised_scores_owe_nothing_to_frequency():
    values = noise(0)
    assert stats.spearmanr(values, COUNTS).statistic < -0.9
    assert abs(stats.spearmanr(FrequencyEffect(values, COUNTS).standardise(values, COUNTS), COUNTS).statistic) < 0.05
