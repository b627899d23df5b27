"""The rule of `threshold=above_noise`: a word has changed if it passes the permutation test, by a large change."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from senseshift.change.frequency_effect import MIN_WORDS, FrequencyEffect, effective_counts
from senseshift.change.noise.permutation import MIN_UNITS
from senseshift.change.thresholds import MeanStd, Population, Rule, Scores, Share, Threshold
from senseshift.defaults import FROM_YAML, defaults_from

#: The `reason` of a word that stands in too few documents to be tested.
TOO_FEW = "too few documents"
#: The `reason` of a word that stands in enough documents, which were pooled into too few units to test it.
CONCENTRATED = "too concentrated"
#: The `reason` of a word that fails the test.
WITHIN_NOISE = "within noise"
#: The `reason` of a word that passes the test, but whose change is under the least size.
SMALL = "small change"
#: The `reason` of every word, if a period has too few works for any test.
TOO_FEW_WORKS = "too few works to tell"
#: The `reason` of a token with digits that is no target.
HAS_DIGITS = "has digits"
#: A word that is judged alone must pass as if it stood in a list of which this share passes.
_PASSING_SHARE = 0.4


@dataclass(frozen=True)
class NoiseCut(Threshold):
    """The cut that `AboveNoise` finds. A changed word passes the test, and has a `size` of at least `value`."""

    #: The highest q-value that passes the test.
    false_discovery_rate: float
    #: What turns a distance into a size. It is None if each word is judged alone, by the size that its test gives.
    effect: FrequencyEffect | None

    column = "size"
    is_test = True

    @property
    def level(self) -> float | None:
        """The highest p-value that passes if each word is judged alone. Otherwise it is None, and q-values decide."""
        return None if self.effect else self.false_discovery_rate * _PASSING_SHARE

    def decide(self, scores: Scores) -> pd.DataFrame:
        """Return the table with `changed`, `size`, `p_value`, `q_value`, and the `reason` why a word is unchanged."""
        table = scores.table
        test = scores.permutation_test()
        p = test.p_values if test else pd.Series(np.nan, table.index)
        # The frequent words have the rate to themselves, or the far more numerous rare ones would drown them.
        q = p.dropna().groupby(table["is_frequent"]).transform(false_discovery_control).reindex(p.index)
        size = test.sizes if test and test.sizes is not None else p * np.nan
        if self.effect:
            size = self.effect.standardise(table["distance"].to_numpy(), effective_counts(table))
        is_spread = (table[["documents_old", "documents_new"]].fillna(0).min(axis=1) >= MIN_UNITS).astype(bool)
        # A word gets the first reason that applies.
        applies = {
            CONCENTRATED: p.isna() & is_spread,
            TOO_FEW: p.isna(),
            WITHIN_NOISE: q > self.false_discovery_rate if self.level is None else p > self.level,
            SMALL: size < self.value,
        }
        reason = np.select(list(applies.values()), list(applies), "")
        return table.assign(changed=reason == "", size=size, p_value=p, q_value=q, reason=reason)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/above_noise")
class AboveNoise(Rule):
    """Calls a word changed if its contexts differ more between periods than between documents, and by a large amount.

    Where the data allows no permutation test, `MeanStd` stands in. A model of uses scores only the targets, and judges
    each of them alone, so that no verdict depends on the list.

    Args:
        k: The least size of a change: in standard deviations above words of like frequency or, for a word that is
            judged alone, in multiples of a fixed size.
        false_discovery_rate: The share of the words that pass the test which may do so by chance. A word that is judged
            alone needs a p-value of at most 0.4 times this.
        population: The words among which those of like frequency are found. "auto" takes the shared vocabulary, and
            under a model of uses no other words.
    """

    k: float = FROM_YAML
    false_discovery_rate: Share = FROM_YAML
    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        """Run the permutation test, and return a cut that knows how the distances depend on frequency."""
        test = scores.permutation_test()
        if test is None:
            return replace(self._stand_in()(scores), stands_in=True)
        peers, name = scores.rows(self.population, "vocabulary")
        if len(peers) < MIN_WORDS:
            peers, name = scores.rows("auto", "vocabulary")
        if len(peers) < MIN_WORDS or (scores.targets_only and self.population == "auto"):
            return NoiseCut(self.k, test.sized_by, self.false_discovery_rate, None, units=test.units)
        is_signed = scores.table["distance"].min() < 0
        effect = FrequencyEffect(peers["distance"].to_numpy(), effective_counts(peers), is_signed)
        return NoiseCut(self.k, name, self.false_discovery_rate, effect, units=test.units)

    def check(self, outline: Scores) -> None:
        """Raise an `InputError` before training if the population has no words. The test itself is not run."""
        self._stand_in().check(outline)

    def _stand_in(self) -> MeanStd:
        """Return the rule that decides where the data allows no test."""
        return MeanStd(k=self.k, population=self.population)
