"""Which settings tell the rows of a table apart."""

from collections.abc import Hashable, Mapping, Sequence

#: The groups that say what was tested, in place of how. They lead the table, and its baselines share them.
_TASK_GROUPS = ("dataset", "control", "protocol")
_LEADING = (*_TASK_GROUPS, "model")


def varied_settings(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """The settings that differ between rows, in a table's order, less those that merely follow from an option."""
    values = {key: [row.get(key) for row in rows] for key in sorted({key for row in rows for key in row}, key=_place)}
    varied = [key for key in values if len(set(values[key])) > 1]
    columns = []
    for index, key in enumerate(varied):
        options = [earlier for earlier in varied[:index] if "." not in earlier]
        # A setting with two values is a choice, and only its own group's option can explain it. Otherwise a
        # threshold that was changed along with the model would vanish, and the model would get the credit.
        if len(set(values[key]) - {None}) > 1:
            options = [option for option in options if option == group_of(key)]
        if not any(follows_from(values[key], values[option]) for option in options):
            columns.append(key)
    return columns


def follows_from(effects: Sequence[Hashable], causes: Sequence[Hashable]) -> bool:
    """Whether rows with the same cause always have the same effect."""
    return len(set(zip(causes, effects, strict=True))) == len(set(causes))


def group_of(key: str) -> str:
    return key.partition(".")[0]


def describes_task(key: str) -> bool:
    return group_of(key) in _TASK_GROUPS


def short_fingerprints(fingerprints: Sequence[str]) -> list[str]:
    """Their first eight characters, or as many more as tell them apart."""
    length = 8
    while len({fingerprint[:length] for fingerprint in fingerprints}) < len(set(fingerprints)):
        length += 1
    return [fingerprint[:length] for fingerprint in fingerprints]


def natural_order(value: str | None) -> tuple[float, str]:
    """A sort key that puts 50 before 300, and numbers before words."""
    try:
        return (float(value or "-inf"), "")
    except ValueError:
        return (float("inf"), value or "")


def _place(key: str) -> tuple[int, list[str]]:
    group = group_of(key)
    return (_LEADING.index(group) if group in _LEADING else len(_LEADING), key.split("."))
