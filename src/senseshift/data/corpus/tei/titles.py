"""The author and the title of a work, from its TEI header."""

from collections.abc import Sequence

from senseshift.data.corpus.tei.elements import Element
from senseshift.data.io.text import nfc

#: What an <author> may hold besides the name.
_NO_NAME = ("idno", "date", "note", "affiliation", "email", "birth", "death")


def author_and_title(header: Sequence[Element]) -> tuple[str, str]:
    """Return the authors, joined by semicolons, and the main title in a header's <titleStmt>. Either may be empty."""
    statements = [statement for part in header for statement in part.find("titleStmt")]
    if not statements:
        return "", ""
    authors = [_name(child) for child in statements[0].children if child.tag == "author"]
    titles = [child for child in statements[0].children if child.tag == "title"]
    main_titles = [title for title in titles if title.get("type") == "main"] or titles
    return "; ".join(filter(None, authors)), _plain(main_titles[0].text) if main_titles else ""


def _name(author: Element) -> str:
    """Return an author's name as "surname, forenames" if those are marked, and else as it is written."""
    person = next(iter(author.find("persName")), author)
    surnames = " ".join(name.text for name in person.find("surname"))
    forenames = " ".join(name.text for name in person.find("forename"))
    if surnames and forenames:
        return f"{_plain(surnames)}, {_plain(forenames)}"
    parts = [part for part in person.content if not (isinstance(part, Element) and part.tag in _NO_NAME)]
    return _plain(Element(person.tag, {}, person.line, parts).text)


def _plain(text: str) -> str:
    return nfc(" ".join(text.split()))
