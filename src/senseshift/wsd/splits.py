"""Protocols: which examples train, choose and test. They look at sentences, words and documents, never at senses."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.data.types import Usage
from senseshift.errors import InputError

_DEV_SHARE = 0.2
_INNER_FOLDS = 5


@dataclass(frozen=True)
class Split:
    """Positions among the dataset's usages. `dev` may be empty."""

    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray


def sentence_of(usage: Usage) -> str:
    """Repeats of a sentence count as one, whichever word they are about."""
    return _squeezed(usage.text)


@functools.lru_cache(maxsize=1)  # in running text, the uses of a sentence follow each other
def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


class SplitProtocol:
    """Divides examples into training, dev and test parts."""

    #: How often each example could be tested.
    trials: int
    #: At most so many training examples a word, and no dev part.
    train_size: int | None = None

    def unit(self, usage: Usage) -> str:
        """What is held out whole."""
        return sentence_of(usage)

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        raise NotImplementedError


@dataclass(frozen=True)
class CrossValidation(SplitProtocol):
    """Each example is tested once in a trial."""

    folds: Annotated[int, Field(ge=2)]
    trials: PositiveInt
    dev: bool
    train_size: PositiveInt | None = None

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        units = [self.unit(usage) for usage in usages]
        if len(set(units)) < self.folds:
            raise InputError(
                f"protocol.folds={self.folds}, but only {len(set(units))} parts can be held out. Lower it."
            )
        splits = []
        for trial in range(self.trials):
            fold = _assign(usages, units, [1] * self.folds, [seed, trial])
            for test in range(self.folds):
                dev = (fold == (test + 1) % self.folds) & (self.dev and self.folds > 2)
                split = Split(*map(np.flatnonzero, ((fold != test) & ~dev, dev, fold == test)))
                splits.append(with_dev(split, usages, seed) if self.dev else split)
        return splits


@dataclass(frozen=True)
class UnseenDocuments(CrossValidation):
    """Cross-validation over whole documents."""

    def unit(self, usage: Usage) -> str:
        if usage.document is None:
            raise InputError(
                f"protocol=unseen_documents needs each example's document, and {usage.id} has none. "
                "Name the column with dataset.columns.document."
            )
        return usage.document


@dataclass(frozen=True)
class RandomSplit(SplitProtocol):
    """Each trial draws a test part anew."""

    test_share: Annotated[float, Field(gt=0, lt=1)]
    trials: PositiveInt
    train_size: PositiveInt | None = None

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        units, shares = [self.unit(usage) for usage in usages], [1 - self.test_share, self.test_share]
        sides = (_assign(usages, units, shares, [seed, trial]) for trial in range(self.trials))
        return [Split(*map(np.flatnonzero, (side == 0, [], side == 1))) for side in sides]


@dataclass(frozen=True)
class GivenSplit(SplitProtocol):
    """The split that the data brings."""

    train_size: PositiveInt | None = None
    trials = 1

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        if unplaced := next((usage for usage in usages if usage.split is None), None):
            raise InputError(
                f"protocol=given_split needs train, dev or test for each example, and {unplaced.id} has none. "
                "Name the column with dataset.columns.split, give dataset.test, or use protocol=cross_validation."
            )
        side = np.array([usage.split for usage in usages])
        return [Split(*(np.flatnonzero(side == name) for name in ("train", "dev", "test")))]


def with_dev(split: Split, usages: Sequence[Usage], seed: int) -> Split:
    """The split itself if it has a dev part; otherwise a fifth of its training sentences become one."""
    if len(split.dev):
        return split
    side = _divide_training(split, usages, [1 - _DEV_SHARE, _DEV_SHARE], seed)
    return Split(split.train[side == 0], split.train[side == 1], split.test)


def inner_splits(split: Split, usages: Sequence[Usage], seed: int, tests: int) -> list[Split]:
    """Splits that each test a fifth of the training part: as many as give so many tests, and at most all five."""
    fold = _divide_training(split, usages, [1] * _INNER_FOLDS, seed)
    needed = min(math.ceil(tests * _INNER_FOLDS / len(split.train)), _INNER_FOLDS)
    return [Split(split.train[fold != test], split.dev, split.train[fold == test]) for test in range(needed)]


def sampled(splits: Sequence[Split], usages: Sequence[Usage], size: int, seed: int) -> list[Split]:
    """Each word keeps its first training examples in one random order, so a larger sample holds a smaller one.

    A dev part would be more labels than `size` admits to, so there is none.
    """
    order = np.random.default_rng(seed).permutation(np.argsort([usage.digest for usage in usages], kind="stable"))
    words = pd.Series([usages[row].lemma for row in order], order)
    firsts = (words[words.index.isin(split.train)].groupby(words).head(size).index for split in splits)
    return [Split(np.sort(rows), np.arange(0), split.test) for rows, split in zip(firsts, splits, strict=True)]


def _divide_training(split: Split, usages: Sequence[Usage], shares: Sequence[float], seed: int) -> np.ndarray:
    train = [usages[row] for row in split.train]
    return _assign(train, [sentence_of(usage) for usage in train], shares, [seed])


def without_leaks(split: Split, sentences: np.ndarray, keeps_dev: bool = False) -> Split:
    """Leave out of training what is also tested: a given split, or two documents, may share a sentence."""
    dev = split.dev if keeps_dev else split.dev[~np.isin(sentences[split.dev], sentences[split.test])]
    held_out = sentences[np.concatenate([dev, split.test])]
    return Split(split.train[~np.isin(sentences[split.train], held_out)], dev, split.test)


def _assign(usages: Sequence[Usage], units: Sequence[str], shares: Sequence[float], seed: list[int]) -> np.ndarray:
    """Each example's part. Units go in random order to the part that most lacks their words."""
    rng = np.random.default_rng(seed)
    totals = Counter(usage.lemma for usage in usages)
    contents: dict[str, Counter[str]] = defaultdict(Counter)
    for usage, unit in zip(usages, units, strict=True):
        contents[unit][usage.lemma] += 1
    # Sorted first, so that the order of a file's rows does not matter. Large units tend to go first.
    urgency = {unit: contents[unit].total() * rng.uniform(0.5, 1.5) for unit in sorted(contents)}
    loads = {lemma: np.zeros(len(shares)) for lemma in totals}
    sizes, part = np.zeros(len(shares)), {}
    for unit in sorted(urgency, key=urgency.__getitem__, reverse=True):
        words = sorted(contents[unit].items())
        fullness = sum(count * (loads[lemma] + count / 2) / totals[lemma] for lemma, count in words) / np.array(shares)
        part[unit] = chosen = np.lexsort((rng.random(len(shares)), sizes / shares, fullness.round(12)))[0]
        for lemma, count in words:
            loads[lemma][chosen] += count
            sizes[chosen] += count
    return np.array([part[unit] for unit in units])
