"""A comparison as tables, rounded for readers and exact for spreadsheets, and the notes under them.

Rows are numbered from 1. The notes name them so.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from statistics import mean, stdev

import pandas as pd

from senseshift.report.comparison.rows import Comparison, ComparisonRow
from senseshift.report.render.tables import Table, p_value
from senseshift.task import Metric

ABSENT = "–"
_MOST_MISSING = 20


def results_table(comparison: Comparison, for_paper: bool = False) -> Table:
    """A paper needs no row numbers, and no column that says one seed throughout."""
    numbered = {str(number): row for number, row in enumerate(comparison.rows, 1) if row.is_shown}
    rows = list(numbered.values())
    columns = {} if for_paper else {"Row": list(numbered)}
    for key in comparison.columns:
        columns[key] = [row.settings.get(key, "" if row.is_baseline else ABSENT) for row in rows]
    if not for_paper or any(len(row.runs) > 1 for row in rows):
        columns["Seeds"] = ["" if row.is_baseline and not row.runs[0].folds else str(len(row.runs)) for row in rows]
    for name, metric in comparison.metrics.items():
        heading = f"{name} value" if metric.heading in columns else metric.heading
        columns[heading] = [_summary(row, name, metric) for row in rows]
    sections = [(row.block, row.is_baseline) for row in rows]
    rules = frozenset(index for index in range(1, len(rows)) if sections[index] != sections[index - 1])
    cells = [list(row) for row in zip(*columns.values(), strict=True)]
    header = [name.removeprefix("model.") if for_paper else name for name in columns]
    return Table(
        header if len(set(header)) == len(header) else list(columns),
        cells,
        [name not in comparison.columns for name in columns],
        rules=rules,
    )


def tests_table(comparison: Comparison, for_paper: bool = False) -> Table:
    outcomes, names, rules = comparison.outcomes, row_names(comparison, not for_paper), set()
    rows: list[list[str]] = []
    metrics = {name: comparison.task.metrics[name] for name in comparison.families}
    # With one metric, its name heads the differences.
    heading = [f"{metric.heading}, A minus B" for metric in metrics.values()] if len(metrics) == 1 else []
    header = ["A", "B", *(heading or ["Metric", "A minus B"]), outcomes.items_are, "Seeds", "p", "p (Holm)"]
    if outcomes.chi_square:
        header.append("p (chi-square)")
    for name, metric in metrics.items():
        family = comparison.families[name]
        rules.add(len(rows))
        for (first, second), test in family.tests.items():
            items = f"{test.shared:,}" + (f" of {test.shared + test.unshared:,}" if test.unshared else "")
            cells = [names[first], names[second], *([] if heading else [metric.heading])]
            cells += [f"{metric.scale * test.difference:+{metric.format}}", items, str(test.seeds)]
            cells += ["" if p is None else p_value(p) for p in (test.p, family.holm[first, second], test.chi_square_p)]
            rows.append(cells[: len(header)])
    if for_paper and all(row[header.index("Seeds")] == "1" for row in rows):
        header, *rows = (
            [cell for cell, name in zip(row, header, strict=True) if name != "Seeds"] for row in [header, *rows]
        )
    numeric = [name not in ("A", "B", "Metric") for name in header]
    return Table(header, rows, numeric, rules=frozenset(rules - {0}))


def row_names(comparison: Comparison, numbered: bool = True) -> list[str]:
    """Each row's number and the values of its columns."""
    names = [
        ", ".join(row.settings[key] for key in comparison.columns if key in row.settings) for row in comparison.rows
    ]
    return [f"{number}: {name}" for number, name in enumerate(names, 1)] if numbered else names


def incompleteness(comparison: Comparison) -> str:
    count = len(comparison.missing)
    total = count + sum(len(row.runs) for row in comparison.rows if not row.is_baseline)
    return f"Incomplete: {count} of {total} jobs {'has' if count == 1 else 'have'} no result." if count else ""


def results_frame(comparison: Comparison) -> pd.DataFrame:
    """Every metric of every row, unrounded, with shares from 0 to 1."""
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
    return frame.assign(incomplete=" ".join(_missing_notes(comparison))) if comparison.missing else frame


def tests_frame(comparison: Comparison) -> pd.DataFrame:
    """A row for each pair, unrounded, with the reason if it was not tested. A ranking metric prefixes its columns."""
    names, outcomes = row_names(comparison), comparison.outcomes
    figures = ["difference", "shared", "unshared", "seeds", "p", "p_holm"]
    columns = ["row_a", "row_b", "a", "b", *figures, *(["chi_square_p"] if outcomes.chi_square else []), "untested"]
    records: dict[tuple[int, int], dict[str, object]] = {}
    for metric, family in comparison.families.items():
        prefix = "" if metric == outcomes.accuracy else f"{metric}_"
        columns += [prefix + name for name in (*figures, "untested") if prefix]
        for a, b in (*family.tests, *family.untested):
            found: dict[str, object] = {"p_holm": family.holm.get((a, b)), "untested": family.untested.get((a, b))}
            found |= vars(family.tests[a, b]) if (a, b) in family.tests else {}
            record = records.setdefault((a, b), {"row_a": a + 1, "row_b": b + 1, "a": names[a], "b": names[b]})
            record |= {prefix + name: value for name, value in found.items()}
    counts = [name for name in columns if name.endswith(("shared", "seeds"))]
    frame = pd.DataFrame([records[pair] for pair in sorted(records)], columns=columns)
    return frame.astype(dict.fromkeys(counts, "Int64"))


def _summary(row: ComparisonRow, name: str, metric: Metric) -> str:
    values = row.metrics.get(name)
    if not values:
        return ""
    # A threshold is on its model's own scale, which may be tiny.
    scale, spec = metric.scale, ".2e" if metric.place == "table" and 0 < abs(mean(values)) < 0.01 else metric.format
    text = f"{scale * mean(values):{spec}}"
    if interval := _interval(row, name):
        text += f" [{scale * interval[0]:{spec}}, {scale * interval[1]:{spec}}]"
    elif len(values) > 1 and (metric.place == "plot" or len(set(values)) > 1):
        text += f" ± {scale * stdev(values):{spec}}"
    return text if len(values) == len(row.runs) else f"{text} (n={len(values)})"


def _interval(row: ComparisonRow, name: str) -> list[float]:
    """That of a row's only run, if it recorded one."""
    ends = [value for end in ("low", "high") for value in row.metrics.get(f"{name}_{end}", ())]
    return ends if len(row.runs) == 1 and len(ends) == 2 else []


def _missing_notes(comparison: Comparison) -> list[str]:
    lines, more = comparison.missing[:_MOST_MISSING], len(comparison.missing) - _MOST_MISSING
    return [incompleteness(comparison), *lines, *([f"And {more} more."] if more > 0 else [])] if lines else []


def results_notes(comparison: Comparison) -> list[str]:
    models = [row for row in comparison.rows if not row.is_baseline]
    metrics, notes = comparison.metrics, _missing_notes(comparison)
    if any(_interval(row, name) for row in models for name in metrics):
        notes.append("Brackets hold the 95% interval of one run, which does not show how much seeds differ.")
    if any(len(row.runs) > 1 for row in models):
        notes.append("Figures are the mean ± the sample standard deviation over seeds.")
    if any(0 < len(row.metrics.get(name, ())) < len(row.runs) for row in comparison.rows for name in metrics):
        notes.append("Where a metric is undefined for some seeds, n counts the others.")
    if twins := dict.fromkeys(row.settings["model"] for row in comparison.rows if not row.is_shown):
        notes.append(f"The baseline {' and '.join(twins)} is among the models, so it has no row of its own.")
    if any(key not in row.settings for row in models for key in comparison.columns):
        notes.append(f"{ABSENT} marks a setting that the row does not use.")
    if models[-1].block > 0 and len(models) < len(comparison.rows):
        notes.append(
            "The rows differ in data, control, folds or size. Each baseline stands under the rows that met the same."
        )
    options = {f"{key}={value}" for row in models for key, value in row.settings.items()}
    notes += [note for option, note in comparison.task.option_notes.items() if option in options]
    notes += dict.fromkeys(metric.note for metric in metrics.values() if metric.note)
    if "source" not in comparison.columns and len({row.settings["source"] for row in models}) > 1:
        notes.append("The source code's fingerprint differs between the models.")
    if count := len(comparison.repeats):
        notes.append(f"Runs left out for repeating another's settings, seed, data and source: {count}.")
    return notes


def tests_notes(comparison: Comparison) -> list[str]:
    notes, families = [*_missing_notes(comparison)[:1], *_verdicts(comparison)], comparison.families
    if not families:
        return [*notes, "This task has no paired test."]
    tested = {name: family.tests for name, family in families.items() if family.tests}
    unit, outcomes = comparison.outcomes.unit_is, comparison.outcomes
    if outcomes.accuracy in tested:
        notes.append(
            f"p is from an exact two-sided paired test of accuracy, in which each {unit} counts once, however many "
            f"seeds met it. Holm's correction is over all tested pairs ({len(tested[outcomes.accuracy])})."
        )
        if outcomes.chi_square:
            notes.append("The chi-square test is that of Komiya et al. (2022): unpaired, and not corrected.")
    if ranked := [comparison.task.metrics[name].heading for name in tested if name in outcomes.rankings]:
        notes.append(
            f"For {' and '.join(ranked)}, p is from a two-sided paired permutation test, which swaps each {unit}'s two "
            "ranks at random, in all seeds together. Holm's correction is over each metric's pairs."
        )
    if any(test.unshared for tests in tested.values() for test in tests.values()):
        notes.append("Where two rows did not keep the same examples, they are tested on those that both kept.")
    partners: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for name, family in families.items():
        for pair, reason in family.untested.items():
            if all(
                other.untested.get(pair, reason) == reason and pair not in other.tests for other in families.values()
            ):
                cause = f", because {reason}"
            else:
                cause = f" in {comparison.task.metrics[name].heading}, because {reason}"
            if pair[1] not in partners[cause][pair[0]]:
                partners[cause][pair[0]].append(pair[1])
    for cause, by_row in partners.items():
        if len(partners) == 1 and not tested:
            return [*notes, f"No pair was tested{cause}."]
        pairs = [f"{_spans(rows)} with {_spans(others)}" for others, rows in groupby(by_row, key=by_row.__getitem__)]
        notes.append(f"Not tested{cause}: rows {'; '.join(pairs)}.")
    return notes


def _verdicts(comparison: Comparison) -> list[str]:
    """Each row against the stronger of its baselines, for which a twin's model stands."""
    rows, accuracy, family, notes = comparison.rows, comparison.outcomes.accuracy, comparison.accuracy, []
    for _, block in groupby(range(len(rows)), key=lambda place: rows[place].block):
        places = [place for place in block if accuracy in rows[place].metrics and rows[place].is_shown]
        if not (baselines := [place for place in places if rows[place].is_baseline or rows[place].has_twin]):
            continue
        best = max(baselines, key=lambda place: mean(rows[place].metrics[accuracy]))
        found = defaultdict(list)
        for place in (place for place in places if place not in baselines):
            pair = min(place, best), max(place, best)
            if test := family.tests.get(pair):
                direction = "better" if (test.difference > 0) == (place < best) else "worse"
                found[direction if family.holm[pair] < 0.05 else "no clear difference"].append(place)
        if found:
            name = f"{'the stronger' if len(baselines) > 1 else 'the'} baseline, {rows[best].settings['model']}"
            verdicts = (f"{verdict} in row{'s' * (len(own) > 1)} {_spans(own)}" for verdict, own in found.items())
            notes.append(f"Against {name} (row {best + 1}), at Holm's p < 0.05: {'; '.join(verdicts)}.")
    return notes


def _spans(places: Iterable[int]) -> str:
    """Row numbers as in "1–3, 7"."""
    spans = []
    for _, run in groupby(enumerate(places), key=lambda item: item[1] - item[0]):
        first, *rest = (place + 1 for _, place in run)
        spans.append(f"{first}–{rest[-1]}" if rest else str(first))
    return ", ".join(spans)
