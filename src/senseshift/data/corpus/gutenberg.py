"""Removes Project Gutenberg's header and licence, which would put 3,000 modern words into every old book."""

import re
from collections.abc import Iterable, Iterator

from senseshift.data.io.text import Line

# Older files have the licence first, and end it with the small print.
_MARK = re.compile(
    r"""
    (?P<start> \*{3}\s?START\sOF\sTH(?:E|IS)\sPROJECT\sGUTENBERG\sE[^*\n]{0,300}\**
             | \*END[*\s]THE\sSMALL\sPRINT.{0,100} )
    | \*{3}\s?END\sOF\sTH(?:E|IS)\sPROJECT\sGUTENBERG\sE[^*\n]{0,300}\**
    | ^\W*End\sof\s(?:the\s|this\s)?Project\sGutenberg
    """,
    re.IGNORECASE | re.VERBOSE,
)


def has_frame(sample: str) -> bool:
    """Say whether a file that begins with `sample` has Project Gutenberg's START mark, and text after it."""
    may_start = "*" in sample and any(sign in sample for sign in ("***", "*E", "*e"))
    mark = _MARK.search(sample) if may_start else None
    return bool(mark and mark["start"] and sample[mark.end() :].strip())


def books(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the numbered lines between each START mark and its END mark. A file may hold several books."""
    inside = False
    for number, line in lines:
        start = 0
        marks = _MARK.finditer(line) if "*" in line or "Gutenberg" in line else ()
        for mark in marks:
            if inside:
                yield number, line[start : mark.start()]
                yield number, ""
            inside = bool(mark["start"])
            start = mark.end()
        if inside:
            yield number, line[start:]
