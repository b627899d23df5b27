"""A sample of a corpus's language at large, which shows what is usual whatever the targets are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import regex

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.data.corpus.tokenise import UNSPACED, mended, on_one_line
from senseshift.data.types import Usage
from senseshift.errors import InputError

#: So many sentences are drawn in all, and so many characters of each are read.
_SENTENCES = 4000
_CHARACTERS = 1000
#: The sample has so many words, with so many uses each.
_WORDS = 150
_USES = 4
#: The sentences of a table with so many words are about all manner of things.
_MANY_TARGETS = 15
#: The commonest words, which make up this share of a text, are mostly grammar.
_GRAMMAR = 0.5
#: In a script without spaces, a few characters stand for a word, so that no word splitter is needed.
_WORD = regex.compile(
    rf"[^\W\d_{UNSPACED}]+(?:[_#]\w+)?|\p{{Han}}{{1,2}}|[\p{{Katakana}}ー]+|\p{{Hiragana}}{{1,3}}|[{UNSPACED}]{{1,4}}"
)


@dataclass(frozen=True)
class Reference:
    """A few uses each of ordinary words from all periods. It is the same under every seed."""

    #: What the sample is called where it stands among targets. No target can be called so.
    NAME: ClassVar[str] = "the reference\xa0sample"

    #: Each has the period and the year of its sentence.
    uses: list[Usage]
    #: How often each word stands in the sampled sentences, in lower case.
    counts: Counter[str]
    #: Whether it shows the language of each period. The sentences of a table of a few words show only those words'.
    is_general: bool = True

    @classmethod
    def of(cls, periods: Sequence[Period]) -> "Reference":
        """Draw the sample from the periods' sentences, passing over the commonest words."""
        rng = np.random.default_rng(0)
        dates = {
            text: (period.name, year)
            for period in periods
            for text, year in _sentences(period, _SENTENCES // len(periods)).items()
        }
        counts: Counter[str] = Counter()
        places: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for text in sorted(dates):
            for word, start, end in words_in(text):
                counts[word] += 1
                places[word][text] = start, end
        ranked = [word for word, _ in counts.most_common()]
        grammar = np.searchsorted(np.cumsum([counts[word] for word in ranked]), _GRAMMAR * counts.total())
        words = [word for word in ranked[grammar:] if len(places[word]) >= _USES]
        if len(words) < _WORDS // 10:  # a very small text has to give what it has
            words = [word for word in ranked if len(places[word]) > 1]
        if not words:
            raise InputError("No word stands in two sentences, so nothing shows how uses vary. Give more text.")
        uses = []
        for word in map(words.__getitem__, rng.permutation(len(words))[:_WORDS]):
            own = list(places[word].items())
            for number in rng.permutation(len(own))[:_USES]:
                text, (start, end) = own[number]
                name, year = dates[text]
                uses.append(Usage(f"{word}:{number}", word, text, start, end, year=year, period=name))
        return cls(uses, counts, any(map(_is_general, periods)))


def words_in(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each word of a text in lower case, with its start and end."""
    return ((match[0].lower(), *match.span()) for match in _WORD.finditer(text))


def _is_general(period: Period) -> bool:
    """Tell whether a period's sentences show its language at large."""
    return isinstance(period, Index) or len({use.lemma for use in (*period.usages, *period.others)}) >= _MANY_TARGETS


def _sentences(period: Period, count: int) -> dict[str, int | None]:
    """Draw up to `count` of a period's sentences, each cut to a length that an encoder can read, with their years."""
    rng = np.random.default_rng(0)
    if isinstance(period, Index):
        drawn = rng.choice(period.sentence_count, min(count, period.sentence_count), replace=False)
        years = period.documents["year"].iloc[np.searchsorted(period.document_bounds, drawn, side="right") - 1]
        texts = [on_one_line(mended("".join(period.source(one).pieces)[:_CHARACTERS])) for one in drawn.tolist()]
        return dict(zip(texts, years.to_numpy(object, na_value=None), strict=True))
    dated = sorted({use.text[:_CHARACTERS]: use.year for use in (*period.usages, *period.others)}.items())
    return dict(dated[number] for number in rng.permutation(len(dated))[:count])
