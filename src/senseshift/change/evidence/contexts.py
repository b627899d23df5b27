"""Collects the words around each use of a word, as numbers, so that thousands of uses can be counted at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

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
#: The places of about so many uses are in memory at once. A use whose context is counted weighs as much as several.
_USES_AT_ONCE = 1 << 22
_COST_OF_CONTEXT = 3
#: The first year of a side, and the first after it, or None for all documents.
_Years = tuple[float, float] | None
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
    vocabulary = indexes[0].frequencies.index.append([index.frequencies.index for index in indexes[1:]]).unique()
    texts = [_Text(index, vocabulary, seed) for index in indexes]

    def contexts(text: _Text, batch: list[str]) -> Iterator[Contexts]:
        if split_years is None:
            return text.contexts([(word, None) for word in batch])
        sides = {word: [(-np.inf, split_years[word]), (split_years[word], np.inf)] for word in batch}
        return text.contexts([(word, years) for word in batch for years in sides[word]])

    def by_word() -> Iterator[tuple[str, list[Contexts]]]:
        # Words of one year share their sides, so they are taken one after another.
        ordered = words if split_years is None else sorted(words, key=split_years.__getitem__)
        for batch in _batches(ordered, indexes):
            found = [contexts(text, batch) for text in texts]
            # In a search, the one text gives both sides in turn.
            sides = found if split_years is None else found * 2
            yield from zip(batch, map(list, zip(*sides, strict=True)), strict=True)

    return vocabulary.tolist(), by_word()


def _batches(words: Sequence[str], indexes: Sequence[Index]) -> Iterator[list[str]]:
    """Yield the words in batches whose uses fit in memory. The text is read once for each batch."""
    uses = sum(index.frequencies.reindex(words, fill_value=0).to_numpy() for index in indexes)
    costs = uses + _COST_OF_CONTEXT * np.minimum(uses, MOST_USES * max(len(indexes), 2))
    for _, batch in pd.Series(words, dtype=object).groupby(np.cumsum(costs) // _USES_AT_ONCE):
        yield batch.tolist()


class _Text:
    """A period of running text, from which the contexts of words are drawn."""

    def __init__(self, index: Index, vocabulary: pd.Index, seed: int) -> None:
        self._index = index
        self._seed = seed
        self._vocabulary_size = len(vocabulary)
        # The last number is for the -1 of a place beyond the sentence.
        self._numbers = np.append(index.rows(vocabulary), np.int32(-1))
        self._works = _numbered(index.documents, "work")
        self._units = _numbered(index.documents, "unit")
        step = len(index.tokens) // _SAMPLED_TOKENS + 1
        sampled = [self._numbers[tokens[-offset % step :: step]] for offset, tokens, _ in index.blocks()]
        self._sampled_words = np.concatenate(sampled)
        self._sampled_documents = index.documents_at(np.arange(0, len(index.tokens), step))
        self._included = lru_cache(2)(self._included_documents)
        self._sizes = lru_cache(2)(self._rates_and_tokens)

    def contexts(self, wanted: Sequence[tuple[str, _Years]]) -> Iterator[Contexts]:
        """Yield the contexts of each of these words, in the documents of its years."""
        index = self._index
        places = index.places(list(dict.fromkeys(word for word, _ in wanted)))
        samples = []
        sizes = []
        for word, years in wanted:
            own = places.get(word, np.empty((0, 2), dtype=int))
            documents = index.documents_at(own[:, 0])
            included = np.flatnonzero(self._included(years)[documents])
            samples.append(own[included[draw_uses(word, documents[included], MOST_USES, self._seed, spread=False)]])
            sizes.append((len(included), len(pd.unique(documents[included]))))
        del places
        around = np.split(index.tokens_around(np.vstack(samples), WINDOW), np.cumsum(list(map(len, samples)))[:-1])
        for (word, years), drawn, near, (uses, document_count) in zip(wanted, samples, around, sizes, strict=True):
            documents = index.documents_at(drawn[:, 0])
            rates, tokens = self._sizes(years)
            yield Contexts(
                around=self._numbers.take(near),
                works=self._works[documents],
                units=self._units[documents],
                rates=rates,
                quote=partial(self._quote, word, drawn),
                uses=uses,
                documents=document_count,
                per_million=1e6 * uses / max(tokens, 1),
            )

    def _included_documents(self, years: _Years) -> np.ndarray:
        """Tell for each document whether it is of these years."""
        if years is None:
            return np.ones(len(self._works), dtype=bool)
        own = self._index.documents["year"].to_numpy(dtype=float)
        return (own >= years[0]) & (own < years[1])

    def _rates_and_tokens(self, years: _Years) -> tuple[np.ndarray, int]:
        """Return each word's share of the tokens in the documents of these years, and the number of those tokens."""
        is_included = self._included(years)
        sample = self._sampled_words[is_included[self._sampled_documents]]
        rates = np.bincount(sample, minlength=self._vocabulary_size) / max(len(sample), 1)
        return rates, int(np.diff(self._index.token_bounds)[is_included].sum())

    def _quote(self, word: str, places: np.ndarray, row: int) -> tuple[Usage, list[str]]:
        """Return the use of a word in a row of `places`, and how each word around it is written."""
        index = self._index
        start, end = places[row].tolist()
        sentence = int(np.searchsorted(index.bounds, start, side="right")) - 1
        written = dict(enumerate(index.source(sentence).pieces[1::2], int(index.bounds[sentence])))
        (usage,) = index.quote(word, places[[row]])
        return usage, [written.get(place, "") for place in (*range(start - WINDOW, start), *range(end, end + WINDOW))]


def _numbered(documents: pd.DataFrame, column: str) -> np.ndarray:
    """Return a number for each document's work or unit, as `column` says. A copy has that of its original."""
    is_repeated = documents["id"].isin(documents["copy_of"].dropna())
    originals = documents["copy_of"].map(documents[is_repeated].set_index("id")[column].to_dict())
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
