"""Turning the Python API's keywords, dicts and data frames into the `key=value` arguments of a command line."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from senseshift.data.tabular.frames import frame_file
from senseshift.errors import InputError
from senseshift.output_files import write_output
from senseshift.runs.config.catalogue import built_in_keys
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import as_text
from senseshift.runs.config.overrides import quoted
from senseshift.runs.plan import make_plan

#: A positional argument of the API: a string as it would be typed, a dict of dotted keys and values, or the data.
Overrides: TypeAlias = str | Mapping[str, Any] | pd.DataFrame

#: The folder in which data frames are kept as files, so that a run's command repeats it.
_FRAMES = Path("outputs", "frames")
_LISTS = (list, tuple, range, np.ndarray, pd.Series, pd.Index)


def as_arguments(
    composer: Composer, overrides: Sequence[Overrides], keywords: Mapping[str, Any], sweeping: bool = False
) -> list[str]:
    """Return the command-line arguments that a call of the API stands for. Keywords come last, and so win.

    With `sweeping`, a keyword's list gives values to try in turn, unless the setting itself takes a list.
    """
    arguments = []
    given: list[Any] = []
    for override in overrides:
        if isinstance(override, str):
            arguments.append(override)
            continue
        values = dict(_flattened({"dataset.path": override} if isinstance(override, pd.DataFrame) else override))
        given += values.values()
        arguments += [f"{key}={_literal(value)}" for key, value in values.items()]
    settings = _dotted_settings(composer, keywords, chosen={argument.partition("=")[0] for argument in arguments})
    has_dataset = "dataset" in settings or any(argument.startswith("dataset=") for argument in arguments)
    if not has_dataset and _holds_a_frame([*given, *settings.values()]):
        arguments.insert(0, "dataset=table")
    swept = _swept_keys(composer, arguments, settings) if sweeping else set()
    return arguments + _spelled(composer, settings, swept)


def _dotted_settings(composer: Composer, keywords: Mapping[str, Any], chosen: set[str]) -> dict[str, Any]:
    """Return keywords by dotted key, with the option that a group's dict names under the group's own key.

    `chosen` are the keys that positional overrides have set. If a group is among them, `name` is a plain setting.
    """
    settings = {}
    for key, value in keywords.items():
        if key == "dataset" and not isinstance(value, Mapping) and _holds_a_frame(value):
            value = {"path": value}
        if key in composer.groups and isinstance(value, Mapping):
            value = dict(value)
            if "option" in value:
                settings[key] = value.pop("option")
            elif "name" in value and key not in chosen:
                settings[key] = value.pop("name")
                _refuse_a_setting_as_option(composer, key, settings[key])
        elif key in composer.groups and isinstance(value, _LISTS) and any(isinstance(one, Mapping) for one in value):
            raise InputError(f'{key} takes one dict. To try several options, list them in it: {{"name": [...]}}.')
        settings |= _flattened({key: value})
    return settings


def _refuse_a_setting_as_option(composer: Composer, group: str, names: Any) -> None:
    """Explain how to set a group's own key `name`, as for a dataset's download, if that seems to be what was meant."""
    options = composer.options(group)
    unknown = [name for name in (names if isinstance(names, _LISTS) else [names]) if name not in options]
    if unknown and "name" in built_in_keys(composer.task, group):
        raise InputError(
            f'There is no {group}={unknown[0]}. "name" picks one of {", ".join(options)}.\n'
            f'To set {group}.name itself, pick with "option": {{"option": "wug", "name": "dwug_en"}}.'
        )


def _swept_keys(composer: Composer, arguments: list[str], settings: Mapping[str, Any]) -> set[str]:
    """Return the keys whose lists are values to try in turn, and not one value."""
    lists = {key: list(value) for key, value in settings.items() if isinstance(value, _LISTS) and len(value)}
    certain = {
        key for key, items in lists.items() if key in composer.groups or any(isinstance(one, _LISTS) for one in items)
    }
    doubtful = lists.keys() - certain
    if not doubtful:
        return certain
    # Only the chosen options' classes can tell which settings take a list, so the sweep is planned once on trial.
    first_values = {**settings, **{key: lists[key][0] for key in doubtful}}
    jobs = make_plan(composer, arguments + _spelled(composer, first_values, certain), multirun=True).jobs
    return certain | {key for key in doubtful if not any(job.settings.takes_list(key) for job in jobs)}


def _spelled(composer: Composer, settings: Mapping[str, Any], swept: set[str]) -> list[str]:
    """Return `key=value` for each setting, with commas between the values of a swept key."""
    arguments = []
    for key, value in settings.items():
        prefix = "+" if key in composer.overlays else ""
        text = ",".join(map(_literal, value)) if key in swept else _literal(value)
        arguments.append(f"{prefix}{key}={text}")
    return arguments


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the dotted key and the value of each entry in nested dicts."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _holds_a_frame(value: Any) -> bool:
    return any(map(_holds_a_frame, value)) if isinstance(value, list | tuple) else isinstance(value, pd.DataFrame)


def _literal(value: Any) -> str:
    """Return a Python value as it would be typed, so that Hydra takes it as it is."""
    if isinstance(value, pd.DataFrame):
        value = _stored(value)
    if isinstance(value, _LISTS):
        return f"[{','.join(map(_literal, value))}]"
    if not isinstance(value, str | Path):
        return as_text(value)
    is_plain = str(value).isidentifier() and str(value).lower() not in ("null", "true", "false", "nan", "inf")
    return str(value) if is_plain else quoted(str(value))


def _stored(frame: pd.DataFrame) -> Path:
    """Write a data frame to the file that a run's command will name, and return that."""
    with tempfile.TemporaryDirectory() as scratch:
        file = frame_file(frame, Path(scratch))
        with file.open("rb") as content:
            write_output(content, _FRAMES / file.name)
    return _FRAMES / file.name
