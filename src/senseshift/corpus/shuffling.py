"""Deal the text out to the periods at random, so that any difference between them is noise."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, SampledPeriod
from senseshift.corpus.source import Source, Written
from senseshift.corpus.units import has_documents
from senseshift.corpus.writer import index_writer
from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.workspace import Workspace

_PASSAGES_IN_SMALLEST_PERIOD = 100
#: Its period, its document's name, its first sentence and the one after its last.
_Unit = tuple[int, str, int, int]


def shuffled(periods: Sequence[Any], number: int, workspace: Workspace) -> list[Period]:
    """The seed's nth shuffle. Periods keep their sizes, as nearly as whole documents allow."""
    seed = [workspace.seed, number]
    if not periods[0].has_text:
        return _shuffle_uses(periods, seed)
    indexes = list(periods)
    dealt = _dealt(indexes, seed)
    key = (shuffled, indexes, [(index.documents, index.document_bounds) for index in indexes], seed)
    folder = workspace.cache.entry("controls", key, partial(_write, indexes, dealt))
    return [
        Index.load(f"{index.name}, shuffle {number}", folder / str(i), _source(indexes, dealt[i]))
        for i, index in enumerate(indexes)
    ]


def _dealt(indexes: Sequence[Index], seed: list[int]) -> list[list[_Unit]]:
    units = [(i, *unit) for i, index in enumerate(indexes) for unit in _units(index, indexes)]
    units = [units[i] for i in np.random.default_rng(seed).permutation(len(units))]
    sizes = np.array([indexes[i].bounds[last] - indexes[i].bounds[first] for i, _, first, last in units])
    receivers = np.searchsorted(np.cumsum([len(index.tokens) for index in indexes]), np.cumsum(sizes) - sizes / 2)
    for receiver, period in enumerate(indexes):
        if receiver not in receivers:
            raise InputError(
                f"{period.name} is smaller than single documents of other periods, so it cannot be shuffled."
            )
    return [list(itertools.compress(units, receivers == receiver)) for receiver in range(len(indexes))]


def _write(indexes: Sequence[Index], dealt: Sequence[Sequence[_Unit]], folder: Path) -> None:
    words = list(dict.fromkeys(word for index in indexes for word in index.words))
    rows = [index.rows(words) for index in indexes]
    for receiver, units in enumerate(dealt):
        (folder / str(receiver)).mkdir()
        with index_writer(folder / str(receiver)) as writer:
            writer.words = words
            for i, name, first, last in units:
                bounds = indexes[i].bounds[first : last + 1]
                writer.add_sentences(rows[i][indexes[i].tokens[bounds[0] : bounds[-1]]], bounds - bounds[0])
                writer.end_document(name)


def _source(indexes: Sequence[Index], units: Sequence[_Unit]) -> Source:
    ends = np.cumsum([last - first for *_, first, last in units]).tolist()

    def written(sentence: int) -> Written:
        unit = bisect.bisect(ends, sentence)
        period, _, _, last = units[unit]
        return indexes[period].source(last - (ends[unit] - sentence))

    return written


def _units(index: Index, indexes: Sequence[Index]) -> list[tuple[str, int, int]]:
    """Documents, or else long passages. Single sentences would spread each topic evenly, and understate the noise."""
    cuts = index.document_bounds
    if not all(map(has_documents, indexes)):
        passage = max(min(len(other.tokens) for other in indexes) // _PASSAGES_IN_SMALLEST_PERIOD, 1)
        cuts = np.union1d(cuts, np.searchsorted(index.bounds, range(0, len(index.tokens), passage)))
    names = [index.documents[i - 1] for i in np.searchsorted(index.document_bounds, cuts[:-1], side="right")]
    return list(zip(names, cuts[:-1], cuts[1:], strict=True))


def _shuffle_uses(samples: Sequence[SampledPeriod], seed: list[int]) -> list[Period]:
    """Each word keeps its number of uses in each period."""
    rng = np.random.default_rng(seed)
    by_word = defaultdict(list)
    for i, sample in enumerate(samples):
        for usage in sample.usages:
            by_word[usage.lemma].append((i, usage))
    dealt: list[list[Usage]] = [[] for _ in samples]
    for pairs in by_word.values():
        for receiver, (_, usage) in zip(rng.permutation([i for i, _ in pairs]), pairs, strict=True):
            dealt[receiver].append(usage)
    return [
        SampledPeriod(f"{one.name}, shuffle {seed[1]}", tuple(uses)) for one, uses in zip(samples, dealt, strict=True)
    ]
