"""Runs the permutation test on running text, and gives each period's mean contexts for `model=contexts`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.change.noise.context_vectors import MIN_CONTEXT_COUNT, context_vectors, pooled_counts
from senseshift.change.noise.permutation import Permutations, mean_and_error, p_values, standardised_distances
from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.terminal import progress
from senseshift.threads import in_threads
from senseshift.workspace import Workspace

#: The dimensions of a mean context in the test, whatever the model.
DIM = 64
#: The words on each side that make a context in the test.
WINDOW = 5
#: The fewest units that must hold a word in a period for the error of its mean context there to be told.
LEAST_UNITS = 2
#: How often the units are permuted at random.
_PERMUTATIONS = 200
#: A text with fewer context words is too small to embed.
_MIN_CONTEXTS = 10
#: How many words one thread tests in one step.
_WORDS_AT_ONCE = 128


@dataclass(frozen=True)
class ComparedContexts:
    """The words' mean contexts in each period, and the test of their difference."""

    #: For each period, the words' mean contexts with their errors.
    spaces: list[Space]
    #: Each word's p-value for the first period against the last. It is missing for a word in too few units.
    p_values: pd.Series


def units_by_word(indexes: Sequence[Index]) -> pd.DataFrame:
    """Count the units that hold each word, with a column for each period and the most frequent words first.

    The table is empty if the text is too small to embed.
    """
    units = [index.document_frequencies for index in indexes]
    counts = pooled_counts(indexes)
    table = pd.concat(units, axis=1).fillna(0).astype(int).loc[counts.index]
    return table if (counts >= MIN_CONTEXT_COUNT).sum() >= _MIN_CONTEXTS else table[:0]


def compare_contexts(
    indexes: Sequence[Index], workspace: Workspace, dim: int = DIM, window: int = WINDOW
) -> ComparedContexts:
    """Return each word's mean context in each period, and test whether the first and the last differ. It is cached.

    Args:
        indexes: The periods, as `in_units` returns them.
        workspace: The job's cache, seed and threads.
        dim: The number of dimensions of a mean context.
        window: How many words on each side make a use's context.
    """
    periods = np.repeat(range(len(indexes)), [len(index.documents) for index in indexes])

    def build(folder: Path) -> None:
        units = units_by_word(indexes)
        units = units[(units >= LEAST_UNITS).sum(axis=1) >= 2]
        ends = np.isin(periods, [0, periods[-1]])
        permutations = Permutations(periods[ends] > 0, _PERMUTATIONS, np.random.default_rng(workspace.seed))

        def summarise(part: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
            vectors, weights = part
            tested = standardised_distances(vectors[:, ends], weights[:, ends], permutations)
            advance(len(vectors))
            return [tested, *mean_and_error(vectors, weights, periods)]

        def in_parts(batch: tuple[np.ndarray, np.ndarray]) -> list[list[np.ndarray]]:
            cuts = range(_WORDS_AT_ONCE, len(batch[0]), _WORDS_AT_ONCE)
            parts = zip(*(np.split(array, cuts) for array in batch), strict=True)
            return in_threads(summarise, list(parts), workspace.threads)

        with progress("Comparing contexts across documents", len(units)) as advance:
            batches = context_vectors(indexes, units.index, dim, window, workspace)
            parts = [part for summaries in map(in_parts, batches) for part in summaries]
        tested, means, errors = map(np.concatenate, zip(*parts, strict=True))
        (folder / "words.json").write_text(json.dumps(units.index.tolist()))
        p = p_values(tested, units.to_numpy()[:, [0, -1]].min(axis=1))
        np.savez(folder / "found.npz", p=p, means=means, errors=errors, known=units.to_numpy() >= LEAST_UNITS)

    folder = workspace.cache.entry("contexts", (compare_contexts, list(indexes), dim, window, workspace.seed), build)
    words = pd.Index(json.loads((folder / "words.json").read_text()), dtype=object)
    with np.load(folder / "found.npz") as file:
        stored = dict(file)
    spaces = [
        Space(words[known].tolist(), stored["means"][known, period], errors=stored["errors"][known, period])
        for period, known in enumerate(stored["known"].T)
    ]
    return ComparedContexts(spaces, pd.Series(stored["p"], words))
