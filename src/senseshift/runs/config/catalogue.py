"""The built-in options of each task, and their keys, read without starting Hydra."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml


@functools.cache
def catalogue(task: str) -> Mapping[str, Mapping[str, frozenset[str]]]:
    """Return the dotted keys of each of a task's built-in options, by group and then by option.

    The task's top-level keys are under a group with an empty name.
    """
    root, common = (Path(str(files(f"senseshift.conf.{name}"))) for name in (task, "common"))
    groups: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for file in (root / f"{task}.yaml", common / "job.yaml", *root.glob("*/*.yaml"), *common.glob("*/*.yaml")):
        group = "" if file.parent in (root, common) else file.parent.name
        groups[group][file.stem] = frozenset(_keys_in(file, f"{group}." if group else "", common))
    return dict(groups)


def built_in_keys(task: str, group: str) -> set[str]:
    """Return the keys that any built-in option of a group has, without the group's name before them."""
    keys = (key.split(".") for option in catalogue(task).get(group, {}).values() for key in option)
    return {key[1] for key in keys if key[0] == group}


def _keys_in(file: Path, prefix: str, common: Path) -> Iterator[str]:
    """Yield the dotted keys of a config file, and of the shared files that it includes."""
    text = file.read_text(encoding="utf-8")
    settings = yaml.safe_load(text)
    if "@package _global_" in text:
        prefix = ""
    yield from _keys(settings, prefix)
    for shared in (entry for entry in settings.get("defaults", ()) if str(entry).startswith("/")):
        name, _, place = shared[1:].partition("@")
        yield from _keys_in(common / f"{name}.yaml", prefix if place == "_here_" else f"{place}.", common)


def _keys(settings: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for key, value in settings.items():
        if key not in ("defaults", "hydra", "_target_"):
            yield from _keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]
