"""Finding a model's words in new text."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping

import regex

from senseshift.data.corpus.tokenise import UNSPACED, plain_marks
from senseshift.data.labels.spans import Span

_LETTER = rf"[^\W_{UNSPACED}]"
# Greek turns a final acute into a grave before another word.
_GRAVE_AS_ACUTE = str.maketrans("ὰὲὴὶὸὺὼἂἃἒἓἢἣἲἳὂὃὒὓὢὣ", "άέήίόύώἄἅἔἕἤἥἴἵὄὅὔὕὤὥ")


class Finder:
    """By the lemma and the forms that training saw, whatever their case. A longer form beats one inside it."""

    def __init__(self, forms: Mapping[str, Mapping[str, int]]) -> None:
        self._lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        for lemma, counts in forms.items():
            for form, count in {lemma: 0, **counts}.items():
                for spelling in {form.strip(), plain_marks(form.strip())}:
                    self._lemmas[_folded(spelling)][lemma] += count
        # Scripts without spaces have no word edge to ask for.
        edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
        choices = "|".join(map(regex.escape, sorted(filter(None, self._lemmas), key=len, reverse=True)))
        self._pattern = regex.compile(f"{edge}(?:{choices}){edge}")

    def find(self, text: str, lemma: str | None = None) -> list[tuple[str, Span]]:
        """Each use in NFC text, with its lemma. A form of several lemmas goes to the one that had it most."""
        found = []
        for match in self._pattern.finditer(_folded(text)):
            if lemma is None or lemma in self._lemmas[match[0]]:
                found.append((lemma or self.lemma_of(match[0]) or "", Span(text, *match.span())))
        return found

    def lemma_of(self, form: str) -> str | None:
        lemmas = self._lemmas.get(_folded(form))
        return lemmas.most_common(1)[0][0] if lemmas else None


def _folded(text: str) -> str:
    """Of the same length, so that offsets hold."""
    lower = unicodedata.normalize("NFC", text).replace("İ", "i").lower()
    return lower.replace("ς", "σ").replace("ſ", "s").replace("’", "'").translate(_GRAVE_AS_ACUTE)
