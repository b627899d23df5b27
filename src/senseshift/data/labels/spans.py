"""Where the target word stands in its text."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple
from unicodedata import is_normalized, normalize

import regex

from senseshift.data.corpus.tokenise import UNSPACED, pieces, word_spans
from senseshift.data.corpus.typography import typed_marks, written_places
from senseshift.data.io.text import nfc
from senseshift.data.tabular.formulas import unguarded
from senseshift.data.tabular.rows import Row
from senseshift.data.types import Usage

# A letter that needs a space to part it from the next word.
_LETTER = regex.compile(rf"[^\W_{UNSPACED}]")
_MARK = regex.compile(r"\p{M}")
_UNSPACED = regex.compile(rf"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_TOKEN_SPACE = regex.compile(rf"(?<={_UNSPACED.pattern}\0?) | (?=\0?{_UNSPACED.pattern})")
# Sketch Engine's marks of sentences, paragraphs and documents.
_STRUCTURE = regex.compile(r"(?:\s*</?(?:s|p|doc)(?: [^<>]*)?>)+\s*")
# Other ways of counting offsets, by what must be added to the start and the end to mend them.
_CONVENTIONS = {(-1, -1): "count from 1", (0, 1): "include their end", (-1, 0): "count from 1 and include their end"}
# What takes no space after it: a bracket, an opening quotation mark, well- and l'. Not the dogs'.
_OPENS = regex.compile(r"""(?:[(\[“‘«„]|\w-|(?:^|\s)["']|[^s\s]['’]|(?:^|\s)s['’])$""")
# Accents, and the apostrophes by which dictionaries mark stress.
_ACCENTS = regex.compile(r"[\p{M}']")
# An inflected form keeps this share of its lemma's letters, and no fewer than the shortest stem, before its ending.
_STEM_SHARE = 0.6
_SHORTEST_STEM = 3
_LONGEST_ENDING = 4


class Span(NamedTuple):
    """A text, and the place of a word in it."""

    text: str
    start: int
    end: int

    @classmethod
    def between(cls, left: str, target: str, right: str) -> "Span":
        """Join a target with the text to its left and right, and return its span in the NFC form of the whole."""
        if (text := left + target + right).isascii():
            return cls(text, len(left), len(left) + len(target))
        # A mark that follows the target may merge with its last letter.
        while right and _MARK.match(right[0]):
            target = target + right[0]
            right = right[1:]
        text = nfc(left + target + right)
        return cls(text, len(nfc(left)), len(nfc(left + target)))

    @property
    def word(self) -> str:
        """The text that the span marks."""
        return self.text[self.start : self.end]

    @property
    def is_whole(self) -> bool:
        """Whether the span marks whole words: it cuts through none, and has no space at either end."""
        text, start, end = self
        if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
            return False
        if start and _is_inside_word(text[start - 1 : start + 1]):
            return False
        return not _is_inside_word(text[end - 1 : end + 1])


@lru_cache(1 << 16)
def _is_inside_word(pair: str) -> bool:
    """Say whether two neighbouring characters are both letters of a script that parts its words by spaces."""
    return len(_LETTER.findall(pair)) == 2


def from_offsets(row: Row, text: str, start: int, end: int, expected: str) -> Span:
    """Return the span that a row's offsets mark in its text, or raise that row's error if they mark no word.

    Offsets count from 0 and leave out `end`. If saving the text may have moved them, the reading that is most like
    `expected` wins, which is the target's form or else its lemma.
    """
    is_plain = text[:1].isalnum() and is_normalized("NFC", text)
    if is_plain and 0 <= start < end <= len(text) and not text[start:end].isspace():
        return Span(text, start, end) if text.isascii() else Span.between(text[:start], text[start:end], text[end:])
    # Saving may have decomposed the accents, or padded or guarded the cell, after the offsets were counted.
    readings = {
        Span.between(form[:start], form[start:end], form[end:])
        for form in {text, nfc(text), unguarded(text)}
        if 0 <= start < end <= len(form)
    }
    if text[:1].isspace() and 0 <= start < end <= len(text.lstrip()):
        pad = len(text) - len(text.lstrip())
        readings.add(Span.between(text[: start + pad], text[start + pad : end + pad], text[end + pad :]))
    readings = {span for span in readings if span.word.strip()}
    if not readings:
        raise row.error(
            f"offsets {start} to {end} mark no word in a text of {len(text)} characters. "
            "Count characters from 0, with the end just past the word."
        )
    if len(readings) == 1:
        return readings.pop()
    fit = {
        span: (span.is_whole, SequenceMatcher(None, span.word.lower(), expected.lower()).ratio()) for span in readings
    }
    best, second, *_ = sorted(readings, key=lambda span: (fit[span], span), reverse=True)
    if fit[best] == fit[second]:
        raise row.error(
            f"offsets {start} to {end} may mark {best.word!r} or {second.word!r}, as the text has a leading space "
            "or apostrophe, or decomposed accents. Save it trimmed and in Unicode NFC, and count the offsets on that."
        )
    return best


def from_concordance(left: str, target: str, right: str) -> Span:
    """Join the columns of a concordance, putting back the spaces that its program trimmed."""
    word = target.strip()
    left = _STRUCTURE.sub(" ", left)
    right = _STRUCTURE.sub(" ", right)
    left += target[: len(target) - len(target.lstrip())]
    right = target[len(target.rstrip()) :] + right
    if left and not left[-1].isspace() and not _OPENS.search(left[-3:]) and not _UNSPACED.search(left[-1] + word[0]):
        left += " "
    if right and (_LETTER.match(right[0]) or right[0] in "([“«") and not _UNSPACED.match(word[-1]):
        right = " " + right
    return Span.between(left, word, right)


def join_tokens(tokens: Sequence[str]) -> list[Span]:
    """Join NFC tokens into a sentence, and return each one's span in it.

    Spaces part the tokens, except in scripts that use none.
    """
    text = ""
    places = []
    for token in tokens:
        if text and token and not _UNSPACED.search(text[-1] + token[0]):
            text += " "
        places.append((len(text), len(text) + len(token)))
        text += token
    return [Span(text, start, end) for start, end in places]


def closed_up(text: str) -> str:
    """Return the text without the spaces that a tokeniser put between the words of a script that has none."""
    return text if text.isascii() else _TOKEN_SPACE.sub("", text)


def occurrences(text: str, word: str, ignore_case: bool) -> list[Span]:
    """Return where `word` stands as a whole word in NFC text, in any typography."""
    plain = typed_marks(text)
    pattern = r"\s+".join(map(regex.escape, typed_marks(word).split()))
    found = [
        match.span() for match in regex.finditer(pattern, plain, regex.IGNORECASE if ignore_case else 0) if match[0]
    ]
    if found and plain != text:
        places = written_places(text)
        found = [(places[start][0], places[end - 1][1]) for start, end in found]
    return [span for start, end in found if (span := Span(text, start, end)).is_whole]


def inflected_form(text: str, lemma: str) -> Span | None:
    """Return the first of the text's words that come closest to the lemma, if it differs only in its ending."""
    letters = _bare_letters(lemma)
    stem = letters[: max(_SHORTEST_STEM, math.ceil(_STEM_SHARE * len(letters)))]
    shared = {}
    for start, end in word_spans(pieces(text)):
        word = _bare_letters(text[start:end])
        common = max(length for length in range(len(letters) + 1) if word.startswith(letters[:length]))
        if word.startswith(stem) and len(word) - common <= _LONGEST_ENDING:
            shared[Span(text, start, end)] = common
    return max(shared, key=shared.__getitem__, default=None)


def _bare_letters(word: str) -> str:
    return _ACCENTS.sub("", normalize("NFD", typed_marks(word).casefold()))


def broken_spans(usages: Sequence[Usage]) -> list[Usage]:
    """Return the uses whose offsets do not mark whole words."""
    return [usage for usage in usages if not Span(usage.text, usage.start, usage.end).is_whole]


class OffsetCheck:
    """Counts how well the offsets of a stream of uses fit their texts, as they are and by other conventions."""

    def __init__(self) -> None:
        self.uses = 0
        #: How many of the uses do not mark whole words.
        self.broken = 0
        #: The first broken use, or else the first use.
        self.example: Usage | None = None
        #: For each shift of the offsets, how many broken uses it makes whole.
        self._mended = Counter[tuple[int, int]]()
        #: For each shift of the offsets, how many uses then mark exactly their lemma.
        self._lemmas = Counter[tuple[int, int]]()

    def add(self, usages: Sequence[Usage]) -> None:
        """Count a further batch of uses."""
        broken = broken_spans(usages)
        if broken and not self.broken:
            self.example = broken[0]
        elif usages and self.example is None:
            self.example = usages[0]
        self.uses += len(usages)
        self.broken += len(broken)
        for left, right in _CONVENTIONS:
            self._mended[left, right] += sum(Span(u.text, u.start + left, u.end + right).is_whole for u in broken)
        for left, right in ((0, 0), *(shift for shift in _CONVENTIONS if shift[0])):
            self._lemmas[left, right] += sum([u.text[u.start + left : u.end + right] == u.lemma for u in usages])

    def miscounting(self) -> str | None:
        """Return how the offsets seem to be counted, such as "count from 1", or None if they fit."""
        for shift, habit in _CONVENTIONS.items():
            if 2 * self.broken > self.uses and self._mended[shift] > 0.9 * self.broken:
                return habit
        # In a script without spaces every span is whole, so only the lemma shows a shift.
        for shift, habit in _CONVENTIONS.items():
            if 2 * self._lemmas[shift] > self.uses > 10 * self._lemmas[0, 0]:
                return habit
        return None
