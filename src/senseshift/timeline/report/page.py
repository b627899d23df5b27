"""The files of one timeline run."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from anyascii import anyascii

from senseshift.data.units import ENOUGH_UNITS
from senseshift.report.render.figures import drawable
from senseshift.report.render.page import write_page
from senseshift.report.render.tables import Table, readable
from senseshift.report.tsv import write_tsv
from senseshift.task import SHOWN_ROWS, Checks
from senseshift.timeline.evidence import Point, Quotation
from senseshift.timeline.report.figure import MOST_SENSES, Axis, Place, draw_timeline
from senseshift.timeline.report.findings import (
    cautions_of,
    findings_of,
    period_names,
    summary_of,
    year_of,
)
from senseshift.timeline.result import TimelineResult

#: Bytes that the words' figures, tables and quotations may add to the page.
_ROOM = 3_000_000
_BYTES_OF_A_POINT = 2500
_SHARES = ("share", "low", "high", "raw_share")


@dataclass(frozen=True)
class _Mark:
    """A point of a figure that a reader can click."""

    place: Place
    #: Its row of the shares.
    share: Any
    point: Point


@dataclass(frozen=True)
class _Card:
    """One word's part of the page."""

    word: str
    figure: Path
    marks: list[_Mark]
    shares: Table
    #: Rows of `attestations.tsv`, each with its quotation.
    attestations: list[tuple[Any, Quotation]]


def write_timeline_report(
    result: TimelineResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write each table as `<stem>.tsv`, figures for the words that changed most, and `report.html`."""
    for stem, table in result.tables.items():
        write_tsv(_headed(table, result), folder / f"{stem}.tsv")
    periods = period_names(result)

    cards: list[_Card] = []
    size = 0
    for number, word in enumerate(result.ranked[: result.figures], 1):
        figure = folder / f"timeline_{number}_{re.sub(r'[^a-z0-9]+', '-', anyascii(word).lower())[:30]}.png"
        card = _draw_card(result, word, figure, periods)
        size += figure.stat().st_size * 4 // 3 + _BYTES_OF_A_POINT * len(card.marks)
        if size < _ROOM or not cards:
            cards.append(card)

    tables = {**result.tables, "findings": result.findings}
    checks = replace(checks, tables={title: table.rename(columns=periods) for title, table in checks.tables.items()})
    write_page(
        "senseshift.timeline.report",
        "groups.html" if result.by else "periods.html",
        folder / "report.html",
        result=result,
        summary=summary_of(result),
        findings=findings_of(result, periods),
        cautions=cautions_of(result),
        tables={stem: _headed(_with_eras(table, periods), result) for stem, table in tables.items()},
        cards=cards,
        periods=periods,
        enough_units=ENOUGH_UNITS,
        most_senses=MOST_SENSES,
        checks=checks,
        settings=settings,
        command=command,
    )


def _draw_card(result: TimelineResult, word: str, figure: Path, periods: Mapping[str, str]) -> _Card:
    """Save a word's figure, and gather what the page shows with it."""
    tables = {name: result.tables[name] for name in ("annotated_shares", "shares") if name in result.tables}
    tables = {name: own for name, table in tables.items() if len(own := table[table["lemma"] == word])}
    shares = tables["shares"]
    titles = [""]
    if "annotated_shares" in tables:
        is_same = tables["annotated_shares"]["count"].sum() == shares["count"].sum() and result.is_corrected
        titles = ["annotated", "model-labelled" if is_same else "all uses"]
    panels = dict(zip(titles, tables.values(), strict=True))
    places = draw_timeline(word, panels, figure, _remarks(result, word, periods), Axis(not result.by, result.unit))

    marks = []
    for panel, (name, table) in enumerate(tables.items()):
        rows = {(row.period, row.sense): row for row in table.itertuples()}
        for place in (place for place in places if place.panel == panel and (place.period, place.sense) in rows):
            point = result.evidence.points[name].get((word, place.period, place.sense), Point({}, []))
            marks.append(_Mark(place, rows[place.period, place.sense], point))
    unused = ["lemma"] if result.is_corrected else ["lemma", "raw_share", "withheld"]
    shown = _headed(_with_eras(shares[shares["uses"] > 0], periods), result).drop(columns=unused)
    shown = shown.rename(columns={"documents": f"{result.unit}s", "sense_documents": f"sense_{result.unit}s"})
    attestations = result.tables["attestations"].query("lemma == @word").head(SHOWN_ROWS)
    quoted = [(row, result.evidence.attested[row.Index]) for row in attestations.itertuples()]
    return _Card(word, figure, marks, readable(shown, shares=_SHARES), quoted)


def _remarks(result: TimelineResult, word: str, periods: Mapping[str, str]) -> dict[str, str]:
    """Return what a word's figure says of each sense that has a finding, with a line for each."""
    remarks: dict[str, str] = defaultdict(str)
    for row in result.findings.query("lemma == @word").itertuples():
        if result.by:
            remarks[row.sense] += f"({row.difference} in {drawable(row.group, 30)})\n"
        else:
            when = f"by {year_of(row, periods)}" if row.event in ("rose", "fell") else periods[row.period]
            remarks[row.sense] += f"({row.event} {when})\n"
    return remarks


def _headed(table: pd.DataFrame, result: TimelineResult) -> pd.DataFrame:
    """Return a table with its column `period` headed `group`, if groups were compared."""
    return table.rename(columns={"period": "group"}) if result.by else table


def _with_eras(table: pd.DataFrame, periods: Mapping[str, str]) -> pd.DataFrame:
    """Return a table whose periods have their readable names."""
    columns = table.columns.intersection(["period", "old", "new"])
    return table.assign(**{name: table[name].map(periods).astype(object) for name in columns})
