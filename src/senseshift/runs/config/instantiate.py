"""From a `_target_` and its settings to the object, checked against the target's own annotations."""

import functools
import inspect
import types
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from hydra.utils import get_object, instantiate
from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from senseshift import host
from senseshift.defaults import fields_from_yaml
from senseshift.errors import InputError

_LENIENCE = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)


def locate(name: str, folders: Sequence[Path] = ()) -> Callable[..., Any]:
    """Import the class or function with this dotted name. A module that is not installed may lie in `folders`."""
    package = name.partition(".")[0]
    for folder in map(str, folders if package != "senseshift" else ()):
        if package and PathFinder.find_spec(package, [folder]):
            host.add_to_path(folder)
    try:
        return get_object(name)
    except (ImportError, ValueError, SystemExit) as error:
        raise InputError(
            f"Cannot import the _target_ {name}: {error.__cause__ or error!r}\n"
            "Install its package, or put its module in the working folder or in --config-dir."
        ) from error


def accepts(target: Callable[..., Any], key: str) -> bool:
    """Tell whether a class or function takes an argument of this name."""
    parameters = inspect.signature(target).parameters
    return key in parameters or any(one.kind is one.VAR_KEYWORD for one in parameters.values())


def takes_list(target: Callable[..., Any], key: str) -> bool:
    """Tell whether a class or function is annotated to take a list for this argument."""
    return _admits_list(_hints(target).get(key))


def _admits_list(hint: Any) -> bool:
    origin = typing.get_origin(hint) or hint
    if origin in (typing.Annotated, typing.Union, types.UnionType):
        return any(map(_admits_list, typing.get_args(hint)))
    return origin in (list, tuple, Sequence)


def build(target: Callable[..., Any], settings: Mapping[str, Any], group: str) -> Any:
    """Check a group's settings, and return an instance of its class, or its function with the settings bound."""
    arguments = checked(target, settings, f"{group}.")
    if not inspect.isclass(target):
        return functools.partial(target, **arguments)
    try:
        inspect.signature(target).bind(**arguments)
    except TypeError as error:
        raise InputError(f"The config's {group} is {error}. Set it.") from error
    # Those defaults are for Python. A run must record every setting, so its config states each one.
    for name in fields_from_yaml(target):
        if name not in arguments:
            raise InputError(f"The config's {group} is missing a required argument: {name!r}. Set it.")
    return target(**arguments)


def checked(target: Callable[..., Any], settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return settings converted to the types that a class or function annotates, and refuse one that does not fit.

    `prefix` stands before the key in the error's message.
    """
    hints = _hints(target)
    return {key: _coerced(value, hints.get(key, Any), prefix + key) for key, value in settings.items()}


def _hints(target: Callable[..., Any]) -> dict[str, Any]:
    """Return the annotation of each argument of a class or function, by name."""
    # A user's annotations may name what is imported only for the type checker.
    with suppress(NameError, TypeError):
        return typing.get_type_hints(target.__init__ if inspect.isclass(target) else target, include_extras=True)
    return {}


def _coerced(value: Any, kind: Any, key: str) -> Any:
    """Convert one value to a type, or raise an `InputError` that names its key and what was expected."""
    if isinstance(value, dict) and "_target_" in value:
        return instantiate(value)
    try:
        adapter = TypeAdapter(kind, config=_LENIENCE)
    except PydanticUserError:
        adapter = TypeAdapter(kind)  # a dataclass brings its own config
    complaints: list[str] = []
    for reading in _readings(value):
        try:
            result = adapter.validate_python(reading)
        except ValidationError as error:
            complaints = complaints or [one["msg"].removeprefix("Input should be ") for one in error.errors()]
            continue
        if not _mistakes_a_flag(reading, result):
            return _with_home(result)
    wanted = " or ".join(dict.fromkeys(complaints)) or "a number"
    raise InputError(f"{key}={as_text(value)} is not valid. Expected: {wanted}.")


def _readings(value: Any) -> Iterator[Any]:
    """Yield the ways to take a value: as it is; as text, as for a folder called 2020; and as a list of one."""
    yield value
    if isinstance(value, list):
        yield [as_text(item) for item in value]
    elif isinstance(value, dict):
        yield {key: None if item is None else as_text(item) for key, item in value.items()}
    elif value is not None:
        yield from (as_text(value), [value], [as_text(value)])


def _mistakes_a_flag(reading: Any, result: Any) -> bool:
    """Tell whether a conversion turned `true` or `false` into something else, as pydantic does for numbers."""
    if isinstance(reading, list) and isinstance(result, list):
        return any(map(_mistakes_a_flag, reading, result))
    return isinstance(reading, bool) and not isinstance(result, bool)


def _with_home(value: Any) -> Any:
    """Expand `~` in a path, or in each path of a list."""
    if isinstance(value, list):
        return [_with_home(item) for item in value]
    return value.expanduser() if isinstance(value, Path) else value


def as_text(value: Any) -> str:
    """Return a setting's value as a user would type it."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(as_text, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)
