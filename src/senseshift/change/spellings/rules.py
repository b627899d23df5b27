"""Finds the changes of letters that many pairs share, and pairs rarer words by them."""

from collections import Counter

import numpy as np
import pandas as pd
from rapidfuzz.distance import Postfix, Prefix
from scipy import sparse

from senseshift.change.spellings.vocabulary import (
    GONE,
    SHIFT,
    Vocabulary,
)

#: A change of letters is a rule if so many pairs have it, and if it holds for this share of the words that it fits.
_LEAST_PAIRS = 5
_RELIABLE = 0.7
_FORMS = ["variant", "standard"]


def pairs_by_rules(pairs: pd.DataFrame, vocabulary: Vocabulary) -> pd.DataFrame:
    """Return the pairs that follow from the changes of letters which many of these `pairs` share."""
    words = vocabulary.words
    rules = [_rules_of(words[variant], words[standard]) for variant, standard in pairs[_FORMS].values]
    support = Counter(rule for own in rules for rule in own)
    shared = [rule for rule, count in support.most_common() if count >= _LEAST_PAIRS]
    if not shared:
        return pairs[:0]
    # Spaces stand for the ends of a word.
    padded = pd.Series(" " + words + " ", dtype="str")
    candidates = {rule: _following(*rule, padded, words) for rule in shared}
    by_document = vocabulary.by_document(pd.concat([pairs, *candidates.values()])[_FORMS].to_numpy())
    found = [pairs[:0]]
    explained: set[int] = set()
    for (old, new), following in candidates.items():
        # A rule is judged by what it adds, or the -oit of verbs would vouch for any o after a t.
        following = following[~following["variant"].isin(explained)]
        holds = _follows_documents(following, pairs[[(old, new) in own for own in rules]], by_document, vocabulary)
        if holds.sum() >= max(_LEAST_PAIRS, _RELIABLE * len(holds)):
            explained.update(following["variant"][holds])
            found.append(following[holds].assign(basis=f"{old.strip()} → {new.strip()}"))
    return pd.concat(found)


def _following(old: str, new: str, padded: pd.Series, words: pd.Index) -> pd.DataFrame:
    """Return the pairs of words that differ by a change of letters. `padded` has the words between spaces."""
    matching = padded[padded.str.contains(old, regex=False)]
    # A word such as croyoit has the letters twice, and changes them once.
    respelt = [
        (row, f"{word[:at]}{new}{word[at + len(old) :]}"[1:-1])
        for row, word in matching.items()
        for at in range(len(word))
        if word.startswith(old, at)
    ]
    following = pd.DataFrame(respelt, columns=_FORMS)
    following = following.assign(standard=words.get_indexer(following["standard"]))
    return following[following["standard"] >= 0]


def _rules_of(variant: str, standard: str) -> list[tuple[str, str]]:
    """Return the letters in which two words differ, once with the letter before them and once with the two after.

    Example:
        >>> _rules_of("muth", "mut")
        [('th', 't'), ('h ', ' ')]
    """
    start = Prefix.similarity(variant, standard)
    shared_end = Postfix.similarity(variant[start:], standard[start:])
    before = f" {variant}"[start]
    after = f"{variant} "[len(variant) - shared_end :][:2]
    old = variant[start : len(variant) - shared_end]
    new = standard[start : len(standard) - shared_end]
    return [(before + old, before + new), (old + after, new + after)]


def _follows_documents(
    candidates: pd.DataFrame, known: pd.DataFrame, by_document: sparse.csr_array, vocabulary: Vocabulary
) -> np.ndarray:
    """Tell whether each candidate's variant keeps to the documents that spell the `known` pairs in the old way.

    Its standard must be rarer in those than in the others.
    """
    lead = by_document[known["variant"].to_numpy()].sum(axis=0) - by_document[known["standard"].to_numpy()].sum(axis=0)
    # A document that has neither form of any pair goes by its period.
    is_old = np.where(lead == 0, vocabulary.in_period[:, 0] == 1, lead > 0)
    sides = np.column_stack([is_old, ~is_old])
    to_rates = sides / np.maximum(vocabulary.sizes @ sides, 1)
    variant_inside, variant_outside = (by_document[candidates["variant"].to_numpy()] @ to_rates).T
    standard_inside, standard_outside = (by_document[candidates["standard"].to_numpy()] @ to_rates).T
    return (variant_inside > GONE * variant_outside) & (standard_outside > SHIFT / 2 * standard_inside)
