"""From lines of text to sentences and words, as a corpus's settings have it."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from senseshift.data.corpus import aozora, gutenberg, line_ids, tokenise
from senseshift.data.corpus.languages import lemmatise
from senseshift.data.corpus.typography import plain_marks
from senseshift.data.io.text import Line, nfc
from senseshift.data.types import Sentence

Format = Literal["raw", "tokenised", "vertical", "conllu", "tei"]
FormatChoice = Literal["auto", "raw", "tokenised", "vertical", "conllu", "tei"]
Layer = Literal["token", "lemma"]


#: A word that a file marks itself: its start and its end in its paragraph, and its lemma, which may be empty. The
#: words of a contraction all have its start and its end.
MarkedWord = tuple[int, int, str]
#: A paragraph's first line, its text, and the words that the file marks in it. Plain tuples are the quickest to make
#: and to send to a worker.
Paragraph = tuple[int, str, Sequence[MarkedWord]]

#: What mostly stands between marked words, and need not be searched for further ones.
_NO_LETTERS = " \t\n.,;:!?"


@dataclass(frozen=True)
class Layout:
    """How a corpus's files are read: every setting that shapes its tokens.

    Example:
        >>> Layout("raw", lowercase=True)
        >>> Layout("vertical", layer="lemma", lemma_column=2)
    """

    #: "raw" text is split into sentences and words, and "tokenised" text has a sentence a line, with spaces between
    #: its words. "vertical" and "conllu" have a token a line. "tei" is raw text, among which TEI files are parsed.
    format: Format
    encoding: str = "utf-8"
    #: Whether a word counts as its "token", as it is written, or as its "lemma".
    layer: Layer = "token"
    #: Whether words are put in lower case.
    lowercase: bool = False
    #: For raw text: "ja" to split Japanese, or the code of the language whose lemmatiser gives the lemmas.
    language: str | None = None
    #: Whether raw text breaks its lines at a margin. None decides for each document.
    wrapped: bool | None = None
    #: The column of a vertical file that holds the lemmas, from 1.
    lemma_column: int = 3
    #: The versions of the word splitter or the lemmatiser, so that an upgrade misses the cache.
    tool_versions: tuple[str, ...] = ()

    @property
    def is_running_text(self) -> bool:
        """Whether the text is prose that has yet to be split into sentences and words."""
        return self.format in ("raw", "tei")

    def spell(self, word: str) -> str:
        """Return a word in the case and with the punctuation that this corpus's tokens have."""
        if self.is_running_text:
            word = plain_marks(word)
        return _lower(word) if self.lowercase else word

    def sentences(self, lines: Iterable[Line], sample: str) -> "Prose":
        """Return the sentences in numbered lines of raw or tokenised text in NFC. `sample` is the text's beginning."""
        return Prose(self, self.paragraphs(lines, sample))

    def paragraphs(self, lines: Iterable[Line], sample: str) -> Iterator[Paragraph]:
        """Yield the paragraphs in the lines of `sentences`. In tokenised text, each is one sentence."""
        if self.format != "tokenised":
            clean = _cleaner(sample)
            lines = clean(lines)
            is_wrapped = self.wrapped
            if is_wrapped is None:
                is_wrapped = tokenise.is_wrapped(line for _, line in clean(enumerate(sample.split("\n"))))
            if is_wrapped:
                lines = tokenise.unwrap(lines)
        yield from ((number, text, ()) for number, text in lines if text)

    def in_paragraph(self, line: int, text: str, given: Sequence[MarkedWord] = ()) -> Iterator[Sentence]:
        """Yield the sentences of a paragraph. `given` are the words that the file marks itself."""
        left = deque(given)
        taken = 0  # the characters of the earlier sentences
        for first_line, start, sentence in tokenise.lined_sentences(text, line):
            end = start + len(sentence)
            if start < taken:  # it began inside a marked word
                first_line += text.count("\n", start, taken)
                start = taken
            if left and left[0][0] < end:
                found = self._around_given(text, start, end, left, first_line)
                taken = start + len(found.text)
            else:
                found = self.split(text[start:end], first_line)
            if found:
                yield found

    def split(self, text: str, line: int) -> Sentence:
        """Split one sentence of running text into its words."""
        if self.language == "ja":
            pieces, words = tokenise.japanese_pieces(text, self.layer == "lemma")
            return self.cased(Sentence(words, Sentence.MARK.join(pieces), line))
        pieces = tokenise.pieces(text, has_lost_letters=self.format == "tei")
        forms = pieces[1::2]
        compounds = {}
        if tokenise.has_break(text):
            for at, form in enumerate(forms):
                if "\n" in form or "\v" in form:
                    forms[at] = tokenise.mended(form)
                    compounds[at] = tokenise.mended(form, keep_hyphens=True)
        counted_compounds = list(zip(compounds, self._counted(compounds.values()), strict=True))
        return Sentence(self._counted(forms), Sentence.MARK.join(pieces), line, counted_compounds)

    def _counted(self, forms: Collection[str]) -> list[str]:
        """Return the word as which each written form counts. They are spelt as one text, which is much quicker."""
        if not forms:
            return []
        text = plain_marks(Sentence.MARK.join(forms))
        if self.layer == "lemma" and self.language:
            text = Sentence.MARK.join(map(_lemmas(self.language).__getitem__, text.split(Sentence.MARK)))
        return self.spell(text).split(Sentence.MARK)

    def _around_given(self, text: str, done: int, end: int, left: deque[MarkedWord], line: int) -> Sentence:
        """Make a sentence of `text[done:end]`, taking marked words off `left` and splitting the text between them."""
        words: list[str] = []
        marked: list[str] = []
        compounds: list[tuple[int, str]] = []
        counted = _counted_marked_words(self)
        takes_lemmas = self.layer == "lemma"
        while done < end:
            start, stop, lemma = left.popleft() if left and left[0][0] < end else (end, end, "")
            between = text[done:start]
            if between.strip(_NO_LETTERS) and (unmarked := self.split(between, line)):
                compounds += ((len(words) + at, compound) for at, compound in unmarked.compounds)
                words += unmarked
                between = unmarked.marked
            marked.append(between)
            if form := text[start:stop]:
                lemma = lemma if takes_lemmas else ""
                if not lemma and tokenise.has_break(form):
                    compounds.append((len(words), self.spell(tokenise.mended(form, keep_hyphens=True))))
                words.append(counted[lemma or form])
                marked.append(f"{Sentence.MARK}{form}{Sentence.MARK}")
            # The further words of a contraction have no text of their own.
            while left and left[0][0] == start and form:
                *_, further = left.popleft()
                if takes_lemmas:
                    words.append(self.spell(further))
                    marked.append(2 * Sentence.MARK)
            done = stop
        return Sentence(words, "".join(marked), line, compounds)

    def cased(self, sentence: Sentence) -> Sentence:
        """Put a sentence's words in lower case if this layout asks for that, and return the same sentence."""
        if self.lowercase:
            sentence[:] = map(_lower, sentence)
        return sentence


@dataclass(frozen=True)
class Prose:
    """A document's sentences as its paragraphs, which are split only when the sentences are asked for."""

    layout: Layout
    paragraphs: Iterable[Paragraph]

    def __iter__(self) -> Iterator[Sentence]:
        layout = self.layout
        for line, text, given in self.paragraphs:
            if layout.is_running_text:
                yield from layout.in_paragraph(line, text, given)
            elif words := layout.spell(text).split():
                yield Sentence(words, text, line)

    def is_split_at_spaces(self) -> bool:
        """Tell whether the characters between two spaces alone decide on its words."""
        return self.layout.language != "ja" and not any(given for _, _, given in self.paragraphs)

    def unsplit(self) -> Iterator[Line]:
        """Yield the first line and the text of each sentence, where the file marks no words."""
        for line, text, _ in self.paragraphs:
            if self.layout.is_running_text:
                for first_line, _, sentence in tokenise.lined_sentences(text, line):
                    yield first_line, sentence
            else:
                yield line, text


def _cleaner(sample: str) -> Callable[[Iterable[Line]], Iterable[Line]]:
    """Return a function that takes out of a text's lines what a digital library has added. `sample` is its start."""
    has_ids = line_ids.has_ids(sample)
    has_frame = gutenberg.has_frame(sample)
    has_markup = aozora.has_markup(sample)

    def clean(lines: Iterable[Line]) -> Iterable[Line]:
        lines = line_ids.without_ids(lines) if has_ids else lines
        lines = gutenberg.books(lines) if has_frame else lines
        return aozora.works(lines) if has_markup else lines

    return clean


def own_text(sample: str) -> str:
    """Return the beginning of a text without what a digital library has added to the work."""
    return "\n".join(line for _, line in _cleaner(sample)(enumerate(sample.split("\n"))))


class _Remembered(dict[str, str]):
    """A dictionary that computes what it lacks. It is faster than functools.cache, which matters for every word."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> str:
        if len(self) > 500_000:
            self.clear()
        return self.setdefault(key, self._compute(key))


@lru_cache(2)
def _lemmas(language: str) -> dict[str, str]:
    """Return a mapping from each form of a language to its lemma."""
    return _Remembered(lambda form: nfc(lemmatise(form, language)))


@lru_cache(2)
def _counted_marked_words(layout: Layout) -> dict[str, str]:
    """Return a mapping from each form or lemma that a file marks as a word to the word as which a layout counts it."""
    return _Remembered(lambda word: layout.spell(tokenise.on_one_line(word)))


def _lower(text: str) -> str:
    # Python lowers İ to two characters, which would part İnsan from insan.
    return nfc(text.replace("İ", "i").lower())
