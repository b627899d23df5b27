"""Overrides as people type them, put into the grammar that Hydra reads."""

import functools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anyascii import anyascii
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString
from hydra.errors import HydraException

from senseshift.errors import InputError
from senseshift.runs.tracking.password import hide_password

_OVERRIDE = re.compile(r"(\+\+|\+|~)?([A-Za-z_][\w./@-]*)(?:=(.*))?", re.DOTALL)
# The name of a column of metadata, which may be anything that a table can have as a header.
_WHERE = re.compile(r"^([+~]{0,2}dataset\.where\.)([^=]+)")
# Words and paths, in which 1.2410, 007 and a listed null must stay as they were typed.
_TEXT_KEY = re.compile(
    r"(dataset|tracking)\..*|model\.(encoder|old|new|vectors|markers)|.*(dir|path|_list)|run|periods"
)
_SWEEP_FUNCTION = re.compile(r"(range|choice|sort|shuffle|glob|int|float|str|interval|tag)\(.*\)")
# A quote opens only at the start of an item: the one in l'unità is a letter.
_QUOTED = re.compile(r"""\s*('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")\s*(?=[,\]]|$)""")


@dataclass(frozen=True)
class Override:
    """One key with one value."""

    key: str
    #: The override as a user would type it, for the command that repeats a job.
    typed: str
    #: The override in Hydra's grammar, with its prefix and any quotes.
    for_hydra: str
    #: The range or interval that the value is from, which a search takes whole. Of an interval only the ends are given.
    span: str = ""


def read_override(
    argument: str,
    groups: Collection[str] = (),
    overlays: Collection[str] = (),
    options: Callable[[str], list[str]] = lambda group: [],
) -> list[Override]:
    """Parse one typed `key=value`, and return an override for each value that it sweeps over.

    `groups` are the names of the config groups, and `overlays` those of a user's own. `options` lists a group's
    options, for `glob()`.
    """
    match = _OVERRIDE.fullmatch(_WHERE.sub(_with_plain_column, argument))
    if not match or (match[3] is None and match[1] != "~"):
        raise InputError(f"Cannot read {argument!r}. Write key=value, and quote a value that has spaces.")
    prefix = match[1] or ""
    key = match[2]
    value = match[3]
    if prefix == "~":
        return [Override(key, argument, argument)]
    # As a path, the empty text of an unset shell variable would mean the whole working folder.
    if "" in _alternatives(value):
        raise InputError(f"{key} is given an empty value. Give it one, or null for none.")
    if key == "tracking.uri":
        hidden = quoted(hide_password(_unquoted(value)))
        return [Override(key, f"{key}={hidden if '${' in hidden else value}", f"++{key}={hidden}")]
    items = _alternatives(value)
    values = [one for item in items for one in _expanded(item, key, options)]
    if key in overlays:
        return [Override(key, f"{prefix}{key}={one}", f"{prefix}{key}={one}") for one in values]
    if key in groups:
        prefix = ""
    elif not key.startswith(("hydra.", "hydra/")) and "/" not in key:
        # A model that lacks the key must still compose. The plan then refuses a key that no job uses.
        prefix = "++"
    spans = [item for item in items if _is_span(item)]
    if len(items) > 1 and any("interval(" in span for span in spans):
        raise InputError(f"{key} mixes an interval with other values. Give one or the other.")
    span = value if spans and len(items) == 1 else ""
    return [Override(key, f"{key}={one}", f"{prefix}{key}={_spelled(one, key)}", span) for one in values]


def _with_plain_column(where: re.Match[str]) -> str:
    """Spell the column in `dataset.where.COLUMN` in the ASCII letters that Hydra can read. It still matches."""
    column = re.sub(r"[^\w-]+", "_", anyascii(where[2])) or "_"
    return where[1] + (column if column[0].isalpha() or column[0] == "_" else f"_{column}")


def read_list(value: str) -> list[str]:
    """Return the items of `[a,b]` or `a,b`, as text."""
    return [_unquoted(item) for item in _split(value[1:-1] if _is_list(value) else value) if item]


def read_value(value: str) -> Any:
    """Return a typed value as Hydra reads it, such as a number, a list or a word."""
    parsed = _parsed(value)
    return value if parsed is None or parsed.is_sweep_override() else parsed.value()


def _alternatives(value: str) -> list[str]:
    """Split a value into those that it sweeps over. The name of an existing file stays whole, commas and all."""
    return [value] if _exists(value) else _split(value)


def _split(value: str) -> list[str]:
    """Split a value at the commas that stand outside brackets and quotes."""
    items = []
    start = depth = at = 0
    while at < len(value):
        if (at == 0 or value[at - 1] in ",[") and (item := _QUOTED.match(value, at)):
            at = item.end()
            continue
        depth += (value[at] in "[({") - (value[at] in "])}")
        if value[at] == "," and depth <= 0:
            items.append(value[start:at])
            start = at + 1
        at += 1
    return [item.strip() for item in (*items, value[start:])]


def _expanded(value: str, key: str, options: Callable[[str], list[str]]) -> list[str]:
    """Return the values that a function such as `range(1,4)` or `glob(*)` stands for, or else the value alone."""
    if not _SWEEP_FUNCTION.fullmatch(value) or _exists(value):
        return [value]
    if (parsed := _parsed(value)) is None:
        raise InputError(f"Cannot sweep over {value}. List the values, as in 300,500 or range(1,4).")
    if not parsed.is_sweep_override():
        return [value]
    if isinstance(sweep := parsed.value(), Glob):
        if not (known := options(key)):
            raise InputError(f"glob() matches a group's options, and {key} is no group. List its values.")
        values = sweep.filter(known)
        advice = f"Choose from {', '.join(known)}."
    elif parsed.is_interval_sweep():
        values = [str(sweep.start), str(sweep.end)] if sweep.start < sweep.end else []
        advice = "Put the lower end first."
    else:
        values = list(parsed.sweep_string_iterator())
        advice = "Check its ends."
    if not values:
        raise InputError(f"{key}={value} gives no value. {advice}")
    return values


def _is_span(value: str) -> bool:
    """Tell whether a value is a `range()` or an `interval()`."""
    parsed = _parsed(value) if _SWEEP_FUNCTION.fullmatch(value) and not _exists(value) else None
    return parsed is not None and (parsed.is_interval_sweep() or parsed.is_range_sweep())


def _spelled(value: str, key: str, in_list: bool = False) -> str:
    """Return a value in Hydra's grammar, quoted where Hydra would refuse it or would change a word into a number."""
    if _QUOTED.fullmatch(value) and _parsed(value):
        return value
    if _is_list(value) and (in_list or not _exists(value)):
        return f"[{','.join(_spelled(item, key, True) for item in _split(value[1:-1]) if item)}]"
    if (parsed := _parsed(value)) is None or parsed.is_sweep_override():
        return quoted(value)
    if not _TEXT_KEY.fullmatch(key) or isinstance(parsed.value(), dict):
        return value
    keeps_its_spelling = value in ("null", "true", "false") or re.fullmatch(r"0|[1-9][0-9]*", value)
    return value if keeps_its_spelling and not in_list else quoted(value)


def _is_list(value: str) -> bool:
    return value.startswith("[") and value.endswith("]")


def _exists(value: str) -> bool:
    """Tell whether a value names an existing file or folder."""
    try:
        return bool(value) and Path(value).expanduser().exists()
    except (OSError, RuntimeError):
        return False


def quoted(value: str) -> str:
    """Return a text in quotes, so that Hydra takes it as it is."""
    return QuotedString(value, Quote.single).with_quotes()


def _unquoted(value: str) -> str:
    """Return a text without the quotes that the user may have put around it."""
    return str(parsed.value()) if _QUOTED.fullmatch(value) and (parsed := _parsed(value)) else value


def _parsed(value: str) -> Any:
    """Return Hydra's parse of a value, or None if it is not in Hydra's grammar."""
    try:
        return _parser().parse_overrides([f"key={value}"])[0]
    except HydraException:
        return None


_parser = functools.cache(OverridesParser.create)
