"""What a job found, in brief, for the places that show no page: the terminal, and the run's description in MLflow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from senseshift.terminal import cell_text, print_table


@dataclass(frozen=True)
class Passage:
    """One part of what the terminal shows of a result: some lines of text, or a table under a title."""

    #: The lines of text, or the table's title.
    text: str
    #: The table's column names. It is empty for plain text.
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)

    @classmethod
    def table(cls, title: str, header: Iterable[str], rows: Iterable[Sequence[object]]) -> "Passage":
        """Make a table of any values, which are turned into text at once."""
        return cls(title, list(header), [[cell_text(value) for value in row] for row in rows])


@dataclass(frozen=True)
class Summary:
    """A result in brief. It holds only text, and is stored with the run, so that a reused run prints the same."""

    #: The paragraphs that say what the job found and how far to trust it. They head the run's page in MLflow.
    verdict: list[str] = field(default_factory=list)
    #: What the terminal shows above the job's metrics.
    passages: list[Passage] = field(default_factory=list)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Summary":
        """Make a summary again from what `dataclasses.asdict` gave for it."""
        return cls(stored["verdict"], [Passage(**passage) for passage in stored["passages"]])

    def show(self) -> None:
        """Print the passages on stdout."""
        for passage in self.passages:
            if passage.header:
                print_table(passage.text, passage.header, passage.rows)
            else:
                print(f"\n{passage.text}")
