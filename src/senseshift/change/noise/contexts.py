"""Runs the permutation test on running text, and gives each period's mean contexts for `model=contexts`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.change.noise.context_vectors import MIN_CONTEXT_COUNT, ContextSpace, Units, fit_context_space
from senseshift.change.noise.permutation import (
    Permutations,
    mean_and_error,
    p_values,
    standardised_distances,
    unit_weights,
)
from senseshift.change.space import Space
from senseshift.corpus.grouped import GroupedText
from senseshift.corpus.index import Index, kept_with_index
from senseshift.index.period import pooled_counts
from senseshift.terminal import progress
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


@dataclass(frozen=True)
class ComparedContexts:
    """The words' mean contexts in each period, and the test of their difference."""

    #: For each period, the words' mean contexts with their errors.
    spaces: list[Space]
    #: Each word's p-value for the first period against the last. It is missing for a word in too few units.
    p_values: pd.Series


def units_by_word(texts: Sequence[GroupedText] | Sequence[Index]) -> pd.DataFrame:
    """Count the units that hold each word, with a column for each period and the most frequent words first.

    Words that are too rare to be compared between any two periods are left out, and all if the text is too small.
    """
    return _units_by_word(*texts)


@kept_with_index
def _units_by_word(*texts: GroupedText | Index) -> pd.DataFrame:
    counts = pooled_counts([text.frequencies for text in texts], 2 * LEAST_UNITS)
    units = [text.document_frequencies.reindex(counts.index, fill_value=0) for text in texts]
    table = pd.concat(units, axis=1)
    return table if (counts >= MIN_CONTEXT_COUNT).sum() >= _MIN_CONTEXTS else table[:0]


def space_of_periods(
    texts: Sequence[GroupedText], workspace: Workspace, dim: int = DIM, window: int = WINDOW
) -> ContextSpace:
    """Return the space in which `compare_contexts`, given the same arguments, compares the periods."""
    return fit_context_space(Units.of_single_groups(texts), _comparable(texts).index, dim, window, workspace)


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
    joined: list[np.ndarray] = []
    done = 0
    with progress(title, len(words)) as advance:
        for answers in space.summarised(summarise, units, words, workspace.threads):
            joined = joined or [np.empty((len(words), *answer.shape[1:]), answer.dtype) for answer in answers]
            count = len(answers[0])
            for whole, answer in zip(joined, answers, strict=True):
                whole[done : done + count] = answer
            done += count
            advance(count)
    return joined


def compare_contexts(
    texts: Sequence[GroupedText], workspace: Workspace, dim: int = DIM, window: int = WINDOW
) -> ComparedContexts:
    """Return each word's mean context in each period, and test whether the first and the last differ. It is cached.

    Args:
        texts: The periods, as `in_units` returns them.
        workspace: The job's cache, seed and threads.
        dim: The number of dimensions of a mean context.
        window: How many words on each side make a use's context.
    """
    periods = np.repeat(range(len(texts)), [len(text.documents) for text in texts])

    def build(folder: Path) -> None:
        units = _comparable(texts)
        # A slice copies nothing.
        ends = np.isin(periods, [0, periods[-1]]) if len(texts) > 2 else slice(None)
        permutations = Permutations(periods[ends] > 0, _PERMUTATIONS, np.random.default_rng(workspace.seed))

        def summarise(vectors: np.ndarray, uses: np.ndarray) -> list[np.ndarray]:
            weights = unit_weights(uses)
            tested = standardised_distances(vectors[:, ends], weights[:, ends], permutations)
            return [tested, *mean_and_error(vectors, weights, periods)]

        space = space_of_periods(texts, workspace, dim, window)
        title = "Comparing contexts across documents"
        tested, means, errors = summarise_words(
            summarise, space, Units.of_single_groups(texts), units.index, title, workspace
        )
        (folder / "words.json").write_text(json.dumps(units.index.tolist()))
        p = p_values(tested, units.to_numpy()[:, [0, -1]].min(axis=1))
        np.savez(folder / "found.npz", p=p, means=means, errors=errors, known=units.to_numpy() >= LEAST_UNITS)

    folder = workspace.cache.entry("contexts", (compare_contexts, list(texts), dim, window, workspace.seed), build)
    words = pd.Index(json.loads((folder / "words.json").read_text()), dtype=object)
    with np.load(folder / "found.npz") as file:
        stored = dict(file)
    spaces = [
        Space(words[known].tolist(), stored["means"][known, period], errors=stored["errors"][known, period])
        for period, known in enumerate(stored["known"].T)
    ]
    return ComparedContexts(spaces, pd.Series(stored["p"], words))


def _comparable(texts: Sequence[GroupedText]) -> pd.DataFrame:
    """Return the rows of `units_by_word` for the words that have a mean context and its error in two periods."""
    units = units_by_word(texts)
    return units[(units >= LEAST_UNITS).sum(axis=1) >= 2]
