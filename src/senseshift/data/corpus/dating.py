"""When a file's texts were written: by a table of metadata, else by the file itself, else by its name."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from senseshift.data.corpus.detection import is_vertical
from senseshift.data.corpus.sentences import FormatChoice
from senseshift.data.corpus.tagged import Heading, vertical_headings
from senseshift.data.corpus.tei import is_tei, tei_headings
from senseshift.data.io.text import open_bytes, read_sample
from senseshift.data.io.xml import declared_encoding
from senseshift.data.years import Date, years_in_name
from senseshift.errors import first_few

_PADDED = re.compile(r"(?:^|/)(0\d{3})(?!\d)")
#: The formats in which a file may say something of its documents.
WITH_HEADINGS = ("auto", "tei", "vertical")


@dataclass(frozen=True)
class FileYears:
    """What is known of a file's years from outside it."""

    #: The year that a table of metadata gives it.
    listed: int | None = None
    #: All years that its name may give, in order.
    named: tuple[int, ...] = ()

    def fingerprint(self) -> object:
        """Describe it for the cache by its years alone, which is quicker than by its class."""
        return self.listed, self.named

    def of(self, own: Date | None) -> tuple[int, ...]:
        """Return the years that a document in the file may be from, given the date that it gives itself.

        A listed year overrules all. Its own date overrules the file's name, unless it is a span that holds that.
        """
        if self.listed is not None:
            return (self.listed,)
        if own is None or not own.is_of_text:
            return self.named
        spans_name = own.years and self.named and own.years[0] <= self.named[0] <= self.named[-1] <= own.years[-1]
        return self.named if spans_name else own.years


def date_files(
    files: Collection[str], listed: Mapping[str, int] | None = None, trust_short: bool = False
) -> dict[str, FileYears]:
    """Return each file's years, as its name gives them and as they are `listed` in a table, by the file's name.

    A short number, as in a_950.txt, is a year only with `trust_short`. A padded one, as in 0950_a.txt, always is,
    unless it stands among serial numbers such as 0001_a.txt.
    """
    padded = {name: int(found[1]) for name in files if (found := _PADDED.search(name))}
    are_serial = any(number < 100 for number in padded.values())
    # Files with the same years share their record, since there may be a million.
    shared = cache(FileYears)
    years = {}
    for name in files:
        named = _years_of(name, trust_short or (name in padded and not are_serial))
        years[name] = shared((listed or {}).get(name), tuple(sorted(named)))
    return years


def headings_inside(file: Path, format: FormatChoice, encoding: str) -> Iterable[Heading]:
    """Return what each of a file's documents says of itself. A file of plain text is one that says nothing."""
    if format in WITH_HEADINGS and _has_tags(file):
        sample = read_sample(file, declared_encoding(file, encoding))
        if format != "vertical" and is_tei(sample):
            return tei_headings(file, encoding)
        if format == "vertical" or (format == "auto" and is_vertical(sample)):
            return vertical_headings(file, encoding)
    return [Heading(0, "")]


def _has_tags(file: Path) -> bool:
    """Tell whether the beginning of a file may hold a tag."""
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


def _years_of(name: str, short: bool) -> set[int]:
    """Return the years that a file's own name may give, or else its nearest folder's.

    With `short`, a number below 1000 counts too, but only if no part of the path has a longer one.
    """
    parts = name.split("/")[::-1]
    for bare in (False, short):
        found = [years for part in parts if (years := years_in_name(part, bare))]
        if found:
            # In 1850/scan_1952.txt, either number may be the year.
            rivals = [years for years in found[1:] if not bare and not _may_hold(years, found[0])]
            return found[0].union(*rivals)
    return set()


def _may_hold(folder: set[int], years: set[int]) -> bool:
    """Tell whether a folder named for a span, a decade or a century may hold these years."""
    first = min(folder)
    last = max(folder)
    if first == last and first % 10 == 0:
        last += 99 if first % 100 == 0 else 9
    return all(first <= year <= last for year in years)
