"""Marks in which editions of one text differ, and the plain spelling by which words are counted."""

import re
import unicodedata

import regex

from senseshift.data.io.text import nfc

_TYPESET = {"’": "'", "ʼ": "'", "׳": "'", "\u2010": "-", "\u2011": "-", "\xad": "", "ſ": "s", "ꝛ": "r"}
_TYPESET |= {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_SUPERSCRIPT_E = "\u0364"
_UMLAUTS = {vowel + _SUPERSCRIPT_E: nfc(vowel + "\u0308") for vowel in "aouAOU"}
# Greek writes a final acute as a grave before another word.
_ACUTES = {
    letter: nfc(parts.replace("\u0300", "\u0301"))
    for letter in map(chr, range(0x1F00, 0x2000))
    if letter.isalpha() and "\u0300" in (parts := unicodedata.normalize("NFD", letter))
}
_PLAIN = _TYPESET | _UMLAUTS | _ACUTES
_MARKED = re.compile(f"[{''.join(_TYPESET | _ACUTES)}]|[aouAOU]{_SUPERSCRIPT_E}")
_HEBREW_QUOTE = regex.compile(r'"(?<=\p{Hebrew}.)(?=\p{Hebrew})')


def plain_marks(text: str) -> str:
    """Return the text as it would be typed, in NFC, so that editions do not differ by their typography.

    That concerns apostrophes, hyphens, ligatures, the long s, the round r, the superscript e and the Greek grave.
    """
    return text if text.isascii() else nfc(typed_marks(text))


def typed_marks(text: str) -> str:
    """Do what `plain_marks` does without normalising, so that `written_places` can trace each character back."""
    text = _MARKED.sub(lambda found: _PLAIN[found[0]], text)
    return _HEBREW_QUOTE.sub("״", text) if '"' in text else text


def written_places(text: str) -> list[tuple[int, int]]:
    """Return, for each character of `typed_marks(text)`, the start and the end of what stands for it in the text."""
    places: list[tuple[int, int]] = []
    done = 0
    for found in _MARKED.finditer(text):
        places += ((at, at + 1) for at in range(done, found.start()))
        places += [found.span()] * len(_PLAIN[found[0]])
        done = found.end()
    return places + [(at, at + 1) for at in range(done, len(text))]
