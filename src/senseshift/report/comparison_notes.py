"""What a reader must know about a comparison's tables. The notes name rows by number, and hold no user's text."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from senseshift.report.comparison import Comparison
from senseshift.report.comparison_tables import ABSENT, shown_metrics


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
            "The rows differ in data, control or folds. Each baseline stands under the rows that met the same ones."
        )
    if "coverage" in metrics and "average_precision" in metrics:
        notes.append("An unscored target is wrong in accuracy and F1. A model's AP and Spearman leave it out.")
    if any(row.settings.get("threshold") == "calibrated" for row in models):
        notes.append("A calibrated threshold's value is the false discovery rate that was asked for, and no score.")
    if "recall" in metrics:
        notes.append("Rows with a recall are on synthetic change. FDR is the share of flagged words not planted.")
    if "false_alarm_rate" in metrics:
        notes.append("Rows with false alarms are on shuffled text: that share of words passes the real threshold.")
    if "dropped" in metrics:
        notes.append("A row's accuracy is on the examples that it kept, and a baseline's on the largest such set.")
    if "source" not in comparison.columns and len({row.settings["source"] for row in models}) > 1:
        notes.append("The source code's fingerprint differs between the models.")
    if count := len(comparison.repeats):
        notes.append(f"Runs left out for repeating another's settings, seed, data and source: {count}.")
    return notes


def tests_notes(comparison: Comparison) -> list[str]:
    notes = []
    if comparison.tests:
        unit = "held-out sentence or document" if comparison.task == "wsd" else "word"
        notes.append(
            f"p is from an exact two-sided paired test of accuracy, in which each {unit} counts once, however many "
            f"seeds met it. Holm's correction is over all tested pairs ({len(comparison.tests)})."
        )
        if comparison.task == "wsd":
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


def _spans(places: Iterable[int]) -> str:
    """Row numbers as in "1–3, 7"."""
    spans = []
    for _, run in groupby(enumerate(places), key=lambda item: item[1] - item[0]):
        first, *rest = (place + 1 for _, place in run)
        spans.append(f"{first}–{rest[-1]}" if rest else str(first))
    return ", ".join(spans)
