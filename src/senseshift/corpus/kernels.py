"""The compiled loops over a block of tokens. Each adds to arrays that its caller keeps from one block to the next.

A block is cut into runs, such as documents, and run i is `tokens[edges[i] : edges[i + 1]]`.
"""

import numpy as np

from senseshift.compiled import compiled
from senseshift.simd import LINE, WIDTH, load, prefetch, splat, store

#: How many dimensions of a vector `add_contexts` handles in one step.
DIMENSIONS_AT_ONCE = 4 * WIDTH
#: A token's vectors and sums are fetched from memory while the use so many tokens before it is worked on.
_AHEAD = 12
Array = np.ndarray


@compiled
def tally_words(tokens: Array, edges: Array, first: int, years: Array, since: Array, tallies: Array) -> None:
    """Count each word's uses, and its documents, in the documents whose year is at least the word's `since`.

    The runs are documents, numbered from `first`. A word's row of `tallies` has its uses, its documents, and the number
    of the last of those, by which a document that goes on into the next block counts once.
    """
    for run in range(len(edges) - 1):
        document = first + run
        year = years[document]
        for token in tokens[edges[run] : edges[run + 1]]:
            if year >= since[token]:
                tallies[token, 0] += 1
                tallies[token, 1] += tallies[token, 2] != document
                tallies[token, 2] = document


@compiled
def add_contexts(
    tokens: Array,
    bounds: Array,
    edges: Array,
    units: Array,
    word_rows: Array,
    context_rows: Array,
    table: Array,
    nearness: Array,
    sums: Array,
    uses: Array,
) -> None:
    """Add the vectors of the words around each use of some words to that word's sum in its unit.

    Args:
        tokens: The block.
        bounds: Where its sentences lie. No context reaches beyond its sentence or its run.
        edges: Where its runs lie.
        units: The unit of each run, or -1 to pass over it.
        word_rows: For each word of the text, its row in `sums` and `uses`, or -1 if it is not wanted.
        context_rows: For each word of the text, its row in `table`.
        table: Contexts × 2 × dimensions, with a context's vector to the left of a use, and that to the right. The last
            row is of zeros. The dimensions must be a multiple of `DIMENSIONS_AT_ONCE`.
        nearness: The weight of each place around a use, from the farthest on the left to the farthest on the right.
        sums: Units × words × dimensions.
        uses: Units × words.
    """
    _, word_count, dim = sums.shape
    flat_table = table.ravel()
    flat_sums = sums.ravel()
    window = len(nearness) // 2
    near = np.empty(len(nearness), np.int64)
    sentence = 0
    for run in range(len(units)):
        unit = units[run]
        if unit < 0:
            continue
        # Unsigned numbers spare numba its check for negative ones, which would double the time of this scan.
        for unsigned in range(np.uint64(edges[run]), np.uint64(edges[run + 1])):
            row = word_rows[np.uint32(tokens[unsigned])]
            if row < 0:
                continue
            place = np.int64(unsigned)
            coming = tokens[place + _AHEAD if place + _AHEAD < len(tokens) else place]
            for line in range(0, dim, LINE):
                prefetch(flat_table, 2 * context_rows[coming] * dim + line)
                prefetch(flat_table, (2 * context_rows[coming] + 1) * dim + line)
                prefetch(flat_sums, (unit * word_count + max(word_rows[coming], 0)) * dim + line)

            while bounds[sentence + 1] <= place:
                sentence += 1
            start = max(bounds[sentence], edges[run])
            end = min(bounds[sentence + 1], edges[run + 1])
            for gap in range(1, window + 1):
                left = context_rows[tokens[place - gap]] if place - gap >= start else len(table) - 1
                right = context_rows[tokens[place + gap]] if place + gap < end else len(table) - 1
                near[window - gap] = 2 * left * dim
                near[window + gap - 1] = (2 * right + 1) * dim

            uses[unit, row] += 1
            own = (unit * word_count + row) * dim
            # Four sums stay in registers while all contexts are added to them.
            for step in range(0, dim, DIMENSIONS_AT_ONCE):
                a = b = c = d = splat(np.float32(0))
                for side in range(len(near)):
                    weight = splat(nearness[side])
                    at = near[side] + step
                    a = a + weight * load(flat_table, at)
                    b = b + weight * load(flat_table, at + WIDTH)
                    c = c + weight * load(flat_table, at + 2 * WIDTH)
                    d = d + weight * load(flat_table, at + 3 * WIDTH)
                at = own + step
                store(flat_sums, at, load(flat_sums, at) + a)
                store(flat_sums, at + WIDTH, load(flat_sums, at + WIDTH) + b)
                store(flat_sums, at + 2 * WIDTH, load(flat_sums, at + 2 * WIDTH) + c)
                store(flat_sums, at + 3 * WIDTH, load(flat_sums, at + 3 * WIDTH) + d)
