"""Whole columns of few distinct cells, such as lemmas or years. Each distinct cell is kept and read once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count, islice
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.data.tabular.cells import Cells
from senseshift.data.tabular.odd_rows import OddRows, RowError
from senseshift.data.tabular.rows import Row

_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Categories:
    """Holds some columns of a user's table, with each distinct cell stored once."""

    path: Path
    #: Each row's line in the file.
    lines: np.ndarray
    #: For the columns that the table has: the distinct cells as written, and the place among them of each row's.
    cells: Mapping[str, tuple[list[str], np.ndarray]]
    #: Counts the rows whose cells cannot be read.
    odd: OddRows

    def column(self, name: str) -> pd.Categorical:
        """Return a column's trimmed cells. A value is missing where its cell is empty or the column absent."""
        return self.each(lambda row: row[name] or None, name)

    def each(self, read: Callable[[Row], object], *columns: str) -> pd.Categorical:
        """Return what `read` gives for every row, of which it sees these columns. Categories stand as they first occur.

        A row that `read` refuses gets a missing value, and is counted as odd.
        """
        found = {column: self.cells[column] for column in columns if column in self.cells}
        # Rows with the same cells in these columns are of one kind, and `read` sees only the first of each kind.
        kinds = np.zeros(len(self.lines), int)
        for cells, codes in found.values():
            kinds = pd.factorize(kinds * len(cells) + codes)[0]
        values: list[object] = []
        faults = {}
        for kind, row in enumerate(np.flatnonzero(~pd.Index(kinds).duplicated())):
            own = {name: cells[codes[row]] for name, (cells, codes) in found.items()}
            try:
                values.append(read(Row(self.path, self.lines[row], own)))
            except RowError as fault:
                values.append(None)
                faults[kind] = fault
        for row in np.flatnonzero(np.isin(kinds, list(faults)) & ~np.isin(self.lines, self.odd.left_out)):
            first = faults[kinds[row]]
            self.odd.leave_out(RowError(str(first), int(self.lines[row]), first.cause))
        places, distinct = pd.factorize(np.array(values, object))
        return pd.Categorical.from_codes(places[kinds], pd.Index(distinct, object))


def read_categories(path: Path, body: Iterator[Cells], positions: Mapping[str, int], odd: OddRows) -> Categories:
    """Collect the columns at `positions` from the rows that `read_body` gave."""
    # Looking a cell up gives it the next free number if it is new.
    numbered = {column: defaultdict[str, int](count().__next__) for column in positions}
    lines = array("q")
    codes = {column: array("i") for column in numbered}
    while block := list(islice(body, _ROWS_AT_ONCE)):
        numbers, rows = zip(*block, strict=True)
        lines.extend(numbers)
        for column, known in numbered.items():
            written = map(itemgetter(positions[column]), rows)
            codes[column].fromlist(list(map(known.__getitem__, written)))
    cells = {column: (list(known), np.asarray(codes[column])) for column, known in numbered.items()}
    return Categories(path, np.asarray(lines), cells, odd)
