"""The options of `threshold`: rules for which words have changed."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.change.frequency_effect import FrequencyEffect, effective_counts
from senseshift.change.noise.testing import Tested
from senseshift.data.corpus.typography import plain_marks
from senseshift.data.labels.word_lists import read_word_list
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError

Population = Literal["auto", "vocabulary", "targets", "frequent"]
Share = Annotated[float, Field(gt=0, lt=1)]
_TAIL = 50


@dataclass(frozen=True)
class Scores:
    """What a rule may look at. The gold is not here."""

    #: By word: `score`, `count_old`, `count_new`, and the flags `is_target` and `is_frequent`.
    table: pd.DataFrame
    targets_only: bool
    seed: int
    #: The table that the nth shuffle of the periods gives. Each shuffle is a training.
    shuffled: Callable[[int], pd.DataFrame]
    #: Runs the test of contexts. None if the data allows none.
    tested: Callable[[], Tested | None] = lambda: None

    def vocabulary(self) -> pd.DataFrame:
        if self.targets_only:
            raise InputError(
                "This threshold needs the whole vocabulary, and the model scores only targets. Use median."
            )
        return self.table

    def of(self, population: Population, default: Population) -> tuple[np.ndarray, str]:
        """The scores of a population, and its name. "auto" takes the default, or what must stand in for it."""
        rows, name = self.rows(population, default)
        return rows["score"].to_numpy(), name

    def rows(self, population: Population, default: Population) -> tuple[pd.DataFrame, str]:
        if population == "auto":
            no_targets = default == "targets" and not self.table["is_target"].any()
            population = "targets" if self.targets_only else "frequent" if no_targets else default
        if population == "vocabulary" and self.targets_only:
            raise InputError("This model scores only the targets, so threshold.population cannot be vocabulary.")
        flag = {"targets": "is_target", "frequent": "is_frequent"}.get(population)
        rows = self.table[self.table[flag]] if flag else self.table
        if rows.empty:
            fix = "Set dataset.targets" if population == "targets" else "Lower min_uses"
            raise InputError(f"The threshold's population ({population}) has no scored word. {fix}, or change it.")
        return rows, population


@dataclass(frozen=True)
class Threshold:
    """A cut between changed and unchanged, and the words that it came from."""

    value: float
    population: str
    _: KW_ONLY
    #: What a test of contexts dealt out, if one decides too: documents, passages or uses.
    units: str = ""
    #: Whether it stands in for a test that the data did not allow.
    stands_in: bool = False

    #: The column that `value` cuts.
    column: ClassVar[str] = "score"

    def decide(self, scores: Scores) -> pd.DataFrame:
        """The table with `changed`."""
        return scores.table.assign(changed=scores.table["score"] >= self.value)


class Rule:
    """A way to find the threshold. A plain function of `Scores` is one too, but is not tried before training."""

    def __call__(self, scores: Scores) -> Threshold:
        raise NotImplementedError

    def check(self, outline: Scores) -> None:
        """Refuse words or settings that it cannot work with. The scores are stand-ins."""
        self(outline)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/mean_std")
class MeanStd(Rule):
    """So many standard deviations above the mean."""

    k: float = FROM_YAML
    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        values, name = scores.of(self.population, "vocabulary")
        return Threshold(values.mean() + self.k * values.std(), name)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/mean")
class Mean(MeanStd):
    """The mean (Pražák et al. 2020)."""

    k: float = field(default=0, init=False)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/median")
class Median(Rule):
    """Two groups of equal size."""

    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        values, name = scores.of(self.population, "targets")
        return Threshold(float(np.median(values)), name)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/gamma")
class Gamma(Rule):
    """A quantile of a gamma distribution that is fitted to the scores (Zhou and Li 2020)."""

    quantile: Share = FROM_YAML
    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        from scipy import stats

        values, name = scores.of(self.population, "targets")
        if values.min() < 0 or len(np.unique(values[values > 0])) < 2:
            raise InputError(f"A gamma fit needs two different positive scores and no negative one among the {name}.")
        # A score of exactly 0 has no likelihood under a gamma distribution.
        return Threshold(stats.gamma.ppf(self.quantile, *stats.gamma.fit(values[values > 0], floc=0)), name)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/random_words")
class RandomWords(Rule):
    """A quantile of the scores of words drawn at random (Amar and Liebeskind 2020)."""

    words: PositiveInt = FROM_YAML
    quantile: Share = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        values = scores.vocabulary()["score"].sort_index().to_numpy()
        drawn = np.random.default_rng(scores.seed).choice(values, min(self.words, len(values)), replace=False)
        return Threshold(float(np.quantile(drawn, self.quantile)), "random words")


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/stopword_bins")
class StopwordBins(Rule):
    """Where the scores of words that should be stable thin out (Martinc et al. 2020)."""

    stop_list: Path | None = FROM_YAML
    words: PositiveInt = FROM_YAML
    bins: Annotated[int, Field(ge=2)] = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        table = scores.vocabulary()
        if self.stop_list:
            words = read_word_list(self.stop_list)
            stable, name = table[table.index.isin([*words, *map(plain_marks, words)])], "stop list"
        else:
            order = np.argsort(-(table["count_old"] + table["count_new"]).to_numpy(), kind="stable")
            stable, name = table.iloc[order[: self.words]], "most frequent words"
        if stable["score"].nunique() < 2:
            raise InputError(f"Fewer than two words of the {name} have different scores. Check threshold.stop_list.")
        counts, edges = np.histogram(stable["score"], self.bins)
        thin = next((i for i in range(1, self.bins) if counts[i] < len(stable) / self.bins), self.bins - 1)
        return Threshold(edges[thin + 1], name)


def fixed(scores: Scores, *, value: float) -> Threshold:
    return Threshold(value, "none")


@dataclass(frozen=True)
class Calibrated(Threshold):
    """`value` is the false discovery rate: a word has changed if its q-value is at most that."""

    effect: FrequencyEffect
    #: The standardised scores of all words in all shuffles, sorted.
    null: np.ndarray

    column = "q_value"

    def decide(self, scores: Scores) -> pd.DataFrame:
        from scipy.stats import false_discovery_control

        table = scores.table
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


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/calibrated")
class Calibration(Rule):
    """Tests each word against shuffles. Standardising by frequency lets all share one null, fine enough for small p."""

    value: Share = FROM_YAML
    shuffles: PositiveInt = FROM_YAML

    def __call__(self, scores: Scores) -> Calibrated:
        if scores.targets_only:
            raise InputError(
                "threshold=calibrated compares words with each other, and a contextual score also reflects how varied "
                "a word's uses are. Use another threshold, and control=shuffled to see its false alarms."
            )
        shuffled = pd.concat([scores.shuffled(number) for number in range(1, self.shuffles + 1)])
        distances, counts = shuffled["distance"].to_numpy(), effective_counts(shuffled)
        effect = FrequencyEffect(distances, counts)
        return Calibrated(self.value, "shuffled periods", effect, np.sort(effect.standardise(distances, counts)))
