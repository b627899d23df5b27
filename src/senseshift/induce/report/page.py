"""Writes the tables and the page of an `induce` run."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.induce import binary
from senseshift.induce.report.verdict import UNCHECKED, finding_of, label_of, verdict_of
from senseshift.induce.result import InduceResult
from senseshift.induce.word import ENOUGH_AT_AN_END, LEAST_IN_PERIOD, InducedWord
from senseshift.report.render.page import write_page
from senseshift.report.render.periods import readable_periods
from senseshift.report.spreadsheet import write_spreadsheet
from senseshift.report.tsv import write_tsv
from senseshift.task import Checks

#: The most words that the page shows.
_MOST_WORDS = 100
#: The most uses that a word's picture shows.
_MOST_DOTS = 400
#: The most uses for which a workbook is written. Nobody corrects more by hand, and a workbook is slow to write.
_WORKBOOK_ROWS = 5000
#: The width and the height of a word's picture, as in the template's `viewBox`.
_PICTURE_SIZE = (400, 240)
_MARGIN = 8
#: The characters that a workbook's XML cannot hold.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_induce_report(
    result: InduceResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write each table as `<stem>.tsv`, `senses.xlsx` and `report.html`."""
    tables = result.tables()
    for stem, table in tables.items():
        write_tsv(table, folder / f"{stem}.tsv")
    if has_workbook := _fits_a_workbook(tables["senses"]):
        with (folder / "senses.xlsx").open("wb") as file:
            write_spreadsheet(_with_contexts(tables["senses"]), ".xlsx", file)
    shown = result.words[:_MOST_WORDS]
    ends = [name for word in shown if word.change for name in (word.change.first, word.change.second)]
    names = [*result.periods.names, *ends]
    write_page(
        "senseshift.induce.report",
        "induce.html",
        folder / "report.html",
        result=result,
        verdict=verdict_of(result),
        caution=UNCHECKED,
        words=[(word, finding_of(word, result), _dots(word)) for word in shown],
        with_events={event.lemma for event in result.events},
        shown_as=dict(zip(names, names, strict=True)) if result.periods.by else readable_periods(names),
        shares={key: list(rows.itertuples()) for key, rows in tables["shares"].groupby(["lemma", "sense"])},
        labels={word.lemma: label_of(word, result) for word in shown},
        rule={"most": binary.MOST_WHERE_MISSING, "times": binary.TIMES_AS_COMMON, "level": binary.LEVEL},
        least=LEAST_IN_PERIOD,
        enough=ENOUGH_AT_AN_END,
        has_workbook=has_workbook,
        checks=checks,
        settings=settings,
        command=command,
    )


def _with_contexts(uses: pd.DataFrame) -> pd.DataFrame:
    """Return a table of uses with the columns `left` and `right` around `target`, so that it reads as a concordance."""
    table = uses.copy()
    spans = list(zip(uses["text"], uses["start"], uses["end"], strict=True))
    place = uses.columns.get_loc("target")
    table.insert(place + 1, "right", [text[end:] for text, _, end in spans])
    table.insert(place, "left", [text[:start] for text, start, _ in spans])
    return table


def _fits_a_workbook(uses: pd.DataFrame) -> bool:
    """Tell whether a table is small enough for a workbook, and has no cell that Excel would refuse."""
    if len(uses) > _WORKBOOK_ROWS:
        return False
    cells = (cell for cell in uses.to_numpy().flat if isinstance(cell, str))
    return not any(len(cell) >= 2**15 or _NOT_IN_XML.search(cell) for cell in cells)


def _dots(word: InducedWord) -> list[tuple[int, int, int]]:
    """Return the x, the y and the sense of the dots in a word's picture.

    Both axes have one scale, and the dots are shuffled so that no period covers another.
    """
    places = word.places - (word.places.min(axis=0) + word.places.max(axis=0)) / 2
    centre = np.array(_PICTURE_SIZE) / 2
    scale = ((centre - _MARGIN) / np.maximum(places.max(axis=0), 1e-3)).min()
    places = centre + places * scale
    rows = np.random.default_rng(0).permutation(len(places))[:_MOST_DOTS]
    return list(map(tuple, np.column_stack([places.round(), word.labels])[rows].astype(int).tolist()))
