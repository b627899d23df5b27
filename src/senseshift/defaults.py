"""Gives a built-in class the default values that its YAML file in conf/ states, so that each is written once."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable
from importlib.resources import files
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter

#: Stands in a class's body for a default that `defaults_from` fills in. It tells type checkers that there is one.
FROM_YAML: Any = object()

_Class = TypeVar("_Class", bound=type)


def defaults_from(option: str) -> Callable[[_Class], _Class]:
    """Return a decorator that fills in a dataclass's `FROM_YAML` defaults from an option's file in conf/.

    It stands below `@dataclass`, which then writes the values into the class's signature. Inherited fields are filled
    in too, so classes that share a base can each have their own values.

    Args:
        option: The file's path within conf/, without ".yaml".

    Example::

        @dataclass(frozen=True, kw_only=True)
        @defaults_from("change/model/frequency")
        class Frequency(ChangeModel):
            min_count: PositiveInt = FROM_YAML
    """

    def fill_in(cls: _Class) -> _Class:
        settings = option_settings(option)
        annotations: dict[str, Any] = {}
        for base in reversed(cls.__mro__):
            annotations |= inspect.get_annotations(base)
        for name, annotation in annotations.items():
            if name in settings:
                # A dataclass looks for defaults only among its own annotations, so an inherited field is repeated.
                cls.__annotations__[name] = annotation
                setattr(cls, name, _field_with_default(settings[name], annotation))
            elif getattr(cls, name, None) is FROM_YAML:
                raise TypeError(f"conf/{option}.yaml gives {cls.__name__}.{name} no value.")
        return cls

    return fill_in


def option_settings(option: str) -> dict[str, Any]:
    """Return the values in an option's file, such as "change/model/sgns_500", with those that it inherits.

    `_target_` is left out, and so is a value that the user must give (`???`).
    """
    text = files("senseshift.conf").joinpath(f"{option}.yaml").read_text(encoding="utf-8")
    own = yaml.safe_load(text)
    folder = option.rpartition("/")[0]
    settings: dict[str, Any] = {}
    for parent in own.pop("defaults", []):
        # A mapping, such as `override /measure: apd`, chooses another group's option, and gives this one nothing.
        if isinstance(parent, dict) or parent == "_self_":
            continue
        if parent.startswith("/"):
            settings |= option_settings("common" + parent.removesuffix("@_here_"))
        else:
            settings |= option_settings(f"{folder}/{parent}")
    if "@package _global_" in text:
        group = folder.rpartition("/")[2]
        own = own[group]
    settings |= own
    return {name: value for name, value in settings.items() if name != "_target_" and value != "???"}


def fields_from_yaml(cls: type) -> list[str]:
    """Return the names of the fields whose defaults `defaults_from` filled in, for a class or for one of its bases."""
    if not dataclasses.is_dataclass(cls):
        return []
    return [field.name for field in dataclasses.fields(cls) if FROM_YAML in field.metadata]


def _field_with_default(value: Any, annotation: Any) -> Any:
    """Return a dataclass field whose default is a value from YAML, converted to the field's type."""
    value = TypeAdapter(annotation).validate_python(value)
    if isinstance(value, list | dict):
        # Each instance gets a copy of its own.
        return dataclasses.field(default_factory=functools.partial(copy.deepcopy, value), metadata={FROM_YAML: True})
    return dataclasses.field(default=value, metadata={FROM_YAML: True})
