"""Reads dated uses of words with their senses, for a timeline. Only a model needs their text."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.groups import Where, cells_of
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.io.text import nfc
from senseshift.data.labels.selection import requested, require_words, wsd_dataset
from senseshift.data.labels.senses import checked_names
from senseshift.data.labels.spans import OffsetCheck
from senseshift.data.readers.pseudowords import read_sotu_pseudowords, speech_of
from senseshift.data.readers.use_cells import (
    SPAN_COLUMNS,
    source_of,
    span_of,
    table_columns,
    usage_of,
    verdict_on_spans,
)
from senseshift.data.readers.use_rows import UseRows, note_on_copies
from senseshift.data.readers.wug import ADDRESSES, read_wug
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.tabular.whole import WholeTable
from senseshift.data.types import Usage, UsageSample, WsdDataset, use_digest
from senseshift.data.uses import UseTable
from senseshift.errors import InputError

#: In this order, they make a table's digest.
_COUNTED = ["sense", "document", "lemma", "year", "run", "period"]
_USES_AT_ONCE = 256
_CLUSTERS = Columns({"identifier": ["identifier"], "cluster": ["cluster"]}, ["identifier", "cluster"])
#: DWUG's cluster for the uses that its annotators could not judge.
_NOISE = "-1"
_DOCUMENT = re.compile(r"(.+)-\d+-\d+")


def read_dated_uses(
    path: Path,
    words: list[str] | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    where: Where = None,
    by: str | None = None,
    unit: str = "auto",
) -> UseTable:
    """Read a table with one use a row, for a timeline.

    Args:
        path: The table. The columns that senseshift does not know become each use's metadata.
        words: The lemmas to keep. By default, all are kept.
        columns: The table's own header for any column. None ignores an optional column.
        sheet: The sheet to read, if an xlsx workbook has several such tables.
        encoding: The encoding of a text file.
        where: The value, or the list of values, that a row must have in each of some columns.
        by: A column whose values are compared in place of periods.
        unit: What the tests count: "work", a column such as "author", or "auto" for the authors if they are enough.
    """
    headers = table_columns(columns, ["lemma"], "period")
    rows = UseRows.read(path, headers, sheet, encoding, where, is_asked=bool(by) or unit != "auto")
    table = rows.table
    if not by and table.cells.keys().isdisjoint(["year", "period"]):
        raise InputError(
            f"{path} has no column year, only: {', '.join(table.cells)[:200]}. Name the right header with "
            "dataset.columns.year=..., or compare the values of a column with dataset.by."
        )
    uses = rows.uses[rows.uses["status"].isna()]
    if wanted := requested(words):
        require_words(path.name, wanted, uses["lemma"].unique())
        uses = uses[uses["lemma"].isin(wanted)]
    is_copy = rows.is_copy[uses.index]
    senses = uses[["lemma", "sense"]].drop_duplicates().dropna().itertuples(index=False, name=None)
    doubts = checked_names(path.name, set(uses["lemma"].unique()), set(senses))
    return UseTable(
        path.name,
        uses[_COUNTED],
        with_text=partial(_with_text, table),
        digests=partial(_digests, table),
        quote=partial(_quoted, table),
        files=(path,),
        notes=(*table.odd.notes(), *rows.notes, *note_on_copies(is_copy), *doubts),
        metadata=uses.drop(columns=_COUNTED),
        copies=uses.index[is_copy],
        by=str(cells_of(uses, by, "dataset.by").name) if by else None,
        unit=unit,
    )


def _quoted(table: WholeTable, numbers: Collection[int]) -> dict[int, Usage]:
    """Return the uses in some rows, by row."""
    odd = OddRows(table.path)
    quoted = {}
    for number, row in table.rows(numbers):
        try:
            text, start, end = span_of(row, odd)
        except InputError:
            # Counting senses needs no marked target, so such a text is quoted without one.
            text = row["text"]
            start = end = 0
        quoted[number] = Usage(row["id"], row["lemma"], text, start, end, **source_of(row))
    return quoted


def _with_text(table: WholeTable, numbers: Collection[int]) -> Iterator[tuple[int, Usage]]:
    """Stream the uses in some rows, each after its row. Miscounted offsets are refused at the end."""
    odd = OddRows(table.path, rows=len(numbers))

    def read(numbered: tuple[int, Row]) -> tuple[int, Usage]:
        number, row = numbered
        return number, usage_of(row, number, odd)

    found = odd.sound(table.rows(numbers), read)
    offsets = OffsetCheck()
    while part := list(islice(found, _USES_AT_ONCE)):
        offsets.add([use for _, use in part])
        yield from part
    verdict_on_spans(table.path, offsets)


def _digests(table: WholeTable, numbers: Collection[int]) -> Iterator[tuple[int, str]]:
    """Stream the digests of the uses that `_with_text` would make of some rows, in half its time."""
    odd = OddRows(table.path, rows=len(numbers))

    def read(numbered: tuple[int, Row]) -> tuple[int, str]:
        number, row = numbered
        return number, use_digest(row["lemma"], *span_of(row, odd))

    return odd.sound(table.rows(numbers, SPAN_COLUMNS), read)


def read_dated_pseudowords(
    pairs: list[str] | None = None,
    examples: PositiveInt = 300,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
) -> UseTable:
    """Read the built-in merged words for a timeline, whose documents are the speeches.

    For `wsd` the documents are four eras, which a model learns to tell, and a model still gets those here.
    """
    dataset = read_sotu_pseudowords(pairs, examples, words, min_examples)
    dated = UseTable.of(dataset)
    speeches = pd.Categorical([speech_of(usage) for usage in dataset.usages])
    return replace(dated, uses=dated.uses.assign(document=speeches))


def read_wug_clusters(
    path: Path | None = None,
    name: Literal["dwug_en", "dwug_de", "dwug_sv"] | None = None,
    words: list[str] | None = None,
    encoding: str = "utf-8",
    cache: Cache | None = None,
) -> UseTable:
    """Read word usage graphs for a timeline, with their clusters as senses and their groupings as periods."""
    folder = dataset_folder(path, name, ADDRESSES, cache)
    graphs = read_wug(folder, targets=words, encoding=encoding)
    samples = [period for period in graphs.periods if isinstance(period, UsageSample)]
    found = sorted(folder.glob("clusters/opt/[!.]*.[ct]sv")) or sorted(folder.glob("clusters/[!.]*.[ct]sv"))
    files = {nfc(file.stem): file for file in found if nfc(file.stem) in graphs.targets}
    if not files:
        raise InputError(f"{folder} has no clusters/opt/<word>.csv, so its uses have no senses.")
    clusters = {
        f"{word}:{row['identifier']}": row["cluster"]
        for word, file in files.items()
        for row in read_rows(file, _CLUSTERS, encoding, quoted=False)
    }
    every = [usage for sample in samples for usage in sample.usages]
    usages = tuple(
        replace(usage, senses=(clusters[usage.id],)) for usage in every if clusters.get(usage.id, _NOISE) != _NOISE
    )
    left_out = len(every) - len(usages)
    notes = [f"{left_out} uses in cluster -1 or in none are left out."] if left_out else []
    dated = UseTable.of(WsdDataset(graphs.name, usages, files=(*graphs.files, *files.values()), notes=tuple(notes)))
    homes = {usage.id: sample.name for sample in samples for usage in sample.usages}
    periods = pd.Categorical([homes[usage.id] for usage in usages], [sample.name for sample in samples])
    documents = pd.Categorical([_document_in(usage) for usage in usages])
    uses = dated.uses.assign(period=periods, document=documents)
    return replace(dated, uses=uses, gold=graphs.gold, has_own_periods=True)


def _document_in(usage: Usage) -> str | None:
    """Return the document that a graph's identifier names before its sentence and token, as in fic_1848.txt-892-14."""
    match = _DOCUMENT.fullmatch(usage.id.removeprefix(f"{usage.lemma}:"))
    return match[1] if match else None


def read_wug_senses(
    path: Path | None = None,
    name: Literal["dwug_en", "dwug_de", "dwug_sv"] | None = None,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
    encoding: str = "utf-8",
    cache: Cache | None = None,
) -> WsdDataset:
    """Read word usage graphs for `wsd`, with their clusters as senses."""
    uses = read_wug_clusters(path, name, words, encoding, cache)
    usages = [use for _, use in uses.with_text(uses.uses.index)]
    return wsd_dataset(uses.name, usages, words, min_examples, uses.files, notes=uses.notes)
