"""Each word's evidence, joined to its row of the scores."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from senseshift.change.report.picture import Picture, lay_out
from senseshift.change.report.words import steps_of
from senseshift.change.result import ChangeResult, Evidence


@dataclass(frozen=True)
class Card:
    """One word's section of the page."""

    #: Made of a number, since a word can hold anything.
    anchor: str
    evidence: Evidence
    #: The word's cells in `scores.tsv` and `turnover.tsv`, less the missing ones.
    row: dict[str, Any]
    #: By the period that each leads into; None where the word was not scored.
    steps: dict[str, float | None]
    picture: Picture | None


def cards(result: ChangeResult) -> list[Card]:
    """Those of the words that have something to show."""
    shown = [
        one
        for one in result.evidence
        if one.picture or any(side.neighbours or side.collocates or side.sentences for side in one.sides)
    ]
    rows = result.scores.set_index("word").reindex([one.word for one in shown])
    if result.turnover is not None:
        rows["event"] = result.turnover.set_index("word").event
    steps = steps_of(rows, result.periods)
    return [
        Card(
            anchor=f"word-{place + 1}",
            evidence=one,
            row={str(name): cell for name, cell in row.items() if not pd.isna(cell)},
            steps={name: None if pd.isna(step) else step for name, step in zip(steps, its_steps, strict=True)},
            picture=lay_out(one.word, one.picture) if one.picture else None,
        )
        for place, (one, row, its_steps) in enumerate(
            zip(shown, rows.to_dict("records"), steps.to_numpy(), strict=True)
        )
    ]
