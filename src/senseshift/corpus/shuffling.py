"""Dealing the text out to the periods at random, so that any difference between them is noise."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from senseshift.corpus.documents import document_ids
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.source import joined_source
from senseshift.corpus.units import AUTHORS_BY_DEFAULT, is_undivided
from senseshift.corpus.writer import index_writer
from senseshift.data.types import Usage, UsageSample
from senseshift.data.units import ENOUGH_UNITS
from senseshift.workspace import Workspace

_PASSAGES_IN_SMALLEST_PERIOD = 100


class _Piece(NamedTuple):
    """A document, or a passage of one."""

    #: The position of the period that it comes from.
    period: int
    #: The position of its document among those of all periods.
    document: int
    #: Its first sentence in that period, and the one after its last.
    first: int
    last: int


def shuffled(periods: Sequence[Period], number: int, workspace: Workspace, by_work: bool = False) -> list[Period]:
    """Return the periods with their units dealt out anew, in the shuffle of this `number` under the job's seed.

    The units are those that the tests count, and a copy goes with its original. The periods keep their sizes, as
    nearly as whole units allow.

    With `by_work`, an author's works are dealt one by one, unless the user asked for authors. The periods then differ
    less, and a test still counts an author's works in each as one unit.
    """
    seed = [workspace.seed, number]
    if samples := [period for period in periods if isinstance(period, UsageSample)]:
        return _shuffle_uses(samples, seed)
    indexes = running_text(periods)
    every_document = pd.concat([index.documents for index in indexes], ignore_index=True)
    in_passages = any(map(is_undivided, indexes))
    pieces = _pieces(indexes, in_passages)
    parts_authors = by_work and (every_document["unit_kind"] == AUTHORS_BY_DEFAULT).all()
    lots = every_document["work" if parts_authors else "unit"]
    units = np.arange(len(pieces)) if in_passages else pd.factorize(lots)[0]
    is_original = every_document["copy_of"].isna().to_numpy()[[piece.document for piece in pieces]]
    dealt = _deal(indexes, pieces, units, is_original, seed)
    key = (shuffled, indexes, [np.array(received) for received in dealt])
    folder = workspace.cache.entry("controls", key, partial(_write, indexes, dealt))
    shuffles: list[Period] = []
    for position, (index, received) in enumerate(zip(indexes, dealt, strict=True)):
        documents = every_document.iloc[[piece.document for piece in received]].reset_index(drop=True)
        documents["id"] = document_ids(f"{name}, shuffled into {index.name}" for name in documents["id"])
        if in_passages:
            # Each passage is a document now. It came to its period by chance, so a test may count it.
            documents = documents.assign(work=documents["id"], unit=documents["id"], unit_kind="document")
        elif parts_authors:
            # No unit lies in two periods.
            documents["unit"] += f", shuffled into {index.name}"
        source = joined_source([(indexes[piece.period].source, piece.first, piece.last) for piece in received])
        shuffles.append(Index.load(f"{index.name}, shuffle {number}", folder / str(position), documents, source))
    return shuffles


def with_shuffled_years(index: Index, rng: np.random.Generator) -> Index:
    """Return a period in which the works have swapped their years at random. A copy gets its original's."""
    documents = index.documents
    years = documents["year"].groupby(documents["work"], sort=False).min()
    swapped = pd.Series(years.array[rng.permutation(len(years))], years.index)
    return replace(index, documents=documents.assign(year=documents["work"].map(swapped)))


def _deal(
    indexes: Sequence[Index], pieces: Sequence[_Piece], units: np.ndarray, is_original: np.ndarray, seed: list[int]
) -> list[list[_Piece]]:
    """Return the pieces that each period receives. `units` numbers the unit of each, which is dealt out whole."""
    sizes = [indexes[period].bounds[last] - indexes[period].bounds[first] for period, _, first, last in pieces]
    order = np.random.default_rng(seed).permutation(units.max() + 1)
    unit_sizes = np.bincount(units, sizes)[order]
    # With the units laid end to end, each goes to the period in which its middle lies.
    middles = np.cumsum(unit_sizes) - unit_sizes / 2
    cuts = np.searchsorted(middles, np.cumsum([len(index.tokens) for index in indexes]), side="right")
    # A period that had enough units for a test must not lose them to a few long ones.
    homes = pd.Series([piece.period for piece in pieces])[is_original].groupby(units[is_original]).first()
    least = np.bincount(homes, minlength=len(indexes)).clip(1, ENOUGH_UNITS)
    places = np.argsort(order)[units]
    by_place = np.argsort(places, kind="stable")
    dealt = []
    start = 0
    for receiver, cut in enumerate(cuts):
        end = min(max(cut, start + least[receiver]), len(order) - least[receiver + 1 :].sum())
        first, last = np.searchsorted(places[by_place], [start, end])
        dealt.append([pieces[piece] for piece in by_place[first:last]])
        start = end
    return dealt


def _pieces(indexes: Sequence[Index], in_passages: bool) -> list[_Piece]:
    """Return the documents of all periods, or long passages of them.

    Single sentences would spread each topic evenly, and understate the noise.
    """
    passage = max(min(len(index.tokens) for index in indexes) // _PASSAGES_IN_SMALLEST_PERIOD, 1)
    pieces: list[_Piece] = []
    earlier_documents = 0
    for period, index in enumerate(indexes):
        cuts = index.document_bounds
        if in_passages:
            cuts = np.union1d(cuts, np.searchsorted(index.bounds, range(0, len(index.tokens), passage)))
        documents = earlier_documents + np.searchsorted(index.document_bounds, cuts[:-1], side="right") - 1
        pieces += (_Piece(period, *row) for row in np.column_stack([documents, cuts[:-1], cuts[1:]]).tolist())
        earlier_documents += len(index.documents)
    return pieces


def _write(indexes: Sequence[Index], dealt: Sequence[Sequence[_Piece]], folder: Path) -> None:
    """Write the index of each shuffled period into a subfolder that is named by the period's position."""
    words = list(dict.fromkeys(word for index in indexes for word in index.words))
    rows = [index.rows(words) for index in indexes]
    for receiver, pieces in enumerate(dealt):
        (folder / str(receiver)).mkdir()
        with index_writer(folder / str(receiver)) as writer:
            writer.words = words
            for piece in pieces:
                index = indexes[piece.period]
                bounds = index.bounds[piece.first : piece.last + 1]
                writer.add_sentences(rows[piece.period][index.tokens[bounds[0] : bounds[-1]]], bounds - bounds[0])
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
