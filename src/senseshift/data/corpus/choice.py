"""Choosing among a corpus's documents by their metadata, before their text is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from senseshift.data.corpus.selection import cells_of_document
from senseshift.data.groups import Conditions, Where, cells_of, conditions_of, group_rows, notes_on_groups, select_rows
from senseshift.data.io.files import require_file
from senseshift.data.periods import YearSpan, parse_periods
from senseshift.data.types import ChangeDataset, Document
from senseshift.errors import InputError
from senseshift.file_list import joined


class Group(NamedTuple):
    """The documents that were chosen for one group, or for all periods if no groups are compared."""

    documents: list[Document]
    #: The values by which they are known again once their text is read, by column, as the corpus spells both.
    cells: Conditions


@dataclass(frozen=True)
class Choice:
    """What the user asks about who wrote: the settings `where`, `by` and `unit`."""

    where: Conditions = field(default_factory=dict)
    by: str | None = None
    #: The values of `by` that are compared. With none, all are.
    groups: tuple[str, ...] = ()
    unit: str = "auto"

    @property
    def needs_metadata(self) -> bool:
        """Whether documents are selected or grouped, so that their metadata must be known beforehand."""
        return bool(self.where or self.by)

    def apply(self, catalogue: Sequence[Document], notes: list[str]) -> dict[str | None, Group]:
        """Return the chosen documents by their group, or all under None, and count those left out in `notes`."""
        table = pd.DataFrame(map(cells_of_document, catalogue), dtype=object)
        is_selected = select_rows(table, self.where)
        table = table[is_selected]
        documents = list(compress(catalogue, is_selected))
        columns = [cells_of(table, name, f"dataset.where.{name}") for name in self.where]
        cells = {str(column.name): tuple(sorted(set(column))) for column in columns}
        groups = group_rows(table, self.by, self.groups) if self.by else None
        notes += notes_on_groups(is_selected, self.where, groups, "documents")
        if groups is None:
            return {None: Group(documents, cells)}
        by = str(cells_of(table, str(self.by), "dataset.by").name)
        return {
            name: Group(list(compress(documents, groups == name)), {**cells, by: (name,)}) for name in groups.categories
        }


def parse_choice(
    periods: Sequence[str] | None, where: Where, by: str | None, unit: str | None
) -> tuple[list[YearSpan], Choice]:
    """Read a dataset's settings, and return its periods of time with its choice. With `by`, the periods name groups."""
    choice = Choice(conditions_of(where), by, tuple(periods or ()) if by else (), unit or "auto")
    if by:
        return [], choice
    if periods and not any(character.isdigit() for period in periods for character in period):
        raise InputError(
            f"dataset.periods: {periods[0]} is not a period. Give its first and last year, as in 1790-1899 or "
            "-700--1. To compare groups, name their column with dataset.by."
        )
    return parse_periods(periods or ()), choice


def with_settings(dataset: ChangeDataset, spelling: Path | None, choice: Choice | None = None) -> ChangeDataset:
    """Return a dataset of texts with its file of spellings, and with the choice by which its periods were selected."""
    if spelling:
        dataset = replace(dataset, spelling=require_file(spelling), files=joined(dataset.files, [spelling]))
    return replace(dataset, where=choice.where, by=choice.by) if choice else dataset
