"""Reads a sense-tagged corpus with one token a row."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.data.labels.given_split import read_parts
from senseshift.data.labels.reading import Reading
from senseshift.data.labels.selection import UNLABELLED, requested
from senseshift.data.labels.spans import Span, join_tokens
from senseshift.data.readers.use_cells import split_of, year_of
from senseshift.data.tabular.odd_rows import OddRows, RowError
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import Usage, WsdDataset
from senseshift.errors import InputError

_COLUMNS = Columns(
    {
        "surface": ["surface", "token", "form"],
        **{name: [name] for name in ("lemma", "sense", "document", "boundary", "sentence", "year", "split")},
    },
    ["surface", "lemma", "sense"],
)
# Whether a value of the column `boundary` starts a sentence.
_STARTS = {**dict.fromkeys(("b", "1", "true"), True), **dict.fromkeys(("i", "0", "false", ""), False)}
# What CoNLL-style files put in an empty cell.
_NO_SENSE = ("", "_")


def read_tokens(
    path: Path,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    test: Path | None = None,
    dev: Path | None = None,
) -> WsdDataset:
    """Read a table of tokens, and any further tables that hold its dev and test parts.

    Each token that has a sense becomes a use, in the sentence that the tokens around it make.

    Args:
        path: The table, with one token a row.
        words: The lemmas to keep. By default, all are kept.
        min_examples: Words with fewer labelled uses are left out.
        columns: The table's own header for any column. None ignores an optional column.
        sheet: The sheet to read, if an xlsx workbook has several such tables.
        encoding: The encoding of a text file.
        test: A table of test examples. `path` is then the training part.
        dev: A table of dev examples.
    """
    reading = Reading()
    unlabelled: Counter[str] = Counter()
    headers = _COLUMNS.renamed(columns)

    def read(file: Path) -> Iterator[Usage]:
        odd = OddRows(file)
        yield from _usages(read_rows(file, headers, encoding, sheet, odd=odd), unlabelled, odd)
        reading.add_odd_rows(odd)

    usages, files = read_parts(read, path, dev, test)
    # Words that never have a sense are context, not lost examples.
    targets = requested(words) or {usage.lemma for usage in usages}
    reading.dropped[UNLABELLED] += sum(unlabelled[word] for word in targets)
    return reading.dataset(usages, files, words, min_examples)


def _usages(table: Iterable[Row], unlabelled: Counter[str], odd: OddRows) -> Iterator[Usage]:
    """Yield the tokens that have a sense, and count the others in `unlabelled`."""
    tokens_before = 0
    usable = 0
    for rows in _sentences(table):
        spans = join_tokens([row["surface"] for row in rows])
        starts = tuple(span.start for span in spans)
        for number, (row, span) in enumerate(zip(rows, spans, strict=True), tokens_before + 1):
            if row["sense"] in _NO_SENSE:
                unlabelled[row["lemma"]] += 1
                continue
            try:
                yield _usage(str(number), row, span, starts)
                usable += 1
            except RowError as fault:
                odd.leave_out(fault)
        tokens_before += len(rows)
    # Tokens without a sense are not checked, so they say nothing of whether the table is sound.
    replace(odd, rows=usable + len(odd.left_out)).check()


def _usage(name: str, row: Row, span: Span, token_starts: tuple[int, ...]) -> Usage:
    if not row["lemma"] or not span.word:
        raise row.error("a token with a sense needs a surface form and a lemma. Fill them in.")
    source = row["document"] or None, year_of(row), split_of(row)
    return Usage(name, row["lemma"], *span, (row["sense"],), *source, token_starts=token_starts)


def _sentences(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Group rows into sentences, which start at a boundary mark and wherever `sentence` or `document` changes."""
    sentence: list[Row] = []
    last = None
    for row in rows:
        if "boundary" not in row.cells and "sentence" not in row.cells:
            raise InputError(
                f"{row.path} needs a column boundary (B at a sentence's start) or sentence (its number). "
                "Name another header with dataset.columns.boundary=... or dataset.columns.sentence=..."
            )
        starts = _STARTS.get(row["boundary"].lower())
        if starts is None:
            raise row.error(
                f"boundary is {row['boundary'][:40]!r}. Use B at a sentence's start and I elsewhere, "
                "or name a column of sentence numbers with dataset.columns.sentence=..."
            )
        for column in ("document", "sentence"):
            if sentence and not starts and sentence[-1][column] and not row[column]:
                raise row.error(f"the {column} is empty. Fill it in on every row.")
        place = row["document"], row["sentence"]
        if sentence and (starts or place != last):
            yield sentence
            sentence = []
        sentence.append(row)
        last = place
    if sentence:
        yield sentence
