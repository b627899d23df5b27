"""Which uses of a table hang together: by their author or their work, or because one repeats another."""

from dataclasses import replace

import numpy as np
import pandas as pd

from senseshift.data.units import Units, choose_units, is_known

#: A document is a copy of another if at least this part of its uses, and so many, repeat that one's.
_COPIED_SHARE = 1 / 3
_COPIED_USES = 3


def units_of(uses: pd.DataFrame, typed: str = "auto", sides: tuple[np.ndarray, ...] = ()) -> Units:
    """Return the unit that the tests count for each use. Its kind is "document" where nothing larger is known.

    Args:
        uses: A row for each use, with `document` and `year`, and perhaps `author`, `title`, `work` and `copy_of`.
        typed: The setting `unit`.
        sides: The uses on each side of the comparison, each of which needs enough authors for those to be the unit.
    """
    documents = uses["document"].astype(object)
    works = _works(uses, documents, may_divide=typed == "work")
    units = choose_units(uses, works, sides, typed)
    return replace(units, kind="document") if units.kind == "work" and works.equals(documents) else units


def two_sides(period: pd.Categorical, is_ordered: bool) -> tuple[np.ndarray, ...]:
    """Return the uses on each side of a table's most even comparison, or nothing if it has only one period.

    That is the cut through time that comes nearest to halving the uses, or else the largest group against the rest.
    """
    codes = np.asarray(period.codes)
    is_placed = codes >= 0
    sizes = np.bincount(codes[is_placed])
    if np.count_nonzero(sizes) < 2:
        return ()
    is_first = codes <= np.abs(sizes.cumsum() - sizes.sum() / 2).argmin() if is_ordered else codes == sizes.argmax()
    return is_placed & is_first, is_placed & ~is_first


def note_on_units(units: Units, counted: pd.Index) -> list[str]:
    """Return a sentence that says which unit was taken for the uses in the rows `counted`, unless they name none."""
    count = units.labels[counted].nunique()
    return [f"Intervals and tests count each {units.kind} once. The uses come from {count:,}."] if count else []


def is_of_copied_document(uses: pd.DataFrame) -> pd.Series:
    """Tell for each use whether its column `copy_of` names a document that the table has too."""
    return uses["copy_of"].isin(uses["document"].dropna().unique().tolist())


def copied_documents(documents: pd.Series, originals: pd.Series) -> pd.Series:
    """Return for each use the document of which its own is largely a copy, such as a second edition's first.

    `originals` has, for each use that repeats another, that one's document.
    """
    pairs = pd.DataFrame({"document": documents.astype(object), "original": originals.astype(object)}).dropna()
    shared = pairs[pairs["document"] != pairs["original"]].value_counts().reset_index()
    sizes = shared["document"].map(documents.value_counts())
    copies = shared[(shared["count"] >= _COPIED_USES) & (shared["count"] >= _COPIED_SHARE * sizes)]
    original_of: dict[str, str] = {}
    for document, original in zip(copies["document"], copies["original"], strict=True):
        # Two editions may each seem to copy the other.
        if original_of.get(original) != document:
            original_of.setdefault(document, original)
    return documents.map(original_of).astype("category")


def _works(uses: pd.DataFrame, documents: pd.Series, may_divide: bool) -> pd.Series:
    """Name each use's work. Documents are one work if they share a column `work`, or their author, title and year.

    Only with `may_divide` can a document hold several works.
    """
    works = pd.Series(None, uses.index, dtype=object) if may_divide else documents
    if "title" in uses and uses["title"].notna().any():
        works = _coarsened(works, _titles(uses))
    if "work" in uses and uses["work"].notna().any():
        works = _coarsened(works, uses["work"].astype(object).where(_are_known(uses["work"])))
    works = works.combine_first(documents).astype(object)
    if "copy_of" in uses and uses["copy_of"].notna().any():
        of_document = works.groupby(documents).first()
        works = uses["copy_of"].astype(object).map(of_document).combine_first(works).astype(object)
    return works


def _titles(uses: pd.DataFrame) -> pd.Series:
    """Name each use's title, with a number if another author or year has the same one."""
    keys = [name for name in ("title", "author", "year") if name in uses]
    number = uses.groupby(keys, observed=True, dropna=False, sort=False).ngroup()
    titles = uses["title"].astype(object).where(_are_known(uses["title"])).groupby(number).first().dropna()
    turns = titles.groupby(titles).cumcount()
    names = {key: f"{title} ({turns[key] + 1})" if turns[key] else title for key, title in titles.items()}
    return number.map(names).astype(object)


def _are_known(names: pd.Series) -> pd.Series:
    """Tell for each cell whether it names a work, and is not empty or a word such as Untitled."""
    return names.isin([name for name in names.dropna().unique() if is_known(name)])


def _coarsened(works: pd.Series, labels: pd.Series) -> pd.Series:
    """Join the works that share a label, and name by its label a use that has no work.

    Labels that outnumber the works are finer than those, as where the column `document` holds authors. They join
    none, since two authors may each have written Letters.
    """
    has_both = works.notna() & labels.notna()
    if labels[has_both].nunique() <= works[has_both].nunique():
        works = works.map(labels.groupby(works).first()).astype(object).combine_first(works)
    return works.combine_first(labels).astype(object)
