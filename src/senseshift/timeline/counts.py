"""One word's uses, counted by period and sense, and by who gave the sense."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from senseshift.stats.intervals import wilson_interval
from senseshift.timeline.correction import DRAWS, Correction


@dataclass(frozen=True)
class Guesses:
    """One model's senses for a word's uses."""

    correction: Correction
    #: Periods × senses.
    counts: np.ndarray
    #: In each period, the ordered pairs of uses from one document.
    pairs: np.ndarray


@dataclass(frozen=True)
class WordCounts:
    """The arrays are periods × senses."""

    lemma: str
    periods: list[str]
    senses: list[str]
    #: The senses as they were given.
    raw: np.ndarray
    #: Those that are taken as right.
    labelled: np.ndarray
    #: The others, for each model.
    guessed: Sequence[Guesses]

    @cached_property
    def uses(self) -> np.ndarray:
        return self.raw.sum(axis=1)

    @cached_property
    def corrected(self) -> np.ndarray:
        return sum((one.correction.adjusted(one.counts) for one in self.guessed), self.labelled)

    def sides(self, cut: int, order: int) -> "WordCounts":
        """With two periods: so many at the start, or with `order=-1` at the end, and then the rest."""
        return self._regrouped(["first", "rest"], lambda counts: np.add.reduceat(counts[::order], [0, cut]))

    def with_at_least(self, uses: int) -> "WordCounts":
        if (enough := self.uses >= uses).all():
            return self
        return self._regrouped(list(compress(self.periods, enough)), lambda counts: counts[enough])

    def _regrouped(self, periods: list[str], regroup: Callable[[np.ndarray], np.ndarray]) -> "WordCounts":
        guessed = [Guesses(one.correction, regroup(one.counts), regroup(one.pairs)) for one in self.guessed]
        return WordCounts(self.lemma, periods, self.senses, regroup(self.raw), regroup(self.labelled), guessed)

    def shares(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With the ends of their 95% intervals. All are missing in a period without uses."""
        uses = np.where(self.uses > 0, self.uses, np.nan)[:, None]
        share = (self.corrected / uses).clip(0, 1)
        low, high = wilson_interval(share, uses)
        if not self.guessed:
            return share, low, high
        least, most, _ = self._drawn
        # A model's guesses never tell more than as many labels would.
        is_guessed = self.labelled.sum(axis=1, keepdims=True) < uses
        low = np.where(is_guessed, np.minimum(low, least / uses), low)
        high = np.where(is_guessed, np.maximum(high, most / uses), high)
        return share, low, high

    def p_absent(self) -> np.ndarray:
        """The p-value for the models' errors alone having given each sense's guesses."""
        return self._drawn[2] if self.guessed else np.ones(self.raw.shape)

    @cached_property
    def _drawn(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ends of each count's interval, and `p_absent`. Only the upper end counts unrecognised senses' guesses."""
        least = most = np.zeros((DRAWS, *self.raw.shape))
        labelled: np.ndarray | int = 0
        for one in self.guessed:
            draws = one.correction.draws(one.counts, one.pairs)
            least, most = least + draws * one.correction.recognised, most + draws
        if (own := self.labelled.sum(axis=1, keepdims=True)).any():
            labelled = np.random.default_rng(1).binomial(own, self.labelled / own.clip(1), least.shape)
        ends = np.quantile(labelled + least, 0.025, axis=0), np.quantile(labelled + most, 0.975, axis=0)
        return *ends, (1 + (least < 1e-6).sum(axis=0)) / (1 + DRAWS)


def count_words(uses: pd.DataFrame, confusions: Mapping[str, pd.DataFrame]) -> Iterator[WordCounts]:
    """`uses` has the columns `lemma`, `period` (a categorical), `document`, `sense`, `label` and `run`.

    `label` is the right sense where that is known. Elsewhere `run` is a key of `confusions`, whose tables have the
    columns `lemma`, `document`, `gold`, `predicted` and `count`.
    """
    periods, guesses = list(uses["period"].cat.categories), uses[uses["label"].isna()]
    raw, labelled = _tallied(uses, ["lemma"], "sense"), _tallied(uses, ["lemma"], "label")
    guessed, pairs = _tallied(guesses, ["lemma", "run"], "sense"), _pairs(guesses)
    tested = defaultdict(list)
    for run, confusion in confusions.items():
        for lemma, *test in confusion[["lemma", "document", "gold", "predicted", "count"]].values.tolist():
            tested[lemma, run].append(test)
    for (lemma,), own in sorted(raw.items()):
        keys = [(lemma, run) for run in sorted(confusions) if (lemma, run) in guessed]
        in_tests = (sense for key in keys for test in tested[key] for sense in test[1:3])
        senses = sorted({*own, *labelled[lemma,], *in_tests})
        models = [
            Guesses(
                Correction(_by_document(tested[key], senses)), _by_period(guessed[key], senses, periods), pairs[key]
            )
            for key in keys
        ]
        counts = _by_period(own, senses, periods), _by_period(labelled[lemma,], senses, periods)
        yield WordCounts(lemma, periods, senses, *counts, models)


def _tallied(uses: pd.DataFrame, keys: list[str], column: str) -> dict[tuple[str, ...], dict[str, np.ndarray]]:
    """By `keys`, and then by the sense in `column`: the uses in each period."""
    tallies = defaultdict[tuple[str, ...], dict[str, np.ndarray]](dict)
    for (*key, sense), counts in _across_periods(uses.groupby([*keys, column, "period"], observed=True).size(), uses):
        tallies[tuple(key)][sense] = counts
    return tallies


def _pairs(guesses: pd.DataFrame) -> dict[tuple[str, ...], np.ndarray]:
    """By lemma and run, as `Guesses` holds them."""
    sizes = guesses.groupby(["lemma", "run", "period", "document"], observed=True).size()
    pairs = (sizes * (sizes - 1)).groupby(["lemma", "run", "period"], observed=True).sum()
    return defaultdict(lambda: np.zeros(len(guesses["period"].cat.categories), int), _across_periods(pairs, guesses))


def _across_periods(counts: pd.Series, uses: pd.DataFrame) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    table = counts.unstack("period", fill_value=0).reindex(columns=uses["period"].cat.categories, fill_value=0)
    return zip(table.index, table.to_numpy(int), strict=True)


def _by_period(tally: Mapping[str, np.ndarray], senses: list[str], periods: list[str]) -> np.ndarray:
    return np.column_stack([tally.get(sense, np.zeros(len(periods), int)) for sense in senses])


def _by_document(tests: list[list[Any]], senses: list[str]) -> np.ndarray:
    documents = {name: place for place, name in enumerate(dict.fromkeys(test[0] for test in tests))}
    counts = np.zeros((len(documents), len(senses), len(senses)), int)
    for document, gold, predicted, count in tests:
        counts[documents[document], senses.index(gold), senses.index(predicted)] = count
    return counts
