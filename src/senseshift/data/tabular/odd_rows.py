"""Rows of a table that cannot be read as they stand. A few are counted, and do not stop a run."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from senseshift.errors import InputError, first_few

_Row = TypeVar("_Row")
_Read = TypeVar("_Read")


class RowError(InputError):
    """A fault in one row of a table, which says nothing of the other rows."""

    def __init__(self, message: str, line: int = 0, cause: str = "") -> None:
        super().__init__(message)
        self.line = line
        #: The message without the file and the line.
        self.cause = cause


@dataclass
class OddRows:
    """Counts the rows of one table that were left out or read only in part, and reports them."""

    path: Path
    #: How many rows the table has shown so far, odd or not.
    rows: int = 0
    #: The lines of the rows that were left out.
    left_out: list[int] = field(default_factory=list)
    _first_fault: RowError | None = None
    _remarks: dict[str, list[int]] = field(default_factory=dict)

    def leave_out(self, fault: RowError) -> None:
        """Count a row that cannot be used."""
        self.left_out.append(fault.line)
        self._first_fault = self._first_fault or fault

    def remark(self, line: int, what: str) -> None:
        """Count a row that is used in a way that the user should know of. `what` follows "3 of 90 rows"."""
        self._remarks.setdefault(what, []).append(line)

    def sound(self, rows: Iterable[_Row], read: Callable[[_Row], _Read]) -> Iterator[_Read]:
        """Yield what `read` makes of each row, and leave out the rows for which it raises a `RowError`.

        After the last row, `check` refuses a table that has too many of those.
        """
        for row in rows:
            try:
                result = read(row)
            except RowError as fault:
                self.leave_out(fault)
            else:
                yield result
        self.check()

    def check(self) -> None:
        """Refuse the table if half of its rows or more are left out, since it then follows another convention."""
        if self._first_fault and 2 * len(self.left_out) >= self.rows:
            extent = f" {len(self.left_out):,} of its {self.rows:,} rows cannot be read." if self.left_out[1:] else ""
            raise InputError(f"{self._first_fault}{extent}")

    def notes(self) -> list[str]:
        """Return sentences that count the odd rows, and say where they are."""
        notes = [f"{self._counted(lines, what)}." for what, lines in self._remarks.items()]
        if fault := self._first_fault:
            counted = self._counted(self.left_out, "cannot be read and are left out")
            notes.insert(0, f"{counted}. Line {fault.line}: {fault.cause}")
        return notes

    def _counted(self, lines: list[int], what: str) -> str:
        places = f"line{'s' if lines[1:] else ''} {first_few([str(line) for line in lines], 3)}"
        return f"{self.path.name}: {len(lines):,} of {self.rows:,} rows {what} ({places})"
