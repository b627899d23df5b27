"""Saves a comparison as files, and prints it at the terminal. It is the usual table, or a grid that was made of one."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from senseshift.report.comparison.curve import draw_learning_curve
from senseshift.report.comparison.figure import draw_ablation, draw_grid
from senseshift.report.comparison.grid import Grid
from senseshift.report.comparison.grid_tables import grid_frame, grid_notes, grid_table
from senseshift.report.comparison.notes import incompleteness, results_notes, tests_notes
from senseshift.report.comparison.rows import Comparison
from senseshift.report.comparison.settings import ABSENT
from senseshift.report.comparison.tables import results_frame, results_table, tests_frame, tests_table
from senseshift.report.comparison.verdict import verdict
from senseshift.report.render.formats import latex, markdown, write_csv
from senseshift.report.render.page import write_page
from senseshift.report.render.tables import Table
from senseshift.terminal import print_table, say

_PRINTED_TESTS = 15


def write_comparison(table: Comparison | Grid, folder: Path) -> None:
    """Write `table` and `tests`, each as `.md`, `.tex`, `.csv` and `.html`, and `ablation.png` and `.pdf`.

    A grid also gets `cells.csv`, which is the usual table of its runs.
    """
    folder.mkdir(parents=True, exist_ok=True)
    comparison = table.comparison if isinstance(table, Grid) else table
    opening = verdict(table)
    warning = incompleteness(comparison)
    results = _results(table)
    tests = tests_table(table), tests_notes(table)
    paper_tests = tests_table(table, for_paper=True), tests_notes(table, for_paper=True)
    for stem, for_screen, for_paper, frame in (
        ("table", results, _results(table, for_paper=True), frame_of(table)),
        ("tests", tests, paper_tests, tests_frame(table)),
    ):
        (folder / f"{stem}.md").write_text(markdown(*for_screen, opening), encoding="utf-8")
        (folder / f"{stem}.tex").write_text(latex(for_paper[0], [opening, *for_paper[1]], warning), encoding="utf-8")
        write_csv(frame, folder / f"{stem}.csv")
    if isinstance(table, Grid):
        write_csv(results_frame(comparison), folder / "cells.csv")
        draw_grid(table, folder / "ablation")
    else:
        draw_ablation(table, folder / "ablation")
    title = comparison.task.title
    shared, implied = _other_settings(comparison)
    write_page("senseshift.report", "tests.html", folder / "tests.html", title=title, verdict=opening, tests=tests)
    write_page(
        "senseshift.report",
        "comparison.html",
        folder / "table.html",
        title=title,
        verdict=opening,
        warning=warning,
        results=results,
        tests=tests,
        cells=_results(comparison) if isinstance(table, Grid) else None,
        figure=folder / "ablation.png",
        curve=draw_learning_curve(comparison, folder / "learning_curve"),
        shared=shared,
        implied=implied,
        runs=_runs(comparison),
    )


def print_comparison(table: Comparison | Grid) -> None:
    """Print which row is best, and then the table of results and the paired tests, with their notes.

    Of many tests, only those with the lowest p are printed.
    """
    comparison = table.comparison if isinstance(table, Grid) else table
    print(verdict(table))
    results, notes = _results(table)
    print_table(comparison.task.title, results.header, results.rows, results.bold)
    for note in notes:
        say(note)
    tests = tests_table(table)
    title = "Paired tests"
    if len(tests.rows) > _PRINTED_TESTS:
        title += f": the {_PRINTED_TESTS} of {len(tests.rows)} with the lowest p (tests.md has all)"
        p_values = []
        for family in table.families.values():
            p_values += [test.p for test in family.tests.values()]
            p_values += [test.chi_square_p for test in family.unpaired.values()]
        ranked = sorted(zip(p_values, tests.rows, strict=True))
        tests = replace(tests, rows=[row for _, row in ranked[:_PRINTED_TESTS]])
    if tests.rows:
        print_table(title, tests.header, tests.rows)
    for note in tests_notes(table):
        say(note)


def frame_of(table: Comparison | Grid) -> pd.DataFrame:
    """Return the content of `table.csv`."""
    return grid_frame(table) if isinstance(table, Grid) else results_frame(table)


def _results(table: Comparison | Grid, for_paper: bool = False) -> tuple[Table, list[str]]:
    """Return the table of results as readers see it, and its notes."""
    if isinstance(table, Grid):
        return grid_table(table), grid_notes(table)
    return results_table(table, for_paper), results_notes(table)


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
