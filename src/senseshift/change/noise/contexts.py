"""Runs the permutation test on running text, and gives each period's mean contexts for `model=contexts`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.change.noise.context_vectors import (
    MIN_CONTEXT_COUNT,
    ContextSpace,
    Units,
    fit_context_space,
    pooled_counts,
)
from senseshift.change.noise.permutation import (
    Permutations,
    mean_and_error,
    p_values,
    standardised_distances,
    unit_weights,
)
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


def space_of_periods(
    indexes: Sequence[Index], workspace: Workspace, dim: int = DIM, window: int = WINDOW
) -> ContextSpace:
    """Return the space in which `compare_contexts`, given the same arguments, compares the periods."""
    return fit_context_space(Units.of_single_documents(indexes), _comparable(indexes).index, dim, window, workspace)


def summarise_words(
    summarise: Callable[[np.ndarray, np.ndarray], list[np.ndarray]],
    space: ContextSpace,
    units: Units,
    words: pd.Index,
    title: str,
    workspace: Workspace,
) -> list[np.ndarray]:
    """Apply a function to the mean contexts of a few words at a time, and join each of its answers over all words.

    Args:
        summarise: Takes some words' mean contexts and uses in each unit, and returns arrays with a row for each word.
        space: The space of the contexts.
        units: The texts and their units.
        words: The words.
        title: What the progress bar says.
        workspace: The job's cache, seed and threads.
    """

    def of_part(part: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
        answers = summarise(*part)
        advance(len(part[0]))
        return answers

    def of_batch(batch: tuple[np.ndarray, np.ndarray]) -> list[list[np.ndarray]]:
        cuts = range(_WORDS_AT_ONCE, len(batch[0]), _WORDS_AT_ONCE)
        parts = zip(*(np.split(array, cuts) for array in batch), strict=True)
        return in_threads(of_part, list(parts), workspace.threads)

    with progress(title, len(words)) as advance:
        batches = space.batches(units, words, workspace.threads)
        parts = [part for answers in map(of_batch, batches) for part in answers]
    return [np.concatenate(answers) for answers in zip(*parts, strict=True)]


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
        units = _comparable(indexes)
        ends = np.isin(periods, [0, periods[-1]])
        permutations = Permutations(periods[ends] > 0, _PERMUTATIONS, np.random.default_rng(workspace.seed))

        def summarise(vectors: np.ndarray, uses: np.ndarray) -> list[np.ndarray]:
            weights = unit_weights(uses)
            tested = standardised_distances(vectors[:, ends], weights[:, ends], permutations)
            return [tested, *mean_and_error(vectors, weights, periods)]

        space = space_of_periods(indexes, workspace, dim, window)
        title = "Comparing contexts across documents"
        tested, means, errors = summarise_words(
            summarise, space, Units.of_single_documents(indexes), units.index, title, workspace
        )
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


def _comparable(indexes: Sequence[Index]) -> pd.DataFrame:
    """Return the rows of `units_by_word` for the words that have a mean context and its error in two periods."""
    units = units_by_word(indexes)
    return units[(units >= LEAST_UNITS).sum(axis=1) >= 2]
