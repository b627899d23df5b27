"""A comparison as tables, rounded for readers and exact for spreadsheets, and the notes under them.

Rows are numbered from 1. The notes name them so, and hold no user's text.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import mean, stdev

import pandas as pd

from senseshift.report.comparison.rows import Comparison, ComparisonRow
from senseshift.report.render.tables import Table, p_value
from senseshift.task import Metric

ABSENT = "–"


def shown_metrics(comparison: Comparison, places: Sequence[str] = ("plot", "table")) -> dict[str, Metric]:
    return comparison.task.shown(
        places, [{name: mean(values) for name, values in row.metrics.items()} for row in comparison.rows]
    )


def results_table(comparison: Comparison) -> Table:
    metrics = shown_metrics(comparison)
    rows = [
        [
            str(number),
            *(row.settings.get(key, "" if row.is_baseline else ABSENT) for key in comparison.columns),
            "" if row.is_baseline and not row.runs[0].folds else str(len(row.runs)),
            *(_summary(row, name, metric) for name, metric in metrics.items()),
        ]
        for number, row in enumerate(comparison.rows, 1)
    ]
    numeric = [True, *[False] * len(comparison.columns), *[True] * (1 + len(metrics))]
    sections = [(row.block, row.is_baseline) for row in comparison.rows]
    rules = frozenset(index for index in range(1, len(rows)) if sections[index] != sections[index - 1])
    headings = [metric.heading for metric in metrics.values()]
    return Table(["Row", *comparison.columns, "Seeds", *headings], rows, numeric, rules=rules)


def tests_table(comparison: Comparison) -> Table:
    outcomes, names, rows = comparison.outcomes, row_names(comparison), []
    accuracy = comparison.task.metrics[outcomes.accuracy]
    header = ["A", "B", f"{accuracy.heading}, A minus B", outcomes.items_are, "Seeds", "p", "p (Holm)"]
    if outcomes.chi_square:
        header.append("p (chi-square)")
    for (first, second), test in comparison.tests.items():
        items = f"{test.shared:,}" + (f" of {test.shared + test.unshared:,}" if test.unshared else "")
        cells = [
            names[first],
            names[second],
            f"{accuracy.scale * test.difference:+{accuracy.format}}",
            items,
            str(test.seeds),
        ]
        rows.append([*cells, *map(p_value, [test.p, comparison.holm[first, second], test.chi_square_p])][: len(header)])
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
    columns += ["chi_square_p", "untested"] if comparison.outcomes.chi_square else ["untested"]
    return pd.DataFrame(records, columns=columns).astype(dict.fromkeys(["shared", "unshared", "seeds"], "Int64"))


def _summary(row: ComparisonRow, name: str, metric: Metric) -> str:
    values = row.metrics.get(name)
    if not values:
        return ""
    # A threshold is on its model's own scale, which may be tiny.
    scale, spec = metric.scale, ".2e" if metric.place == "table" and 0 < abs(mean(values)) < 0.01 else metric.format
    text = f"{scale * mean(values):{spec}}"
    if len(values) > 1:
        text += f" ± {scale * stdev(values):{spec}}"
    return text if len(values) == len(row.runs) else f"{text} (n={len(values)})"


def results_notes(comparison: Comparison) -> list[str]:
    models = [row for row in comparison.rows if not row.is_baseline]
    metrics = shown_metrics(comparison)
    notes = []
    if any(len(row.runs) > 1 for row in models):
        notes.append("Figures are the mean ± the sample standard deviation over seeds.")
    if any(0 < len(row.metrics.get(name, ())) < len(row.runs) for row in comparison.rows for name in metrics):
        notes.append("Where a metric is undefined for some seeds, n counts the others.")
    if any(key not in row.settings for row in models for key in comparison.columns):
        notes.append(f"{ABSENT} marks a setting that the row does not use.")
    if models[-1].block > 0 and len(models) < len(comparison.rows):
        notes.append(
            "The rows differ in data, control, folds or size. Each baseline stands under the rows that met the same."
        )
    options = {f"{key}={value}" for row in models for key, value in row.settings.items()}
    notes += [note for option, note in comparison.task.option_notes.items() if option in options]
    notes += [metric.note for metric in metrics.values() if metric.note]
    if "source" not in comparison.columns and len({row.settings["source"] for row in models}) > 1:
        notes.append("The source code's fingerprint differs between the models.")
    if count := len(comparison.repeats):
        notes.append(f"Runs left out for repeating another's settings, seed, data and source: {count}.")
    return notes


def tests_notes(comparison: Comparison) -> list[str]:
    notes = _verdicts(comparison)
    if comparison.tests:
        unit = comparison.outcomes.unit_is
        notes.append(
            f"p is from an exact two-sided paired test of accuracy, in which each {unit} counts once, however many "
            f"seeds met it. Holm's correction is over all tested pairs ({len(comparison.tests)})."
        )
        if comparison.outcomes.chi_square:
            notes.append("The chi-square test is that of Komiya et al. (2022): unpaired, and not corrected.")
        if any(test.unshared for test in comparison.tests.values()):
            notes.append("Where two rows did not keep the same examples, they are tested on those that both kept.")
    partners: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for (first, second), reason in comparison.untested.items():
        partners[reason][first].append(second)
    for reason, by_row in partners.items():
        if len(partners) == 1 and not comparison.tests:
            return [f"No pair was tested, because {reason}."]
        pairs = [f"{_spans(rows)} with {_spans(others)}" for others, rows in groupby(by_row, key=by_row.__getitem__)]
        notes.append(f"Not tested, because {reason}: rows {'; '.join(pairs)}.")
    return notes


def _verdicts(comparison: Comparison) -> list[str]:
    """Each row against the stronger of its baselines."""
    rows, accuracy, notes = comparison.rows, comparison.outcomes.accuracy, []
    for _, block in groupby(range(len(rows)), key=lambda place: rows[place].block):
        places = [place for place in block if accuracy in rows[place].metrics]
        if not (baselines := [place for place in places if rows[place].is_baseline]):
            continue
        best = max(baselines, key=lambda place: mean(rows[place].metrics[accuracy]))
        found = defaultdict(list)
        for place in places:
            if not rows[place].is_baseline and (test := comparison.tests.get((place, best))):
                is_clear = comparison.holm[place, best] < 0.05
                found[("better" if test.difference > 0 else "worse") if is_clear else "no clear difference"].append(
                    place
                )
        if found:
            name = f"{'the stronger' if len(baselines) > 1 else 'the'} baseline, {rows[best].settings['model']}"
            verdicts = (f"{verdict} in row{'s' * (len(own) > 1)} {_spans(own)}" for verdict, own in found.items())
            notes.append(f"Against {name} (row {best + 1}), at Holm's p < 0.05: {'; '.join(verdicts)}.")
    return notes


def _spans(places: Iterable[int]) -> str:
    """ComparisonRow numbers as in "1–3, 7"."""
    spans = []
    for _, run in groupby(enumerate(places), key=lambda item: item[1] - item[0]):
        first, *rest = (place + 1 for _, place in run)
        spans.append(f"{first}–{rest[-1]}" if rest else str(first))
    return ", ".join(spans)
