"""Many uses as one table, whose text becomes `Usage` objects only when it is asked for."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.data.labels.origin import INDUCED, UNNAMED
from senseshift.data.types import Gold, Usage, WsdDataset
from senseshift.fingerprint import fingerprint


def frame_of(usages: Sequence[Usage]) -> pd.DataFrame:
    """Return a row for each use, with its metadata and its `lemma`, `sense`, `document`, `year` and `split`."""
    rows = [(use.lemma, use.senses[0] if use.senses else None, use.document, use.year, use.split) for use in usages]
    own = pd.DataFrame(rows, columns=["lemma", "sense", "document", "year", "split"], dtype=object)
    metadata = pd.DataFrame([use.metadata for use in usages], own.index, dtype=object)
    return own.join(metadata.drop(columns=own.columns, errors="ignore"))


@dataclass(frozen=True)
class UseTable:
    """Uses of words with their senses, documents and dates, in a form that is small enough for millions."""

    name: str
    #: A row for each use, with the categorical columns `lemma`, `sense`, `document`, `year`, `period` and `run`.
    #: `period` is as the data names it. `run` says where a sense came from that no person gave: see `origin_of`.
    uses: pd.DataFrame
    #: Streams those of the uses in some rows whose target can be found in their text, each after its row.
    with_text: Callable[[Collection[int]], Iterable[tuple[int, Usage]]]
    #: Streams the digests of those same uses, each after its row.
    digests: Callable[[Collection[int]], Iterable[tuple[int, str]]]
    #: Gives the uses in some rows for quoting, by row. It refuses none: a text may be empty, or have no marked target.
    quote: Callable[[Collection[int]], dict[int, Usage]]
    #: Every file that was read.
    files: tuple[Path, ...] = ()
    #: Sentences for the user about what the reader decided or left out.
    notes: tuple[str, ...] = ()
    gold: Gold = field(default_factory=Gold)
    #: Whether the categories of `period` are the dataset's own groups, oldest first, which hold whatever the years.
    has_own_periods: bool = False
    #: Further columns for the same rows, such as `author` and `drawn`, or none at all.
    metadata: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: The rows of the uses that repeat another, and are not to be counted.
    copies: Collection[int] = ()
    #: The column whose values are compared in place of periods, if any.
    by: str | None = None
    #: The setting `unit`, which says what the tests count.
    unit: str = "auto"
    #: What a reader must know of the data before any result, such as that its words are made up.
    description: str = ""

    @classmethod
    def of(cls, dataset: WsdDataset) -> "UseTable":
        """Make a table of labelled uses that are in memory."""
        usages = dataset.usages
        columns = ["lemma", "sense", "document", "year"]
        table = frame_of(usages)
        periods = pd.Categorical.from_codes(*pd.factorize(pd.Series([use.period for use in usages], dtype=object)))
        return cls(
            dataset.name,
            table[columns].assign(period=periods, run=None).astype("category"),
            with_text=lambda rows: ((row, usages[row]) for row in rows),
            digests=lambda rows: ((row, usages[row].digest) for row in rows),
            quote=lambda rows: {row: usages[row] for row in rows},
            files=dataset.files,
            notes=dataset.notes,
            metadata=table.drop(columns=[*columns, "period", "run"], errors="ignore"),
            description=dataset.description,
        )

    @property
    def runs(self) -> list[str]:
        """The ids of the runs whose guesses are among its senses."""
        return sorted(set(self.uses["run"].dropna().unique()) - {INDUCED, UNNAMED})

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
        found = np.fromiter(self.digests(self.uses.index), [("row", int), ("digest", object)])
        return pd.Series(found["digest"], found["row"], dtype="string")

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
