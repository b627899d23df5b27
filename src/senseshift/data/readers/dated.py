"""Dated texts, in a folder or a table, cut into periods."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.data.corpus.documents import FileCorpus, Layer, Layout
from senseshift.data.corpus.layout import FormatChoice, LayoutSettings, choose_layout, file_samples
from senseshift.data.io.files import find_files
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import ChangeDataset, Corpus, Document
from senseshift.data.years import YearSpan, parse_periods, parse_year, years_in_name
from senseshift.errors import InputError, first_few

_COLUMNS = Columns({"text": ["text"], "date": ["date", "year"], "title": ["title", "document", "id"]}, ["text", "date"])
_SAMPLE_CHARACTERS = 20_000


@dataclass(frozen=True)
class DatedTable:
    """A table with a text and a date in each row."""

    path: Path
    columns: Columns
    sheet: str | None
    encoding: str

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with its year."""
        for row in read_rows(self.path, self.columns, self.encoding, self.sheet):
            year = parse_year(row["date"])
            if year is None:
                raise row.error(
                    f"no single year in the date {row['date'][:40]!r}. Write it as 1850-03-01, 1850 or -700; "
                    "in a spreadsheet, show it as a date with a four-digit year."
                )
            yield year, row


@dataclass(frozen=True)
class TableCorpus:
    """The rows of one period, each a document."""

    table: DatedTable
    period: YearSpan
    layout: Layout

    @property
    def name(self) -> str:
        return str(self.period)

    def documents(self) -> Iterator[Document]:
        for number, (year, row) in enumerate(self.table.rows(), 1):
            if year in self.period:
                text = row["text"]
                sentences = self.layout.sentences(text.splitlines(), text[:_SAMPLE_CHARACTERS])
                yield Document(f"{year} {row['title'] or f'text {number}'}", sentences)


def read_dated(
    path: Path,
    periods: list[str],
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
) -> ChangeDataset:
    spans, headers = parse_periods(periods), _COLUMNS.renamed(columns)
    typed = LayoutSettings(format, layer, lowercase, language, wrapped, lemma_column)
    corpora: tuple[Corpus, ...]
    if path.is_file():
        if format in ("vertical", "conllu"):
            raise InputError(f"A table's cells cannot be dataset.format={format}. Use a folder of dated files.")
        table, files = DatedTable(path, headers, sheet, encoding), [path]
        sample, notes = _survey(table, spans)
        layout, told = choose_layout(sample, replace(typed, format="raw" if format == "auto" else format), encoding)
        corpora = tuple(TableCorpus(table, period, layout) for period in spans)
    else:
        groups, notes = files_by_period(path, spans)
        if sheet is not None or headers.headers != _COLUMNS.headers:
            raise InputError(f"dataset.columns and dataset.sheet are for a table, not for {path}. Leave them out.")
        files = [file for group in groups.values() for file in group.values()]
        layout, told = choose_layout(file_samples(files, format, encoding), typed, encoding)
        corpora = tuple(FileCorpus(str(period), group, layout) for period, group in groups.items())
    asked = read_targets_and_gold(targets, gold_binary, gold_graded, encoding, layout.spell)
    return asked.dataset(path.resolve().name, corpora, files, *told, *notes)


def _survey(table: DatedTable, periods: Sequence[YearSpan]) -> tuple[list[tuple[str, str]], list[str]]:
    """The beginning of each period's text, and notes on the rows that give none."""
    years: Counter[int] = Counter()
    beginnings = dict.fromkeys(periods, "")
    empty = []
    for year, row in table.rows():
        if not row.cells["text"].strip():
            empty.append(str(row.line))
            continue
        years[year] += 1
        for period in periods:
            if year in period and len(beginnings[period]) < 10 * _SAMPLE_CHARACTERS:
                beginnings[period] += row["text"][:_SAMPLE_CHARACTERS] + "\n"
    notes = _check_years(table.path, years, periods, "rows")
    if empty:
        notes.append(f"{len(empty)} rows have no text: {first_few(empty)}.")
    return [(str(table.path), text) for text in beginnings.values()], notes


def files_by_period(path: Path, periods: Sequence[YearSpan]) -> tuple[dict[YearSpan, dict[str, Path]], list[str]]:
    """Each period's files by name, and notes on those in none."""
    groups: dict[YearSpan, dict[str, Path]] = {period: {} for period in periods}
    years: Counter[int] = Counter()
    for name, file in find_files(path).items():
        found = years_of(name)
        if not found:
            raise InputError(
                f"{file} has no year in its name. Add one, or leave the file out by a glob or by moving it."
            )
        homes = {next((period for period in periods if year in period), None) for year in found}
        if len(homes) > 1:
            either = " or ".join(map(str, sorted(found)))
            raise InputError(f"{file} may be from {either}, which are not in one period. Keep one year in its path.")
        years[min(found)] += 1
        if home := homes.pop():
            groups[home][name] = file
    return groups, _check_years(path, years, periods, "files")


def years_of(name: str, short: bool = True) -> set[int]:
    """From the file's own name or else its nearest folder's. A short number counts only if no part has more."""
    parts = name.split("/")[::-1]
    for bare in (False, short):
        found = [years for part in parts if (years := years_in_name(part, bare))]
        if found:
            # In 1850/scan_1952.txt, either number may be the year.
            rivals = [years for years in found[1:] if not bare and not _may_hold(years, found[0])]
            return found[0].union(*rivals)
    return set()


def _may_hold(folder: set[int], years: set[int]) -> bool:
    """Whether a folder named for a span, a decade or a century may hold these years."""
    first, last = min(folder), max(folder)
    if first == last and first % 10 == 0:
        last += 99 if first % 100 == 0 else 9
    return all(first <= year <= last for year in years)


def _check_years(path: Path, years: Mapping[int, int], periods: Sequence[YearSpan], unit: str) -> list[str]:
    for period in periods:
        if not any(year in period for year in years):
            extent = f"whose years run from {min(years)} to {max(years)}" if years else "which has none at all"
            raise InputError(f"The period {period} has no text in {path}, {extent}. Change dataset.periods.")
    outside = sum(count for year, count in years.items() if not any(year in period for period in periods))
    return [f"{outside} of {sum(years.values())} {unit} are in no period and are left out."] if outside else []
