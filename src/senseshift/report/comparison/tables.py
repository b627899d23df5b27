"""Turns a comparison into tables, rounded for readers and exact for spreadsheets. Rows are numbered from 1."""

from collections.abc import Sequence
from statistics import mean, stdev

import pandas as pd

from senseshift.report.comparison.grid import Grid
from senseshift.report.comparison.notes import missing_notes
from senseshift.report.comparison.pairing import PairedTest, UnpairedTest
from senseshift.report.comparison.rows import Comparison
from senseshift.report.comparison.settings import ABSENT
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
        columns[heading] = [
            format_figures(row.metrics.get(name, []), metric, len(row.runs), row.interval(name)) for row in rows
        ]
    sections = [(row.block, row.is_baseline) for row in rows]
    rules = frozenset(index for index in range(1, len(rows)) if sections[index] != sections[index - 1])
    cells = [list(row) for row in zip(*columns.values(), strict=True)]
    header = [name.removeprefix("model.") if for_paper else name for name in columns]
    if len(set(header)) < len(header):
        header = list(columns)
    numeric = [name not in comparison.columns for name in columns]
    return Table(header, cells, numeric, rules=rules)


def tests_table(table: Comparison | Grid, for_paper: bool = False) -> Table:
    """Format the tests for display, with a line for each tested pair of rows and metric.

    With `for_paper`, rows are named without their numbers, and no column says one seed throughout.
    """
    outcomes = table.outcomes
    names = table.names if for_paper else row_names(table)
    metrics = {name: table.metric(name) for name in table.families}
    lines: list[dict[str, str]] = []
    rules = set()
    for name, metric in metrics.items():
        family = table.families[name]
        rules.add(len(lines))
        results: list[tuple[tuple[int, int], PairedTest | UnpairedTest]] = [
            *family.tests.items(),
            *family.unpaired.items(),
        ]
        for (first, second), test in results:
            line = {"A": names[first], "B": names[second], "Metric": metric.heading}
            line["A minus B"] = f"{metric.scale * test.difference:+{metric.format}}"
            line["p (chi-square)"] = "" if test.chi_square_p is None else p_value(test.chi_square_p)
            if isinstance(test, UnpairedTest):
                line[outcomes.items_are] = " and ".join(f"{size:,}" for size in test.sizes)
            else:
                of_all = f" of {test.shared + test.unshared:,}" if test.unshared else ""
                line[outcomes.items_are] = f"{test.shared:,}{of_all}" if test.shared else ""
                line |= {"Sets": str(test.sets), "Seeds": str(test.seeds)}
                line |= {"p": p_value(test.p), "p (Holm)": p_value(family.holm[first, second])}
            lines.append(line)

    is_shown = {
        "Metric": len(metrics) != 1,
        "Sets": isinstance(table, Grid),
        "Seeds": not for_paper or any(line.get("Seeds", "1") != "1" for line in lines),
        "p (chi-square)": outcomes.chi_square,
    }
    every = ["A", "B", "Metric", "A minus B", "Sets", outcomes.items_are, "Seeds", "p", "p (Holm)", "p (chi-square)"]
    columns = [column for column in every if is_shown.get(column, True)]
    header = list(columns)
    if len(metrics) == 1:
        header[columns.index("A minus B")] = f"{next(iter(metrics.values())).heading}, A minus B"
    rows = [[line.get(column, "") for column in columns] for line in lines]
    numeric = [column not in ("A", "B", "Metric") for column in columns]
    return Table(header, rows, numeric, rules=frozenset(rules - {0}))


def row_names(table: Comparison | Grid) -> list[str]:
    """Return a name for each row, as in "2: sgns, 300". The rows of a grid have no numbers."""
    if isinstance(table, Grid):
        return table.names
    return [f"{number}: {name}" for number, name in enumerate(table.names, 1)]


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


def tests_frame(table: Comparison | Grid) -> pd.DataFrame:
    """Return a row for each pair of rows, with its unrounded test or the reason why it has no paired one.

    The columns of any metric but accuracy start with that metric's name.
    """
    names = row_names(table)
    outcomes = table.outcomes
    figures = [
        "difference",
        *(["sets"] if isinstance(table, Grid) else []),
        "shared",
        "unshared",
        "seeds",
        "p",
        "p_holm",
    ]
    columns = ["row_a", "row_b", "a", "b", *figures, *(["chi_square_p"] if outcomes.chi_square else []), "untested"]
    records: dict[tuple[int, int], dict[str, object]] = {}
    for metric, family in table.families.items():
        prefix = "" if metric == outcomes.accuracy else f"{metric}_"
        if prefix:
            columns += [prefix + name for name in (*figures, "untested")]
        for a, b in (*family.tests, *family.untested):
            found: dict[str, object] = {"p_holm": family.holm.get((a, b)), "untested": family.untested.get((a, b))}
            if test := family.tests.get((a, b)) or family.unpaired.get((a, b)):
                found |= vars(test)
            record = records.setdefault((a, b), {"row_a": a + 1, "row_b": b + 1, "a": names[a], "b": names[b]})
            record |= {prefix + name: value for name, value in found.items()}
    counts = [name for name in columns if name.endswith(("shared", "seeds", "sets"))]
    frame = pd.DataFrame([records[pair] for pair in sorted(records)], columns=columns)
    return frame.astype(dict.fromkeys(counts, "Int64"))


def format_figures(values: Sequence[float], metric: Metric, seeds: int, interval: Sequence[float] = ()) -> str:
    """Format the mean of a metric's values in so many seeds, with an interval or else their standard deviation."""
    if not values:
        return ""
    # A threshold is on its model's own scale, which may be tiny.
    is_tiny = metric.place == "table" and 0 < abs(mean(values)) < 0.01
    spec = ".2e" if is_tiny else metric.format
    scale = metric.scale
    text = f"{scale * mean(values):{spec}}"
    if interval:
        text += f" [{scale * interval[0]:{spec}}, {scale * interval[1]:{spec}}]"
    elif len(values) > 1 and (metric.place == "plot" or len(set(values)) > 1):
        text += f" ± {scale * stdev(values):{spec}}"
    return text if len(values) == seeds else f"{text} (n={len(values)})"
