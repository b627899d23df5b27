"""Streams the uses that are to be tagged out of sentences, tables or a corpus."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from senseshift.cache import Cache
from senseshift.data.corpus.survey import corpus_files
from senseshift.data.corpus.tokenise import split_sentences
from senseshift.data.io.files import kind_of
from senseshift.data.io.text import nfc, read_sample
from senseshift.data.labels.found_by import FoundBy
from senseshift.data.labels.origin import origin_of
from senseshift.data.labels.spans import Span, occurrences
from senseshift.data.readers.all_words.glosses import part_of_speech
from senseshift.data.readers.use_cells import check_spans, source_of, span_of, table_columns, year_of
from senseshift.data.tabular.cells import TABLES
from senseshift.data.tabular.formulas import unguarded
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Row, read_rows
from senseshift.data.types import Usage
from senseshift.data.years import parse_year
from senseshift.errors import InputError, first_few
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.model_search import ModelSearch
from senseshift.wsd.tagging.new_corpus import NewCorpus
from senseshift.wsd.tagging.ways import WordSettings

Item = TypeVar("Item")

# A cell longer than this is a document, of which a use gets its own sentence.
_LONGEST_SENTENCE = 1000
# So many of a table's first uses are checked for offsets that miss their words.
_CHECKED_USES = 2000
# So many rows are searched together.
_ROWS_AT_ONCE = 20_000
# The columns that are read from a table and are not among those of tagged uses. They are passed on like any other.
_PASSED_ON = ("left", "right", "split", "date", "pos")


class _ReadRow(NamedTuple):
    """A row of a table whose cells are sound."""

    #: Its place among the table's rows, from 1.
    number: int
    row: Row
    year: int | None
    #: The use that it marks, if it does.
    span: Span | None


class NewText:
    """Finds a model's words in a user's text. The arguments are those of `ModelSearch`."""

    def __init__(
        self, finder: Finder, remembered: Mapping[str, FoundBy] | None = None, typed: WordSettings | None = None
    ) -> None:
        self.search = ModelSearch(finder, remembered, typed)
        #: How many rows gave no use, by reason.
        self.passed_over: Counter[str] = Counter()
        #: Sentences for the user about what was decided or left out. They are complete once all uses are read.
        self.notes: list[str] = []

    def in_texts(self, texts: Iterable[str]) -> Iterator[Usage]:
        """Yield the uses of the model's words in strings. Their ids are the strings' numbers, from 1."""
        for batch in _batches(enumerate(texts, 1)):
            for number, text in batch:
                if not isinstance(text, str):
                    raise InputError(f"Text {number} is {text!r:.40}, and not a string.")
            found = self._found([nfc(text.strip()) for _, text in batch], [None] * len(batch))
            for (number, _), own in zip(batch, found, strict=True):
                yield from map(self._by_form, _numbered(str(number), own))

    def in_files(
        self, path: Path, columns: Mapping[str, str | None], sheet: str | None, encoding: str, metadata: Path | None
    ) -> Iterator[Usage]:
        """Yield the uses of the model's words in a file, a folder or a zip, of tables or of running text.

        `columns` and `sheet` say how to read the tables. With `metadata`, a table that describes the files, they are
        for that table, and all the files are running text. Every use has every column of metadata, even if empty.
        """
        with tempfile.TemporaryDirectory() as scratch:
            cache = Cache(Path(scratch))
            files, _ = corpus_files(path, cache)
            tables = {
                name: file
                for name, file in files.read_ahead()
                if not metadata and _table(file, columns, sheet, encoding)
            }
            texts = files.where(name not in tables for name in files)
            corpus = NewCorpus(path, texts, columns, sheet, encoding, metadata, self.search, cache)
            self.notes += corpus.notes
            headers = list(corpus.headers)
            for file in tables.values():
                headers += (
                    header for row in islice(_table(file, columns, sheet, encoding) or (), 1) for header in _kept(row)
                )
            empty = dict.fromkeys(headers, "")
            undated: dict[str, None] = {}
            in_tables = self._in_tables(tables, columns, sheet, encoding, has_prefix=len(files) > 1)
            for name, use in chain(((use.document or "", self._by_form(use)) for use in corpus.uses), in_tables):
                if use.year is None:
                    undated[name] = None
                yield replace(use, metadata={**empty, **use.metadata})
        if undated:
            self.notes.append(f"Uses in {first_few(list(undated), 3)} have no year, which a timeline would need.")

    def _in_tables(
        self,
        tables: Mapping[str, Path],
        columns: Mapping[str, str | None],
        sheet: str | None,
        encoding: str,
        has_prefix: bool,
    ) -> Iterator[tuple[str, Usage]]:
        """Yield each use in some tables, after its table's name. With `has_prefix`, its id starts with that too."""
        # A table that is labelled throughout leaves nothing to fill in, so it was given to try the model on.
        every_row = (row for file in tables.values() for row in _table(file, columns, sheet, encoding) or ())
        is_all_labelled = bool(tables) and all(map(_is_labelled, every_row))
        if is_all_labelled:
            self.notes.append("Every row has a sense already. The output has the model's guesses in their place.")
        for name, file in tables.items():
            odd = OddRows(file)
            rows = _table(file, columns, sheet, encoding, odd) or iter(())
            uses = self._in_table(rows, odd, f"{name}:" if has_prefix else "", keep_labels=not is_all_labelled)
            first_uses = list(islice(uses, _CHECKED_USES))
            check_spans(file, first_uses)
            yield from ((name, use) for use in chain(first_uses, uses))
            self.notes += odd.notes()

    def _in_table(self, rows: Iterator[Row], odd: OddRows, prefix: str, keep_labels: bool) -> Iterator[Usage]:
        """Yield the uses in a table's rows, with `prefix` before their ids."""

        def read(numbered: tuple[int, Row]) -> _ReadRow:
            number, row = numbered
            year = year_of(row) if row["year"] else parse_year(row["date"])
            has_sides = row["target"] and (row["left"] or row["right"] or not row["text"])
            return _ReadRow(number, row, year, span_of(row, odd) if row["start"] or row["end"] or has_sides else None)

        for batch in _batches(odd.sound(enumerate(rows, 1), read)):
            for (number, row, year, _), found in zip(batch, self._in_rows(batch), strict=True):
                if not found:
                    self.passed_over[f"no use of {row['lemma']}" if row["lemma"] else "none of the model's words"] += 1
                is_kept = keep_labels and _is_labelled(row)
                if is_kept and len(found) > 1:
                    raise row.error(
                        f"the row has a sense and {len(found)} uses. Mark the right one with columns start and end, "
                        "or ignore the senses with dataset.columns.sense=null."
                    )
                for use in _numbered(prefix + (row["id"] or str(number)), found):
                    yield replace(
                        use if row["lemma"] else self._by_form(use),
                        senses=(row["sense"],) if is_kept else (),
                        document=row["document"] or None,
                        year=year,
                        line=source_of(row).get("line"),
                        period=row["period"] or None,
                        pos=part_of_speech(row["pos"]) if row["pos"] else None,
                        metadata=_kept(row),
                    )

    def _in_rows(self, batch: Sequence[_ReadRow]) -> Iterator[list[tuple[str, Span]]]:
        """Yield for each row the lemma and span of the use that it marks, or else of those found in its text."""
        lemmas = [self.search.finder.as_known(read.row["lemma"]) or None for read in batch]
        forms = [read.span.word if read.span else read.row["target"] for read in batch]
        named = self.search.lemmas_of(["" if lemma else form for lemma, form in zip(lemmas, forms, strict=True)])
        searched = self._found(
            ["" if form else read.row["text"] for read, form in zip(batch, forms, strict=True)], lemmas
        )
        for read, lemma, form, name, found in zip(batch, lemmas, forms, named, searched, strict=True):
            # A word that the model lacks keeps its row, without a sense.
            if word := form or (None if found else lemma):
                spans = [read.span] if read.span else occurrences(read.row["text"], word, ignore_case=True)
                found = [(lemma or name or word, span) for span in spans]
            yield found

    def _by_form(self, use: Usage) -> Usage:
        """Mark the lemma of a use that was found in text as a guess, unless a search for that very word found it."""
        return replace(use, is_lemma_guessed=use.lemma not in self.search.ways)

    def _found(self, texts: Sequence[str], lemmas: Sequence[str | None]) -> list[list[tuple[str, Span]]]:
        """Find the model's words in each text, or only its own lemma. A long text is first split into sentences."""
        parts = [
            (number, part)
            for number, text in enumerate(texts)
            for part in (split_sentences(text) if len(text) > _LONGEST_SENTENCE else [text])
        ]
        in_parts = self.search.in_strings([part for _, part in parts], [lemmas[number] for number, _ in parts])
        found: list[list[tuple[str, Span]]] = [[] for _ in texts]
        for (number, _), uses in zip(parts, in_parts, strict=True):
            found[number] += uses
        return found


def _numbered(place: str, found: Sequence[tuple[str, Span]]) -> Iterator[Usage]:
    """Make uses of what was found at one place. Their id is `place`, numbered if they are several."""
    for number, (lemma, span) in enumerate(found, 1):
        yield Usage(place if len(found) == 1 else f"{place}#{number}", lemma, *span)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _ROWS_AT_ONCE)):
        yield batch


def _kept(row: Row) -> dict[str, str]:
    """Return the cells of a row that go into the output beside the columns of tagged uses."""
    described = dict.fromkeys(row.described_by, "") | row.metadata
    return described | {column: nfc(unguarded(row.cells[column])) for column in _PASSED_ON if column in row.cells}


def _is_labelled(row: Row) -> bool:
    """Say whether a row has a sense that no model gave it."""
    return bool(row["sense"]) and not origin_of(row)


def _table(
    file: Path, columns: Mapping[str, str | None], sheet: str | None, encoding: str, odd: OddRows | None = None
) -> Iterator[Row] | None:
    """Return a file's rows, or None if it is running text.

    Excel saves a tab-separated table as .txt, so there the header tells which it is.
    """
    is_named = kind_of(file) in TABLES or bool(columns)
    if not is_named and (
        kind_of(file) not in (".txt", "") or "\t" not in read_sample(file, encoding).partition("\n")[0]
    ):
        return None
    errors = []
    for required in (["text"], ["left", "target", "right"]):
        try:
            headers = table_columns(columns, required, "date", "period", "pos")
            rows = read_rows(file, headers, encoding, sheet, odd=odd or OddRows(file))
            return chain(list(islice(rows, 1)), rows)
        except InputError as error:
            errors.append(error)
    if is_named:
        raise errors[0]
    return None
