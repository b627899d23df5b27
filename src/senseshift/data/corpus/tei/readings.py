"""Chooses the content of a TEI element that is the work's text, where an edition has additions and alternatives."""

from dataclasses import replace

import regex

from senseshift.data.corpus.tei.elements import Element, Text

_NOT_TEXT = {
    *("front", "back", "speaker", "castList", "fw", "rt", "index"),
    # The editor's and the transcriber's own words.
    *("note", "noteGrp", "desc", "figDesc", "wit", "witDetail", "interp", "interpGrp", "spanGrp", "fs", "fLib"),
    *("listApp", "listWit", "listPerson", "listPlace", "listOrg", "listEvent", "listRelation"),
    # What stands on the page, and is not to be read.
    *("del", "surplus", "metamark"),
    # Other notations.
    *("binaryObject", "formula", "math", "svg", "notatedMusic"),
}
#: Elements that can be judged only with all their content in sight.
READ_WHOLE = {"choice", "app", "subst", "abbr", "expan", "sic", "orig", "ref", "gap", "w", "pc", "punct"}
_UNEDITED = {"sic", "orig", "abbr", "am", "rdg"}
#: Menota's levels of transcription, the most edited first.
_LEVELS = ("norm", "dipl", "facs", "pal")
#: TEI P4 gives the edited reading as an attribute.
_EDITED_ATTRIBUTES = {"abbr": "expan", "sic": "corr", "orig": "reg"}
_NOTE_REFERENCE = regex.compile("(?i)note|^fn")
_NOTE_SIGN = regex.compile(r"[\s\[(]*(?:\d+|\p{L}|[*†‡§]+)[\s\])]*")


def is_text(element: Element, parent: str) -> bool:
    """Tell from its start tag whether an element may hold running text."""
    if element.tag in _NOT_TEXT:
        return element.tag == "del" and parent == "restore"
    # These two repeat or annotate text that stands elsewhere.
    return not (element.tag in ("app", "span") and ("from" in element.attributes or "target" in element.attributes))


def edited_content(element: Element) -> list[Element | Text]:
    """Return what is read of an element's content: of several readings the edited one, or else the first."""
    tag = element.tag
    if tag in _EDITED_ATTRIBUTES and (edited := element.get(_EDITED_ATTRIBUTES[tag])):
        return [Text(edited, element.line)]
    if tag == "ref" and _NOTE_REFERENCE.search(element.get("type")) and _NOTE_SIGN.fullmatch(element.text):
        return []
    children = element.children
    if tag in ("choice", "subst") and not children:
        return []
    if not children:
        return element.content
    if levels := [child for child in children if child.tag in _LEVELS]:
        return [min(levels, key=lambda level: (not level.text.strip(), _LEVELS.index(level.tag)))]
    if tag == "choice":
        return _first_edited([child for child in children if is_text(child, tag)])
    if tag == "app":
        return _first_edited(_variants(element))
    if tag == "subst":
        return list(children)
    if tag == "abbr":
        # Perseus puts the expansion inside the abbreviation.
        return [child for child in children if child.tag == "expan"] or element.content
    return _expanded(element) if tag == "expan" else element.content


def _first_edited(readings: list[Element]) -> list[Element | Text]:
    """Return a list of the first reading that is an edited one, or else of the very first."""
    return [min(readings, key=lambda reading: reading.tag in _UNEDITED)] if readings else []


def _variants(apparatus: Element) -> list[Element]:
    """Return the <lem> and <rdg> elements of an <app>, including those in groups."""
    variants = []
    for child in apparatus.children:
        if child.tag == "rdgGrp":
            variants += _variants(child)
        elif child.tag in ("lem", "rdg"):
            variants.append(child)
    return variants


def _expanded(expansion: Element) -> list[Element | Text]:
    """Return the content of an <expan> without the signs of the abbreviation."""
    has_signs = bool(expansion.find("am"))
    supplied = "".join(letters.text for letters in expansion.find("ex"))
    content: list[Element | Text] = []
    for part in expansion.content:
        if isinstance(part, Text):
            is_indentation = has_signs and part.characters.isspace() and "\n" in part.characters
            if not is_indentation:
                content.append(part)
        elif part.tag == "abbr" and supplied and part.text.endswith("."):
            # M. is followed either by arcus or by Marcus.
            letters = part.text.removesuffix(".")
            if not supplied.startswith(letters):
                content.append(Text(letters, part.line))
        elif part.tag == "abbr":
            content.append(replace(part, content=_expanded(part)))
        elif part.tag != "am":
            content.append(part)
    return content
