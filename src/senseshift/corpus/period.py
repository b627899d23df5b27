"""A period as the models see it, whether it is running text or a ready sample of uses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from senseshift.data.types import Usage, UsageSample
from senseshift.fingerprint import fingerprint

Derived = TypeVar("Derived")


class Period:
    """The words of one time, and their uses."""

    name: str
    #: Whether it is an `Index` of running text.
    has_text: ClassVar[bool]
    #: What reading it found that the user should know.
    notes: tuple[str, ...] = ()

    @cached_property
    def frequencies(self) -> pd.Series:
        """Uses by word."""
        raise NotImplementedError

    @cached_property
    def _derived(self) -> dict[object, Any]:
        """What was worked out from it, which the next job of a sweep may need again."""
        return {}

    def uses(self, words: Sequence[str], limit: int | None, seed: int, spread: bool = False) -> list[Usage]:
        """Up to `limit` uses of each word, `spread` evenly over documents if asked, whatever the other words are."""
        raise NotImplementedError

    def describe(self) -> dict[str, object]:
        """Its row in a table of the periods."""
        raise NotImplementedError


class SampledPeriod(UsageSample, Period):
    """A period that holds only some uses of the targets."""

    has_text = False

    @cached_property
    def frequencies(self) -> pd.Series:
        counts = Counter(usage.lemma for usage in self.usages)
        return pd.Series(list(counts.values()), index=pd.Index(list(counts), dtype=object), dtype=int)

    def uses(self, words: Sequence[str], limit: int | None, seed: int, spread: bool = False) -> list[Usage]:
        by_word = defaultdict(list)
        for usage in self.usages:
            by_word[usage.lemma].append(usage)
        documents = {word: np.array([use.document or "" for use in by_word[word]]) for word in words}
        return [by_word[word][i] for word in words for i in draw(word, documents[word], limit, seed, spread)]

    def describe(self) -> dict[str, object]:
        return {"period": self.name, "uses": len(self.usages), "words": len(self.frequencies)}


def once_a_period(function: Callable[..., Derived]) -> Callable[..., Derived]:
    """For a function of periods alone. The first keeps the answer, and the others, so that their ids stay theirs."""

    @wraps(function)
    def remembered(first: Period, *others: Period) -> Derived:
        key = function, *map(id, others)
        if key not in first._derived:
            first._derived[key] = function(first, *others), others
        return first._derived[key][0]

    return remembered


def draw(word: str, documents: np.ndarray, limit: int | None, seed: int, spread: bool) -> np.ndarray:
    """Which of a word's uses to take, given the document of each."""
    rng, count = np.random.default_rng(int(fingerprint(seed, word), 16)), len(documents)
    if not spread:
        return np.sort(rng.choice(count, min(count, limit or count), replace=False))
    # One use of each document, then a second of each. They take turns at random, whatever their size.
    order = rng.permutation(count)
    names, document = np.unique(documents[order], return_inverse=True)
    turn = pd.Series(document).groupby(document).cumcount().to_numpy()
    return np.sort(order[np.lexsort((rng.permutation(len(names))[document], turn))][:limit])
