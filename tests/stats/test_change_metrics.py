import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, f1_score

from senseshift.data.types import Gold
from senseshift.stats.change_metrics import change_intervals, change_metrics, year_metrics
from tests.samples import SHARED


@pytest.mark.parametrize(("labelled", "accuracy"), [(7, 0.944), (6, 0.889), (9, 0.833), (0, 0.667)])
def test_table_1_of_kaiser_et_al(labelled, accuracy):
    ranks = range(1, 19)
    gold = Gold({f"w{rank}": rank in (1, 2, 3, 5, 6, 7) for rank in ranks})
    metrics = change_metrics({f"w{r}": 1 / r for r in ranks}, {f"w{r}": r <= labelled for r in ranks}, gold)
    assert round(metrics["average_precision"], 3) == 0.915
    assert round(metrics["accuracy"], 3) == accuracy
    assert round(metrics["unchanged_accuracy"], 3) == 0.667


@pytest.mark.skipif(not SHARED.exists(), reason="needs the SemEval-2020 answers")
@pytest.mark.parametrize(
    ("language", "accuracy", "spearman"),
    [("english", 0.622, 0.367), ("german", 0.750, 0.697), ("latin", 0.700, 0.254), ("swedish", 0.677, 0.604)],
)
def test_official_semeval_scores(language, accuracy, spearman):
    def read(side, task):
        file = SHARED / "scorer_check" / side / task / f"{language}.txt"
        return {word: float(value) for word, value in map(str.split, file.read_text(encoding="utf-8").splitlines())}

    gold = Gold({word: bool(label) for word, label in read("truth", "task1").items()}, read("truth", "task2"))
    metrics = change_metrics(read("uwb", "task2"), read("uwb", "task1"), gold)
    assert (round(metrics["accuracy"], 3), round(metrics["spearman"], 3)) == (accuracy, spearman)


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_scikit_learn_and_scipy_under_ties(seed):
    rng = np.random.default_rng(seed)
    scores, grades, truth = rng.integers(5, size=30), rng.integers(8, size=30), rng.random(30) < 0.4
    by_word = [dict(zip(map(str, range(30)), column, strict=True)) for column in (scores, scores > 2, truth, grades)]
    metrics = change_metrics(by_word[0], dict(reversed(by_word[1].items())), Gold(*by_word[2:]))
    assert metrics["average_precision"] == pytest.approx(average_precision_score(truth, scores))
    assert metrics["f1"] == pytest.approx(f1_score(truth, scores > 2))
    assert metrics["spearman"] == pytest.approx(spearmanr(scores, grades).statistic)


def test_an_unscored_word_is_wrong_whatever_its_gold():
    gold = Gold({"a": True, "b": False, "c": False, "d": True})
    assert change_metrics({"a": 1, "b": 0}, {"a": True, "b": False}, gold)["accuracy"] == 0.5


def test_the_interval_of_accuracy_is_about_the_binomial_one():
    words = [str(number) for number in range(400)]
    changed = {word: number % 4 > 0 for number, word in enumerate(words)}
    found = change_intervals(dict.fromkeys(words, 1.0), changed, Gold(dict.fromkeys(words, True)), seed=1)
    half = 1.96 * (0.75 * 0.25 / 400) ** 0.5
    assert (found["accuracy_low"], found["accuracy_high"]) == pytest.approx((0.75 - half, 0.75 + half), abs=0.01)


def test_a_year_has_no_error_if_no_text_lies_between_it_and_the_true_one():
    dated = pd.DataFrame([[1830, 1811, 1850], [1890, 1880, 1900]], ["a", "b"], ["year", "year_low", "year_high"])
    found = year_metrics(dated, {"a": 1850, "b": 1850}, [1800, 1810, 1850, 1900])
    assert found == pytest.approx({"year_error": 0.2, "year_coverage": 0.5, "year_interval": 0.295})
