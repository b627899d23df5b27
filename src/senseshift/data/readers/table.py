"""Reads tables with one use a row, from CSV, TSV, JSON Lines, Parquet or xlsx."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from senseshift.data.labels import spans
from senseshift.data.labels.given_split import read_parts
from senseshift.data.labels.origin import UNCHECKED_NOTE, origin_of
from senseshift.data.labels.selection import unreadable, wsd_dataset
from senseshift.data.labels.senses import checked_labels
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import Usage, WsdDataset
from senseshift.data.years import is_no_date, parse_year
from senseshift.errors import InputError

_COLUMNS = ("lemma", "sense", "text", "start", "end", "left", "target", "right", "document", "year", "split", "id")
# As Sketch Engine, AntConc and CQPweb head their concordances.
_ALIASES = {
    "left": ["left context", "context before"],
    "target": ["kwic", "query item", "hit"],
    "right": ["right context", "context after"],
    "start": ["indices target token", "indexes target token"],
}
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# A target that is written in parts has several spans, as in 0:4;13:15.
BOTH_OFFSETS = re.compile(r"(\d{1,9}):(\d{1,9})((?: ?[;,] ?\d{1,9}:\d{1,9})*)")
# A spreadsheet may add .0, but 1.000 may be a thousand.
_OFFSET = re.compile(r"(-?\d{1,9})(?:[.,]00?)?")
#: A function that reads further fields of a `Usage` from its row, and returns them by name.
MoreFields = Callable[[Row], Mapping[str, Any]]


def read_table(
    path: Path,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    test: Path | None = None,
    dev: Path | None = None,
) -> WsdDataset:
    """Read a table of labelled uses, and any further tables that hold its dev and test parts.

    Args:
        path: The table, with one use a row.
        words: The lemmas to keep. By default, all are kept.
        min_examples: Words with fewer labelled uses are left out.
        columns: The table's own header for any column. None ignores an optional column.
        sheet: The sheet to read, if an xlsx workbook has several such tables.
        encoding: The encoding of a text file.
        test: A table of test examples. `path` is then the training part.
        dev: A table of dev examples.
    """
    notes: list[str] = []
    headers = table_columns(columns, ("lemma", "sense"))
    tables: list[OddRows] = []

    def read(file: Path) -> list[Usage]:
        tables.append(OddRows(file))
        return labelled_usages(tables[-1], headers, sheet, encoding, notes)

    usages, files = read_parts(read, path, dev, test)
    lacking = sum(usage.document is None for usage in usages)
    if 0 < lacking < len(usages):
        notes.append(f"{lacking} of {len(usages)} rows have no document. A merged cell fills only its first row.")
    dataset = wsd_dataset(path.name, usages, words, min_examples, files, unreadable(tables), notes)
    notes = [*dataset.notes, *checked_labels(path.name, dataset.usages)]
    return replace(dataset, notes=tuple(notes), needs_given_split=len(files) > 1)


def labelled_usages(
    odd: OddRows,
    headers: Columns,
    sheet: str | None,
    encoding: str,
    notes: list[str],
    more: MoreFields | None = None,
    finds_forms: bool = False,
) -> list[Usage]:
    """Return all uses in the table at `odd.path`, and add sentences on its doubtful rows to `notes`.

    Rows that cannot be read are counted in `odd`. `more` and `finds_forms` are as in `usages_and_rows`.
    """
    path = odd.path
    usages = []
    unchecked = 0
    for usage, row in usages_and_rows(path, headers, sheet, encoding, odd, more, finds_forms):
        usages.append(usage)
        unchecked += origin_of(row) is not None
    notes.extend([*odd.notes(), *check_spans(path, usages)])
    if unchecked:
        notes.append(
            f"{unchecked:,} senses in {path.name} were predicted or induced, so accuracy is agreement with a "
            f"program. {UNCHECKED_NOTE}"
        )
    return usages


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
    path: Path,
    headers: Columns,
    sheet: str | None,
    encoding: str,
    odd: OddRows | None,
    more: MoreFields | None = None,
    finds_forms: bool = False,
) -> Iterator[tuple[Usage, Row]]:
    """Stream each use with its row. Without an id column, its id is its place among the rows, from 1.

    `more` reads further fields of a use from its row. With `finds_forms`, a row whose offsets are empty has as its
    target the word that is closest to its lemma.
    """
    line_of_id: dict[str, int] = {}
    counted = odd or OddRows(path)

    def read(numbered: tuple[int, Row]) -> tuple[Usage, Row]:
        number, row = numbered
        lemma = row["lemma"]
        name = row["id"] if "id" in row.cells else str(number)
        if not (lemma and name):
            raise row.error(f"the {'id' if lemma else 'lemma'} is empty. Fill it in, or delete the row.")
        if "id" in row.cells and line_of_id.setdefault(name, row.line) != row.line:
            raise row.error(
                f"id {name} was already used on line {line_of_id[name]}. "
                "Make the ids unique, or set dataset.columns.id=null to number the rows."
            )
        others = more(row) if more else {}
        year = year_of(row)
        split = split_of(row)
        span = _span_by_form(row, counted) if finds_forms else None
        if span is None:
            span = span_of(row, counted)
        senses = (row["sense"],) if row["sense"] else ()
        return Usage(name, lemma, *span, senses, row["document"] or None, year, split, **others), row

    rows = enumerate(read_rows(path, headers, encoding, sheet, odd=odd), 1)
    return odd.sound(rows, read) if odd else map(read, rows)


def _span_by_form(row: Row, odd: OddRows) -> spans.Span | None:
    """Find the target of a row that leaves its offsets empty, as all of AXOLOTL-24's Russian rows do."""
    if "start" not in row.cells or row["start"] or row["end"] or row["target"]:
        return None
    exact = spans.occurrences(row["text"], row["lemma"], ignore_case=True)
    span = exact[0] if exact else spans.inflected_form(row["text"], row["lemma"])
    if span and len(exact) != 1:
        odd.remark(row.line, "have no offsets, so their target is the first word that comes closest to the lemma")
    return span


def table_columns(
    columns: Mapping[str, str | None] | None, required: Sequence[str], *more: str, **aliases: list[str]
) -> Columns:
    """Return the columns to read from a table of uses, under the headers that the user typed in `columns`.

    `required` names those that the table must have, `more` adds columns to the usual ones, and `aliases` gives further
    headers that a column may have.
    """
    aliases = _ALIASES | aliases
    headers = {column: [column, *aliases.get(column, ())] for column in (*_COLUMNS, "run", "probability", *more)}
    return Columns(headers, required).renamed(columns)


def span_of(row: Row, odd: OddRows) -> spans.Span:
    """Return the row's text with the place of its target, in whichever way the table gives that."""
    text = row["text"]
    target = row["target"]
    start = row["start"]
    end = row["end"]
    if not text:
        has_sides = row.cells.keys() >= {"left", "target", "right"}
        if has_sides and target:
            return spans.from_concordance(row.cells["left"], row.cells["target"], row.cells["right"])
        if "text" not in row.cells and not has_sides:
            raise InputError(
                f"{row.path} needs a column text, or columns left, target and right. "
                "Name other headers with dataset.columns.text=..."
            )
        raise row.error(f"the {'text' if 'text' in row.cells else 'target'} is empty. Fill it in, or delete the row.")
    word = target or row["lemma"]
    if start or end:
        span = spans.from_offsets(row, row.cells["text"], *offsets_of(row, start, end, odd), word)
        if target and span.word != target and span.word.casefold().split() != word.casefold().split():
            raise row.error(f"the offsets mark {span.word!r}, but the target is {word!r}. Count characters from 0.")
        return span
    # A target's form is first sought as it is written, and then, like a lemma, in any case.
    found = spans.occurrences(text, word, ignore_case=False) if target else []
    found = found or spans.occurrences(text, word, ignore_case=True)
    if len(found) == 1:
        return found[0]
    if target and row.cells.keys() >= {"left", "right"} and (row["left"] or row["right"]):
        return spans.from_concordance(row.cells["left"], row.cells["target"], row.cells["right"])
    if found:
        raise row.error(f"{word} is in the text {len(found)} times. Mark the right one with columns start and end.")
    raise row.error(f"{word} is not a word of the text. Give its form in a column target, or add start and end.")


def offsets_of(row: Row, start: str, end: str, odd: OddRows) -> tuple[int, int]:
    """Read two cells as offsets. `start` may hold both, or several spans, of which the first counts."""
    if start.isdecimal() and end.isdecimal() and len(start + end) <= 10:
        return int(start), int(end)
    both = None if end else BOTH_OFFSETS.fullmatch(start)
    if both and both[3]:
        odd.remark(row.line, "mark several spans, of which the first is the target")
    return (int(both[1]), int(both[2])) if both else (_offset(row, "start"), _offset(row, "end"))


def _offset(row: Row, column: str) -> int:
    if match := _OFFSET.fullmatch(row[column]):
        return int(match[1])
    raise row.error(f"{column} is {row[column][:40]!r}. Give both start and end as plain whole numbers.")


def year_of(row: Row) -> int | None:
    """Return the row's year, or None if it has none."""
    year = parse_year(cell) if (cell := row["year"]) else None
    if cell and year is None and not is_no_date(cell):
        raise row.error(f"no single year in {cell[:40]!r}. Write it as 1850 or -700, or set dataset.columns.year=null.")
    return year


def split_of(row: Row) -> str | None:
    """Return the row's part as "train", "dev" or "test", or None if it names none."""
    if (cell := row["split"]) and cell.lower() not in _SPLITS:
        raise row.error(f"split is {cell[:40]!r}. Use train, dev or test, or set dataset.columns.split=null.")
    return _SPLITS.get(cell.lower())


def check_spans(path: Path, usages: Sequence[Usage]) -> list[str]:
    """Return a note if some uses' offsets miss a word's edge, and refuse offsets that are counted otherwise."""
    check = spans.OffsetCheck()
    check.add(usages)
    return verdict_on_spans(path, check)


def verdict_on_spans(path: Path, check: spans.OffsetCheck) -> list[str]:
    """Return a note if the counted offsets miss some words' edges, and refuse them if they are miscounted."""
    if (use := check.example) is None:
        return []
    example = f"example {use.id} marks {use.text[use.start : use.end]!r}"
    if habit := check.miscounting():
        raise InputError(f"{path}: the offsets seem to {habit} ({example}). Count from 0, with the end past the word.")
    return (
        [f"{check.broken} of {check.uses} targets start or end off a word's edge; {example}."] if check.broken else []
    )
