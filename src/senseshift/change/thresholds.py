"""The options of `threshold`: rules that decide from the scores which words have changed."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy import stats

from senseshift.change.frequency_effect import FrequencyEffect, effective_counts
from senseshift.change.noise.testing import PermutationTest
from senseshift.data.corpus.typography import plain_marks
from senseshift.data.labels.word_lists import read_word_list
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError

#: The words whose scores a threshold is drawn from: all scored ones, the targets, or those with `min_uses` uses.
Population = Literal["auto", "vocabulary", "targets", "frequent"]
Share = Annotated[float, Field(gt=0, lt=1)]
#: How many of the highest shuffled scores the tail of the null distribution is fitted to.
_TAIL = 50


@dataclass(frozen=True)
class Scores:
    """All that a threshold's rule may look at. The gold is not here, so that no rule can peek at it.

    Example::

        def top_share(scores: Scores, share: float) -> float:
            return scores.table["score"].quantile(1 - share)
    """

    #: A row for each word, with `score`, `count_old`, `count_new`, and the flags `is_target` and `is_frequent`.
    table: pd.DataFrame
    #: Whether the model scores only the targets, and not the whole vocabulary.
    targets_only: bool
    #: The job's seed, for a rule that draws at random.
    seed: int
    #: Returns the table that the nth shuffle of the periods gives. Each shuffle costs a training.
    shuffled: Callable[[int], pd.DataFrame]
    #: Runs the permutation test of the words' contexts. It returns None if the data allows no test.
    permutation_test: Callable[[], PermutationTest | None] = lambda: None

    def vocabulary(self) -> pd.DataFrame:
        """Return the table of all scored words, or raise an `InputError` if the model scores only the targets."""
        if self.targets_only:
            raise InputError(
                "This threshold needs the whole vocabulary, and the model scores only targets. Use median."
            )
        return self.table

    def of(self, population: Population, default: Population) -> tuple[np.ndarray, str]:
        """Return the scores of a population of words, and its name. `rows` says what "auto" means."""
        rows, name = self.rows(population, default)
        return rows["score"].to_numpy(), name

    def rows(self, population: Population, default: Population) -> tuple[pd.DataFrame, str]:
        """Return the table's rows for a population of words, and the name of the population that was taken.

        "auto" takes `default`. The targets stand in for it if no other words are scored, and the frequent words stand
        in for the targets if there are none.
        """
        if population == "auto":
            population = self._stand_in_for(default)
        if population == "vocabulary" and self.targets_only:
            raise InputError("This model scores only the targets, so threshold.population cannot be vocabulary.")
        flag = {"targets": "is_target", "frequent": "is_frequent"}.get(population)
        rows = self.table[self.table[flag]] if flag else self.table
        if rows.empty:
            fix = "Set dataset.targets" if population == "targets" else "Lower min_uses"
            raise InputError(f"The threshold's population ({population}) has no scored word. {fix}, or change it.")
        return rows, population

    def _stand_in_for(self, default: Population) -> Population:
        """Return a rule's default population if these scores have it, and otherwise the nearest that they have."""
        if self.targets_only:
            return "targets"
        if default == "targets" and not self.table["is_target"].any():
            return "frequent"
        return default


@dataclass(frozen=True)
class Threshold:
    """The cut that a rule found between changed and unchanged words, and where it came from."""

    #: A word has changed if it reaches this value.
    value: float
    #: The name of the words that the value was drawn from.
    population: str
    _: KW_ONLY
    #: If a permutation test decides too, what it permuted, such as "authors", "works", "passages" or "uses".
    units: str = ""
    #: Whether the cut stands in for a test that the data did not allow.
    stands_in: bool = False

    #: The column of the scores' table that `value` is compared with.
    column: ClassVar[str] = "score"
    #: Whether a changed word has passed a test against chance.
    is_test: ClassVar[bool] = False

    @property
    def level(self) -> float | None:
        """The highest p-value that passes, if a test judges each word alone, and otherwise None."""
        return None

    def decide(self, scores: Scores) -> pd.DataFrame:
        """Return the scores' table with a column `changed`, which is true where the score reaches `value`."""
        return scores.table.assign(changed=scores.table["score"] >= self.value)


class Rule:
    """Finds the threshold from the scores. A subclass writes `__call__`.

    A plain function of `Scores` that returns a number serves as well, but is not tried before the training.

    Example::

        class Highest(Rule):
            def __call__(self, scores):
                return Threshold(scores.table["score"].max(), "vocabulary")
    """

    def __call__(self, scores: Scores) -> Threshold:
        """Return the threshold for these scores."""
        raise NotImplementedError

    def check(self, outline: Scores) -> None:
        """Raise an `InputError` before training if the rule cannot work. The scores of `outline` are made up."""
        self(outline)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/mean_std")
class MeanStd(Rule):
    """Puts the threshold some standard deviations above the mean score.

    Args:
        k: The number of standard deviations.
        population: The words whose scores count. "auto" takes the shared vocabulary.
    """

    k: float = FROM_YAML
    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        """Return the mean of the population's scores plus `k` of their standard deviations."""
        values, name = scores.of(self.population, "vocabulary")
        return Threshold(values.mean() + self.k * values.std(), name)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/mean")
class Mean(MeanStd):
    """Puts the threshold at the mean score (Pražák et al. 2020).

    Args:
        population: The words whose scores count. "auto" takes the shared vocabulary.
    """

    k: float = field(default=0, init=False)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/median")
class Median(Rule):
    """Puts the threshold at the median score, so that half of the words have changed.

    Args:
        population: The words whose scores count. "auto" takes the targets, or without any the frequent words.
    """

    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        """Return the median of the population's scores."""
        values, name = scores.of(self.population, "targets")
        return Threshold(float(np.median(values)), name)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/gamma")
class Gamma(Rule):
    """Puts the threshold at a quantile of a gamma distribution that is fitted to the scores (Zhou and Li 2020).

    Args:
        quantile: The share of the fitted distribution that lies below the threshold.
        population: The words whose scores count. "auto" takes the targets, or without any the frequent words.
    """

    quantile: Share = FROM_YAML
    population: Population = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        """Fit a gamma distribution to the population's positive scores, and return its quantile."""
        values, name = scores.of(self.population, "targets")
        # A score of exactly 0 has no likelihood under a gamma distribution.
        positive = values[values > 0]
        if values.min() < 0 or len(np.unique(positive)) < 2:
            raise InputError(f"A gamma fit needs two different positive scores and no negative one among the {name}.")
        parameters = stats.gamma.fit(positive, floc=0)
        return Threshold(stats.gamma.ppf(self.quantile, *parameters), name)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/random_words")
class RandomWords(Rule):
    """Puts the threshold at a quantile of the scores of words drawn at random (Amar and Liebeskind 2020).

    Args:
        words: How many words are drawn from the scored vocabulary.
        quantile: The share of their scores that lies below the threshold.
    """

    words: PositiveInt = FROM_YAML
    quantile: Share = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        """Draw words by the job's seed, and return the quantile of their scores."""
        values = scores.vocabulary()["score"].sort_index().to_numpy()
        drawn = np.random.default_rng(scores.seed).choice(values, min(self.words, len(values)), replace=False)
        return Threshold(float(np.quantile(drawn, self.quantile)), "random words")


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/stopword_bins")
class StopwordBins(Rule):
    """Puts the threshold where the scores of words that should be stable thin out (Martinc et al. 2020).

    Args:
        stop_list: A file with one stable word a line, or None to take the most frequent shared words.
        words: How many of the most frequent words are taken, if there is no stop list.
        bins: The number of bins in the histogram of their scores.
    """

    stop_list: Path | None = FROM_YAML
    words: PositiveInt = FROM_YAML
    bins: Annotated[int, Field(ge=2)] = FROM_YAML

    def __call__(self, scores: Scores) -> Threshold:
        """Return the upper edge of the first bin, after the lowest, that has fewer stable words than the mean bin."""
        table = scores.vocabulary()
        if self.stop_list:
            name = "stop list"
            words = read_word_list(Path(self.stop_list))
            stable = table[table.index.isin([*words, *map(plain_marks, words)])]
        else:
            name = "most frequent words"
            order = np.argsort(-(table["count_old"] + table["count_new"]).to_numpy(), kind="stable")
            stable = table.iloc[order[: self.words]]
        if stable["score"].nunique() < 2:
            raise InputError(f"Fewer than two words of the {name} have different scores. Check threshold.stop_list.")
        counts, edges = np.histogram(stable["score"], self.bins)
        thin_bins = (number for number in range(1, self.bins) if counts[number] < len(stable) / self.bins)
        return Threshold(edges[next(thin_bins, self.bins - 1) + 1], name)


def fixed(scores: Scores, *, value: float) -> Threshold:
    """Return `value` as the threshold, whatever the scores are."""
    return Threshold(value, "none")


@dataclass(frozen=True)
class CalibratedCut(Threshold):
    """The cut that `Calibrated` finds. A changed word has a q-value of at most `value`, the false discovery rate."""

    #: How the distances in shuffled periods depend on frequency.
    effect: FrequencyEffect
    #: The standardised distances of all words in all shuffles, sorted.
    null: np.ndarray

    column = "q_value"
    is_test = True

    def decide(self, scores: Scores) -> pd.DataFrame:
        """Test each word against the shuffles, and return the table with `changed`, `p_value` and `q_value`."""
        table = scores.table
        standardised = self.effect.standardise(table["distance"].to_numpy(), effective_counts(table))
        p_values = self._p_values(standardised)
        q_values = stats.false_discovery_control(p_values)
        return table.assign(changed=q_values <= self.value, p_value=p_values, q_value=q_values)

    def _p_values(self, standardised: np.ndarray) -> np.ndarray:
        """Return for each standardised distance the share of shuffled ones that are as high.

        Past the highest, an exponential tail that is fitted to the top ones goes on. Without it the smallest p-value
        would be too large for a few changed words ever to pass, however far out they lie.
        """
        null = self.null
        top = null[-min(_TAIL, len(null)) :]
        beyond = np.maximum(standardised - null[-1], 0) / max(np.mean(top[1:] - top[0]), 1e-6)
        as_high = len(null) - np.searchsorted(null, standardised)
        return (as_high + 1) / (len(null) + 1) * np.exp(-beyond)


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/threshold/calibrated")
class Calibrated(Rule):
    """Tests each word's distance against the distances that the model gives in shuffled periods.

    Standardising by frequency lets all words share one null distribution, which is then fine enough for small p-values.

    Args:
        value: The false discovery rate.
        shuffles: How often the periods are shuffled. Each shuffle costs one more training.
    """

    value: Share = FROM_YAML
    shuffles: PositiveInt = FROM_YAML

    def __call__(self, scores: Scores) -> CalibratedCut:
        """Train on the shuffled periods, and return a cut that holds their distances as its null distribution."""
        if scores.targets_only:
            raise InputError(
                "threshold=calibrated compares words with each other, and a contextual score also reflects how varied "
                "a word's uses are. Use another threshold, and control=shuffled to see its false alarms."
            )
        shuffled = pd.concat([scores.shuffled(number) for number in range(1, self.shuffles + 1)])
        distances = shuffled["distance"].to_numpy()
        counts = effective_counts(shuffled)
        effect = FrequencyEffect(distances, counts)
        return CalibratedCut(self.value, "shuffled periods", effect, np.sort(effect.standardise(distances, counts)))
