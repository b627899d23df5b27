"""A use of a word, cut to a length that can be read at a glance."""

import re
from dataclasses import dataclass

from senseshift.data.types import Usage

_CONTEXT = 110
# Text without spaces, such as Japanese, is cut anywhere.
_PART_OF_A_WORD = re.compile(r"^\S{0,20}\s")


@dataclass(frozen=True)
class Excerpt:
    before: str
    target: str
    after: str


def excerpt(usage: Usage) -> Excerpt:
    before, after = usage.text[: usage.start], usage.text[usage.end :]
    if len(before) > _CONTEXT:
        before = "…" + _PART_OF_A_WORD.sub(" ", before[-_CONTEXT:])
    if len(after) > _CONTEXT:
        after = _PART_OF_A_WORD.sub(" ", after[:_CONTEXT][::-1])[::-1] + "…"
    return Excerpt(before, usage.text[usage.start : usage.end], after)
