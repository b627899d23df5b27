"""Labelled sentences read as raw text, to see how often a saved model is right where it must find its words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from senseshift.data.types import Usage
from senseshift.wsd.model import Guess
from senseshift.wsd.tagging.finder import Finder, form_of, is_phrase
from senseshift.wsd.tagging.forms import Forms


class FoundUse(NamedTuple):
    """A use as it is found in raw text, and the labelled uses that share any of its letters."""

    use: Usage
    labelled: list[Usage]

    def accepts(self, guess: Guess) -> bool:
        """Tell whether a guess for the use has the lemma and a sense of one of the labelled uses."""
        lemma = guess.lemma or self.use.lemma
        return any(lemma == gold.lemma and guess.sense in gold.senses for gold in self.labelled)


@dataclass(frozen=True)
class Phrases:
    """Knows how often a phrase of the dictionary is meant as one word. "Take place" mostly is, and "go to" is not."""

    #: For each phrase of the training text, the share of its places at which it was labelled whole.
    shares: Mapping[str, float]
    #: The share to expect of any other phrase.
    unseen: float

    @classmethod
    def of(cls, usages: Iterable[Usage], forms: Forms) -> "Phrases":
        """Search the texts of labelled uses for the phrases among `forms`, and see how they were labelled."""
        phrases: Forms = {form: {} for lemma, own in forms.items() for form in (lemma, *own) if is_phrase(form)}
        is_whole = defaultdict(list)
        for use, labelled in found_uses(Finder(phrases), usages) if phrases else ():
            is_whole[form_of(use)].append(any((gold.start, gold.end) == (use.start, use.end) for gold in labelled))
        # The phrases that were met once are the most like those that were never met.
        unseen = fmean([True, *(own[0] for own in is_whole.values() if len(own) == 1)])
        return cls({form: (sum(own) + unseen) / (len(own) + 1) for form, own in is_whole.items()}, unseen)

    def mostly_split(self) -> list[str]:
        """Return the phrases whose words were more often labelled on their own."""
        return sorted(form for form, share in self.shares.items() if share < 0.5)

    def share(self, use: Usage) -> float:
        """Return the probability that a use which was found in raw text is one word."""
        return self.shares.get(form_of(use), self.unseen) if is_phrase(form_of(use)) else 1


def found_uses(finder: Finder, labelled: Iterable[Usage]) -> Iterator[FoundUse]:
    """Search the texts of labelled uses, and yield what is found at their places. Nothing is known of the rest."""
    by_text = defaultdict(list)
    for gold in labelled:
        by_text[gold.text].append(gold)
    for text, own in by_text.items():
        for lemma, span in finder.find(text):
            if here := [gold for gold in own if gold.start < span.end and span.start < gold.end]:
                yield FoundUse(Usage(here[0].id, lemma, *span, is_lemma_guessed=True), here)
