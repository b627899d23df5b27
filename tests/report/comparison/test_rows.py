from dataclasses import replace

import pytest

from senseshift.errors import InputError
from senseshift.report.comparison.notes import results_notes
from senseshift.report.comparison.rows import compare
from senseshift.report.comparison.tables import results_table
from tests.report.comparison.runs import change_run, wsd_run


def table(runs):
    """Header and rows, without the row numbers."""
    found = results_table(compare(runs))
    return [row[1:] for row in [found.header, *found.rows]]


def test_seeds_are_averaged_and_settings_are_not():
    runs = [change_run(right, model_dim=300, seed=seed) for seed, right in enumerate(["1111", "1110", "1100"])]
    assert table([*runs, change_run("1000", model_dim=50)]) == [
        ["model", "model.dim", "Seeds", "Accuracy", "F1", "AP"],
        ["sgns", "50", "1", "0.250", "", ""],
        ["sgns", "300", "3", "0.750 ± 0.250", "", ""],
        ["all unchanged (majority)", "", "", "0.750", "0.000", "0.250"],
    ]


def test_the_majority_has_its_own_row_when_most_words_changed():
    assert table([change_run("1111", "1110")])[2:] == [
        ["all unchanged", "", "0.250", "0.000", "0.750"],
        ["all changed (majority)", "", "0.750", "0.857", "0.750"],
    ]


def test_controls_and_calibrated_thresholds_are_explained():
    planted = {"threshold": 0.05, "recall": 0.5, "false_discovery_rate": 0.1}
    runs = [change_run(threshold="calibrated", metrics=planted)]
    header, row, _ = table(runs)
    assert list(zip(header, row, strict=True))[-3:] == [
        ("Recall", "0.500"),
        ("FDR", "0.100"),
        ("Threshold value", "0.050"),
    ]
    notes = " ".join(results_notes(compare(runs)))
    assert "no score" in notes
    assert "synthetic" in notes


def test_a_repeated_run_counts_once():
    comparison = compare([change_run("1111"), change_run("0000")])
    assert comparison.rows[0].metrics["accuracy"] == [1.0]
    assert "data and source: 1." in results_notes(comparison)[-1]


@pytest.mark.parametrize("key", ["data", "source"])
def test_other_data_or_code_is_another_row_and_says_so(key):
    comparison = compare([change_run(**{key: "abcdefgh1"}), change_run(**{key: "abcdefgh2"}, seed=2)])
    assert comparison.columns == ["model", key]
    assert [row.settings[key] for row in comparison.rows if not row.is_baseline] == ["abcdefgh1", "abcdefgh2"]


def test_an_edited_corpus_shows_even_if_the_models_differ_too():
    assert compare([change_run(), change_run(model="frequency", data="edited")]).columns == ["model", "data"]


def test_settings_that_come_with_an_option_get_no_column():
    runs = [change_run(model_dim=dim, model_window=10, model_epochs=5, measure="cosine") for dim in (300, 500)]
    runs += [change_run(model="collocation", model_window=2), change_run(model="frequency")]
    assert compare(runs).columns == ["model", "model.dim"]


def test_a_choice_made_along_with_the_model_keeps_its_column():
    runs = [change_run(threshold="mean_std", threshold_k=1), change_run(model="frequency", threshold="median")]
    assert compare(runs).columns == ["model", "threshold"]


def test_a_metric_that_some_seeds_lack_says_how_many_have_it():
    values = [0.2, 0.4, float("nan")]
    runs = [change_run(seed=seed, metrics={"spearman": value}) for seed, value in enumerate(values)]
    assert table(runs)[1][-1] == "0.300 ± 0.141 (n=2)"


def test_wsd_has_the_shape_of_the_papers_tables():
    documents = {"document_accuracy_micro": 0.7, "most_frequent_document_micro": 0.3}
    runs = [
        wsd_run("1110", "1000", model="simple", folds="1"),
        wsd_run("1110", "1100", model="simple", folds="2", seed=2),
        wsd_run("1111", "1000", model="multitask", folds="1", metrics=documents),
        wsd_run("1110", "1100", model="multitask", folds="2", seed=2, metrics=documents),
    ]
    assert table(runs) == [
        ["model", "Seeds", "Accuracy (%)", "Doc. accuracy (%)"],
        ["multitask", "2", "87.50 ± 17.68", "70.00 ± 0.00"],
        ["simple", "2", "75.00 ± 0.00", ""],
        ["MFS", "2", "37.50 ± 17.68", ""],
        ["most frequent document", "2", "", "30.00 ± 0.00"],
    ]
    assert list(compare(runs).accuracy_tests.tests) == [(0, 1), (0, 2), (1, 2)]
    assert not compare(runs).accuracy_tests.untested


def test_each_protocol_has_its_own_baseline():
    runs = [wsd_run("11", "10", protocol="random", folds="1"), wsd_run("10", "00", protocol="unseen", folds="2")]
    assert table(runs)[1:] == [
        ["random", "bert", "1", "100.00"],
        ["random", "MFS", "1", "50.00"],
        ["unseen", "bert", "1", "50.00"],
        ["unseen", "MFS", "1", "0.00"],
    ]


def test_the_baseline_comes_from_the_run_that_dropped_least():
    assert table([wsd_run("11--", "1100", model="a"), wsd_run("1111", "1100", model="b")])[-1] == ["MFS", "1", "50.00"]


def test_runs_without_gold_get_a_table():
    run = replace(change_run(), metrics={"threshold": 3e-5, "coverage": 0.5}, outcomes=None)
    assert table([run]) == [["model", "Seeds", "Threshold value", "Coverage"], ["sgns", "1", "3.00e-05", "0.500"]]


@pytest.mark.parametrize(("runs", "message"), [([], "no finished runs"), ([change_run(), wsd_run("1")], "one task")])
def test_no_runs_or_mixed_tasks_are_errors(runs, message):
    with pytest.raises(InputError, match=message):
        compare(runs)
