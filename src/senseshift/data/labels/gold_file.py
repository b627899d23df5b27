"""One file of gold: words, each with a label or a score."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from senseshift.data.io import limits
from senseshift.data.labels.word_lists import WORD_HEADERS, filled, read_list, under_header
from senseshift.data.tabular.cells import Cells
from senseshift.errors import InputError, first_few

Value = TypeVar("Value", bool, float)

_LABELS = {"true": True, "yes": True, "false": False, "no": False}
_MISSING = ("nan", "na", "n/a", "inf", "none", "null", "?", "-")
_SUMMARY = re.compile(r"(?i)(?:grand )?(?:totale?|sum|summe|somme|suma|gesamt|ergebnis|合計|mean|average|平均):?")
_BINARY_HEADERS = ("binary", "change_binary", "changed", "label", "gold", "change", "value")
_GRADED_HEADERS = ("graded", "change_graded", "score", "gold", "change", "value")


def parse_graded(text: str) -> float | None:
    """Read a finite number, with a decimal point or comma. Return None for any other text."""
    try:
        plain = unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-")
        # float() would read 1_0 as ten.
        value = float(plain.replace("_", "?"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def parse_binary(text: str) -> bool | None:
    """Read 0, 1, true, false, yes or no as a label. Return None for any other text."""
    value = parse_graded(text)
    return bool(value) if value in (0, 1) else _LABELS.get(text.lower())


def read_gold(
    path: Path, encoding: str, parse: Callable[[str], Value | None], notes: list[str], targets: Iterable[str] = ()
) -> dict[str, Value]:
    """Read a file with a word and its value on each line, and return the values by word.

    `parse` is `parse_binary` or `parse_graded`. A title, a header and a last row of totals are passed over, and `notes`
    gets a sentence on each. A word in `targets` is never taken for one of those.
    """
    word_headers = WORD_HEADERS - set(targets)
    rows = _rows(path, encoding, word_headers)
    header = _header(rows, word_headers)
    first = _first_entry(rows, set(targets)) if header is None else header + 1
    if first:
        skipped = [" ".join(filled(cells)) for _, cells in rows[:first]]
        notes.append(f"{path.name}: taken as a header, not as gold: {first_few(skipped, 3)}.")
    entries = rows[first:]
    if header is not None:
        entries = _word_and_value(path, rows[header:], _BINARY_HEADERS if parse is parse_binary else _GRADED_HEADERS)
    entries = [(number, filled(cells)) for number, cells in entries]

    if len(entries) > 2 and _is_summary(entries, set(targets)):
        _, summary = entries.pop()
        notes.append(f"{path.name}: taken as a summary of the other rows, not as gold: {' '.join(summary)}.")

    values: dict[str, Value] = {}
    for number, cells in entries:
        value = parse(cells[1]) if len(cells) == 2 else None
        if value is None:
            expected = "0 or 1" if parse is parse_binary else "a number"
            raise InputError(f"{path}, line {number}: expected a word and {expected}, not {' '.join(cells)[:80]!r}.")
        if len(cells[0]) > limits.WORD:
            raise InputError(f"{path}, line {number}: a word is over the limit of {limits.WORD:,} characters.")
        if values.setdefault(cells[0], value) != value:
            raise InputError(f"{path}, line {number}: {cells[0]} already has another value. Keep one of them.")
    if not values:
        raise InputError(f"{path} holds no gold. Put a word and its value on each line.")
    _check_decimal_marks(path, entries)
    return values


def _is_summary(entries: Sequence[Cells], targets: set[str]) -> bool:
    """Say whether the last row is a spreadsheet's total or mean, by its name and by its value."""
    *values, last = (parse_graded(cells[-1]) for _, cells in entries)
    name = entries[-1][1][0]
    known = [value for value in values if value is not None]
    if last is None or not known or name in targets or not _SUMMARY.fullmatch(name):
        return False
    return any(math.isclose(last, sum(known) / count, rel_tol=0.01, abs_tol=0.005) for count in (1, len(known)))


def _rows(path: Path, encoding: str, word_headers: frozenset[str]) -> list[Cells]:
    """Split the file's lines into cells, at commas only if those are not decimal marks."""
    # A bar also stands between a word's forms, so it separates columns only where a value follows it.
    last_lines = [filled(cells)[-1].strip("| ") for _, cells in read_list(path, encoding, "\t")[-2:]]
    has_bars = any("|" in line and _is_value(line.rpartition("|")[2].strip()) for line in last_lines)
    rows = read_list(path, encoding, "\t;| ," if has_bars else "\t; ,")
    if has_bars and _header(rows, word_headers) is None:
        rows = [(number, _with_forms_joined(cells)) for number, cells in rows]
    by_comma = read_list(path, encoding, ",")
    # "cat 0,5" has a decimal comma, but "cat, 1" and "word,score" show that commas separate.
    if any(re.search(r"[\t;| ]-?\d+$", cells[0]) for _, cells in by_comma[-2:]):
        return rows
    separates = all(filled(cells)[0].endswith(",") for _, cells in rows[-2:])
    return by_comma if separates or _header(by_comma, word_headers) is not None else rows


def _with_forms_joined(cells: list[str]) -> list[str]:
    """Return a row that was split at every bar as a word with its forms, and a value."""
    *forms, value = filled(cells)
    return ["|".join(forms), value] if len(forms) > 1 and not any(map(_is_value, forms)) else cells


def _header(rows: Sequence[Cells], word_headers: frozenset[str]) -> int | None:
    """Return the index of a row that names the column of words and at least one more, and has an entry below it."""
    is_top = True
    for index, ((_, cells), (_, below)) in enumerate(pairwise(rows[:11])):
        names = {cell.lower() for cell in filled(cells)}
        # "target unsure" among the entries is a faulty one, but "Task 1" above "word label" is a title.
        is_placed = is_top or not names.isdisjoint(_BINARY_HEADERS + _GRADED_HEADERS)
        has_names = len(names) > 1 and bool(names & word_headers) and not any(map(_is_value, names))
        if is_placed and has_names and any(map(_is_value, filled(below))):
            return index
        is_top = is_top and not _is_entry(cells)
    return None


def _word_and_value(path: Path, rows: Sequence[Cells], value_headers: Sequence[str]) -> list[Cells]:
    """Return the cells of the word and its value, from a table whose first row is its header."""
    (number, header), *entries = rows
    names = [cell.lower() for cell in header]
    word = next(name for name in names if name in WORD_HEADERS)
    others = [name for name in filled(names) if name != word]
    in_order = len(others) == 1 and filled(names)[0] == word
    # A header or title of several words may stand above two columns that a space separates.
    if in_order:
        has_two_columns = all(len(filled(cells)) <= 2 for _, cells in entries)
    else:
        has_two_columns = all(len(cells) == 2 < len(header) for _, cells in entries)
    if has_two_columns:
        return entries
    value = others[0] if len(others) == 1 else next((name for name in value_headers if name in others), None)
    if value is None or names.count(value) > 1:
        raise InputError(
            f"{path}, line {number}: the gold may be in any of {first_few(others)}. Call its column {value_headers[0]}."
        )
    return under_header(path, rows, [names.index(word), names.index(value)])


def _first_entry(rows: Sequence[Cells], targets: set[str]) -> int:
    """Return the index of the first row below any title, or any header that uses unknown names.

    A row that looks like a faulty entry counts as an entry, so that it is refused.
    """
    return next((i for i, (_, cells) in enumerate(rows) if filled(cells)[0] in targets or _is_entry(cells)), 0)


def _is_entry(cells: Sequence[str]) -> bool:
    return len(filled(cells)) == 2 and _is_value(filled(cells)[1])


def _is_value(cell: str) -> bool:
    """Say whether a cell looks like a label or a score, even a missing or a faulty one."""
    return cell.lstrip("+-−.,")[:1].isdigit() or cell.startswith("#") or cell.lower() in (*_MISSING, *_LABELS)


def _check_decimal_marks(path: Path, entries: Sequence[Cells]) -> None:
    """Refuse a value such as 1,234 in a file that has both points and commas, since it may be either."""
    if all(any(mark in cells[1] for _, cells in entries) for mark in ".,"):
        for number, (_, value) in entries:
            if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", value):
                raise InputError(
                    f"{path}, line {number}: {value} may be a decimal or in the thousands, as the file has both "
                    "points and commas. Use one decimal mark, and none for thousands."
                )
