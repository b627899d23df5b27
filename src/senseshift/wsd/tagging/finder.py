"""Finding a model's words in new text."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import regex

from senseshift.data.corpus.tokenise import JAPANESE, KANA, UNSPACED, japanese_pieces, pieces, word_spans
from senseshift.data.corpus.typography import plain_marks, typed_marks, written_places
from senseshift.data.labels.spans import Span
from senseshift.data.types import Usage

#: With up to `_FEW_FORMS` forms, the search looks for so many of their first letters, and otherwise for one.
_START_LETTERS = 4
_FEW_FORMS = 500
_LETTER = rf"[^\W_{UNSPACED}]"
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_COMPOUND = regex.compile(r"\p{Han}{2}|[\p{Katakana}ー]{2}")
_INFLECTED = regex.compile(r".*\p{Han}\p{Hiragana}+")


class Finder:
    """Finds a model's words in text, by their lemmas and by the forms that training saw.

    Forms match in any case, but only as whole words. A longer form beats one inside it.
    """

    def __init__(
        self, forms: Mapping[str, Mapping[str, int]], is_japanese: bool = False, passed_over: Iterable[str] = ()
    ) -> None:
        """Prepare the search.

        Args:
            forms: For each lemma, how often training saw each of its forms.
            is_japanese: Says that the text is Japanese where the forms do not show it, since kanji alone may be
                Chinese.
            passed_over: Forms that are found only where their lemma is asked for.
        """
        #: For each lemma, how often training saw each of its forms.
        self.forms = forms
        #: For each folded form, how often it stood for each lemma.
        self._lemmas: dict[str, dict[str, int]] = defaultdict(dict)
        for lemma, counts in forms.items():
            for form, count in {lemma: 0, **counts}.items():
                own = self._lemmas[form_key(form)]
                own[lemma] = own.get(lemma, 0) + count
        self._forms = sorted(filter(None, self._lemmas))
        # Folded again, since a model may have been saved when fewer marks were folded.
        self._passed_over = frozenset(map(folded, passed_over))
        self._spellings = {plain_marks(lemma): lemma for lemma in forms} | {lemma: lemma for lemma in forms}
        #: How often `find` has passed over each form that is a single word.
        self.skipped: Counter[str] = Counter()
        #: Whether the model's words are Japanese.
        self.is_japanese = is_japanese or bool(KANA.search("".join(self._forms)))
        # The pattern finds only where a form may start, since a pattern of a whole dictionary would be slow.
        length = _START_LETTERS if len(self._forms) <= _FEW_FORMS else 1
        starts = "|".join(map(regex.escape, sorted({form.split()[0][:length] for form in self._forms})))
        self._pattern = regex.compile(f"(?:(?<!{_LETTER})|(?!{_LETTER}))(?={starts})")

    def find(self, text: str, lemma: str | None = None, has_lost_letters: bool = False) -> list[tuple[str, Span]]:
        """Return the lemma and the span of each use in NFC text, or only of the uses of `lemma`.

        A form of several lemmas goes to the one that had it most. With `has_lost_letters`, a bullet that touches a word
        is one of its letters.
        """
        plain = folded(text)
        starts = (match.start() for match in self._pattern.finditer(plain))
        matches = [(first, stop, form) for first in starts for stop, form in reversed(self._forms_at(plain, first))]
        if not matches:
            return []
        words = _WordBoundaries(text, self.is_japanese or bool(KANA.search(text)), has_lost_letters)
        # A ligature or a soft hyphen makes a word's length differ from its plain spelling's.
        places = written_places(text)
        found = []
        taken_until = 0
        for first, stop, form in matches:
            start = places[first][0]
            end = places[stop - 1][1]
            lemmas = self._lemmas[form]
            if start < taken_until or not words.is_whole(start, end):
                continue
            if lemma not in lemmas and form in self._passed_over:
                # A phrase's words are found one by one, but no part of a word is, such as the s of 's.
                if not is_phrase(form):
                    self.skipped[form] += lemma is None
                    taken_until = end
                continue
            taken_until = end
            if lemma is None or lemma in lemmas:
                found.append((lemma or self._likeliest(form), Span(text, start, end)))
        return found

    def narrowed(self, without: Collection[str], more: Mapping[str, Iterable[str]]) -> "Finder | None":
        """Return a finder without some lemmas, and with `more` forms of others. It is None if no lemma is left."""
        if not (without or more):
            return self
        kept = (lemma for lemma in self.forms if lemma not in without)
        forms = {lemma: {**dict.fromkeys(more.get(lemma, ()), 0), **self.forms[lemma]} for lemma in kept}
        return Finder(forms, self.is_japanese, self._passed_over) if forms else None

    def as_known(self, lemma: str) -> str:
        """Return a lemma as the model spells it, if the two differ only in typography."""
        return self._spellings.get(lemma) or self._spellings.get(plain_marks(lemma), lemma)

    def lemma_of(self, form: str) -> str | None:
        """Return the lemma that most often had this form in training, or None for an unknown form."""
        key = form_key(form)
        return self._likeliest(key) if key in self._lemmas else None

    def _likeliest(self, form: str) -> str:
        """Return the lemma that most often had a known form. Among equals, it is the one that is spelt so."""
        counts = self._lemmas[form]
        return max(counts, key=lambda lemma: (counts[lemma], lemma == form))

    def _forms_at(self, text: str, first: int) -> list[tuple[int, str]]:
        """Return the end and the spelling of each form that starts at offset `first`, the shortest first."""
        found = []
        at = 0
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


class _WordBoundaries:
    """Knows where a text's words start and end, except in unspaced scripts other than Japanese."""

    def __init__(self, text: str, is_japanese: bool, has_lost_letters: bool) -> None:
        self._text = text
        self._is_japanese = is_japanese
        self._inside = {at for start, end in word_spans(pieces(text, has_lost_letters)) for at in range(start + 1, end)}
        self._inside -= {at for letter in _UNSPACED.finditer(text) for at in letter.span()}

    def is_whole(self, start: int, end: int) -> bool:
        """Say whether the span starts and ends without cutting through a word."""
        if not self._inside.isdisjoint((start, end)):
            return False
        if not (self._is_japanese and JAPANESE.search(self._text, start, end)):
            return True
        # MeCab's dictionary is modern. In older text it cuts runs of kana wrongly, and joins verbs to their neighbours.
        is_inflected = _INFLECTED.fullmatch(self._text, start, end)
        for first, last in self._japanese_words:
            cuts = [at for at in (start, end) if first < at < last]
            is_part = cuts and first <= start and end <= last and not is_inflected
            if is_part or any(_COMPOUND.match(self._text, at - 1) for at in cuts):
                return False
        return True

    @cached_property
    def _japanese_words(self) -> list[tuple[int, int]]:
        return word_spans(japanese_pieces(self._text)[0])


def is_phrase(form: str) -> bool:
    """Tell whether a form has several words, which could also be found one by one."""
    return " " in form or "-" in form


def form_key(form: str) -> str:
    """Return a written form as it is looked up: folded, and with single spaces."""
    return folded(" ".join(form.split()))


def form_of(use: Usage) -> str:
    """Return a use's written form as it is looked up."""
    return form_key(use.text[use.start : use.end])


def folded(text: str) -> str:
    """Return the text in lower case and plain marks, so that `written_places` can trace its offsets back."""
    return typed_marks(text.replace("İ", "i").lower()).replace("ς", "σ")
