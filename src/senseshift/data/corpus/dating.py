"""When a file's texts were written: by a table of metadata, else by the file itself, else by its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from senseshift.data.corpus.detection import is_vertical
from senseshift.data.corpus.sentences import FormatChoice
from senseshift.data.corpus.tagged import vertical_dates
from senseshift.data.corpus.tei import is_tei, tei_dates
from senseshift.data.io.files import kind_of, require_file
from senseshift.data.io.text import open_bytes, read_sample
from senseshift.data.io.xml import declared_encoding
from senseshift.data.tabular.cells import WORKBOOKS
from senseshift.data.tabular.dates import day_numbers, unclear_date
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.years import Date, is_no_date, parse_year, years_in_name
from senseshift.errors import InputError, first_few

_METADATA = Columns(
    {
        "file": ["file", "filename", "path", "document", "name", "id"],
        "date": ["date", "year", "first edition", "reference year"],
        "first edition": ["first edition"],
    },
    ["file", "date"],
)
_PADDED = re.compile(r"(?:^|/)(0\d{3})(?!\d)")


@dataclass(frozen=True)
class FileYears:
    """What is known of a file's years from outside it."""

    listed: int | None = None
    #: All that its name may give.
    named: tuple[int, ...] = ()

    def of(self, own: Date | None) -> tuple[int, ...]:
        """The years that a document in it may have. Its own date overrules the name, unless it spans that."""
        if self.listed is not None:
            return (self.listed,)
        if own is None or not own.is_of_text:
            return self.named
        spans_name = own.years and self.named and own.years[0] <= self.named[0] <= self.named[-1] <= own.years[-1]
        return self.named if spans_name else own.years


def date_files(
    files: Mapping[str, Path], listed: Mapping[str, int] | None = None, trust_short: bool = False
) -> dict[str, FileYears]:
    """a_950.txt has a year only with `trust_short`. 0950_a.txt has one too, unless among such as 0001_a.txt."""
    padded = {name: int(found[1]) for name in files if (found := _PADDED.search(name))}
    are_serial = any(number < 100 for number in padded.values())
    named = {name: _years_of(name, trust_short or (name in padded and not are_serial)) for name in files}
    return {name: FileYears((listed or {}).get(name), tuple(sorted(named[name]))) for name in files}


def dates_inside(file: Path, format: FormatChoice, encoding: str) -> Counter[Date | None]:
    """How many of a file's documents give each date."""
    if format in ("auto", "tei", "vertical") and _has_tags(file):
        sample = read_sample(file, declared_encoding(file, encoding))
        if format != "vertical" and is_tei(sample):
            return Counter(tei_dates(file, encoding))
        if format == "vertical" or (format == "auto" and is_vertical(sample)):
            return Counter(vertical_dates(file, encoding))
    return Counter([None])


def _has_tags(file: Path) -> bool:
    # As bytes, since a file that is no text, or is in another encoding, may be in no period.
    with open_bytes(file) as stream:
        return b"<" in stream.read(4096)


def notes_on_dates(inside: Mapping[str, Counter[Date | None]], years: Mapping[str, FileYears]) -> list[str]:
    """Say which elements dated the TEI texts, and which dates were passed over as those of modern editions.

    `inside` has the dates that each file gives, by the file's name.
    """
    texts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    editions = []
    for name, dates in inside.items():
        for date, count in dates.items():
            if date and not date.is_of_text:
                editions.append(f"{name} ({date.written[:40]} in {date.source})")
            elif date and date.source:
                source = date.source if years[name].of(date) == date.years else "the file's name"
                texts[source] += count
                examples.setdefault(source, f"{name}: {'-'.join(map(str, years[name].of(date))) or 'unclear'}")
    notes = []
    if texts:
        sources = [f"{source} for {count:,} ({examples[source]})" for source, count in texts.most_common()]
        notes.append(f"TEI texts are dated by {first_few(sources)}.")
    if editions:
        notes.append(
            f"A modern edition's date is no date of the text, and is not used: {first_few(editions, 3)}. "
            "Such files are dated only by their names, or by a table of metadata."
        )
    return notes


def read_metadata(
    path: Path,
    files: Mapping[str, Path],
    columns: Mapping[str, str | None],
    sheet: str | None,
    encoding: str,
    notes: list[str],
) -> tuple[dict[str, Path], dict[str, int]]:
    """The files but the table itself, and the year of each that it dates. It may leave out folders and endings."""
    files = {name: file for name, file in files.items() if not file.samefile(require_file(path))}
    encoding = "utf-8" if kind_of(path) in (*WORKBOOKS, ".parquet") else encoding  # it is the texts'
    odd = OddRows(path)
    table = list(read_rows(path, _METADATA.renamed(columns), encoding, sheet, odd=odd))
    days = day_numbers(Counter(row["date"] for row in table), path.name, notes)
    by_name = defaultdict(list)
    for row in table:
        by_name[row["file"].replace("\\", "/").removeprefix("./")].append(row)
    years, reprinted = {}, []
    for name, file in files.items():
        rows = next((by_name[one] for one in _spellings(name, file) if one in by_name), [])
        found = set(_years_in(rows, days, odd))
        if len(found) > 1:
            raise rows[-1].error(f"{name} already has another year. Keep one, or give each file with its folder.")
        if found:
            years[name] = found.pop()
        if any(parse_year(row["first edition"]) not in (None, years.get(name)) for row in rows):
            reprinted.append(name)
    if odd.left_out:
        # Rows that date none of these files are not checked, so they say nothing of whether the table is sound.
        replace(odd, rows=len(years) + len(odd.left_out)).check()
    notes += odd.notes()
    if not years:
        raise InputError(
            f"{path} dates none of the files. It names {first_few(list(by_name), 3)}, and they are called "
            f"{first_few(list(files), 3)}. Name its column of file names with dataset.columns.file=..."
        )
    if reprinted and "date" not in columns:
        notes.append(
            f"{path.name} dates the files by its column date or year. Its first edition differs for "
            f"{first_few(reprinted, 3)}: to take that, name its header with dataset.columns.date=..."
        )
    if lacking := [name for name in files if name not in years]:
        notes.append(f"{path.name} has no date for {first_few(lacking, 3)}, so the file or its name gives the year.")
    return files, years


def _spellings(name: str, file: Path) -> Iterator[str]:
    """Longest first."""
    parts = [*file.resolve().parts[1 : -len(name.split("/"))], *name.split("/")]
    for first in range(len(parts)):
        for root in ("/", "")[first > 0 :]:
            spelling = root + "/".join(parts[first:])
            for _ in range(3):  # a.txt.gz, a.txt, a
                yield spelling
                spelling = spelling.removesuffix(Path(spelling).suffix)


def _years_in(rows: Iterable[Row], days: Mapping[str, int], odd: OddRows) -> Iterator[int]:
    for row in rows:
        if (year := days.get(row["date"]) or parse_year(row["date"])) is not None:
            yield year
        elif not is_no_date(row["date"]):
            odd.leave_out(unclear_date(row, "date"))


def _years_of(name: str, short: bool) -> set[int]:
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
