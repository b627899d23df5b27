"""The uses of some words as a table, to read or to annotate."""

from collections.abc import Sequence

import pandas as pd

from senseshift.corpus.period import Period
from senseshift.data.types import Usage

COLUMNS = ["id", "lemma", "sense", "target", "start", "end", "text", "left", "right", "document", "line", "year"]
COLUMNS += ["period"]
# A row must be one line, and a workbook cannot hold these.
_CONTROLS = dict.fromkeys([*range(32), 0x85, 0x2028, 0x2029, 0xFFFE, 0xFFFF], " ")


def concordance_of(periods: Sequence[Period], targets: Sequence[str], sample: int | None, seed: int) -> pd.DataFrame:
    """By target as they are listed, then in the corpus's order."""
    place = {target: number for number, target in enumerate(targets)}
    uses = [(use, period.name) for period in periods for use in period.uses(targets, sample, seed, spread=True)]
    rows = [_row(use, period) for use, period in sorted(uses, key=lambda pair: place[pair[0].lemma])]
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(("start", "end", "line", "year"), "Int64"))


def _row(use: Usage, period: str) -> tuple[object, ...]:
    text = use.text.translate(_CONTROLS) if not use.text.isprintable() else use.text
    left, target, right = text[: use.start], text[use.start : use.end], text[use.end :]
    name = use.id if use.id.startswith(f"{use.lemma}:") else f"{use.lemma}:{use.id}"
    where = " ".join((use.document or "").split()), use.line, use.year, period
    return name, use.lemma, "", target, use.start, use.end, text, left, right, *where
