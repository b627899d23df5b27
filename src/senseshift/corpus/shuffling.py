"""Dealing the text out to the periods at random, so that any difference between them is noise."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from senseshift.corpus.documents import document_ids
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.source import joined_source
from senseshift.corpus.units import has_documents
from senseshift.corpus.writer import index_writer
from senseshift.data.types import Usage, UsageSample
from senseshift.errors import InputError
from senseshift.workspace import Workspace

_PASSAGES_IN_SMALLEST_PERIOD = 100


class _Unit(NamedTuple):
    """A document or a passage of one, which is dealt out whole."""

    #: The position of the period that it comes from.
    period: int
    #: The position of its document among those of all periods.
    document: int
    #: Its first sentence in that period, and the one after its last.
    first: int
    last: int


def shuffled(periods: Sequence[Period], number: int, workspace: Workspace) -> list[Period]:
    """Return the periods with their documents dealt out anew, in the shuffle of this `number` under the job's seed.

    The periods keep their sizes, as nearly as whole documents allow.
    """
    seed = [workspace.seed, number]
    if samples := [period for period in periods if isinstance(period, UsageSample)]:
        return _shuffle_uses(samples, seed)
    indexes = running_text(periods)
    dealt = _deal(indexes, seed)
    key = (shuffled, indexes, [index.document_bounds for index in indexes], seed)
    folder = workspace.cache.entry("controls", key, partial(_write, indexes, dealt))
    every_document = pd.concat([index.documents for index in indexes], ignore_index=True)
    shuffles: list[Period] = []
    for position, (index, units) in enumerate(zip(indexes, dealt, strict=True)):
        documents = every_document.iloc[[unit.document for unit in units]].reset_index(drop=True)
        # Each passage of a document is a document now.
        documents["id"] = document_ids(f"{name}, shuffled into {index.name}" for name in documents["id"])
        source = joined_source([(indexes[unit.period].source, unit.first, unit.last) for unit in units])
        shuffles.append(Index.load(f"{index.name}, shuffle {number}", folder / str(position), documents, source))
    return shuffles


def _deal(indexes: Sequence[Index], seed: list[int]) -> list[list[_Unit]]:
    """Return the units that each period receives."""
    units = _units(indexes)
    units = [units[position] for position in np.random.default_rng(seed).permutation(len(units))]
    sizes = np.array([indexes[period].bounds[last] - indexes[period].bounds[first] for period, _, first, last in units])
    # With the units laid end to end, each goes to the period in which its middle lies.
    receivers = np.searchsorted(np.cumsum([len(index.tokens) for index in indexes]), np.cumsum(sizes) - sizes / 2)
    for receiver, index in enumerate(indexes):
        if receiver not in receivers:
            raise InputError(
                f"{index.name} is smaller than single documents of other periods, so it cannot be shuffled."
            )
    return [list(itertools.compress(units, receivers == receiver)) for receiver in range(len(indexes))]


def _units(indexes: Sequence[Index]) -> list[_Unit]:
    """Return the documents of all periods, or long passages if a period has too few documents.

    Single sentences would spread each topic evenly, and understate the noise.
    """
    needs_passages = not all(map(has_documents, indexes))
    passage = max(min(len(index.tokens) for index in indexes) // _PASSAGES_IN_SMALLEST_PERIOD, 1)
    units: list[_Unit] = []
    earlier_documents = 0
    for period, index in enumerate(indexes):
        cuts = index.document_bounds
        if needs_passages:
            cuts = np.union1d(cuts, np.searchsorted(index.bounds, range(0, len(index.tokens), passage)))
        documents = earlier_documents + np.searchsorted(index.document_bounds, cuts[:-1], side="right") - 1
        units += (_Unit(period, *row) for row in np.column_stack([documents, cuts[:-1], cuts[1:]]).tolist())
        earlier_documents += len(index.documents)
    return units


def _write(indexes: Sequence[Index], dealt: Sequence[Sequence[_Unit]], folder: Path) -> None:
    """Write the index of each shuffled period into a subfolder that is named by the period's position."""
    words = list(dict.fromkeys(word for index in indexes for word in index.words))
    rows = [index.rows(words) for index in indexes]
    for receiver, units in enumerate(dealt):
        (folder / str(receiver)).mkdir()
        with index_writer(folder / str(receiver)) as writer:
            writer.words = words
            for unit in units:
                index = indexes[unit.period]
                bounds = index.bounds[unit.first : unit.last + 1]
                writer.add_sentences(rows[unit.period][index.tokens[bounds[0] : bounds[-1]]], bounds - bounds[0])
                writer.end_document()


def _shuffle_uses(samples: Sequence[UsageSample], seed: list[int]) -> list[Period]:
    """Deal out each word's uses, so that it keeps its number of uses in each period."""
    rng = np.random.default_rng(seed)
    by_word = defaultdict(list)
    for period, sample in enumerate(samples):
        for usage in sample.usages:
            by_word[usage.lemma].append((period, usage))
    dealt: list[list[Usage]] = [[] for _ in samples]
    for pairs in by_word.values():
        receivers = rng.permutation([period for period, _ in pairs])
        for receiver, (_, usage) in zip(receivers, pairs, strict=True):
            dealt[receiver].append(usage)
    names = [f"{sample.name}, shuffle {seed[1]}" for sample in samples]
    return [UsageSample(name, tuple(uses)) for name, uses in zip(names, dealt, strict=True)]
