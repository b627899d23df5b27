"""Drawing some of a word's uses at random."""

import numpy as np
import pandas as pd

from senseshift.fingerprint import fingerprint


def draw_uses(word: str, documents: np.ndarray, limit: int | None, seed: int, spread: bool) -> np.ndarray:
    """Return the positions of up to `limit` of a word's uses, in order, given the document of each use.

    With `spread`, one use is taken from each document before a second is taken from any.
    The draw depends on the seed and the word, and not on which other words are drawn.
    """
    rng = np.random.default_rng(int(fingerprint(seed, word), 16))
    count = len(documents)
    if not spread:
        return np.sort(rng.choice(count, min(count, limit or count), replace=False))
    order = rng.permutation(count)
    names, document = np.unique(documents[order], return_inverse=True)
    turn = pd.Series(document).groupby(document).cumcount().to_numpy()
    # The documents take turns in a random order, whatever their size.
    rank = rng.permutation(len(names))[document]
    return np.sort(order[np.lexsort((rank, turn))][:limit])
