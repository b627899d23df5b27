"""Many uses as one table, whose text stays in its file until it is asked for."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from senseshift.data.types import Gold, Usage
from senseshift.fingerprint import fingerprint


@dataclass(frozen=True)
class UseTable:
    """Uses of words with their senses, documents and dates. It is small enough for millions, since it has no text."""

    name: str
    #: A row for each use, with the categorical columns `lemma`, `sense`, `document`, `year`, `period` and `run`.
    #: `period` is as the data names it. `run` says where a sense came from that no person gave: see `origin_of`.
    uses: pd.DataFrame
    #: Streams the uses whose target can be found in their text, each after the number of its row.
    with_text: Callable[[], Iterable[tuple[int, Usage]]]
    #: Gives the uses in some rows with their text, by row. It leaves out those that have none, and refuses nothing.
    quote: Callable[[Collection[int]], dict[int, Usage]]
    #: Every file that was or will be read.
    files: tuple[Path, ...] = ()
    #: Sentences for the user about what the reader decided or left out.
    notes: tuple[str, ...] = ()
    gold: Gold = field(default_factory=Gold)
    #: Whether the categories of `period` are the dataset's own groups, oldest first, which hold whatever the years.
    has_own_periods: bool = False

    @classmethod
    def of(cls, name: str, usages: Sequence[Usage], files: tuple[Path, ...], notes: tuple[str, ...]) -> "UseTable":
        """Make a table of uses that are in memory."""
        rows = [(use.lemma, use.senses[0] if use.senses else None, use.document, use.year) for use in usages]
        uses = pd.DataFrame(rows, columns=["lemma", "sense", "document", "year"], dtype=object)
        periods = pd.Categorical.from_codes(*pd.factorize(pd.Series([use.period for use in usages], dtype=object)))
        uses = uses.assign(period=periods, run=None).astype("category")
        return cls(
            name, uses, lambda: enumerate(usages), lambda wanted: {row: usages[row] for row in wanted}, files, notes
        )

    @cached_property
    def digest(self) -> str:
        """A digest of the table, by which runs on the same data find each other."""
        uses = self.uses
        # In stored runs, periods are part of the digest only where no years can stand in for them.
        is_grouped = self.has_own_periods or (uses["year"].nunique() < 2 and len(uses["period"].cat.categories) > 1)
        if not is_grouped:
            uses = uses.assign(period=uses["period"].cat.set_categories([]))
        columns = (pd.factorize(column) for _, column in uses.items())
        return fingerprint([(codes, values.tolist()) for codes, values in columns])

    @cached_property
    def use_digests(self) -> pd.Series:
        """The digest of each use's text by its row, by which a run knows its own examples."""
        return pd.Series({row: use.digest for row, use in self.with_text()}, dtype=object)

    def fingerprint(self) -> object:
        """Return what tells a job on this table from a job on another."""
        periods = self.uses["period"].cat
        return (
            self.name,
            self.digest,
            periods.codes.to_numpy(),
            list(periods.categories),
            self.files,
            self.notes,
            self.gold,
        )
