"""Pairs the words that are close in letters, and whose frequencies move apart."""

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA

from senseshift.change.spellings.vocabulary import (
    GONE,
    LEAST_USES,
    SHIFT,
    Vocabulary,
    batches,
)

#: Two spellings differ by at most so many letters added, dropped, replaced or swapped.
_MOST_EDITS = 2


def close_in_letters(vocabulary: Vocabulary) -> pd.DataFrame:
    """Pair each word that shifted with the words that are spelt nearly like it and that stayed or moved the other way.

    The columns are the `variant`, which lost ground, the `standard`, and the number of `edits` between them.
    """
    frequent = vocabulary.words[vocabulary.uses >= LEAST_USES]
    # Numbers differ by one digit and give way to each other, and are no spellings.
    is_word = [any(map(str.isalpha, word)) and not any(map(str.isdigit, word)) for word in frequent]
    known = np.flatnonzero(is_word)
    shifted = known[vocabulary.has_shifted[known] & (vocabulary.uses[known] >= 2 * LEAST_USES)]
    lengths = np.array([len(word) for word in frequent], int)
    growth = vocabulary.growth
    found = [np.empty((0, 3), int)]
    for length in np.unique(lengths[shifted]):
        of_like_length = known[abs(lengths[known] - length) <= _MOST_EDITS]
        own = shifted[lengths[shifted] == length]
        # Words with like counts have the same few partners to be compared with.
        for batch in batches(own[np.lexsort([growth[own], vocabulary.could_be_usual[own]])]):
            near = of_like_length[_could_give_way(batch, of_like_length, vocabulary)]
            asked, spelt = frequent[batch].tolist(), frequent[near].tolist()
            edits = process.cdist(asked, spelt, scorer=OSA.distance, dtype=np.uint8, workers=vocabulary.threads)
            rows, columns = np.divmod(np.flatnonzero(edits <= _MOST_EDITS), max(len(near), 1))
            one, other, edits = batch[rows], near[columns], edits[rows, columns]
            variant = np.where(growth[one] < 1, one, other)
            standard = np.where(growth[one] < 1, other, one)
            keeps_half = 2 * edits <= np.maximum(lengths[one], lengths[other])
            move_apart = growth[standard] >= SHIFT * growth[variant]
            found.append(np.column_stack([variant, standard, edits])[keeps_half & move_apart])
    return pd.DataFrame(np.vstack(found), columns=["variant", "standard", "edits"]).drop_duplicates()


def _could_give_way(words: np.ndarray, others: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """Tell for each of the `others` whether its counts allow that it gives way to one of the `words`, or one to it.

    Comparing letters takes long in a large vocabulary, and this rules out most pairs beforehand.
    """
    growth = vocabulary.growth
    in_documents = vocabulary.could_be_usual[others] | vocabulary.could_be_usual[words].any()
    takes_over = (growth[others] >= SHIFT / 2) & (growth[words].min() <= 1 / GONE)
    goes = (growth[others] <= 1 / GONE) & (growth[words].max() >= SHIFT / 2)
    return in_documents | takes_over | goes
