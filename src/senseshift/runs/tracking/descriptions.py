"""The Markdown that MLflow shows at the top of a run's page. In it, a user's text stays text."""

import html
import re
from collections.abc import Iterable, Sequence

# Some servers keep no longer a tag.
LONGEST = 5000


def text(plain: str) -> str:
    """MLflow's Markdown knows no backslash before < and &."""
    return re.sub(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", html.escape(" ".join(plain.split()), False))


def code(plain: str) -> str:
    """Inline, because a block does not wrap, and would push the rest of the page aside."""
    fence = "`" * (1 + max(map(len, re.findall("`+", plain)), default=0))
    return f"{fence} {' '.join(plain.splitlines())} {fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def joined(*blocks: str) -> str:
    """Cut at the end of a line, if it is too long."""
    whole, more = "\n\n".join(filter(None, blocks)), "\n\nThere is no room for the rest."
    return whole if len(whole) <= LONGEST else whole[: LONGEST - len(more)].rpartition("\n")[0] + more
