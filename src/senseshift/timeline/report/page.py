"""The files of one timeline run."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from anyascii import anyascii

from senseshift.report.render.page import write_page
from senseshift.report.render.periods import readable_periods, readable_years
from senseshift.report.render.tables import Table, readable
from senseshift.report.tsv import write_tsv
from senseshift.task import SHOWN_ROWS, Checks
from senseshift.timeline.evidence import Point, Quotation
from senseshift.timeline.report.figure import MOST_SENSES, Place, draw_timeline
from senseshift.timeline.report.findings import (
    cautions_of,
    findings_of,
    ranked_events,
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
        write_tsv(table, folder / f"{stem}.tsv")
    periods = readable_periods(result.tables["shares"]["period"].unique())
    events = ranked_events(result)

    cards: list[_Card] = []
    size = 0
    for number, word in enumerate(result.ranked[: result.figures], 1):
        figure = folder / f"timeline_{number}_{re.sub(r'[^a-z0-9]+', '-', anyascii(word).lower())[:30]}.png"
        card = _draw_card(result, word, figure, periods)
        size += figure.stat().st_size * 4 // 3 + _BYTES_OF_A_POINT * len(card.marks)
        if size < _ROOM or not cards:
            cards.append(card)

    has_eras = any(name.startswith("-") for name in periods)
    checks = replace(checks, tables={title: table.rename(columns=periods) for title, table in checks.tables.items()})
    write_page(
        "senseshift.timeline.report",
        "timeline.html",
        folder / "report.html",
        result=result,
        summary=summary_of(result),
        findings=findings_of(result, periods),
        cautions=cautions_of(result),
        tables={stem: _with_eras(table, periods) for stem, table in {**result.tables, "events": events}.items()},
        cards=cards,
        periods=periods,
        written_year=lambda year: readable_years(year, year, has_eras),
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
    remarks: dict[str, str] = defaultdict(str)
    for event in result.tables["events"].query("lemma == @word").itertuples():
        when = f"by {year_of(event, periods)}" if event.event in ("rose", "fell") else periods[event.period]
        remarks[event.sense] += f"({event.event} {when})\n"
    places = draw_timeline(word, dict(zip(titles, tables.values(), strict=True)), figure, remarks)

    marks = []
    for panel, (name, table) in enumerate(tables.items()):
        rows = {(row.period, row.sense): row for row in table.itertuples()}
        for place in (place for place in places if place.panel == panel and (place.period, place.sense) in rows):
            point = result.evidence.points[name].get((word, place.period, place.sense), Point({}, []))
            marks.append(_Mark(place, rows[place.period, place.sense], point))
    unused = ["lemma"] if result.is_corrected else ["lemma", "raw_share", "withheld"]
    shown = _with_eras(shares[shares["uses"] > 0], periods).drop(columns=unused)
    attestations = result.tables["attestations"].query("lemma == @word").head(SHOWN_ROWS)
    quoted = [(row, result.evidence.attested[row.Index]) for row in attestations.itertuples()]
    return _Card(word, figure, marks, readable(shown, shares=_SHARES), quoted)


def _with_eras(table: pd.DataFrame, periods: Mapping[str, str]) -> pd.DataFrame:
    """Return a table whose periods have their readable names."""
    columns = table.columns.intersection(["period", "old", "new"])
    return table.assign(**{name: table[name].map(periods).astype(object) for name in columns})
