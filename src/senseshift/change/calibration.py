"""A threshold with a known false discovery rate, from the scores that shuffled periods give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from senseshift.change.frequency_effect import FrequencyEffect, effective_counts
from senseshift.change.thresholds import Scores, Share, Threshold

_TAIL = 50


@dataclass(frozen=True)
class Calibrated(Threshold):
    """`value` is the false discovery rate: a word has changed if its q-value is at most that."""

    effect: FrequencyEffect
    #: The standardised scores of all words in all shuffles, sorted.
    null: np.ndarray

    def decide(self, table: pd.DataFrame) -> pd.DataFrame:
        from scipy.stats import false_discovery_control

        standardised = self.effect.standardise(table["distance"].to_numpy(), effective_counts(table))
        p_values = self._p_values(standardised)
        q_values = false_discovery_control(p_values)
        return table.assign(changed=q_values <= self.value, p_value=p_values, q_value=q_values)

    def _p_values(self, standardised: np.ndarray) -> np.ndarray:
        """The share of null scores as high. Past the highest, an exponential tail fitted to the top ones goes on.

        Without it the smallest p-value would be too large for a few changed words ever to pass, however far out.
        """
        null = self.null
        top = null[-min(_TAIL, len(null)) :]
        beyond = np.maximum(standardised - null[-1], 0) / max(np.mean(top[1:] - top[0]), 1e-6)
        return (len(null) - np.searchsorted(null, standardised) + 1) / (len(null) + 1) * np.exp(-beyond)


def calibrated(scores: Scores, *, value: Share, shuffles: PositiveInt) -> Calibrated:
    """Standardising by frequency lets all words share one null, fine enough for very small p-values."""
    shuffled = pd.concat([scores.shuffled(number) for number in range(1, shuffles + 1)])
    distances, counts = shuffled["distance"].to_numpy(), effective_counts(shuffled)
    effect = FrequencyEffect(distances, counts)
    return Calibrated(value, "shuffled periods", effect, np.sort(effect.standardise(distances, counts)))


calibrated.retrains = True  # type: ignore[attr-defined]
