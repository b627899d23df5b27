"""Dated texts, in a folder or a table, cut into periods."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.corpus.dating import date_files, dates_inside, read_metadata, year_in
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.layout import LayoutSettings, Sample, choose_layout, file_samples
from senseshift.data.corpus.sentences import FormatChoice, Layer, Layout
from senseshift.data.io.archives import unzipped
from senseshift.data.io.files import find_files, kind_of
from senseshift.data.io.text import read_sample
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.tabular.cells import TABLES
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import ChangeDataset, Corpus, Document, Sentence
from senseshift.data.years import YearSpan, parse_periods
from senseshift.errors import InputError, first_few

_COLUMNS = Columns({"text": ["text"], "date": ["date", "year"], "title": ["title", "document", "id"]}, ["text", "date"])
_SAMPLE_CHARACTERS = 20_000
_FILE_NAME = re.compile(r"(?i).+\.(?:txt|xml|tei|vrt|conllu)(?:\.(?:gz|bz2|xz))?")
_HEADER = re.compile(r"(?im)(?:^|[,;|])[\"' ]*(?:date|year)[\"' ]*(?:$|[,;|])")
#: The name of the one period that holds all, when none is asked for.
EVERY_YEAR = "all"


@dataclass(frozen=True)
class DatedTable:
    """A table with a text and a date in each row."""

    path: Path
    columns: Columns
    sheet: str | None
    encoding: str

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with its year."""
        return ((year_in(row, "date"), row) for row in read_rows(self.path, self.columns, self.encoding, self.sheet))


@dataclass(frozen=True)
class TableCorpus:
    """The rows of one period, each a document."""

    table: DatedTable
    period: YearSpan | None
    layout: Layout

    @property
    def name(self) -> str:
        return str(self.period or EVERY_YEAR)

    def documents(self) -> Iterator[Document]:
        for number, (year, row) in enumerate(self.table.rows(), 1):
            if self.period is None or year in self.period:
                text = row["text"].replace(Sentence.MARK, " ")
                sentences = self.layout.sentences(enumerate(text.splitlines(), 1), text[:_SAMPLE_CHARACTERS])
                yield Document(f"{year} {row['title'] or f'text {number}'}", sentences, year)


def read_dated(
    path: Path,
    periods: list[str] | None,
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    format: FormatChoice = "auto",
    layer: Layer | None = None,
    lowercase: bool | None = None,
    language: str | None = None,
    wrapped: bool | None = None,
    lemma_column: PositiveInt | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    metadata: Path | None = None,
    cache: Cache | None = None,
) -> ChangeDataset:
    spans, given = parse_periods(periods or ()), {key: value for key, value in (columns or {}).items() if key != value}
    typed = LayoutSettings(format, layer, lowercase, language, wrapped, lemma_column)
    corpora: list[Corpus]
    if metadata is None and _is_table(path, bool(given), encoding):
        if format in ("vertical", "conllu", "tei"):
            raise InputError(f"A table's cells cannot be dataset.format={format}. Use a folder of dated files.")
        table, files = DatedTable(path, _COLUMNS.renamed(given), sheet, encoding), [path]
        samples, notes = _survey(table, spans)
        layout, told = choose_layout(samples, replace(typed, format="raw" if format == "auto" else format), encoding)
        corpora = [TableCorpus(table, period, layout) for period in spans] or [TableCorpus(table, None, layout)]
    else:
        if metadata is None and (sheet is not None or given):
            raise InputError(f"dataset.columns and dataset.sheet are for a table, not for {path}. Leave them out.")
        found, listed, notes = find_files(unzipped(path, cache)), dict[str, int](), []
        if metadata:
            found, listed = read_metadata(metadata, found, given, sheet, encoding, notes)
        groups = files_by_period(path, found, spans, notes, listed, format, encoding)
        files = list({file: None for group in groups for file in group.files.values()})
        layout, told = choose_layout(file_samples(files, format, encoding), typed, encoding)
        corpora = [replace(group, layout=layout) for group in groups]
        files += [metadata] if metadata else []
    asked = read_targets_and_gold(targets, gold_binary, gold_graded, encoding, layout.spell)
    return asked.dataset(path.resolve().name, tuple(corpora), files, *told, *notes)


def _is_table(path: Path, has_columns: bool, encoding: str) -> bool:
    if not path.is_file() or kind_of(path) in (".zip", ".xml", ".tei", ".vrt", ".vert", ".conllu"):
        return False
    return kind_of(path) in TABLES or has_columns or _has_header(path, encoding)


def _has_header(path: Path, encoding: str) -> bool:
    """Excel saves a tab-separated table as .txt. Markup, or lines of prose with no tab, show a text."""
    sample = read_sample(path, encoding).lstrip()
    return not sample.startswith("<") and ("\t" in sample or bool(_HEADER.search(sample)))


def _survey(table: DatedTable, periods: Sequence[YearSpan]) -> tuple[list[Sample], list[str]]:
    """The beginning of each period's text, and notes on the rows that give none."""
    years: Counter[int] = Counter()
    beginnings: dict[YearSpan | None, str] = dict.fromkeys(periods, "") or {None: ""}
    empty, has_prose = [], False
    for year, row in table.rows():
        if not row.cells["text"].strip():
            empty.append(str(row.line))
            continue
        years[year] += 1
        has_prose = has_prose or not _names_a_file(row["text"], table.path)
        for period in beginnings:
            if (period is None or year in period) and len(beginnings[period]) < 10 * _SAMPLE_CHARACTERS:
                beginnings[period] += row["text"][:_SAMPLE_CHARACTERS] + "\n"
    if years and not has_prose:
        raise InputError(
            f"The texts in {table.path} are names of files. To date those files by it, give their folder as "
            f"dataset.path, and dataset.metadata={table.path}."
        )
    notes = _check_years(table.path, years, periods, "rows")
    if empty:
        notes.append(f"{len(empty)} rows have no text: {first_few(empty)}.")
    return [Sample(str(table.path), text) for text in beginnings.values()], notes


def _names_a_file(text: str, table: Path) -> bool:
    if len(text) > 60 or not text.isprintable():
        return False
    return bool(_FILE_NAME.fullmatch(text)) or any((table.parent / f"{text}{end}").exists() for end in (".txt", ".xml"))


def files_by_period(
    path: Path,
    files: Mapping[str, Path],
    periods: Sequence[YearSpan],
    notes: list[str],
    listed: Mapping[str, int] | None = None,
    format: FormatChoice = "raw",
    encoding: str = "utf-8",
) -> list[FileCorpus]:
    """Each period's files, as raw text. Without periods, one holds them all, dated or not."""
    dates = date_files(files, listed, trust_short=bool(periods))
    if not periods:
        return [FileCorpus(EVERY_YEAR, files, Layout("raw"), dates)]
    groups: dict[YearSpan, dict[str, Path]] = {period: {} for period in periods}
    years: Counter[int] = Counter()
    undated: Counter[str] = Counter()
    for name, file in files.items():
        inside = dates_inside(file, format, encoding) if dates[name].listed is None else Counter([None])
        lacking: Counter[str] = Counter()
        for own, count in (inside or {None: 0}).items():
            found = dates[name].of(own)
            homes = {next((period for period in periods if year in period), None) for year in found}
            if len(homes) > 1 and found == dates[name].named:
                either = " or ".join(map(str, found))
                raise InputError(
                    f"{file} may be from {either}, which are not in one period. Keep one year in its path."
                )
            if len(homes) != 1:
                lacking[own.written if own else ""] += count
            elif count:
                years[min(found)] += count
                if home := homes.pop():
                    groups[home][name] = file
        if lacking and lacking.total() == inside.total():
            fault = f"has the date {max(lacking)[:40]!r}, which gives no single year. Mend that"
            raise InputError(
                f"{file} {fault if max(lacking) else 'has no year in its name. Add one'}, date it in a table with "
                "dataset.metadata, or leave the file out by a glob or by moving it."
            )
        undated += lacking
    documents = years.total() + undated.total()
    notes += _check_years(path, years, periods, "files" if documents == len(files) else "documents")
    if undated:
        example = f", such as that dated {max(undated)[:40]!r}" if max(undated) else ""
        notes.append(f"{undated.total()} of {documents} documents have no single year and are left out{example}.")
    return [
        FileCorpus(str(period), group, Layout("raw"), {name: dates[name] for name in group}, period)
        for period, group in groups.items()
    ]


def _check_years(path: Path, years: Mapping[int, int], periods: Sequence[YearSpan], unit: str) -> list[str]:
    for period in periods:
        if not any(year in period for year in years):
            extent = f"whose years run from {min(years)} to {max(years)}" if years else "which has none at all"
            raise InputError(f"The period {period} has no text in {path}, {extent}. Change dataset.periods.")
    outside = sum(count for year, count in years.items() if not any(year in period for period in periods))
    return (
        [f"{outside} of {sum(years.values())} {unit} are in no period and are left out."] if outside and periods else []
    )
