"""A period's text as numbered tokens on disk, so that memory follows the vocabulary and not the corpus."""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, wraps
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import regex

from senseshift.corpus.documents import metadata_columns
from senseshift.corpus.source import Quotation, Source, Written
from senseshift.data.corpus.tokenise import UNSPACED
from senseshift.data.corpus.typography import typed_marks
from senseshift.data.labels.found_by import FOUND_BY
from senseshift.data.sampling import draw_uses
from senseshift.memory import release_pages
from senseshift.threads import stop_if_cancelled

_TOKENS_IN_BLOCK = 1 << 18
#: What has been read of the tokens is unloaded after so many blocks, or after so many quoted sentences.
_BLOCKS_IN_MEMORY = 8
_SENTENCES_IN_MEMORY = 64
#: So many words on each side of a use go with it, as they are counted.
_NEIGHBOURS = 10
#: Any sign but those that join the parts of one word, as in well-known, don't and dico#2.
_SIGN = r"(?:[^\w\s](?<!\w[-'’#׳״·](?=\w)))"
#: Where a target may be two of a corpus's words: at a space or a sign, after an apostrophe, or in an unspaced script.
_JOINT = regex.compile(rf"(?<=[^ ])(?:(?= |{_SIGN}|[{UNSPACED}])|(?<={_SIGN}|['’{UNSPACED}])(?=.))")
_OPENING = regex.compile(r"\W*")
_CLOSING = regex.compile(r"(?r)\W*")

Answer = TypeVar("Answer")


class Found(NamedTuple):
    """The uses of a target in an index."""

    #: The start and the end of each use among the tokens.
    places: np.ndarray
    #: How they were found, as the text of a `FoundBy`.
    found_by: str


@dataclass(frozen=True, eq=False)
class Index:
    """A period of running text: its documents, their sentences, and the words of those as numbers."""

    name: str
    #: The vocabulary.
    words: list[str]
    #: How often each of `words` is used.
    counts: np.ndarray
    #: The whole text, with each token as a position in `words`.
    tokens: np.ndarray
    #: Sentence i is `tokens[bounds[i] : bounds[i + 1]]`.
    bounds: np.ndarray
    #: A row for each document, in the order of the text. `documents_table` names the columns.
    documents: pd.DataFrame
    #: Document i is the sentences from `document_bounds[i]` up to `document_bounds[i + 1]`.
    document_bounds: np.ndarray
    #: A digest of the sentences' words.
    digest: str
    #: Gives each sentence as it was written.
    source: Source
    #: What the user should know of its text.
    notes: tuple[str, ...] = ()
    #: The index that this one was made from by making each use of a target one token. Uses are looked up there.
    unmerged: "Index | None" = None
    #: The uses of the dataset's targets in all of their forms, by the target's name.
    found: Mapping[str, Found] = field(default_factory=dict)
    #: The answers of the functions that are `kept_with_index`. A copy that `replace` makes starts without any.
    derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def load(cls, name: str, folder: Path, documents: pd.DataFrame, source: Source) -> "Index":
        """Open the index that `index_writer` left in a folder. Its tokens stay on disk."""
        stored = json.loads((folder / "index.json").read_text())
        return cls(
            name=name,
            words=stored["words"],
            counts=np.array(stored["counts"]),
            tokens=np.asarray(np.load(folder / "tokens.npy", mmap_mode="r")),
            bounds=np.asarray(np.load(folder / "bounds.npy", mmap_mode="r")),
            documents=documents,
            document_bounds=np.array(stored["document_bounds"]),
            digest=stored["digest"],
            source=source,
        )

    def fingerprint(self) -> str:
        """Identify it for the cache by its sentences alone: file names and formats change nothing that is trained."""
        return self.digest

    @cached_property
    def frequencies(self) -> pd.Series:
        """How often each word is used, by word."""
        return pd.Series(self.counts, index=pd.Index(self.words, dtype=object))

    @property
    def sentence_count(self) -> int:
        """How many sentences the period has."""
        return len(self.bounds) - 1

    @cached_property
    def token_bounds(self) -> np.ndarray:
        """Where the documents lie among the tokens: document i is `tokens[token_bounds[i] : token_bounds[i + 1]]`."""
        found = self.bounds[self.document_bounds]
        self.release()
        return found

    @cached_property
    def document_frequencies(self) -> pd.Series:
        """In how many documents each word occurs, by word."""
        _, documents = self.counts_since(np.zeros(len(self.documents), int), np.zeros(len(self.words), int))
        return pd.Series(documents, self.frequencies.index)

    def counts_since(self, years: np.ndarray, since: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each word's uses, and its documents, from its year in `since` on, given each document's year."""
        from senseshift.corpus.kernels import tally_words

        tallies = np.tile([0, 0, -1], (len(self.words), 1))
        for offset, tokens, _ in self.blocks():
            first, edges = runs_within(self.token_bounds, offset, len(tokens))
            tally_words(tokens, edges, first, years, since, tallies)
        return tallies[:, 0].copy(), tallies[:, 1].copy()

    def documents_at(self, places: np.ndarray) -> np.ndarray:
        """Return the position of the document that holds each of these places among the tokens."""
        return np.searchsorted(self.token_bounds, places, side="right") - 1

    def describe(self) -> dict[str, object]:
        """Return the period's name and sizes, as a row for a table of periods."""
        sizes = {"tokens": len(self.tokens), "types": int((self.counts > 0).sum()), "sentences": self.sentence_count}
        return {"period": self.name, **sizes, "documents": len(self.documents)}

    def uses(self, words: Sequence[str], limit: int | None, seed: int, spread: bool = False) -> list[Quotation]:
        """Return up to `limit` uses of each word or phrase, drawn at random and in the order of the text.

        With `spread`, they are taken evenly from the documents. A word's uses do not depend on the other `words`.
        """
        if self.unmerged:
            return self.unmerged.uses(words, limit, seed, spread)
        uses: list[Quotation] = []
        for word, places in self.places(words).items():
            documents = self.documents_at(places[:, 0])
            uses += self.quote(word, places[draw_uses(word, documents, limit, seed, spread)])
        return uses

    def quote(self, word: str, places: np.ndarray) -> list[Quotation]:
        """Return the uses of a word that stand at these places, as `places` gives them."""
        sentences = np.searchsorted(self.bounds, places[:, 0], side="right") - 1
        documents = np.searchsorted(self.document_bounds, sentences, side="right") - 1
        uses = []
        rows = np.column_stack([sentences, places, documents]).tolist()
        for number, (sentence, own) in enumerate(itertools.groupby(rows, key=itemgetter(0))):
            if number % _SENTENCES_IN_MEMORY == 0:
                self.release()
            written = self.source(sentence)
            first, last = self.bounds[sentence : sentence + 2].tolist()
            words = self._word_array[self.tokens[first:last]].tolist()
            uses += [self._quotation(word, written, words, first, *row[1:]) for row in own]
        return uses

    @cached_property
    def _word_array(self) -> np.ndarray:
        return np.array(self.words, dtype=object)

    def _quotation(
        self, word: str, written: Written, words: list[str], first: int, start: int, end: int, document: int
    ) -> Quotation:
        """Return the use of a word at `tokens[start:end]`, in a sentence whose `words` begin at `tokens[first]`."""
        text, left, right, line = written.quote(words, start - first, end - first)
        left, right = _with_signs(word, text, left, right)
        document_id, name, year, first_token, metadata = self._citation(document)
        if word in self.found:
            metadata = metadata | {FOUND_BY: self.found[word].found_by}
        return Quotation(
            id=f"{word}:{document_id}:{start - first_token + 1}",
            lemma=word,
            text=text,
            start=left,
            end=right,
            document=name,
            year=year,
            line=line,
            metadata=metadata,
            before=words[max(start - first - _NEIGHBOURS, 0) : start - first],
            after=words[end - first : end - first + _NEIGHBOURS],
            document_row=document,
            token=start,
        )

    @cached_property
    def _citation(self) -> Callable[[int], tuple[str, str, int | None, int, dict[str, str]]]:
        """Gives a document's id, name, year, first token and metadata as plain values, which all of its uses share."""
        ids, names, years = (self.documents[column].to_numpy(object) for column in ("id", "name", "year"))
        columns = {column: self.documents[column].to_numpy(object) for column in metadata_columns(self.documents)}
        starts = self.token_bounds

        @cache
        def citation(document: int) -> tuple[str, str, int | None, int, dict[str, str]]:
            year = None if pd.isna(years[document]) else int(years[document])
            metadata = {column: cells[document] for column, cells in columns.items() if pd.notna(cells[document])}
            return ids[document], names[document], year, int(starts[document]), metadata

        return citation

    def tokens_around(self, places: np.ndarray, window: int) -> np.ndarray:
        """Return a row for each use, with the `window` tokens before it and those after it, and -1 beyond its sentence.

        `places` has the start and the end of each use. Many uses at once are far quicker than one after another.
        """
        around = np.empty((len(places), 2 * window), np.int32)
        steps = np.arange(window)
        order = np.argsort(places[:, 0])
        cuts = np.searchsorted(places[order, 0], range(0, len(self.tokens), _TOKENS_IN_BLOCK * _BLOCKS_IN_MEMORY))
        for rows in np.split(order, cuts[1:]):
            starts, ends = np.hsplit(places[rows], 2)
            sentences = np.searchsorted(self.bounds, starts, side="right") - 1
            near = np.hstack([starts - window + steps, ends + steps])
            is_in_sentence = (near >= self.bounds[sentences]) & (near < self.bounds[sentences + 1])
            around[rows] = np.where(is_in_sentence, self.tokens.take(near, mode="clip"), -1)
            self.release()
        return around

    def positions(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """Return where each of these words stands among the tokens. Words that do not occur are left out."""
        if not words:
            return {}
        rows = self.rows(words)
        is_wanted = rows >= 0
        places = [np.zeros(0, int)]
        found = [rows[:0]]
        for offset, tokens, _ in self.blocks():
            here = np.flatnonzero(is_wanted.take(tokens))
            places.append(offset + here)
            found.append(rows[tokens[here]])
        by_row = pd.Series(np.concatenate(places)).groupby(np.concatenate(found))
        return {words[row]: group.to_numpy() for row, group in by_row}

    def is_phrase(self, target: str) -> bool:
        """Tell whether a target may be several words in this text, or a word with punctuation."""
        return " " in target or (bool(_JOINT.search(target)) and not self.frequencies.get(target))

    def places(self, targets: Sequence[str]) -> dict[str, np.ndarray]:
        """Return the start and the end among the tokens of each use, for each word or phrase that occurs.

        A target that was `found` has the places of all of its forms, and those are no uses of any other word.
        """
        places = {name: found.places for name, found in self.found.items()}
        if others := [word for word in targets if word not in places]:
            taken = np.concatenate([[], *(own[own[:, 1] == own[:, 0] + 1, 0] for own in places.values())])
            for word, own in self._looked_up(others).items():
                places[word] = own if self.is_phrase(word) else own[~np.isin(own[:, 0], taken)]
        return {word: places[word] for word in targets if len(places.get(word, ()))}

    def found_in(self, is_chosen: np.ndarray) -> dict[str, Found]:
        """Return `found` as it is in an index that has only the chosen documents."""
        left_out = np.cumsum(np.diff(self.token_bounds) * ~is_chosen)
        moved = {}
        for name, (places, found_by) in self.found.items():
            documents = self.documents_at(places[:, 0])
            moved[name] = Found((places - left_out[documents, None])[is_chosen[documents]], found_by)
        return moved

    def _looked_up(self, targets: Sequence[str]) -> dict[str, np.ndarray]:
        """Return the places at which the tokens spell each word or phrase that occurs."""
        beginnings = {target: _first_words(target) if self.is_phrase(target) else [(target, "")] for target in targets}
        positions = self.positions(list({word: None for ways in beginnings.values() for word, _ in ways}))
        places = {}
        for target, ways in beginnings.items():
            found: list[np.ndarray] = []
            for word, rest in ways:
                if word in positions:
                    found += self._completed(np.column_stack([positions[word], positions[word] + 1]), rest)
            if found and self.is_phrase(target):
                found = [self._with_punctuation_of(target, np.unique(np.vstack(found), axis=0))]
            if found and len(found[0]):
                places[target] = found[0]
        return places

    def _with_punctuation_of(self, target: str, places: np.ndarray) -> np.ndarray:
        """Return the places where the text has the target's punctuation, of which tokens may keep no trace."""
        sentences = np.searchsorted(self.bounds, places[:, 0], side="right") - 1
        kept = [
            self.source(sentence).spells(target, [self.words[one] for one in self.tokens[start:end]], start - first)
            for start, end, sentence, first in np.column_stack([places, sentences, self.bounds[sentences]]).tolist()
        ]
        return places[np.array(kept, dtype=bool)]

    def _completed(self, places: np.ndarray, rest: str) -> Iterator[np.ndarray]:
        """Yield the places after which the sentence goes on with the text `rest`, extended over that text."""
        if not rest:
            yield places
            return
        ends_sentence = self.bounds[np.searchsorted(self.bounds, places[:, 1])] == places[:, 1]
        places = places[~ends_sentence]
        for word, further in _first_words(rest):
            matching = places[self.tokens[places[:, 1]] == self.frequencies.index.get_indexer([word])[0]]
            if len(matching):
                yield from self._completed(matching + np.array([0, 1]), further)

    def rows(self, vocabulary: Sequence[str]) -> np.ndarray:
        """Return the position of each of this index's words in another vocabulary, or -1 where that lacks it."""
        numbers = self.frequencies.index.get_indexer(pd.Index(vocabulary, dtype=object))
        rows = np.full(len(self.words), -1, np.int32)
        rows[numbers[numbers >= 0]] = np.flatnonzero(numbers >= 0)
        return rows

    def gather(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the tokens of the sentences with these numbers in one array, and the sentences' bounds in it."""
        starts = self.bounds[sentences]
        lengths = self.bounds[sentences + 1] - starts
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        return self.tokens[np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])], bounds

    def blocks(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield the text in blocks of whole sentences: each block's first place, its tokens and its sentence bounds.

        Only the last few blocks stay in memory.
        """
        for number, (first, last) in enumerate(itertools.pairwise(self._block_bounds), start=1):
            stop_if_cancelled()
            bounds = self.bounds[first : last + 1]
            yield int(bounds[0]), self.tokens[bounds[0] : bounds[-1]], bounds - bounds[0]
            if number % _BLOCKS_IN_MEMORY == 0:
                self.release()
        self.release()

    @cached_property
    def _block_bounds(self) -> list[int]:
        """Block i is the sentences from `_block_bounds[i]` up to `_block_bounds[i + 1]`."""
        starts = np.searchsorted(self.bounds, range(0, len(self.tokens), _TOKENS_IN_BLOCK))
        return np.unique([*starts, self.sentence_count]).tolist()

    def release(self) -> None:
        """Unload the tokens and the bounds that have been read from disk. They stay usable."""
        release_pages(self.tokens)
        release_pages(self.bounds)


def kept_with_index(function: Callable[..., Answer]) -> Callable[..., Answer]:
    """Make a function of some texts work out its answer once, as a cached property of the first text would."""

    @wraps(function)
    def remembering(first: Any, *others: Any) -> Answer:
        key = function, *others
        if key not in first.derived:
            first.derived[key] = function(first, *others)
        return first.derived[key]

    return remembering


def runs_within(edges: np.ndarray, offset: int, size: int) -> tuple[int, np.ndarray]:
    """Return which of the runs that `edges` cut a text into is the first in a block, and the runs' edges in the block.

    The block has `size` tokens, and starts at the place `offset`.
    """
    first = int(np.searchsorted(edges, offset, side="right")) - 1
    last = int(np.searchsorted(edges, offset + size))
    return first, np.clip(edges[first : last + 1] - offset, 0, size)


def _with_signs(target: str, text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a use's span in its text over any punctuation that its target has at either end, as 'tis and U.S. do."""
    opening = _OPENING.match(target)[0]
    closing = _CLOSING.match(target)[0]
    if opening and typed_marks(text[:start]).endswith(opening) and not text.startswith(opening, start):
        start -= len(opening)
    if closing and typed_marks(text[end:]).startswith(closing) and not text.endswith(closing, 0, end):
        end += len(closing)
    return start, end


def _first_words(phrase: str) -> list[tuple[str, str]]:
    """Return each way to take one word off a phrase's beginning, as the word and the rest.

    There are several, since a corpus may keep punctuation as a token, as part of one, or not at all.
    """
    ways: dict[tuple[str, str], None] = {}
    for text in {phrase, _OPENING.sub("", phrase, count=1)} - {""}:
        for cut in (*(joint.start() for joint in _JOINT.finditer(text)), len(text)):
            rest = text[cut:].lstrip()
            ways |= dict.fromkeys([(text[:cut], rest), (text[:cut], _OPENING.sub("", rest, count=1))])
    return list(ways)
