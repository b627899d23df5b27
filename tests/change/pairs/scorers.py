"""Pair scorers as users write them, whose right answers are known."""

from dataclasses import dataclass

from senseshift.change.model import PairModel
from tests import samples

#: Every pair that a scorer here was asked about.
ASKED = []
_TOPIC = {word: topic for topic, words in samples.TOPICS.items() for word in words}


def topic(use):
    return next((_TOPIC[word] for word in use.text.strip(".").split() if word in _TOPIC), "")


class SameTopic(PairModel):
    """It is no dataclass, and has no settings."""

    def similarities(self, first, second):
        ASKED.extend(zip(first, second, strict=True))
        return [topic(one) == topic(other) for one, other in zip(first, second, strict=True)]


@dataclass
class Scaled(SameTopic):
    low: float
    high: float

    def similarities(self, first, second):
        return [self.high if same else self.low for same in super().similarities(first, second)]


class BesideWater(PairModel):
    """It reads the words as the corpus counts them."""

    def similarities(self, first, second):
        return ["water" in one.neighbours(8) + other.neighbours(8) for one, other in zip(first, second, strict=True)]
