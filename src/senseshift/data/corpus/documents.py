"""A corpus of files, streamed as documents."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from senseshift.data.corpus.dating import FileYears
from senseshift.data.corpus.sentences import Layout
from senseshift.data.corpus.tagged import Heading, Located, read_conllu, read_vertical
from senseshift.data.corpus.tei import is_tei, read_tei
from senseshift.data.corpus.tei.includes import included_files
from senseshift.data.io.text import read_passages, read_sample
from senseshift.data.io.xml import declared_encoding
from senseshift.data.types import Document
from senseshift.data.years import single_year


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

    @cached_property
    def included(self) -> tuple[Path, ...]:
        """The further files that its TEI files take in."""
        if self.layout.format != "tei":
            return ()
        return tuple(part for file in self.files.values() for part in included_files(file))

    def fingerprint(self) -> object:
        """Describe it for the cache, which must notice a change in an included file too."""
        return type(self), [getattr(self, one.name) for one in fields(self)], self.included

    def documents(self) -> Iterator[Document]:
        """Yield the documents of each file in turn."""
        for name, file in self.files.items():
            for heading, sentences in groupby(self._sentences(name, file), itemgetter(0)):
                years = self.years.get(name, FileYears()).of(heading.date)
                yield Document(
                    heading.name,
                    map(itemgetter(1), sentences),
                    single_year(years),
                    metadata={"author": heading.author, "title": heading.title},
                    file=name,
                    date=heading.date,
                )

    def _sentences(self, name: str, file: Path) -> Iterator[Located]:
        """Yield each sentence of a file, after the heading of its document."""
        layout = self.layout
        encoding = layout.encoding
        lemmas = layout.layer == "lemma"
        if layout.format == "vertical":
            located = read_vertical(file, encoding, name, layout.lemma_column - 1 if lemmas else 0)
        elif layout.format == "conllu":
            located = read_conllu(file, encoding, name, lemmas)
        elif layout.format == "tei" and is_tei(read_sample(file, declared_encoding(file, encoding))):
            paragraphs = read_tei(file, encoding, name)
            return (
                (work, sentence)
                for work, one in paragraphs
                for sentence in layout.in_paragraph(one.line, one.text, one.words)
            )
        else:
            whole = Heading(0, name)
            sentences = layout.sentences(read_passages(file, encoding), read_sample(file, encoding))
            return ((whole, sentence) for sentence in sentences)
        return ((heading, layout.cased(sentence)) for heading, sentence in located)
