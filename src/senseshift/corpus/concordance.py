"""The uses of some words as a table, to read or to annotate."""

from collections.abc import Iterable, Sequence

import pandas as pd

from senseshift.corpus.period import Period
from senseshift.data.types import Usage

COLUMNS = ["id", "lemma", "sense", "target", "start", "end", "text", "left", "right", "document", "line", "year"]
COLUMNS += ["period"]
#: Turns into spaces the characters that would break a row's one line, or that a workbook cannot hold.
_CONTROLS = dict.fromkeys([*range(32), 0x85, 0x2028, 0x2029, 0xFFFE, 0xFFFF], " ")


def concordance_of(periods: Sequence[Period], targets: Sequence[str], sample: int | None, seed: int) -> pd.DataFrame:
    """Return the uses of the targets, by target as they are listed and then in the corpus's order.

    With `sample`, at most so many uses of each target are drawn from each period, evenly over its documents.
    """
    order = {target: position for position, target in enumerate(targets)}
    uses = [(use, period.name) for period in periods for use in period.uses(targets, sample, seed, spread=True)]
    return concordance_table(sorted(uses, key=lambda pair: order[pair[0].lemma]))


def concordance_table(uses: Iterable[tuple[Usage, str]]) -> pd.DataFrame:
    """Return a table in the concordance's columns, given each use with the name of its period."""
    table = pd.DataFrame([_row(use, period) for use, period in uses], columns=COLUMNS)
    return table.astype(dict.fromkeys(("start", "end", "line", "year"), "Int64"))


def _row(use: Usage, period: str) -> tuple[object, ...]:
    text = use.text if use.text.isprintable() else use.text.translate(_CONTROLS)
    left = text[: use.start]
    target = text[use.start : use.end]
    right = text[use.end :]
    # A user's own reader may number each word's uses anew.
    name = use.id if use.id.startswith(f"{use.lemma}:") else f"{use.lemma}:{use.id}"
    document = " ".join((use.document or "").split())
    return name, use.lemma, "", target, use.start, use.end, text, left, right, document, use.line, use.year, period
