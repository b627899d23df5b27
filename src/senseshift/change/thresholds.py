"""Rules for the score at or above which a word has changed."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.data.word_lists import read_word_list
from senseshift.errors import InputError

Population = Literal["auto", "vocabulary", "targets", "frequent"]
Share = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Scores:
    """What a rule may look at. The gold is not here."""

    #: By word: `score`, `count_old`, `count_new`, and the flags `is_target` and `is_frequent`.
    table: pd.DataFrame
    targets_only: bool
    seed: int
    #: The table that the nth random deal of the text to the periods gives. Each deal is a training.
    shuffled: Callable[[int], pd.DataFrame]

    def of(self, population: Population, default: Population) -> tuple[np.ndarray, str]:
        """The scores of a population, and its name. "auto" takes the default, or what must stand in for it."""
        if population == "auto":
            no_targets = default == "targets" and not self.table["is_target"].any()
            population = "targets" if self.targets_only else "frequent" if no_targets else default
        if population == "vocabulary" and self.targets_only:
            raise InputError("This model scores only the targets, so threshold.population cannot be vocabulary.")
        flag = {"targets": "is_target", "frequent": "is_frequent"}.get(population)
        scores = self.table["score"][self.table[flag]] if flag else self.table["score"]
        if scores.empty:
            fix = "Set dataset.targets" if population == "targets" else "Lower min_uses"
            raise InputError(f"The threshold's population ({population}) has no scored word. {fix}, or change it.")
        return scores.to_numpy(), population


@dataclass(frozen=True)
class Threshold:
    value: float
    population: str

    def decide(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with `changed`."""
        return table.assign(changed=table["score"] >= self.value)


def needs_vocabulary(rule: Callable[..., Threshold]) -> Callable[..., Threshold]:
    rule.needs_vocabulary = True  # type: ignore[attr-defined]
    return rule


def mean_std(scores: Scores, *, k: float, population: Population) -> Threshold:
    values, name = scores.of(population, "vocabulary")
    return Threshold(values.mean() + k * values.std(), name)


def mean(scores: Scores, *, population: Population) -> Threshold:
    """Pražák et al. (2020)."""
    return mean_std(scores, k=0, population=population)


def median(scores: Scores, *, population: Population) -> Threshold:
    values, name = scores.of(population, "targets")
    return Threshold(float(np.median(values)), name)


def gamma(scores: Scores, *, quantile: Share, population: Population) -> Threshold:
    """Zhou and Li (2020)."""
    from scipy import stats

    values, name = scores.of(population, "targets")
    if values.min() < 0 or len(np.unique(values[values > 0])) < 2:
        raise InputError(f"A gamma fit needs two different positive scores and no negative one among the {name}.")
    # A score of exactly 0 has no likelihood under a gamma distribution.
    return Threshold(stats.gamma.ppf(quantile, *stats.gamma.fit(values[values > 0], floc=0)), name)


@needs_vocabulary
def random_words(scores: Scores, *, words: PositiveInt, quantile: Share) -> Threshold:
    """Amar and Liebeskind (2020)."""
    values = scores.table["score"].sort_index().to_numpy()
    drawn = np.random.default_rng(scores.seed).choice(values, min(words, len(values)), replace=False)
    return Threshold(float(np.quantile(drawn, quantile)), "random words")


@needs_vocabulary
def stopword_bins(
    scores: Scores, *, stop_list: Path | None, words: PositiveInt, bins: Annotated[int, Field(ge=2)]
) -> Threshold:
    """Martinc et al. (2020)."""
    table = scores.table
    if stop_list:
        stable, name = table[table.index.isin(read_word_list(stop_list))], "stop list"
    else:
        order = np.argsort(-(table["count_old"] + table["count_new"]).to_numpy(), kind="stable")
        stable, name = table.iloc[order[:words]], "most frequent words"
    if stable["score"].nunique() < 2:
        raise InputError(f"Fewer than two words of the {name} have different scores. Check threshold.stop_list.")
    counts, edges = np.histogram(stable["score"], bins)
    thin = next((i for i in range(1, bins) if counts[i] < len(stable) / bins), bins - 1)
    return Threshold(edges[thin + 1], name)


def fixed(scores: Scores, *, value: float) -> Threshold:
    return Threshold(value, "none")
