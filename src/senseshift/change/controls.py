"""Runs whose right answer is known on any corpus: no change at all, or change that was planted."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.change.index import Index
from senseshift.change.index_writer import index_writer
from senseshift.change.shuffling import shuffled
from senseshift.change.uses import Period, positions
from senseshift.data.types import Gold
from senseshift.errors import InputError
from senseshift.workspace import Workspace

# Calibration takes the deals from 1 on, so a control's deal is fresh to it.
CONTROL_DEAL = 0
# Each set of four has two words that swap uses, and two of like frequency that stay as they are.
_SET = 4
_BANDS = 5


@dataclass(frozen=True)
class NoControl:
    pass


@dataclass(frozen=True)
class Shuffled:
    """Judge shuffled periods by the real run's threshold. Whatever passes is a false alarm."""


@dataclass(frozen=True)
class Planted:
    """Shuffle the periods; then, in the last, let pairs of words swap some of their uses."""

    #: How many words get a second meaning. As many again are targets that keep theirs.
    words: Annotated[int, Field(ge=2, multiple_of=2)]
    #: The shares of a word's uses that go to its second meaning.
    rates: Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1)]
    min_uses: PositiveInt

    def plant(self, periods: Sequence[Period], workspace: Workspace) -> tuple[list[Period], Gold]:
        """The periods and their gold. Every word keeps its count, so frequency gives nothing away."""
        *earlier, last = shuffled(periods, CONTROL_DEAL, workspace)
        first = earlier[0]
        assert isinstance(first, Index) and isinstance(last, Index)
        rng = np.random.default_rng([workspace.seed, CONTROL_DEAL, 1])
        sets = self._draw_sets(first, last, rng)
        places = positions(last, [word for words in sets for word in words[:2]])
        replaced: dict[int, int] = {}
        graded = dict.fromkeys((word for words in sets for word in words), 0.0)
        for number, (one, other, *_) in enumerate(sets):
            rate = self.rates[number % len(self.rates)]
            swaps = max(round(rate * min(len(places[one]), len(places[other]))), 1)
            for word, partner in ((one, other), (other, one)):
                taken = rng.choice(places[partner], swaps, replace=False)
                replaced |= dict.fromkeys(taken.tolist(), int(last.tokens[places[word][0]]))
                graded[word] = swaps / len(places[word])
        at, new = np.array(sorted(replaced.items())).T
        key = (Planted, last, last.documents, at, new)
        folder = workspace.cache.entry("controls", key, lambda folder: _rewrite(last, at, new, folder))
        gold = Gold({word: rate > 0 for word, rate in graded.items()}, graded)
        return [*earlier, Index.load(f"{last.name}, planted", folder)], gold

    def _draw_sets(self, first: Index, last: Index, rng: np.random.Generator) -> list[list[str]]:
        """Sets of words that are next to each other in frequency, taken in turn from bands of log frequency."""
        counts = pd.concat([first.frequencies, last.frequencies], axis=1, keys=["first", "last"])
        ranked = counts[counts.min(axis=1) >= self.min_uses]["last"].sort_index().sort_values(kind="stable")
        # The very commonest words are function words, and swapping those would disturb every other word's contexts.
        ranked = ranked.iloc[: len(ranked) - len(ranked) // 50]
        sets = np.array(ranked.index[: len(ranked) // _SET * _SET]).reshape(-1, _SET)
        wanted = self.words // 2
        if len(sets) < wanted:
            raise InputError(
                f"Planting {self.words} words needs {2 * self.words} with {self.min_uses} uses in both periods, and "
                f"the corpus has {len(ranked)}. Lower control.words or control.min_uses."
            )
        band = pd.cut(np.log(ranked[sets[:, 0]].to_numpy(dtype=float)), _BANDS, labels=False)
        order = rng.permutation(len(sets))
        turn = pd.Series(band[order]).groupby(band[order]).cumcount().to_numpy()
        chosen = np.sort(order[np.argsort(turn, kind="stable")[:wanted]])
        return rng.permuted(sets[chosen], axis=1).tolist()


Control = NoControl | Shuffled | Planted


def _rewrite(index: Index, at: np.ndarray, new: np.ndarray, folder: Path) -> None:
    with index_writer(folder) as writer:
        writer.words = index.words
        for name, first, last in zip(index.documents, index.document_bounds, index.document_bounds[1:], strict=False):
            bounds = index.bounds[first : last + 1]
            tokens = np.array(index.tokens[bounds[0] : bounds[-1]])
            inside = slice(*np.searchsorted(at, [bounds[0], bounds[-1]]))
            tokens[at[inside] - bounds[0]] = new[inside]
            writer.add_sentences(tokens, bounds - bounds[0])
            writer.end_document(name)
