"""The files of one timeline run."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd
from anyascii import anyascii

from senseshift.report.render.page import write_page
from senseshift.report.render.periods import readable_periods
from senseshift.report.render.tables import Table, readable
from senseshift.report.tsv import write_tsv
from senseshift.task import Checks
from senseshift.timeline.pipeline import TimelineResult

#: Bytes that the words' figures and tables may add to the page.
_ROOM, _BYTES_OF_A_ROW = 2_000_000, 350


def write_timeline_report(
    result: TimelineResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write each table as `<stem>.tsv`, figures for the words that moved most, and `report.html`."""
    from senseshift.report.timeline.figure import MOST_SENSES, draw_timeline

    for stem, table in result.tables.items():
        write_tsv(table, folder / f"{stem}.tsv")
    periods = readable_periods(result.tables["shares"]["period"].unique())
    tables = {stem: _with_eras(table, periods) for stem, table in result.tables.items()}
    rank = {word: place for place, word in enumerate(tables["scores"]["word"])}
    tables["events"] = tables["events"].sort_values("lemma", key=lambda lemmas: lemmas.map(rank), kind="stable")
    shares, annotated = result.tables["shares"], result.tables["annotated_shares"] if result.is_compared else None
    events = tables["events"].assign(remark=lambda rows: "(" + rows["event"] + " " + rows["period"] + ")")
    words: list[tuple[str, Path, Table]] = []
    size = 0
    for number, word in enumerate(result.tables["scores"]["word"][: result.figures], 1):
        own = shares[shares["lemma"] == word]
        panels = {"": own}
        if annotated is not None and (annotated["lemma"] == word).any():
            theirs = annotated[annotated["lemma"] == word]
            is_same = theirs["count"].sum() == own["count"].sum() and result.is_corrected
            panels = {"annotated": theirs, "model-labelled" if is_same else "all uses": own}
        figure = folder / f"timeline_{number}_{re.sub(r'[^a-z0-9]+', '-', anyascii(word).lower())[:30]}.png"
        remarks = events[events["lemma"] == word].groupby("sense")["remark"].agg("\n".join).to_dict()
        draw_timeline(word, panels, figure, remarks)
        shown = _with_eras(own, periods).drop(columns=["lemma"] if result.is_corrected else ["lemma", "raw_share"])
        table = readable(shown, shares=("share", "low", "high", "raw_share"))
        size += figure.stat().st_size * 4 // 3 + _BYTES_OF_A_ROW * len(table.rows)
        if size < _ROOM or not words:
            words.append((word, figure, table))
    checks = replace(checks, tables={title: table.rename(columns=periods) for title, table in checks.tables.items()})
    write_page(
        "timeline.html",
        folder / "report.html",
        result=result,
        tables=tables,
        words=words,
        most_senses=MOST_SENSES,
        checks=checks,
        settings=settings,
        command=command,
    )


def _with_eras(table: pd.DataFrame, periods: Mapping[str, str]) -> pd.DataFrame:
    return table.assign(
        **{name: table[name].map(periods).astype(object) for name in table.filter(["period", "old", "new"])}
    )
