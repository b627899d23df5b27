from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, chi2_contingency

from senseshift.errors import InputError
from senseshift.report.comparison import notes, tables
from senseshift.report.comparison.rows import compare
from senseshift.stats.paired import paired_p
from tests.report.comparison.runs import change_run, wsd_run


def sign_flip_p(differences):
    """From each unit's wins less its losses."""
    signs, units = (np.repeat(values, np.abs(differences)) for values in (differences, range(len(differences))))
    return paired_p(signs > 0, signs < 0, units)


def first_test(*runs):
    return compare(runs).accuracy_tests.tests[0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_the_p_value_is_the_share_of_all_sign_flips_that_are_as_extreme(seed):
    differences = np.random.default_rng(seed).integers(-3, 7, size=10)
    totals = np.array(list(product([1, -1], repeat=10))) @ differences
    assert sign_flip_p(differences) == pytest.approx(np.mean(np.abs(totals) >= abs(differences.sum())))


def test_single_answers_give_mcnemars_exact_test():
    assert sign_flip_p(np.repeat([1, -1, 0], [2200, 2000, 70_000])) == pytest.approx(binomtest(2200, 4200).pvalue)
    assert sign_flip_p(np.zeros(5, dtype=int)) == 1


@pytest.mark.parametrize(
    "differences", [[1] * 600 + [-1] * 100, [3] * 200, [1], [900, 40, 7, -1] + [2] * 70 + [-2] * 5]
)
def test_tiny_p_values_keep_their_digits(differences):
    ways = np.zeros(np.abs(differences).sum() + 1, dtype=object)
    ways[0] = 1
    for size in np.abs(differences):
        ways = ways + np.roll(ways, size)
    losses = -sum(difference for difference in differences if difference < 0)
    assert sign_flip_p(differences) == pytest.approx(2 * ways[: losses + 1].sum() / ways.sum(), rel=1e-8, abs=0)


def test_fractional_scores_are_refused():
    with pytest.raises(ValueError, match="whole-number"):
        paired_p([0.5, 1], [0, 1])


def test_answers_are_joined_by_name_and_not_by_position():
    run = change_run("1100")
    other = replace(change_run("1100", model="z"), outcomes=run.outcomes[::-1])
    assert first_test(run, other).p == 1


def test_an_example_in_another_fold_is_another_item():
    other = wsd_run("00", model="z")
    other.outcomes.loc[0, "fold"] = "1"
    assert first_test(wsd_run("11"), other).shared == 1


def test_more_seeds_are_not_more_evidence():
    def runs(seeds):
        return [wsd_run(right * 6, model=right, seed=seed) for right in "01" for seed in range(seeds)]

    one, five = first_test(*runs(1)), first_test(*runs(5))
    assert (one.p, five.p) == pytest.approx((2 / 2**6, 2 / 2**6))
    assert (five.seeds, five.shared, five.difference, five.chi_square_p) == (5, 6, -1, one.chi_square_p)


def test_the_examples_of_one_unit_count_once():
    assert first_test(wsd_run("1" * 9, per_unit=3), wsd_run("0" * 9, per_unit=3, model="z")).p == pytest.approx(0.25)


def test_only_shared_examples_and_seeds_are_tested():
    test = first_test(wsd_run("-1110"), wsd_run("00000", seed=2), wsd_run("1100-", model="z"))
    assert (test.seeds, test.shared, test.unshared, test.difference) == (1, 3, 2, pytest.approx(2 / 3))


def test_a_model_that_uses_no_seed_meets_every_seed():
    test = first_test(change_run("0000", model="frequency", seed=None), change_run("1111"), change_run("1100", seed=2))
    assert (test.seeds, test.difference) == (2, -0.75)


def test_holm_corrects_over_all_pairs_with_the_baselines():
    comparison = compare([change_run("1" * 8, "11110000"), change_run("0" * 8, "11110000", model="z")])
    assert {pair: test.p for pair, test in comparison.accuracy_tests.tests.items()} == pytest.approx(
        {(0, 1): 2 / 2**8, (0, 2): 2 / 2**4, (1, 2): 2 / 2**4}
    )
    assert comparison.accuracy_tests.holm == pytest.approx({(0, 1): 6 / 2**8, (0, 2): 4 / 2**4, (1, 2): 4 / 2**4})


def test_the_papers_chi_square():
    def run(share, model):
        return wsd_run(("1" * round(share * 74_420)).ljust(74_420, "0"), model=model)

    assert first_test(run(0.8517, "multitask"), run(0.8468, "simple")).chi_square_p == pytest.approx(0.008, abs=5e-4)


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (replace(wsd_run("1-", model="z"), data="edited"), "their data differ"),
        (replace(wsd_run("1-", model="z"), outcomes=None), "the answers of one of them were not recorded"),
    ],
)
def test_a_pair_that_cannot_be_tested_says_why(other, reason):
    comparison = compare([wsd_run("1-"), other])
    place = next(place for place, row in enumerate(comparison.rows) if row.settings["model"] == "z")
    assert comparison.accuracy_tests.untested[0, place] == reason
    assert f"Not tested, because {reason}: rows 1" in " ".join(notes.tests_notes(comparison))


@pytest.mark.parametrize(
    ("settings", "reason"), [({"folds": "other"}, "their folds differ"), ({"seed": 2}, "they have no seed in common")]
)
def test_models_that_cannot_be_paired_still_get_the_chi_square_test(settings, reason):
    comparison = compare([wsd_run("1" * 80 + "0" * 20), wsd_run("1" * 180 + "0" * 120, model="svm", **settings)])
    test = tables.tests_frame(comparison).query("a == '1: bert' and b.str.endswith('svm')").iloc[0]
    assert test["chi_square_p"] == pytest.approx(chi2_contingency([[80, 20], [180, 120]], correction=False).pvalue)
    assert (test["difference"], test["untested"], pd.isna(test["p"])) == (pytest.approx(0.2), reason, True)
    assert tables.tests_table(comparison).rows[-1][2:] == ["+20.00", "100 and 300", "", "", "", "< 0.001"]
    assert f"Only the chi-square test, because {reason}: rows 1" in " ".join(notes.tests_notes(comparison))


@pytest.mark.parametrize("folds", ["folds", "other"])
def test_more_trials_are_not_more_examples_for_chi_square(folds):
    def p(trials):
        first = wsd_run("11110" * 10 * trials, protocol_trials=trials)
        second = wsd_run("11100" * 10 * trials, protocol_trials=trials, model="svm", folds=folds)
        return tables.tests_frame(compare([first, second])).query("b.str.endswith('svm')")["chi_square_p"].iloc[0]

    assert p(3) == p(1) == pytest.approx(chi2_contingency([[40, 10], [30, 20]], correction=False).pvalue)


def test_f1_is_tested_on_the_labels_and_against_the_baseline():
    runs = [
        change_run("11111111", "11110000", metrics={"f1": 1}),
        change_run("10001110", "11110000", model="z", metrics={"f1": 1 / 3}),
    ]
    tests = compare(runs).families["f1"].tests
    assert [tests[0, 1].difference, tests[0, 2].difference] == pytest.approx([2 / 3, 1])
    # Only swapping all four changed words, or none, gives the baseline's gap again.
    assert tests[0, 2].p == pytest.approx(2 / 2**4, abs=0.02)


def test_gold_that_is_drawn_by_the_seed_has_its_own_baseline():
    runs = [replace(change_run("1111", gold, seed=gold), folds=gold) for gold in ("1000", "1100")]
    comparison = compare(runs)
    assert comparison.rows[1].metrics["accuracy"] == [0.75, 0.5]
    assert comparison.accuracy_tests.tests[0, 1].difference == (0.25 + 0.5) / 2
    assert (
        compare([runs[0], change_run(model="z", seed="1000")]).accuracy_tests.untested[0, 2] == "their controls differ"
    )


def test_repeated_items_are_refused():
    run = wsd_run("10")
    with pytest.raises(InputError, match="repeat the same id and fold"):
        compare([replace(run, outcomes=pd.concat([run.outcomes] * 2))])


def ranked_run(scores, model):
    """Eight words with rising gold degrees, of which the last three changed. A "-" has no score."""
    run = change_run("1" * 8, "00000111", model=model, metrics={"spearman": 0.5, "average_precision": 0.5})
    cells = ["" if score == "-" else score for score in scores]
    return replace(run, outcomes=run.outcomes.assign(gold_graded=[*"01234567"], score=cells))


def test_rankings_are_tested_on_the_words_that_both_scored_and_never_against_a_baseline():
    comparison = compare([ranked_run("01234567", "a"), ranked_run("-6543210", "b")])
    assert list(comparison.families) == ["accuracy", "average_precision", "spearman"]
    [(pair, spearman)] = comparison.families["spearman"].tests.items()
    assert (pair, spearman.shared, spearman.unshared) == ((0, 1), 7, 1)
    assert spearman.difference == pytest.approx(2)
    precision = comparison.families["average_precision"].tests[0, 1]
    assert precision.difference == pytest.approx(1 - (1 / 5 + 2 / 6 + 3 / 7) / 3)
    assert tables.tests_frame(comparison)["spearman_p"].fillna(-1).tolist() == [spearman.p, -1, -1]
    assert tables.tests_table(comparison).rows[-1][2:5] == ["Spearman", "+2.000", "7 of 8"]
