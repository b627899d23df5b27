"""Finding a model's words in new text."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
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

_START, _FEW_FORMS = 4, 500
_LETTER = rf"[^\W_{UNSPACED}]"
# Greek turns a final acute into a grave before another word.
_GRAVE_AS_ACUTE = dict(zip("ςὰὲὴὶὸὺὼἂἃἒἓἢἣἲἳὂὃὒὓὢὣ", "σάέήίόύώἄἅἔἕἤἥἴἵὄὅὔὕὤὥ", strict=True))
_GREEK = regex.compile(f"[{''.join(_GRAVE_AS_ACUTE)}]")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_COMPOUND = regex.compile(r"\p{Han}{2}|[\p{Katakana}ー]{2}")
_INFLECTED = regex.compile(r".*\p{Han}\p{Hiragana}+")


class Finder:
    """By the lemma and the forms that training saw, in any case, as whole words. A longer form beats one inside it."""

    def __init__(
        self, forms: Mapping[str, Mapping[str, int]], is_japanese: bool = False, passed_over: Iterable[str] = ()
    ) -> None:
        """`is_japanese` is for a model whose forms do not show it, since kanji alone may be Chinese.

        The forms in `passed_over` are found only where their lemma is asked for.
        """
        self._lemmas: dict[str, dict[str, int]] = defaultdict(dict)
        for lemma, counts in forms.items():
            for form, count in {lemma: 0, **counts}.items():
                own = self._lemmas[folded(" ".join(form.split()))]
                own[lemma] = own.get(lemma, 0) + count
        self._forms, self._passed_over = sorted(filter(None, self._lemmas)), frozenset(passed_over)
        #: The single words among those that `find` has met.
        self.skipped: Counter[str] = Counter()
        self._is_japanese = is_japanese or bool(KANA.search("".join(self._forms)))
        # Only the starts: a pattern of a whole dictionary's forms would be slow.
        length = _START if len(self._forms) <= _FEW_FORMS else 1
        starts = "|".join(map(regex.escape, sorted({form.split()[0][:length] for form in self._forms})))
        self._pattern = regex.compile(f"(?:(?<!{_LETTER})|(?!{_LETTER}))(?={starts})")

    def find(self, text: str, lemma: str | None = None) -> list[tuple[str, Span]]:
        """Each use in NFC text, with its lemma. A form of several lemmas goes to the one that had it most."""
        plain, found, done = folded(text), [], 0
        starts = (match.start() for match in self._pattern.finditer(plain))
        matches = [(first, stop, form) for first in starts for stop, form in reversed(self._forms_at(plain, first))]
        if not matches:
            return []
        words = _Words(text, self._is_japanese or bool(KANA.search(text)))
        # A ligature or a soft hyphen makes a word's length differ from its plain spelling's.
        letters = [at for at, letter in enumerate(text) for _ in TYPESET.get(letter, letter)]
        for first, stop, form in matches:
            start, end, lemmas = letters[first], letters[stop - 1] + 1, self._lemmas[form]
            if start < done or not words.is_whole(start, end):
                continue
            if lemma not in lemmas and form in self._passed_over:
                self.skipped[form] += lemma is None and " " not in form
                continue
            done = end
            if lemma is None or lemma in lemmas:
                found.append((lemma or max(lemmas, key=lemmas.__getitem__), Span(text, start, end)))
        return found

    def lemma_of(self, form: str) -> str | None:
        lemmas = self._lemmas.get(folded(" ".join(form.split())))
        return max(lemmas, key=lemmas.__getitem__) if lemmas else None

    def _forms_at(self, text: str, first: int) -> list[tuple[int, str]]:
        """Those that start there, each with its end, the shortest first."""
        found, at = [], 0
        for stop in range(first + 1, len(text) + 1):
            if text[stop - 1].isspace():
                continue
            start = " ".join(text[first:stop].split())
            at = bisect_left(self._forms, start, at)
            if at == len(self._forms) or not self._forms[at].startswith(start):
                break
            if self._forms[at] == start:
                found.append((stop, start))
        return found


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


def folded(text: str) -> str:
    """Letter by letter, so that offsets can be traced back."""
    lower = typed_marks(text.replace("İ", "i").lower())
    return lower if lower.isascii() else _GREEK.sub(lambda found: _GRAVE_AS_ACUTE[found[0]], lower)
