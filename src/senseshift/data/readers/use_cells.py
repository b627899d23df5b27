"""The columns of a table of uses, and how the cells of one row become a use."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from senseshift.data.labels import spans
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row
from senseshift.data.types import Usage
from senseshift.data.years import is_no_date, parse_year
from senseshift.errors import InputError

_COLUMNS = ("lemma", "sense", "text", "start", "end", "left", "target", "right", "document", "year", "split", "id")
#: The columns that `span_of` reads.
SPAN_COLUMNS = ("lemma", "text", "start", "end", "left", "target", "right")
#: These only describe a use, like any further column, but are known under other spellings and can be renamed.
_DESCRIPTIVE = ("author", "title", "work", "line", "annotator", "drawn", "status")
# As Sketch Engine, AntConc and CQPweb head their concordances.
_ALIASES = {
    "left": ["left context", "context before"],
    "target": ["kwic", "query item", "hit"],
    "right": ["right context", "context after"],
    "start": ["indices target token", "indexes target token"],
    "author": ["author name"],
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
_LINE = re.compile(r"(\d{1,9}|\d{1,3}(?:[, ]\d{3}){1,2})(?:\.0)?")


def table_columns(
    columns: Mapping[str, str | None] | None, required: Sequence[str], *more: str, **aliases: list[str]
) -> Columns:
    """Return the columns to read from a table of uses, under the headers that the user typed in `columns`.

    `required` names those that the table must have, `more` adds columns to the usual ones, and `aliases` gives further
    headers that a column may have.
    """
    aliases = _ALIASES | aliases
    names = (*_COLUMNS, "run", "probability", *more, *_DESCRIPTIVE)
    headers = {column: [column, *aliases.get(column, ())] for column in names}
    return Columns(headers, required, descriptive=_DESCRIPTIVE).renamed(columns)


def usage_of(row: Row, number: int, odd: OddRows, finds_forms: bool = False, **others: Any) -> Usage:
    """Read a row as a use, whose metadata are the row's descriptive cells.

    Args:
        row: The row.
        number: Its place among the table's rows, from 0. Without a column `id`, it gives the use's id, from 1.
        odd: Gets the remarks on the row.
        finds_forms: Whether a row with empty offsets has as its target the word that is closest to its lemma.
        **others: Further fields of the use.
    """
    lemma = lemma_of(row)
    name = row["id"] if "id" in row.cells else str(number + 1)
    if not name:
        raise row.error("the id is empty. Fill it in, or delete the row.")
    year = year_of(row)
    split = split_of(row)
    span = _span_by_form(row, odd) if finds_forms else None
    if span is None:
        span = span_of(row, odd)
    senses = (row["sense"],) if row["sense"] else ()
    document = row["document"] or None
    fields = source_of(row) | others
    return Usage(name, lemma, span.text, span.start, span.end, senses, document, year, split, **fields)


def source_of(row: Row) -> dict[str, Any]:
    """Return the fields `line` and `metadata` of a row's use. A line such as 12a, which is no number, is metadata."""
    metadata = row.metadata
    line = _LINE.fullmatch(metadata.get("line", ""))
    if not line:
        return {"metadata": metadata}
    del metadata["line"]
    return {"line": int(re.sub("[, ]", "", line[1])), "metadata": metadata}


def lemma_of(row: Row) -> str:
    """Return the row's lemma, and refuse a row that has none."""
    if not row["lemma"]:
        raise row.error("the lemma is empty. Fill it in, or delete the row.")
    return row["lemma"]


def _span_by_form(row: Row, odd: OddRows) -> spans.Span | None:
    """Find the target of a row that leaves its offsets empty, as all of AXOLOTL-24's Russian rows do."""
    if "start" not in row.cells or row["start"] or row["end"] or row["target"]:
        return None
    exact = spans.occurrences(row["text"], row["lemma"], ignore_case=True)
    span = exact[0] if exact else spans.inflected_form(row["text"], row["lemma"])
    if span and len(exact) != 1:
        odd.remark(row.line, "have no offsets, so their target is the first word that comes closest to the lemma")
    return span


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
