"""A period's text as token ids on disk, so that memory follows the vocabulary and not the corpus."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.data.types import Corpus, Usage, UsageSample
from senseshift.errors import InputError
from senseshift.index.period import Period, SampledPeriod, draw
from senseshift.index.writer import index_writer
from senseshift.terminal import progress

# gensim silently ignores a sentence's tokens past this number, so longer sentences are cut into several.
MAX_SENTENCE = 10_000
_BLOCK = 1 << 18
# Tokens kept on each side of a word, in a sentence that goes on longer.
_CONTEXT = 100


@dataclass(frozen=True)
class Index(Period):
    """A period of running text."""

    name: str
    words: list[str]
    #: Uses of each of `words`.
    counts: np.ndarray
    #: Positions in `words`.
    tokens: np.ndarray
    #: Sentence i is `tokens[bounds[i] : bounds[i + 1]]`.
    bounds: np.ndarray
    documents: list[str]
    #: Document i is the sentences from `document_bounds[i]` up to `document_bounds[i + 1]`.
    document_bounds: np.ndarray
    digest: str

    has_text = True

    @classmethod
    def load(cls, name: str, folder: Path) -> "Index":
        stored = json.loads((folder / "index.json").read_text())
        tokens, bounds = (np.asarray(np.load(folder / f"{part}.npy", mmap_mode="r")) for part in ("tokens", "bounds"))
        counts, document_bounds = np.array(stored["counts"]), np.array(stored["document_bounds"])
        return cls(
            name, stored["words"], counts, tokens, bounds, stored["documents"], document_bounds, stored["digest"]
        )

    def fingerprint(self) -> str:
        """The sentences alone: neither file names nor formats change what is trained on them."""
        return self.digest

    @cached_property
    def frequencies(self) -> pd.Series:
        return pd.Series(self.counts, index=pd.Index(self.words, dtype=object))

    def uses(self, words: Sequence[str], limit: int, seed: int) -> list[Usage]:
        found = self.positions(words).items()
        return [self._usage(word, int(at[i])) for word, at in found for i in draw(word, len(at), limit, seed)]

    def describe(self) -> dict[str, object]:
        sizes = {"tokens": len(self.tokens), "types": int((self.counts > 0).sum()), "sentences": self.sentence_count}
        return {"period": self.name, **sizes, "documents": len(self.documents)}

    def positions(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """Where each word that occurs stands among the tokens."""
        rows = self.rows(words)
        places = np.concatenate([offset + np.flatnonzero(rows[tokens] >= 0) for offset, tokens, _ in self.blocks()])
        return {words[row]: group.to_numpy() for row, group in pd.Series(places).groupby(rows[self.tokens[places]])}

    def _usage(self, word: str, at: int) -> Usage:
        sentence = np.searchsorted(self.bounds, at, side="right") - 1
        first, last = max(self.bounds[sentence], at - _CONTEXT), min(self.bounds[sentence + 1], at + _CONTEXT + 1)
        tokens = [self.words[token] for token in self.tokens[first:last]]
        start = sum(len(token) + 1 for token in tokens[: at - first])
        document = self.documents[np.searchsorted(self.document_bounds, sentence, side="right") - 1]
        return Usage(f"{self.name}:{at}", word, " ".join(tokens), start, start + len(word), document=document)

    @property
    def sentence_count(self) -> int:
        return len(self.bounds) - 1

    def rows(self, vocabulary: Sequence[str]) -> np.ndarray:
        """For each of `words`, its position in another vocabulary, or -1."""
        return pd.Index(vocabulary, dtype=object).get_indexer(self.frequencies.index).astype(np.int32)

    def gather(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tokens of some sentences in one array, and their bounds in it."""
        starts = self.bounds[sentences]
        lengths = self.bounds[sentences + 1] - starts
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        return self.tokens[np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])], bounds

    def blocks(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """The whole text in runs of whole sentences: each run's offset, tokens and sentence bounds."""
        cuts = np.unique([*np.searchsorted(self.bounds, range(0, len(self.tokens), _BLOCK)), self.sentence_count])
        for first, last in itertools.pairwise(cuts):
            bounds = self.bounds[first : last + 1]
            yield int(bounds[0]), self.tokens[bounds[0] : bounds[-1]], bounds - bounds[0]


def open_period(period: Corpus | UsageSample, cache: Cache) -> Period:
    return SampledPeriod(period.name, period.usages) if isinstance(period, UsageSample) else index_corpus(period, cache)


def index_corpus(corpus: Corpus, cache: Cache) -> Index:
    return Index.load(corpus.name, cache.entry("index", (Index, corpus), lambda folder: _read(corpus, folder)))


def _read(corpus: Corpus, folder: Path) -> None:
    ids: dict[str, int] = defaultdict(itertools.count().__next__)
    with progress(f"Reading {corpus.name}"), index_writer(folder) as writer:
        for document in corpus.documents():
            for sentence in document.sentences:
                for start in range(0, len(sentence), MAX_SENTENCE):
                    writer.add_sentence(map(ids.__getitem__, sentence[start : start + MAX_SENTENCE]))
            writer.end_document(document.name)
        if not ids:
            raise InputError(f"The period {corpus.name} holds no words. Check its files and their format.")
        writer.words = list(ids)
