"""A user's table in memory, whose columns of few distinct cells, such as lemmas or years, are read a cell at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow

from senseshift.data.tabular.odd_rows import OddRows, RowError
from senseshift.data.tabular.rows import Columns, Row, read_body
from senseshift.errors import InputError

#: A position among so many fits in 16 bits.
_ROWS_AT_ONCE = 8192


class _Cells(NamedTuple):
    """One column of a block of rows. Each distinct cell is held once, since most columns have few."""

    distinct: pyarrow.Array
    #: Each row's position in `distinct`.
    codes: np.ndarray

    @classmethod
    def of(cls, cells: Sequence[str]) -> "_Cells":
        """Compress the cells of a block's column."""
        encoded = pyarrow.array(cells, pyarrow.large_string()).dictionary_encode()
        return cls(encoded.dictionary, encoded.indices.to_numpy().astype(np.int16))

    def at(self, rows: np.ndarray) -> list[str]:
        """Return the cells in some of the block's rows."""
        return self.distinct.take(self.codes[rows]).to_numpy(zero_copy_only=False).tolist()

    def hashes(self) -> np.ndarray:
        """Return a hash of each row's cell."""
        return pd.util.hash_array(self.distinct.to_numpy(zero_copy_only=False), categorize=False)[self.codes]


@dataclass(frozen=True)
class WholeTable:
    """Holds the cells of a user's table as they were written, so that its file is read only once."""

    path: Path
    #: For each column that the table has, its cells in blocks of rows. The rows are numbered from 0.
    cells: dict[str, list[_Cells]]
    #: Each row's line in the file.
    lines: np.ndarray
    #: Those of the columns that only describe a row.
    described_by: tuple[str, ...]
    #: Counts the rows that cannot be read.
    odd: OddRows

    @classmethod
    def read(cls, path: Path, columns: Columns, encoding: str, sheet: str | None) -> "WholeTable":
        """Read a table's file, and refuse one without a sound row."""
        odd = OddRows(path)
        body = read_body(path, columns, encoding, sheet, odd)
        lines = []
        cells: dict[str, list[_Cells]] = {name: [] for name in body.positions}
        while block := list(islice(body.rows, _ROWS_AT_ONCE)):
            numbers, rows = zip(*block, strict=True)
            written = list(zip(*rows, strict=False))
            lines.append(np.array(numbers))
            for name, at in body.positions.items():
                cells[name].append(_Cells.of(written[at]))
        odd.check()
        if not lines:
            raise InputError(f"{path} has no rows under its header. Check the file.")
        return cls(path, cells, np.concatenate(lines), body.described_by, odd)

    def rows(self, numbers: Iterable[int], columns: Collection[str] | None = None) -> Iterator[tuple[int, Row]]:
        """Yield the rows with these numbers, each after its number, in the table's order.

        With `columns`, the rows have only those, which is quicker.
        """
        is_wanted = np.zeros(len(self.lines), bool)
        is_wanted[np.fromiter(numbers, int)] = True
        names = [name for name in self.cells if columns is None or name in columns]
        described_by = [name for name in self.described_by if name in names]
        for block, first in enumerate(range(0, len(is_wanted), _ROWS_AT_ONCE)):
            rows = np.flatnonzero(is_wanted[first : first + _ROWS_AT_ONCE])
            written = [self.cells[name][block].at(rows) for name in names]
            lines = self.lines[first + rows].tolist()
            for number, line, *cells in zip((first + rows).tolist(), lines, *written, strict=True):
                yield number, Row(self.path, line, dict(zip(names, cells, strict=True)), described_by)

    def column(self, name: str) -> pd.Categorical:
        """Return a column's trimmed cells. A value is missing where its cell is empty or the column absent."""
        if name in self.described_by:
            return self.each(lambda row: row.metadata.get(name), name)
        return self.each(lambda row: row[name] or None, name)

    def kinds(self, *columns: str) -> np.ndarray:
        """Return a number for each row, which it shares with the rows that have the same cells in these columns."""
        hashes = np.zeros(len(self.lines), np.uint64)
        for name in filter(self.cells.__contains__, columns):
            hashes = pd.util.hash_array(hashes) ^ np.concatenate([block.hashes() for block in self.cells[name]])
        return pd.factorize(hashes)[0]

    def each(self, read: Callable[[Row], object], *columns: str) -> pd.Categorical:
        """Return what `read` gives for every row, of which it sees these columns. Categories stand as they first occur.

        `read` sees only the first of the rows that are alike. A row that it refuses gets a missing value, and is
        counted as odd.
        """
        kinds = self.kinds(*columns)
        firsts = np.flatnonzero(~pd.Index(kinds).duplicated())
        values: list[object] = []
        faults = {}
        for _, first_row in self.rows(firsts, columns):
            try:
                values.append(read(first_row))
            except RowError as fault:
                faults[len(values)] = fault
                values.append(None)
        for row in np.flatnonzero(np.isin(kinds, list(faults)) & ~np.isin(self.lines, self.odd.left_out)):
            first = faults[kinds[row]]
            self.odd.leave_out(RowError(str(first), int(self.lines[row]), first.cause))
        places, distinct = pd.factorize(np.array(values, object))
        return pd.Categorical.from_codes(places[kinds], pd.Index(distinct, object))
