"""The files of running text in which a saved model's words are sought. They are read as `dataset=dated` reads them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from senseshift.cache import Cache
from senseshift.corpus.documents import metadata_of
from senseshift.corpus.index import Index
from senseshift.corpus.selecting import index_periods
from senseshift.data.corpus.detection import format_of, lemma_column_of
from senseshift.data.corpus.layout import FileSample, file_samples
from senseshift.data.corpus.sentences import Format, Layout
from senseshift.data.io.files import require_file
from senseshift.data.labels.found_by import FOUND_BY
from senseshift.data.readers.dated import dated_texts
from senseshift.data.types import Usage
from senseshift.file_list import NamedFiles
from senseshift.wsd.tagging.model_search import ModelSearch


class NewCorpus:
    """Indexes files of running text, and streams the uses of a model's words in them.

    Unlike a corpus whose periods are compared, the files may be of several formats.

    Args:
        path: What the user gave as the input.
        files: Those of its files that are running text, by name.
        columns: The headers of the table of `metadata`, where they are not the usual ones.
        sheet: That table's sheet.
        encoding: The encoding of the files.
        metadata: A table with a row for each file.
        search: Finds the model's words.
        cache: Where the indexes are kept. It must last until the uses are read.
    """

    def __init__(
        self,
        path: Path,
        files: NamedFiles,
        columns: Mapping[str, str | None],
        sheet: str | None,
        encoding: str,
        metadata: Path | None,
        search: ModelSearch,
        cache: Cache,
    ) -> None:
        notes: dict[str, None] = {}
        if not metadata:
            # They are then meant for the tables of uses that lie beside these files.
            columns = {}
            sheet = None

        def read(names: Sequence[str], layout: Layout) -> Index:
            texts = dated_texts(path, (), layout, columns, sheet, encoding, metadata, cache, only=names)
            [index] = index_periods(texts.periods, cache)
            notes.update(dict.fromkeys(texts.notes))
            return index

        typed = search.typed
        if metadata:
            files = files.without(require_file(metadata))
        streams = []
        headers: dict[str, None] = {}
        for format, columns_by_file in _by_format(files, search, encoding).items():
            found = set(columns_by_file.values())
            column = found.pop() if len(found) == 1 else None
            layout = Layout(format, encoding, wrapped=typed.wrapped, lemma_column=column or 3)
            index, uses = search.in_corpus(partial(read, list(columns_by_file)), layout, bool(column), cache)
            streams.append(uses)
            headers |= {header: None for cells in metadata_of(index.documents) for header in cells}
        #: The uses, in the order of the text.
        self.uses: Iterator[Usage] = map(_with_period, chain.from_iterable(streams))
        #: The columns of metadata that any use may have.
        self.headers = [*(header for header in headers if header != "period"), *([FOUND_BY] if search.ways else [])]
        #: Sentences for the user on how the texts were dated.
        self.notes = list(notes)


def _by_format(files: NamedFiles, search: ModelSearch, encoding: str) -> dict[Format, dict[str, int | None]]:
    """Return the `_lemma_column` of each file that has text, by its format and its name."""
    typed = search.typed.format
    groups: dict[Format, dict[str, int | None]] = defaultdict(dict)
    for name, sample in zip(files, file_samples(files.files, typed, encoding), strict=True):
        if not sample.text.strip():
            continue
        format: Format
        if sample.tei_lemmas is not None:
            format = "tei"
        else:
            format = format_of(sample.name, sample.text) if typed == "auto" else typed
        groups[format][name] = _lemma_column(sample, format, search)
    return groups


def _lemma_column(sample: FileSample, format: Format, search: ModelSearch) -> int | None:
    """Return the column that has a file's own lemmas, or None if it has none or the model needs none."""
    if format in ("raw", "tokenised") or all(way.layer == "token" for way in search.ways.values()):
        return None
    if format == "tei":
        return 3 if sample.tei_lemmas else None
    return search.typed.lemma_column or lemma_column_of(sample.name, sample.text, format)


def _with_period(use: Usage) -> Usage:
    """Return a use with the period that its document's metadata names, if it does."""
    metadata = dict(use.metadata)
    return replace(use, period=metadata.pop("period", None), metadata=metadata)
