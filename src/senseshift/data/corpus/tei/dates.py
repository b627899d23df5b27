"""Finds the date of the work in a TEI header, among those of modern editions and of the file."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import regex

from senseshift.data.corpus.tei.elements import Element
from senseshift.data.years import Date

_Kind = Literal["first edition", "written", "published", "sitting", "origin", "imprint", "source", "modern edition"]
_EVENTS: dict[str, _Kind] = {"written": "written", "premiere": "published", "print": "published"}
_CITATIONS = ("bibl", "biblStruct", "biblFull")
#: A date inside one of these belongs to a person, a remark, a series, or a manuscript's later life.
_OF_OTHERS = {
    *("author", "editor", "respStmt", "name", "person", "persName", "orgName", "title", "series", "seriesStmt"),
    *("note", "notesStmt", "event", "listEvent", "listPerson", "listPlace", "listOrg", "availability"),
    *("acquisition", "provenance", "additional", "physDesc"),
}
_OF_COPIES = regex.compile("(?i)digit|electronic|online|encod|scan|release|access|download|retriev|consult")
_DIGITAL_LIBRARIES = regex.compile("(?i)project gutenberg|wikisource|textgrid|internet archive|text archive|gallica")
_DEAD_LANGUAGES = {"grc", "greek", "la", "lat", "ang", "enm", "non", "got", "goh", "gmh", "fro", "chu", "syc", "cop"}
_DATING_ATTRIBUTES = [name + iso for name in ("when", "from", "to", "notBefore", "notAfter") for iso in ("", "-iso")]
_CORRECTED = regex.compile(r"i\. ?e\.,? ?(\d{4})")
_DAY = regex.compile(r"\d{4}-\d\d-\d\d")
#: From this year on, a book that has an editor is taken for a modern edition.
_MODERN = 1800
#: No file is older than this.
_ELECTRONIC = 1950
#: DraCor dates a play by its writing only if that was more years before its print and its premiere.
_YEARS_UNPUBLISHED = 10


class _HeaderDate(NamedTuple):
    """A date in a header, with what it is the date of."""

    kind: _Kind
    date: Date


def date_of_work(header: Sequence[Element], language: str) -> Date | None:
    """Return the date of the text that a <teiHeader> and any <standOff> describe.

    `language` is that of the <text>. If there is only the date of a modern edition, it comes marked as such.
    """
    found = [one for part in header for one in _dates_in(part, language)]

    def earliest(*kinds: _Kind) -> Date | None:
        dates = [date for kind, date in found if kind in kinds]
        return min(dates, key=lambda date: (not date.years, date.years), default=None)

    first_edition = earliest("first edition")
    written = earliest("written")
    published = earliest("published")
    if written and published and written.years and published.years:
        written = written if published.years[0] - written.years[-1] > _YEARS_UNPUBLISHED else None
    stated = [date for date in (first_edition, written, published, earliest("sitting")) if date]
    clear = [date for date in stated if date.years]
    if clear:
        return clear[0]

    origin = earliest("origin")
    edition = earliest("modern edition")
    printed: _Kind = "imprint" if earliest("imprint") else "source"
    best = earliest("origin", printed)
    if origin and not origin.years and best and best.years >= (_MODERN,):
        return origin  # a manuscript of "the 14th century" is not from the year in which it was printed
    # What is no earlier than the edition can only be that again, or the making of the file.
    if best and not (edition and edition.years and best.years >= edition.years):
        return best
    return edition._replace(is_of_text=False) if edition else next(iter(stated), None)


def _dates_in(header: Element, language: str) -> Iterator[_HeaderDate]:
    """Yield each date in a <teiHeader> or <standOff> that may concern the text."""
    for path in header.paths_to("event", "date", "origDate"):
        element = path[-1]
        if element.tag == "event" and header.tag == "standOff":
            kind = _EVENTS.get(element.get("type"))
        elif element.tag in ("date", "origDate") and header.tag == "teiHeader":
            kind = _kind_of_date(path)
        else:
            continue
        if not kind or not (date := _read_date(element)):
            continue
        # The file's own <editionStmt> has the book's year only in the Text Creation Partnership's files.
        if kind == "imprint" and not (date.years and date.years[0] < _ELECTRONIC):
            continue
        if kind in ("source", "imprint") and _is_modern_edition(path, date, header, language):
            kind = "modern edition"
        shown_path = path if header.tag == "teiHeader" else (header, *path)
        yield _HeaderDate(kind, date._replace(source=_describe_path(shown_path)))


def _kind_of_date(path: Sequence[Element]) -> _Kind | None:
    """Tell what the date at the end of this path is the date of. None means that it does not concern the text."""
    tags = [element.tag for element in path]
    types = [f"{element.get('type')} {element.get('subtype')}".lower() for element in path]
    if not _OF_OTHERS.isdisjoint(tags):
        return None
    if tags[:2] == ["fileDesc", "editionStmt"]:
        return "imprint"
    if "setting" in tags:
        return "sitting" if _DAY.match(path[-1].get("when")) else None
    if {"sourceDesc", "creation", "correspAction"}.isdisjoint(tags) or _OF_COPIES.search(types[-1]):
        return None
    if any("first" in one for one in types):
        return "first edition"
    if path[-1].get("type") in _EVENTS:
        return _EVENTS[path[-1].get("type")]
    if _OF_COPIES.search(" ".join(types).rpartition("originalsource")[2]):
        return None
    if "sourceDesc" not in tags or "origDate" in tags or "origin" in tags:
        return "origin"
    return None if "msContents" in tags and not set(_CITATIONS).isdisjoint(tags) else "source"


def _is_modern_edition(path: Sequence[Element], date: Date, header: Element, language: str) -> bool:
    """Tell whether the source that has this date is a scholar's edition or a digital one, and not the work itself."""
    # Perseus and its kin cite ancient works by CTS, and describe only the edition that they scanned.
    if any("CTS" in (scheme.get("n"), scheme.get("id")) for scheme in header.find("refsDecl")):
        return True
    if not date.years or date.years[0] < _MODERN:
        return False
    languages = [language, *(one.get("ident") or one.get("id") for one in header.find("language"))]
    if next(filter(None, languages), "").partition("-")[0] in _DEAD_LANGUAGES:
        return True
    citation = next((element for element in reversed(path) if element.tag in _CITATIONS), None)
    if citation is None:
        return False
    if citation.get("type") == "originalSource":  # DraCor's name for the edition that it follows
        return True
    if citation.find("licence") or any(_DIGITAL_LIBRARIES.search(one.text) for one in citation.find("publisher")):
        return date.years[0] >= _ELECTRONIC
    # Journals and collections have editors from the start, and so may a book whose very copy is described.
    is_article = citation.find("analytic") or any(title.get("level") in ("a", "j") for title in citation.find("title"))
    if is_article or (citation.tag == "biblFull" and header.find("msDesc")):
        return False
    return any(not editor.get("role").startswith("transl") for editor in citation.find("editor"))


def _read_date(element: Element) -> Date | None:
    """Read a date from the element's attributes, or else from its words."""
    given = Date.read(*(element.get(name) for name in _DATING_ATTRIBUTES))
    if element.tag == "event" or (given and given.years):
        return given
    words = " ".join(element.text.split())[:200]
    corrected = _CORRECTED.search(words)
    return Date.read(corrected[1] if corrected else words) or given


def _describe_path(path: Sequence[Element]) -> str:
    """Name an element for the user, as in sourceDesc/bibl[firstEdition]/date."""
    steps = (element for element in path if element.tag not in ("fileDesc", "profileDesc"))
    return "/".join(step.tag + (f"[{step.get('type')[:40]}]" if step.get("type") else "") for step in steps)
