"""Dated uses of words with their senses, for a timeline. Only a model needs their text."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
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
from senseshift.data.types import Gold, Usage, UsageSample, WsdDataset
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint

_COUNTED = ("lemma", "sense", "document", "year", "period")
_USES_AT_ONCE = 256
_CLUSTERS = Columns({"identifier": ["identifier"], "cluster": ["cluster"]}, ["identifier", "cluster"])
#: DWUG's cluster for the uses that its annotators could not judge.
_NOISE = "-1"
_DOCUMENT = re.compile(r"(.+)-\d+-\d+")


@dataclass(frozen=True)
class DatedUses:
    """Uses of words, each with a year or a period."""

    name: str
    #: A row for each use. `lemma`, `sense`, `document`, `year`, `period` and `run` are categoricals. `period` is for
    #: data that has periods of its own, oldest first, and `run` for a sense that no person gave: see `origin_of`.
    uses: pd.DataFrame
    #: Streams the uses whose target can be found in their text, each with the number of its row.
    with_text: Callable[[], Iterable[tuple[int, Usage]]]
    #: Gives the text of some rows, by their number. It leaves out those that have none, and refuses nothing.
    quote: Callable[[Collection[int]], dict[int, Usage]]
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    gold: Gold = field(default_factory=Gold)

    @classmethod
    def of(cls, name: str, usages: Sequence[Usage], files: tuple[Path, ...], notes: tuple[str, ...]) -> "DatedUses":
        """Build it from uses that are in memory."""
        rows = [(use.lemma, use.senses[0] if use.senses else None, use.document, use.year) for use in usages]
        uses = pd.DataFrame(rows, columns=["lemma", "sense", "document", "year"], dtype=object)
        uses = uses.assign(period=None, run=None).astype("category")
        return cls(
            name, uses, lambda: enumerate(usages), lambda wanted: {row: usages[row] for row in wanted}, files, notes
        )

    @cached_property
    def digest(self) -> str:
        columns = (pd.factorize(column) for _, column in self.uses.items())
        return fingerprint([(codes, values.tolist()) for codes, values in columns])

    @cached_property
    def use_digests(self) -> pd.Series:
        """The digest of each use's text by its row, by which a run knows its own examples."""
        return pd.Series({row: use.digest for row, use in self.with_text()}, dtype=object)

    def fingerprint(self) -> object:
        return self.name, self.digest, self.files, self.notes, self.gold


def read_dated_uses(
    path: Path,
    words: list[str] | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> DatedUses:
    """Read a table with one use a row, for a timeline. Its text is read only when it is asked for."""
    open_table = partial(read_body, path, table_columns(columns, ["lemma", "year"], "period"), encoding, sheet)
    odd = OddRows(path)
    positions, body = open_table(odd)
    origin = "run" if "run" in positions else "probability"
    counted = {name: positions[name] for name in (*_COUNTED, origin) if name in positions}
    table = read_categories(path, body, counted, odd)
    if not odd.rows:
        raise InputError(f"{path} has no rows under its header. Check the file.")
    uses = pd.DataFrame({name: table.column(name) for name in ("sense", "document")})
    uses["lemma"], uses["year"] = table.each(_lemma_of, "lemma"), table.each(year_of, "year")
    uses["run"] = table.each(origin_of, "sense", origin)
    # A concordance of undated files names the period of each use, oldest first.
    periods = table.column("period")
    is_grouped = uses["year"].nunique() < 2 and len(periods.categories) > 1
    uses["period"] = periods if is_grouped else periods.set_categories([])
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
    return DatedUses(path.name, uses, with_text, quote, (path,), notes)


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
                text, start, end = row["text"], 0, 0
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
) -> DatedUses:
    """Read the built-in merged words for a timeline, whose documents are the speeches.

    For `wsd` the documents are four eras, which a model learns to tell, and a model still gets those here.
    """
    dataset = read_sotu_pseudowords(pairs, examples, words, min_examples)
    dated = DatedUses.of(dataset.name, dataset.usages, dataset.files, dataset.notes)
    speeches = pd.Categorical([speech_of(usage) for usage in dataset.usages])
    return replace(dated, uses=dated.uses.assign(document=speeches))


def read_wug_clusters(
    path: Path | None = None,
    name: Literal["dwug_en", "dwug_de", "dwug_sv"] | None = None,
    words: list[str] | None = None,
    encoding: str = "utf-8",
    cache: Cache | None = None,
) -> DatedUses:
    folder = dataset_folder(path, name, ADDRESSES, cache)
    graphs = read_wug(folder, targets=words, encoding=encoding)
    samples = [period for period in graphs.periods if isinstance(period, UsageSample)]
    found = (sorted(folder.glob(f"{place}/[!.]*.[ct]sv")) for place in ("clusters/opt", "clusters"))
    files = {nfc(file.stem): file for file in next(filter(None, found), []) if nfc(file.stem) in graphs.targets}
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
    notes = (
        [f"{len(every) - len(usages)} uses in cluster -1 or in none are left out."] if len(usages) < len(every) else []
    )
    dated = DatedUses.of(graphs.name, usages, (*graphs.files, *files.values()), tuple(notes))
    homes = {usage.id: sample.name for sample in samples for usage in sample.usages}
    periods = pd.Categorical([homes[usage.id] for usage in usages], [sample.name for sample in samples])
    documents = pd.Categorical([_document_in(usage) for usage in usages])
    return replace(dated, uses=dated.uses.assign(period=periods, document=documents), gold=graphs.gold)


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
    """For `wsd`, with the clusters as senses."""
    uses = read_wug_clusters(path, name, words, encoding, cache)
    return wsd_dataset(
        uses.name, [use for _, use in uses.with_text()], words, min_examples, uses.files, notes=uses.notes
    )
