"""Text in which each line starts with an id and a tab, as ParlaMint publishes its speeches."""

import re
from collections.abc import Iterable, Iterator

from senseshift.data.io.text import Line

_ID = re.compile(r"(?=\S*\d)\S+\t")
# How ParlaMint writes what its transcribers remark, such as applause.
_REMARK = re.compile(r"\[\[[^\[\]]*\]\]")


def has_ids(sample: str) -> bool:
    """Tell whether every line of a file's beginning is an id with a digit in it, a tab and a text."""
    if "\t" not in sample:
        return False
    lines = [line for line in sample.split("\n") if line.strip()]
    whole = lines[:-1] or lines  # the sample may stop inside its last line
    return bool(whole) and all(_ID.match(line) and line.rstrip().count("\t") <= 1 for line in whole)


def without_ids(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines without their ids and their transcribers' remarks."""
    for number, line in lines:
        found = _ID.match(line)
        yield number, _REMARK.sub(" ", line[found.end() :] if found else line)
