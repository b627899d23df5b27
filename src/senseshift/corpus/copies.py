"""Finding the documents that repeat others: second editions, reprinted articles and files that were saved twice.

Documents are compared by their shingles, which are runs of a few words, hashed. Two shingles that a document shares
with another, the same distance apart in both, show that the text between them is shared too. Stock phrases do not
line up in that way, and a few altered words do not disturb it.
"""

import hashlib
import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index

#: The number of words in a shingle.
_SHINGLE = 6
#: One shingle in so many is kept. Its hash decides, so that all documents keep the same ones.
_SAMPLED = 8
#: Shared shingles vouch for the text between them if they are at most so many words apart.
_LONGEST_GAP = 64
#: A document is a copy if at least this share of its words is repeated text.
COPIED_SHARE = 0.5
_TOKENS_AT_ONCE = 1 << 16
#: Any odd number whose bits are well mixed would do.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def find_originals(indexes: Sequence[Index], ranks: np.ndarray, cache: Cache) -> np.ndarray:
    """Return for each document of the periods the position of the one that it repeats, or else its own position.

    Positions run through all periods. Of two copies, the one with the lower of the `ranks` is the original. Within
    a period, a document that stands inside a longer one is the copy, whatever its rank.
    """
    if all(len(index.documents) == 1 for index in indexes):
        return np.arange(len(indexes))

    def build(folder: Path) -> None:
        np.save(folder / "originals.npy", _originals(indexes, ranks))

    key = (find_originals, indexes, [index.document_bounds for index in indexes], ranks)
    return np.load(cache.entry("copies", key, build) / "originals.npy")


def followed_to_the_end(originals: np.ndarray) -> np.ndarray:
    """Return each document's first original, where its original is itself a copy of another."""
    while (originals[originals] != originals).any():
        originals = originals[originals]
    return originals


def _originals(indexes: Sequence[Index], ranks: np.ndarray) -> np.ndarray:
    sizes = np.concatenate([np.diff(index.token_bounds) for index in indexes])
    periods = np.repeat(range(len(indexes)), [len(index.documents) for index in indexes])
    # Each period numbers its words in its own way, and their hashes are the same in all.
    word_hashes = [pd.util.hash_array(np.array(index.words, dtype=object), categorize=False) for index in indexes]
    shared = _shared_text(indexes, word_hashes, sizes, ranks).sort_values("words", kind="stable")

    originals = np.arange(len(sizes))
    by_document = shared.groupby("later").agg(words=("words", "sum"), main_source=("earlier", "last"))
    copies = by_document[by_document["words"] >= COPIED_SHARE * sizes[by_document.index]]
    originals[copies.index] = copies["main_source"]
    # Shingles miss the shortest documents.
    twins = _first_twins(indexes, word_hashes, sizes, ranks)
    originals = np.where(twins == np.arange(len(sizes)), originals, twins)

    later, earlier, words = shared[["later", "earlier", "words"]].to_numpy().T
    is_inside = (words >= COPIED_SHARE * sizes[earlier]) & (periods[later] == periods[earlier])
    is_inside &= (originals[later] == later) & (originals[earlier] == earlier)
    originals[earlier[is_inside]] = later[is_inside]
    return followed_to_the_end(originals)


def _shared_text(
    indexes: Sequence[Index], word_hashes: Sequence[np.ndarray], sizes: np.ndarray, ranks: np.ndarray
) -> pd.DataFrame:
    """Return a row for each pair of documents that share text: the `later`, the `earlier`, and how many `words`.

    Text that many documents share is credited only to the earliest of them, so the pairs stay few.
    """
    hashes, places = _sampled_shingles(indexes, word_hashes)
    # Most shingles occur once, and a plain sort finds the others sooner than a table of all would.
    ordered = np.sort(hashes)
    recurs = pd.Index(hashes).isin(ordered[1:][ordered[1:] == ordered[:-1]])
    hashes = hashes[recurs]
    places = places[recurs]
    documents = np.searchsorted(np.cumsum(sizes), places, side="right")

    by_rank = np.argsort(ranks[documents], kind="stable")
    first = pd.Series(by_rank).groupby(hashes[by_rank], sort=False).transform("first").to_numpy()
    is_repeat = documents[by_rank] != documents[first]
    pairs = documents[by_rank][is_repeat] * len(sizes) + documents[first][is_repeat]
    by_pair = np.argsort(pairs, kind="stable")
    pairs = pairs[by_pair]
    gaps = np.diff(places[by_rank][is_repeat][by_pair])
    gaps_in_source = np.diff(places[first][is_repeat][by_pair])
    # An edition may add or drop a word here and there.
    lines_up = (pairs[1:] == pairs[:-1]) & (gaps <= _LONGEST_GAP) & (np.abs(gaps - gaps_in_source) <= 1 + gaps // 8)
    words = pd.Series(gaps[lines_up]).groupby(pairs[1:][lines_up]).sum() + _SHINGLE
    later, earlier = np.divmod(words.index.to_numpy(), len(sizes))
    return pd.DataFrame({"later": later, "earlier": earlier, "words": words.to_numpy()})


def _sampled_shingles(indexes: Sequence[Index], word_hashes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash of each shingle that is kept, and its place among the tokens of all periods."""
    hashes = [np.zeros(0, np.uint64)]
    places = [np.zeros(0, np.int64)]
    offset = 0
    for index, hash_of_word in zip(indexes, word_hashes, strict=True):
        for start in range(0, len(index.tokens) - _SHINGLE + 1, _TOKENS_AT_ONCE):
            words = hash_of_word[index.tokens[start : start + _TOKENS_AT_ONCE + _SHINGLE - 1]]
            shingles = np.zeros(len(words) - _SHINGLE + 1, np.uint64)
            for step in range(_SHINGLE):
                shingles += words[step : step + len(shingles)]
                shingles *= _MULTIPLIER
            kept = np.flatnonzero(shingles < 2**64 // _SAMPLED)
            hashes.append(shingles[kept])
            places.append(offset + start + kept)
        offset += len(index.tokens)
    return np.concatenate(hashes), np.concatenate(places)


def _first_twins(
    indexes: Sequence[Index], word_hashes: Sequence[np.ndarray], sizes: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """Return for each document the one of lowest rank that has exactly the same words, which may be itself."""
    spans = [
        (period, start, end)
        for period, index in enumerate(indexes)
        for start, end in itertools.pairwise(index.token_bounds.tolist())
    ]
    candidates = np.flatnonzero(pd.Index(sizes).duplicated(keep=False))
    twins = np.arange(len(sizes))
    first_with: dict[bytes, int] = {}
    for document in candidates[np.argsort(ranks[candidates])].tolist():
        period, start, end = spans[document]
        digest = hashlib.sha256(word_hashes[period][indexes[period].tokens[start:end]].data).digest()
        twins[document] = first_with.setdefault(digest, document)
    return twins
