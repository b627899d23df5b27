"""The first step in reading a table of uses for any task: which of its rows count, and what each of them says."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.data.groups import Where, conditions_of, notes_on_groups, select_rows
from senseshift.data.labels.annotations import PICKED, note_on_statuses, one_row_a_use
from senseshift.data.labels.origin import origin_of
from senseshift.data.readers.use_cells import lemma_of, year_of
from senseshift.data.tabular.rows import Columns, Row
from senseshift.data.tabular.whole import WholeTable
from senseshift.data.use_units import copied_documents, is_of_copied_document

#: The columns that together say which word of which text a row is about.
_PLACE = ("lemma", "text", "start", "left", "target", "right")
#: The descriptive columns that are always needed.
_MEANINGFUL = ("annotator", "drawn", "status", "author", "title", "work", "copy_of")
#: Two writers may hit on a shorter text by themselves.
_LEAST_COPIED_CHARACTERS = 40


@dataclass(frozen=True)
class UseRows:
    """A table's selected uses, each once, however many annotators labelled it."""

    table: WholeTable
    #: A row for each use, under the number of its row in the table. The columns are categorical: `lemma`, `sense`,
    #: `run`, `document`, `year`, `period`, `drawn`, `status`, and the table's metadata.
    uses: pd.DataFrame
    #: Whether each use repeats an earlier one, as in a second edition or a row that was pasted twice.
    is_copy: pd.Series
    #: Sentences for the user about what was selected and what has no sense.
    notes: tuple[str, ...]

    @classmethod
    def read(
        cls, path: Path, columns: Columns, sheet: str | None, encoding: str, where: Where = None, is_asked: bool = False
    ) -> "UseRows":
        """Read a table of uses, and keep those that `where` selects.

        With `where` or `is_asked`, `uses` has every descriptive column. Otherwise it has only those that mean
        something to senseshift, since a column such as `line` takes long to read.
        """
        conditions = conditions_of(where)
        table = WholeTable.read(path, columns, encoding, sheet)
        uses = _columns_of(table, is_asked or bool(conditions))
        table.odd.check()
        uses = uses[~np.isin(table.lines, table.odd.left_out)]
        is_selected = select_rows(uses, conditions)
        notes = notes_on_groups(is_selected, conditions, None, "rows")
        if conditions:
            uses = uses[is_selected].apply(lambda column: column.cat.remove_unused_categories())

        uses = one_row_a_use(uses, _use_numbers(table, uses))
        notes += note_on_statuses(uses["status"])

        originals = _originals(table, uses)
        is_repeated = originals != uses.index
        is_copy = is_of_copied_document(uses)
        if uses["copy_of"].isna().all():
            repeated = uses["document"][originals].set_axis(uses.index).where(is_repeated)
            uses = uses.assign(copy_of=copied_documents(uses["document"], repeated))
        # A formula that unrelated documents share is a use in each, or its sense would seem to fade after the first.
        source = uses.groupby(["document", "year"], observed=True, dropna=False).ngroup()
        is_copy |= is_repeated & (uses["copy_of"].notna() | (source[originals].to_numpy() == source))
        return cls(table, uses, is_copy, tuple(notes))

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Yield the table's row of each use, after its number."""
        return self.table.rows(self.uses.index)


def note_on_copies(is_copy: pd.Series) -> list[str]:
    """Return a sentence that counts the uses which are left out as copies, if there are any."""
    if not is_copy.any():
        return []
    return [f"{is_copy.sum():,} of {len(is_copy):,} uses are copies of others, and are left out."]


def _columns_of(table: WholeTable, with_all_metadata: bool) -> pd.DataFrame:
    """Read the columns by which uses are counted, selected and grouped."""
    uses = pd.DataFrame({name: table.column(name) for name in ("sense", "document")})
    uses["lemma"] = table.each(lemma_of, "lemma")
    uses["year"] = table.each(year_of, "year")
    uses["run"] = table.each(origin_of, "sense", "run" if "run" in table.cells else "probability")
    further = ("split", *table.described_by) if with_all_metadata else ()
    others = {name: table.column(name) for name in dict.fromkeys(("period", *_MEANINGFUL, *further))}
    return pd.concat([uses, pd.DataFrame(others)], axis=1)


def _use_numbers(table: WholeTable, uses: pd.DataFrame) -> pd.Series:
    """Return a number for each row, which it shares with other annotators' rows for the same use."""
    if uses["annotator"].isna().all() or table.cells.keys().isdisjoint(["id", "text", "target"]):
        return uses.index.to_series()
    keys = pd.Series([_key_of_use(row) for _, row in table.rows(uses.index)], dtype=object)
    return pd.Series(pd.factorize(keys)[0], uses.index)


def _key_of_use(row: Row) -> tuple[str, ...]:
    """Return what tells a row's use from others. Two annotators' programs may have saved its text differently."""
    text = unicodedata.normalize("NFKC", row["text"] or row["left"] + row["target"] + row["right"])
    letters = "".join(filter(str.isalnum, text.casefold()))
    return row["lemma"], row["document"], letters, row["id"] or row["start"] or row["left"]


def _originals(table: WholeTable, uses: pd.DataFrame) -> pd.Series:
    """Return for each use the row of the one that counts for all with its text. That is itself unless it is a copy.

    The earliest counts, of those that were not picked and have a sense, if there are any.
    """
    originals = uses.index.to_series()
    place = pd.Series(table.kinds(*_PLACE))[uses.index]
    repeated = uses[place.duplicated(keep=False)]
    firsts = place[repeated.index].drop_duplicates()
    texts = table.rows(firsts.index, ["text"] if "text" in table.cells else ["left", "right"])
    long = [number for number, row in texts if sum(map(len, row.cells.values())) >= _LEAST_COPIED_CHARACTERS]
    repeated = repeated[place[repeated.index].isin(firsts[long])]
    ranks = {
        "is_picked": repeated["drawn"] == PICKED,
        "lacks_sense": repeated["sense"].isna(),
        "year": repeated["year"].astype(float),
    }
    order = pd.DataFrame(ranks).sort_values(list(ranks)).index
    originals[order] = order.to_series().groupby(place[order]).transform("first")
    return originals
