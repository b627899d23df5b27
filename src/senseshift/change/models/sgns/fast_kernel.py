"""The compiled SGNS updates. Matrices are flat, with rows of `stride` floats, and rows are named by their offsets.

A centre word and its negatives are shared by the whole window (Ji et al. 2016), which turns the updates into small
matrix products that fit the registers: six context rows against all of the window's word rows.
"""

import numpy as np

from senseshift.compiled import compiled
from senseshift.simd import LINE, WIDTH, clip, load, prefetch, splat, store, totals

#: How many context rows are trained at once: the centre word's and negative samples'.
_GROUP = 6
Array = np.ndarray


@compiled
def _random(state: Array) -> np.uint64:
    """Advance the generator whose state is `state[0]`, and return 64 random bits. It is SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def _uniform(state: Array) -> float:
    """Advance the generator, and return a random number from 0 up to 1."""
    return float(np.int64(_random(state) >> np.uint64(11))) * 2.0**-53


@compiled
def alias_table(probabilities: Array) -> tuple[Array, Array]:
    """Return a share and an alias for each word, with which words are drawn by their probabilities in constant time.

    This is Walker's method: draw a word evenly, keep it with the chance of its share, and otherwise take its alias.
    """
    shares = probabilities * len(probabilities)
    aliases = np.arange(len(probabilities))
    small = list(np.flatnonzero(shares < 1))
    large = list(np.flatnonzero(shares >= 1))
    while small and large:
        light = small.pop()
        heavy = large.pop()
        aliases[light] = heavy
        shares[heavy] -= 1 - shares[light]
        (small if shares[heavy] < 1 else large).append(heavy)
    return shares, aliases


@compiled
def _scores(vectors: Array, inputs: Array, count: int, contexts: Array, rows: Array, stride: int, out: Array) -> None:
    """Write the dot products of `count` input words with six context rows into `out`, `WIDTH` floats for each input."""
    # Inputs are taken two at a time, so that each context row is read half as often.
    r0 = rows[0]
    r1 = rows[1]
    r2 = rows[2]
    r3 = rows[3]
    r4 = rows[4]
    r5 = rows[5]
    for j in range(0, count, 2):
        first = inputs[j]
        second = inputs[min(j + 1, count - 1)]
        a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = splat(0)
        for at in range(0, stride, WIDTH):
            x = load(vectors, first + at)
            y = load(vectors, second + at)
            c = load(contexts, r0 + at)
            a0 = a0 + x * c
            b0 = b0 + y * c
            c = load(contexts, r1 + at)
            a1 = a1 + x * c
            b1 = b1 + y * c
            c = load(contexts, r2 + at)
            a2 = a2 + x * c
            b2 = b2 + y * c
            c = load(contexts, r3 + at)
            a3 = a3 + x * c
            b3 = b3 + y * c
            c = load(contexts, r4 + at)
            a4 = a4 + x * c
            b4 = b4 + y * c
            c = load(contexts, r5 + at)
            a5 = a5 + x * c
            b5 = b5 + y * c
        store(out, j * WIDTH, totals(a0, a1, a2, a3, a4, a5))
        store(out, (j + 1) * WIDTH, totals(b0, b1, b2, b3, b4, b5))


@compiled
def _gradients(values: Array, count: int, labels: Array, weights: Array, rate: float) -> None:
    """Turn the dot products of `count` inputs into steps, in place: (label - sigmoid) × weight × rate."""
    # A Padé fraction gives the sigmoid to 1e-4, closer than word2vec's table.
    label = load(labels, 0)
    weight = load(weights, 0) * splat(rate)
    for j in range(count):
        x = clip(load(values, j * WIDTH) * splat(0.5), splat(-4.9), splat(4.9))
        s = x * x
        above = x * (splat(135135) + s * (splat(17325) + s * (splat(378) + s)))
        below = splat(135135) + s * (splat(62370) + s * (splat(3150) + s * splat(28)))
        store(values, j * WIDTH, (label - splat(0.5) - splat(0.5) * above / below) * weight)


@compiled
def _update(
    vectors: Array, inputs: Array, count: int, contexts: Array, rows: Array, stride: int, steps: Array, ahead: Array
) -> None:
    """Move the inputs' vectors and the six context rows by their `steps`, and prefetch the context rows `ahead`."""
    r0 = rows[0]
    r1 = rows[1]
    r2 = rows[2]
    r3 = rows[3]
    r4 = rows[4]
    r5 = rows[5]
    for at in range(0, stride, WIDTH):
        half = at % LINE // WIDTH * 3
        for k in range(3):
            prefetch(contexts, ahead[half + k] + at)
        c0 = load(contexts, r0 + at)
        c1 = load(contexts, r1 + at)
        c2 = load(contexts, r2 + at)
        c3 = load(contexts, r3 + at)
        c4 = load(contexts, r4 + at)
        c5 = load(contexts, r5 + at)
        d0 = d1 = d2 = d3 = d4 = d5 = splat(0)
        for j in range(np.uint64(count)):
            place = inputs[j] + at
            own = j * np.uint64(WIDTH)
            x = load(vectors, place)
            g = splat(steps[own])
            moved = x + g * c0
            d0 = d0 + g * x
            g = splat(steps[own + np.uint64(1)])
            moved = moved + g * c1
            d1 = d1 + g * x
            g = splat(steps[own + np.uint64(2)])
            moved = moved + g * c2
            d2 = d2 + g * x
            g = splat(steps[own + np.uint64(3)])
            moved = moved + g * c3
            d3 = d3 + g * x
            g = splat(steps[own + np.uint64(4)])
            moved = moved + g * c4
            d4 = d4 + g * x
            g = splat(steps[own + np.uint64(5)])
            moved = moved + g * c5
            d5 = d5 + g * x
            store(vectors, place, moved)
        # Read again, since a negative may have been drawn twice.
        store(contexts, r0 + at, load(contexts, r0 + at) + d0)
        store(contexts, r1 + at, load(contexts, r1 + at) + d1)
        store(contexts, r2 + at, load(contexts, r2 + at) + d2)
        store(contexts, r3 + at, load(contexts, r3 + at) + d3)
        store(contexts, r4 + at, load(contexts, r4 + at) + d4)
        store(contexts, r5 + at, load(contexts, r5 + at) + d5)


@compiled
def train(
    tokens: Array,
    bounds: Array,
    vectors: Array,
    contexts: Array,
    stride: int,
    window: int,
    negative: int,
    keep: Array,
    noise: tuple[Array, Array],
    rates: tuple[float, float],
    saved_state: Array,
) -> None:
    """Update both matrices in place by one pass of SGNS over some sentences.

    Args:
        tokens: The words of the text, as rows of the vocabulary.
        bounds: Where each sentence to train starts in `tokens`, and where the last one ends.
        vectors: The word vectors, flat.
        contexts: The context vectors, flat.
        stride: The floats in a row of either matrix, with its padding.
        window: The most words on each side of a centre word. The reach is drawn anew for each.
        negative: The number of negative samples for each pair.
        keep: The chance that a token of each word is kept.
        noise: The alias table from which negative samples are drawn.
        rates: The learning rate at the first token and at the last.
        saved_state: The state of this thread's random numbers, which is advanced.
    """
    # The threads' saved states lie side by side, and would share a cache line.
    state = np.full(LINE, saved_state[0])
    shares, aliases = noise
    groups = (negative + _GROUP) // _GROUP
    inputs = np.zeros(2 * window, np.int64)
    steps = np.zeros((2 * window + 1) * WIDTH, np.float32)
    labels = np.zeros(WIDTH, np.float32)
    weights = np.zeros(WIDTH, np.float32)
    rows = np.zeros(_GROUP, np.int64)
    ahead = np.zeros(_GROUP, np.int64)
    words = np.zeros(np.diff(bounds).max() + 1, np.int64)
    drawn = False
    for sentence in range(len(bounds) - 1):
        rate = rates[0] + (rates[1] - rates[0]) * (bounds[sentence] - bounds[0]) / max(bounds[-1] - bounds[0], 1)
        length = 0
        for at in range(bounds[sentence], bounds[sentence + 1]):
            words[length] = tokens[at] * stride
            length += _uniform(state) < keep[tokens[at]]
        if length < 2:
            continue
        for centre in range(length):
            if centre + window + 1 < length:
                for at in range(0, stride, LINE):
                    prefetch(vectors, words[centre + window + 1] + at)
            reach = 1 + int(_uniform(state) * window)
            count = 0
            for other in range(max(centre - reach, 0), min(centre + reach + 1, length)):
                if other != centre:
                    inputs[count] = words[other]
                    count += 1
            for group in range(groups):
                # Negatives are drawn a step early, to give memory time to fetch them.
                for _ in range(1 if drawn else 2):
                    for k in range(_GROUP):
                        place = _uniform(state) * len(shares)
                        word = int(place)
                        rows[k] = ahead[k]
                        ahead[k] = (word if place - word < shares[word] else aliases[word]) * stride
                drawn = True
                for k in range(_GROUP):
                    weights[k] = group * _GROUP + k <= negative and rows[k] != words[centre]
                labels[0] = group == 0
                if group == 0:
                    rows[0] = words[centre]
                    weights[0] = 1
                if group == groups - 1:
                    ahead[0] = words[min(centre + 1, length - 1)]
                _scores(vectors, inputs, count, contexts, rows, stride, steps)
                _gradients(steps, count, labels, weights, rate)
                _update(vectors, inputs, count, contexts, rows, stride, steps, ahead)
    saved_state[0] = state[0]
