"""A delimited file that the user may edit too, and that is only ever replaced whole."""

import codecs
import csv
import io
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from senseshift.data.io.text import read_lines
from senseshift.data.tabular.delimited import DELIMITERS, delimited_cells, split_line
from senseshift.data.tabular.formulas import guarded
from senseshift.data.tabular.rows import Columns, Row
from senseshift.errors import InputError


class Sheet:
    """A TSV or CSV file in memory. Its rows, columns and cells are written back as they were read, unless they are set.

    Args:
        path: The file, which need not exist.
        required: The columns that it must have if it does.
        optional: The other columns that are read.
    """

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str]) -> None:
        self.path = path
        self._required = required
        self._columns = [*required, *optional]
        #: What `read` gave for each row, by its cells. Every key press goes over the same rows again.
        self._read_rows: dict[tuple[str, ...], dict[str, str]] = {}
        #: The file's bytes when it was last read or written, or None if it could not be read.
        self._content: bytes | None = None
        self._is_changed = False
        self._header: list[str] = []
        self._places: dict[str, int | None] = {}
        self._delimiter = ""
        self._encoding = ""
        self.rows: list[list[str]] = []

    def refresh(self) -> None:
        """Make the rows those of the file as it is now, dropping any change that was not saved."""
        content = self._on_disk()
        if content == self._content and not self._is_changed:
            return
        self._content = None
        is_csv = self.path.suffix.lower() == ".csv"
        # Without the byte-order mark, Excel guesses another encoding.
        has_mark = content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self._encoding = "utf-8-sig" if is_csv or has_mark else "utf-8"
        self._delimiter = "," if is_csv else "\t"
        self._header = []
        self.rows = []
        if content.strip():
            self._load()
        self._places = {}
        self._read_rows = {}
        self._content = content
        self._is_changed = False

    def read(self, row: list[str]) -> Mapping[str, str]:
        """Return a row's cells in the wanted columns as the readers of tables would. A missing one is empty."""
        key = tuple(row)
        if key not in self._read_rows:
            places = {column: self._place(column) for column in self._columns}
            cells = {column: row[place] for column, place in places.items() if place is not None and place < len(row)}
            self._read_rows[key] = {column: Row(self.path, 0, cells)[column] for column in self._columns}
        return self._read_rows[key]

    def set(self, row: list[str], cells: Mapping[str, str]) -> None:
        """Write text into some cells of a row, adding any column that the file lacks."""
        for column, text in cells.items():
            place = self._place(column)
            if place is None:
                place = len(self._header)
                self._header.append(str(guarded(column)))
                self._places[column] = place
            row += [""] * (place + 1 - len(row))
            row[place] = str(guarded(text))
        self._is_changed = True

    def append(self, cells: Mapping[str, str]) -> list[str]:
        """Add a row at the end, and return it."""
        self.rows.append([])
        self.set(self.rows[-1], cells)
        return self.rows[-1]

    def remove(self, row: list[str]) -> None:
        """Take a row out."""
        self.rows = [other for other in self.rows if other is not row]
        self._is_changed = True

    def filled_columns(self, row: list[str]) -> list[str]:
        """Return the headers under which a row has any text."""
        return [header for header, cell in zip(self._header, row, strict=False) if cell.strip()]

    def save(self) -> None:
        """Put the changed rows on the disk. A failure or a kill at any moment leaves the earlier file whole."""
        if not self._is_changed:
            return
        exists = self.path.exists()
        if exists and not os.access(self.path, os.W_OK):
            raise InputError(f"{self.path} is read-only. Make it writable.")
        content = self._as_text().encode(self._encoding)
        partial = self.path.with_name(f".{self.path.name}.partial")
        try:
            with partial.open("wb") as file:
                if exists:
                    shutil.copymode(self.path, partial)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            # A spreadsheet program knows nothing of our lock.
            if self._on_disk() != self._content:
                raise InputError(f"Another program has just saved {self.path.name}. Try again.")
            partial.replace(self.path)
        finally:
            partial.unlink(missing_ok=True)
        self._content = content
        self._is_changed = False

    def _on_disk(self) -> bytes:
        # Sizes and dates would not do, since two quick edits can share them.
        return self.path.read_bytes() if self.path.exists() else b""

    def _load(self) -> None:
        """Read the header and the rows, with whichever delimiter the file was last saved."""
        first_line = next(read_lines(self.path, "utf-8"))
        columns = Columns({name: [name] for name in self._required}, self._required)
        fitting = [mark for mark in DELIMITERS if not columns.missing(split_line(first_line, mark))]
        if not fitting:
            raise InputError(
                f"The first line of {self.path} must have the headers {', '.join(self._required)}. "
                "Restore them, or choose another output."
            )
        self._delimiter = fitting[0]
        self._header, *self.rows = (cells for _, cells in delimited_cells(self.path, "utf-8", fitting[0], 1, None))
        # A new column must not take in the cells that stand past the last header.
        self._header += [""] * (max(map(len, self.rows), default=0) - len(self._header))

    def _place(self, column: str) -> int | None:
        """Return a column's position, whatever the case of its header."""
        if column not in self._places:
            header = str(guarded(column))
            self._places[column] = Columns({column: [header]}, ()).locate(self._header).get(column, [None])[0]
        return self._places[column]

    def _as_text(self) -> str:
        width = len(self._header)
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self._delimiter, lineterminator="\n")
        writer.writerow(self._header)
        writer.writerows(row + [""] * (width - len(row)) for row in self.rows)
        return text.getvalue()
