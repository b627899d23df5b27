import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from senseshift.change.controls import NoControl, Planted, Shuffled
from senseshift.change.evidence.records import Collocate, Example, PeriodEvidence, PicturePoint, WordEvidence
from senseshift.change.report import search
from senseshift.change.report.commands import kept_targets
from senseshift.change.report.figure import draw_scores, marked_words
from senseshift.change.report.page import write_change_report
from senseshift.change.report.terms import terms_of
from senseshift.change.result import ChangeResult
from senseshift.change.thresholds import CalibratedCut, Threshold
from senseshift.data.labels.spellings import read_spellings
from senseshift.data.labels.word_lists import read_word_list
from senseshift.data.periods import YearSpan
from senseshift.data.types import Gold, Usage
from senseshift.report.tsv import read_tsv
from senseshift.task import Checks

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
).assign(
    documents_old=[7, 6, 1, 1, 9, 0],
    documents_new=[8, 6, 2, 1, 9, 1],
    verdict=["changed", "changed", "changed", "too few uses to tell", "below the threshold", "too few uses to tell"],
)
OLD_USE = Usage("1", "<script>", "a <script> & <old>", 2, 10, document="<note>")
NEW_USE = Usage("2", "<script>", "run <script>s", 4, 13, year=1999, line=7, metadata={"author": "Ada", "title": "Code"})
EVIDENCE = WordEvidence(
    "<script>",
    [
        PeriodEvidence(["<old>", "both"], [Collocate("quill", 0.2, 0)], [], [Example(OLD_USE, ((13, 18),))], 50, 7),
        PeriodEvidence(["both", "code"], [], [Collocate("run <script>", 0.5, 0.004)], [Example(NEW_USE)], 60, 8),
    ],
    [
        PicturePoint("<script>", 0, 0, 0),
        PicturePoint("<old>", 0, 0, 1),
        PicturePoint("<script>", 1, 2, 0),
        PicturePoint("", 1, 2, 1),
    ],
)
RESULT = ChangeResult(
    "latin",
    ("BC", "AD"),
    SCORES,
    SCORES.iloc[[0, 1, 4]],
    30,
    Threshold(0.7, "vocabulary"),
    Gold({"rarus": False, "-que": False, "$x$": False, "null": True}, {"graded": 0.25, "null": 0.5}),
    [EVIDENCE],
    NoControl(),
    vocabulary=SCORES[["word", "verdict", "count_old", "count_new"]],
    metrics={
        "threshold": 0.7,
        "coverage": 0.8,
        "accuracy": 0.5,
        "f1": 0.5,
        "average_precision": 1,
        "majority_accuracy": 0.75,
    }
    | {"accuracy_low": 0.25, "accuracy_high": 1, "frequency_spearman": -0.47},
)


def page_text(folder):
    html = (folder / "report.html").read_text(encoding="utf-8").partition("<body>")[2].partition("<script")[0]
    return " ".join(unescape(re.sub("<[^>]*>", " ", re.sub("</?(b|bdi|u|mark)( [^>]*)?>", "", html))).split())


@pytest.fixture
def figures(monkeypatch):
    """Keeps the figures, and spares the time of saving them."""
    kept = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, path, **_: (kept.append(figure), path.touch()))
    return kept


@pytest.fixture
def page(tmp_path, figures):
    def text_with(metrics=None, result=RESULT, **columns):
        scores = SCORES.assign(**columns)
        changes = {"scores": scores, "discoveries": scores.iloc[[0, 1, 4]], "metrics": RESULT.metrics | (metrics or {})}
        changes["vocabulary"] = scores.drop(columns=["score", "changed"])
        write_change_report(replace(result, **changes), CHECKS, {}, "", tmp_path)
        return page_text(tmp_path)

    return text_with


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("change")
    write_change_report(RESULT, CHECKS, {"model.dim": "300"}, "senseshift change 'a=<b>'", folder)
    return folder


def test_the_files(folder):
    names = {"scores.tsv", "gold.tsv", "verdict.txt", "figure1.png", "figure1.pdf", "report.html"}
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
    assert "3 of the 5 scored words, and 2 of the 4 targets, reached the threshold of 0.700" in text
    assert "Accuracy 0.500 0.250 to 1.000 0.750 by flagging no word; 0.250 by flagging every word" in text
    assert "F1 0.500 0.400 by flagging every word" in text
    assert "Average precision 1.000 0.333 by giving every word the same score" in text
    assert "no more accurate than giving every word the same label" in text
    assert "$x$ changed 0.700 unchanged ✗ wrong 5 6 1 2" in text
    assert "rarus too few uses to tell unchanged ✗ wrong 0 3" in text
    assert "1,700,000" in text


def test_a_relative_threshold_says_first_that_it_marks_the_top_of_any_ranking(folder):
    first = (folder / "verdict.txt").read_text(encoding="utf-8").partition(". ")[0]
    assert first == "The threshold is relative: it marks the top of any ranking as changed, even if nothing changed"
    assert page_text(folder).startswith(f"Change of meaning in latin {first}")


def test_caveats_stand_beside_the_verdict(folder):
    opening = page_text(folder).partition("Against the gold")[0]
    assert "Of the changed words, 1 had under 30 uses in a period" in opening
    assert "1 of the 5 targets had too few uses or documents in a period to be scored: rarus." in opening


def test_the_page_is_self_contained_and_escaped(folder):
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert re.findall("<script.*?>", html) == ['<script type="application/json" id="vocabulary">', "<script>"]
    assert not re.search(r'<old>|<note>|a=<b>|href="(?!#)|url\(|src="(?!data:)', html)
    assert "&lt;script&gt;" in html


def test_a_word_links_to_its_evidence(folder):
    html, text = (folder / "report.html").read_text(encoding="utf-8"), page_text(folder)
    assert re.findall("<td><a .*?</a>", html) == ['<td><a href="#word-1"><bdi>&lt;script&gt;</bdi></a>']
    assert '<section class="card" id="word-1">' in html
    assert "changed · score 0.900" in text
    assert "○ BC Uses 50 in 7 documents Context quill 20% vs 0% Neighbours <old>, both" in text
    assert "a <script> & <old> <note>" in text
    assert "● AD Uses 60 in 8 documents Phrases run <script> 50% vs <1% Neighbours both, code" in text
    assert "run <script>s Ada, Code (1999), line 7" in text
    assert "a <mark>&lt;script&gt;</mark> &amp; <u>&lt;old&gt;</u>" in html
    assert (html.count("<circle"), html.count("<text"), html.count("<polyline")) == (4, 3, 1)


@pytest.mark.parametrize(
    ("side", "shown", "absent"),
    [
        (PeriodEvidence([], [], [], [Example(OLD_USE)]), "Sentences", "Neighbours"),
        (PeriodEvidence(["near"], [], [], []), "Neighbours", "Sentences"),
        (PeriodEvidence([], [], [], []), "Targets", "Evidence"),
    ],
)
def test_only_the_evidence_that_the_model_has_is_explained(side, shown, absent, tmp_path, figures):
    write_change_report(
        replace(RESULT, evidence=[WordEvidence("$x$", [replace(side, uses=5)] * 2, [])]), CHECKS, {}, "", tmp_path
    )
    assert shown in page_text(tmp_path)
    assert not re.search(f"{absent}|picture", page_text(tmp_path))


def test_a_ranking_that_follows_frequency_gets_a_warning(folder, page):
    assert "frequency is -0.47. Rarer words score higher" in page_text(folder)
    assert "words score higher" not in page({"frequency_spearman": 0.1})


def test_a_false_discovery_rate_is_not_shown_as_a_score(page, figures):
    p, q = [1e-5, 0.002, 0.01, 0.5, 0.9, None], [1e-4, 0.005, 0.02, 0.6, 0.9, None]
    text = page(
        {"threshold": 0.05}, replace(RESULT, threshold=CalibratedCut(0.05, "", None, None)), p_value=p, q_value=q
    )
    assert "at a false discovery rate of 5%, so no single score divides" in text
    assert "<script> changed 0.900 < 0.001" in text
    assert "null changed 0.800 0.005" in text
    assert not re.search("reached the threshold|black line", text)
    axes = figures[0].axes[0]
    assert not axes.lines
    assert [patch.get_data().values.sum() for patch in axes.patches] == [5, 3]


def test_adjusted_scores_stand_beside_their_distance_and_its_spread(page, figures):
    text = page(
        None,
        replace(RESULT, is_adjusted=True, trainings=2),
        score=SCORES.score * 10 - 5.5,
        spread=0.02,
        distance=SCORES.score,
    )
    assert "word verdict score distance spread" in text
    assert "-que below the threshold -3.500 0.200 0.020" in text
    assert "spread is the standard deviation of the distance" in text
    assert "adjusted for frequency" in figures[0].axes[0].get_xlabel()


def test_shuffled_text_cannot_pass_for_a_finding(page, figures):
    text = page({"false_alarm_rate": 0.6}, replace(RESULT, gold=Gold(), control=Shuffled()))
    assert text.startswith("Control: shuffled text in latin The text is shuffled.")
    assert "false-alarm rate is 60.00%" in text
    assert "changed in shuffled text" in text
    assert "candidates" not in text
    assert "shuffled text" in figures[0].axes[0].get_xlabel()


def test_planted_change_cannot_pass_for_a_finding(page):
    gold = Gold({"null": True, "-que": True, "rarus": True, "$x$": False})
    text = page({"recall": 1 / 3, "false_discovery_rate": 2 / 3}, replace(RESULT, gold=gold, control=Planted()))
    assert "The change is synthetic." in text
    assert "Recall is 33.33%: 1 of the 3 planted words" in text
    assert "false discovery rate is 66.67%" in text


def test_steps_are_bars_on_one_scale(page, tmp_path):
    steps = {"step_to_<old>": [-1, 1, 1, 1, 1, None], "step_to_AD": [2, None, 1, 1, 1, None]}
    text = page(
        None, replace(RESULT, periods=("BC", "<old>", "AD")), **steps, moved_in=["AD", None, "AD", "AD", "AD", None]
    )
    assert "with at least 30 uses in the first and the last period" in text
    assert "Steps: to <old>, -1; to AD, 2" in text
    assert "AD: not scored" in text
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    bars = re.findall(r'<rect class="(\w+)" x="\d+" y="(.*?)" width="7" height="(.*?)"', html.split("Changed words")[1])
    assert bars[:3] == [("step", "17.0", "8.0"), ("moved", "1.0", "16.0"), ("step", "9.0", "8.0")]
    assert "<old>" not in html


def test_without_text_no_count_is_claimed(page):
    missing = pd.array([None] * len(SCORES), "Int64")
    text = page(count_old=missing, count_new=missing, documents_old=missing, documents_new=missing, verdict="changed")
    assert "No text was given" in text
    assert not re.search(r"uses in|Uses|\bnan\b|<NA>|None", text)


def test_bars_are_coloured_by_the_gold():
    kinds = dict(marked_words(RESULT)[["word", "kind"]].to_numpy())
    assert kinds == {"null": "target, right", "$x$": "target, wrong", "graded": "target", "-que": "target, right"}


def test_without_targets_the_discoveries_are_named(tmp_path):
    result = replace(RESULT, scores=SCORES.dropna().assign(is_target=0), gold=Gold(), metrics={"threshold": 0.7})
    write_change_report(result, Checks({}, ()), {}, "", tmp_path)
    assert marked_words(result).word.tolist() == ["<script>", "null", "-que"]
    assert not (tmp_path / "gold.tsv").exists()
    assert "Read these words as candidates" in page_text(tmp_path)


@pytest.mark.parametrize(
    ("values", "scale"),
    [(np.append(np.geomspace(1e-3, 1e-9, 200), 0), "symlog"), (np.zeros(3), "linear"), (np.float64([2, -5]), "linear")],
)
def test_the_histogram_holds_every_score_on_any_scale(values, scale, tmp_path, figures):
    scores = pd.DataFrame({"word": "w", "score": values, "changed": 0, "is_target": 0})
    draw_scores(replace(RESULT, scores=scores, discoveries=scores[:0], threshold=Threshold(0, "")), tmp_path / "f")
    axes = figures[0].axes[0]
    assert axes.get_xscale() == scale
    assert axes.patches[0].get_data().values.sum() == len(values)


def test_years_before_the_common_era_read_as_such(page):
    assert "From 700–1 BCE to 0–500 CE" in page(None, replace(RESULT, periods=("-700 to -1", "0-500")))


def test_a_dated_word_shows_its_year_and_its_drift(page, tmp_path):
    stretches = {"first_year": [1800, 1850, 1900], "last_year": [1849, 1899, 1950], "uses": 20}
    drift = pd.DataFrame({"word": "<script>", **stretches, "drift": [0, None, 1], "drift_low": -0.2, "drift_high": 1.2})
    years = {name: [year, *[None] * 5] for name, year in (("year", 1875), ("year_low", 1800), ("year_high", 1950))}
    searched = replace(RESULT, periods=("before", "after"), searched=YearSpan(1800, 1950), drift=drift)
    text = page(None, searched, split_year=1875, **years)
    assert "From 1800 to 1950" in text
    assert "<script> changed 1875 (1800–1950)" in text
    assert "year 1875 (95% interval 1800–1950)" in text
    assert re.search("○ before 1875 .* ● from 1875", text)
    assert read_tsv(tmp_path / "drift.tsv").drift.tolist() == ["0.0", "", "1.0"]
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    # The plot runs from 52 to 424. A stretch without uses has no point, and the others lie on the two guides.
    assert 'class="interval" x="51" y="22" width="374"' in html
    assert 'class="year" d="M238 ' in html
    assert re.findall(r'class="guide" d="M52 (\d+)', html) == ["108", "54"]
    assert html.count('<polyline points="113,108 362,54"/>') == 2


def test_forms_and_spellings_are_written_and_shown(page, tmp_path):
    forms = pd.DataFrame({"target": "null", "form": ["null", "nulla"], "uses": [70, 11]})
    likely = pd.DataFrame({"target": ["null"], "form": "nulli", "uses": 4, "setting": "dataset.targets=[null|nulli]"})
    counts = {"variant_old": 90, "variant_new": 1, "standard_old": 2, "standard_new": 80}
    spellings = pd.DataFrame({"variant": ["thier"], "standard": "tier", **counts, "basis": "uses"})
    text = page(None, replace(RESULT, forms=forms, likely_forms=likely, spellings=spellings))
    assert "Forms that were counted target form uses null null 70 null nulla 11" in text
    assert "null nulli 4 dataset.targets=[null|nulli]" in text
    assert "variant in BC standard in BC variant in AD standard in AD thier tier 90 2 1 80" in text
    assert "dataset.spelling=" in text
    assert read_tsv(tmp_path / "forms.tsv").form.tolist() == ["null", "nulla"]
    assert read_spellings(tmp_path / "spellings.tsv", str) == {"thier": "tier"}


def test_candidates_read_back_as_targets(page, tmp_path):
    words = ("word", "-que", 'a"b"c', '"', "l'été", "a,b", "null", "=x", "#1")
    page(None, replace(RESULT, candidates=(*words, "toll"), as_typed={"toll": "toll|tolle"}))
    assert read_word_list(tmp_path / "candidates.txt") == [*words, "toll|tolle"]


def test_the_search_box_drops_the_rarest_words_of_a_huge_vocabulary_and_says_so(monkeypatch):
    monkeypatch.setattr(search, "MOST_WORDS", 3)
    data = search.search_data(RESULT, terms_of(RESULT), {"rarus": "word-1"}, "")
    assert data["words"] == ["-que", "<script>", "null", "rarus"]
    assert "The other 2 have at most 11 uses each" in data["absent"]


def test_a_form_or_a_given_spelling_leads_to_the_word_that_it_is_counted_as():
    forms = pd.DataFrame({"target": "null", "form": ["null", "nulla"]})
    result = replace(RESULT, forms=forms, standards={"nvlla": "nulla", "rarvs": "rarus"})
    counted_as = dict(search.search_data(result, terms_of(result), {}, "")["countedAs"])
    assert counted_as == {"nulla": "null", "nvlla": "null", "rarvs": "rarus"}


def test_the_command_for_another_word_keeps_the_targets_without_which_it_would_be_refused():
    assert kept_targets(RESULT) == ["rarus", "graded"]
    assert kept_targets(replace(RESULT, gold=Gold())) == []
    assert kept_targets(replace(RESULT, gold=Gold(), scores=SCORES[SCORES.is_target == 1])) == ["null"]
