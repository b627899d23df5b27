"""Tells whether one form of a pair gives way to the other, from period to period or from document to document."""

import numpy as np
import pandas as pd
from scipy import sparse, stats

from senseshift.change.spellings.vocabulary import (
    GONE,
    SHIFT,
    Vocabulary,
    batches,
    commoner_and_rarer,
    is_replaced,
)

#: One form's gain and the other's loss may differ by this factor, since the word itself can become commoner or rarer.
_IMBALANCE = 4
#: The highest chance that the documents with one form lack the other by accident.
_BY_ACCIDENT = 0.01
#: The documents of so many commoner forms are counted in one reading, and those of so many pairs compared at once.
_WORDS_A_READING = 4096
_PAIRS_AT_ONCE = 4096


def gives_way(pairs: pd.DataFrame, vocabulary: Vocabulary) -> np.ndarray:
    """Tell for each pair whether one form takes the other's place, in time or in some documents."""
    found = _gives_way_in_time(pairs, vocabulary)
    forms = commoner_and_rarer(pairs)
    commoner = forms[:, 0]
    could = np.flatnonzero(~found & vocabulary.could_be_usual[commoner])
    could = could[np.argsort(commoner[could])]
    _, numbers = np.unique(commoner[could], return_inverse=True)
    for reading in np.split(could, np.flatnonzero(np.diff(numbers // _WORDS_A_READING)) + 1):
        by_document = vocabulary.by_document(forms[reading])
        for batch in batches(reading, _PAIRS_AT_ONCE):
            found[batch] = _gives_way_in_documents(forms[batch], by_document, vocabulary)
    return found


def _gives_way_in_time(pairs: pd.DataFrame, vocabulary: Vocabulary) -> np.ndarray:
    """Tell for each pair whether the variant all but goes, and the standard gains about as many uses as it loses."""
    variant = pairs["variant"].to_numpy()
    standard = pairs["standard"].to_numpy()
    rise = vocabulary.new / vocabulary.new.sum() - vocabulary.old / vocabulary.old.sum()
    both_move = (vocabulary.growth[variant] <= 1 / GONE) & (vocabulary.growth[standard] >= SHIFT / 2)
    # Over a century, many words give way to a near-synonym that is two letters away and was there before.
    both_move &= (pairs["edits"] == 1).to_numpy() | is_replaced(pairs, vocabulary)
    both_move &= _is_balanced(-rise[variant], rise[standard])
    # The names in two books can look like this, so one book is not enough.
    is_spread = np.diff(vocabulary.by_document(np.append(variant[both_move], standard[both_move])).indptr) > 2
    return both_move & is_spread[variant] & is_spread[standard]


def _gives_way_in_documents(forms: np.ndarray, by_document: sparse.csr_array, vocabulary: Vocabulary) -> np.ndarray:
    """Tell for each pair whether the documents that have its rarer form use that in place of the commoner one.

    A writer uses two inflections of a word side by side, but keeps to one spelling. So this finds a spelling that
    only some books of a period have. `forms` has a row for each pair, with the commoner form first.
    """
    commoner_rows, rarer_rows = forms.T
    distinct, of_pair = np.unique(commoner_rows, return_inverse=True)
    commoner = by_document[distinct]
    rarer = by_document[rarer_rows]
    has_rarer = rarer.sign()
    beside = rarer.copy()
    beside.data = commoner.toarray()[np.repeat(of_pair, np.diff(rarer.indptr)), rarer.indices]
    observed = beside.sum(axis=1)
    # Each period has its own expectation, or any word of the one would seem to displace any word of the other.
    tokens_inside = has_rarer @ (vocabulary.in_period * vocabulary.sizes[:, None])
    tokens_outside = np.maximum(vocabulary.sizes @ vocabulary.in_period - tokens_inside, 1)
    outside = (commoner @ vocabulary.in_period)[of_pair] - beside @ vocabulary.in_period
    expected = (outside * tokens_inside / tokens_outside).sum(axis=1)
    is_lacking = observed <= np.minimum(expected, rarer.sum(axis=1)) / SHIFT
    is_lacking &= stats.poisson.cdf(observed, expected) <= _BY_ACCIDENT
    # A word of a few books is lacking from most others anyway, so the commoner form must be usual.
    is_usual = np.diff(commoner.indptr)[of_pair] >= (len(vocabulary.sizes) - np.diff(rarer.indptr)) / SHIFT
    return is_lacking & is_usual & _is_balanced(rarer.sum(axis=1), expected - observed)


def _is_balanced(gain: np.ndarray, loss: np.ndarray) -> np.ndarray:
    """Tell whether what one form gains is about what the other loses."""
    return (gain <= _IMBALANCE * loss) & (loss <= _IMBALANCE * gain)
