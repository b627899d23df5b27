"""A period's words with their vectors, and the choice of the words that get one."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_similarity

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.data.types import Usage
from senseshift.index.period import counts_side_by_side

#: The uses that were drawn from one period, by word.
UseSample = Mapping[str, Sequence[Usage]]


@dataclass(frozen=True)
class Space:
    """One period's words, with a row of `vectors` for each. Change models return one for each period.

    Example::

        Space(["bank", "river"], np.array([[0.1, 0.9], [0.2, 0.7]]))
    """

    #: The words, in the order of the rows.
    words: Sequence[str]
    #: One row per word: a dense or sparse matrix, or an object array of uses × dimensions matrices.
    vectors: Any
    #: SGNS's context vectors, from which a later period can go on training.
    contexts: np.ndarray | None = None
    #: If a word's row holds its uses, the unit of each use, such as its author, or "" if it is not known.
    documents: Sequence[Sequence[str]] | None = None
    #: If the model can tell, how much of a squared distance to each row is noise.
    errors: np.ndarray | None = None
    #: If a word's row holds its uses, the id of each use.
    ids: Sequence[Sequence[str]] | None = None
    #: If the vectors of a word's uses depend on the other targets, the same uses with vectors that do not.
    absolute: "Space | None" = None
    #: If a word's row holds its uses, and the model can tell, the cosine distance between uses of an ordinary word.
    ordinary_distance: float | None = None

    @cached_property
    def vocabulary(self) -> pd.Index:
        """Return the words as a pandas index, in which they can be looked up quickly."""
        return pd.Index(self.words, dtype=object)

    def select(self, words: Sequence[str]) -> Any:
        """Return the rows of some words, in the order given. Each word must be in the space."""
        return self.vectors[self.vocabulary.get_indexer(words)]

    def shared_with(self, other: "Space") -> list[str]:
        """Return the words that both spaces have, in this space's order."""
        return self.vocabulary[self.vocabulary.isin(other.vocabulary)].tolist()

    def similarities(self, word: str, other: "Space") -> np.ndarray:
        """If rows hold uses, return the cosine of each of a word's uses here with each of its uses in another space."""
        return cosine_similarity(self.select([word])[0], other.select([word])[0])

    def is_copy(self, word: str) -> np.ndarray:
        """If rows hold uses, tell for each of a word's uses whether it repeats an earlier one."""
        # The vectors of copies may differ by rounding.
        is_alike = self.similarities(word, self) > 1 - 1e-5
        return np.tril(is_alike, -1).sum(axis=1) > 0

    def save(self, folder: Path) -> None:
        """Write the words, the dense vectors and any context vectors into a folder."""
        folder.mkdir(exist_ok=True)
        (folder / "words.json").write_text(json.dumps(list(self.words)))
        np.save(folder / "vectors.npy", self.vectors)
        if self.contexts is not None:
            np.save(folder / "contexts.npy", self.contexts)

    @classmethod
    def load(cls, folder: Path) -> "Space":
        """Read the space that `save` wrote into a folder."""
        contexts = np.load(folder / "contexts.npy", mmap_mode="r") if (folder / "contexts.npy").exists() else None
        return cls(json.loads((folder / "words.json").read_text()), np.load(folder / "vectors.npy"), contexts)


def sample_uses(period: Period, words: Sequence[str], limit: int, seed: int) -> UseSample:
    """Draw up to `limit` uses of each word, spread over the period's documents. A higher limit only adds uses."""
    sample: dict[str, list[Usage]] = {}
    for usage in period.uses(words, limit, seed, spread=True):
        sample.setdefault(usage.lemma, []).append(usage)
    return sample


def documents_of(sample: UseSample) -> list[list[str]]:
    """Return the `documents` of a space whose rows hold these uses."""
    return [[use.metadata.get("unit") or use.document or "" for use in uses] for uses in sample.values()]


def ids_of(sample: UseSample) -> list[list[str]]:
    """Return the `ids` of a space whose rows hold these uses."""
    return [[use.id for use in uses] for uses in sample.values()]


def frequent_words(indexes: Sequence[Index], min_count: int) -> pd.Series:
    """Return the total counts of the words that have `min_count` uses in at least one period, most frequent first."""
    counts = counts_side_by_side(indexes)
    totals = counts[counts.max(axis=1) >= min_count].sum(axis=1)
    return totals.sort_index().sort_values(ascending=False, kind="stable")


def own_words(index: Index, vocabulary: pd.Index, min_count: int) -> np.ndarray:
    """Return a flag for each word of a vocabulary: whether it has `min_count` uses in one period's text."""
    return index.frequencies.reindex(vocabulary, fill_value=0).to_numpy() >= min_count
