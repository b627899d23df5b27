import re
from dataclasses import astuple, replace

import pandas as pd
import pytest

from senseshift.data.types import Usage
from senseshift.report.tsv import read_tsv
from senseshift.task import Checks
from senseshift.wsd.evaluation import confusion_of, sense_scores
from senseshift.wsd.report.errors import confident_mistakes, confusions
from senseshift.wsd.report.page import write_wsd_report
from senseshift.wsd.result import WsdResult

pytestmark = pytest.mark.filterwarnings("error")
METRICS = {"accuracy_micro": 0.4, "accuracy_macro": 0.4, "mfs_micro": 0.6, "mfs_macro": 0.6}
METRICS |= {"f1_macro": 0.39, "mfs_f1_macro": 0.375, "p_vs_baseline": 0.5}


def result_of(answers, **metrics):
    """From `(id, right senses, predicted sense, probability)`."""
    usages = {id: Usage(id, "bank", "a <i>bank & bank", 12, 16, senses, "Iliad") for id, senses, _, _ in answers}
    predictions = pd.DataFrame(
        [(id, "bank", "|".join(senses), guess, int(guess in senses), p) for id, senses, guess, p in answers],
        columns=["id", "lemma", "gold", "predicted", "correct", "probability"],
    )
    words = pd.DataFrame({"lemma": ["bank"], "examples": [5], "senses": [2], "accuracy": [0.4], "mfs": [0.6]})
    choices = pd.DataFrame({"learning_rate": [1e-5] * 205})
    confusion = confusion_of(predictions, usages)
    tables = {"words": words, "choices": choices, "confusion": confusion, "sense_scores": sense_scores(confusion)}
    return WsdResult("greek", usages, predictions, tables, metrics=METRICS | metrics)


ANSWERS = [
    ("a", ("1.10",), "1.10", 0.99),
    ("b", ("1.10", "2"), "2", 0.9),
    ("c", ("1.10",), "2", 0.6),
    ("c", ("1.10",), "2", 0.7),
    ("d", ("2", "3"), "1.10", 0.8),
]


def page(result, folder):
    write_wsd_report(result, Checks({}, ()), {"model": "mfs"}, "senseshift wsd", folder)
    html = (folder / "report.html").read_text(encoding="utf-8")
    return html, " ".join(re.sub("<[^>]*>", " ", html).split())


def test_the_files_and_the_page(tmp_path):
    tests = {"accuracy_micro_low": 0.3, "accuracy_micro_high": 0.55, "p_vs_baseline": 0.0002, "chi2_p_vs_mfs": 0.008}
    tests |= {"mfs_document_micro": 0.654, "mfs_document_macro": 0.6, "mfs_document_f1_macro": 0.5}
    html, text = page(result_of(ANSWERS, **tests, unk_rate=0.37, novel=1.5), tmp_path)
    names = {
        "predictions.tsv",
        "words.tsv",
        "examples.tsv",
        "choices.tsv",
        "confusion.tsv",
        "sense_scores.tsv",
        "accuracy_by_word.png",
        "accuracy_by_word.pdf",
    }
    assert {path.name for path in tmp_path.iterdir()} == names | {"report.html"}
    assert read_tsv(tmp_path / "predictions.tsv").predicted.tolist() == ["1.10", "2", "2", "2", "1.10"]
    assert "40.00% of 5 tests (95% interval 30.00% to 55.00%), on 4 examples of 1 word." in text
    assert (
        "worse than the stronger baseline, the most frequent sense in each work (40.00% against 65.40%, p &lt;" in text
    )
    assert "The model mfs named" in text
    for expected in ("p = 0.008", "in each work 65.40%", "unk_rate 37.00%", "novel 1.500", "1.00e-05", "5 more rows"):
        assert expected in text
    assert "a &lt;i&gt;bank &amp; <mark>bank</mark>" in html
    assert not re.search(r'<script|href=|url\(|src="(?!data:)', html)


def test_a_model_without_interval_or_probabilities(tmp_path):
    _, text = page(result_of([(*answer[:3], None) for answer in ANSWERS]), tmp_path)
    assert "A sample of the errors" in text
    assert not re.search(r"interval|\bnan\b|None", text)


def test_any_right_answer_lies_on_the_diagonal():
    (confusion,) = confusions(result_of(ANSWERS))
    assert (confusion.senses, confusion.counts) == (["1.10", "2"], [[1, 2], [1, 1]])
    assert (confusion.right, confusion.total) == (2, 5)


def test_rare_senses_are_pooled_and_still_counted():
    (confusion,) = confusions(result_of([(str(n), (f"s{n}",), f"s{n - n % 2}", 1.0) for n in range(20)]))
    assert (len(confusion.senses), len(confusion.counts)) == (11, 12)
    assert (sum(map(sum, confusion.counts)), confusion.right) == (20, 10)


def test_errors_come_most_confident_first_and_once_each():
    mistakes = confident_mistakes(result_of(ANSWERS))
    assert [(mistake.id, mistake.probability) for mistake in mistakes] == [("d", 0.8), ("c", 0.7)]


def test_a_long_context_is_cut_around_the_target():
    result = result_of(ANSWERS[-1:])
    usage = replace(result.usages["d"], text="あ" * 500 + "心" + "い" * 500, start=500, end=501)
    (mistake,) = confident_mistakes(replace(result, usages={"d": usage}))
    assert astuple(mistake.context) == ("…" + "あ" * 110, "心", "い" * 110 + "…")
