"""A period's text in the parts that count as independent: authors, works, pools of them, or long passages."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from senseshift.corpus.grouped import GroupedText
from senseshift.corpus.index import Index, kept_with_index
from senseshift.corpus.period import Period
from senseshift.data.types import UsageSample
from senseshift.data.units import ENOUGH_UNITS, known_authors
from senseshift.errors import first_few

#: A period without enough units is cut into so many passages. More would cut through single books, and a book's own
#: habits would pass for its period's.
PASSAGES = 8
#: More units than this are pooled.
MOST_UNITS = 40
#: The joining of documents into works gets a note if it leaves at most this share of their number.
_WORTH_A_NOTE = 0.9
#: The `unit_kind` of documents whose authors are the units though the user did not ask for that.
AUTHORS_BY_DEFAULT = "auto"
#: If one unit holds more than this share of a period, the others are too short to be set against it.
_LARGEST_SHARE = 0.9
_PLURALS = {"author": "authors", "work": "works", "document": "documents", "passage": "passages", "use": "uses"}


def is_undivided(period: Period) -> bool:
    """Tell whether a period's works are not known, as in one long file, so that passages or uses stand in for them."""
    return _kind_of(period) in ("passage", "use")


def too_few_works(period: Period) -> bool:
    """Tell whether a period's works are known, and are too few for a test to tell their habits from the period's.

    Copies do not count. Where the user chose a larger unit, such as the author, it is those that are counted.
    One book with a few short notes beside it is too few as well.
    """
    return not is_undivided(period) and (_unit_count(period) < ENOUGH_UNITS or _is_mostly_one_unit(period))


def unit_name(periods: Sequence[Period]) -> str:
    """Return what the tests count in these periods, in the plural, such as "authors". The weakest kind is named."""
    weakest = next(filter(is_undivided, periods), periods[0])
    return _plural(_kind_of(weakest))


def notes_on_units(periods: Sequence[Period]) -> list[str]:
    """Return sentences that say what the tests count in running text, how many each period has, and what was copied."""
    indexes = [period for period in periods if isinstance(period, Index)]
    if not indexes:
        return []
    divided = [index for index in indexes if not is_undivided(index)]
    if not divided:
        return ["The tests count long passages, since no works are told apart."]
    counts = first_few([f"{_unit_count(index):,} in {index.name}" for index in divided])
    notes = [f"The tests count {unit_name(divided)}: {counts}. dataset.unit chooses another unit."]
    notes += [
        f"One of the {unit_name(divided)} holds over {_LARGEST_SHARE:.0%} of {index.name}, so the others cannot count."
        for index in divided
        if _unit_count(index) >= ENOUGH_UNITS and _is_mostly_one_unit(index)
    ]
    documents = pd.concat([index.documents for index in divided], ignore_index=True)
    originals = documents[documents["copy_of"].isna()]
    parts = originals.groupby("work", sort=False).size()
    if len(parts) <= _WORTH_A_NOTE * len(originals):
        notes.append(
            f"{len(originals):,} documents make up {len(parts):,} works, by their subfolders or their titles. "
            f"The one with most is {parts.idxmax()}, with {parts.max():,}."
        )
    authors = known_authors(originals["author"])
    if _kind_of(divided[0]) == "author" and authors.isna().any():
        notes.append(f"{authors.isna().sum():,} documents have no known author, so their works count one by one.")
    if _kind_of(divided[0]) == "work" and (originals["work"].groupby(authors).nunique() > 1).any():
        notes.append("Works by one author count separately, so an author's habit may pass for a difference.")
    if len(copies := documents[documents["copy_of"].notna()]):
        pairs = [f"{copy} repeats {original}" for copy, original in zip(copies["id"], copies["copy_of"], strict=True)]
        notes.append(f"The tests leave out copies and near-copies: {first_few(pairs, 3)}.")
    return notes


@kept_with_index
def in_units(index: Index) -> GroupedText:
    """Return the text grouped into its independent units.

    Copies are left out. A period without enough units is cut into passages, which is enough to rank its words.
    The units' column `name` says what they are, as `unit_name` does.
    """
    units = _unit_numbers(index)
    if is_undivided(index) or too_few_works(index):
        return _in_passages(index, units)
    # Neighbours are pooled, since they are the likeliest to share an author or a subject.
    count = units.max() + 1
    cuts = np.linspace(0, count, min(count, MOST_UNITS) + 1).round()
    pools = np.searchsorted(cuts, units, side="right") - 1
    return GroupedText(index, index.token_bounds, pools, pd.DataFrame({"name": [unit_name([index])] * (len(cuts) - 1)}))


@kept_with_index
def in_works(index: Index) -> GroupedText:
    """Return the text grouped into its works, without copies.

    A work has the `work` and the `unit` of its first document, and the earliest `year` of its documents.
    """
    works = _numbered(index, "work")
    kept = index.documents.loc[works >= 0, ["work", "unit", "year"]]
    table = kept.groupby(works[works >= 0]).agg({"work": "first", "unit": "first", "year": "min"})
    return GroupedText(index, index.token_bounds, works, table)


def _in_passages(index: Index, units: np.ndarray) -> GroupedText:
    """Line up the documents of one unit after another, and cut that line into passages of one length."""
    order = np.argsort(units, kind="stable")[np.count_nonzero(units < 0) :]
    line = np.append(0, np.cumsum(np.diff(index.token_bounds)[order]))
    cuts = np.unique(np.linspace(0, line[-1], PASSAGES + 1).round().astype(int))
    # The runs of the line are the documents and the parts into which they are cut.
    starts = np.union1d(line, cuts)[:-1]
    documents = np.searchsorted(line, starts, side="right") - 1
    places = index.token_bounds[order[documents]] + starts - line[documents]
    edges = np.union1d(index.token_bounds, places)
    passages = np.full(len(edges) - 1, -1)
    passages[np.searchsorted(edges, places)] = np.searchsorted(cuts, starts, side="right") - 1
    return GroupedText(index, edges, passages, pd.DataFrame({"name": ["passages"] * (len(cuts) - 1)}))


def _kind_of(period: Period) -> str:
    """Return what a period's units are, in the singular, or the column of metadata that gives them."""
    if isinstance(period, Index):
        kind = str(period.documents["unit_kind"].iloc[0])
        return "author" if kind == AUTHORS_BY_DEFAULT else kind
    return "document" if _unit_count(period) > 1 else "use"


def _plural(kind: str) -> str:
    return _PLURALS.get(kind, f"groups by {kind}")


def _unit_count(period: Period) -> int:
    if isinstance(period, UsageSample):
        return len({use.metadata.get("unit") or use.document for use in period.usages} - {None, ""})
    return int(_unit_numbers(period).max()) + 1 if period.documents["copy_of"].isna().any() else 0


def _is_mostly_one_unit(period: Period) -> bool:
    if not isinstance(period, Index):
        return False
    units = _unit_numbers(period)
    sizes = np.bincount(units[units >= 0], np.diff(period.token_bounds)[units >= 0])
    return bool(sizes.max() > _LARGEST_SHARE * sizes.sum())


@kept_with_index
def _unit_numbers(index: Index) -> np.ndarray:
    return _numbered(index, "unit")


def _numbered(index: Index, column: str) -> np.ndarray:
    """Number the documents' works or units as they first occur, with -1 for a copy, unless there are only copies."""
    is_original = index.documents["copy_of"].isna()
    return pd.factorize(index.documents[column].where(is_original | (not is_original.any())))[0]
