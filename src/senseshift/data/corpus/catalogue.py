"""A corpus's documents with their years and metadata but without their text, which takes far less time to read."""

from collections.abc import Mapping

from senseshift.cache import Cache
from senseshift.data.corpus.dating import FileYears
from senseshift.data.corpus.selection import described
from senseshift.data.corpus.sentences import FormatChoice
from senseshift.data.corpus.survey import headings_in_files, surveyed
from senseshift.data.corpus.table import TableCorpus
from senseshift.data.types import Document
from senseshift.file_list import NamedFiles


def catalogue_of_files(
    files: NamedFiles,
    years: Mapping[str, FileYears],
    metadata: Mapping[str, Mapping[str, str]],
    format: FormatChoice,
    encoding: str,
    cache: Cache | None,
) -> list[Document]:
    """List the documents in some files, with what their headers, their `years` and a table of `metadata` say."""
    headings = headings_in_files(files, format, encoding, cache)
    every_file = {name: years.get(name, FileYears()) for name in files}
    documents = (
        Document(name, (), metadata={"author": one.author, "title": one.title}, file=name, date=one.date)
        for name in files
        for one in headings[name]
    )
    return [described(document, every_file, metadata) for document in documents]


def catalogue_of_table(table: TableCorpus, cache: Cache | None) -> list[Document]:
    """List the rows of a table that have a text."""
    rows = surveyed(
        cache,
        (catalogue_of_table, table),
        list[tuple[str, int | None, dict[str, str]]],
        lambda: [(one.name, one.year, dict(one.metadata)) for one in table.documents() if any(one.sentences)],
    )
    return [Document(name, (), year, metadata=metadata) for name, year, metadata in rows]
