"""Finds the settings in which runs differ, and puts them in the order of a table's columns."""

from collections.abc import Hashable, Mapping, Sequence

#: The config groups that say what was tested, and not how. They lead the table, and its baselines share them.
_TASK_GROUPS = ("dataset", "control", "protocol")
_LEADING_GROUPS = (*_TASK_GROUPS, "model")
#: A run from before a setting existed ran with one of these values.
_OFF = (None, "null", "none", "false", "{}")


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
