"""Streams the uses that are to be tagged out of sentences, tables or a raw corpus."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import cast

from senseshift.corpus.source import quoted_pieces
from senseshift.data.corpus.dating import FileYears, date_files, dates_inside, notes_on_dates
from senseshift.data.corpus.detection import format_of
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.layout import file_samples
from senseshift.data.corpus.metadata import read_metadata
from senseshift.data.corpus.sentences import Layout
from senseshift.data.corpus.tei.includes import each_text_once
from senseshift.data.corpus.tokenise import keeps_hyphen, mended, on_one_line, split_sentences
from senseshift.data.io.files import find_files, kind_of
from senseshift.data.io.text import nfc, read_sample
from senseshift.data.labels.origin import origin_of
from senseshift.data.labels.spans import Span, closed_up, occurrences
from senseshift.data.readers.all_words.glosses import part_of_speech
from senseshift.data.readers.table import check_spans, span_of, table_columns, year_of
from senseshift.data.tabular.cells import TABLES
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Row, read_rows
from senseshift.data.types import Document, Sentence, Usage
from senseshift.data.years import Date, parse_year
from senseshift.errors import InputError, first_few
from senseshift.wsd.tagging.finder import Finder

# A cell longer than this is a document, of which a use gets its own sentence.
_LONGEST_SENTENCE = 1000
# So many of a table's first uses are checked for offsets that miss their words.
_CHECKED_USES = 2000


class NewText:
    """Finds a model's words in a user's text."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        #: How many rows gave no use, by reason.
        self.passed_over: Counter[str] = Counter()
        #: Sentences for the user about what was decided or left out. They are complete once all uses are read.
        self.notes: list[str] = []

    def in_texts(self, texts: Iterable[str]) -> Iterator[Usage]:
        """Yield the uses of the model's words in strings. Their ids are the strings' numbers, from 1."""
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise InputError(f"Text {number} is {text!r:.40}, and not a string.")
            yield from self._uses(str(number), self._found(nfc(text.strip())))

    def in_files(
        self, path: Path, columns: Mapping[str, str | None], sheet: str | None, encoding: str, metadata: Path | None
    ) -> Iterator[Usage]:
        """Yield the uses of the model's words in a file or a folder, of tables or of running text.

        `columns` and `sheet` say how to read the tables. With `metadata`, a table that dates the files, they describe
        that table, and all the files are running text.
        """
        files = each_text_once(find_files(path))
        listed = dict[str, int]()
        if metadata:
            described = read_metadata(metadata, files, columns, sheet, encoding, self.notes)
            files = described.files
            listed = described.years
        years = date_files(files, listed)
        undated = list[str]()
        own_dates: dict[str, Counter[Date | None]] = {}

        @cache
        def counts() -> Counter[str]:
            """Count the texts' words. That reads them once more, so it is done only if a line's end broke a word."""
            texts = (name for name, file in files.items() if metadata or not _table(file, columns, sheet, encoding))
            return _unbroken_words(_corpus(name, files[name], encoding, years[name]) for name in texts)

        # A table that is labelled throughout leaves nothing to fill in, so it was given to try the model on.
        tables = (None if metadata else _table(file, columns, sheet, encoding) for file in files.values())
        is_all_labelled = all(rows is not None and all(map(_is_labelled, rows)) for rows in tables)
        if is_all_labelled:
            self.notes.append("Every row has a sense already. The output has the model's guesses in their place.")
        for name, file in files.items():
            odd = OddRows(file)
            if not metadata and (rows := _table(file, columns, sheet, encoding, odd)):
                id_prefix = f"{name}:" if len(files) > 1 else ""
                uses = self._in_table(rows, odd, id_prefix, keep_labels=not is_all_labelled)
                first_uses = list(islice(uses, _CHECKED_USES))
                check_spans(file, first_uses)
                uses = chain(first_uses, uses)
            else:
                uses = self._in_corpus(_corpus(name, file, encoding, years[name]), counts)
                if name not in listed:
                    own_dates[name] = dates_inside(file, "tei", encoding)
            for use in uses:
                if use.year is None and undated[-1:] != [name]:
                    undated.append(name)
                yield use
            self.notes += odd.notes()
        self.notes += notes_on_dates(own_dates, years)
        if undated:
            self.notes.append(f"Uses in {first_few(undated, 3)} have no year, which a timeline would need.")

    def _in_corpus(self, corpus: FileCorpus, counts: Callable[[], Counter[str]]) -> Iterator[Usage]:
        """Yield the uses in running text, after joining the words that a line's end broke."""
        for number, (document, sentence) in enumerate(_sentences(corpus), 1):
            pieces = Sentence.pieces(sentence.marked)
            for at, compound in sentence.compounds:
                is_compound = self.finder.lemma_of(compound) or keeps_hyphen(counts()[compound], counts()[sentence[at]])
                pieces[2 * at + 1] = mended(pieces[2 * at + 1], keep_hyphens=bool(is_compound))
            text = on_one_line("".join(pieces))
            text = text if corpus.layout.is_running_text else closed_up(text)
            found = self.finder.find(text, has_lost_letters=corpus.layout.format == "tei")
            found = [(lemma, _as_quoted(span, pieces)) for lemma, span in found]
            yield from self._uses(f"{corpus.name}:{number}", found, document.name, document.year)

    def _in_table(self, rows: Iterator[Row], odd: OddRows, prefix: str, keep_labels: bool) -> Iterator[Usage]:
        """Yield the uses in a table's rows, with `prefix` before their ids."""

        def read(numbered: tuple[int, Row]) -> tuple[int, Row, int | None, list[tuple[str, Span]]]:
            number, row = numbered
            return number, row, year_of(row) if row["year"] else parse_year(row["date"]), self._in_row(row, odd)

        for number, row, year, found in odd.sound(enumerate(rows, 1), read):
            if not found:
                self.passed_over[f"no use of {row['lemma']}" if row["lemma"] else "none of the model's words"] += 1
            name = prefix + (row["id"] or str(number))
            uses = self._uses(name, found, row["document"] or None, year, row["period"] or None)
            if row["pos"]:
                uses = (replace(use, pos=part_of_speech(row["pos"])) for use in list(uses))
            if keep_labels and found and _is_labelled(row):
                if len(found) > 1:
                    raise row.error(
                        f"the row has a sense and {len(found)} uses. Mark the right one with columns start and end, "
                        "or ignore the senses with dataset.columns.sense=null."
                    )
                uses = (replace(use, senses=(row["sense"],)) for use in uses)
            yield from uses

    def _in_row(self, row: Row, odd: OddRows) -> list[tuple[str, Span]]:
        """Return the lemma and span of the use that a row marks, or else of those found in its text."""
        lemma = self.finder.as_known(row["lemma"]) or None
        if row["start"] or row["end"] or (row["target"] and (row["left"] or row["right"] or not row["text"])):
            span = span_of(row, odd)
            return [(lemma or self.finder.lemma_of(span.word) or span.word, span)]
        if row["target"]:
            lemma = lemma or self.finder.lemma_of(row["target"]) or row["target"]
            return [(lemma, span) for span in occurrences(row["text"], row["target"], ignore_case=True)]
        found = self._found(row["text"], lemma)
        if found or not lemma:
            return found
        # A word that the model lacks keeps its row, without a sense.
        return [(lemma, span) for span in occurrences(row["text"], lemma, ignore_case=True)]

    def _found(self, text: str, lemma: str | None = None) -> list[tuple[str, Span]]:
        """Find the model's words in a text. A long one is first split into sentences."""
        sentences = split_sentences(text) if len(text) > _LONGEST_SENTENCE else [text]
        return [use for sentence in sentences for use in self.finder.find(sentence, lemma)]

    @staticmethod
    def _uses(
        place: str,
        found: list[tuple[str, Span]],
        document: str | None = None,
        year: int | None = None,
        period: str | None = None,
    ) -> Iterator[Usage]:
        """Make uses of what was found at one place. Their id is `place`, numbered if they are several."""
        for number, (lemma, span) in enumerate(found, 1):
            usage_id = place if len(found) == 1 else f"{place}#{number}"
            yield Usage(usage_id, lemma, *span, document=document, year=year, period=period)


def _as_quoted(span: Span, pieces: list[str]) -> Span:
    """Cut a long sentence around a use as a concordance does, so that a run knows a use that it was trained on."""
    if quoted_pieces(1, 2)[1] >= len(pieces):
        return span
    # The span's text and the pieces differ in their spaces, so places are counted without those.
    places = [place for place, letter in enumerate(span.text) if not letter.isspace()]
    ends = list(accumulate(len("".join(on_one_line(piece).split())) for piece in pieces))
    if ends[-1] != len(places):
        return span
    first = bisect_right(ends, bisect_left(places, span.start))
    last = bisect_left(ends, bisect_left(places, span.end))
    opening, closing = quoted_pieces(first, last + 1)
    left = places[ends[opening - 1]] if opening else 0
    right = places[ends[closing - 1] - 1] + 1 if closing < len(pieces) else None
    return Span(span.text[left:right], span.start - left, span.end - left)


def _is_labelled(row: Row) -> bool:
    """Say whether a row has a sense that no model gave it."""
    return bool(row["sense"]) and not origin_of(row)


def _corpus(name: str, file: Path, encoding: str, years: FileYears) -> FileCorpus:
    """Return one file as a corpus, in the format that its start shows."""
    sample = next(file_samples([file], "auto", encoding))
    format = format_of(str(file), sample.text) if sample.tei_lemmas is None else "tei"
    return FileCorpus(name, {name: file}, Layout(format, encoding, lowercase=True), {name: years})


def _sentences(corpus: FileCorpus) -> Iterator[tuple[Document, Sentence]]:
    return ((document, cast(Sentence, one)) for document in corpus.documents() for one in document.sentences)


def _unbroken_words(corpora: Iterable[FileCorpus]) -> Counter[str]:
    """Count the corpora's words, leaving out the occurrences that a line's end broke."""
    counts: Counter[str] = Counter()
    for _document, sentence in chain.from_iterable(map(_sentences, corpora)):
        counts.update(sentence)
        for at, _ in sentence.compounds:
            counts[sentence[at]] -= 1
    return counts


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
