"""Years, as dates in cells and the names of files give them."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

_BEFORE_CHRIST = r"(?:b\.? ?c\.?(?: ?e\.?)?|v\. ?chr\.?)"
_AFTER_CHRIST = r"(?:a\.? ?d\.?|c\.? ?e\.?|n\. ?chr\.?)"
_ABOUT = r"(?:(?:c|ca|circa)\.? ?)?"
#: A year on its own, or at the head of an ISO date. Only here can it have fewer than four digits.
_YEAR = re.compile(rf"{_ABOUT}(?:{_AFTER_CHRIST} ?)?([-+]?\d{{1,4}})(?:[.,]00?|年| ?{_AFTER_CHRIST})?")
_YEAR_BC = re.compile(rf"{_ABOUT}(\d{{1,4}}) ?{_BEFORE_CHRIST}")
_ISO_DATE = re.compile(r"(-?\d{3,4})-(?:0\d|1[0-2])(?:-\d\d(?:[t ].*)?)?")
_COMPACT_DATE = re.compile(r"(?<!\d)(\d{4})(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?!\d)")
_TIME = re.compile(r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[-+]\d\d:?\d\d)?")
_FOUR_DIGITS = re.compile(r"(?<!\d)\d{4}(?!\d)")
_SHORT_SPAN = re.compile(r"(\d\d)(\d\d)[-/](\d\d)")
_NO_DATE = re.compile(r"|na|n/a|nan|null|none|unknown|[ns]\. ?d\.|\?+|-|0+(?:[-/.]0+)+(?:[t ][0:]+z?)?|0{8}")
_LAST_YEAR = 2100
_YEARS_OF_ONE_TEXT = 10


def plain_date(text: str) -> str:
    """Return a date in lower case, with plain digits, dashes and spaces."""
    return re.sub("[−–—]", "-", " ".join(unicodedata.normalize("NFKC", text).lower().split()))


@lru_cache(1 << 16)
def parse_year(text: str) -> int | None:
    """Return the year of a date in any usual spelling, or None if it has no single clear one, like 3/4/50 or 1850s."""
    text = plain_date(text)
    if _NO_DATE.fullmatch(text):
        return None
    if match := _YEAR.fullmatch(text) or _ISO_DATE.fullmatch(text) or _COMPACT_DATE.fullmatch(text):
        # A larger one is a spreadsheet's count of days: 3654 is New Year 1910.
        return int(match[1]) if int(match[1]) <= _LAST_YEAR else None
    if match := _YEAR_BC.fullmatch(text):
        return -int(match[1])
    # Whether day or month comes first does not matter to the year.
    years = set(_FOUR_DIGITS.findall(_TIME.sub("", text)))
    unclear = re.search(rf"^-|\b{_BEFORE_CHRIST}(?!\w)|^\d{{4}}(?:s|[-/](?:1[3-9]|[2-9]\d))$", text)
    return int(years.pop()) if len(years) == 1 and not unclear else None


@lru_cache(1 << 16)
def is_no_date(text: str) -> bool:
    """Tell whether a text stands for a date that is not known, as NA and 0000-00-00 do."""
    return bool(_NO_DATE.fullmatch(plain_date(text)))


class Date(NamedTuple):
    """The date that a text gives itself."""

    #: The date as it stands in the file.
    written: str
    #: Its year, or the first and the last of a long span. Empty if it is unclear, like 3/4/50.
    years: tuple[int, ...]
    #: Where in its file it stands, for the user.
    source: str = ""
    #: False for the date of a modern edition, which dates no text.
    is_of_text: bool = True

    @classmethod
    def read(cls, *ends: str) -> "Date | None":
        """Read one date, or the two ends of a span. Return None if they only say that the date is not known."""
        known = [end for end in ends if end.strip("0") and not is_no_date(end)]
        if not known:
            return None
        years = sorted({year for end in known for year in _years_spanned(end)})
        year = single_year(years)
        return cls(" to ".join(known), (*years[:1], *years[-1:]) if year is None else (year,))


def _years_spanned(date: str) -> list[int]:
    """Return a date's one year, or the years that a span such as 1850-62 names. An unclear date has none."""
    if (year := parse_year(date)) is not None:
        return [year]
    if span := _SHORT_SPAN.fullmatch(date := plain_date(date)):
        return [int(span[1] + span[2]), int(span[1] + span[3]) + (100 if span[3] < span[2] else 0)]
    years = list(map(int, _FOUR_DIGITS.findall(date)))
    is_clear = len(years) > 1 and max(years) <= _LAST_YEAR and not re.search(rf"^-|\b{_BEFORE_CHRIST}(?!\w)", date)
    return years if is_clear else []


def years_in_name(name: str, short: bool) -> set[int]:
    """Return every year that a file's name may give: 1850_a.txt, a-18500301.txt, -0700_iliad.txt, iliad_700BC.txt.

    Only with `short` is a bare number below 1000 a year, since it is more often a serial number.
    """
    # Project Gutenberg's serial number, and the numbers of author, work and edition in Perseus.
    name = re.sub(r"\bpg\d+|(?<![a-z])(?:tlg|phi|stoa)\d+[a-z]?(?:\.[a-z\d-]+)*", "", plain_date(name))
    if before := re.findall(rf"(?<!\d)(\d{{1,3}}[ _-]?|\d{{4}}){_BEFORE_CHRIST}(?![a-z\d])", name):
        return {-int(year.rstrip(" _-")) for year in before}
    if signed := re.findall(r"(?:^|_)(-\d{1,4})(?!\d)", name):
        return set(map(int, signed))
    if after := re.findall(r"(?<!\d)(\d{1,4})(?:ad|ce)(?![a-z\d])", name):
        return set(map(int, after))
    years = {int(year) for year in _FOUR_DIGITS.findall(name) + _COMPACT_DATE.findall(name)}
    # Beside a year, a number such as 0001 or 7016 is a serial number.
    likely = {year for year in years if 1000 <= year <= _LAST_YEAR}
    if likely or not short:
        return likely
    stem = re.sub(r"\.bz2$", "", name)
    return years or {int(number) for number in re.findall(r"(?<![a-z\d])\d{1,3}(?!\d)", stem)}


def single_year(years: Collection[int]) -> int | None:
    """Return the first of a text's years, or None if it has none or they lie over ten years apart."""
    return min(years) if years and max(years) - min(years) <= _YEARS_OF_ONE_TEXT else None
