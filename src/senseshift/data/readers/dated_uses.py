"""Dated uses of words with their senses, for a timeline. Only a model needs their text."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.io.text import nfc
from senseshift.data.labels.origin import origin_of
from senseshift.data.labels.selection import requested, require_words, wsd_dataset
from senseshift.data.labels.senses import checked_names
from senseshift.data.labels.spans import OffsetCheck
from senseshift.data.readers.pseudowords import read_sotu_pseudowords, speech_of
from senseshift.data.readers.table import span_of, table_columns, usages_and_rows, verdict_on_spans, year_of
from senseshift.data.readers.wug import ADDRESSES, read_wug
from senseshift.data.tabular.categories import read_categories
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Body, Columns, Row, read_body, read_rows
from senseshift.data.types import Usage, UsageSample, WsdDataset
from senseshift.data.uses import UseTable
from senseshift.errors import InputError

_COUNTED = ("lemma", "sense", "document", "year", "period")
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
) -> UseTable:
    """Read a table with one use a row, for a timeline. Its text is read only when it is asked for."""
    open_table = partial(read_body, path, table_columns(columns, ["lemma"], "period"), encoding, sheet)
    odd = OddRows(path)
    positions, body = open_table(odd)
    if positions.keys().isdisjoint({"year", "period"}):
        # Only periods can stand in for years. Asking for the column gives the error that lists the headers.
        read_body(path, table_columns(columns, ["lemma", "year"], "period"), encoding, sheet)
    origin = "run" if "run" in positions else "probability"
    counted = {name: positions[name] for name in (*_COUNTED, origin) if name in positions}
    table = read_categories(path, body, counted, odd)
    if not odd.rows:
        raise InputError(f"{path} has no rows under its header. Check the file.")
    uses = pd.DataFrame({name: table.column(name) for name in ("sense", "document")})
    uses["lemma"] = table.each(_lemma_of, "lemma")
    uses["year"] = table.each(year_of, "year")
    uses["run"] = table.each(origin_of, "sense", origin)
    uses["period"] = table.column("period")
    odd.check()
    uses = uses[~np.isin(table.lines, odd.left_out)]
    if wanted := requested(words):
        require_words(path.name, wanted, uses["lemma"].unique())
        uses = uses[uses["lemma"].isin(wanted)]
    lines = table.lines[uses.index]
    uses = uses.reset_index(drop=True)
    senses = uses[["lemma", "sense"]].drop_duplicates().dropna().itertuples(index=False, name=None)
    notes = (*odd.notes(), *checked_names(path.name, set(uses["lemma"].unique()), set(senses)))
    with_text = partial(_with_text, path, lines, table_columns(columns, ["lemma"]), sheet, encoding)
    quote = partial(_quoted, path, open_table, lines)
    return UseTable(path.name, uses, with_text, quote, (path,), notes)


def _quoted(
    path: Path, open_table: Callable[[OddRows], Body], lines: np.ndarray, rows: Collection[int]
) -> dict[int, Usage]:
    """Read the text of some uses. `lines` has the line of each use in the file."""
    odd = OddRows(path)
    positions, body = open_table(odd)
    if positions.keys().isdisjoint({"text", "target"}):
        return {}
    wanted = {int(lines[row]): row for row in rows}
    quoted = {}
    for line, cells in body:
        if line in wanted:
            row = Row(path, line, {column: cells[place] for column, place in positions.items()})
            try:
                text, start, end = span_of(row, odd)
            except InputError:
                # Counting senses needs no marked target, so such a text is quoted without one.
                text = row["text"]
                start = end = 0
            if text:
                quoted[wanted[line]] = Usage(row["id"], row["lemma"], text, start, end)
    return quoted


def _lemma_of(row: Row) -> str:
    if not row["lemma"]:
        raise row.error("the lemma is empty. Fill it in, or delete the row.")
    return row["lemma"]


def _with_text(
    path: Path, lines: np.ndarray, headers: Columns, sheet: str | None, encoding: str
) -> Iterator[tuple[int, Usage]]:
    """Stream the uses on these lines, each with its place among them. Miscounted offsets are refused at the end."""
    rows = {line: row for row, line in enumerate(lines.tolist())}
    found = usages_and_rows(path, headers, sheet, encoding, OddRows(path))
    fit = OffsetCheck()
    while part := list(islice(found, _USES_AT_ONCE)):
        fit.add([use for use, _ in part])
        yield from ((rows[row.line], use) for use, row in part if row.line in rows)
    verdict_on_spans(path, fit)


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
    dated = UseTable.of(dataset.name, dataset.usages, dataset.files, dataset.notes)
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
    dated = UseTable.of(graphs.name, usages, (*graphs.files, *files.values()), tuple(notes))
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
    return wsd_dataset(
        uses.name, [use for _, use in uses.with_text()], words, min_examples, uses.files, notes=uses.notes
    )
