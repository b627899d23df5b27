"""Joins each word's evidence to its row of the scores, as a card for the page."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from senseshift.change.evidence.records import WordEvidence
from senseshift.change.report.drift import Curve
from senseshift.change.report.picture import Picture, lay_out
from senseshift.change.report.steps import steps_of
from senseshift.change.report.terms import Terms
from senseshift.change.result import ChangeResult


@dataclass(frozen=True)
class Card:
    """One word's section of the page."""

    #: The section's id in the page. It is made of a number, since a word can hold any character.
    anchor: str
    evidence: WordEvidence
    #: The word's cells in `scores.tsv` or, if it has no score, in the vocabulary, less the missing ones.
    row: dict[str, Any]
    #: The name of each side of its evidence: the periods, or the times before and from its own year.
    sides: list[str]
    #: The word's score in each step, by the period that the step leads into. It is None where it was not scored.
    steps: dict[str, float | None]
    picture: Picture | None
    curve: Curve | None
    #: Whether the page shows it at once. Other cards appear when a link or the search box asks for them.
    is_open: bool


def cards(result: ChangeResult, terms: Terms, curves: Mapping[str, Curve], open_words: Collection[str]) -> list[Card]:
    """Return a card for each word of a result's evidence that has anything to show. Those of `open_words` are open."""
    shown = [
        one
        for one in result.evidence
        if one.picture or any(side.neighbours or side.collocates or side.examples for side in one.sides)
    ]
    words = [one.word for one in shown]
    scores = result.scores.set_index("word").reindex(words)
    unscored = result.vocabulary[result.vocabulary["word"].isin(words)].set_index("word")
    if result.turnover is not None:
        scores["event"] = result.turnover.set_index("word")["event"]
    steps = steps_of(scores, result.periods)
    found: list[Card] = []
    for evidence, cells, own_steps in zip(shown, scores.to_dict("records"), steps.to_numpy(), strict=True):
        word = evidence.word
        known = [*(unscored.loc[word].items() if word in unscored.index else ()), *cells.items()]
        row = {str(name): cell for name, cell in known if not pd.isna(cell)}
        sides = list(result.periods)
        if result.searched:
            year = terms.years(row["split_year"])
            sides = [f"before {year}", f"from {year}"]
        card = Card(
            anchor=f"word-{len(found) + 1}",
            evidence=evidence,
            row=row,
            sides=sides,
            steps={name: None if pd.isna(step) else step for name, step in zip(steps, own_steps, strict=True)},
            picture=lay_out(word, evidence.picture) if evidence.picture else None,
            curve=curves.get(word),
            is_open=word in open_words,
        )
        found.append(card)
    return found
