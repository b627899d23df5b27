"""The Markdown that MLflow shows at the top of a run's page. In it, a user's text stays text."""

import html
import re
from collections.abc import Iterable, Sequence

#: The most characters in a description, since some servers keep no longer a tag.
LONGEST = 5000
# MLflow gives a table's cells no padding. These spaces are not stripped, and no line breaks at them.
_PADDING = "&nbsp;&nbsp;"


def text(plain: str) -> str:
    """Return plain text as Markdown that shows it unchanged, on one line.

    MLflow's Markdown knows no backslash before < and &, so those become HTML entities.
    """
    return re.sub(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", html.escape(" ".join(plain.split()), False))


def code(plain: str) -> str:
    """Return plain text as inline code. A code block would not wrap, and would push the rest of the page aside."""
    fence = "`" * (1 + max(map(len, re.findall("`+", plain)), default=0))
    return f"{fence} {' '.join(plain.splitlines())} {fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Make a table of cells that are Markdown already."""
    spaced = [[first, *(f"{_PADDING}{cell}" for cell in others)] for first, *others in [header, *rows]]
    return "\n".join(f"| {' | '.join(row)} |" for row in [spaced[0], [":--"] * len(header), *spaced[1:]])


def joined(*blocks: str, room: int = LONGEST) -> str:
    """Join blocks as paragraphs, and cut them at the end of a line if they take over `room` characters."""
    whole = "\n\n".join(filter(None, blocks))
    more = "\n\nThere is no room for the rest."
    return whole if len(whole) <= room else whole[: max(room - len(more), 0)].rpartition("\n")[0] + more
