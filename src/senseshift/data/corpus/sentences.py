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

    #: Where it starts and ends in its paragraph.
    start: int
    end: int
    #: Empty if the file gives none.
    lemma: str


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

    def sentences(self, lines: Iterable[Line], sample: str) -> Iterator[Sentence]:
        """Yield the sentences in numbered lines of raw or tokenised text in NFC. `sample` is the text's beginning."""
        if self.format == "tokenised":
            read = (Sentence((_lower(line) if self.lowercase else line).split(), line, at) for at, line in lines)
            return filter(None, read)
        lines = without_additions(lines, sample)
        is_wrapped = self.wrapped
        if is_wrapped is None:
            is_wrapped = tokenise.is_wrapped(own_text(sample).split("\n"))
        if is_wrapped:
            lines = tokenise.unwrap(lines)
        return (sentence for number, text in lines for sentence in self.in_paragraph(number, text))

    def in_paragraph(self, line: int, text: str, given: Sequence[MarkedWord] = ()) -> Iterator[Sentence]:
        """Yield the sentences of a paragraph. `given` are the words that the file marks itself."""
        counted = 0  # the characters whose line ends are in `line`
        left = deque(given)
        for start, sentence in tokenise.placed_sentences(text):
            if start < counted:  # it began inside a marked word
                sentence = text[counted : start + len(sentence)]
                start = counted
            line += text.count("\n", counted, start)
            counted = start
            end = start + len(sentence)
            if left and left[0].start < end:
                found = self._around_given(text, start, end, left, line)
                line += found.marked.count("\n")
                counted = start + len(found.text)
            else:
                found = self._sentence(sentence, line)
            if found:
                yield found

    def _sentence(self, text: str, line: int) -> Sentence:
        """Split one sentence of running text into its words."""
        if self.language == "ja":
            pieces, words = tokenise.japanese_pieces(text, self.layer == "lemma")
            return self.cased(Sentence(words, Sentence.MARK.join(pieces), line))
        pieces = tokenise.pieces(text, has_lost_letters=self.format == "tei")
        forms = pieces[1::2]
        compounds = []
        if "\n" in text or "\v" in text:
            broken = [(at, form) for at, form in enumerate(forms) if "\n" in form or "\v" in form]
            compounds = [(at, self._words[tokenise.mended(form, keep_hyphens=True)]) for at, form in broken]
        return Sentence(map(self._words.__getitem__, forms), Sentence.MARK.join(pieces), line, compounds)

    @cached_property
    def _words(self) -> dict[str, str]:
        """Each word as it is counted, by its form as it is written."""

        def word(form: str) -> str:
            form = plain_marks(tokenise.mended(form))
            if self.layer == "lemma" and self.language:
                form = nfc(lemmatise(form, self.language))
            return self.spell(form)

        return _Remembered(word)

    def _around_given(self, text: str, done: int, end: int, left: deque[MarkedWord], line: int) -> Sentence:
        """Make a sentence of `text[done:end]`, taking marked words off `left` and splitting the text between them."""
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
        """Put a sentence's words in lower case if this layout asks for that, and return the same sentence."""
        if self.lowercase:
            sentence[:] = map(_lower, sentence)
        return sentence


def without_additions(lines: Iterable[Line], sample: str) -> Iterable[Line]:
    """Return a text's lines without what a digital library has added to the work. `sample` is its beginning."""
    lines = line_ids.without_ids(lines) if line_ids.has_ids(sample) else lines
    lines = gutenberg.books(lines) if gutenberg.has_frame(sample) else lines
    return aozora.works(lines) if aozora.has_markup(sample) else lines


def own_text(sample: str) -> str:
    """Return the beginning of a text without what a digital library has added to the work."""
    return "\n".join(line for _, line in without_additions(enumerate(sample.split("\n")), sample))


class _Remembered(dict[str, str]):
    """A dictionary that computes what it lacks. It is faster than functools.cache, which matters for every word."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> str:
        if len(self) > 500_000:
            self.clear()
        return self.setdefault(key, self._compute(key))


def _lower(text: str) -> str:
    # Python lowers İ to two characters, which would part İnsan from insan.
    return nfc(text.replace("İ", "i").lower())
