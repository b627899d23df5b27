"""One example a row, in CSV, TSV, JSON Lines, Parquet or xlsx."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.data.labels import spans
from senseshift.data.labels.given_split import read_parts
from senseshift.data.labels.origin import origin_of
from senseshift.data.labels.selection import wsd_dataset
from senseshift.data.labels.senses import checked_labels
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import Usage, WsdDataset
from senseshift.data.years import parse_year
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
# A spreadsheet may add .0, but 1.000 may be a thousand.
_BOTH_OFFSETS = re.compile(r"(\d{1,9}):(\d{1,9})")
_OFFSET = re.compile(r"(-?\d{1,9})(?:[.,]00?)?")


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
    notes: list[str] = []

    def read(file: Path) -> list[Usage]:
        rows = list(_usages_and_origins(file, columns, sheet, encoding, ("lemma", "sense")))
        usages = [usage for usage, _ in rows]
        notes.extend(check_spans(file, usages))
        if unchecked := sum(origin is not None for _, origin in rows):
            notes.append(
                f"{unchecked:,} senses in {file.name} were predicted or induced, so accuracy is agreement with a "
                "program. Empty the column run where you have checked them."
            )
        return usages

    usages, files = read_parts(read, path, dev, test)
    if 0 < (lacking := sum(usage.document is None for usage in usages)) < len(usages):
        notes.append(f"{lacking} of {len(usages)} rows have no document. A merged cell fills only its first row.")
    dataset = wsd_dataset(path.name, usages, words, min_examples, files, notes=notes)
    notes = [*dataset.notes, *checked_labels(path.name, dataset.usages)]
    return replace(dataset, notes=tuple(notes), needs_given_split=len(files) > 1)


def read_usages(
    path: Path, columns: Mapping[str, str | None] | None = None, sheet: str | None = None, encoding: str = "utf-8"
) -> Iterator[Usage]:
    """Stream every row, labelled or not. Without an id column, a usage's id is its place among the rows, from 1."""
    return (usage for usage, _ in _usages_and_origins(path, columns, sheet, encoding, ("lemma",)))


def _usages_and_origins(
    path: Path, columns: Mapping[str, str | None] | None, sheet: str | None, encoding: str, required: Sequence[str]
) -> Iterator[tuple[Usage, str | None]]:
    headers = table_columns(columns, required)
    lines: dict[str, int] = {}
    for number, row in enumerate(read_rows(path, headers, encoding, sheet), 1):
        for column in ("lemma", "id"):
            if column in row.cells and not row[column]:
                raise row.error(f"the {column} is empty. Fill it in, or delete the row.")
        if "id" in row.cells and lines.setdefault(row["id"], row.line) != row.line:
            raise row.error(
                f"id {row['id']} was already used on line {lines[row['id']]}. "
                "Make the ids unique, or set dataset.columns.id=null to number the rows."
            )
        text, start, end = span_of(row)
        senses = (row["sense"],) if row["sense"] else ()
        document = row["document"] or None
        name = row["id"] or str(number)
        yield Usage(name, row["lemma"], text, start, end, senses, document, year_of(row), split_of(row)), origin_of(row)


def table_columns(columns: Mapping[str, str | None] | None, required: Sequence[str], *more: str) -> Columns:
    headers = {column: [column, *_ALIASES.get(column, ())] for column in (*_COLUMNS, "run", "probability", *more)}
    return Columns(headers, required).renamed(columns)


def span_of(row: Row) -> spans.Span:
    is_concordance = bool(row["target"]) and row.cells.keys() >= {"left", "right"}
    if is_concordance and not row["text"]:
        return spans.from_concordance(row.cells["left"], row.cells["target"], row.cells["right"])
    if "text" not in row.cells and not row.cells.keys() >= {"left", "target", "right"}:
        raise InputError(
            f"{row.path} needs a column text, or columns left, target and right. "
            "Name other headers with dataset.columns.text=..."
        )
    if not row["text"]:
        raise row.error(f"the {'text' if 'text' in row.cells else 'target'} is empty. Fill it in, or delete the row.")
    word = row["target"] or row["lemma"]
    if row["start"] or row["end"]:
        span = spans.from_offsets(row, row.cells["text"], *_offsets(row), word)
        if row["target"] and span.word.casefold().split() != word.casefold().split():
            raise row.error(f"the offsets mark {span.word!r}, but the target is {word!r}. Count characters from 0.")
        return span
    text = row["text"]
    found = (row["target"] and spans.occurrences(text, word, False)) or spans.occurrences(text, word, True)
    if len(found) == 1:
        return found[0]
    if is_concordance and (row["left"] or row["right"]):
        return spans.from_concordance(row.cells["left"], row.cells["target"], row.cells["right"])
    if found:
        raise row.error(f"{word} is in the text {len(found)} times. Mark the right one with columns start and end.")
    raise row.error(f"{word} is not a word of the text. Give its form in a column target, or add start and end.")


def _offsets(row: Row) -> tuple[int, int]:
    both = None if row["end"] else _BOTH_OFFSETS.fullmatch(row["start"])
    return (int(both[1]), int(both[2])) if both else (_offset(row, "start"), _offset(row, "end"))


def _offset(row: Row, column: str) -> int:
    if match := _OFFSET.fullmatch(row[column]):
        return int(match[1])
    raise row.error(f"{column} is {row[column][:40]!r}. Give both start and end as plain whole numbers.")


def year_of(row: Row) -> int | None:
    year = parse_year(row["year"]) if row["year"] else None
    if row["year"] and year is None:
        raise row.error(
            f"no single year in {row['year'][:40]!r}. Write it as 1850 or -700, or set dataset.columns.year=null."
        )
    return year


def split_of(row: Row) -> str | None:
    if row["split"] and row["split"].lower() not in _SPLITS:
        raise row.error(f"split is {row['split'][:40]!r}. Use train, dev or test, or set dataset.columns.split=null.")
    return _SPLITS.get(row["split"].lower())


def check_spans(path: Path, usages: Sequence[Usage]) -> list[str]:
    """Notes on doubtful offsets. Raises if they follow another convention."""
    broken = spans.broken_spans(usages)
    if habit := spans.miscounting(usages):
        example = _marked((broken or usages)[0])
        raise InputError(f"{path}: the offsets seem to {habit} ({example}). Count from 0, with the end past the word.")
    if not broken:
        return []
    return [f"{len(broken)} of {len(usages)} targets start or end off a word's edge; {_marked(broken[0])}."]


def _marked(usage: Usage) -> str:
    return f"example {usage.id} marks {usage.text[usage.start : usage.end]!r}"
