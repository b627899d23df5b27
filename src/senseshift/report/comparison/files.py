"""Saves a comparison as files, and prints it at the terminal."""

from dataclasses import replace
from pathlib import Path

from senseshift.report.comparison.curve import draw_learning_curve
from senseshift.report.comparison.figure import draw_ablation
from senseshift.report.comparison.notes import ABSENT, incompleteness, results_notes, tests_notes
from senseshift.report.comparison.rows import Comparison
from senseshift.report.comparison.tables import results_frame, results_table, row_names, tests_frame, tests_table
from senseshift.report.render.formats import latex, markdown, write_csv
from senseshift.report.render.page import write_page
from senseshift.report.render.tables import Table
from senseshift.terminal import print_table, say

_PRINTED_TESTS = 15


def write_comparison(comparison: Comparison, folder: Path) -> None:
    """Write `table` and `tests`, each as `.md`, `.tex`, `.csv` and `.html`, and `ablation.png` and `.pdf`."""
    folder.mkdir(parents=True, exist_ok=True)
    results = results_table(comparison), results_notes(comparison)
    tests = tests_table(comparison), tests_notes(comparison)
    warning = incompleteness(comparison)
    paper_results = results_table(comparison, for_paper=True), results_notes(comparison)
    paper_tests = (
        tests_table(comparison, for_paper=True),
        tests_notes(comparison, row_names(comparison, numbered=False)),
    )
    for stem, for_screen, for_paper, frame in (
        ("table", results, paper_results, results_frame(comparison)),
        ("tests", tests, paper_tests, tests_frame(comparison)),
    ):
        (folder / f"{stem}.md").write_text(markdown(*for_screen), encoding="utf-8")
        (folder / f"{stem}.tex").write_text(latex(*for_paper, warning), encoding="utf-8")
        write_csv(frame, folder / f"{stem}.csv")
    draw_ablation(comparison, folder / "ablation")
    title = comparison.task.title
    shared, implied = _other_settings(comparison)
    write_page("senseshift.report", "tests.html", folder / "tests.html", title=title, tests=tests)
    write_page(
        "senseshift.report",
        "comparison.html",
        folder / "table.html",
        title=title,
        warning=warning,
        results=results,
        tests=tests,
        figure=folder / "ablation.png",
        curve=draw_learning_curve(comparison, folder / "learning_curve"),
        shared=shared,
        implied=implied,
        runs=_runs(comparison),
    )


def print_comparison(comparison: Comparison) -> None:
    """Print the table of results and the paired tests, with their notes.

    Of many tests, only those with the lowest p are printed.
    """
    results = results_table(comparison)
    print_table(comparison.task.title, results.header, results.rows)
    for note in results_notes(comparison):
        say(note)
    tests = tests_table(comparison)
    title = "Paired tests"
    if len(tests.rows) > _PRINTED_TESTS:
        title += f": the {_PRINTED_TESTS} of {len(tests.rows)} with the lowest p (tests.md has all)"
        p_values = (test.p for family in comparison.families.values() for test in family.tests.values())
        ranked = sorted(zip(p_values, tests.rows, strict=True))
        tests = replace(tests, rows=[row for _, row in ranked[:_PRINTED_TESTS]])
    if tests.rows:
        print_table(title, tests.header, tests.rows)
    for note in tests_notes(comparison):
        say(note)


def _other_settings(comparison: Comparison) -> tuple[dict[str, str], Table]:
    """Return the settings without a column: those that all rows share, and those that follow from others."""
    models = {str(number): row.settings for number, row in enumerate(comparison.rows, 1) if not row.is_baseline}
    shared = {}
    implied = []
    for key in sorted({key for settings in models.values() for key in settings} - set(comparison.columns)):
        rows_by_value: dict[str, list[str]] = {}
        for number, settings in models.items():
            rows_by_value.setdefault(settings.get(key, ABSENT), []).append(number)
        if len(rows_by_value) == 1:
            shared[key] = next(iter(rows_by_value))
        else:
            implied += [[key, value, ", ".join(rows)] for value, rows in rows_by_value.items() if value != ABSENT]
    return shared, Table(["Setting", "Value", "Rows"], implied, [False] * 3)


def _runs(comparison: Comparison) -> Table:
    """Tabulate the runs behind each row, and those that were left out as repeats."""
    rows = [
        [str(number), run.params.get("seed", ABSENT), run.name, run.id]
        for number, row in enumerate(comparison.rows, 1)
        if not row.is_baseline
        for run in row.runs
    ]
    rows += [["repeat", run.params.get("seed", ABSENT), run.name, run.id] for run in comparison.repeats]
    return Table(["Row", "Seed", "Run", "ID"], rows, [True, True, False, False])
