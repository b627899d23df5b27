"""Collects the words around each use of a word, as numbers, so that thousands of uses can be counted at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import regex

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.data.sampling import draw_uses
from senseshift.data.types import Usage

#: How many words on each side of a use are its context.
WINDOW = 8
#: The most uses of a word on one side whose contexts are counted. More are sampled.
MOST_USES = 2000
#: About so many tokens of a period tell how common each word is in it.
_SAMPLED_TOKENS = 1_000_000
_OFFSETS = np.arange(WINDOW)
_WORD = regex.compile(r"\w+(?:[-'’]\w+)*")


@dataclass(frozen=True)
class Contexts:
    """A word's uses on one side of a comparison, which is a period or the time before or after a year."""

    #: A row for each sampled use, with the `WINDOW` words before it and the `WINDOW` after it in the order of the
    #: text. A word is its position in the vocabulary, and -1 stands for a place beyond the sentence.
    around: np.ndarray
    #: For each row, a number for the work that it comes from.
    works: np.ndarray
    #: The same for the unit that the tests count, which is the work's author or else the work.
    units: np.ndarray
    #: Each word's share of all tokens on this side, in the order of the vocabulary.
    rates: np.ndarray
    #: Returns the use in a row, and how each word of that row is written in its text.
    quote: Callable[[int], tuple[Usage, list[str]]]
    #: How many uses there are in all, or None if the data has no text.
    uses: int | None
    #: In how many documents they stand, or None if the data names none.
    documents: int | None
    #: The uses in a million tokens, or None without running text.
    per_million: float | None = None


def contexts_of(
    words: Sequence[str], periods: Sequence[Period], seed: int, split_years: Mapping[str, int] | None
) -> tuple[list[str], Iterator[tuple[str, list[Contexts]]]]:
    """Return a vocabulary for all periods, and an iterator over the words, each with its contexts on every side.

    The sides are the periods. With `split_years`, they are the one period's documents before a word's year, and the
    rest.
    """
    indexes = [period.unmerged or period for period in periods if isinstance(period, Index)]
    if not indexes:
        return _sampled_contexts(words, periods, seed)
    vocabulary = pd.Index(list({word: None for index in indexes for word in index.words}), dtype=object)
    texts = [_Text(index, vocabulary, words, seed) for index in indexes]

    def by_word() -> Iterator[tuple[str, list[Contexts]]]:
        if split_years is None:
            sides = [text.side() for text in texts]
            yield from ((word, [side(word) for side in sides]) for word in words)
            return
        years = indexes[0].documents["year"].to_numpy(dtype=float)
        for year in {split_years[word] for word in words}:
            sides = [texts[0].side(years < year), texts[0].side(years >= year)]
            yield from ((word, [side(word) for side in sides]) for word in words if split_years[word] == year)

    return vocabulary.tolist(), by_word()


class _Text:
    """A period of running text, in which the places of some words have been looked up."""

    def __init__(self, index: Index, vocabulary: pd.Index, words: Sequence[str], seed: int) -> None:
        self._index = index
        self._seed = seed
        self._vocabulary_size = len(vocabulary)
        self._numbers = index.rows(vocabulary)
        self._places = index.places(words) if words else {}
        self._works = _numbered(index.documents, "work")
        self._units = _numbered(index.documents, "unit")
        sampled = np.arange(0, len(index.tokens), len(index.tokens) // _SAMPLED_TOKENS + 1)
        self._sampled_words = self._numbers[index.tokens[sampled]]
        self._sampled_documents = self._documents_at(sampled)

    def side(self, is_included: np.ndarray | None = None) -> Callable[[str], Contexts]:
        """Return a function that gives a word's contexts in the flagged documents, or by default in all."""
        if is_included is None:
            is_included = np.ones(len(self._works), dtype=bool)
        sample = self._sampled_words[is_included[self._sampled_documents]]
        rates = np.bincount(sample, minlength=self._vocabulary_size) / max(len(sample), 1)
        tokens = int(np.diff(self._index.token_bounds)[is_included].sum())
        return partial(self._contexts, is_included, rates, tokens)

    def _contexts(self, is_included: np.ndarray, rates: np.ndarray, tokens: int, word: str) -> Contexts:
        """Return a word's contexts in the flagged documents, which have these rates of words and so many tokens."""
        index = self._index
        places = self._places.get(word, np.empty((0, 2), dtype=int))
        places = places[is_included[self._documents_at(places[:, 0])]]
        documents = self._documents_at(places[:, 0])
        drawn = draw_uses(word, documents, MOST_USES, self._seed, spread=False)
        starts = places[drawn, :1]
        ends = places[drawn, 1:]
        sentences = np.searchsorted(index.bounds, starts, side="right") - 1
        near = np.hstack([starts - WINDOW + _OFFSETS, ends + _OFFSETS])
        is_in_sentence = (near >= index.bounds[sentences]) & (near < index.bounds[sentences + 1])
        around = np.where(is_in_sentence, self._numbers[index.tokens.take(near, mode="clip")], -1)

        def quote(row: int) -> tuple[Usage, list[str]]:
            sentence = int(sentences[row, 0])
            written = dict(enumerate(index.source(sentence).pieces[1::2], int(index.bounds[sentence])))
            (usage,) = index.quote(word, places[drawn[[row]]])
            return usage, [written.get(place, "") for place in near[row].tolist()]

        return Contexts(
            around=around,
            works=self._works[documents[drawn]],
            units=self._units[documents[drawn]],
            rates=rates,
            quote=quote,
            uses=len(places),
            documents=len(np.unique(documents)),
            per_million=1e6 * len(places) / max(tokens, 1),
        )

    def _documents_at(self, places: np.ndarray) -> np.ndarray:
        """Return the document in which each of these tokens stands."""
        return self._index.documents_at(places)


def _numbered(documents: pd.DataFrame, column: str) -> np.ndarray:
    """Return a number for each document's work or unit, as `column` says. A copy has that of its original."""
    originals = documents["copy_of"].map(dict(zip(documents["id"], documents[column], strict=True)))
    return pd.factorize(originals.where(originals.notna(), documents[column]), use_na_sentinel=False)[0]


def _sampled_contexts(
    words: Sequence[str], periods: Sequence[Period], seed: int
) -> tuple[list[str], Iterator[tuple[str, list[Contexts]]]]:
    """Do what `contexts_of` does, for periods that hold only sampled uses.

    The words around the uses of all targets stand in for the running text that tells how common a word is.
    """
    numbers: dict[str, int] = {}
    found: dict[str, list[Contexts]] = {word: [] for word in words}
    drawn = [period.uses(words, MOST_USES, seed) for period in periods]
    written = [[_words_around(usage) for usage in uses] for uses in drawn]
    for word in (word.lower() for rows in written for row in rows for word in row if word):
        numbers.setdefault(word, len(numbers))
    for period, uses, rows in zip(periods, drawn, written, strict=True):
        around = np.array([[numbers.get(word.lower(), -1) for word in row] for row in rows], dtype=int)
        around = around.reshape(len(rows), 2 * WINDOW)
        lemmas = np.array([usage.lemma for usage in uses], dtype=object)
        # A use that names no document counts as a work of its own.
        works = pd.Series([use.document or use.id for use in uses], dtype=object)
        units = pd.Series([use.metadata.get("unit") or use.document or use.id for use in uses], dtype=object)
        for word in words:
            own = np.flatnonzero(lemmas == word)
            # A target's own company must not pass for common words.
            others = around[lemmas != word]
            others = others[others >= 0]
            contexts = Contexts(
                around=around[own],
                works=pd.factorize(works[own])[0],
                units=pd.factorize(units[own])[0],
                rates=np.bincount(others, minlength=len(numbers)) / max(len(others), 1),
                quote=[(uses[row], rows[row]) for row in own].__getitem__,
                uses=int(period.frequencies.get(word, 0)) if len(period.frequencies) else None,
                documents=int(period.document_frequencies.get(word, 0)) if len(period.document_frequencies) else None,
            )
            found[word].append(contexts)
    return list(numbers), iter(found.items())


def _words_around(usage: Usage) -> list[str]:
    """Return the `WINDOW` words before a use and the `WINDOW` after it, filled up with empty strings."""
    padding = [""] * WINDOW
    before = padding + _WORD.findall(usage.text[: usage.start])
    after = _WORD.findall(usage.text[usage.end :]) + padding
    return before[-WINDOW:] + after[:WINDOW]
