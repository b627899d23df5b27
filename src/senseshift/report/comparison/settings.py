"""Finds the settings in which runs differ, and puts them in the order of a table's columns."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from pathlib import PurePath

#: What a table shows for a setting that a row does not use.
ABSENT = "–"
#: The config groups that say what was tested, and not how. They lead the table, and its baselines share them.
_TASK_GROUPS = ("dataset", "control", "protocol")
_LEADING_GROUPS = (*_TASK_GROUPS, "model")
#: A run from before a setting existed ran with one of these values.
_OFF = (None, "null", "none", "false", "{}")
#: The settings that say where a data set lies.
_DATA_PATHS = ("dataset.path", "dataset.old", "dataset.new")


def varied_settings(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """Return the keys of the settings that differ between rows, in a table's order.

    A setting is left out if it merely follows from an option, as `model.dim` may follow from `model`.
    """
    keys = sorted({key for row in rows for key in row}, key=_column_order)
    values = {key: [row.get(key) for row in rows] for key in keys}
    varied = [key for key in keys if len({None if _is_off(key, value) else value for value in values[key]}) > 1]
    columns = []
    for index, key in enumerate(varied):
        options = [earlier for earlier in varied[:index] if "." not in earlier]
        # A setting with two values is a choice, and only its own group's option can explain it. Otherwise a
        # threshold that was changed along with the model would vanish, and the model would get the credit.
        if len(set(values[key]) - {None}) > 1:
            options = [option for option in options if option == _group_of(key)]
        if not any(follows_from(values[key], values[option]) for option in options):
            columns.append(key)
    return columns


def follows_from(effects: Sequence[Hashable], causes: Sequence[Hashable]) -> bool:
    """Say whether rows with the same cause always have the same effect. Both lists have an entry for each row."""
    return len(set(zip(causes, effects, strict=True))) == len(set(causes))


def describes_task(key: str) -> bool:
    """Say whether a setting belongs to the dataset, the control or the protocol, and not to the method."""
    return _group_of(key) in _TASK_GROUPS


def short_fingerprints(fingerprints: Sequence[str]) -> list[str]:
    """Cut fingerprints to their first eight characters, or to as many more as tell them apart."""
    length = 8
    while len({fingerprint[:length] for fingerprint in fingerprints}) < len(set(fingerprints)):
        length += 1
    return [fingerprint[:length] for fingerprint in fingerprints]


def with_short_paths(rows: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """Return settings in which data sets and absolute paths go by their names.

    A path keeps as many of its folders as tell it from that setting's other values.
    """
    short = {}
    for key in {key for row in rows for key in row}:
        values = {row[key] for row in rows if key in row}
        for value in values:
            if key in _DATA_PATHS or value.startswith("~/") or PurePath(value).is_absolute():
                short[key, value] = _shortest_ending(value, values)
    return [{key: short.get((key, value), value) for key, value in row.items()} for row in rows]


def _shortest_ending(path: str, others: Collection[str]) -> str:
    """Return the fewest last parts of a path in which no other path ends. A glob keeps the folder that it searches."""
    parts = PurePath(path).parts
    rivals = {PurePath(other).parts for other in others} - {parts}
    for length in range(1, len(parts)):
        ending = parts[-length:]
        if "*" not in ending[0] and all(rival[-length:] != ending for rival in rivals):
            return "/".join(ending)
    return str(PurePath(path))


def natural_order(value: str | None) -> tuple[float, str]:
    """Return a sort key that puts 50 before 300, and numbers before words."""
    try:
        return (float(value or "-inf"), "")
    except ValueError:
        return (float("inf"), value or "")


def _is_off(key: str, value: str | None) -> bool:
    """Say whether a value has the same effect as if the setting did not exist."""
    if ".columns." in key:
        # A column under its own name is not renamed. One that is null is not read, which is a choice.
        return value in (None, key.rpartition(".")[2])
    if key == "dataset.unit":
        return value in (None, "auto")
    return value in _OFF


def _group_of(key: str) -> str:
    return key.partition(".")[0]


def _column_order(key: str) -> tuple[int, list[str]]:
    group = _group_of(key)
    rank = _LEADING_GROUPS.index(group) if group in _LEADING_GROUPS else len(_LEADING_GROUPS)
    return rank, key.split(".")
