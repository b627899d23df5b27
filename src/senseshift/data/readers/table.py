"""Reads tables with one use a row, from CSV, TSV, JSON Lines, Parquet or xlsx."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import PositiveInt

from senseshift.data.groups import Where, cells_of, group_rows
from senseshift.data.labels.annotations import REASONS
from senseshift.data.labels.given_split import read_parts
from senseshift.data.labels.reading import Reading
from senseshift.data.readers.use_cells import check_spans, table_columns, usage_of
from senseshift.data.readers.use_rows import UseRows
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import Usage, WsdDataset
from senseshift.data.units import Units
from senseshift.data.use_units import units_of
from senseshift.data.uses import frame_of

#: A function that reads further fields of a `Usage` from its row, and returns them by name.
MoreFields = Callable[[Row], Mapping[str, Any]]
#: The metadata that `UseRows` may have changed or added.
_SETTLED = ("drawn", "copy_of")


def read_table(
    path: Path,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    test: Path | None = None,
    dev: Path | None = None,
    where: Where = None,
    by: str | None = None,
    unit: str = "auto",
) -> WsdDataset:
    """Read a table of labelled uses, and any further tables that hold its dev and test parts.

    Args:
        path: The table, with one use a row. The columns that senseshift does not know become each use's metadata.
        words: The lemmas to keep. By default, all are kept.
        min_examples: Words with fewer labelled uses are left out.
        columns: The table's own header for any column. None ignores an optional column.
        sheet: The sheet to read, if an xlsx workbook has several such tables.
        encoding: The encoding of a text file.
        test: A table of test examples. `path` is then the training part.
        dev: A table of dev examples.
        where: The value, or the list of values, that a row must have in each of some columns.
        by: A column for each of whose values the accuracy is also given.
        unit: What hangs together: "work", a column such as "author", or "auto" for the authors if they are enough.
            With "sentence", the tests count sentences even where the table names documents.
    """
    reading = Reading()
    headers = table_columns(columns, ("lemma", "sense"))

    def read(file: Path) -> list[Usage]:
        return labelled_usages(UseRows.read(file, headers, sheet, encoding, where), reading)

    usages, files = read_parts(read, path, dev, test)
    lacking = sum(usage.document is None for usage in usages)
    if 0 < lacking < len(usages):
        reading.notes.append(
            f"{lacking} of {len(usages)} rows have no document. A merged cell fills only its first row."
        )
    return _with_units_and_groups(reading.dataset(usages, files, words, min_examples), unit, by)


def _with_units_and_groups(dataset: WsdDataset, unit: str, by: str | None) -> WsdDataset:
    """Write each use's unit into its metadata, and its group under the name of the column `by`."""
    table = frame_of(dataset.usages)
    units = Units(pd.Series(None, table.index, dtype=object), unit) if unit == "sentence" else units_of(table, unit)
    cells = {"unit": units.labels}
    if by:
        column = str(cells_of(table, by, "dataset.by").name)
        cells[column] = pd.Series(group_rows(table, by))
        dataset = replace(dataset, by=column)
    usages = tuple(with_metadata(dataset.usages, pd.DataFrame(cells)))
    return replace(dataset, usages=usages, unit=units.kind if units.labels.notna().any() else None)


def with_metadata(usages: Iterable[Usage], cells: pd.DataFrame) -> Iterator[Usage]:
    """Yield each use with its row of `cells` in its metadata. A missing value takes that column out."""
    rows = cells.astype(object).where(cells.notna(), None).to_numpy().tolist()
    names = list(cells)
    for usage, row in zip(usages, rows, strict=True):
        metadata = {**usage.metadata, **dict(zip(names, row, strict=True))}
        metadata = {name: cell for name, cell in metadata.items() if cell is not None}
        yield usage if metadata == usage.metadata else replace(usage, metadata=metadata)


def labelled_usages(
    rows: UseRows, reading: Reading, more: MoreFields | None = None, finds_forms: bool = False
) -> list[Usage]:
    """Return a table's uses, but not those that annotators read and left without a sense, and count the rest.

    `more` and `finds_forms` are as in `usages_in`.
    """
    usages = usages_in(rows, more, finds_forms)
    uses = rows.uses.loc[list(usages)]
    path = rows.table.path
    reading.add_odd_rows(rows.table.odd)
    reading.notes += [*rows.notes, *check_spans(path, list(usages.values()))]
    reading.dropped.update(uses["status"].dropna().astype(object).map(REASONS))
    if unchecked := int(uses["run"].notna().sum()):
        reading.unchecked += unchecked
        reading.notes.append(
            f"{unchecked:,} senses in {path.name} were predicted or induced, so accuracy is agreement with a "
            "program. Empty the column run where you have checked them."
        )
    return [usages[number] for number in uses.index[uses["status"].isna()]]


def usages_in(rows: UseRows, more: MoreFields | None = None, finds_forms: bool = False) -> dict[int, Usage]:
    """Return the uses whose rows can be read, by the number of the row. The others are counted as odd.

    `more` reads further fields of a use from its row. With `finds_forms`, a row whose offsets are empty has as its
    target the word that is closest to its lemma.
    """
    odd = rows.table.odd
    line_of_id: dict[object, int] = {}

    def read(numbered: tuple[int, Row]) -> tuple[int, Usage]:
        number, row = numbered
        _require_new_id(row, row["id"], line_of_id)
        return number, usage_of(row, number, odd, finds_forms, **(more(row) if more else {}))

    usages = dict(odd.sound(rows.rows(), read))
    settled = with_metadata(usages.values(), rows.uses.loc[list(usages), list(_SETTLED)])
    return dict(zip(usages, settled, strict=True))


def read_usages(
    path: Path,
    columns: Mapping[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    odd: OddRows | None = None,
) -> Iterator[Usage]:
    """Stream every row, labelled or not. An odd row is refused, unless there is `odd` to count it."""
    return (usage for usage, _ in usages_and_rows(path, table_columns(columns, ("lemma",)), sheet, encoding, odd))


def usages_and_rows(
    path: Path, headers: Columns, sheet: str | None, encoding: str, odd: OddRows | None
) -> Iterator[tuple[Usage, Row]]:
    """Stream every row as it stands, after its use. An id may occur once for each annotator."""
    line_of_id: dict[object, int] = {}
    counted = odd or OddRows(path)

    def read(numbered: tuple[int, Row]) -> tuple[Usage, Row]:
        number, row = numbered
        _require_new_id(row, (row["id"], row["annotator"]), line_of_id)
        return usage_of(row, number, counted), row

    rows = enumerate(read_rows(path, headers, encoding, sheet, odd=odd))
    return odd.sound(rows, read) if odd else map(read, rows)


def _require_new_id(row: Row, key: object, line_of_id: dict[object, int]) -> None:
    """Record the line of a row's id under `key`, and refuse the row if an earlier one had that key."""
    if row["id"] and line_of_id.setdefault(key, row.line) != row.line:
        raise row.error(
            f"id {row['id']} was already used on line {line_of_id[key]}. "
            "Make the ids unique, or set dataset.columns.id=null to number the rows."
        )
