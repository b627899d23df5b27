"""Dated texts, in a folder or a table, cut into periods."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.corpus.dating import date_files, dates_inside, notes_on_dates, read_metadata
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.layout import LayoutSettings, Sample, choose_layout, file_samples
from senseshift.data.corpus.line_ids import has_ids
from senseshift.data.corpus.sentences import FormatChoice, Layer, Layout
from senseshift.data.corpus.tei.includes import each_text_once
from senseshift.data.io.archives import unzipped
from senseshift.data.io.files import find_files, kind_of
from senseshift.data.io.text import read_sample
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.tabular.cells import TABLES
from senseshift.data.tabular.dates import day_numbers, unclear_date
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import ChangeDataset, Corpus, Document, Sentence
from senseshift.data.years import Date, YearSpan, is_no_date, parse_periods, parse_year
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
    #: The years of the cells that hold a spreadsheet's count of days.
    days: Mapping[str, int] = field(default_factory=dict)

    def rows(self, odd: OddRows) -> Iterator[Row]:
        """Yield the rows, and count in `odd` those whose cells are faulty."""
        return read_rows(self.path, self.columns, self.encoding, self.sheet, odd=odd)

    def year_of(self, row: Row) -> int | None:
        """Return a row's year, or None if its date gives no single one."""
        return self.days.get(row["date"]) or parse_year(row["date"])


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
        """Yield each row of the period as a document. Without a period, that is every row, dated or not."""
        for number, row in enumerate(self.table.rows(OddRows(self.table.path)), 1):
            year = self.table.year_of(row)
            if self.period is None or (year is not None and year in self.period):
                text = row["text"].replace(Sentence.MARK, " ")
                sentences = self.layout.sentences(enumerate(text.splitlines(), 1), text[:_SAMPLE_CHARACTERS])
                title = row["title"] or f"text {number}"
                yield Document(title if year is None else f"{year} {title}", sentences, year)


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
    """Read dated texts from files or from a table, and cut them into periods. Without periods, one holds all."""
    spans, given = parse_periods(periods or ()), {key: value for key, value in (columns or {}).items() if key != value}
    typed = LayoutSettings(format, layer, lowercase, language, wrapped, lemma_column)
    corpora: list[Corpus]
    if metadata is None and _is_table(path, bool(given), encoding):
        if format in ("vertical", "conllu", "tei"):
            raise InputError(f"A table's cells cannot be dataset.format={format}. Use a folder of dated files.")
        table, files = DatedTable(path, _COLUMNS.renamed(given), sheet, encoding), [path]
        table, samples, notes = _survey(table, spans)
        layout, told = choose_layout(samples, replace(typed, format="raw" if format == "auto" else format), encoding)
        corpora = [TableCorpus(table, period, layout) for period in spans] or [TableCorpus(table, None, layout)]
    else:
        if metadata is None and (sheet is not None or given):
            raise InputError(f"dataset.columns and dataset.sheet are for a table, not for {path}. Leave them out.")
        found, listed, notes = each_text_once(find_files(unzipped(path, cache))), dict[str, int](), []
        if metadata:
            found, listed = read_metadata(metadata, found, given, sheet, encoding, notes)
        groups = files_by_period(path, found, spans, notes, listed, format, encoding)
        files = list({file: None for group in groups for file in group.files.values()})
        layout, told = choose_layout(file_samples(files, format, encoding), typed, encoding)
        groups = [replace(group, layout=layout) for group in groups]
        corpora = list(groups)
        files += dict.fromkeys(part for group in groups for part in group.included)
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
    return not sample.startswith("<") and not has_ids(sample) and ("\t" in sample or bool(_HEADER.search(sample)))


def _survey(table: DatedTable, periods: Sequence[YearSpan]) -> tuple[DatedTable, list[Sample], list[str]]:
    """Read a table through. Return it ready for use, the beginning of each period's text, and notes on odd rows."""
    years: Counter[int] = Counter()
    dates: Counter[str] = Counter()
    beginnings: dict[YearSpan | None, str] = dict.fromkeys(periods, "") or {None: ""}
    empty = []
    has_prose = False
    odd = OddRows(table.path)
    #: Rows without a year are left out of periods. Otherwise they are read, but most dates must still be clear.
    undated = odd if periods else OddRows(table.path)
    for row in table.rows(odd):
        if not row.cells["text"].strip():
            empty.append(str(row.line))
            continue
        dates[row["date"]] += 1
        year = table.year_of(row)
        if year is not None:
            years[year] += 1
        elif periods or not is_no_date(row["date"]):
            undated.leave_out(unclear_date(row, "date"))
        if year is None and not periods:
            odd.remark(row.line, "have no year")
        has_prose = has_prose or not _names_a_file(row["text"], table.path)
        for period in beginnings:
            if (period is None or (year is not None and year in period)) and len(
                beginnings[period]
            ) < 10 * _SAMPLE_CHARACTERS:
                beginnings[period] += row["text"][:_SAMPLE_CHARACTERS] + "\n"
    notes: list[str] = []
    if (days := day_numbers(dates, table.path.name, notes)) != table.days:
        return _survey(replace(table, days=days), periods)
    odd.check()
    replace(undated, rows=odd.rows).check()
    if dates and not has_prose:
        raise InputError(
            f"The texts in {table.path} are names of files. To date those files by it, give their folder as "
            f"dataset.path, and dataset.metadata={table.path}."
        )
    notes += [*odd.notes(), *_check_years(table.path, years, periods, "rows")]
    if empty:
        notes.append(f"{len(empty)} rows have no text: {first_few(empty)}.")
    return table, [Sample(str(table.path), text) for text in beginnings.values()], notes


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
    # Without periods, only TEI's headers are read for their dates, to tell the user where they stand.
    searched = format if periods else "tei" if format in ("auto", "tei") else "raw"
    own_dates = {
        name: dates_inside(file, searched, encoding) for name, file in files.items() if dates[name].listed is None
    }
    notes += notes_on_dates(own_dates, dates)
    if not periods:
        return [FileCorpus(EVERY_YEAR, files, Layout("raw"), dates)]
    groups: dict[YearSpan, dict[str, Path]] = {period: {} for period in periods}
    years: Counter[int] = Counter()
    undated: Counter[str] = Counter()
    for name, file in files.items():
        inside = own_dates.get(name, Counter([None]))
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
                lacking[own.written if own and own.is_of_text else ""] += count
            elif count:
                years[min(found)] += count
                if home := homes.pop():
                    groups[home][name] = file
        if lacking and lacking.total() == inside.total():
            raise InputError(
                f"{file} {_why_undated(max(lacking), inside)}, date it in a table with dataset.metadata, "
                "or leave the file out by a glob or by moving it."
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


def _why_undated(unclear: str, dates: Iterable[Date | None]) -> str:
    if unclear:
        return f"has the date {unclear[:40]!r}, which gives no single year. Mend that"
    if edition := next((date for date in dates if date and not date.is_of_text), None):
        return (
            f"gives only the date of a modern edition ({edition.written[:40]} in {edition.source}), which is no date "
            "of the text. Put the text's year in its name"
        )
    return "has no year in its name. Add one"


def _check_years(path: Path, years: Mapping[int, int], periods: Sequence[YearSpan], unit: str) -> list[str]:
    for period in periods:
        if not any(year in period for year in years):
            extent = f"whose years run from {min(years)} to {max(years)}" if years else "which has none at all"
            raise InputError(f"The period {period} has no text in {path}, {extent}. Change dataset.periods.")
    outside = sum(count for year, count in years.items() if not any(year in period for period in periods))
    return (
        [f"{outside} of {sum(years.values())} {unit} are in no period and are left out."] if outside and periods else []
    )
