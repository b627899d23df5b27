"""Joins the pieces of text that tags have cut apart, so that words stay whole and apart as on the page."""

import unicodedata
from collections.abc import Callable, Sequence

import regex

from senseshift.data.corpus.sentences import MarkedWord, Paragraph
from senseshift.data.corpus.tokenise import ENDS_BROKEN, HYPHENS, LOST_LETTER, UNSPACED
from senseshift.data.io.text import nfc

# Where a line's end would part no word.
_LINE_END_FITS = regex.compile(rf"(?<=\s)|(?=\s)|(?<=[{UNSPACED}、。」])(?=[{UNSPACED}「])")
_WORDS_TOUCH = regex.compile(rf"(?:[^\W{UNSPACED}]|[.,;:!?])[^\W{UNSPACED}]")
_LOST_PASSAGE = " […] "
#: So many characters at the end show whether a word is broken there.
_TAIL = 8


class ParagraphBuilder:
    """Collects one paragraph, in time that is proportional to its length.

    White space is held back until more text comes, since a later tag may show that it parts no words.
    """

    def __init__(self, spaces_its_pages: Callable[[], bool]) -> None:
        """Start an empty paragraph.

        `spaces_its_pages` tells whether the file has white space at those page breaks that lie between words.
        """
        self._spaces_its_pages = spaces_its_pages
        #: The number of characters so far.
        self.length = 0
        self._parts: list[str] = []
        self._words: list[MarkedWord] = []
        self._first_line = 0
        #: The line that the text so far would end on, by the line ends that it holds.
        self._line = 0
        #: The last characters so far, and the white space that is held back after them.
        self._tail = ""
        self._space = ""
        #: These say what has come since the last text: a tag that forbids a space, one that continues a word, one
        #: that ends a word, a gap, or a page break.
        self._is_glued = False
        self._is_continued = False
        self._is_parted = False
        self._has_gap = False
        self._has_page_break = False
        #: These say whether a <w> is open, where it starts, and whether it holds a letter or a digit.
        self.in_word = False
        self._word_start: int | None = None
        self._word_has_letters = False
        self._lemmas: Sequence[str] = ()
        #: Whether a line has just ended inside that <w>.
        self._is_broken = False

    def add(self, text: str, last_line: int) -> None:
        """Add characters that end on this line of the file."""
        core = text.strip()
        if not core:
            self._space += text
            return
        leading, _, trailing = text.partition(core)
        first_line = last_line - text.count("\n", len(leading))
        piece = core if core.isascii() else nfc(core)
        if self._parts:
            before = self._before(core, self._space + leading)
            piece = before + piece
            if first_line > self._line + before.count("\n"):
                piece = self._with_skipped_lines(piece, first_line)
        else:
            self._first_line = first_line
            self._line = first_line
        if self._parts and unicodedata.combining(piece[0]) and (not self._words or self._words[-1][1] < self.length):
            # An accent may stand in an element of its own.
            last = self._parts.pop()
            self.length -= len(last)
            self._line -= last.count("\n")
            piece = nfc(last + piece)
        self.length += len(piece)
        self._line += piece.count("\n")
        self._parts.append(piece)
        self._tail = (self._tail + piece)[-_TAIL:]
        if self.in_word:
            if self._word_start is None:
                self._word_start = self.length - len(piece.removeprefix(_LOST_PASSAGE).lstrip())
            self._word_has_letters = self._word_has_letters or core.isalpha() or any(map(str.isalnum, core))
        self._space = trailing
        self._is_glued = False
        self._is_continued = False
        self._is_parted = False
        self._has_gap = False
        self._is_broken = False
        self._has_page_break = False

    def _before(self, text: str, space: str) -> str:
        """Return what stands between the paragraph so far and this text."""
        if self._has_gap:
            is_inside_word = (self._is_continued or not space) and self._tail[-1].isalnum() and text[0].isalnum()
            return LOST_LETTER if is_inside_word else _LOST_PASSAGE
        if self._is_continued or self._is_broken:
            # After a hyphen it is a line's end as in plain text, where the corpus tells whether the hyphen belongs.
            return "\v" if ENDS_BROKEN.match(self._tail) else ""
        if self._is_glued:
            return ""
        if space or not (self._is_parted or self._has_page_break) or not _WORDS_TOUCH.match(self._tail[-1] + text[0]):
            return space
        # If the file has white space at its other page breaks, one without any lies inside a word.
        is_inside_word = not self._is_parted and self._tail[-1].isalpha() and self._spaces_its_pages()
        return "" if is_inside_word else " "

    def _with_skipped_lines(self, piece: str, first_line: int) -> str:
        """Put back the lines that a note or a tag took up, so that the lines of later words can be counted."""
        skipped = first_line - self._line - piece.count("\n", 0, len(piece) - len(piece.lstrip()))
        last = self._tail[-1:]
        if skipped > 0 and (place := _LINE_END_FITS.search(last + piece, len(last))):
            at = place.start() - len(last)
            return piece[:at] + "\n" * skipped + piece[at:]
        return piece

    def part_words(self) -> None:
        """End any word here, even if the file has no white space."""
        self._is_parted = self._is_parted or not self.in_word

    def glue(self) -> None:
        """Allow no white space here."""
        self._is_glued = True

    def continue_word(self) -> None:
        """Let the word before this place go on after it."""
        self._is_continued = True

    def end_line(self, mark: str) -> None:
        """End a line, and write `mark` unless a word is broken there."""
        if not self._breaks_word():
            self._space += mark
            self.part_words()

    def end_page(self) -> None:
        """End a page or a column. That ends a word too, unless the file would have white space there if it did."""
        self._has_page_break = not self._breaks_word()

    def _breaks_word(self) -> bool:
        """Tell whether a line's end here surely lies inside a word, and if so take note of it."""
        if self.in_word and self._word_start is not None:
            self._is_broken = True
        elif ENDS_BROKEN.match(self._tail):
            self._space += "\v"
        else:
            return False
        return True

    def lose_passage(self) -> None:
        """Mark a gap of whole words."""
        self._has_gap = True
        self._space += " "

    def lose_something(self) -> None:
        """Mark a gap of unknown size, which counts as a lost letter if it has letters on both sides."""
        self._has_gap = True

    def open_word(self, lemmas: Sequence[str]) -> None:
        """Start a <w>, or reopen the last one if a break has cut it in two."""
        after_word = self.length - self._words[-1][1] if self._words else None
        if self._is_continued and (after_word == 0 or (after_word == 1 and self._tail[-1] in HYPHENS)):
            self._word_start, _, lemma = self._words.pop()
            self._word_has_letters = True
            self._lemmas = [lemma] if lemma else lemmas
        else:
            self._word_start = None
            self._word_has_letters = False
            self._lemmas = lemmas
        self.in_word = True

    def close_word(self) -> None:
        """End the <w>. One that holds only punctuation is no word."""
        if self._word_start is not None and self._word_has_letters:
            for lemma in self._lemmas or ("",):
                self._words.append((self._word_start, self.length, lemma))
        self.in_word = False
        self._is_broken = False
        self._word_start = None

    def paragraph(self) -> Paragraph | None:
        """Return what was collected, or None if it has no text."""
        return (self._first_line, "".join(self._parts), self._words) if self._parts else None
