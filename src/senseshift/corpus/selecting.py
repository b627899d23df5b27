"""From a dataset's periods to their indexes. A period is a selection of the documents of an indexed corpus."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.attribution import with_units
from senseshift.corpus.documents import document_ids, documents_table
from senseshift.corpus.excerpts import write_excerpts
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.reading import StoredCorpus, stored_corpus
from senseshift.corpus.rewriting import rewritten
from senseshift.corpus.source import joined_source
from senseshift.corpus.works import folders_of_works, works_of
from senseshift.data.corpus.selection import Selection, described
from senseshift.data.corpus.tokenise import keeps_hyphen
from senseshift.data.types import Texts, UsageSample
from senseshift.errors import InputError, first_few
from senseshift.threads import in_threads
from senseshift.workers.cores import usable_cores


class _Choice(NamedTuple):
    """The documents of a corpus that belong to a period."""

    corpus: StoredCorpus
    #: The whole corpus's text, with the period's name, notes and table of documents.
    whole: Index
    is_chosen: np.ndarray


@dataclass(frozen=True)
class _Selected:
    """A period's index, before the hyphens of its broken words are settled."""

    index: Index
    #: The place among its tokens of each word that a line's end broke.
    broken: np.ndarray
    #: How each of those words is spelt if the hyphen is its own.
    compounds: np.ndarray


def open_periods(periods: Sequence[Texts] | Sequence[UsageSample], cache: Cache) -> list[Period]:
    """Return a dataset's periods as models read them: running text as indexes, and samples of uses as they are."""
    samples: list[Period] = [period for period in periods if isinstance(period, UsageSample)]
    texts = [period for period in periods if not isinstance(period, UsageSample)]
    return samples or list(index_periods(texts, cache))


def index_periods(periods: Sequence[Texts], cache: Cache) -> list[Index]:
    """Return an index of each period, with its units. Text is read only if its corpus is not in the cache yet."""
    corpora = [period.corpus if isinstance(period, Selection) else period for period in periods]
    try:
        indexes = _select_from(corpora, periods, cache)
    except InputError:
        parts = [period.part if isinstance(period, Selection) else period for period in periods]
        if all(part is corpus for part, corpus in zip(parts, corpora, strict=True)):
            raise
        # The fault may lie in a file that no period needs.
        indexes = _select_from(parts, periods, cache)
    return with_units(indexes, periods[0].unit if isinstance(periods[0], Selection) else "auto", cache)


def _select_from(corpora: Sequence[Texts], periods: Sequence[Texts], cache: Cache) -> list[Index]:
    """Select each period from its corpus, of which there is one for each period. Periods may share theirs."""
    distinct = {id(corpus): corpus for corpus in corpora}
    stored = {key: stored_corpus(corpus, cache) for key, corpus in distinct.items()}
    # Two corpora may each have a document of one name, so the ids are given over all of them.
    every_id = iter(document_ids(document.name for one in stored.values() for document in one.documents))
    ids = {key: list(itertools.islice(every_id, len(one.documents))) for key, one in stored.items()}
    pairs = zip(map(id, corpora), periods, strict=True)
    choices = [_choose(stored[key], ids[key], period) for key, period in pairs]
    return _with_hyphens(in_threads(partial(_select, cache=cache), choices, usable_cores()), cache)


def _choose(corpus: StoredCorpus, ids: Sequence[str], period: Texts) -> _Choice:
    """Find a period's documents in a corpus, whose documents have these `ids`."""
    found = period.select(corpus.documents) if isinstance(period, Selection) else enumerate(corpus.documents)
    documents = dict(found)
    if not documents:
        raise InputError(f"The period {period.name} holds no words. Check its files and their format.")
    table = documents_table(list(documents.values()), [ids[position] for position in documents])
    table["work"] = works_of(table, _folders_of_works(corpus, period))
    notes = (
        f"{document.name} holds markup such as {corpus.markup[position]}, whose letters count as words."
        for position, document in documents.items()
        if corpus.markup[position]
    )
    whole = replace(corpus.index, name=period.name, documents=table, notes=tuple(itertools.islice(notes, 1)))
    is_chosen = np.zeros(len(corpus.documents), bool)
    is_chosen[list(documents)] = True
    return _Choice(corpus, whole, is_chosen)


def _select(choice: _Choice, cache: Cache) -> _Selected:
    """Take the chosen documents from their corpus."""
    corpus, whole, is_chosen = choice
    if is_chosen.all():
        return _Selected(whole, corpus.broken, corpus.compounds)
    index = _with_only(whole, is_chosen, whole.documents, cache)

    # A broken word moves up by the tokens of the documents that are left out before it.
    home = whole.documents_at(corpus.broken)
    left_out = np.cumsum(np.diff(whole.token_bounds) * ~is_chosen)
    is_kept = is_chosen[home]
    return _Selected(index, (corpus.broken - left_out[home])[is_kept], corpus.compounds[is_kept])


def _folders_of_works(corpus: StoredCorpus, period: Texts) -> dict[str, str]:
    """Return the folder of each file's work. Files outside the period count too, if they show a folder to be none."""
    documents = [document for document in corpus.documents if "/" in document.file]
    if isinstance(period, Selection):
        documents = [described(document, period.years, period.metadata) for document in documents]
    return folders_of_works(documents)


def select_documents(index: Index, is_chosen: np.ndarray, name: str, cache: Cache) -> Index:
    """Return an index of some of a period's documents, such as those before a year. They keep their units."""
    if is_chosen.all():
        return replace(index, name=name)
    selected = _with_only(
        replace(index, name=name), is_chosen, index.documents[is_chosen].reset_index(drop=True), cache
    )
    selected = replace(selected, found=index.found_in(is_chosen))
    if index.unmerged:
        return replace(selected, unmerged=select_documents(index.unmerged, is_chosen, name, cache))
    return selected


def dated_part(index: Index, cache: Cache) -> Index:
    """Return a period without its undated documents, with a note that names them. Refuse one that has no years."""
    is_dated = index.documents["year"].notna().to_numpy()
    undated = index.documents["name"][~is_dated].tolist()
    if not is_dated.any():
        raise InputError(
            f"No text has a year: {first_few(undated, 3)}. Put the years in the files' names, as in 1850_a.txt, or "
            "in a table for dataset.metadata. To compare groups, use dataset.by."
        )
    dated = select_documents(index, is_dated, index.name, cache)
    if not undated:
        return dated
    note = f"{len(undated):,} of {len(is_dated):,} documents have no year and are left out: {first_few(undated, 3)}."
    return replace(dated, notes=(*dated.notes, note))


def _with_only(whole: Index, is_chosen: np.ndarray, table: pd.DataFrame, cache: Cache) -> Index:
    """Return an index of the chosen documents, which `table` describes."""
    # Each run of chosen documents starts and ends where the choice changes.
    edges = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False))
    runs = whole.document_bounds[edges].reshape(-1, 2).tolist()
    bounds = np.append(0, np.cumsum(np.diff(whole.document_bounds)[is_chosen]))
    build = partial(write_excerpts, [(whole, first, last) for first, last in runs], bounds)
    folder = cache.entry("index", (_with_only, whole, whole.document_bounds, is_chosen), build)
    source = joined_source([(whole.source, first, last) for first, last in runs])
    return replace(Index.load(whole.name, folder, table, source), notes=whole.notes)


def _with_hyphens(periods: Sequence[_Selected], cache: Cache) -> list[Index]:
    """Give each word that a line's end broke its hyphen back, if that is its usual spelling in the periods."""
    if not any(len(period.broken) for period in periods):
        return [period.index for period in periods]
    unbroken = pd.concat(
        period.index.frequencies - np.bincount(period.index.tokens[period.broken], minlength=len(period.index.words))
        for period in periods
    )
    unbroken = unbroken.groupby(level=0).sum()
    indexes = []
    for period in periods:
        index = period.index
        hyphenated = unbroken.reindex(period.compounds, fill_value=0).to_numpy()
        solid = unbroken.reindex(index.words).to_numpy()[index.tokens[period.broken]]
        has_hyphen = keeps_hyphen(hyphenated, solid)
        if has_hyphen.any():
            places = period.broken[has_hyphen]
            index = rewritten(index, places, places, period.compounds[has_hyphen].tolist(), cache)
        indexes.append(index)
    return indexes
