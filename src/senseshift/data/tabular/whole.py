"""A user's table in memory, whose columns of few distinct cells, such as lemmas or years, are read a cell at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.data.tabular.odd_rows import OddRows, RowError
from senseshift.data.tabular.rows import Columns, Row, read_body
from senseshift.errors import InputError

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class WholeTable:
    """Holds the cells of a user's table as they were written, so that its file is read only once."""

    path: Path
    #: The cells of the columns that the table has, with the rows numbered from 0.
    cells: pd.DataFrame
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
        blocks = []
        while block := list(islice(body.rows, _ROWS_AT_ONCE)):
            numbers, rows = zip(*block, strict=True)
            written = list(zip(*rows, strict=False))
            lines.append(np.array(numbers))
            blocks.append(pd.DataFrame({name: written[at] for name, at in body.positions.items()}, dtype="string"))
        odd.check()
        if not blocks:
            raise InputError(f"{path} has no rows under its header. Check the file.")
        return cls(path, pd.concat(blocks, ignore_index=True), np.concatenate(lines), body.described_by, odd)

    def rows(self, numbers: Iterable[int]) -> Iterator[tuple[int, Row]]:
        """Yield the rows with these numbers, each after its number, in the table's order."""
        is_wanted = np.zeros(len(self.lines), bool)
        is_wanted[np.fromiter(numbers, int)] = True
        names = list(self.cells)
        for first in range(0, len(is_wanted), _ROWS_AT_ONCE):
            block = slice(first, first + _ROWS_AT_ONCE)
            wanted = self.cells[block][is_wanted[block]]
            for number, cells in zip(wanted.index.tolist(), wanted.to_numpy(object).tolist(), strict=True):
                written = dict(zip(names, cells, strict=True))
                yield number, Row(self.path, int(self.lines[number]), written, self.described_by)

    def column(self, name: str) -> pd.Categorical:
        """Return a column's trimmed cells. A value is missing where its cell is empty or the column absent."""
        if name in self.described_by:
            return self.each(lambda row: row.metadata.get(name), name)
        return self.each(lambda row: row[name] or None, name)

    def kinds(self, *columns: str) -> np.ndarray:
        """Return a number for each row, which it shares with the rows that have the same cells in these columns."""
        cells = self.cells[self.cells.columns.intersection(columns)]
        if cells.empty:
            return np.zeros(len(self.lines), int)
        # Comparing whole columns of running text would hold all of it a second time.
        blocks = (cells[first : first + _ROWS_AT_ONCE] for first in range(0, len(cells), _ROWS_AT_ONCE))
        return pd.factorize(np.concatenate([pd.util.hash_pandas_object(block, index=False) for block in blocks]))[0]

    def each(self, read: Callable[[Row], object], *columns: str) -> pd.Categorical:
        """Return what `read` gives for every row, of which it sees these columns. Categories stand as they first occur.

        `read` sees only the first of the rows that are alike. A row that it refuses gets a missing value, and is
        counted as odd.
        """
        kinds = self.kinds(*columns)
        firsts = np.flatnonzero(~pd.Index(kinds).duplicated())
        names = [name for name in columns if name in self.cells]
        described_by = [name for name in names if name in self.described_by]
        values: list[object] = []
        faults = {}
        for line, cells in zip(self.lines[firsts], self.cells[names].iloc[firsts].to_numpy(object), strict=True):
            try:
                values.append(read(Row(self.path, line, dict(zip(names, cells, strict=True)), described_by)))
            except RowError as fault:
                faults[len(values)] = fault
                values.append(None)
        for row in np.flatnonzero(np.isin(kinds, list(faults)) & ~np.isin(self.lines, self.odd.left_out)):
            first = faults[kinds[row]]
            self.odd.leave_out(RowError(str(first), int(self.lines[row]), first.cause))
        places, distinct = pd.factorize(np.array(values, object))
        return pd.Categorical.from_codes(places[kinds], pd.Index(distinct, object))
