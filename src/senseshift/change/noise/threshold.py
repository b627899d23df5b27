"""`threshold=above_noise`: a word has changed if the test says so, and its change stands out in size."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from senseshift.change.frequency_effect import MIN_WORDS, FrequencyEffect, effective_counts
from senseshift.change.noise.permutation import MIN_UNITS
from senseshift.change.thresholds import MeanStd, Population, Rule, Scores, Share, Threshold
from senseshift.defaults import FROM_YAML, defaults_from

#: The values of the column `reason`: why a word is not changed.
TOO_FEW, CONCENTRATED = "too few documents", "too concentrated"
WITHIN_NOISE, SMALL = "within noise", "small change"


@dataclass(frozen=True)
class NoiseCut(Threshold):
    """`value` is the least `size` of a changed word."""

    false_discovery_rate: float
    #: What gives a distance its size. None if the words are too few, and each is judged by its own dealings.
    effect: FrequencyEffect | None

    column = "size"

    def decide(self, scores: Scores) -> pd.DataFrame:
        from scipy.stats import false_discovery_control

        table, tested = scores.table, scores.tested()
        p = tested.p_values if tested else pd.Series(np.nan, table.index)
        # The frequent words have the rate to themselves, or the far more numerous rare ones would drown them.
        q = p.dropna().groupby(table["is_frequent"]).transform(false_discovery_control).reindex(p.index)
        size = tested.standing if tested and tested.standing is not None else p * np.nan
        if self.effect:
            size = self.effect.standardise(table["distance"].to_numpy(), effective_counts(table))
        # Such a word stands in enough documents, but they were pooled.
        is_spread = (table[["documents_old", "documents_new"]].fillna(0).min(axis=1) >= MIN_UNITS).astype(bool)
        faults = [p.isna() & is_spread, p.isna(), q > self.false_discovery_rate, size < self.value]
        reason = np.select(faults, [CONCENTRATED, TOO_FEW, WITHIN_NOISE, SMALL], "")
        return table.assign(changed=reason == "", size=size, p_value=p, q_value=q, reason=reason)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/above_noise")
class AboveNoise(Rule):
    """Where the data allows no test, it is `mean_std`."""

    k: float = FROM_YAML
    false_discovery_rate: Share = FROM_YAML
    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        tested = scores.tested()
        if tested is None:
            return replace(MeanStd(k=self.k, population=self.population)(scores), stands_in=True)
        peers, name = scores.rows(self.population, "vocabulary")
        if len(peers) < MIN_WORDS:
            peers, name = scores.rows("auto", "vocabulary")
        effect = None
        if len(peers) >= MIN_WORDS:
            is_signed = scores.table["distance"].min() < 0
            effect = FrequencyEffect(peers["distance"].to_numpy(), effective_counts(peers), is_signed)
        name = name if effect else "own dealings"
        return NoiseCut(self.k, name, self.false_discovery_rate, effect, units=tested.units)

    def check(self, outline: Scores) -> None:
        MeanStd(k=self.k, population=self.population).check(outline)
