"""A comparison as tables: rounded for readers, and exact for spreadsheets. Rows are numbered from 1."""

from statistics import mean, stdev

import pandas as pd

from senseshift.report.comparison import Comparison, Row
from senseshift.report.tables import Table, p_value

#: The metrics of a paper's table, and their headings.
HEADLINES = {
    "change": {
        "accuracy": "Accuracy",
        "f1": "F1",
        "average_precision": "AP",
        "spearman": "Spearman",
        "recall": "Recall",
        "false_discovery_rate": "FDR",
        "false_alarm_rate": "False alarms",
    },
    "wsd": {
        "accuracy_micro": "Micro (%)",
        "accuracy_macro": "Macro (%)",
        "document_accuracy_micro": "Doc. micro (%)",
        "document_accuracy_macro": "Doc. macro (%)",
    },
}
ABSENT = "–"


def shown_metrics(comparison: Comparison) -> dict[str, str]:
    """Headings by metric: the headline ones, the threshold, and any that warns that rows met different items."""
    titles = {**HEADLINES[comparison.task], "threshold": "Threshold value"}
    for name, title, harmless in (("coverage", "Coverage", 1), ("dropped", "Dropped", 0)):
        if any(value != harmless for row in comparison.rows for value in row.metrics.get(name, ())):
            titles[name] = title
    return {name: title for name, title in titles.items() if any(name in row.metrics for row in comparison.rows)}


def results_table(comparison: Comparison) -> Table:
    metrics = shown_metrics(comparison)
    rows = [
        [
            str(number),
            *(row.settings.get(key, "" if row.is_baseline else ABSENT) for key in comparison.columns),
            "" if row.is_baseline and comparison.task == "change" else str(len(row.runs)),
            *(_summary(row, name, title) for name, title in metrics.items()),
        ]
        for number, row in enumerate(comparison.rows, 1)
    ]
    numeric = [True, *[False] * len(comparison.columns), *[True] * (1 + len(metrics))]
    sections = [(row.block, row.is_baseline) for row in comparison.rows]
    rules = frozenset(index for index in range(1, len(rows)) if sections[index] != sections[index - 1])
    return Table(["Row", *comparison.columns, "Seeds", *metrics.values()], rows, numeric, rules=rules)


def tests_table(comparison: Comparison) -> Table:
    wsd = comparison.task == "wsd"
    header = ["A", "B", "Micro, A minus B" if wsd else "Accuracy, A minus B", "Examples" if wsd else "Words"]
    header += ["Seeds", "p", "p (Holm)", *["p (chi-square)"] * wsd]
    names = row_names(comparison)
    rows = [
        [
            names[first],
            names[second],
            f"{100 * test.difference:+.2f}" if wsd else f"{test.difference:+.3f}",
            f"{test.shared:,}" + (f" of {test.shared + test.unshared:,}" if test.unshared else ""),
            str(test.seeds),
            p_value(test.p),
            p_value(comparison.holm[first, second]),
            *[p_value(test.chi_square_p)] * wsd,
        ]
        for (first, second), test in comparison.tests.items()
    ]
    return Table(header, rows, [False, False, *[True] * (len(header) - 2)])


def row_names(comparison: Comparison) -> list[str]:
    """Each row's number and the values of its columns."""
    return [
        f"{number}: " + ", ".join(row.settings[key] for key in comparison.columns if key in row.settings)
        for number, row in enumerate(comparison.rows, 1)
    ]


def results_frame(comparison: Comparison) -> pd.DataFrame:
    """Every metric of every row, unrounded, with shares from 0 to 1."""
    recorded = sorted({name for row in comparison.rows for name in row.metrics})
    records = []
    for number, row in enumerate(comparison.rows, 1):
        record: dict[str, object] = {"row": number, **{key: row.settings.get(key) for key in comparison.columns}}
        record |= {"is_baseline": int(row.is_baseline), "seeds": len(row.runs)}
        for name in dict.fromkeys([*shown_metrics(comparison), *recorded]):
            values = row.metrics.get(name, [])
            record[f"{name}_mean"] = mean(values) if values else None
            record[f"{name}_sd"] = stdev(values) if len(values) > 1 else None
        records.append(record | {"runs": " ".join(run.id for run in row.runs)})
    return pd.DataFrame(records)


def tests_frame(comparison: Comparison) -> pd.DataFrame:
    """Every pair, unrounded, with the reason if it was not tested."""
    names = row_names(comparison)
    records = []
    for pair in sorted([*comparison.tests, *comparison.untested]):
        record: dict[str, object] = {"row_a": pair[0] + 1, "row_b": pair[1] + 1, "a": names[pair[0]]}
        record |= {"b": names[pair[1]], "p_holm": comparison.holm.get(pair), "untested": comparison.untested.get(pair)}
        records.append(record | (vars(comparison.tests[pair]) if pair in comparison.tests else {}))
    columns = ["row_a", "row_b", "a", "b", "difference", "shared", "unshared", "seeds", "p", "p_holm"]
    columns += [*["chi_square_p"] * (comparison.task == "wsd"), "untested"]
    return pd.DataFrame(records, columns=columns).astype(dict.fromkeys(["shared", "unshared", "seeds"], "Int64"))


def _summary(row: Row, name: str, title: str) -> str:
    values = row.metrics.get(name)
    if not values:
        return ""
    scale, spec = (100, ".2f") if title.endswith("(%)") else (1, ".3f")
    if name == "dropped":
        spec = ",.0f"
    elif name == "threshold" and 0 < abs(mean(values)) < 0.01:
        spec = ".2e"
    text = f"{scale * mean(values):{spec}}"
    if len(values) > 1:
        text += f" ± {scale * stdev(values):{spec}}"
    return text if len(values) == len(row.runs) else f"{text} (n={len(values)})"
