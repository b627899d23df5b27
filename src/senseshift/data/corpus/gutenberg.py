"""Project Gutenberg's header and licence, which would put 3,000 modern words into every old book."""

import re
from collections.abc import Iterable, Iterator

MARK = re.compile(r"\*{3} ?(START|END) OF TH(?:E|IS) PROJECT GUTENBERG E[^*\n]{0,300}\**", re.IGNORECASE)


def has_frame(sample: str) -> bool:
    mark = MARK.search(sample)
    return mark is not None and mark[1].upper() == "START"


def books(lines: Iterable[str]) -> Iterator[str]:
    """What stands between each START mark and its END mark. A file may hold several books."""
    inside = False
    for line in lines:
        start = 0
        for mark in MARK.finditer(line) if "***" in line else ():
            if inside:
                yield line[start : mark.start()]
                yield ""
            inside, start = mark[1].upper() == "START", mark.end()
        if inside:
            yield line[start:]
