"""Finding the documents that repeat others: second editions, reprinted articles and files that were saved twice.

Documents are compared by their shingles, which are runs of a few words, hashed. Two shingles that a document shares
with another, the same distance apart in both, show that the text between them is shared too. Stock phrases do not
line up in that way, and a few altered words do not disturb it.
"""

import hashlib
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index, runs_within

#: The number of words in a shingle, which is even.
_SHINGLE = 6
#: One shingle in so many is kept. Its hash decides, so that all documents keep the same ones.
_SAMPLED = 8
#: Shared shingles vouch for the text between them if they are at most so many words apart.
_LONGEST_GAP = 64
#: A document is a copy if at least this share of its words is repeated text.
COPIED_SHARE = 0.5
#: The shingles of about so many tokens are in memory at once, and the others wait on disk.
_TOKENS_AT_ONCE = 1 << 22
#: They lie in at most so many files, which are all open while they are written.
_MOST_PARTS = 128
#: Any odd number whose bits are well mixed would do.
_MULTIPLIER = 0x9E3779B97F4A7C15


def find_originals(indexes: Sequence[Index], ranks: np.ndarray, cache: Cache) -> np.ndarray:
    """Return for each document of the periods the position of the one that it repeats, or else its own position.

    Positions run through all periods. Of two copies, the one with the lower of the `ranks` is the original. Within
    a period, a document that stands inside a longer one is the copy, whatever its rank.
    """
    if all(len(index.documents) == 1 for index in indexes):
        return np.arange(len(indexes))

    def build(folder: Path) -> None:
        np.save(folder / "originals.npy", _originals(indexes, ranks, folder))

    key = (find_originals, indexes, [index.document_bounds for index in indexes], ranks)
    return np.load(cache.entry("copies", key, build) / "originals.npy")


def followed_to_the_end(originals: np.ndarray) -> np.ndarray:
    """Return each document's first original, where its original is itself a copy of another."""
    while (originals[originals] != originals).any():
        originals = originals[originals]
    return originals


def _originals(indexes: Sequence[Index], ranks: np.ndarray, folder: Path) -> np.ndarray:
    sizes = np.concatenate([np.diff(index.token_bounds) for index in indexes])
    periods = np.repeat(range(len(indexes)), [len(index.documents) for index in indexes])
    # Each period numbers its words in its own way, and their hashes are the same in all.
    word_hashes = [pd.util.hash_array(np.array(index.words, dtype=object), categorize=False) for index in indexes]
    ends = np.cumsum(sizes)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        parts = [Path(scratch, str(number)) for number in range(min(ends[-1] // _TOKENS_AT_ONCE + 1, _MOST_PARTS))]
        sums = _scan(indexes, word_hashes, parts)
        repeats = [_repeats(part, ends, ranks) for part in parts]
    # The repeats are lined up for one stretch of whole documents after another.
    cuts = np.append(0, ends)[np.linspace(0, len(ends), len(parts) + 1).astype(int)]
    by_stretch = zip(*(np.split(own, np.searchsorted(own[:, 0], cuts[1:-1])) for own in repeats), strict=True)
    shared = pd.concat([_shared_text(np.vstack(own), ends) for own in by_stretch]).sort_values("words", kind="stable")

    originals = np.arange(len(sizes))
    by_document = shared.groupby("later").agg(words=("words", "sum"), main_source=("earlier", "last"))
    copies = by_document[by_document["words"] >= COPIED_SHARE * sizes[by_document.index]]
    originals[copies.index] = copies["main_source"]
    # Shingles miss the shortest documents.
    twins = _first_twins(indexes, word_hashes, sums, ranks)
    originals = np.where(twins == np.arange(len(sizes)), originals, twins)

    later, earlier, words = shared[["later", "earlier", "words"]].to_numpy().T
    is_inside = (words >= COPIED_SHARE * sizes[earlier]) & (periods[later] == periods[earlier])
    is_inside &= (originals[later] == later) & (originals[earlier] == earlier)
    originals[earlier[is_inside]] = later[is_inside]
    return followed_to_the_end(originals)


def _scan(indexes: Sequence[Index], word_hashes: Sequence[np.ndarray], parts: Sequence[Path]) -> np.ndarray:
    """Write the shingles that are kept into some files, and return for each document the sum of its words' hashes.

    A shingle's hash picks its file, so that each file can be searched for repeats by itself.
    """
    sums = []
    earlier_tokens = 0
    with ExitStack() as stack:
        files = [stack.enter_context(part.open("wb")) for part in parts]
        for index, hash_of_word in zip(indexes, word_hashes, strict=True):
            own_sums = np.zeros(len(index.documents), np.uint64)
            for offset, tokens, _ in index.blocks():
                words = hash_of_word.take(index.tokens[offset : offset + len(tokens) + _SHINGLE - 1])
                first, edges = runs_within(index.token_bounds, offset, len(tokens))
                runs = np.flatnonzero(np.diff(edges))
                own_sums[first + runs] += np.add.reduceat(words[: len(tokens)], edges[runs])

                hashes = _shingle_hashes(words)
                kept = np.flatnonzero(hashes < 2**64 // _SAMPLED)
                part = (hashes[kept] // (2**64 // _SAMPLED // len(parts) + 1)).astype(np.uint16)
                kept = kept[np.argsort(part, kind="stable")]
                shingles = np.column_stack([hashes[kept].view(np.int64), earlier_tokens + offset + kept])
                for file, own in zip(files, np.split(shingles, np.cumsum(np.bincount(part))), strict=False):
                    file.write(own.tobytes())
            sums.append(own_sums)
            earlier_tokens += len(index.tokens)
    return np.concatenate(sums)


def _shingle_hashes(words: np.ndarray) -> np.ndarray:
    """Return the hash of each run of `_SHINGLE` words, given the words' hashes. It is built from those of pairs."""
    pairs = words[:-1] * _MULTIPLIER
    pairs += words[1:]
    hashes = pairs[: max(len(words) - _SHINGLE + 1, 0)].copy()
    for step in range(2, _SHINGLE, 2):
        hashes *= _MULTIPLIER**2 % 2**64
        hashes += pairs[step : step + len(hashes)]
    hashes *= _MULTIPLIER
    return hashes


def _repeats(part: Path, ends: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return a row for each shingle in a file that a document of lower rank has too: its place, and its first there.

    Text that many documents share is credited only to the earliest of them, so the pairs of documents stay few.
    The rows are in the order of the text. `ends` has the place at which each document ends.
    """
    hashes, places = np.fromfile(part, np.int64).reshape(-1, 2).T
    recurs = pd.Index(hashes).duplicated(keep=False)
    places = places[recurs]
    documents = np.searchsorted(ends, places, side="right")
    by_rank = np.argsort(ranks[documents], kind="stable")
    first = np.empty_like(by_rank)
    first[by_rank] = pd.Series(by_rank).groupby(hashes[recurs][by_rank], sort=False).transform("first")
    return np.column_stack([places, places[first]])[documents != documents[first]]


def _shared_text(repeats: np.ndarray, ends: np.ndarray) -> pd.DataFrame:
    """Return a row for each pair of documents that share text: the `later`, the `earlier`, and how many `words`."""
    repeats = repeats[np.argsort(repeats[:, 0])]
    later, earlier = np.searchsorted(ends, repeats.T, side="right")
    pairs = later * len(ends) + earlier
    by_pair = np.argsort(pairs, kind="stable")
    pairs = pairs[by_pair]
    gaps, gaps_in_source = np.diff(repeats[by_pair], axis=0).T
    # An edition may add or drop a word here and there.
    lines_up = (pairs[1:] == pairs[:-1]) & (gaps <= _LONGEST_GAP) & (np.abs(gaps - gaps_in_source) <= 1 + gaps // 8)
    words = pd.Series(gaps[lines_up]).groupby(pairs[1:][lines_up]).sum() + _SHINGLE
    later, earlier = np.divmod(words.index.to_numpy(), len(ends))
    return pd.DataFrame({"later": later, "earlier": earlier, "words": words.to_numpy()})


def _first_twins(
    indexes: Sequence[Index], word_hashes: Sequence[np.ndarray], sums: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """Return for each document the one of lowest rank that has exactly the same words, which may be itself.

    Only those are read whose words' hashes have the same `sums` as another's.
    """
    is_candidate = pd.Index(sums).duplicated(keep=False)
    digests = []
    earlier = 0
    for index, hash_of_word in zip(indexes, word_hashes, strict=True):
        for document in np.flatnonzero(is_candidate[earlier : earlier + len(index.documents)]):
            start, end = index.token_bounds[document : document + 2]
            digests.append(hashlib.sha256(hash_of_word[index.tokens[start:end]].data).digest())
            index.release()
        earlier += len(index.documents)
    candidates = np.flatnonzero(is_candidate)
    twins = np.arange(len(sums))
    first_with: dict[bytes, int] = {}
    for at in np.argsort(ranks[candidates]).tolist():
        twins[candidates[at]] = first_with.setdefault(digests[at], candidates[at])
    return twins
