"""The test of contexts on running text, and each period's mean contexts, which `model=contexts` compares."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.change.noise.context_vectors import MIN_CONTEXT_COUNT, context_vectors, pooled_counts
from senseshift.change.noise.permutation import Dealings, mean_and_error, p_values, standardised_distances
from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.units import documents_by_word
from senseshift.terminal import progress
from senseshift.threads import in_threads
from senseshift.workspace import Workspace

#: What the test uses, whatever the model.
DIM, WINDOW = 64, 5
#: In a period, for a word to have a mean context there whose error can be told.
LEAST_UNITS = 2
_DEALINGS = 200
_MIN_CONTEXTS = 10
_WORDS_AT_ONCE = 128


@dataclass(frozen=True)
class Comparison:
    """The periods' contexts, compared."""

    spaces: list[Space]
    #: By word, the first period against the last. Missing for a word in too few units.
    p_values: pd.Series


def units_by_word(indexes: Sequence[Index]) -> pd.DataFrame:
    """A column for each period: in how many of its units each word occurs. Empty if the text is too small to embed."""
    units = [documents_by_word(index) for index in indexes]
    counts = pooled_counts(indexes)
    table = pd.concat(units, axis=1).fillna(0).astype(int).loc[counts.index]
    return table if (counts >= MIN_CONTEXT_COUNT).sum() >= _MIN_CONTEXTS else table[:0]


def compare(indexes: Sequence[Index], workspace: Workspace, dim: int = DIM, window: int = WINDOW) -> Comparison:
    """The periods come `in_units`."""
    periods = np.repeat(range(len(indexes)), [len(index.documents) for index in indexes])

    def build(folder: Path) -> None:
        units = units_by_word(indexes)
        units = units[(units >= LEAST_UNITS).sum(axis=1) >= 2]
        ends = np.isin(periods, [0, periods[-1]])
        dealt = Dealings(periods[ends] > 0, _DEALINGS, np.random.default_rng(workspace.seed))

        def summarise(part: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
            vectors, weights = part
            tested = standardised_distances(vectors[:, ends], weights[:, ends], dealt)
            advance(len(vectors))
            return [tested, *mean_and_error(vectors, weights, periods)]

        def in_parts(run: tuple[np.ndarray, np.ndarray]) -> list[list[np.ndarray]]:
            cuts = range(_WORDS_AT_ONCE, len(run[0]), _WORDS_AT_ONCE)
            parts = zip(*(np.split(array, cuts) for array in run), strict=True)
            return in_threads(summarise, list(parts), workspace.threads)

        with progress("Comparing contexts across documents", len(units)) as advance:
            runs = context_vectors(indexes, units.index, dim, window, workspace)
            parts = [part for summaries in map(in_parts, runs) for part in summaries]
        tested, means, errors = map(np.concatenate, zip(*parts, strict=True))
        (folder / "words.json").write_text(json.dumps(units.index.tolist()))
        p = p_values(tested, units.to_numpy()[:, [0, -1]].min(axis=1))
        np.savez(folder / "found.npz", p=p, means=means, errors=errors, known=units.to_numpy() >= LEAST_UNITS)

    folder = workspace.cache.entry("contexts", (compare, list(indexes), dim, window, workspace.seed), build)
    words = pd.Index(json.loads((folder / "words.json").read_text()), dtype=object)
    with np.load(folder / "found.npz") as stored:
        p, means, errors, known = (stored[name] for name in ("p", "means", "errors", "known"))
    spaces = [Space(words[own].tolist(), means[own, i], errors=errors[own, i]) for i, own in enumerate(known.T)]
    return Comparison(spaces, pd.Series(p, words))
