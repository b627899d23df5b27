"""Many sentences as a few arrays, which is how they are split into words quickly and handed to an index."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from senseshift.data.corpus.sentences import Layout, Prose
from senseshift.data.corpus.tokenise import may_break_word
from senseshift.data.io.text import Line
from senseshift.data.types import Sentence

#: Parts the chunks while they are split into words as one text. It is half a character, so no text holds it.
_APART = "\ud800"


@dataclass(frozen=True)
class SentenceBlock:
    """The sentences of some documents. Each has at least one word."""

    #: The vocabulary, in the order in which the words first occur.
    words: list[str]
    #: All words of all sentences, as positions in `words`.
    tokens: np.ndarray
    #: Sentence i is `tokens[bounds[i] : bounds[i + 1]]`.
    bounds: np.ndarray
    #: The sentences' marked text in UTF-8, and their bounds in it.
    text: bytes
    text_bounds: np.ndarray
    #: The line on which each sentence starts.
    lines: np.ndarray
    #: The position of each sentence's document among those of the block.
    documents: np.ndarray
    #: How each word that a line's end broke is spelt if the hyphen is its own, by its place among the tokens.
    compounds: dict[int, str]

    @classmethod
    def of(cls, documents: Sequence[Iterable[Any]]) -> "SentenceBlock":
        """Make a block of the sentences of each document of a part."""
        prose = [one for one in documents if isinstance(one, Prose) and one.is_split_at_spaces()]
        if len(prose) < len(documents) or len({one.layout for one in prose}) > 1:
            return cls.of_sentences(documents)
        return _split_together([list(one.unsplit()) for one in prose], prose[0].layout)

    @classmethod
    def of_sentences(cls, documents: Iterable[Iterable[Sentence]]) -> "SentenceBlock":
        """Make a block of each document's sentences, taking them one by one."""
        numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        number_of = numbers.__getitem__
        tokens: list[int] = []
        texts = []
        rows = []
        compounds = {}
        for position, document in enumerate(documents):
            for sentence in filter(None, document):
                for place, compound in sentence.compounds:
                    compounds[len(tokens) + place] = compound
                tokens += map(number_of, sentence)
                texts.append(sentence.marked.encode())
                rows.append((len(sentence), len(texts[-1]), sentence.line, position))
        lengths, sizes, lines, positions = np.array(rows, np.int64).reshape(-1, 4).T
        text = b"".join(texts)
        return cls(
            list(numbers),
            np.array(tokens, np.int32),
            _bounds(lengths),
            text,
            _bounds(sizes),
            lines,
            positions,
            compounds,
        )

    def sentence(self, number: int) -> Sentence:
        """Return one of the sentences."""
        first, last = self.bounds[number : number + 2].tolist()
        start, end = self.text_bounds[number : number + 2].tolist()
        words = map(self.words.__getitem__, self.tokens[first:last].tolist())
        broken = self._broken[slice(*self._broken.searchsorted([first, last]))].tolist()
        compounds = [(place - first, self.compounds[place]) for place in broken]
        return Sentence(words, self.text[start:end].decode(), int(self.lines[number]), compounds)

    def sentences_of(self, document: int) -> Iterator[Sentence]:
        """Yield the sentences of one of the documents."""
        return map(self.sentence, range(*self.documents.searchsorted([document, document + 1])))

    def sentences_with(self, signs: bytes) -> np.ndarray:
        """Return the numbers of the sentences whose text holds any of these ASCII signs."""
        text = np.frombuffer(self.text, np.uint8)
        places = [np.flatnonzero(text == sign) for sign in signs if sign in self.text]
        return np.unique(self.text_bounds.searchsorted(np.concatenate([[], *places]), side="right") - 1)

    @cached_property
    def _broken(self) -> np.ndarray:
        return np.array(list(self.compounds), np.int64)


def _split_together(documents: Sequence[Sequence[Line]], layout: Layout) -> SentenceBlock:
    """Split the sentences of some documents into words, given each sentence after its line.

    The text is cut into chunks at its spaces. Nine chunks in ten are repetitions, and each is split only once.
    """
    # Like the readers of tables, this imports it late so that the models run without it.
    import pyarrow as pa

    sentences = list(itertools.chain.from_iterable(documents))
    if not sentences:
        return SentenceBlock.of_sentences([])
    texts = [text for _, text in sentences]
    _, offsets, data = pa.array(texts, pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1)
    cuts = _cuts(np.frombuffer(data, np.uint8, starts[-1]), starts, texts)
    encoded = pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), data).dictionary_encode()
    chunks = encoded.indices.to_numpy()

    distinct, word_counts = _split_chunks(encoded.dictionary.to_pylist(), layout)
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    distinct_tokens = np.fromiter(map(numbers.__getitem__, distinct), np.int32)

    # Sentences without a word are left out.
    chunk_bounds = cuts.searchsorted(starts)
    lengths = np.diff(_bounds(word_counts[chunks])[chunk_bounds])
    is_kept = lengths > 0
    chunks = chunks[np.repeat(is_kept, np.diff(chunk_bounds))]
    chunk_bounds = _bounds(np.diff(chunk_bounds)[is_kept])

    # Where each token stands among the words of the distinct chunks.
    counts = word_counts[chunks]
    origins = np.repeat(_bounds(word_counts)[chunks] - _bounds(counts)[:-1], counts) + np.arange(counts.sum())
    compounds = dict(distinct.compounds)
    broken = np.flatnonzero(np.isin(origins, list(compounds))) if compounds else np.zeros(0, int)

    _, offsets, data = pa.array(distinct.marked.split(_APART), pa.large_string()).take(chunks).buffers()
    text_bounds = np.frombuffer(offsets, np.int64, len(chunks) + 1)[chunk_bounds]
    return SentenceBlock(
        words=list(numbers),
        tokens=distinct_tokens[origins],
        bounds=_bounds(lengths[is_kept]),
        text=data[: text_bounds[-1]].to_pybytes(),
        text_bounds=text_bounds,
        lines=np.array([line for line, _ in sentences])[is_kept],
        documents=np.repeat(np.arange(len(documents)), list(map(len, documents)))[is_kept],
        compounds=dict(zip(broken.tolist(), map(compounds.__getitem__, origins[broken].tolist()), strict=True)),
    )


def _split_chunks(chunks: Sequence[str], layout: Layout) -> tuple[Sentence, np.ndarray]:
    """Return some chunks as one sentence, with `_APART` between them in its text, and how many words each has."""
    text = _APART.join(chunks)
    if not layout.is_running_text:
        words = layout.spell(" ".join(chunks)).split()
        return Sentence(words, text), np.fromiter(map(len, map(str.split, chunks)), np.int64)
    sentence = layout.split(text, 0)
    marks = map(str.count, sentence.marked.split(_APART), itertools.repeat(Sentence.MARK))
    return sentence, np.fromiter(marks, np.int64) // 2


def _cuts(text: np.ndarray, starts: np.ndarray, sentences: Sequence[str]) -> np.ndarray:
    """Return the places in the bytes of some sentences at which they can be cut without changing any word."""
    is_cut = np.zeros(len(text) + 1, bool)
    is_cut[1:] = (text == ord(" ")) | (text == ord("\n")) | (text == ord("\v"))
    # Whether a word goes on past a line's end depends on the words after it.
    for number in itertools.compress(itertools.count(), map(may_break_word, sentences)):
        is_cut[starts[number] : starts[number + 1]] = False
    is_cut[starts] = True
    return np.flatnonzero(is_cut)


def _bounds(lengths: np.ndarray) -> np.ndarray:
    """Return where runs of these lengths start, and last where they end."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds
