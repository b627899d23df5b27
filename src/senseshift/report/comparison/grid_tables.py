"""Turns a grid of methods by data sets into a table for readers, with its notes, and one for spreadsheets."""

from statistics import mean

import pandas as pd

from senseshift.errors import first_few
from senseshift.report.comparison.grid import Grid, GridRow
from senseshift.report.comparison.notes import common_notes, missing_notes
from senseshift.report.comparison.settings import ABSENT
from senseshift.report.comparison.tables import format_figures
from senseshift.report.render.tables import Table
from senseshift.task import Metric

_MEAN = "Mean"


def grid_table(grid: Grid) -> Table:
    """Format a row for each method and metric, with a figure for each column and their mean, and the best in bold."""
    header = _leading_columns(grid, "Metric")
    rows: list[list[str]] = []
    rules = set()
    bold = set()
    for name, metric in grid.metrics.items():
        shown = [row for row in grid.rows if not row.is_baseline or row.columns_with(name)]
        figures = [_figures(grid, row, name) for row in shown]
        bold |= {(len(rows) + row, len(header) + column) for row, column in _best_cells(grid, figures, metric)}
        # A line parts the metrics or, if there is only one, the methods from the baselines.
        rules.add(len(rows) if len(grid.metrics) > 1 else sum(not row.is_baseline for row in shown))
        for row, own in zip(shown, figures, strict=True):
            labels = [row.settings.get(key, "") for key in grid.labels]
            seeds = [len(row.cells[column].runs) if column in row.cells else 0 for column in range(len(grid.headings))]
            cells = [
                format_figures(values, metric, count) or ABSENT
                for values, count in zip(own, [*seeds, len(own[-1])], strict=True)
            ]
            rows.append([*labels, *([metric.heading] if len(grid.metrics) > 1 else []), *cells])
    numeric = [False] * len(header) + [True] * (len(grid.headings) + 1)
    inner_rules = frozenset(rules - {0, len(rows)})
    return Table([*header, *_headings(grid), _MEAN], rows, numeric, rules=inner_rules, bold=frozenset(bold))


def grid_frame(grid: Grid) -> pd.DataFrame:
    """Return the rows of `grid_table` with their means over seeds, unrounded and unscaled."""
    records = []
    for name in grid.metrics:
        for row in (row for row in grid.rows if not row.is_baseline or row.columns_with(name)):
            labels = [row.settings.get(key) for key in grid.labels]
            figures = [mean(values) if values else float("nan") for values in _figures(grid, row, name)]
            records.append([*labels, *([name] if len(grid.metrics) > 1 else []), *figures])
    leading = _leading_columns(grid, "metric")
    frame = pd.DataFrame(records, columns=[*leading, *_headings(grid), _MEAN])
    if grid.comparison.missing:
        frame.insert(len(leading), "incomplete", " ".join(missing_notes(grid.comparison)))
    return frame


def grid_notes(grid: Grid) -> list[str]:
    """Return the sentences that explain the grid, such as why a row has no mean."""
    notes = missing_notes(grid.comparison)
    if len(grid.metrics) == 1:
        notes += [f"The figures are {metric.heading}." for metric in grid.metrics.values()]
    notes.append(f"{_MEAN} weighs all {grid.columns_are} equally.")
    if any(metric.higher_is_better is not None for metric in grid.metrics.values()):
        notes[-1] += f" The best figure of each {'row' if grid.has_sets_as_rows else 'column'} is in bold."
    if lower := [metric.heading for metric in grid.metrics.values() if metric.higher_is_better is False]:
        notes.append(f"In {' and '.join(lower)}, the lowest is the best.")
    methods = [row for row in grid.rows if not row.is_baseline]
    seeds = sorted({len(cell.runs) for row in methods for cell in row.cells.values()})
    if seeds[-1] > 1:
        count = f"{seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else seeds[0]
        notes.append(f"Figures are the mean ± the sample standard deviation over {count} seeds.")
    for name, metric in grid.metrics.items():
        columns = grid.columns_with(name)
        if lacking := [heading for column, heading in enumerate(grid.headings) if column not in columns]:
            notes.append(f"No run has {metric.heading} for {', '.join(lacking)}, so its mean is over the rest.")
    if any(row.columns_with(name) and not grid.means(row, name) for row in grid.rows for name in grid.metrics):
        notes.append(f"A row that lacks a figure ({ABSENT}) has no mean, since one over easier sets would flatter it.")
    if grid.unshown:
        notes.append(f"The cells also differ in {', '.join(grid.unshown)}. cells.csv has each cell's settings.")
    return [*notes, *_cautions(grid), *common_notes(grid.comparison)]


def _cautions(grid: Grid) -> list[str]:
    """Name the cells that depart from the usual in a metric that is not shown, as by scoring only some words."""
    notes = []
    for name, metric in grid.comparison.task.metrics.items():
        if metric.usual is None or metric.place != "table" or name in grid.metrics:
            continue
        unusual = [
            f"{mean(cell.metrics[name]):{metric.format}} for ({label}) on {grid.headings[column]}"
            for label, row in zip(grid.names, grid.rows, strict=True)
            for column, cell in row.cells.items()
            if name in cell.metrics and mean(cell.metrics[name]) != metric.usual
        ]
        if unusual:
            notes.append(f"{metric.heading} is {first_few(unusual)}. {metric.note}".strip())
    return notes


def _leading_columns(grid: Grid, metric_heading: str) -> list[str]:
    return [*grid.labels, *([metric_heading] if len(grid.metrics) > 1 else [])]


def _headings(grid: Grid) -> list[str]:
    """Return the columns' headings. One that would pass for another column of the table is put in quotes."""
    taken = {*grid.labels, _MEAN, "Metric", "metric", "incomplete"}
    return [f"“{heading}”" if heading in taken else heading for heading in grid.headings]


def _figures(grid: Grid, row: GridRow, metric: str) -> list[list[float]]:
    """Return a row's figures for each seed, in each column and last in the mean."""
    cells = (row.cells.get(column) for column in range(len(grid.headings)))
    return [*(cell.metrics.get(metric, []) if cell else [] for cell in cells), grid.means(row, metric)]


def _best_cells(grid: Grid, figures: list[list[list[float]]], metric: Metric) -> list[tuple[int, int]]:
    """Return the row and the column of the best figure on each data set, given each row's `_figures`."""
    if grid.has_sets_as_rows:
        return [(row, column) for row, own in enumerate(figures) for column in _best(own[:-1], metric)]
    columns = zip(*figures, strict=True)
    return [(row, column) for column, own in enumerate(columns) for row in _best(list(own), metric)]


def _best(rivals: list[list[float]], metric: Metric) -> list[int]:
    """Return the positions of the best figure, and of any that is printed the same. A lone figure is no best."""
    means = {place: mean(values) for place, values in enumerate(rivals) if values}
    if metric.higher_is_better is None or len(means) < 2:
        return []
    best = format_figures([(max if metric.higher_is_better else min)(means.values())], metric, 1)
    return [place for place, value in means.items() if format_figures([value], metric, 1) == best]
