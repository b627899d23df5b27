"""The table of methods by data sets, and the sentence that opens every comparison."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, spearmanr

from senseshift.errors import InputError
from senseshift.report.comparison.files import write_comparison
from senseshift.report.comparison.grid import lay_out
from senseshift.report.comparison.grid_tables import grid_notes, grid_table
from senseshift.report.comparison.rows import RunRecord, compare
from senseshift.report.comparison.tables import results_table
from senseshift.report.comparison.verdict import verdict
from senseshift.runs.tasks import load_task
from senseshift.stats.paired import sign_flip_p
from tests.report.comparison.runs import change_run, wsd_run


def on(run, path, data=None):
    """The run on the data set at a path, whose content is its own unless `data` names another's."""
    params = {**run.params, "dataset": "wug", "dataset.path": path}
    return replace(run, params=params, data=data or path, dataset=path.rpartition("/")[2])


def scored(path, measure, value, metric="spearman", **params):
    return on(change_run(measure=measure, metrics={metric: value}, **params), path)


def ranked(path, measure, noise, rng, size=30, **params):
    """A run whose scores are the gold degrees with so much noise."""
    gold = np.arange(size) / size
    scores = gold + noise * rng.normal(size=size)
    words = [f"{path}{number}" for number in range(size)]
    outcomes = pd.DataFrame({"word": words, "gold_binary": 0, "gold_graded": gold, "score": scores, "correct": 1})
    return replace(scored(path, measure, spearmanr(gold, scores)[0], **params), outcomes=outcomes.astype(str))


def grid(runs, metrics=("spearman",), rows=("measure",), columns=()):
    return lay_out(compare(runs, metrics), rows, columns)


def shown(layout):
    table = grid_table(layout)
    rows = [[f"*{c}" if (i, j) in table.bold else c for j, c in enumerate(row)] for i, row in enumerate(table.rows)]
    return [table.header, *rows]


RUNS = [
    scored("/d/en", "apd", 0.6),
    scored("/d/en", "prt", 0.5),
    scored("/d/es", "apd", 0.2),
    scored("/d/es", "prt", 0.4),
]


def test_methods_by_sets_with_a_mean_the_best_in_bold_and_no_empty_baseline():
    assert shown(grid(RUNS)) == [
        ["measure", "en", "es", "Mean"],
        ["apd", "*0.600", "0.200", "0.400"],
        ["prt", "0.500", "*0.400", "*0.450"],
    ]
    assert [row[1] for row in results_table(compare(RUNS, ["spearman"])).rows] == ["en", "en", "es", "es"]


def test_with_sets_as_rows_the_best_is_still_a_method():
    layout = grid(RUNS, rows=["dataset"], columns=["measure"])
    assert shown(layout)[1:] == [["en", "*0.600", "0.500", "0.550"], ["es", "0.200", "*0.400", "0.300"]]
    assert "as a mean over 2 data sets, measure=prt is best" in verdict(layout)


def test_every_format_has_the_grid_and_opens_with_the_verdict(tmp_path):
    layout = grid(RUNS)
    write_comparison(layout, tmp_path)
    text = {file.name: file.read_text(encoding="utf-8-sig") for file in tmp_path.glob("t*")}
    assert "| **0.450** |" in text["table.md"]
    assert r"prt & 0.500 & \textbf{0.400} & \textbf{0.450} \\" in text["table.tex"]
    assert "<strong>0.450</strong>" in text["table.html"]
    assert text["table.csv"].splitlines() == ["measure,en,es,Mean", "apd,0.6,0.2,0.4", "prt,0.5,0.4,0.45"]
    for stem in ("table", "tests"):
        assert text[f"{stem}.md"].startswith(verdict(layout))
        assert text[f"{stem}.html"].partition("</h1>")[2].lstrip().startswith(f'<p class="lead">{verdict(layout)}')
    assert not any("/d/" in text[name] for name in text if name.endswith(("md", "tex", "csv")))
    assert len(pd.read_csv(tmp_path / "cells.csv")) == 4


def test_a_row_that_lacks_a_set_has_no_mean_and_cannot_be_best():
    layout = grid([*RUNS, scored("/d/en", "own", 0.9), on(change_run(measure="apd"), "/d/no_gold")])
    assert shown(layout)[2:] == [["own", "*0.900", "–", "–", "–"], ["prt", "0.500", "*0.400", "–", "*0.450"]]
    assert "over 2 data sets, among the rows that have them all, measure=prt is best" in verdict(layout)
    assert "No run has Spearman for no_gold" in " ".join(grid_notes(layout))
    assert verdict(grid([RUNS[0], RUNS[3]])).startswith("No row is called best")


def test_seeds_are_averaged_in_a_cell_and_each_set_weighs_the_same():
    second = [
        scored("/d/en", "apd", 0.8, seed=2),
        scored("/d/es", "apd", 0.4, seed=2),
        scored("/d/en", "prt", 0.7, seed=2),
    ]
    assert shown(grid([*RUNS, *second]))[1:] == [
        ["apd", "*0.700 ± 0.141", "0.300 ± 0.141", "*0.500 ± 0.141"],
        ["prt", "0.600 ± 0.141", "*0.400", "*0.500"],
    ]


def test_each_metric_has_its_section_and_its_direction():
    runs = [
        replace(run, metrics={**run.metrics, "false_discovery_rate": run.metrics["spearman"], "threshold": 0.5})
        for run in RUNS
    ]
    layout = grid(runs, ["false_discovery_rate", "accuracy", "threshold"])
    assert [[row[0], row[1], row[-1]] for row in shown(layout)] == [
        ["measure", "Metric", "Mean"],
        ["apd", "FDR", "*0.400"],
        ["prt", "FDR", "0.450"],
        *([name, "Accuracy", "*0.750"] for name in ("apd", "prt", "all unchanged")),
        *([name, "Threshold value", "0.500"] for name in ("apd", "prt")),
    ]
    assert verdict(layout).startswith("In FDR, where lower is better, as a mean over 2 data sets, measure=apd is best")
    assert verdict(grid(runs, ["threshold"])).startswith("No row is called best")


def test_a_figure_on_only_some_words_is_pointed_out():
    partial = replace(RUNS[3], metrics={**RUNS[3].metrics, "coverage": 0.5})
    assert "Coverage is 0.500 for (prt) on es." in " ".join(grid_notes(grid([*RUNS[:3], partial])))


def test_another_setting_is_never_averaged_or_hidden():
    def with_dims(*dims):
        return [replace(run, params={**run.params, "model.dim": str(dim)}) for run, dim in zip(RUNS, dims, strict=True)]

    in_a_cell = shown(grid([*with_dims(1, 1, 1, 1), *with_dims(2, 2, 2, 2)]))
    assert [row[:2] for row in in_a_cell] == [
        ["measure", "model.dim"],
        ["apd", "1"],
        ["apd", "2"],
        ["prt", "1"],
        ["prt", "2"],
    ]
    assert [row[:2] for row in shown(grid(with_dims(1, 2, 1, 2)))[1:]] == [["apd", "1"], ["prt", "2"]]
    by_set = grid(with_dims(1, 1, 2, 2))
    assert shown(by_set) == shown(grid(RUNS))
    assert "The cells also differ in model.dim" in " ".join(grid_notes(by_set))


def test_another_protocol_is_another_column_and_another_training_size_another_row():
    def runs(key, folds):
        both = (wsd_run("1110", model=model, folds=folds[n], **{key: n + 1}) for n in (0, 1) for model in "ab")
        return grid([on(run, "/d/greek") for run in both], ["accuracy_micro"], ["model"])

    assert runs("protocol", "xy").headings == ["greek (protocol=1)", "greek (protocol=2)"]
    assert runs("protocol_train_size", "xx").names == ["a, 1", "a, 2", "b, 1", "b, 2", "MFS, 1", "MFS, 2"]


@pytest.mark.parametrize(
    ("first", "second", "headings"),
    [
        (("/x/a/wug", "one"), ("/x/b/wug", "two"), ["a/wug", "b/wug"]),
        (("/x/a/wug", "one"), ("/x/a/wug", "two"), ["wug (data=one)", "wug (data=two)"]),
        (("/x/a/wug", "one"), ("/x/b/wug", "one"), ["wug (path=a/wug)", "wug (path=b/wug)"]),
    ],
)
def test_two_sets_of_one_name_stay_apart(first, second, headings):
    assert grid([on(run, *place) for place in (first, second) for run in RUNS[:2]]).headings == headings


def test_a_set_that_moved_between_two_runs_is_one_column():
    assert grid([on(RUNS[0], "/x/a/wug", "one"), on(RUNS[1], "/x/b/wug", "one")]).headings == ["wug"]


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        (["mesure"], [], "Did you mean measure"),
        (["seed"], [], "Seeds are averaged"),
        (["measure"], ["measure"], "both"),
    ],
)
def test_a_layout_that_cannot_be_made_says_why(rows, columns, message):
    with pytest.raises(InputError, match=message):
        grid(RUNS, rows=rows, columns=columns)


def test_a_lead_that_no_single_set_shows_is_found_over_all_sets():
    rng = np.random.default_rng(0)
    sets = [[ranked(f"/d/{n}", "apd", 0.3, rng), ranked(f"/d/{n}", "prt", 0.6, rng)] for n in range(6)]
    layout = grid([run for runs in sets for run in runs])
    [test] = layout.families["spearman"].tests.values()
    assert test.difference == pytest.approx(np.mean([a.metrics["spearman"] - b.metrics["spearman"] for a, b in sets]))
    assert (test.sets, test.shared) == (6, 180)
    assert test.p < 0.01 < np.median([grid(runs).test(0, 1, "spearman").p for runs in sets])
    assert "measure=apd is best" in verdict(layout)
    assert " is beyond chance" in verdict(layout)


def test_the_best_of_equal_methods_is_seldom_beyond_chance():
    rng = np.random.default_rng(0)
    tables = ([ranked(f"/d/{n}", measure, 0.4, rng, 15) for n in "ab" for measure in "wxyz"] for _ in range(10))
    assert sum("is not beyond chance" in verdict(grid(runs)) for runs in tables) >= 9


def test_the_verdict_pays_for_the_pick():
    def sentence(rivals):
        others = [wsd_run("0" * 6, "-" * 6, model=f"other{n}") for n in range(rivals)]
        runs = [
            replace(run, metrics={"accuracy_micro": run.metrics["accuracy_micro"]})
            for run in [wsd_run("1" * 6), *others]
        ]
        return verdict(compare(runs))

    assert sentence(1).endswith("its lead over model=other0 (0.00) is beyond chance (p = 0.031).")
    assert sentence(3).endswith("is not beyond chance (p = 0.062, allowing for the pick among 4 rows).")


@pytest.mark.parametrize(
    ("runs", "part"),
    [
        ([wsd_run("1" + "0" * 9, "1" * 10)], "the baseline “MFS” is best with 100.00, and its lead over model=bert"),
        ([wsd_run("110"), wsd_run("011", model="z")], "model=bert ties for best with model=z"),
        (
            [wsd_run("1" * 9), wsd_run("1" + "0" * 8, model="z", folds="other")],
            "has no paired test against chance, because their folds",
        ),
        ([replace(change_run(), metrics={"spearman": 0.5})], "no other method to test it against"),
    ],
)
def test_the_verdict_claims_no_more_than_was_tested(runs, part):
    assert part in verdict(compare(runs))


def test_accuracy_over_sets_weighs_sets_equally_and_counts_an_example_once():
    def p_and_lead(*places):
        runs = [on(wsd_run(right * size, model=right), path, data) for path, data, size in places for right in "10"]
        test = grid(runs, ["accuracy_micro"], ["model"]).test(1, 0, "accuracy_micro")
        return test.p, test.difference

    assert p_and_lead(("/a", "one", 3), ("/b", "two", 5)) == (2 / 2**8, 1)
    assert p_and_lead(("/a", "one", 3), ("/b", "one", 3)) == (2 / 2**3, 1)
    assert sign_flip_p(np.repeat([0.1, -0.1], [60, 40])) == pytest.approx(binomtest(60, 100).pvalue, abs=0.01)


def test_a_metric_of_whole_runs_is_tested_set_by_set():
    runs = [
        scored(f"/d/{n}", name, value, "pair_spearman") for n in range(6) for name, value in (("a", 0.6), ("b", 0.5))
    ]
    assert grid(runs, ["pair_spearman"]).test(0, 1, "pair_spearman").p == 2 / 2**6
    assert "known only for whole runs" in verdict(grid(runs[:2], ["pair_spearman"]))


def test_induced_senses_are_tested_word_by_word_and_against_one_cluster():
    def run(path, clustering, ari):
        metrics = {"ari": ari, "bcubed_f1": 0.7, "one_cluster_ari": 0.0, "one_cluster_bcubed_f1": 0.6}
        words = pd.DataFrame({"word": [f"{path}{n}" for n in range(5)], **metrics}).astype(str)
        params = {"model": "contextual", "clustering": clustering, "seed": "1"}
        return on(RunRecord("id", "name", load_task("induce"), params, metrics, "", "", "code", words), path)

    layout = grid(
        [run(path, *own) for path in ("/a", "/b") for own in (("x", 0.5), ("y", 0.3))], ["ari"], ["clustering"]
    )
    assert layout.names == ["x", "y", "one cluster"]
    tests = layout.families["ari"].tests
    assert [test.difference for test in tests.values()] == pytest.approx([0.2, 0.5, 0.3])
    assert tests[0, 1].p == pytest.approx(2 / 2**10, abs=0.001)
