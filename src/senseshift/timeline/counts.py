"""One word's uses, counted by period and sense, and by who gave the sense."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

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

    @property
    def uses(self) -> np.ndarray:
        return self.raw.sum(axis=1)

    @cached_property
    def corrected(self) -> np.ndarray:
        return sum((one.correction.adjusted(one.counts) for one in self.guessed), self.labelled)

    def pooled(self, groups: Sequence[np.ndarray]) -> "WordCounts":
        """With one period for each group of positions, under the name of its first."""

        def summed(counts: np.ndarray) -> np.ndarray:
            return np.array([counts[group].sum(axis=0) for group in groups]).reshape(-1, *counts.shape[1:])

        return replace(
            self,
            periods=[self.periods[group[0]] for group in groups],
            raw=summed(self.raw),
            labelled=summed(self.labelled),
            guessed=[Guesses(one.correction, summed(one.counts), summed(one.pairs)) for one in self.guessed],
        )

    def with_at_least(self, uses: int) -> "WordCounts":
        return self.pooled(list(np.argwhere(self.uses >= uses)))

    def shares(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With the ends of their 95% intervals. All are missing in a period without uses."""
        uses = np.where(self.uses > 0, self.uses, np.nan)[:, None]
        share = (self.corrected / uses).clip(0, 1)
        low, high = wilson_interval(share, uses)
        if not self.guessed:
            return share, low, high
        rng = np.random.default_rng(1)
        own = self.labelled.sum(axis=1, keepdims=True)
        labelled = rng.binomial(own, self.labelled / own.clip(1), (DRAWS, *share.shape))
        least, most = self._draws()
        least, most = np.quantile(labelled + least, 0.025, axis=0), np.quantile(labelled + most, 0.975, axis=0)
        # A model's guesses never tell more than as many labels would.
        is_guessed = own < uses
        low = np.where(is_guessed, np.minimum(low, least / uses), low)
        high = np.where(is_guessed, np.maximum(high, most / uses), high)
        return share, low, high

    def p_absent(self) -> np.ndarray:
        """The p-value for the models' errors alone having given each sense's guesses."""
        return (1 + (self._draws()[0] < 1e-6).sum(axis=0)) / (1 + DRAWS)

    def _draws(self) -> tuple[np.ndarray, np.ndarray]:
        """Plausible counts among the guesses: without the senses that their model does not recognise, and with them."""
        least = most = np.zeros((DRAWS, *self.raw.shape))
        for one in self.guessed:
            draws = one.correction.draws(one.counts, one.pairs)
            least, most = least + draws * one.correction.recognised, most + draws
        return least, most


def count_words(uses: pd.DataFrame, confusions: Mapping[str, pd.DataFrame]) -> Iterator[WordCounts]:
    """`uses` has the columns `lemma`, `period` (a categorical), `document`, `sense`, `label` and `run`.

    `label` is the right sense where that is known. Elsewhere `run` is a key of `confusions`, whose tables have the
    columns `lemma`, `document`, `gold`, `predicted` and `count`.
    """
    for lemma, own in uses.groupby("lemma"):
        guesses = dict(list(own[own["label"].isna()].groupby("run")))
        tests = {run: confusions[run][confusions[run]["lemma"] == lemma] for run in guesses}
        named = [own["sense"], own["label"], *(rows[side] for rows in tests.values() for side in ("gold", "predicted"))]
        senses = pd.Index(sorted(set(pd.concat(named).dropna())))
        guessed = [
            Guesses(Correction(_by_document(tests[run], senses)), _by_period(rows, "sense", senses), _pairs(rows))
            for run, rows in guesses.items()
        ]
        counts = _by_period(own, "sense", senses), _by_period(own, "label", senses)
        yield WordCounts(lemma, list(own["period"].cat.categories), list(senses), *counts, guessed)


def _by_period(uses: pd.DataFrame, column: str, senses: pd.Index) -> np.ndarray:
    given, counts = uses.dropna(subset=column), np.zeros((len(uses["period"].cat.categories), len(senses)), int)
    np.add.at(counts, (given["period"].cat.codes, senses.get_indexer(given[column])), 1)
    return counts


def _pairs(uses: pd.DataFrame) -> np.ndarray:
    sizes = uses.groupby(["period", "document"], observed=True).size()
    pairs = (sizes * (sizes - 1)).groupby("period", observed=True).sum()
    return pairs.reindex(uses["period"].cat.categories, fill_value=0).to_numpy()


def _by_document(tests: pd.DataFrame, senses: pd.Index) -> np.ndarray:
    places, documents = pd.factorize(tests["document"])
    counts = np.zeros((len(documents), len(senses), len(senses)), int)
    counts[places, senses.get_indexer(tests["gold"]), senses.get_indexer(tests["predicted"])] = tests["count"]
    return counts
