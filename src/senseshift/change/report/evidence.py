"""Joins each word's evidence to its row of the scores, as a card for the page."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from senseshift.change.evidence.records import WordEvidence
from senseshift.change.report.picture import Picture, lay_out
from senseshift.change.report.words import steps_of
from senseshift.change.result import ChangeResult


@dataclass(frozen=True)
class Card:
    """One word's section of the page."""

    #: The section's id in the page. It is made of a number, since a word can hold any character.
    anchor: str
    evidence: WordEvidence
    #: The word's cells in `scores.tsv` and `turnover.tsv`, less the missing ones.
    row: dict[str, Any]
    #: The word's score in each step, by the period that the step leads into. It is None where it was not scored.
    steps: dict[str, float | None]
    picture: Picture | None


def cards(result: ChangeResult) -> list[Card]:
    """Return a card for each word of a result's evidence that has a picture, neighbours, collocates or sentences."""
    shown = [
        one
        for one in result.evidence
        if one.picture or any(side.neighbours or side.collocates or side.sentences for side in one.sides)
    ]
    rows = result.scores.set_index("word").reindex([one.word for one in shown])
    if result.turnover is not None:
        rows["event"] = result.turnover.set_index("word").event
    steps = steps_of(rows, result.periods)
    found: list[Card] = []
    for evidence, row, own_steps in zip(shown, rows.to_dict("records"), steps.to_numpy(), strict=True):
        card = Card(
            anchor=f"word-{len(found) + 1}",
            evidence=evidence,
            row={str(name): cell for name, cell in row.items() if not pd.isna(cell)},
            steps={name: None if pd.isna(step) else step for name, step in zip(steps, own_steps, strict=True)},
            picture=lay_out(evidence.word, evidence.picture) if evidence.picture else None,
        )
        found.append(card)
    return found
