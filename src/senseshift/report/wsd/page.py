"""The files of one WSD run."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.report.render.page import write_page
from senseshift.report.render.tables import Table, number, percent, readable
from senseshift.report.tsv import write_tsv
from senseshift.report.wsd.errors import confident_mistakes, confusions
from senseshift.task import Checks
from senseshift.wsd.result import WsdResult

#: Metrics that come as a `_micro` and `_macro` pair.
_SENSE_ROWS = {
    "accuracy": "This model",
    "mfs": "Most frequent sense (MFS)",
    "mfs_document": "Most frequent sense in each work",
}
_DOCUMENT_ROWS = {"document_accuracy": "This model", "most_frequent_document": "Most frequent work"}
_RATES = {
    "coverage": "Tests that the model answered; the others count as wrong",
    "unk_rate": "Tokens that the encoder does not know",
    "unk_rate_unfolded": "The same, before unknown characters were folded",
    "target_unk_rate": "Targets that the encoder does not know",
    "target_unk_rate_unfolded": "The same, before unknown characters were folded",
    "subword_rate": "Tokens that continue a word",
}
_SHARES = {*_SENSE_ROWS, *_DOCUMENT_ROWS, *_RATES, "micro", "macro"}
_COUNTS = {"examples": "Examples", "dropped": "Examples left out"}
_IN_PROSE = {"accuracy_micro_low", "accuracy_micro_high", "p_vs_mfs", "chi2_p_vs_mfs"}


def write_wsd_report(
    result: WsdResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write `predictions.tsv`, each table as `<stem>.tsv`, `accuracy_by_word.png` and `.pdf`, and `report.html`."""
    from senseshift.report.wsd.figure import MOST_WORDS, draw_accuracy_by_word

    write_tsv(result.predictions, folder / "predictions.tsv")
    examples = [(usage.id, usage.digest) for usage in result.usages.values()]
    write_tsv(pd.DataFrame(examples, columns=["id", "digest"]), folder / "examples.tsv")
    for stem, table in result.tables.items():
        write_tsv(table, folder / f"{stem}.tsv")
    draw_accuracy_by_word(result.tables["words"], folder / "accuracy_by_word")
    write_page(
        "wsd.html",
        folder / "report.html",
        dataset=result.dataset,
        metrics=result.metrics,
        predictions=len(result.predictions),
        examples=result.predictions.id.nunique(),
        words=result.predictions.lemma.nunique(),
        sense_accuracy=_averages(result.metrics, _SENSE_ROWS, "Naming the sense"),
        document_accuracy=_averages(result.metrics, _DOCUMENT_ROWS, "Naming the work"),
        other_metrics=_others(result.metrics),
        figure=folder / "accuracy_by_word.png",
        most_words=MOST_WORDS,
        tables={
            stem: readable(table, shares=[name for name in table if name in _SHARES or str(name).endswith("accuracy")])
            for stem, table in result.tables.items()
        },
        confusions=confusions(result),
        mistakes=confident_mistakes(result),
        checks=checks,
        settings=settings,
        command=command,
    )


def _averages(metrics: Mapping[str, float], titles: Mapping[str, str], task: str) -> Table:
    rows = []
    for stem, title in titles.items():
        values = [metrics.get(f"{stem}_micro"), metrics.get(f"{stem}_macro")]
        if values != [None, None]:
            rows.append([title, *("" if value is None else percent(value) for value in values)])
    return Table([task, "Micro (over examples)", "Macro (over words)"], rows, [False, True, True])


def _others(metrics: Mapping[str, float]) -> Table:
    pairs = {f"{stem}_{mean}" for stem in _SENSE_ROWS | _DOCUMENT_ROWS for mean in ("micro", "macro")}
    known = pairs | _IN_PROSE | set(_RATES) | set(_COUNTS)
    rows = [[name, number(metrics[name]), title] for name, title in _COUNTS.items() if name in metrics]
    rows += [[name, percent(metrics[name]), title] for name, title in _RATES.items() if name in metrics]
    rows += [[name, number(value), ""] for name, value in metrics.items() if name not in known]
    return Table(["Metric", "Value", "What it counts"], rows, [False, True, False])
