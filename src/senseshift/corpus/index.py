"""A period's text as token ids on disk, so that memory follows the vocabulary and not the corpus."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import regex

from senseshift.corpus.period import Period, draw
from senseshift.corpus.source import Quotation, Source
from senseshift.data.corpus.tokenise import UNSPACED
from senseshift.data.corpus.typography import typed_marks
from senseshift.data.types import Usage

_BLOCK = 1 << 18
_NEAR = 10
# Any sign but those that join the parts of one word, as in well-known, don't and dico#2.
_SIGN = r"(?:[^\w\s](?<!\w[-'’#׳״·](?=\w)))"
# Where a target may be two of a corpus's words: at a space or a sign, after an apostrophe, or in an unspaced script.
_JOINT = regex.compile(rf"(?<=[^ ])(?:(?= |{_SIGN}|[{UNSPACED}])|(?<={_SIGN}|['’{UNSPACED}])(?=.))")
_OPENING, _CLOSING = regex.compile(r"\W*"), regex.compile(r"(?r)\W*")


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
    source: Source
    notes: tuple[str, ...] = ()
    #: The index that this one was made from by merging phrases. Uses are looked up there.
    unmerged: "Index | None" = None

    has_text = True

    @classmethod
    def load(cls, name: str, folder: Path, source: Source) -> "Index":
        stored = json.loads((folder / "index.json").read_text())
        tokens, bounds = (np.asarray(np.load(folder / f"{part}.npy", mmap_mode="r")) for part in ("tokens", "bounds"))
        counts, document_bounds = np.array(stored["counts"]), np.array(stored["document_bounds"])
        documents, digest = stored["documents"], stored["digest"]
        return cls(name, stored["words"], counts, tokens, bounds, documents, document_bounds, digest, source)

    def fingerprint(self) -> str:
        """The sentences alone: neither file names nor formats change what is trained on them."""
        return self.digest

    @cached_property
    def frequencies(self) -> pd.Series:
        return pd.Series(self.counts, index=pd.Index(self.words, dtype=object))

    def uses(self, words: Sequence[str], limit: int | None, seed: int, spread: bool = False) -> list[Usage]:
        if self.unmerged:
            return self.unmerged.uses(words, limit, seed, spread)
        uses: list[Usage] = []
        for word, places in self.places(words).items():
            sentences = np.searchsorted(self.bounds, places[:, 0], side="right") - 1
            documents = np.searchsorted(self.document_bounds, sentences, side="right") - 1
            rows = np.column_stack([places, sentences, self.bounds[sentences], self.bounds[sentences + 1], documents])
            uses += (self._quotation(word, *row) for row in rows[draw(word, documents, limit, seed, spread)].tolist())
        return uses

    def _quotation(self, word: str, start: int, end: int, sentence: int, first: int, last: int, document: int) -> Usage:
        words, written = list(map(self.words.__getitem__, self.tokens[first:last].tolist())), self.source(sentence)
        text, left, right, line = written.quote(words, start - first, end - first)
        left, right = _with_signs(word, text, left, right)
        before, after = words[: start - first][-_NEAR:], words[end - first :][:_NEAR]
        name, title = f"{self.name}:{start}", self.documents[document]
        return Quotation(name, word, text, left, right, (), title, written.year, None, line, before, after)

    def describe(self) -> dict[str, object]:
        sizes = {"tokens": len(self.tokens), "types": int((self.counts > 0).sum()), "sentences": self.sentence_count}
        return {"period": self.name, **sizes, "documents": len(self.documents)}

    def positions(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """Where each word that occurs stands among the tokens."""
        rows = self.rows(words)
        places = np.concatenate([offset + np.flatnonzero(rows[tokens] >= 0) for offset, tokens, _ in self.blocks()])
        return {words[row]: group.to_numpy() for row, group in pd.Series(places).groupby(rows[self.tokens[places]])}

    def is_phrase(self, target: str) -> bool:
        """Whether it may be several words here, or a word with punctuation."""
        return " " in target or (bool(_JOINT.search(target)) and not self.frequencies.get(target))

    def places(self, targets: Sequence[str]) -> dict[str, np.ndarray]:
        """The start and the end among the tokens of each use, of a word or of a phrase."""
        firsts = {one: _first_words(one) if self.is_phrase(one) else [(one, "")] for one in targets}
        positions = self.positions(list({word: None for ways in firsts.values() for word, _ in ways}))
        places = {}
        for target, ways in firsts.items():
            begun = ((positions[word], rest) for word, rest in ways if word in positions)
            found = [one for at, rest in begun for one in self._completed(np.column_stack([at, at + 1]), rest)]
            if found and self.is_phrase(target):
                found = [self._spelling(target, np.unique(np.vstack(found), axis=0))]
            if found and len(found[0]):
                places[target] = found[0]
        return places

    def _spelling(self, target: str, places: np.ndarray) -> np.ndarray:
        """Those places where the text has the target's punctuation, of which tokens may keep no trace."""
        sentences = np.searchsorted(self.bounds, places[:, 0], side="right") - 1
        kept = [
            self.source(sentence).spells(target, [self.words[one] for one in self.tokens[start:end]], start - first)
            for start, end, sentence, first in np.column_stack([places, sentences, self.bounds[sentences]]).tolist()
        ]
        return places[np.array(kept, dtype=bool)]

    def _completed(self, places: np.ndarray, rest: str) -> Iterator[np.ndarray]:
        """Those places after which the sentence goes on with `rest`, extended over it."""
        if not rest:
            yield places
            return
        places = places[self.bounds[np.searchsorted(self.bounds, places[:, 1])] != places[:, 1]]
        for word, further in _first_words(rest):
            matching = places[self.tokens[places[:, 1]] == self.frequencies.index.get_indexer([word])[0]]
            if len(matching):
                yield from self._completed(matching + np.array([0, 1]), further)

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


def _with_signs(target: str, text: str, start: int, end: int) -> tuple[int, int]:
    """A use's span, with any punctuation that its target has at either end: 'tis, U.S."""
    opening, closing = (edge.match(target)[0] for edge in (_OPENING, _CLOSING))
    if opening and typed_marks(text[:start]).endswith(opening) and not text.startswith(opening, start):
        start -= len(opening)
    if closing and typed_marks(text[end:]).startswith(closing) and not text.endswith(closing, 0, end):
        end += len(closing)
    return start, end


def _first_words(phrase: str) -> list[tuple[str, str]]:
    """Each way to take one word off its beginning, with the rest. Punctuation may be a token, part of one, or none."""
    ways: dict[tuple[str, str], None] = {}
    for text in {phrase, _OPENING.sub("", phrase, count=1)} - {""}:
        for cut in (*(joint.start() for joint in _JOINT.finditer(text)), len(text)):
            rest = text[cut:].lstrip()
            ways |= dict.fromkeys([(text[:cut], rest), (text[:cut], _OPENING.sub("", rest, count=1))])
    return list(ways)
