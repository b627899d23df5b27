"""Replaces characters that a tokenizer does not know by the nearest ones that it does."""

import functools
import unicodedata
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from anyascii import anyascii

#: The two voicing marks of kana, and signs that can stand for each.
_VOICING = {"\u3099": '゛"', "\u309a": "゜*"}


class Folding:
    """Respells text in characters that a tokenizer knows.

    One unknown character turns a whole WordPiece word into [UNK], which loses a third of Greek targets. With
    `keep_voicing`, a voiced kana that the tokenizer would read as a plain one gets its mark as a sign of its own.
    """

    def __init__(self, tokenizer: Any, keep_voicing: bool) -> None:
        self._tokenizer = tokenizer
        self._keep_voicing = keep_voicing
        self._fold = functools.cache(self._nearest_known)

    def apply(self, text: str, start: int, end: int) -> tuple[str, int, int]:
        """Return the respelled text, and where the span from `start` to `end` lies in it."""
        left, target, right = ("".join(map(self._fold, part)) for part in (text[:start], text[start:end], text[end:]))
        target = target or text[start:end]
        return left + target + right, len(left), len(left) + len(target)

    def _nearest_known(self, character: str) -> str:
        """Return the closest spelling of a character that the tokenizer knows, or else the character itself."""
        folded = next(filter(self._is_known, _alternatives(character)), character)
        if self._keep_voicing and self.erases_voicing(character, folded):
            base, mark = list(unicodedata.normalize("NFD", character))
            spellings = (base + sign for sign in _VOICING[mark] if self._is_known(base + sign))
            folded = next((one for one in spellings if self._ids(one) != self._ids(base)), folded)
        return folded

    def erases_voicing(self, character: str, spelling: str) -> bool:
        """Tell whether a voiced kana, spelled so, reads as its plain one. Lower-casing tokenizers turn が into か."""
        base, *marks = list(unicodedata.normalize("NFD", character))
        is_voiced = len(marks) == 1 and marks[0] in _VOICING
        return is_voiced and self._is_known(base) and self._ids(spelling) == self._ids(base)

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer(text, add_special_tokens=False)["input_ids"]

    def _is_known(self, text: str) -> bool:
        """Tell whether the tokenizer reads a text without its unknown token."""
        # Doubled, because a vocabulary may hold a letter at the start of a word and not inside one.
        return self._tokenizer.unk_token_id not in self._ids(f"{text} {text}{text}")


def _alternatives(character: str) -> Iterator[str]:
    """Yield spellings of a character: itself, then with fewer and fewer marks, and last a transliteration."""
    yield character
    for variant in (character, character.lower()):
        parts = unicodedata.normalize("NFKD", variant)
        base = "".join(part for part in parts if not unicodedata.combining(part))
        marks = [part for part in parts if unicodedata.combining(part)]
        for kept in range(len(marks), -1, -1):
            for subset in combinations(marks, kept):
                yield unicodedata.normalize("NFC", base + "".join(subset))
    # Kanji and kana stand as tokens of their own, so an unknown one harms no neighbour; romaji would mislead.
    if unicodedata.east_asian_width(character) != "W" and anyascii(character):
        yield anyascii(character)
