"""Writes the tables and the page of an `induce` run."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.induce.result import LEAST_IN_PERIOD, InducedWord, InduceResult
from senseshift.report.render.page import write_page
from senseshift.report.render.periods import readable_periods
from senseshift.report.render.tables import counted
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
#: The caution that goes with every induction.
UNCHECKED = (
    "A program induced these senses, and nobody has checked them. A cluster may be a topic or a set phrase, and may "
    "hold two senses. Read its sentences before you cite it."
)


def verdict_of(result: InduceResult) -> str:
    """Say how many uses were clustered into how many senses, and how many were left unassigned."""
    uses = f"{result.metrics['uses']:,.0f} uses of {counted(result.metrics['words'], 'word')}"
    sentence = f"{uses} were clustered into {counted(result.scores['senses'].sum(), 'sense')}."
    if unassigned := result.scores["unassigned"].sum():
        sentence += f" That leaves {counted(unassigned, 'use')} unassigned."
    return sentence


def write_induce_report(
    result: InduceResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write each table as `<stem>.tsv`, `senses.xlsx` and `report.html`."""
    tables = result.tables()
    for stem, table in tables.items():
        write_tsv(table, folder / f"{stem}.tsv")
    if has_workbook := _fits_a_workbook(tables["senses"]):
        with (folder / "senses.xlsx").open("wb") as file:
            write_spreadsheet(tables["senses"], ".xlsx", file)
    write_page(
        "senseshift.induce.report",
        "induce.html",
        folder / "report.html",
        result=result,
        verdict=verdict_of(result),
        caution=UNCHECKED,
        words=[(word, _dots(word)) for word in result.words[:_MOST_WORDS]],
        periods=readable_periods(result.words[0].periods),
        shares={key: list(rows.itertuples()) for key, rows in tables["shares"].groupby(["lemma", "sense"])},
        least=LEAST_IN_PERIOD,
        has_workbook=has_workbook,
        checks=checks,
        settings=settings,
        command=command,
    )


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
