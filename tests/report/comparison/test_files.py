import csv
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest

from senseshift.errors import InputError
from senseshift.report.comparison.files import print_comparison, write_comparison
from senseshift.report.comparison.rows import compare
from senseshift.report.comparison.tables import results_table
from senseshift.report.render.formats import latex, markdown, write_csv
from senseshift.report.render.tables import Table
from tests.report.comparison.runs import change_run, wsd_run

pytestmark = pytest.mark.filterwarnings("error")
AWKWARD = "=a|b_c <i>$x$ & 50% #1 {\\input} [y]--~^*`'\"\nà"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    runs = [wsd_run("0000", model=AWKWARD), wsd_run("1100", model=AWKWARD, seed=2)]
    runs += [wsd_run("111-", model_layer=8), wsd_run("111-", model_layer=8, seed=2)]
    write_comparison(compare(runs, missing=[AWKWARD]), folder)
    return folder


def test_the_files(folder):
    tables = {f"{stem}.{kind}" for stem in ("table", "tests") for kind in ("md", "tex", "csv", "html")}
    assert {path.name for path in folder.iterdir()} == tables | {"ablation.png", "ablation.pdf"}


def test_the_csv_files_hold_unrounded_numbers(folder):
    first, _, mfs = read_csv(folder / "table.csv")
    assert (first["model"], first["seeds"], first["accuracy_micro_mean"]) == (f"'{AWKWARD}", "2", "0.25")
    assert float(first["accuracy_micro_sd"]) == pytest.approx(0.125**0.5, abs=1e-15)
    assert (mfs["model"], mfs["is_baseline"], mfs["accuracy_micro_sd"]) == ("MFS", "1", "")
    test = read_csv(folder / "tests.csv")[0]
    assert (test["row_a"], test["row_b"], test["shared"], test["unshared"]) == ("1", "2", "3", "1")
    assert (float(test["difference"]), float(test["p"])) == pytest.approx((-2 / 3, 0.25))


def test_the_page_escapes_text_and_lists_the_settings_without_a_column(folder):
    html = (folder / "table.html").read_text(encoding="utf-8")
    assert "<i>" not in html
    assert "<td>model.layer</td><td>8</td><td>2</td>" in html
    assert "25.00 ± 35.36" in html
    assert "3 of 4" in html


def test_the_latex_needs_no_editing(tmp_path):
    interval = {"accuracy_micro_low": 0.5, "accuracy_micro_high": 0.9, "examples": 4, "dropped": 1877}
    runs = [
        wsd_run("1110", "1000", model="ngram", metrics=interval),
        wsd_run("1000", "1000", model="mfs", metrics={"examples": 4}),
    ]
    write_comparison(compare(runs, missing=["bert: It failed.\n\\oops"]), tmp_path)
    lines = [line for line in (tmp_path / "table.tex").read_text().splitlines() if not line.startswith("%")]
    assert [line for line in lines if line.endswith(r"\\")] == [
        r"model & Accuracy (\%) \\",
        r"mfs & 25.00 \\",
        r"ngram & 75.00 \\",
        r" & {\scriptsize [50.00, 90.00]} \\",
        r"\multicolumn{2}{l}{Incomplete: 1 of 3 jobs has no result.} \\",
    ]
    assert "oops" not in "".join(lines)
    assert [row["model"] for row in read_csv(tmp_path / "table.csv")] == ["mfs", "ngram", "MFS"]
    assert "Against the baseline, mfs (row 1)" in (tmp_path / "tests.md").read_text()
    # A paper's tables have no numbers for their notes to cite.
    assert "in row (ngram)" in (tmp_path / "tests.tex").read_text()
    assert "row 1" not in (tmp_path / "tests.tex").read_text()


def test_metrics_choose_the_columns_and_a_count_shows_only_where_it_differs():
    runs = [wsd_run("10", metrics={"examples": 2, "own": 7}), wsd_run("1-", model="z", metrics={"examples": 1})]
    assert results_table(compare(runs)).header[3:] == ["Accuracy (%)", "Examples"]
    assert results_table(compare(runs, ["own", "accuracy_micro"])).header[3:] == ["own", "Accuracy (%)"]
    with pytest.raises(InputError, match=r"Did you mean accuracy_micro\?"):
        compare(runs, ["accuracy"])


def test_a_task_without_outcomes_has_a_table_and_no_tests(tmp_path):
    task = replace(change_run().task, outcomes=None)
    write_comparison(compare([replace(change_run(model=name), task=task, outcomes=None) for name in "ab"]), tmp_path)
    assert [row["accuracy_mean"] for row in read_csv(tmp_path / "table.csv")] == ["0.75"] * 3
    assert "no paired test" in (tmp_path / "tests.md").read_text()


def test_a_run_from_before_a_setting_existed_adds_no_column():
    assert compare([wsd_run("10"), wsd_run("11", model="z", callbacks="none", protocol_size="null")]).columns == [
        "model"
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_the_latex_compiles(packages, folder, tmp_path):
    body = "".join(rf"\begin{{table}}\centering\input{{{folder / name}}}\end{{table}}" for name in ("table", "tests"))
    paper = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=batchmode", "paper.tex"], cwd=tmp_path, capture_output=True)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log
    assert ("Overfull" in log) is (packages == "booktabs")


def test_markdown_escapes_text_and_lines_up_wide_letters():
    table = Table(["word", "n"], [["mean_std", "1"], ["_a|<b>\n*", "2"], ["心", "3"]], [False, True])
    assert markdown(table, ["Note."]).splitlines() == [
        "| word          |   n |",
        "| ------------- | --: |",
        "| mean_std      |   1 |",
        r"| \_a\|\<b\> \* |   2 |",
        "| 心            |   3 |",
        "",
        "Note.",
    ]


def test_latex_escapes_text_and_sets_numbers():
    table = Table(["50%", "n"], [["[a]_\\b--c", "-0.1 ± 0.2"]], [False, True])
    assert latex(table, []).splitlines()[2:-1] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"50\% & n \\",
        r"\midrule",
        r"{[}a]\_\textbackslash{}b{-}-c & $-$0.1 $\pm$ 0.2 \\",
        r"\bottomrule",
        r"\end{tabular}}%",
    ]


def test_csv_escapes_text_but_not_numbers(tmp_path):
    words = ["=1", "+1", "-que", "@a", "\ta", "\ra"]
    write_csv(pd.DataFrame({"=word": [*words, "心"], "n": -0.5}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    expected = [*(f"'{word}" for word in words), "心"]
    assert read_csv(tmp_path / "t.csv") == [{"'=word": word, "n": "-0.5"} for word in expected]


def test_one_run_without_gold_is_written_too(tmp_path):
    write_comparison(compare([replace(change_run(), metrics={"threshold": 0.7}, outcomes=None)]), tmp_path)
    assert read_csv(tmp_path / "table.csv")[0]["threshold_mean"] == "0.7"
    assert read_csv(tmp_path / "tests.csv") == []


def test_the_terminal_shows_the_table_and_the_clearest_tests(capsys):
    print_comparison(compare([change_run("1111" if dim == 6 else "0000", model_dim=dim) for dim in range(7)]))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "7 sgns 6 1 1.000" in lines
    start = lines.index("Paired tests: the 15 of 28 with the lowest p (tests.md has all)")
    assert lines[start + 3] == "1: sgns, 0 7: sgns, 6 -1.000 4 1 0.125 1.000"
    assert len(lines) == start + 3 + 15
