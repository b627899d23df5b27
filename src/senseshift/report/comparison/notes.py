"""Writes the notes that stand under a comparison's tables. They name rows by their numbers, from 1.

A paper's tables and a grid have no numbers, so their notes name rows by their settings.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from statistics import mean

from senseshift.report.comparison.grid import Grid
from senseshift.report.comparison.rows import Comparison
from senseshift.report.comparison.settings import ABSENT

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
    if twins := dict.fromkeys(row.settings["model"] for row in comparison.rows if not row.is_shown):
        notes.append(f"The baseline {' and '.join(twins)} is among the models, so it has no row of its own.")
    if any(key not in row.settings for row in models for key in comparison.columns):
        notes.append(f"{ABSENT} marks a setting that the row does not use.")
    if models[-1].block > 0 and len(models) < len(comparison.rows):
        notes.append(
            "The rows differ in data, control, folds or size. Each baseline stands under the rows that met the same."
        )
    return [*notes, *common_notes(comparison)]


def common_notes(comparison: Comparison) -> list[str]:
    """Return the notes on metrics, options and runs that hold however the results are laid out."""
    models = [row for row in comparison.rows if not row.is_baseline]
    metrics = comparison.metrics
    notes = []
    if any(0 < len(row.metrics.get(name, ())) < len(row.runs) for row in comparison.rows for name in metrics):
        notes.append("Where a metric is undefined for some seeds, n counts the others.")
    options = {f"{key}={value}" for row in models for key, value in row.settings.items()}
    notes += [note for option, note in comparison.task.option_notes.items() if option in options]
    notes += dict.fromkeys(metric.note for metric in metrics.values() if metric.note)
    if "source" not in comparison.columns and len({row.settings["source"] for row in models}) > 1:
        notes.append("The source code's fingerprint differs between the models.")
    if count := len(comparison.repeats):
        notes.append(f"Runs left out for repeating another's settings, seed, data and source: {count}.")
    return notes


def tests_notes(table: Comparison | Grid, for_paper: bool = False) -> list[str]:
    """Return the sentences under the table of tests: the verdicts, the method, and what was not tested."""
    names = table.names if for_paper or isinstance(table, Grid) else []
    if isinstance(table, Grid):
        notes = missing_notes(table.comparison)[:1]
    else:
        notes = [*missing_notes(table)[:1], *_verdicts(table, names)]
    families = table.families
    if not families:
        return [*notes, "These metrics have no paired test."]
    notes += _methods(table)
    if any(test.unshared for family in families.values() for test in family.tests.values()):
        notes.append("Where two rows did not keep the same examples, they are tested on those that both kept.")
    partners = _untested_partners(table)
    has_tests = any(family.tests or family.unpaired for family in families.values())
    for (cause, has_chi_square), by_row in partners.items():
        if len(partners) == 1 and not has_tests:
            return [*notes, f"No pair was tested{cause}."]
        if names:
            outcome = "have only the chi-square test" if has_chi_square else "were not tested"
            notes.append(f"Some pairs {outcome}{cause}.")
            continue
        pairs = [
            f"{_row_ranges(rows)} with {_row_ranges(others)}"
            for others, rows in groupby(by_row, key=by_row.__getitem__)
        ]
        outcome = "Only the chi-square test" if has_chi_square else "Not tested"
        notes.append(f"{outcome}{cause}: rows {'; '.join(pairs)}.")
    return notes


def _methods(table: Comparison | Grid) -> list[str]:
    """Return a sentence on each kind of test that the table of tests holds."""
    outcomes = table.outcomes
    unit = outcomes.unit_is
    tested = [name for name, family in table.families.items() if family.tests]

    def headings(names: Iterable[str]) -> str:
        return " and ".join(table.metric(name).heading for name in names)

    notes = []
    if tested and isinstance(table, Grid):
        notes.append(f"Two rows are tested in their mean over the {table.columns_are} that both have.")
    if outcomes.accuracy in tested:
        kind = "a" if isinstance(table, Grid) else "an exact"
        notes.append(
            f"p is from {kind} two-sided paired test of accuracy, in which each {unit} counts once, however many "
            "seeds met it."
        )
    if ranked := headings(name for name in tested if name in outcomes.rankings):
        notes.append(
            f"For {ranked}, p is from a two-sided paired permutation test, which swaps each {unit}'s two ranks at "
            "random, in all seeds together."
        )
    if others := headings(name for name in tested if name in outcomes.by_word and name not in outcomes.rankings):
        notes.append(f"For {others}, a two-sided paired permutation test swaps each {unit}'s two results at random.")
    if by_set := headings(name for name in tested if name not in (outcomes.accuracy, *outcomes.by_word)):
        notes.append(
            f"For {by_set}, only whole data sets can be swapped between two rows, so p < 0.05 takes six sets or more."
        )
    if tested:
        counts = ", ".join(str(len(table.families[name].tests)) for name in tested)
        notes.append(f"Holm's correction is over each metric's tested pairs ({counts}).")
    if outcomes.chi_square and any(family.tests or family.unpaired for family in table.families.values()):
        notes.append("The chi-square test is that of Komiya et al. (2022): unpaired, and not corrected.")
    return notes


def _untested_partners(table: Comparison | Grid) -> Mapping[tuple[str, bool], Mapping[int, list[int]]]:
    """Return, for each cause and each row, the later rows with which it has no paired test.

    A cause is its wording, and whether those pairs have the chi-square test.
    """
    families = table.families
    partners: defaultdict[tuple[str, bool], defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for name, family in families.items():
        for pair, reason in family.untested.items():
            holds_for_all_metrics = all(
                other.untested.get(pair, reason) == reason and pair not in other.tests for other in families.values()
            )
            where = "" if holds_for_all_metrics else f" in {table.metric(name).heading}"
            first, second = pair
            others = partners[f"{where}, because {reason}", pair in family.unpaired][first]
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
