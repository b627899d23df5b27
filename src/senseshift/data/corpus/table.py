"""A corpus that is a table, with a text and a date in each row."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from senseshift.data.corpus.layout import FileSample, LayoutSettings, choose_layout, findings_in
from senseshift.data.corpus.line_ids import has_ids
from senseshift.data.corpus.metadata import AUTHOR_HEADERS, as_metadata
from senseshift.data.corpus.parts import Part, in_groups
from senseshift.data.corpus.sentences import Layout
from senseshift.data.io.files import kind_of
from senseshift.data.io.text import read_sample, text_sizes
from senseshift.data.periods import YearSpan, round_periods
from senseshift.data.tabular.cells import TABLES
from senseshift.data.tabular.dates import day_numbers, unclear_date
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows, read_whole_rows
from senseshift.data.types import Document, Sentence
from senseshift.data.years import is_no_date, parse_year
from senseshift.errors import InputError, first_few
from senseshift.file_list import FileList

COLUMNS = Columns(
    {"text": ["text"], "date": ["date", "year"], "title": ["title", "document", "id"], "author": AUTHOR_HEADERS},
    ["text", "date"],
)
_SAMPLE_CHARACTERS = 20_000
#: A longer cell is a further text, such as a translation, and no metadata.
_LONGEST_METADATA = 1000
_FILE_NAME = re.compile(r"(?i).+\.(?:txt|xml|tei|vrt|conllu)(?:\.(?:gz|bz2|xz))?")
_HEADER = re.compile(r"(?im)(?:^|[,;|])[\"' ]*(?:date|year)[\"' ]*(?:$|[,;|])")
#: A row without its text takes the memory of about so many characters.
_ROW = 200

#: A row's number from 1, with the row and all of its cells by their headers.
_NumberedRow = tuple[int, tuple[Row, dict[str, str]]]


@dataclass(frozen=True)
class TableCorpus:
    """A table of texts, in which each row is a document."""

    path: Path
    columns: Columns
    sheet: str | None
    encoding: str
    layout: Layout = field(default_factory=lambda: Layout("raw"))
    #: The years of the cells that hold a spreadsheet's count of days.
    days: Mapping[str, int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The name of the table's file."""
        return self.path.name

    def documents(self) -> Iterator[Document]:
        """Yield each row as a document, dated or not. The row's other cells are its metadata."""
        return self._documents(self._rows())

    def size(self) -> int:
        """Estimate how many characters there are to read."""
        return int(text_sizes(FileList.of([self.path]))[0])

    def parts(self) -> Iterator[Part]:
        """Yield groups of rows."""
        for rows in in_groups(self._rows(), lambda numbered: len(numbered[1][0].cells["text"]) + _ROW):
            yield Part(partial(self._documents, rows))

    def _rows(self) -> Iterator[_NumberedRow]:
        rows = read_whole_rows(self.path, self.columns, self.encoding, self.sheet, OddRows(self.path), without="text")
        return enumerate(rows, 1)

    def _documents(self, rows: Iterable[_NumberedRow]) -> Iterator[Document]:
        for number, (row, cells) in rows:
            year = self.year_of(row["date"])
            text = row["text"].replace(Sentence.MARK, " ")
            sentences = self.layout.sentences(enumerate(text.splitlines(), 1), text[:_SAMPLE_CHARACTERS])
            title = row["title"] or f"text {number}"
            metadata = as_metadata(
                row, {header: cell for header, cell in cells.items() if len(cell) <= _LONGEST_METADATA}
            )
            yield Document(title if year is None else f"{year} {title}", sentences, year, metadata=metadata)

    def year_of(self, date: str) -> int | None:
        """Return the year in a cell of the column of dates, or None if it gives no single one."""
        return self.days.get(date) or parse_year(date)


@dataclass(frozen=True)
class TableSurvey:
    """What one reading of a table of texts shows."""

    layout: Layout
    #: The years of the cells that hold a spreadsheet's count of days.
    days: dict[str, int]
    #: How many texts each year has.
    years: dict[int, int]
    #: The date, as it is written, of each row that has a text and no year, by its line.
    undated: dict[int, str]
    #: How many rows the table has.
    rows: int
    notes: list[str]

    def notes_on_undated(self, path: Path, needs_years: bool) -> list[str]:
        """Count the rows without a year for the user. Refuse the table if half of its dates or more cannot serve."""
        unusable = OddRows(path, self.rows)
        undated = OddRows(path, self.rows)
        for line, date in self.undated.items():
            undated.remark(line, "have no year")
            if needs_years or not is_no_date(date):
                unusable.leave_out(unclear_date(Row(path, line, {"date": date}), "date"))
        unusable.check()
        return unusable.notes() if needs_years else undated.notes()


def is_table(path: Path, has_columns: bool, encoding: str) -> bool:
    """Tell whether a file is a table of texts, and no text. `has_columns` says that the user named some."""
    if kind_of(path) in (".zip", ".xml", ".tei", ".vrt", ".vert", ".conllu"):
        return False
    if kind_of(path) in TABLES or has_columns:
        return True
    # Excel saves a tab-separated table as .txt. Markup, or lines of prose with no tab, show a text.
    sample = read_sample(path, encoding).lstrip()
    return not sample.startswith("<") and not has_ids(sample) and ("\t" in sample or bool(_HEADER.search(sample)))


def survey_table(table: TableCorpus, typed: LayoutSettings | Layout, within: Sequence[YearSpan] = ()) -> TableSurvey:
    """Read a table through, check its rows, and choose its layout by its texts, or only by those `within` periods."""
    odd = OddRows(table.path)
    dates: Counter[str] = Counter()
    years: Counter[int] = Counter()
    undated = {}
    empty = []
    beginnings: dict[int | None, str] = defaultdict(str)
    has_prose = False
    for row in read_rows(table.path, table.columns, table.encoding, table.sheet, odd=odd):
        if not row.cells["text"].strip():
            empty.append(str(row.line))
            continue
        dates[row["date"]] += 1
        year = table.year_of(row["date"])
        if year is None:
            undated[row.line] = row["date"]
        else:
            years[year] += 1
        has_prose = has_prose or not _names_a_file(row["text"], table.path)
        if len(beginnings[year]) < _SAMPLE_CHARACTERS:
            beginnings[year] += row["text"][:_SAMPLE_CHARACTERS] + "\n"

    notes: list[str] = []
    days = dict(day_numbers(dates, table.path.name, notes))
    if days != table.days:
        return survey_table(replace(table, days=days), typed, within)
    odd.check()
    if dates and not has_prose:
        raise InputError(
            f"The texts in {table.path} are names of files. To date those files by it, give their folder as "
            f"dataset.path, and dataset.metadata={table.path}."
        )
    notes += odd.notes()
    if empty:
        notes.append(f"{len(empty)} rows have no text: {first_few(empty)}.")

    # Each stretch of years is looked at apart, since its script may differ from that of the others.
    stretches = within or (round_periods(min(years), max(years)) if years else [])
    texts = ["".join(beginnings[year] for year in years if year in stretch) for stretch in stretches]
    if not within:
        texts.append(beginnings[None])
    if not isinstance(typed, Layout):
        found = findings_in((FileSample(str(table.path), text) for text in texts), typed)
        typed, layout_notes = choose_layout(found, typed, table.encoding)
        notes = [*layout_notes, *notes]
    return TableSurvey(typed, days, dict(years), undated, odd.rows, notes)


def _names_a_file(text: str, table: Path) -> bool:
    """Tell whether a cell is the name of a file, as in a table of metadata that was given in place of the corpus."""
    if len(text) > 60 or not text.isprintable():
        return False
    return bool(_FILE_NAME.fullmatch(text)) or any((table.parent / f"{text}{end}").exists() for end in (".txt", ".xml"))
