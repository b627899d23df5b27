"""Synthetic words whose true shares are known, as a model that errs would label them."""

import numpy as np

from senseshift.timeline.correction import Correction
from senseshift.timeline.counts import Guesses, WordCounts


def guessed_word(rng, shares, accuracy, uses=60, tests=120, training=None):
    """`shares` is periods × senses. Each sense's errors fall unevenly on the others."""
    periods, senses = shares.shape
    rates = np.array(
        [np.insert((1 - accuracy) * rng.dirichlet([2] * (senses - 1)), n, accuracy) for n in range(senses)]
    )
    confusion = rng.multinomial(rng.multinomial(tests, training or [1 / senses] * senses), rates)
    guesses = rng.multinomial(uses, shares @ rates)
    names = [str(n) for n in range(periods)], [str(n) for n in range(senses)]
    return WordCounts(
        "word", *names, guesses, 0 * guesses, [Guesses(Correction(confusion[None]), guesses, np.zeros(periods))]
    )
