"""A period as a selection of a corpus's documents."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from senseshift.data.corpus.dating import FileYears
from senseshift.data.periods import YearSpan
from senseshift.data.types import Document, Texts
from senseshift.data.years import single_year

#: The name of the one period that holds all documents, when no periods are asked for.
EVERY_YEAR = "all"


@dataclass(frozen=True)
class Selection:
    """The documents of a corpus that lie in one period.

    Only `corpus` is indexed. All else can change without its text being read again.
    """

    #: All documents, whatever their years.
    corpus: Texts
    #: The smallest part of the corpus that can be read alone and holds the period, such as the period's files.
    part: Texts
    #: None selects every document, dated or not.
    period: YearSpan | None = None
    #: What each file's name and a table of metadata say of its years, by the file's name.
    years: Mapping[str, FileYears] = field(default_factory=dict)
    #: Each file's row of a table of metadata, by the file's name.
    metadata: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The period's years, as in 1790-1899."""
        return str(self.period or EVERY_YEAR)

    def documents(self) -> Iterator[Document]:
        """Read the period's documents from their files."""
        return (document for _, document in self.select(self.part.documents()))

    def select(self, documents: Iterable[Document]) -> Iterator[tuple[int, Document]]:
        """Yield the documents that lie in the period, each after its position, with its year and metadata filled in."""
        for position, document in enumerate(documents):
            years = self._years_of(document)
            if self.period is None or (years and all(year in self.period for year in years)):
                metadata = {**document.metadata, **self.metadata.get(document.file, {})}
                filled = {column: cell or document.metadata.get(column, "") for column, cell in metadata.items()}
                yield position, replace(document, year=single_year(years), metadata=filled)

    def _years_of(self, document: Document) -> tuple[int, ...]:
        """Return all years that a document may be from."""
        if document.file in self.years:
            return self.years[document.file].of(document.date)
        return () if document.year is None else (document.year,)
