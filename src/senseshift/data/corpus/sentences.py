"""From lines of text to sentences and words, as a corpus's settings have it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from senseshift.data.corpus import aozora, gutenberg, line_ids, tokenise
from senseshift.data.corpus.languages import lemmatise
from senseshift.data.corpus.typography import plain_marks
from senseshift.data.io.text import Line, nfc
from senseshift.data.types import Sentence

Format = Literal["raw", "tokenised", "vertical", "conllu", "tei"]
FormatChoice = Literal["auto", "raw", "tokenised", "vertical", "conllu", "tei"]
Layer = Literal["token", "lemma"]


class MarkedWord(NamedTuple):
    """A word that a file marks itself. The words of a contraction all have its start and its end."""

    start: int
    end: int
    lemma: str


@dataclass(frozen=True)
class Layout:
    """Every setting that shapes a corpus's tokens."""

    #: "tei" is raw text, among which TEI files are parsed.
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

    @property
    def is_running_text(self) -> bool:
        return self.format in ("raw", "tei")

    def spell(self, word: str) -> str:
        """A target as this corpus's tokens would have it."""
        if self.is_running_text:
            word = plain_marks(word)
        return _lower(word) if self.lowercase else word

    def sentences(self, lines: Iterable[Line], sample: str) -> Iterator[Sentence]:
        """The sentences of raw or tokenised NFC lines, of which `sample` is the beginning."""
        if self.format == "tokenised":
            read = (Sentence((_lower(line) if self.lowercase else line).split(), line, at) for at, line in lines)
            return filter(None, read)
        lines = without_additions(lines, sample)
        if tokenise.is_wrapped(own_text(sample).split("\n")) if self.wrapped is None else self.wrapped:
            lines = tokenise.unwrap(lines)
        return (sentence for number, text in lines for sentence in self.in_paragraph(number, text))

    def in_paragraph(self, line: int, text: str, given: Sequence[MarkedWord] = ()) -> Iterator[Sentence]:
        """Yield the sentences of a paragraph. `given` are the words that the file marks itself."""
        counted, left = 0, deque(given)
        for start, sentence in tokenise.placed_sentences(text):
            if start < counted:  # it began inside a marked word
                start, sentence = counted, text[counted : start + len(sentence)]
            line += text.count("\n", counted, start)
            counted, end = start, start + len(sentence)
            if left and left[0].start < end:
                found = self._around_given(text, start, end, left, line)
                line, counted = line + found.marked.count("\n"), start + len(found.text)
            else:
                found = self._sentence(sentence, line)
            if found:
                yield found

    def _sentence(self, text: str, line: int) -> Sentence:
        if self.language == "ja":
            pieces, words = tokenise.japanese_pieces(text, self.layer == "lemma")
            return self.cased(Sentence(words, Sentence.MARK.join(pieces), line))
        pieces = tokenise.pieces(text, has_lost_letters=self.format == "tei")
        forms, compounds = pieces[1::2], []
        if "\n" in text or "\v" in text:
            broken = [(at, form) for at, form in enumerate(forms) if "\n" in form or "\v" in form]
            compounds = [(at, self._words[tokenise.mended(form, keep_hyphens=True)]) for at, form in broken]
        return Sentence(map(self._words.__getitem__, forms), Sentence.MARK.join(pieces), line, compounds)

    @cached_property
    def _words(self) -> dict[str, str]:
        """By their forms as they are written."""

        def word(form: str) -> str:
            form = plain_marks(tokenise.mended(form))
            return self.spell(nfc(lemmatise(form, self.language)) if self.layer == "lemma" and self.language else form)

        return _Remembered(word)

    def _around_given(self, text: str, done: int, end: int, left: deque[MarkedWord], line: int) -> Sentence:
        words: list[str] = []
        marked: list[str] = []
        compounds: list[tuple[int, str]] = []
        while done < end:
            start, stop, lemma = left.popleft() if left and left[0].start < end else (end, end, "")
            if text[done:start].strip():
                between = self._sentence(text[done:start], line)
                compounds += ((len(words) + at, compound) for at, compound in between.compounds)
                words += between
                marked.append(between.marked)
            else:
                marked.append(text[done:start])
            if form := text[start:stop]:
                lemma = lemma if self.layer == "lemma" else ""
                if tokenise.has_break(form) and not lemma:
                    compounds.append((len(words), self.spell(tokenise.mended(form, keep_hyphens=True))))
                words.append(self.spell(tokenise.on_one_line(lemma or form)))
                marked.append(Sentence.MARK + form + Sentence.MARK)
            # The further words of a contraction have no text of their own.
            while form and left and left[0].start == start:
                further = left.popleft()
                if self.layer == "lemma":
                    words.append(self.spell(further.lemma))
                    marked.append(2 * Sentence.MARK)
            done = stop
        return Sentence(words, "".join(marked), line, compounds)

    def cased(self, sentence: Sentence) -> Sentence:
        if self.lowercase:
            sentence[:] = map(_lower, sentence)
        return sentence


def without_additions(lines: Iterable[Line], sample: str) -> Iterable[Line]:
    """Without what a digital library has added to the work."""
    lines = line_ids.without_ids(lines) if line_ids.has_ids(sample) else lines
    lines = gutenberg.books(lines) if gutenberg.has_frame(sample) else lines
    return aozora.works(lines) if aozora.has_markup(sample) else lines


def own_text(sample: str) -> str:
    return "\n".join(line for _, line in without_additions(enumerate(sample.split("\n")), sample))


class _Remembered(dict[str, str]):
    """Faster than functools.cache, which matters for each word of a corpus."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> str:
        if len(self) > 500_000:
            self.clear()
        return self.setdefault(key, self._compute(key))


def _lower(text: str) -> str:
    # Python lowers İ to two characters, which would part İnsan from insan.
    return nfc(text.replace("İ", "i").lower())
