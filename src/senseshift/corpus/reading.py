"""From a dataset's periods to their indexes."""

import itertools
import json
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, SampledPeriod
from senseshift.corpus.rewriting import rewritten
from senseshift.corpus.source import source_writer, stored_source
from senseshift.corpus.writer import index_writer
from senseshift.data.corpus.detection import markup_in
from senseshift.data.corpus.tokenise import keeps_hyphen
from senseshift.data.types import Corpus, Sentence, UsageSample
from senseshift.errors import InputError
from senseshift.terminal import progress

# gensim silently ignores a sentence's tokens past this number, so longer sentences are cut into several.
MAX_SENTENCE = 10_000


def open_periods(periods: Sequence[Corpus] | Sequence[UsageSample], cache: Cache) -> list[Period]:
    samples: list[Period] = [SampledPeriod(one.name, one.usages) for one in periods if isinstance(one, UsageSample)]
    return samples or list(index_corpora([one for one in periods if not isinstance(one, UsageSample)], cache))


def index_corpora(corpora: Sequence[Corpus], cache: Cache) -> list[Index]:
    """A word that a line's end broke keeps its hyphen if, elsewhere in any period, that is its usual spelling."""
    folders = [cache.entry("index", (index_corpora, one), partial(_read, one)) for one in corpora]
    return _opened(corpora, folders, cache)


def _opened(corpora: Sequence[Corpus], folders: Sequence[Path], cache: Cache) -> list[Index]:
    found = [json.loads((folder / "found.json").read_text()) for folder in folders]
    indexes = [
        replace(Index.load(corpus.name, folder, stored_source(folder)), notes=tuple(one["notes"]))
        for corpus, folder, one in zip(corpora, folders, found, strict=True)
    ]
    if not any(one["compounds"] for one in found):
        return indexes
    broken = [np.load(folder / "broken.npy").reshape(-1, 2) for folder in folders]
    elsewhere = pd.concat(
        index.frequencies - np.bincount(index.tokens[places[:, 0]], minlength=len(index.words))
        for index, places in zip(indexes, broken, strict=True)
    )
    elsewhere = elsewhere.groupby(level=0).sum()
    for number, (index, places, one) in enumerate(zip(indexes, broken, found, strict=True)):
        at, compound = places.T
        hyphenated = elsewhere.reindex(one["compounds"], fill_value=0).to_numpy()[compound]
        kept = keeps_hyphen(hyphenated, elsewhere.reindex(index.words).to_numpy()[index.tokens[at]])
        if kept.any():
            indexes[number] = rewritten(index, at[kept], at[kept], [one["compounds"][i] for i in compound[kept]], cache)
    return indexes


def _read(corpus: Corpus, folder: Path) -> None:
    ids: dict[str, int] = defaultdict(itertools.count().__next__)
    compounds: dict[str, int] = defaultdict(itertools.count().__next__)
    broken, notes = array("q"), list[str]()
    with progress(f"Reading {corpus.name}"), index_writer(folder) as writer, source_writer(folder) as add_source:
        id_of, add_sentence = ids.__getitem__, writer.add_sentence
        for document in corpus.documents():
            for words in filter(None, document.sentences):
                whole = words if isinstance(words, Sentence) else Sentence(words, "\0" + "\0 \0".join(words) + "\0")
                for at, compound in whole.compounds:
                    broken.extend((writer.size + at, compounds[compound]))
                for sentence in _parts(whole) if len(whole) > MAX_SENTENCE else (whole,):
                    add_sentence(map(id_of, sentence))
                    add_source(sentence, document.year)
                if ("<" in whole.marked or "&" in whole.marked) and not notes and (markup := markup_in(whole)):
                    notes.append(f"{document.name} holds markup such as {markup}, whose letters count as words.")
            writer.end_document(document.name)
        if not ids:
            raise InputError(f"The period {corpus.name} holds no words. Check its files and their format.")
        writer.words = list(ids)
    np.save(folder / "broken.npy", np.array(broken))
    (folder / "found.json").write_text(json.dumps({"compounds": list(compounds), "notes": notes}))


def _parts(sentence: Sentence) -> Iterator[Sentence]:
    pieces, line = Sentence.pieces(sentence.marked), sentence.line
    for start in range(0, len(sentence), MAX_SENTENCE):
        end = start + MAX_SENTENCE
        marked = Sentence.MARK.join(["" if start else pieces[0], *pieces[2 * start + 1 : 2 * end + 1]])
        yield Sentence(sentence[start:end], marked, line)
        line += marked.count("\n")
