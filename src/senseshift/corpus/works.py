"""Telling which documents are parts of one work, such as the chapters of a novel."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

import pandas as pd

from senseshift.data.citation import cite
from senseshift.data.corpus.dating import date_files
from senseshift.data.types import Document
from senseshift.data.units import is_known
from senseshift.data.years import plain_date, years_in_name

#: The words and signs that may stand beside the numbers of a date, as in 1850s, c. 1850, 400 BC and March 1850.
_BESIDE_A_DATE = re.compile(
    r"[\W\d_年月日]|\b(?:c|ca|to)\b|(?<=\d)(?:s|er)\b|(?<![a-z])(?:bce?|ad|ce|january|february|march|april|may|june|july"
    r"|august|september|october|november|december|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?![a-z])"
)


def folders_of_works(documents: Sequence[Document]) -> dict[str, str]:
    """Return, for each file that lies in the subfolder of a work, that folder. Of several, the outermost counts.

    A subfolder is one work, unless its name is only a date, its files differ in year, title or author, or one of
    them holds several documents.
    """
    counts = Counter(document.file for document in documents)
    named_years = date_files(counts)
    inside = defaultdict(list)
    for document in documents:
        for folder in _folders_above(document.file):
            inside[folder].append(document)

    def is_work(folder: str) -> bool:
        parts = inside[folder]
        if _is_date(folder) or any(counts[part.file] > 1 for part in parts):
            return False
        # Where a dataset does not date its files by their names, those still tell one year's text from another's.
        years = {named_years[part.file].named if part.year is None else (part.year,) for part in parts} - {()}
        names = ({part.metadata.get(column) for part in parts} for column in ("title", "author"))
        return len(years) <= 1 and all(sum(map(is_known, found)) <= 1 for found in names)

    works = set(filter(is_work, inside))
    outermost = {file: next((one for one in _folders_above(file) if one in works), None) for file in counts}
    return {file: folder for file, folder in outermost.items() if folder}


def works_of(documents: pd.DataFrame, folders: Mapping[str, str]) -> pd.Series:
    """Return the name of the work of each row of a table of documents. The first of these that applies gives it:

    1. A column `work` of the metadata.
    2. Its author, title and year, if it has a title, or another file in its work's folder has one.
    3. That folder, which `folders` gives by the file's name.
    4. Its own id.
    """
    years = [None if pd.isna(year) else year for year in documents["year"].tolist()]
    cited = [
        cite(author, title, None, year, None) if is_known(title) else None
        for author, title, year in zip(documents["author"], documents["title"], years, strict=True)
    ]
    works = pd.Series(cited, documents.index, dtype=object)
    folder = documents["file"].map(folders).astype(object)
    works = _first_known(works.groupby(folder).transform("first"), works, folder, documents["id"])
    if "work" in documents:
        return _first_known(documents["work"].where(documents["work"].map(is_known)), works)
    return works


def _first_known(*columns: pd.Series) -> pd.Series:
    found = columns[0].astype(object)
    for column in columns[1:]:
        found = found.where(found.notna(), column)
    return found


def _folders_above(file: str) -> list[str]:
    """Return the subfolders that hold a file, outermost first."""
    return [file[: slash.start()] for slash in re.finditer("/", file)]


def _is_date(folder: str) -> bool:
    """Tell whether a folder's name is only a date, or a month or a day inside such a folder, as in 1850/03."""
    path = PurePosixPath(folder)
    name = plain_date(path.name)
    if _BESIDE_A_DATE.sub("", name):
        return False
    if years_in_name(name, short=False) or re.fullmatch(r"0[1-9]\d\d|\d{4}[01]\d", name):
        return True
    return "/" in folder and _is_date(str(path.parent))
