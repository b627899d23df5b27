"""Writes the notes that stand under a comparison's tables. They name rows by their numbers, from 1.

A paper's tables have no numbers, so their notes name rows by their settings.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from statistics import mean

from senseshift.report.comparison.rows import Comparison

#: What a table shows for a setting that a row does not use.
ABSENT = "–"
_MOST_MISSING = 20


def incompleteness(comparison: Comparison) -> str:
    """Return a warning that counts the jobs without a result, or "" if every job has one."""
    count = len(comparison.missing)
    if not count:
        return ""
    total = count + sum(len(row.runs) for row in comparison.rows if not row.is_baseline)
    return f"Incomplete: {count} of {total} jobs {'has' if count == 1 else 'have'} no result."


def missing_notes(comparison: Comparison) -> list[str]:
    """Return the warning of `incompleteness`, and then why each of the first such jobs has no result."""
    if not comparison.missing:
        return []
    notes = [incompleteness(comparison), *comparison.missing[:_MOST_MISSING]]
    if len(comparison.missing) > _MOST_MISSING:
        notes.append(f"And {len(comparison.missing) - _MOST_MISSING} more.")
    return notes


def results_notes(comparison: Comparison) -> list[str]:
    """Return the sentences that explain the table of results, such as what its brackets hold."""
    models = [row for row in comparison.rows if not row.is_baseline]
    metrics = comparison.metrics
    notes = missing_notes(comparison)
    if any(row.interval(name) for row in models for name in metrics):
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


def tests_notes(comparison: Comparison, names: Sequence[str] = ()) -> list[str]:
    """Return the sentences under the table of tests: the verdicts, the method, and what was not tested.

    Given the rows' `names`, the sentences use those in place of numbers.
    """
    notes = [*missing_notes(comparison)[:1], *_verdicts(comparison, names)]
    families = comparison.families
    if not families:
        return [*notes, "This task has no paired test."]
    tested = {name: family.tests for name, family in families.items() if family.tests}
    unit = comparison.outcomes.unit_is
    outcomes = comparison.outcomes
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
    partners = _untested_partners(comparison)
    for cause, by_row in partners.items():
        if len(partners) == 1 and not tested:
            return [*notes, f"No pair was tested{cause}."]
        if names:
            notes.append(f"Some pairs were not tested{cause}.")
            continue
        pairs = [
            f"{_row_ranges(rows)} with {_row_ranges(others)}"
            for others, rows in groupby(by_row, key=by_row.__getitem__)
        ]
        notes.append(f"Not tested{cause}: rows {'; '.join(pairs)}.")
    return notes


def _untested_partners(comparison: Comparison) -> Mapping[str, Mapping[int, list[int]]]:
    """Return, for each cause in words and each row, the later rows that it was not tested with."""
    families = comparison.families
    partners: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for name, family in families.items():
        for pair, reason in family.untested.items():
            holds_for_all_metrics = all(
                other.untested.get(pair, reason) == reason and pair not in other.tests for other in families.values()
            )
            where = "" if holds_for_all_metrics else f" in {comparison.task.metrics[name].heading}"
            first, second = pair
            others = partners[f"{where}, because {reason}"][first]
            if second not in others:
                others.append(second)
    return partners


def _verdicts(comparison: Comparison, names: Sequence[str]) -> list[str]:
    """Return a sentence for each block that says which rows beat its stronger baseline.

    A baseline that is among the models is represented by that model's row.
    """
    rows = comparison.rows
    accuracy = comparison.outcomes.accuracy
    family = comparison.accuracy_tests
    notes = []
    for _, block in groupby(range(len(rows)), key=lambda place: rows[place].block):
        places = [place for place in block if accuracy in rows[place].metrics and rows[place].is_shown]
        baselines = [place for place in places if rows[place].is_baseline or rows[place].has_twin]
        if not baselines:
            continue
        best = max(baselines, key=lambda place: mean(rows[place].metrics[accuracy]))
        found = defaultdict(list)
        for place in (place for place in places if place not in baselines):
            pair = min(place, best), max(place, best)
            if test := family.tests.get(pair):
                # A test's difference is the earlier row's figure less the later one's.
                direction = "better" if (test.difference > 0) == (place < best) else "worse"
                found[direction if family.holm[pair] < 0.05 else "no clear difference"].append(place)
        if found:
            name = f"{'the stronger' if len(baselines) > 1 else 'the'} baseline, {rows[best].settings['model']}"
            number = "" if names else f" (row {best + 1})"
            verdicts = (f"{verdict} in {_rows(own, names)}" for verdict, own in found.items())
            notes.append(f"Against {name}{number}, at Holm's p < 0.05: {'; '.join(verdicts)}.")
    return notes


def _rows(places: Sequence[int], names: Sequence[str]) -> str:
    """Refer to some rows by their names, or by their numbers if there are no names."""
    label = "rows" if len(places) > 1 else "row"
    return f"{label} {', '.join(f'({names[place]})' for place in places) if names else _row_ranges(places)}"


def _row_ranges(places: Iterable[int]) -> str:
    """Write positions from 0 as row numbers from 1, with neighbours joined, as in "1–3, 7"."""
    spans = []
    for _, run in groupby(enumerate(places), key=lambda item: item[1] - item[0]):
        first, *rest = (place + 1 for _, place in run)
        spans.append(f"{first}–{rest[-1]}" if rest else str(first))
    return ", ".join(spans)
