"""The entities of a TEI file, resolved without opening any other file or address."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html.entities import html5
from pathlib import Path

from senseshift.data.corpus.tokenise import LOST_LETTER
from senseshift.data.io import limits
from senseshift.data.io.text import nfc, read_blocks
from senseshift.errors import InputError

_QUOTED = r""""[^"]*+"|'[^']*+'"""
_COMMENT = r"<!--.*?-->"
_BEFORE_DOCTYPE = re.compile(rf"(?s)(?:\s++|<\?.*?\?>|{_COMMENT})*+(?=<!DOCTYPE)")
_DOCTYPE = re.compile(rf"""(?s)<!DOCTYPE(?:[^\[>"']|{_QUOTED})*+(?:\[(?:{_COMMENT}|{_QUOTED}|[^\]"'])*+\]\s*)?>""")
_DECLARATION = re.compile(rf"(?s){_COMMENT}|<!ENTITY\s+([^\s%]+)\s+({_QUOTED}|SYSTEM|PUBLIC)")
_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([^\W\d][\w.:-]{0,60});")
_UNFINISHED_REFERENCE = re.compile(r"&[\w.:-]{0,61}\Z")
_LONGEST_VALUE = 10_000
_DEEPEST_NESTING = 10

# The Medieval Unicode Font Initiative, whose list Menota uses, names a character by its letters, shape and accents.
_LETTERS = {"aelig": "æ", "AElig": "Æ", "oelig": "œ", "OElig": "Œ", "oslash": "ø", "Oslash": "Ø", "eth": "ð"}
_LETTERS |= {"ETH": "Ð", "thorn": "þ", "THORN": "Þ", "slong": "ſ", "inodot": "ı", "jnodot": "ȷ", "rrot": "ꝛ"}
_LETTERS |= {"vins": "ꝩ", "Vins": "Ꝩ", "fins": "ꝼ", "drot": "ꝺ", "trot": "ꞇ", "aolig": "ꜵ", "avlig": "ꜹ"}
_SHAPES = dict.fromkeys(("lig", "enl", "scap", "ins", "rot", "unc", "des"), "")
_ACCENTS = {
    name: unicodedata.lookup(f"COMBINING {accent}")
    for name, accent in {
        **{"acute": "ACUTE ACCENT", "dblac": "DOUBLE ACUTE ACCENT", "grave": "GRAVE ACCENT", "uml": "DIAERESIS"},
        **{"circ": "CIRCUMFLEX ACCENT", "tilde": "TILDE", "macr": "MACRON", "breve": "BREVE", "ogon": "OGONEK"},
        **{"dotbl": "DOT BELOW", "dot": "DOT ABOVE", "ring": "RING ABOVE", "curl": "HOOK ABOVE", "bar": "OVERLINE"},
    }.items()
}
_NAME_PARTS = _LETTERS | _SHAPES | _ACCENTS
_BASE = "|".join([*_LETTERS, "[A-Za-z]"])
_MEDIEVAL = re.compile(f"({_BASE})((?:{_BASE})(?=lig))?((?:{'|'.join(_SHAPES | _ACCENTS)})*)")
_MODIFIER = re.compile("|".join(_SHAPES | _ACCENTS))


@lru_cache(1 << 12)
def standard_entity(name: str) -> str | None:
    """Return the characters that HTML or the Medieval Unicode Font Initiative calls so, or None."""
    if f"{name};" in html5:
        return html5[f"{name};"]
    if name.startswith("comb"):
        return _ACCENTS.get(name.removeprefix("comb"))
    found = _MEDIEVAL.fullmatch(name)
    if not found or len(name) == 1:
        return None
    parts = [found[1], found[2] or "", *_MODIFIER.findall(found[3])]
    return nfc("".join(_NAME_PARTS.get(part, part) for part in parts))


class ResolvedFile:
    """A file's XML without its DOCTYPE, and with its entities replaced. Every line keeps its number."""

    def __init__(self, path: Path, encoding: str) -> None:
        self._path = path
        self._encoding = encoding
        self._has_doctype = False
        #: The value of each entity that the DOCTYPE declares. None stands for one that is another file.
        self._declared: dict[str, str | None] = {}
        #: The entities so far that only a DTD defines. Each has become a lost letter.
        self.unknown: set[str] = set()

    def blocks(self) -> Iterator[str]:
        """Yield the XML in blocks of any length."""
        blocks = read_blocks(self._path, self._encoding)
        rest = self._without_doctype(next(blocks, ""), blocks)
        for block in blocks:
            unfinished = _UNFINISHED_REFERENCE.search(rest, max(len(rest) - 70, 0))
            cut = unfinished.start() if unfinished else len(rest)
            yield self._resolved(rest[:cut], limits.FIELD)
            rest = rest[cut:] + block
        yield self._resolved(rest, limits.FIELD)

    def unknown_entities(self) -> list[str]:
        """Read the whole file, and return the entities that only its DTD defines.

        Only a file with a DOCTYPE can have any.
        """
        for _ in self.blocks():
            if not self._has_doctype:
                break
        return sorted(self.unknown)

    def _without_doctype(self, start: str, blocks: Iterator[str]) -> str:
        """Return the file's start with blank lines for its DOCTYPE, whose entities are noted."""
        before = _BEFORE_DOCTYPE.match(start)
        if not before:
            return start
        while not (doctype := _DOCTYPE.match(start, before.end())):
            more = next(blocks, None)
            if more is None or len(start) > limits.PASSAGE:
                raise InputError(f"{self._path}: the DOCTYPE does not end within {limits.PASSAGE:,} characters.")
            start += more
        self._has_doctype = True
        for name, value in _DECLARATION.findall(doctype[0]):
            if name:
                self._declared.setdefault(name, value[1:-1].replace("\n", " ") if value[0] in "\"'" else None)
        return before[0] + "\n" * doctype[0].count("\n") + start[doctype.end() :]

    def _resolved(self, text: str, longest: int, depth: int = 0) -> str:
        """Replace the entities in a text, and refuse a result of more than `longest` characters."""
        size = len(text)

        def value(reference: re.Match[str]) -> str:
            nonlocal size
            resolved = self._value(reference[1], depth)
            size += len(resolved)
            if size > longest or depth > _DEEPEST_NESTING:
                raise InputError(
                    f"{self._path}: the entity {reference[0]} is part of a text that grows past the limit of "
                    f"{longest:,} characters, or holds itself. Replace it with its text."
                )
            return resolved

        return _REFERENCE.sub(value, text)

    def _value(self, name: str, depth: int) -> str:
        """Return what stands for an entity: its declared or standard value, or else a lost letter."""
        if (declared := self._declared.get(name)) is not None and depth <= _DEEPEST_NESTING:
            resolved = self._resolved(declared, _LONGEST_VALUE, depth + 1)
            self._declared[name] = resolved
            return resolved
        if name not in self._declared and (standard := standard_entity(name)):
            return "".join(f"&#{ord(character)};" for character in standard)
        if name in self._declared or not self._has_doctype:
            return f"&{name};"  # the parser refuses it with its line, unless it stands in a comment
        self.unknown.add(name)
        return LOST_LETTER
