"""Protocols, which say which examples train a model, which choose its settings, and which test it.

They look at sentences, words and documents, and never at senses.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.data.labels.annotations import is_picked
from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError

_DEV_SHARE = 0.2
#: So many guesses are enough to fit a calibration, which has two parameters.
_ENOUGH_TO_CALIBRATE = 200
#: The least and the most of a training part that is tested for that.
_INNER_SHARES = (0.2, 0.5)


@dataclass(frozen=True)
class Split:
    """One division of a dataset into training, dev and test examples, as positions among its usages.

    `dev` may be empty.
    """

    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray


def sentence_of(usage: Usage) -> str:
    """Return a key that all repeats of a use's sentence share, whatever their case, spacing and target word."""
    return _without_case_and_spaces(usage.text)


@functools.lru_cache(maxsize=1)  # in running text, the uses of a sentence follow each other
def _without_case_and_spaces(text: str) -> str:
    return "".join(text.casefold().split())


class SplitProtocol:
    """Divides examples into training, dev and test parts."""

    #: How many times the data is divided anew, and so how often an example can be tested.
    trials: int
    #: If set, each word keeps at most so many training examples, and there is no dev part.
    train_size: int | None = None

    def unit(self, usage: Usage) -> str:
        """Return the key of the group that is held out whole with this example: by default, its sentence."""
        return sentence_of(usage)

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        """Return one split of the examples for each fold of each trial."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/protocol/cross_validation")
class CrossValidation(SplitProtocol):
    """Divides the sentences into folds and tests each fold in turn, so a trial tests each example once.

    Args:
        folds: How many parts the examples are divided into.
        trials: How often they are divided anew.
        dev: Whether examples are also held out to choose the model's settings.
        train_size: The most training examples that a word keeps.
    """

    folds: Annotated[int, Field(ge=2)] = FROM_YAML
    trials: PositiveInt = FROM_YAML
    dev: bool = FROM_YAML
    train_size: PositiveInt | None = FROM_YAML

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        """Return a split for each fold of each trial. The fold after the tested one is the dev part."""
        units = [self.unit(usage) for usage in usages]
        if len(set(units)) < self.folds:
            raise InputError(
                f"protocol.folds={self.folds}, but only {len(set(units))} parts can be held out. Lower it."
            )
        splits = []
        for trial in range(self.trials):
            fold = _assign_parts(usages, units, [1] * self.folds, [seed, trial])
            for test in range(self.folds):
                is_test = fold == test
                # Of two folds, none can be spared, so `with_dev` takes the dev part out of the training part.
                is_dev = (fold == (test + 1) % self.folds) & (self.dev and self.folds > 2)
                split = Split(np.flatnonzero(~is_test & ~is_dev), np.flatnonzero(is_dev), np.flatnonzero(is_test))
                splits.append(with_dev(split, usages, seed) if self.dev else split)
        return splits


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/protocol/unseen_documents")
class UnseenDocuments(CrossValidation):
    """Cross-validates over whole documents, or a table's authors or works, so that no tested one was trained on."""

    def unit(self, usage: Usage) -> str:
        """Return the example's unit or else its document, and refuse an example that has neither."""
        unit = usage.metadata.get("unit", usage.document)
        if unit is None:
            raise InputError(
                f"protocol=unseen_documents needs each example's document, and {usage.id} has none. "
                "Name the column with dataset.columns.document."
            )
        return unit


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/protocol/random_split")
class RandomSplit(SplitProtocol):
    """Tests on a random `test_share` of the sentences, which each trial draws anew."""

    test_share: Annotated[float, Field(gt=0, lt=1)] = FROM_YAML
    trials: PositiveInt = FROM_YAML
    train_size: PositiveInt | None = FROM_YAML

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        """Return a split for each trial, with no dev part."""
        units = [self.unit(usage) for usage in usages]
        shares = [1 - self.test_share, self.test_share]
        sides = (_assign_parts(usages, units, shares, [seed, trial]) for trial in range(self.trials))
        return [Split(np.flatnonzero(side == 0), np.arange(0), np.flatnonzero(side == 1)) for side in sides]


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/protocol/given_split")
class GivenSplit(SplitProtocol):
    """Uses the division into train, dev and test that the data brings."""

    train_size: PositiveInt | None = FROM_YAML
    trials = 1

    def splits(self, usages: Sequence[Usage], seed: int) -> list[Split]:
        """Return the data's own split, and refuse data in which an example belongs to no part."""
        if unplaced := next((usage for usage in usages if usage.split is None), None):
            raise InputError(
                f"protocol=given_split needs train, dev or test for each example, and {unplaced.id} has none. "
                "Name the column with dataset.columns.split, give dataset.test, or use protocol=cross_validation."
            )
        side = np.array([usage.split for usage in usages])
        return [Split(*(np.flatnonzero(side == name) for name in ("train", "dev", "test")))]


def draw_splits(protocol: SplitProtocol, usages: Sequence[Usage], seed: int) -> list[Split]:
    """Return a protocol's splits, in which the picked examples only train, since they stand for no others.

    A picked example trains in each split that does not hold out its sentence or its document.
    """
    was_picked = np.array([is_picked(usage) for usage in usages])
    if not was_picked.any():
        return protocol.splits(usages, seed)
    random = np.flatnonzero(~was_picked)
    if not len(random):
        raise InputError(
            "No labelled use was drawn at random, and picked ones cannot test a model. Label some random ones, or "
            "test on the picked ones with dataset.columns.drawn=null."
        )
    units = pd.factorize(np.array([protocol.unit(usage) for usage in usages], dtype=object))[0]
    may_train = was_picked
    if isinstance(protocol, GivenSplit):
        may_train = was_picked & np.array([usage.split in (None, "train") for usage in usages])
    splits = []
    for own in protocol.splits([usages[row] for row in random.tolist()], seed):
        split = Split(random[own.train], random[own.dev], random[own.test])
        is_held_out = np.isin(units, units[np.concatenate([split.dev, split.test])])
        splits.append(replace(split, train=np.union1d(split.train, np.flatnonzero(may_train & ~is_held_out))))
    return splits


def with_dev(split: Split, usages: Sequence[Usage], seed: int) -> Split:
    """Return the split with a dev part: its own if it has one, and otherwise a fifth of its training sentences."""
    if len(split.dev):
        return split
    side = _divide_training(split, usages, [1 - _DEV_SHARE, _DEV_SHARE], seed)
    return Split(split.train[side == 0], split.train[side == 1], split.test)


def inner_split(split: Split, usages: Sequence[Usage], seed: int) -> Split:
    """Return a split that tests some of the training part, to calibrate on, and trains on the rest of it.

    It tests a fifth, or up to half where a fifth would be too few. Picked examples are not tested.
    """
    is_random = np.array([not is_picked(usages[row]) for row in split.train], bool)
    share = np.clip(_ENOUGH_TO_CALIBRATE / max(is_random.sum(), 1), *_INNER_SHARES)
    is_tested = _divide_training(split, usages, [share, 1 - share], seed) == 0
    return Split(split.train[~is_tested], split.dev, split.train[is_tested & is_random])


def sampled(splits: Sequence[Split], usages: Sequence[Usage], size: int, seed: int) -> list[Split]:
    """Return the splits with at most `size` training examples of each word, for a learning curve.

    Each word keeps its first examples in one random order, so a larger sample holds a smaller one. There is no dev
    part, since it would be more labels than `size` admits to.
    """
    by_content = np.argsort([usage.digest for usage in usages], kind="stable")
    order = np.random.default_rng(seed).permutation(by_content)
    words = pd.Series([usages[row].lemma for row in order], index=order)
    smaller = []
    for split in splits:
        training_words = words[words.index.isin(split.train)]
        kept = training_words.groupby(words).head(size).index
        smaller.append(Split(np.sort(kept), np.arange(0), split.test))
    return smaller


def _divide_training(split: Split, usages: Sequence[Usage], shares: Sequence[float], seed: int) -> np.ndarray:
    """Divide the training sentences in the given shares, and return each training example's part."""
    train = [usages[row] for row in split.train]
    return _assign_parts(train, [sentence_of(usage) for usage in train], shares, [seed])


def without_leaks(split: Split, sentences: np.ndarray, keeps_dev: bool = False) -> Split:
    """Return the split without the training examples whose sentence is also among the dev or test ones.

    A given split, or two documents, may share a sentence. `sentences` identifies each usage's sentence. Dev examples
    whose sentence is tested go too, unless `keeps_dev` is set.
    """
    dev = split.dev if keeps_dev else split.dev[~np.isin(sentences[split.dev], sentences[split.test])]
    held_out = sentences[np.concatenate([dev, split.test])]
    return Split(split.train[~np.isin(sentences[split.train], held_out)], dev, split.test)


def _assign_parts(
    usages: Sequence[Usage], units: Sequence[str], shares: Sequence[float], seed: list[int]
) -> np.ndarray:
    """Divide the examples into parts of the given shares, and return the number of each example's part.

    Examples with the same entry in `units` stay together. Units go in random order to the part that most lacks their
    words, so each word is divided in about those shares too.
    """
    rng = np.random.default_rng(seed)
    totals = Counter(usage.lemma for usage in usages)
    contents: dict[str, Counter[str]] = defaultdict(Counter)
    for usage, unit in zip(usages, units, strict=True):
        contents[unit][usage.lemma] += 1
    # Sorted first, so that the order of a file's rows does not matter. Large units tend to go first.
    urgency = {unit: contents[unit].total() * rng.uniform(0.5, 1.5) for unit in sorted(contents)}
    loads = {lemma: np.zeros(len(shares)) for lemma in totals}
    sizes = np.zeros(len(shares))
    part = {}
    for unit in sorted(urgency, key=urgency.__getitem__, reverse=True):
        words = sorted(contents[unit].items())
        fullness = sum(count * (loads[lemma] + count / 2) / totals[lemma] for lemma, count in words) / np.array(shares)
        # The last key counts first: the part least full of these words, then the smallest one, then chance.
        chosen = np.lexsort((rng.random(len(shares)), sizes / shares, fullness.round(12)))[0]
        part[unit] = chosen
        for lemma, count in words:
            loads[lemma][chosen] += count
            sizes[chosen] += count
    return np.array([part[unit] for unit in units])
