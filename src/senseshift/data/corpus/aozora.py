"""Removes what Aozora Bunko adds to a work: readings, the editors' notes, a legend and a colophon."""

import re
from collections.abc import Iterable, Iterator

from senseshift.data.io.text import Line

_NOTE = r"※?［＃(?:[^［］\n]|［[^［］\n]*］)*］"
# In other texts, 《》 holds a title, which is seldom all kana.
_SIGN = re.compile(rf"{_NOTE}|(?<=\w)《[ぁ-ヿ／″＼]+》|(?m:^底本：)")
_ADDED = re.compile(rf"{_NOTE}|《[^《》\n]*》|｜")
_RULE = re.compile(r"-{10,}\s*")
_LEGEND = re.compile("記号について|：ルビ|入力者注")
_LONGEST_LEGEND = 60


def has_markup(sample: str) -> bool:
    """Say whether a file that begins with `sample` has Aozora Bunko's readings, notes or colophon."""
    return any(sign in sample for sign in "＃《：") and bool(_SIGN.search(sample))


def works(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the numbered lines of the works themselves, without readings, notes, legends and colophons.

    A file may hold several works, each with its own legend and colophon.
    """
    in_colophon = False
    for number, line in _without_legends(lines):
        in_colophon = in_colophon or line.startswith("底本：")
        yield number, "" if in_colophon else _ADDED.sub("", line)
        in_colophon = in_colophon and "ボランティアの皆さんです" not in line


def _without_legends(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines without any block between two rules that explains the edition's signs."""
    # The lines after a rule are held back until it is clear whether they are a legend.
    held: list[Line] = []
    for number, line in lines:
        is_rule = bool(_RULE.fullmatch(line))
        if is_rule and any(_LEGEND.search(text) for _, text in held):
            held = []
            is_rule = False
            line = ""
        if is_rule or len(held) > _LONGEST_LEGEND:
            yield from held
            held = []
        if is_rule or held:
            held.append((number, line))
        else:
            yield number, line
    yield from held
