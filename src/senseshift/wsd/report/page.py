"""Writes the tables, the figure and the page of one WSD run."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.report.render.page import write_page
from senseshift.report.render.tables import Table, number, percent, readable
from senseshift.report.tsv import write_tsv
from senseshift.task import SHOWN_ROWS, Checks
from senseshift.wsd.report.errors import confident_mistakes, confusions
from senseshift.wsd.report.figure import MOST_WORDS, draw_accuracy_by_word
from senseshift.wsd.report.verdict import TOLD_DOCUMENT, verdict_of
from senseshift.wsd.result import WsdResult

#: The titles of the accuracies that come as a `_micro` and `_macro` pair, by the stem of their names.
_SENSE_ROWS = {
    "accuracy": "This model",
    "mfs": "Most frequent sense (MFS)",
    "mfs_document": "Most frequent sense in each work",
    "first_sense": "The dictionary's first sense",
}
_DOCUMENT_ROWS = {"document_accuracy": "This model", "most_frequent_document": "Most frequent work"}
_RATES = {
    "dev_accuracy_micro": "Dev examples that the model got right",
    "coverage": "Tests that the model answered; the others count as wrong",
    "unk_rate": "Tokens that the encoder does not know",
    "unk_rate_unfolded": "The same, before unknown characters were folded",
    "target_unk_rate": "Targets that the encoder does not know",
    "target_unk_rate_unfolded": "The same, before unknown characters were folded",
    "subword_rate": "Tokens that continue a word",
}
_SHARES = {*_SENSE_ROWS, *_DOCUMENT_ROWS, *_RATES, "micro", "macro", "precision", "recall", "low", "high"}
_NUMBERS = {
    "examples": "Examples",
    "dropped": "Examples left out",
    "calibration_error": "The mean gap between a guess's probability and how often such guesses are right",
    "p_vs_mfs": "The paired test against the overall MFS; 1 unless the model is ahead",
}
_F1 = {stem: "f1_macro" if stem == "accuracy" else f"{stem}_f1_macro" for stem in _SENSE_ROWS}
_IN_PROSE = {
    "accuracy_micro_low",
    "accuracy_micro_high",
    "p_vs_baseline",
    "p_below_baseline",
    "chi2_p_vs_mfs",
    "told_document",
}


def write_wsd_report(
    result: WsdResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write `predictions.tsv`, each table as `<stem>.tsv`, `accuracy_by_word.png` and `.pdf`, and `report.html`."""
    write_tsv(result.predictions, folder / "predictions.tsv")
    examples = [(usage.id, usage.digest, usage.senses[0]) for usage in result.usages.values()]
    write_tsv(pd.DataFrame(examples, columns=["id", "digest", "sense"]), folder / "examples.tsv")
    for stem, table in result.tables.items():
        write_tsv(table, folder / f"{stem}.tsv")
    tests = result.predictions["lemma"].value_counts()
    draw_accuracy_by_word(result.tables["words"], tests, folder / "accuracy_by_word")
    write_page(
        "senseshift.wsd.report",
        "wsd.html",
        folder / "report.html",
        dataset=result.dataset,
        description=result.description,
        by=result.by,
        unit=result.unit,
        model=settings.get("model"),
        encoder=settings.get("model.encoder"),
        verdict=verdict_of(result.metrics),
        told_document=TOLD_DOCUMENT if "told_document" in result.metrics else None,
        metrics=result.metrics,
        predictions=len(result.predictions),
        examples=result.predictions.id.nunique(),
        words=result.predictions.lemma.nunique(),
        sense_accuracy=_accuracy_table(result.metrics, _SENSE_ROWS, "Naming the sense"),
        document_accuracy=_accuracy_table(result.metrics, _DOCUMENT_ROWS, "Naming the work"),
        f1=f1_table(result.tables["f1"]) if "f1" in result.tables else None,
        other_metrics=_other_metrics_table(result.metrics),
        figure=folder / "accuracy_by_word.png",
        most_words=MOST_WORDS,
        tables={
            stem: readable(table, shares=[name for name in table if name in _SHARES or str(name).endswith("accuracy")])
            for stem, table in _most_tested_first(dict(result.tables), tests).items()
        },
        confusions=confusions(result),
        mistakes=confident_mistakes(result),
        checks=checks,
        settings=settings,
        command=command,
    )


def _most_tested_first(tables: dict[str, pd.DataFrame], tests: pd.Series) -> dict[str, pd.DataFrame]:
    """Sort the most tested words to the top of those tables that the page has no room to show whole."""
    for stem in ("words", "sense_scores"):
        if len(tables[stem]) > SHOWN_ROWS:
            tables[stem] = tables[stem].sort_values("lemma", key=lambda words: -words.map(tests), kind="stable")
    return tables


def f1_table(scores: pd.DataFrame) -> Table:
    """Format the table of `f1_scores` for display, in per cent."""
    titles = {"f1": "This model", "first_sense_f1": "First sense", "mfs_f1": "Most frequent sense"}
    shown = [name for name in titles if name in scores]
    rows = [
        [row["examples"], f"{int(row['tests']):,}", *(f"{100 * float(row[name]):.1f}" for name in shown)]
        for row in scores.to_dict("records")
    ]
    header = ["Examples", "Tests", *(titles[name] for name in shown)]
    is_numeric = [False, True, *(True for _ in shown)]
    return Table(header, rows, is_numeric)


def _accuracy_table(metrics: Mapping[str, float], titles: Mapping[str, str], task: str) -> Table:
    """Tabulate the accuracies in `titles` that the run has, with `task` above the first column."""
    rows = []
    for stem, title in titles.items():
        if f"{stem}_micro" in metrics:
            f1 = [f"{metrics[_F1[stem]]:.3f}"] if stem in _F1 else []
            rows.append([title, percent(metrics[f"{stem}_micro"]), percent(metrics[f"{stem}_macro"]), *f1])
    header = [task, "Accuracy over examples (micro)", "Mean over words (macro)", "Macro-F1"]
    width = len(rows[0]) if rows else len(header)
    return Table(header[:width], rows, [False, True, True, True][:width])


def _other_metrics_table(metrics: Mapping[str, float]) -> Table:
    """Tabulate the metrics that the page shows nowhere else."""
    pairs = {f"{stem}_{mean}" for stem in _SENSE_ROWS | _DOCUMENT_ROWS for mean in ("micro", "macro")}
    known = {*pairs, *_IN_PROSE, *_RATES, *_NUMBERS, *_F1.values()}
    rows = [[name, number(metrics[name]), title] for name, title in _NUMBERS.items() if name in metrics]
    rows += [[name, percent(metrics[name]), title] for name, title in _RATES.items() if name in metrics]
    rows += [[name, number(value), ""] for name, value in metrics.items() if name not in known and "f1" not in name]
    return Table(["Metric", "Value", "What it counts"], rows, [False, True, False])
