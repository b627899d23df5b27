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
    #: Who gave the senses, as the end of a sentence.
    source: str
    #: What to bear in mind about them.
    cautions: Sequence[str]
    min_uses: int
    #: All words: those with an event first, and within each group those that moved most.
    ranked: Sequence[str]
    #: How many of them to draw.
    figures: int
    #: By file stem: `shares`, `scores`, `steps`, `events` and `attestations`. If a model labelled uses that the data
    #: labels too, there are also `annotated_shares` and `agreement`.
    tables: Mapping[str, pd.DataFrame]
    evidence: Evidence
    #: Whether some senses are a model's guesses, and the shares allow for its errors.
    is_corrected: bool
    #: Whether the data labels every use, and a model's senses are shown in their place so that it can be judged.
    judges_model: bool
