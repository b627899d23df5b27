"""Selecting and grouping the rows of a table by their metadata, as `dataset.where` and `dataset.by` ask.

The table may hold documents or uses. Its cells are compared as text, and an empty cell has no value.
"""

import glob
import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from anyascii import anyascii

from senseshift.data.io.text import nfc
from senseshift.errors import InputError, did_you_mean, first_few

#: The type of the setting `where`: a value, or a list of values, by column.
Where = dict[str, Any] | None
#: The same in one spelling: the values as sorted text, by column.
Conditions = Mapping[str, tuple[str, ...]]

#: A message lists so many columns or values.
_LISTED = 30
_SPAN = re.compile(r"(-?\d{1,4}) ?[-–] ?(-?\d{1,4})")
#: Readers rename these headers, and a user may still type them as the table has them.
_RENAMED = {"authorname": "author", "date": "year"}


def conditions_of(where: Where) -> Conditions:
    """Return the setting `where` with all values as text, in an order that does not depend on how it was typed.

    Example:
        >>> conditions_of({"year": 1850, "gender": ["M", "F"]})
        {'gender': ('F', 'M'), 'year': ('1850',)}
    """
    conditions = {}
    for column, typed in (where or {}).items():
        values = typed if isinstance(typed, list | tuple) else [typed]
        if not values or any(isinstance(value, dict | list) for value in values):
            raise InputError(
                f"dataset.where.{column} needs a value or a list of values, as in F or [F,M]. "
                "Write a dot in a column's name as _."
            )
        conditions[str(column)] = tuple(sorted(set(map(cell_text, values))))
    return dict(sorted(conditions.items()))


def select_rows(table: pd.DataFrame, conditions: Conditions) -> np.ndarray:
    """Return for each row whether it has one of the wanted values in every column that the conditions name.

    A value that no cell has may use * for any letters, or be a span such as 1850-1899 in a column of whole numbers.
    An unknown column or value is an error that lists the known ones, and so is a selection without any row.
    """
    is_selected = np.ones(len(table), bool)
    for name, values in conditions.items():
        key = f"dataset.where.{name}"
        cells = cells_of(table, name, key)
        wanted = [found for value in values for found in _matching(value, cells, key)]
        is_selected &= cells.isin(wanted).to_numpy()
    if conditions and not is_selected.any():
        raise InputError(f"Nothing has {describe_conditions(conditions)} at once. Loosen dataset.where.")
    return is_selected


def group_rows(
    table: pd.DataFrame, by: str, names: Sequence[str] | None = None, key: str = "dataset.periods"
) -> pd.Categorical:
    """Return each row's group, which is its value in the column `by`. It is missing for a row in no group.

    The groups are the `names` in their order, or else all values in sorted order. There must be two or more.
    `key` is the setting that gave the names.
    """
    cells = cells_of(table, by, "dataset.by")
    known = _values_in(cells)
    groups = [cell_text(name) for name in names] if names else known
    for group in groups:
        if group not in known:
            raise _unknown_value(key, group, cells)
    if len(set(groups)) < len(groups):
        raise InputError(f"{key} names a group twice: {first_few(groups)}. Name each once.")
    if len(groups) < 2:
        raise InputError(
            f"dataset.by={by} needs two groups or more to compare, and has only {groups[0]}. "
            f"Check {key} and dataset.where."
        )
    return pd.Categorical.from_codes(pd.Index(groups).get_indexer(cells), groups)


def notes_on_groups(
    is_selected: np.ndarray, conditions: Conditions, groups: pd.Categorical | None, rows: str
) -> list[str]:
    """Say how many rows were selected, and how many of those are in no group. `rows` names them, as in "uses"."""
    notes = []
    if conditions:
        notes.append(f"{is_selected.sum():,} of {len(is_selected):,} {rows} have {describe_conditions(conditions)}.")
    if groups is not None and (outside := groups.isna().sum()):
        named = first_few(list(groups.categories))
        notes.append(f"{outside:,} of {len(groups):,} {rows} are in none of the groups {named}, and are left out.")
    return notes


def describe_conditions(conditions: Conditions) -> str:
    """Return the conditions in words, as in "gender F and genre letter or diary"."""
    return " and ".join(f"{column} {' or '.join(values)}" for column, values in conditions.items())


def cells_of(table: pd.DataFrame, name: str, key: str) -> pd.Series:
    """Return a column as text, with None for its empty cells. Errors name the setting `key`.

    The name may differ from the column's in case, accents, spaces and punctuation. An empty column counts as absent.
    """
    for column in _columns_called(name, table.columns):
        cells = _as_text(table[column])
        if cells.notna().any():
            return cells
    known = [str(column) for column in table.columns if _as_text(table[column]).notna().any()]
    hint = did_you_mean(name, known) or next(
        (f" Did you mean {one}?" for one in known if name.lower() in one.lower()), ""
    )
    raise InputError(f"{key}: the data has no column {name}.{hint} Its columns are {first_few(known, _LISTED)}.")


def _columns_called(name: str, columns: Iterable[str]) -> list[str]:
    """Return the columns that a typed name may mean, the likeliest first."""
    columns = list(columns)
    folded = _folded(name)
    exact = [column for column in columns if column == name]
    alike = [column for column in columns if _folded(str(column)) == folded]
    return [*exact, *alike, *(column for column in columns if column == _RENAMED.get(folded))]


def _folded(name: str) -> str:
    """Return a name's letters and digits in ASCII, since the key of a setting can hold no others."""
    return "".join(filter(str.isalnum, anyascii(name).casefold()))


def cell_text(value: object) -> str:
    """Return a cell or a typed value as text, as it was before it was taken for a number, a flag or null."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    # A column of whole numbers with a gap is one of floats.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return nfc(str(value)).strip()


def _as_text(column: pd.Series) -> pd.Series:
    codes, values = pd.factorize(column)
    texts = np.array([*(cell_text(value) or None for value in values.tolist()), None], dtype=object)
    return pd.Series(texts[codes], column.index, dtype=object, name=column.name)


def _values_in(cells: pd.Series) -> list[str]:
    """Return a column's different values in order: by size if all are whole numbers, and else by the alphabet."""
    values = cells.dropna().unique().tolist()
    return sorted(values, key=int) if all(map(_is_whole_number, values)) else sorted(values)


def _is_whole_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal()


def _matching(value: str, cells: pd.Series, key: str) -> list[str]:
    """Return the values of a column that a typed value stands for."""
    known = _values_in(cells)
    if value in known:
        return [value]
    if span := _SPAN.fullmatch(value):
        found = [one for one in known if _is_whole_number(one) and int(span[1]) <= int(one) <= int(span[2])]
    else:
        found = [one for one in known if fnmatchcase(one, glob.escape(value).replace("[*]", "*"))]
    if not found:
        raise _unknown_value(key, value, cells)
    return found


def _unknown_value(key: str, value: str, cells: pd.Series) -> InputError:
    known = _values_in(cells)
    # Names such as "Sand, George" have commas of their own.
    shown = [f'"{one}"' if "," in one else one for one in known]
    return InputError(
        f"{key}: the column {cells.name} has no value {value}.{did_you_mean(value, known)} "
        f"Its values are {first_few(shown, _LISTED)}."
    )
