"""A threshold with a known false discovery rate, from the scores that shuffled periods give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from senseshift.change.frequency_effect import FrequencyEffect, effective_counts
from senseshift.change.thresholds import Scores, Share, Threshold
from senseshift.terminal import say


@dataclass(frozen=True)
class Calibrated(Threshold):
    """`value` is the false discovery rate: a word has changed if its q-value is at most that."""

    effect: FrequencyEffect
    #: The standardised scores of all words in all shuffles, sorted.
    null: np.ndarray

    def decide(self, table: pd.DataFrame) -> pd.DataFrame:
        from scipy.stats import false_discovery_control

        standardised = self.effect.standardise(table["distance"].to_numpy(), effective_counts(table))
        as_high = len(self.null) - np.searchsorted(self.null, standardised)
        p_values = (as_high + 1) / (len(self.null) + 1)
        q_values = false_discovery_control(p_values)
        return table.assign(changed=q_values <= self.value, p_value=p_values, q_value=q_values)


def calibrated(scores: Scores, *, value: Share, shuffles: PositiveInt) -> Calibrated:
    """Standardising by frequency lets all words share one null, fine enough for very small p-values."""
    say(f"Calibrating on {shuffles} shuffles of the periods")
    shuffled = pd.concat([scores.shuffled(number) for number in range(1, shuffles + 1)])
    distances, counts = shuffled["distance"].to_numpy(), effective_counts(shuffled)
    effect = FrequencyEffect(distances, counts)
    return Calibrated(value, "shuffled periods", effect, np.sort(effect.standardise(distances, counts)))


calibrated.retrains = True  # type: ignore[attr-defined]
