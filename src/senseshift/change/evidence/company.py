"""Chooses the context words, the phrases and the sentences that tell one side of a word's change from the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from senseshift.change.evidence.contexts import WINDOW, Contexts
from senseshift.change.evidence.records import Collocate, Example

#: How many context words are shown for a side, how many phrases, and how many sentences.
_CONTEXT_WORDS = 8
_PHRASES = 3
_SENTENCES = 3
#: A context word or a phrase must stand in so many works, and so many of the tests' units, if the word itself does.
_WORKS = 3
_UNITS = 2
#: It must be so many times as common as the other sides and chance would have it.
_LEAST_RATIO = 2
#: A word with a larger share of the tokens on every side is taken for a function word, which only a phrase may hold.
_FUNCTION_WORD_RATE = 0.001
#: A sentence with fewer words around its use tells little, and is taken last.
_LEAST_WORDS = 5
#: The columns of `Contexts.around` that hold the word before a use, and the word after it.
_BEFORE = slice(WINDOW - 1, WINDOW)
_AFTER = slice(WINDOW, WINDOW + 1)
_ANYWHERE = slice(None)


@dataclass(frozen=True)
class Company:
    """What sets a word's uses on one side apart."""

    collocates: list[Collocate]
    phrases: list[Collocate]
    examples: list[Example]


@dataclass(frozen=True)
class _Sign:
    """A word that is typical of one side when it stands in certain places around a use."""

    #: Its position in the vocabulary.
    number: int
    #: The columns of `Contexts.around` in which it counts.
    columns: slice
    #: How well it tells the side from the others.
    weight: float
    #: The share of this side's uses that have it, and that of the other sides' uses.
    share: float
    share_elsewhere: float


def company_of(word: str, own: Contexts, others: Sequence[Contexts], vocabulary: Sequence[str]) -> Company:
    """Return what sets a word's uses on one side apart from those on the `others`."""
    elsewhere = np.vstack([other.around for other in others])

    def is_word(sign: _Sign) -> bool:
        return vocabulary[sign.number] != word and any(map(str.isalpha, vocabulary[sign.number]))

    def is_content_word(sign: _Sign) -> bool:
        rate = min(side.rates[sign.number] for side in (own, *others))
        # In a tiny vocabulary every word has a large share.
        return rate <= max(_FUNCTION_WORD_RATE, 10 / len(vocabulary))

    words = list(islice(filter(is_content_word, filter(is_word, _signs(own, elsewhere, _ANYWHERE))), _CONTEXT_WORDS))
    beside = [*_signs(own, elsewhere, _BEFORE), *_signs(own, elsewhere, _AFTER)]
    phrases = sorted(filter(is_word, beside), key=lambda sign: -sign.weight)[:_PHRASES]

    def shown(sign: _Sign) -> Collocate:
        text = vocabulary[sign.number]
        if sign.columns == _BEFORE:
            # An elided word, as in l'usine, has no space after it.
            text = f"{text}{word}" if text.endswith("'") else f"{text} {word}"
        elif sign.columns == _AFTER:
            text = f"{word} {text}"
        return Collocate(text, sign.share, sign.share_elsewhere)

    return Company(list(map(shown, words)), list(map(shown, phrases)), _examples(own, words + phrases))


def _signs(own: Contexts, elsewhere: np.ndarray, columns: slice) -> Iterator[_Sign]:
    """Yield the words that stand in some columns around a side's uses far more than expected, the best first.

    A word is expected as often as it stands there on the other sides, or as chance would put it there if that is more.
    Chance goes by this side's own rates. So a word that merely grew common is not chosen, and one that grew common
    together with the target, as railway did with station, loses nothing by that.

    Args:
        own: The uses on the side.
        elsewhere: The rows of `Contexts.around` of all other sides.
        columns: The columns to look in.
    """
    uses = len(own.around)
    rows, numbers = _distinct_words(own.around[:, columns])
    found, counts = np.unique(numbers, return_counts=True)
    numbers_elsewhere = np.sort(_distinct_words(elsewhere[:, columns])[1])
    counts_elsewhere = np.searchsorted(numbers_elsewhere, found + 1) - np.searchsorted(numbers_elsewhere, found)
    shares_elsewhere = counts_elsewhere / max(len(elsewhere), 1)
    by_chance = own.rates[found] * np.count_nonzero(own.around[:, columns] >= 0)
    # The one that is added keeps two or three chance meetings from looking like a habit.
    ratios = counts / (np.maximum(uses * shares_elsewhere, by_chance) + 1)

    typical = np.flatnonzero(ratios >= _LEAST_RATIO)
    word_of_row = pd.Index(found[typical]).get_indexer(numbers)
    rows = rows[word_of_row >= 0]
    word_of_row = word_of_row[word_of_row >= 0]
    works, _ = _spread(word_of_row, own.works[rows])
    units, support = _spread(word_of_row, own.units[rows])
    is_spread = (works >= min(_WORKS, len(pd.unique(own.works)))) & (units >= min(_UNITS, len(pd.unique(own.units))))

    # Of two words that differ as much between the sides, the one that seldom stands anywhere else says more.
    weights = (support * np.log(ratios[typical]) * np.log(counts / (by_chance + 0.5))[typical])[is_spread]
    order = np.argsort(-weights, kind="stable")
    for at, weight in zip(typical[is_spread][order], weights[order], strict=True):
        yield _Sign(int(found[at]), columns, weight, counts[at] / uses, shares_elsewhere[at])


def _spread(words: np.ndarray, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return in how many sources each word stands, and its damped count, given the word and source of each meeting.

    Each further meeting in the same source counts for less, so that no one book speaks for its period.
    """
    size = words.max(initial=0) + 1
    pairs, meetings = np.unique(sources * size + words, return_counts=True)
    return np.bincount(pairs % size), np.bincount(pairs % size, np.sqrt(meetings))


def _distinct_words(around: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the number of each word in a table of contexts. A word counts once in a row."""
    ordered = np.sort(around, axis=1)
    is_new = ordered >= 0
    is_new[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    cells = np.flatnonzero(is_new)
    return cells // around.shape[1], ordered.take(cells)


def _examples(own: Contexts, signs: Sequence[_Sign]) -> list[Example]:
    """Return the few uses that show the signs best, from different units and with different signs if it can."""
    # NumPy is far quicker along the first axis than along a short last one.
    by_place = np.ascontiguousarray(own.around.T)
    # This has a row for each use and a column for each sign.
    shows = np.zeros((len(own.around), len(signs)), dtype=bool, order="F")
    for column, sign in enumerate(signs):
        shows[:, column] = (by_place[sign.columns] == sign.number).any(axis=0)
    weights = np.array([sign.weight for sign in signs])
    is_wanted = np.array([sign.columns == _ANYWHERE for sign in signs], dtype=bool)
    lengths = (by_place >= 0).sum(axis=0)
    left = np.arange(len(own.around))
    is_of_new_unit = np.ones(len(own.around), dtype=bool)
    examples: list[Example] = []
    while len(left) and len(examples) < _SENTENCES:
        richness = shows @ weights
        # Each preference decides only among the uses that the earlier ones left level.
        preferences: list[Any] = [
            richness > 0,
            is_of_new_unit,
            lengths >= _LEAST_WORDS,
            shows[:, is_wanted].any(axis=1),
            richness,
            lengths,
        ]
        best = left
        for preference in preferences:
            best = best[preference[best] == preference[best].max()]
        row = best[0]
        examples.append(_example(own, row, signs))
        # A sign that has been shown counts less in the next choice, and is no longer asked for.
        weights[shows[row]] /= 3
        is_wanted &= ~shows[row]
        is_of_new_unit &= own.units != own.units[row]
        left = left[(by_place != by_place[:, [row]]).any(axis=0)[left]]
    return examples


def _example(own: Contexts, row: int, signs: Sequence[_Sign]) -> Example:
    """Quote the use in a row, and find the signs in its text."""
    usage, written = own.quote(row)
    is_sign = np.zeros(2 * WINDOW, dtype=bool)
    for sign in signs:
        is_sign[sign.columns] |= own.around[row, sign.columns] == sign.number
    # The words are looked for one by one, outwards from the target, so that each is found at its own place.
    spans = {}
    start = usage.start
    for column in reversed(range(WINDOW)):
        if written[column] and (at := usage.text.rfind(written[column], 0, start)) >= 0:
            start = at
            spans[column] = (at, at + len(written[column]))
    end = usage.end
    for column in range(WINDOW, 2 * WINDOW):
        if written[column] and (at := usage.text.find(written[column], end)) >= 0:
            end = at + len(written[column])
            spans[column] = (at, end)
    return Example(usage, tuple(sorted(span for column, span in spans.items() if is_sign[column])))
