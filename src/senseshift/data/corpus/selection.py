"""A period or a group as a selection of a corpus's documents."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace

from senseshift.data.corpus.dating import FileYears
from senseshift.data.groups import Conditions, cell_text
from senseshift.data.periods import YearSpan
from senseshift.data.types import Document, Texts
from senseshift.data.years import single_year
from senseshift.fingerprint import fingerprint

#: The name of the one period that holds all documents, when no periods are asked for.
EVERY_YEAR = "all"


@dataclass(frozen=True)
class Selection:
    """The documents of a corpus that lie in one period, or belong to one group.

    Only `corpus` is indexed. All else can change without its text being read again.
    """

    #: All documents, whatever their years.
    corpus: Texts
    #: The smallest part of the corpus that can be read alone and holds the period, such as the period's files.
    part: Texts
    #: None selects documents of any year, and those without one.
    period: YearSpan | None = None
    #: What each file's name and a table of metadata say of its years, by the file's name.
    years: Mapping[str, FileYears] = field(default_factory=dict)
    #: Each file's row of a table of metadata, by the file's name.
    metadata: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    _: KW_ONLY
    #: Its name, if that is not its years.
    label: str | None = None
    #: The values of which a document must have one, by column.
    cells: Conditions = field(default_factory=dict)
    #: The setting `unit`, which says what the tests count.
    unit: str = "auto"

    @property
    def name(self) -> str:
        """The group's name, or the period's years, as in 1790-1899."""
        return self.label or str(self.period or EVERY_YEAR)

    def fingerprint(self) -> object:
        """Describe it by its fields. What is known of each file goes as one text, since there may be a million."""
        by_file = fingerprint(json.dumps([self.years, self.metadata], default=vars))
        return type(self), vars(self) | {"years": by_file, "metadata": by_file}

    def documents(self) -> Iterator[Document]:
        """Read the period's documents from their files."""
        return (document for _, document in self.select(self.part.documents()))

    def select(self, documents: Iterable[Document]) -> Iterator[tuple[int, Document]]:
        """Yield the documents that it selects, each after its position, with its year and metadata filled in."""
        wanted = {column: set(values) for column, values in self.cells.items()}
        for position, document in enumerate(documents):
            years = _years_of(document, self.years)
            if self.period is None or (years and all(year in self.period for year in years)):
                found = described(document, self.years, self.metadata)
                if all(cell_text(cells_of_document(found).get(column, "")) in wanted[column] for column in wanted):
                    yield position, found


def described(
    document: Document, years: Mapping[str, FileYears], metadata: Mapping[str, Mapping[str, str]]
) -> Document:
    """Return a document with what is known of its file: its year, and its row of metadata. Both go by file name."""
    listed = {**document.metadata, **metadata.get(document.file, {})}
    filled = {column: cell or document.metadata.get(column, "") for column, cell in listed.items()}
    return replace(document, year=single_year(_years_of(document, years)), metadata=filled)


def cells_of_document(document: Document) -> dict[str, str]:
    """Return all by which a document can be selected: its metadata, its `year` and its `file`."""
    return {"file": document.file, **document.metadata, "year": "" if document.year is None else str(document.year)}


def _years_of(document: Document, years: Mapping[str, FileYears]) -> tuple[int, ...]:
    """Return all years that a document may be from."""
    if document.file in years:
        return years[document.file].of(document.date)
    return () if document.year is None else (document.year,)
