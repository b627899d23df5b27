"""An index that is made of runs of sentences from others."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.corpus.index import Index
from senseshift.corpus.writer import index_writer
from senseshift.threads import stop_if_cancelled

_SENTENCES_AT_ONCE = 1 << 14


def write_excerpts(runs: Iterable[tuple[Index, int, int]], document_bounds: np.ndarray, folder: Path) -> None:
    """Write an index of some runs, each of which is an index, its first sentence, and the one after its last.

    Its words are numbered as they first occur in it, so that what a model learns from a period does not depend on
    which other documents the corpus has.
    """
    words: dict[str, int] = defaultdict(itertools.count().__next__)
    renumbering: dict[Index, np.ndarray] = {}
    with index_writer(folder) as writer:
        for index, own in itertools.groupby(runs, itemgetter(0)):
            if index not in renumbering:
                renumbering[index] = np.full(len(index.words), -1, np.int32)
            numbers = renumbering[index]
            for tokens, bounds in _blocks(index, np.array([run[1:] for run in own])):
                stop_if_cancelled()
                renumbered = numbers.take(tokens)
                places = np.flatnonzero(renumbered < 0)
                new = pd.unique(tokens[places])
                numbers[new] = list(map(words.__getitem__, map(index.words.__getitem__, new.tolist())))
                renumbered[places] = numbers[tokens[places]]
                writer.add_sentences(renumbered, bounds)
        writer.words = list(words)
        writer.document_bounds = document_bounds.tolist()


def _blocks(index: Index, runs: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the tokens and the sentence bounds of some runs of an index's sentences, a block at a time."""
    ends = np.cumsum(runs[:, 1] - runs[:, 0])
    shifts = runs[:, 1] - ends
    for start in range(0, ends[-1], _SENTENCES_AT_ONCE):
        end = min(start + _SENTENCES_AT_ONCE, ends[-1])
        first_run, last_run = ends.searchsorted([start, end - 1], side="right")
        if first_run == last_run:
            bounds = index.bounds[start + shifts[first_run] : end + shifts[first_run] + 1]
            yield index.tokens[bounds[0] : bounds[-1]], bounds - bounds[0]
        else:
            sentences = np.arange(start, end)
            yield index.gather(sentences + shifts[ends.searchsorted(sentences, side="right")])
        index.release()
