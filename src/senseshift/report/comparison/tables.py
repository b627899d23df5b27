"""Turns a comparison into tables, rounded for readers and exact for spreadsheets. Rows are numbered from 1."""

from statistics import mean, stdev

import pandas as pd

from senseshift.report.comparison.notes import ABSENT, missing_notes
from senseshift.report.comparison.rows import Comparison, ComparisonRow
from senseshift.report.render.tables import Table, p_value
from senseshift.task import Metric


def results_table(comparison: Comparison, for_paper: bool = False) -> Table:
    """Format each row's settings and metrics for display.

    With `for_paper`, the table has no row numbers, shorter headings, and no column that says one seed throughout.
    """
    numbered = {str(number): row for number, row in enumerate(comparison.rows, 1) if row.is_shown}
    rows = list(numbered.values())
    columns = {} if for_paper else {"Row": list(numbered)}
    for key in comparison.columns:
        columns[key] = [row.settings.get(key, "" if row.is_baseline else ABSENT) for row in rows]
    if not for_paper or any(len(row.runs) > 1 for row in rows):
        columns["Seeds"] = ["" if row.is_baseline and not row.runs[0].folds else str(len(row.runs)) for row in rows]
    for name, metric in comparison.metrics.items():
        heading = f"{name} value" if metric.heading in columns else metric.heading
        columns[heading] = [_metric_cell(row, name, metric) for row in rows]
    sections = [(row.block, row.is_baseline) for row in rows]
    rules = frozenset(index for index in range(1, len(rows)) if sections[index] != sections[index - 1])
    cells = [list(row) for row in zip(*columns.values(), strict=True)]
    header = [name.removeprefix("model.") if for_paper else name for name in columns]
    if len(set(header)) < len(header):
        header = list(columns)
    numeric = [name not in comparison.columns for name in columns]
    return Table(header, cells, numeric, rules=rules)


def tests_table(comparison: Comparison, for_paper: bool = False) -> Table:
    """Format the paired tests for display, with a line for each tested pair of rows and metric.

    With `for_paper`, rows are named without their numbers, and no column says one seed throughout.
    """
    outcomes = comparison.outcomes
    names = row_names(comparison, numbered=not for_paper)
    metrics = {name: comparison.task.metrics[name] for name in comparison.families}
    header = ["A", "B"]
    if len(metrics) == 1:
        header += [f"{metric.heading}, A minus B" for metric in metrics.values()]
    else:
        header += ["Metric", "A minus B"]
    header += [outcomes.items_are, "Seeds", "p", "p (Holm)"]
    if outcomes.chi_square:
        header.append("p (chi-square)")

    rows: list[list[str]] = []
    rules = set()
    for name, metric in metrics.items():
        family = comparison.families[name]
        rules.add(len(rows))
        for (first, second), test in family.tests.items():
            cells = [names[first], names[second]]
            if len(metrics) > 1:
                cells.append(metric.heading)
            items = f"{test.shared:,}" + (f" of {test.shared + test.unshared:,}" if test.unshared else "")
            cells += [f"{metric.scale * test.difference:+{metric.format}}", items, str(test.seeds)]
            cells += [p_value(test.p), p_value(family.holm[first, second])]
            if outcomes.chi_square:
                cells.append("" if test.chi_square_p is None else p_value(test.chi_square_p))
            rows.append(cells)

    seeds_column = header.index("Seeds")
    if for_paper and all(row[seeds_column] == "1" for row in rows):
        for row in [header, *rows]:
            del row[seeds_column]
    numeric = [name not in ("A", "B", "Metric") for name in header]
    return Table(header, rows, numeric, rules=frozenset(rules - {0}))


def row_names(comparison: Comparison, numbered: bool = True) -> list[str]:
    """Return a name for each row, made of its number and the settings that label it, as in "2: sgns, 300"."""
    names = [
        ", ".join(row.settings[key] for key in comparison.columns if key in row.settings) for row in comparison.rows
    ]
    return [f"{number}: {name}" for number, name in enumerate(names, 1)] if numbered else names


def results_frame(comparison: Comparison) -> pd.DataFrame:
    """Return every metric of every row as a mean and a standard deviation, unrounded and unscaled."""
    recorded = sorted({name for row in comparison.rows for name in row.metrics})
    records = []
    for number, row in enumerate(comparison.rows, 1):
        record: dict[str, object] = {"row": number, **{key: row.settings.get(key) for key in comparison.columns}}
        record |= {"is_baseline": int(row.is_baseline), "seeds": len(row.runs)}
        for name in dict.fromkeys([*comparison.metrics, *recorded]):
            values = row.metrics.get(name, [])
            record[f"{name}_mean"] = mean(values) if values else None
            record[f"{name}_sd"] = stdev(values) if len(values) > 1 else None
        records.append(record | {"runs": " ".join(run.id for run in row.runs)})
    frame = pd.DataFrame(records)
    return frame.assign(incomplete=" ".join(missing_notes(comparison))) if comparison.missing else frame


def tests_frame(comparison: Comparison) -> pd.DataFrame:
    """Return a row for each pair of rows, with its unrounded test or the reason why it was not tested.

    The columns of a ranking metric start with that metric's name.
    """
    names = row_names(comparison)
    outcomes = comparison.outcomes
    figures = ["difference", "shared", "unshared", "seeds", "p", "p_holm"]
    columns = ["row_a", "row_b", "a", "b", *figures, *(["chi_square_p"] if outcomes.chi_square else []), "untested"]
    records: dict[tuple[int, int], dict[str, object]] = {}
    for metric, family in comparison.families.items():
        prefix = "" if metric == outcomes.accuracy else f"{metric}_"
        if prefix:
            columns += [prefix + name for name in (*figures, "untested")]
        for a, b in (*family.tests, *family.untested):
            found: dict[str, object] = {"p_holm": family.holm.get((a, b)), "untested": family.untested.get((a, b))}
            if (a, b) in family.tests:
                found |= vars(family.tests[a, b])
            record = records.setdefault((a, b), {"row_a": a + 1, "row_b": b + 1, "a": names[a], "b": names[b]})
            record |= {prefix + name: value for name, value in found.items()}
    counts = [name for name in columns if name.endswith(("shared", "seeds"))]
    frame = pd.DataFrame([records[pair] for pair in sorted(records)], columns=columns)
    return frame.astype(dict.fromkeys(counts, "Int64"))


def _metric_cell(row: ComparisonRow, name: str, metric: Metric) -> str:
    """Format a row's mean in one metric, with its interval or its standard deviation over seeds."""
    values = row.metrics.get(name)
    if not values:
        return ""
    # A threshold is on its model's own scale, which may be tiny.
    is_tiny = metric.place == "table" and 0 < abs(mean(values)) < 0.01
    spec = ".2e" if is_tiny else metric.format
    scale = metric.scale
    text = f"{scale * mean(values):{spec}}"
    if interval := row.interval(name):
        text += f" [{scale * interval[0]:{spec}}, {scale * interval[1]:{spec}}]"
    elif len(values) > 1 and (metric.place == "plot" or len(set(values)) > 1):
        text += f" ± {scale * stdev(values):{spec}}"
    return text if len(values) == len(row.runs) else f"{text} (n={len(values)})"
