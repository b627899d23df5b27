"""Targets and gold, joined by word."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from senseshift.data.cells import Cells
from senseshift.data.selection import requested, some
from senseshift.data.types import ChangeDataset, Corpus, Gold, UsageSample
from senseshift.data.word_lists import WORD_HEADERS, read_list, read_word_list
from senseshift.errors import InputError

#: A file with one word a line, or the words themselves.
Targets = Path | list[str] | None
Value = TypeVar("Value", bool, float)

_LABELS = {"true": True, "yes": True, "false": False, "no": False}


def parse_graded(text: str) -> float | None:
    try:
        value = float(text.replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def parse_binary(text: str) -> bool | None:
    value = parse_graded(text)
    return bool(value) if value in (0, 1) else _LABELS.get(text.lower())


def read_gold(
    path: Path, encoding: str, parse: Callable[[str], Value | None], notes: list[str], targets: Iterable[str] = ()
) -> dict[str, Value]:
    """A word and its value on each line, below any title and header."""
    rows = read_list(path, encoding, "\t;| ,")
    # A space before the value comes before a decimal comma, but "word, 1" is separated by its comma.
    if rows and all(cells[0].endswith(",") for _, cells in rows[-2:]):
        rows = read_list(path, encoding, ",")
    first = _first_entry(rows, parse, set(targets))
    if first:
        notes.append(f"{path.name}: taken as a header, not as gold: {some([' '.join(c) for _, c in rows[:first]], 3)}.")
    values: dict[str, Value] = {}
    for number, cells in rows[first:]:
        value = parse(cells[1]) if len(cells) == 2 else None
        if value is None:
            expected = "0 or 1" if parse is parse_binary else "a number"
            raise InputError(f"{path}, line {number}: expected a word and {expected}, not {' '.join(cells)[:80]!r}.")
        if values.setdefault(cells[0], value) != value:
            raise InputError(f"{path}, line {number}: {cells[0]} already has another value. Keep one of them.")
    if not values:
        raise InputError(f"{path} holds no gold. Put a word and its value on each line.")
    return values


def _first_entry(rows: Sequence[Cells], parse: Callable[[str], object], targets: set[str]) -> int:
    """Where the title and header end. A row that looks like a faulty entry is kept, to be refused."""
    for index, (_, cells) in enumerate(rows[:10]):
        if len(cells) == 2 and cells[0].lower() in WORD_HEADERS - targets and not _is_value(cells[1], parse):
            return index + 1
    for index, (_, cells) in enumerate(rows):
        if cells[0] in targets or (len(cells) == 2 and _is_value(cells[1], parse)):
            return index
    return 0


def _is_value(cell: str, parse: Callable[[str], object]) -> bool:
    return parse(cell) is not None or cell.lstrip("+-.")[:1].isdigit() or cell.lower() in ("nan", "na", "inf", "?")


@dataclass(frozen=True)
class Answers:
    """What is asked about a corpus, and what is known."""

    targets: tuple[str, ...] = ()
    gold: Gold = field(default_factory=Gold)
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    def dataset(
        self, name: str, periods: tuple[Corpus, ...] | tuple[UsageSample, ...], files: Iterable[Path], *notes: str
    ) -> ChangeDataset:
        return ChangeDataset(name, periods, self.targets, self.gold, (*files, *self.files), (*notes, *self.notes))


def read_answers(
    targets: Targets,
    gold_binary: Path | None,
    gold_graded: Path | None,
    encoding: str,
    spell: Callable[[str], str] = str,
    included: Gold | None = None,
) -> Answers:
    """The targets, or else the gold's words, as `spell` writes them. `included` is gold that came with the data."""
    notes: list[str] = []
    words = read_word_list(targets, encoding) if isinstance(targets, Path) else requested(targets)
    included = included or Gold()
    binary = read_gold(gold_binary, encoding, parse_binary, notes, words) if gold_binary else included.binary
    graded = read_gold(gold_graded, encoding, parse_graded, notes, words) if gold_graded else included.graded

    if respelled := [word for word in dict.fromkeys([*words, *binary, *graded]) if spell(word) != word]:
        notes.append(f"Targets are spelled as the text is read: {some([f'{w} as {spell(w)}' for w in respelled], 4)}.")
    chosen = list(_respell(dict.fromkeys(words or [*binary, *graded], True), spell))
    gold = Gold(
        _of_targets(_respell(binary, spell), chosen, gold_binary or "The binary gold", notes),
        _of_targets(_respell(graded, spell), chosen, gold_graded or "The graded gold", notes),
    )
    files = tuple(file for file in (targets, gold_binary, gold_graded) if isinstance(file, Path))
    return Answers(tuple(chosen), gold, files, tuple(notes))


def _respell(values: Mapping[str, Value], spell: Callable[[str], str]) -> dict[str, Value]:
    originals: dict[str, str] = {}
    for word in values:
        if (other := originals.setdefault(spell(word), word)) != word:
            raise InputError(
                f"The targets {other} and {word} are one word as the text is read. "
                "Remove one, or keep case with dataset.lowercase=false."
            )
    return {spelling: values[word] for spelling, word in originals.items()}


def _of_targets(gold: dict[str, Value], targets: list[str], source: Path | str, notes: list[str]) -> dict[str, Value]:
    kept = {word: gold[word] for word in targets if word in gold}
    if gold and not kept:
        raise InputError(
            f"{source} matches no target: it has {some(list(gold), 3)}, and the targets are {some(targets, 3)}. "
            "Spell them alike."
        )
    name = source.name if isinstance(source, Path) else source
    if extra := [word for word in gold if word not in kept]:
        notes.append(f"{name} has {len(extra)} words that are not targets and are not evaluated: {some(extra)}.")
    if gold and (lacking := [word for word in targets if word not in gold]):
        notes.append(f"{name} has no value for {len(lacking)} of the targets: {some(lacking)}.")
    return kept
