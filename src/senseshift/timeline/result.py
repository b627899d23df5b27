"""What a timeline found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from senseshift.task import Result
from senseshift.timeline.evidence import Evidence


@dataclass(frozen=True)
class TimelineResult(Result):
    """Each sense's share in each period, what happened to the senses, and the uses that show it."""

    dataset: str
    #: What a reader must know of the data before any result, or "".
    description: str
    #: The column whose values were compared, or None over time. The tables' column `period` then holds those groups.
    by: str | None
    #: What the intervals and tests count, such as "author" or "document".
    unit: str
    #: Who gave the senses, as the end of a sentence.
    source: str
    #: What to bear in mind about them.
    cautions: Sequence[str]
    #: The words that have too few units on a side to tell whether their senses differ.
    untold: Sequence[str]
    min_uses: int
    #: All words: those with an event first, and within each group those that moved most.
    ranked: Sequence[str]
    #: How many of them to draw.
    figures: int
    #: By file stem: `shares`, `scores`, `steps`, `events` and `attestations`. Groups have `distances` and `differences`
    #: in place of the third and fourth. If a model labelled uses that the data labels too, there are also
    #: `annotated_shares` and `agreement`.
    tables: Mapping[str, pd.DataFrame]
    evidence: Evidence
    #: Whether some senses are a model's guesses, and the shares allow for its errors.
    is_corrected: bool
    #: Whether some word's uses are a random sample of each period, at rates that may differ between the periods.
    is_sampled: bool
    #: Whether the data labels every use, and a model's senses are shown in their place so that it can be judged.
    judges_model: bool

    @property
    def findings(self) -> pd.DataFrame:
        """The table of events, or of differences between groups, with the words in the order of `ranked`."""
        rank = {word: place for place, word in enumerate(self.ranked)}
        table = self.tables["differences" if self.by else "events"]
        return table.sort_values("lemma", key=lambda lemmas: lemmas.map(rank), kind="stable")

    @property
    def told(self) -> list[str]:
        """The words that had enough units to be tested."""
        untold = set(self.untold)
        return [word for word in self.ranked if word not in untold]
