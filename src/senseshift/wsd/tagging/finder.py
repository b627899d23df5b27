"""Finding a model's words in new text."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import regex

from senseshift.data.corpus.tokenise import TYPESET, UNSPACED, inside_words, typed_marks
from senseshift.data.labels.spans import Span

_LETTER = rf"[^\W_{UNSPACED}]"
# Greek turns a final acute into a grave before another word.
_GRAVE_AS_ACUTE = dict(zip("ςὰὲὴὶὸὺὼἂἃἒἓἢἣἲἳὂὃὒὓὢὣ", "σάέήίόύώἄἅἔἕἤἥἴἵὄὅὔὕὤὥ", strict=True))
_GREEK = regex.compile(f"[{''.join(_GRAVE_AS_ACUTE)}]")


class Finder:
    """By the lemma and the forms that training saw, in any case, as whole words. A longer form beats one inside it."""

    def __init__(self, forms: Mapping[str, Mapping[str, int]]) -> None:
        self._lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        for lemma, counts in forms.items():
            for form, count in {lemma: 0, **counts}.items():
                self._lemmas[_folded(" ".join(form.split()))][lemma] += count
        longest_first = sorted(filter(None, self._lemmas), key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(regex.escape, form.split())) for form in longest_first)
        self._pattern = regex.compile(f"(?:(?<!{_LETTER})|(?!{_LETTER}))(?:{choices})")

    def find(self, text: str, lemma: str | None = None) -> list[tuple[str, Span]]:
        """Each use in NFC text, with its lemma. A form of several lemmas goes to the one that had it most."""
        folded, found, done = _folded(text), [], 0
        matches = list(self._pattern.finditer(folded, overlapped=True))
        if not matches:
            return []
        inside = inside_words(text)
        # A ligature or a soft hyphen makes a word's length differ from its plain spelling's.
        letters = [at for at, letter in enumerate(text) for _ in TYPESET.get(letter, letter)]
        for match in matches:
            for stop in range(match.end(), match.start(), -1):
                start, end = letters[match.start()], letters[stop - 1] + 1
                lemmas = self._lemmas.get(" ".join(folded[match.start() : stop].split()))
                if lemmas and start >= done and inside.isdisjoint((start, end)) and not text[end - 1].isspace():
                    done = end
                    if lemma is None or lemma in lemmas:
                        found.append((lemma or lemmas.most_common(1)[0][0], Span(text, start, end)))
                    break
        return found

    def lemma_of(self, form: str) -> str | None:
        lemmas = self._lemmas.get(_folded(" ".join(form.split())))
        return lemmas.most_common(1)[0][0] if lemmas else None


def _folded(text: str) -> str:
    """Letter by letter, so that offsets can be traced back."""
    lower = typed_marks(text.replace("İ", "i").lower())
    return lower if lower.isascii() else _GREEK.sub(lambda found: _GRAVE_AS_ACUTE[found[0]], lower)
