"""One period's words and what stands for each of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from senseshift.corpus.index import Index
from senseshift.index.period import counts_side_by_side


@dataclass(frozen=True)
class Space:
    """Words, and a row for each."""

    words: Sequence[str]
    #: One row per word: a dense or sparse matrix, or an object array of uses × dimensions matrices.
    vectors: Any
    #: SGNS's context vectors, from which a later period can go on training.
    contexts: np.ndarray | None = None
    #: Where a word's row is its uses: the document of each, or "" if it is not known.
    documents: Sequence[Sequence[str]] | None = None
    #: Where it is known: how much of a squared distance to each row is noise.
    errors: np.ndarray | None = None
    #: Where a word's row is its uses: the id of each.
    ids: Sequence[Sequence[str]] | None = None

    @cached_property
    def vocabulary(self) -> pd.Index:
        return pd.Index(self.words, dtype=object)

    def select(self, words: Sequence[str]) -> Any:
        return self.vectors[self.vocabulary.get_indexer(words)]

    def shared_with(self, other: "Space") -> list[str]:
        """In this space's order."""
        return self.vocabulary[self.vocabulary.isin(other.vocabulary)].tolist()

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / "words.json").write_text(json.dumps(list(self.words)))
        np.save(folder / "vectors.npy", self.vectors)
        if self.contexts is not None:
            np.save(folder / "contexts.npy", self.contexts)

    @classmethod
    def load(cls, folder: Path) -> "Space":
        contexts = np.load(folder / "contexts.npy", mmap_mode="r") if (folder / "contexts.npy").exists() else None
        return cls(json.loads((folder / "words.json").read_text()), np.load(folder / "vectors.npy"), contexts)


def frequent_words(indexes: Sequence[Index], min_count: int) -> pd.Series:
    """Pooled counts of the words with `min_count` uses in at least one of the periods, most frequent first."""
    counts = counts_side_by_side(indexes)
    return counts[counts.max(axis=1) >= min_count].sum(axis=1).sort_index().sort_values(ascending=False, kind="stable")


def own_words(index: Index, vocabulary: pd.Index, min_count: int) -> np.ndarray:
    """Which words of a pooled vocabulary have enough uses in one period to get a vector there."""
    return index.frequencies.reindex(vocabulary, fill_value=0).to_numpy() >= min_count
