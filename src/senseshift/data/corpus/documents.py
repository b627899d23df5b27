"""Running text on disk, streamed as documents, sentences and words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Literal

from senseshift.data.corpus import gutenberg, tokenise
from senseshift.data.corpus.languages import japanese_words, lemmatise
from senseshift.data.corpus.tagged import read_conllu, read_vertical
from senseshift.data.io.text import nfc, read_passages, read_sample
from senseshift.data.types import Document

Format = Literal["raw", "tokenised", "vertical", "conllu"]
Layer = Literal["token", "lemma"]


@dataclass(frozen=True)
class Layout:
    """Every setting that shapes a corpus's tokens."""

    format: Format
    encoding: str = "utf-8"
    layer: Layer = "token"
    lowercase: bool = False
    language: str | None = None
    #: Whether raw text breaks its lines at a margin. None decides for each document.
    wrapped: bool | None = None
    lemma_column: int = 3
    #: Of the splitter or lemmatiser, so that an upgrade misses the cache.
    tool_versions: tuple[str, ...] = ()

    def spell(self, word: str) -> str:
        """A target as this corpus's tokens would have it."""
        if self.format == "raw":
            word = tokenise.plain_marks(word)
        return _lower(word) if self.lowercase else word

    def sentences(self, lines: Iterable[str], sample: str) -> Iterator[list[str]]:
        """The sentences of raw or tokenised NFC lines, of which `sample` is the beginning."""
        if self.format == "tokenised":
            return filter(None, map(str.split, map(_lower, lines) if self.lowercase else lines))
        return filter(None, map(self._words, self.raw_sentences(lines, sample)))

    def raw_sentences(self, lines: Iterable[str], sample: str) -> Iterator[str]:
        beginning: Iterable[str] = sample.split("\n")
        if gutenberg.has_frame(sample):
            lines, beginning = gutenberg.books(lines), gutenberg.books(beginning)
        if tokenise.is_wrapped(beginning) if self.wrapped is None else self.wrapped:
            lines = tokenise.unwrap(lines)
        return (sentence for line in lines for sentence in tokenise.split_sentences(line))

    def _words(self, sentence: str) -> list[str]:
        if self.language == "ja":
            return self.cased(japanese_words(sentence, self.layer == "lemma"))
        if self.layer == "lemma":
            return self.cased([nfc(lemmatise(word, self.language)) for word in tokenise.spaced_words(sentence)])
        return tokenise.spaced_words(_lower(sentence) if self.lowercase else sentence)

    def cased(self, words: list[str]) -> list[str]:
        return list(map(_lower, words)) if self.lowercase else words


def _lower(text: str) -> str:
    # Python lowers İ to two characters, which would part İnsan from insan.
    return nfc(text.replace("İ", "i").lower())


@dataclass(frozen=True)
class FileCorpus:
    """Each file is a document, unless it marks documents of its own."""

    name: str
    #: By document name, in reading order.
    files: Mapping[str, Path]
    layout: Layout

    def documents(self) -> Iterator[Document]:
        layout = self.layout
        lemmas = layout.layer == "lemma"
        for name, file in self.files.items():
            if layout.format in ("raw", "tokenised"):
                sample = read_sample(file, layout.encoding)
                yield Document(name, layout.sentences(read_passages(file, layout.encoding), sample))
                continue
            if layout.format == "vertical":
                located = read_vertical(file, layout.encoding, name, layout.lemma_column - 1 if lemmas else 0)
            else:
                located = read_conllu(file, layout.encoding, name, lemmas)
            for (_, title), sentences in groupby(located, itemgetter(0)):
                yield Document(title, map(layout.cased, map(itemgetter(1), sentences)))
