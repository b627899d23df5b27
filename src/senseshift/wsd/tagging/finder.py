"""Finding a model's words in new text."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property

import regex

from senseshift.data.corpus.tokenise import (
    JAPANESE,
    KANA,
    TYPESET,
    UNSPACED,
    japanese_pieces,
    pieces,
    typed_marks,
    word_spans,
)
from senseshift.data.labels.spans import Span

_LETTER = rf"[^\W_{UNSPACED}]"
# Greek turns a final acute into a grave before another word.
_GRAVE_AS_ACUTE = dict(zip("ςὰὲὴὶὸὺὼἂἃἒἓἢἣἲἳὂὃὒὓὢὣ", "σάέήίόύώἄἅἔἕἤἥἴἵὄὅὔὕὤὥ", strict=True))
_GREEK = regex.compile(f"[{''.join(_GRAVE_AS_ACUTE)}]")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_COMPOUND = regex.compile(r"\p{Han}{2}|[\p{Katakana}ー]{2}")
_INFLECTED = regex.compile(r".*\p{Han}\p{Hiragana}+")


class Finder:
    """By the lemma and the forms that training saw, in any case, as whole words. A longer form beats one inside it."""

    def __init__(self, forms: Mapping[str, Mapping[str, int]], is_japanese: bool = False) -> None:
        """`is_japanese` is for a model whose forms do not show it, since kanji alone may be Chinese."""
        self._lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        for lemma, counts in forms.items():
            for form, count in {lemma: 0, **counts}.items():
                self._lemmas[_folded(" ".join(form.split()))][lemma] += count
        self._is_japanese = is_japanese or any(map(KANA.search, self._lemmas))
        longest_first = sorted(filter(None, self._lemmas), key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(regex.escape, form.split())) for form in longest_first)
        self._pattern = regex.compile(f"(?:(?<!{_LETTER})|(?!{_LETTER}))(?:{choices})")

    def find(self, text: str, lemma: str | None = None) -> list[tuple[str, Span]]:
        """Each use in NFC text, with its lemma. A form of several lemmas goes to the one that had it most."""
        folded, found, done = _folded(text), [], 0
        matches = list(self._pattern.finditer(folded, overlapped=True))
        if not matches:
            return []
        words = _Words(text, self._is_japanese or bool(KANA.search(text)))
        # A ligature or a soft hyphen makes a word's length differ from its plain spelling's.
        letters = [at for at, letter in enumerate(text) for _ in TYPESET.get(letter, letter)]
        for match in matches:
            for stop in range(match.end(), match.start(), -1):
                start, end = letters[match.start()], letters[stop - 1] + 1
                lemmas = self._lemmas.get(" ".join(folded[match.start() : stop].split()))
                if lemmas and start >= done and not text[end - 1].isspace() and words.is_whole(start, end):
                    done = end
                    if lemma is None or lemma in lemmas:
                        found.append((lemma or lemmas.most_common(1)[0][0], Span(text, start, end)))
                    break
        return found

    def lemma_of(self, form: str) -> str | None:
        lemmas = self._lemmas.get(_folded(" ".join(form.split())))
        return lemmas.most_common(1)[0][0] if lemmas else None


class _Words:
    """Where a text's words lie. In an unspaced script other than Japanese, that is not known."""

    def __init__(self, text: str, is_japanese: bool) -> None:
        self._text, self._is_japanese = text, is_japanese
        self._inside = {at for start, end in word_spans(pieces(text)) for at in range(start + 1, end)}
        self._inside -= {at for letter in _UNSPACED.finditer(text) for at in letter.span()}

    def is_whole(self, start: int, end: int) -> bool:
        if not self._inside.isdisjoint((start, end)):
            return False
        if not (self._is_japanese and JAPANESE.search(self._text, start, end)):
            return True
        # MeCab's dictionary is modern. In older text it cuts runs of kana wrongly, and joins verbs to their neighbours.
        is_inflected = _INFLECTED.fullmatch(self._text, start, end)
        for first, last in self._japanese:
            cuts = [at for at in (start, end) if first < at < last]
            is_part = cuts and first <= start and end <= last and not is_inflected
            if is_part or any(_COMPOUND.match(self._text, at - 1) for at in cuts):
                return False
        return True

    @cached_property
    def _japanese(self) -> list[tuple[int, int]]:
        return word_spans(japanese_pieces(self._text)[0])


def _folded(text: str) -> str:
    """Letter by letter, so that offsets can be traced back."""
    lower = typed_marks(text.replace("İ", "i").lower())
    return lower if lower.isascii() else _GREEK.sub(lambda found: _GRAVE_AS_ACUTE[found[0]], lower)
