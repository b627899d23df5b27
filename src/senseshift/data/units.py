"""Choosing the unit that the tests count, as `dataset.unit` asks, for a table of documents or of uses.

Texts by one author resemble each other, and so do the chapters of one work. A test that took them for independent
would mistake their habits for those of their period.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from senseshift.data.groups import cells_of

#: A period needs so many units for a test to tell it from another.
ENOUGH_UNITS = 5

#: What catalogues write in place of an author or a title that nobody knows. "Anonymous 12" is one person.
_UNKNOWN = re.compile(
    r"(?i)\W*(?:|n/?a|nan|null|none|n\. ?n|missing|untitled|no title|ohne titel|sans titre|various|divers|verschiedene"
    r"|(?:anon|an[oó]n[iy]m[a-z]*|unknown|unbekannt[a-z]*|inconnu|desconocido)\b\D*)\W*"
)


@dataclass(frozen=True)
class Units:
    """The unit of each row of a table, and what kind of thing the units are."""

    #: The name of each row's unit. It is missing where the row has no work either.
    labels: pd.Series
    #: "author", "work", or the column that the user named.
    kind: str

    @property
    def noun(self) -> str:
        """What a sentence calls one unit. It takes an s in the plural, which a column's name need not."""
        return self.kind if self.kind in ("author", "work", "document") else f"{self.kind} group"


def choose_units(
    table: pd.DataFrame,
    works: pd.Series,
    sides: Sequence[np.ndarray] = (),
    typed: str = "auto",
    least: int = ENOUGH_UNITS,
) -> Units:
    """Return the unit of each row: its author if that leaves each side enough units, and otherwise its work.

    A row with no known author, or with no value in the typed column, has its work as its unit.

    Args:
        table: A row for each document or use, with its metadata.
        works: The name of each row's work. Unless a column is typed, no unit is smaller.
        sides: For each period that is to be compared, which rows lie in it. By default, all rows are one side.
        typed: The setting `unit`, which is "auto", "work", or a column such as "author".
        least: How many units the authors must give each side.
    """
    works = works.astype(object)
    if typed == "work":
        return Units(works, "work")
    if typed != "auto":
        cells = cells_of(table, typed, "dataset.unit")
        labels = known_authors(cells) if cells.name == "author" else cells.where(cells.map(is_known))
        return Units(labels.where(labels.notna(), works), str(cells.name))
    if "author" in table and (authors := known_authors(table["author"])).notna().any():
        labels = _joined(authors, works)
        if all(labels[side].nunique() >= least for side in sides or [np.ones(len(table), bool)]):
            return Units(labels, "author")
    return Units(works, "work")


def is_known(name: object) -> bool:
    """Tell whether a cell names an author or a title, and is not missing or a word such as Anonymous or NA."""
    return isinstance(name, str) and not _UNKNOWN.fullmatch(name)


def known_authors(authors: pd.Series) -> pd.Series:
    """Return each author under one spelling, so that "Sand, George" is "George Sand". Unknown ones are missing."""
    codes, names = pd.factorize(authors)
    first_spelling: dict[tuple[str, ...], str] = {}
    spellings = [
        first_spelling.setdefault(_parts_of(name), name) if is_known(name) else None for name in map(str, names)
    ]
    return pd.Series(np.array([*spellings, None], dtype=object)[codes], authors.index, dtype=object)


def _parts_of(name: str) -> tuple[str, ...]:
    """Return the parts of a name in sorted order, without the years of life that a TEI header may add."""
    bare = re.sub(r"(?<=\S)\s*\([\d?]{3,4}\s*[-–][\s\d?]*\)", "", name)
    return tuple(sorted(re.findall(r"[^\s,.;]+", bare.casefold())))


def _joined(authors: pd.Series, works: pd.Series) -> pd.Series:
    """Name each row's author, or else its work. Authors who share a work become one unit, under the first's name."""
    author_codes, author_names = pd.factorize(authors)
    work_codes, work_names = pd.factorize(works)
    names = np.array([*author_names, *work_names], dtype=object)
    work_nodes = work_codes + len(author_names)
    has_both = (author_codes >= 0) & (work_codes >= 0)
    links = (np.ones(has_both.sum()), (author_codes[has_both], work_nodes[has_both]))
    _, components = connected_components(sparse.coo_array(links, shape=(len(names), len(names))), directed=False)
    _, first_nodes = np.unique(components, return_index=True)
    labels = names[first_nodes][components][np.where(author_codes >= 0, author_codes, work_nodes)]
    return pd.Series(labels, authors.index, dtype=object).where(authors.notna() | works.notna())
