"""A corpus of files, streamed as documents."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from senseshift.data.corpus.dating import FileYears
from senseshift.data.corpus.parts import OPENING, Part, in_parts, in_runs
from senseshift.data.corpus.sentences import Layout, Prose
from senseshift.data.corpus.tagged import Heading, read_conllu, read_vertical
from senseshift.data.corpus.tei import is_tei, read_tei
from senseshift.data.corpus.tei.includes import included_files
from senseshift.data.io.text import read_sample, sample_and_passages, text_sizes
from senseshift.data.io.xml import declared_encoding
from senseshift.data.types import Document, Sentence
from senseshift.data.years import single_year
from senseshift.errors import InputError
from senseshift.file_list import FileList, NamedFiles

_TAGGED = ("vertical", "conllu")


@dataclass(frozen=True)
class FileCorpus:
    """Texts in files of a built-in format. Each file is a document, unless it marks documents of its own.

    Example:
        >>> FileCorpus("old", {"letters": Path("1850.txt")}, Layout("raw", lowercase=True))
    """

    #: What tables and messages call these texts, such as the name of their period.
    name: str
    #: The files by the names that their documents get, in reading order.
    files: Mapping[str, Path]
    #: How the files are read.
    layout: Layout
    #: What is known of each file's years from outside it, by the same names.
    years: Mapping[str, FileYears] = field(default_factory=dict)
    #: Those of the files that take in others by XInclude. If that is not known, all are read to find out.
    including: Collection[Path] | None = field(default=None, kw_only=True)

    @cached_property
    def included(self) -> tuple[Path, ...]:
        """The further files that its TEI files take in."""
        if self.layout.format != "tei" or (self.including is not None and not self.including):
            return ()
        files = (file for file in self._listed.files if self.including is None or file in self.including)
        return tuple(part for file in files for part in included_files(file))

    def fingerprint(self) -> object:
        """Describe it for the cache, which must notice a change in an included file too."""
        return type(self), [getattr(self, one.name) for one in fields(self) if one.name != "including"], self.included

    def size(self) -> int:
        """Estimate how many characters there are to read."""
        return int(self._sizes.sum() + text_sizes(FileList.of(self.included)).sum())

    def parts(self) -> Iterator[Part]:
        """Yield groups of files, and the parts of any file that would keep one process busy while others wait."""
        # A part of a TEI file comes parsed, which is most of the work, so whole files are shared better.
        longest = 2 * self.size() // 3 if self.layout.format == "tei" else 0
        for run in in_runs(self._sizes):
            files = self._listed.part(run)
            years = {name: self.years[name] for name in files if name in self.years}
            group = FileCorpus(self.name, files, self.layout, years)
            is_long = len(files) == 1 and (len(self.files) == 1 or self._sizes[run.start] > longest)
            if is_long and self.layout.format not in _TAGGED:
                yield from in_parts(group.documents())
            else:
                yield Part(group.documents)

    def require_unchanged(self) -> None:
        """Refuse files that have changed since they were listed, since the cache knows them by what they held then."""
        if changed := self._listed.files.changed():
            raise InputError(f"{changed[0]} changed while the corpus was read. Run this again once it is saved.")

    @cached_property
    def _listed(self) -> NamedFiles:
        return NamedFiles.of(self.files)

    @cached_property
    def _sizes(self) -> np.ndarray:
        return OPENING + text_sizes(self._listed.files)

    def documents(self) -> Iterator[Document]:
        """Yield the documents of each file in turn."""
        for name, file in self._listed.read_ahead():
            for heading, sentences in self._read(name, file):
                years = self.years.get(name, FileYears()).of(heading.date)
                yield Document(
                    heading.name,
                    sentences,
                    single_year(years),
                    metadata={"author": heading.author, "title": heading.title},
                    file=name,
                    date=heading.date,
                )

    def _read(self, name: str, file: Path) -> Iterator[tuple[Heading, Iterable[Sentence]]]:
        """Yield the heading and the sentences of each document in a file."""
        layout = self.layout
        encoding = layout.encoding
        lemmas = layout.layer == "lemma"
        if layout.format in _TAGGED:
            if layout.format == "vertical":
                located = read_vertical(file, encoding, name, layout.lemma_column - 1 if lemmas else 0)
            else:
                located = read_conllu(file, encoding, name, lemmas)
            for heading, own in groupby(located, itemgetter(0)):
                yield heading, (layout.cased(sentence) for _, sentence in own)
        elif layout.format == "tei" and is_tei(read_sample(file, declared_encoding(file, encoding))):
            for work, paragraphs in groupby(read_tei(file, encoding, name), itemgetter(0)):
                yield work, Prose(layout, map(itemgetter(1), paragraphs))
        else:
            sample, passages = sample_and_passages(file, encoding)
            yield Heading(0, name), layout.sentences(passages, sample)
