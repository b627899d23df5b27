import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from senseshift.change.result import ChangeResult
from senseshift.data.checks import Checks
from senseshift.data.types import Gold
from senseshift.report.change_figure import draw_scores, marked_words
from senseshift.report.change_page import write_change_report
from senseshift.report.tsv import read_tsv

pytestmark = pytest.mark.filterwarnings("error")
CHECKS = Checks({"Periods": pd.DataFrame({"period": ["<old>"], "tokens": [1_700_000]})}, ("A <note>.",))
SCORES = pd.DataFrame(
    [
        ("<script>", 0.9, 1, 0, 50, 60),
        ("null", 0.8, 1, 1, 40, 41),
        ("$x$", 0.7, 1, 1, 5, 6),
        ("graded", 0.3, 0, 1, 5, 6),
        ("-que", 0.2, 0, 1, 900, 901),
        ("rarus", None, None, 1, 0, 3),
    ],
    columns=["word", "score", "changed", "is_target", "count_old", "count_new"],
)
RESULT = ChangeResult(
    "latin",
    ("BC", "AD"),
    SCORES,
    SCORES.iloc[[0, 1, 4]],
    30,
    "vocabulary",
    Gold({"rarus": False, "-que": False, "$x$": False, "null": True}, {"graded": 0.25, "null": 0.5}),
    {"threshold": 0.7, "coverage": 0.8, "accuracy": 0.5, "f1": 0.5, "average_precision": 1, "majority_accuracy": 0.75},
)


def page_text(folder):
    return " ".join(re.sub("<[^>]*>", " ", (folder / "report.html").read_text(encoding="utf-8")).split())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("change")
    write_change_report(RESULT, CHECKS, {"model.dim": "300"}, "senseshift change 'a=<b>'", folder)
    return folder


def test_the_files(folder):
    names = {"scores.tsv", "gold.tsv", "figure1.png", "figure1.pdf", "report.html"}
    assert {path.name for path in folder.iterdir()} == names
    assert read_tsv(folder / "scores.tsv").changed.tolist() == ["1", "1", "1", "0", "0", ""]


def test_gold_is_joined_by_word_and_an_unscored_word_is_wrong(folder):
    assert read_tsv(folder / "gold.tsv").to_dict("split", index=False) == {
        "columns": ["word", "gold_binary", "gold_graded", "score", "changed", "correct"],
        "data": [
            ["null", "1", "0.5", "0.8", "1", "1"],
            ["$x$", "0", "", "0.7", "1", "0"],
            ["graded", "", "0.25", "0.3", "0", ""],
            ["-que", "0", "", "0.2", "0", "1"],
            ["rarus", "0", "", "", "", "0"],
        ],
    }


def test_the_page_sets_metrics_beside_their_baselines(folder):
    text = page_text(folder)
    assert "3 of 5 scored words reach the threshold of 0.700" in text
    assert "Accuracy 0.500 0.750 by calling every word unchanged; 0.250 by calling every word changed" in text
    assert "F1 0.500 0.400 by calling every word changed" in text
    assert "Average precision 1.000 0.333 by giving every word the same score" in text
    assert "no more accurate than giving every word the same label" in text
    assert "$x$ 0.700 changed unchanged ✗ wrong 5 6" in text
    assert "rarus not scored unchanged ✗ wrong 0 3" in text
    assert "1,700,000" in text


def test_the_page_is_self_contained_and_escaped(folder):
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'<script|<old>|<note>|a=<b>|href=|url\(|src="(?!data:)', html)
    assert "&lt;script&gt;" in html


def test_bars_are_coloured_by_the_gold():
    kinds = dict(marked_words(RESULT)[["word", "kind"]].to_numpy())
    assert kinds == {"null": "target, right", "$x$": "target, wrong", "graded": "target", "-que": "target, right"}


def test_without_targets_the_discoveries_are_named(tmp_path):
    result = replace(RESULT, scores=SCORES.dropna().assign(is_target=0), gold=Gold(), metrics={"threshold": 0.7})
    write_change_report(result, Checks({}, ()), {}, "", tmp_path)
    assert marked_words(result).word.tolist() == ["<script>", "null", "-que"]
    assert not (tmp_path / "gold.tsv").exists()
    assert "no gold standard" in page_text(tmp_path)


@pytest.mark.parametrize(
    ("values", "scale"),
    [(np.append(np.geomspace(1e-3, 1e-9, 200), 0), "symlog"), (np.zeros(3), "linear"), (np.float64([2, -5]), "linear")],
)
def test_the_histogram_holds_every_score_on_any_scale(values, scale, tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *args, **kwargs: figures.append(figure))
    scores = pd.DataFrame({"word": "w", "score": values, "changed": 0, "is_target": 0})
    draw_scores(replace(RESULT, scores=scores, discoveries=scores[:0], metrics={"threshold": 0.0}), tmp_path / "f")
    axes = figures[0].axes[0]
    assert axes.get_xscale() == scale
    assert axes.patches[0].get_data().values.sum() == len(values)
