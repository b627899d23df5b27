"""A text whose parts are sorted into groups, such as authors, while its tokens stay where they are on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from senseshift.corpus.index import Index, runs_within


class Block(NamedTuple):
    """Some whole sentences of a grouped text."""

    tokens: np.ndarray
    #: Sentence i is `tokens[bounds[i] : bounds[i + 1]]`.
    bounds: np.ndarray
    #: Run i is `tokens[edges[i] : edges[i + 1]]`.
    edges: np.ndarray
    #: The group of each run, or -1 for one that is left out.
    groups: np.ndarray


@dataclass(frozen=True, eq=False)
class GroupedText:
    """A text in which each group of documents, or each long passage, counts as one document.

    It serves for counting, and not for quoting. A group's parts may lie far apart.
    """

    index: Index
    #: The text is cut into runs, and run i is `index.tokens[edges[i] : edges[i + 1]]`.
    edges: np.ndarray
    #: The group of each run, or -1 for one that is left out.
    groups: np.ndarray
    #: A row for each group.
    documents: pd.DataFrame
    #: The answers of the functions that are `kept_with_index`.
    derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def fingerprint(self) -> object:
        """Identify it for the cache by its sentences and their groups."""
        return self.index, self.edges, self.groups

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many tokens each group has."""
        is_kept = self.groups >= 0
        return np.bincount(self.groups[is_kept], np.diff(self.edges)[is_kept], len(self.documents)).astype(int)

    @cached_property
    def frequencies(self) -> pd.Series:
        """How often each word is used in all groups together, by word."""
        if (self.groups >= 0).all():
            return self.index.frequencies
        counts = self.index.counts.copy()
        for tokens, _, edges, groups in self.blocks():
            np.subtract.at(counts, tokens[np.repeat(groups < 0, np.diff(edges))], 1)
        return pd.Series(counts, self.index.frequencies.index)

    @cached_property
    def document_frequencies(self) -> pd.Series:
        """In how many groups each word occurs, by word. It takes a byte for each word in each group."""
        size = len(self.index.words)
        # The last row takes what is left out.
        is_held = np.zeros((len(self.documents) + 1, size), bool)
        for tokens, _, edges, groups in self.blocks():
            is_held.ravel()[np.repeat(groups * size, np.diff(edges)) + tokens] = True
        return pd.Series(is_held[:-1].sum(axis=0), self.index.frequencies.index)

    def rows(self, vocabulary: Sequence[str]) -> np.ndarray:
        """Return the position of each of the text's words in another vocabulary, or -1 where that lacks it."""
        return self.index.rows(vocabulary)

    def blocks(self) -> Iterator[Block]:
        """Yield the text in blocks, in the order in which it lies on disk."""
        for offset, tokens, bounds in self.index.blocks():
            first, edges = runs_within(self.edges, offset, len(tokens))
            yield Block(tokens, bounds, edges, self.groups[first : first + len(edges) - 1])

    def sample(self, share: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield a random share of the groups' sentences, which is always the same, as blocks of tokens with bounds."""
        rng = np.random.default_rng(0)
        for tokens, bounds, edges, groups in self.blocks():
            # A passage may end within a sentence.
            bounds = np.sort(np.concatenate([bounds, edges[1:-1]]))
            lengths = np.diff(bounds)
            runs = np.searchsorted(edges[:-1], bounds[:-1], side="right") - 1
            is_drawn = (groups[runs] >= 0) & (rng.random(len(runs)) < share)
            yield tokens[np.repeat(is_drawn, lengths)], np.append(0, np.cumsum(lengths[is_drawn]))
